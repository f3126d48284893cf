"""What `--workers` and `--ray-address` ask for. Free of heavy imports."""

import importlib.util
import re
from dataclasses import dataclass

from animation.errors import InputError

_ADDRESS = re.compile(r"(?:\[([0-9a-fA-F:.]+)\]|([\w.-]{1,253})):([0-9]{1,5})", re.ASCII)


@dataclass(frozen=True)
class Workers:
    """These are no keys of a config, so that no file can send a run to another's machines."""

    count: int | None = None  # None: one for each free core
    ray_address: str | None = None  # None: a Ray of its own, on this machine

    def __post_init__(self) -> None:
        if self.count is not None and self.count < 1:
            raise InputError(f"--workers {self.count}: give 1 or more.")
        if self.ray_address is not None:
            host_and_port(self.ray_address)
        if importlib.util.find_spec("ray") is None:
            raise InputError(
                "--workers and --ray-address need Ray, which is not installed. "
                'In Footwork\'s folder, run: pip install -e ".[cluster]"'
            )

    @staticmethod
    def asked(count: int | None, ray_address: str | None) -> "Workers | None":
        return None if count is None and ray_address is None else Workers(count, ray_address)


def host_and_port(address: str) -> tuple[str, int]:
    match = _ADDRESS.fullmatch(address)
    if not match or not 0 < int(match[3]) < 65_536:
        raise InputError(
            f"--ray-address {address}: write it as HOST:PORT, as 'ray start --head' printed it, "
            "such as 10.0.0.5:6379."
        )
    return match[1] or match[2], int(match[3])
