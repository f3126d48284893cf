"""The whole config of a run."""

import re
from pathlib import Path
from typing import Annotated, Any, Literal

from pydantic import AfterValidator, Field

from trainer.config.assignments import MOST_KEY_PARTS
from trainer.config.behavior import BehaviorSettings
from trainer.config.parameters import EnvironmentParameter
from trainer.config.section import Section
from trainer.viewer.address import DEFAULT_PORT

CONFIGURATION_FILE = "configuration.yaml"
RANDOM_SEED = -1
_LONGEST_NAME_BYTES = 100
_WINDOWS_DEVICE = re.compile(
    r"(con|conin\$|conout\$|prn|aux|nul|(com|lpt)[\d¹²³]) *(\..*)?", re.IGNORECASE
)


def _check_file_name(name: str) -> str:
    if (
        not 0 < len(name.encode(errors="replace")) <= _LONGEST_NAME_BYTES
        or re.search(r'[<>:"/\\|?*\x00-\x1f]|^[. ]|[. ]$', name)
        or _WINDOWS_DEVICE.fullmatch(name)
    ):
        raise ValueError(
            f"'{name}' cannot name a file on every system. "
            f"Use up to {_LONGEST_NAME_BYTES} letters, digits, - and _, as in walk-2"
        )
    return name


def _check_ascii(name: str) -> str:
    if not name.isascii():
        raise ValueError(f"Unity reads a parameter's name as ASCII, which '{name}' is not")
    return name


FileName = Annotated[str, AfterValidator(_check_file_name)]
ParameterName = Annotated[str, AfterValidator(_check_ascii)]


class EnvSettings(Section):
    env_path: str | None = None
    env_args: list[str] | None = None
    base_port: int = Field(default=5005, ge=1, le=65535)
    editor_port: int | None = Field(default=None, ge=0, le=65535)  # null: the editor's own
    attach: bool = True  # whether Play may show the characters of an embedded run
    no_view: bool = False  # turns a skill's live view in the browser off
    view_port: int = Field(default=DEFAULT_PORT, ge=0, le=65535)  # or the next free one; 0: any
    num_envs: int = Field(default=1, ge=1)
    num_areas: int = Field(default=1, ge=1)
    seed: int = Field(default=RANDOM_SEED, ge=RANDOM_SEED, le=2**31 - 1)
    timeout_wait: int | None = Field(default=None, ge=1)
    max_lifetime_restarts: int = Field(default=10, ge=-1)
    restarts_rate_limit_n: int = Field(default=1, ge=-1)
    restarts_rate_limit_period_s: int = Field(default=60, ge=1)


class EngineSettings(Section):
    """An editor's or a player's window and clock. The embedded engine has neither."""

    width: int = Field(default=84, ge=1)
    height: int = Field(default=84, ge=1)
    quality_level: int = Field(default=5, ge=0)
    time_scale: float = Field(default=20.0, gt=0.0)
    target_frame_rate: int = Field(default=-1, ge=-1)
    capture_frame_rate: int = Field(default=60, ge=0)
    no_graphics: bool = False
    no_graphics_monitor: bool = False


class CheckpointSettings(Section):
    run_id: FileName = "ppo"
    results_dir: str = Field(default="results", min_length=1)
    initialize_from: str | None = None
    resume: bool = False
    force: bool = False
    inference: bool = False
    load_model: bool = False  # the older name of `resume`
    train_model: bool = False  # training is the default

    @property
    def run_path(self) -> Path:
        return Path(self.results_dir).expanduser() / self.run_id


class TorchSettings(Section):
    device: str | None = None


class Choice(Section):
    """A value that did not come from the config file, kept so that `--resume` can repeat it."""

    source: str
    key: tuple[str, ...] = Field(min_length=2, max_length=MOST_KEY_PARTS + 3)  # with its block
    value: Any
    in_file: Any


class RunConfig(Section):
    format_version: Literal[1] = 1
    # As written: `load_config` has already merged it under each behaviour.
    default_settings: dict[str, Any] | None = None
    behaviors: dict[FileName, BehaviorSettings] = Field(default_factory=dict)
    env_settings: EnvSettings = EnvSettings()
    engine_settings: EngineSettings = EngineSettings()
    checkpoint_settings: CheckpointSettings = CheckpointSettings()
    torch_settings: TorchSettings = TorchSettings()
    environment_parameters: dict[ParameterName, EnvironmentParameter] | None = None
    debug: bool = False
    choices: list[Choice] = Field(default_factory=list)

    @property
    def has_skill(self) -> bool:
        """If not, the run trains an ML-Agents scene, which computes its own rewards."""
        return any(behavior.skill for behavior in self.behaviors.values())
