"""Outside programs that Footwork installs for itself, each in a folder of its own."""

import os
import shutil
import subprocess
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path

import platformdirs
from filelock import FileLock

from animation.errors import InputError

TOOLS_VARIABLE = "FOOTWORK_TOOLS"
_LOG_LINES_SHOWN = 15


def tools_folder() -> Path:
    named = os.environ.get(TOOLS_VARIABLE)
    folder = (
        Path(named).expanduser() if named else platformdirs.user_cache_path("footwork") / "tools"
    )
    return folder.absolute()


def find_conda() -> str | None:
    found = (shutil.which(name) for name in ("micromamba", "mamba", "conda"))
    return next(filter(None, found), None)


def conda_create(conda: str, folder: Path, packages: Sequence[str]) -> list[str]:
    channel = ("--override-channels", "--channel", "conda-forge")
    return [conda, "create", "--yes", "--quiet", "--prefix", str(folder), *channel, *packages]


@dataclass(frozen=True)
class Tool:
    name: str
    contents: tuple[str, ...]  # when these change, it is installed anew

    @property
    def folder(self) -> Path:
        return tools_folder() / self.name

    def is_installed(self) -> bool:
        receipt = self._beside(".txt")
        return (
            self.folder.is_dir()
            and receipt.is_file()
            and receipt.read_text(encoding="utf-8") == self._receipt()
        )

    def install(
        self, commands: Sequence[Callable[[], Sequence[str]]], afresh: bool = False
    ) -> None:
        """Runs each command in turn, in place of whatever an earlier attempt left."""
        receipt, log = self._beside(".txt"), self._beside(".log")
        receipt.parent.mkdir(parents=True, exist_ok=True)
        with FileLock(self._beside(".lock")):
            if self.is_installed() and not afresh:
                return
            if self.folder.exists():
                if not receipt.is_file():
                    raise InputError(
                        f"{self.folder} was not made by Footwork, which will not replace it. "
                        f"Move it, or set {TOOLS_VARIABLE} to another folder."
                    )
                receipt.write_text("")
                shutil.rmtree(self.folder)
            receipt.write_text("")  # the folder is ours, and unfinished
            log.write_text("")
            for command in commands:
                _run_logged(command(), log)
            receipt.write_text(self._receipt(), encoding="utf-8")

    def _receipt(self) -> str:
        # An environment that has been moved no longer works.
        return "\n".join((str(self.folder.resolve()), *self.contents))

    def _beside(self, suffix: str) -> Path:
        return self.folder.with_name(f"footwork-{self.name}{suffix}")


def without_our_python() -> dict[str, str]:
    """This process's environment, less what would mix our packages into another Python's."""
    ours = ("PYTHONPATH", "PYTHONHOME", "VIRTUAL_ENV")
    kept = {name: value for name, value in os.environ.items() if name not in ours}
    return kept | {"PYTHONNOUSERSITE": "1"}


def _run_logged(command: Sequence[str], log: Path) -> None:
    with log.open("ab") as output:
        status = subprocess.call(
            command,
            stdin=subprocess.DEVNULL,
            stdout=output,
            stderr=output,
            env=without_our_python(),
        )
    if status:
        ending = "\n".join(log.read_text(errors="replace").splitlines()[-_LOG_LINES_SHOWN:])
        raise ChildProcessError(
            f"{Path(command[0]).name} failed:\n{ending}\nAll that it said is in {log}. Check the "
            "network and the free disk space, and run this again"
        )
