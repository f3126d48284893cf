"""What every format comes down to: from the robot's readings, through a network, to targets."""

from abc import ABC, abstractmethod
from dataclasses import dataclass
from typing import Annotated, NoReturn

import numpy as np
from numpy.typing import NDArray
from pydantic import AfterValidator, BaseModel, ConfigDict, Field

from animation.errors import InputError
from animation.files.tree import Key, Tree, dotted
from animation.geometry import quaternions as quat
from animation.geometry.quaternions import Array
from trainer.policies.robot import Drives
from trainer.policies.velocity import Ranges

PHYSICS_HZ = 1000
MOST_HISTORY = 1000


class Block(BaseModel):
    """Of someone else's config, which also holds keys that only their own tools read."""

    model_config = ConfigDict(extra="ignore", allow_inf_nan=False, frozen=True)


def _whole_substeps(step_s: float) -> float:
    if abs(1.0 / step_s - round(1.0 / step_s)) > 0.01 or PHYSICS_HZ % round(1.0 / step_s):
        raise ValueError("must be a whole number of milliseconds that divides 1 s, such as 0.02")
    return step_s


StepS = Annotated[float, Field(ge=0.001, le=0.1), AfterValidator(_whole_substeps)]
Gain = Annotated[float, Field(ge=0.0, le=1e5)]


@dataclass(frozen=True)
class Readings:
    """N robots, D joints in the character's order, K reference frames. Rotations are w, x, y, z."""

    steps: NDArray[np.int_]  # [N]: since each started
    root_quat: Array  # [N, 4]
    root_spin: Array  # [N, 3], in its own axes
    anchor_quat: Array  # [N, 4]
    joint_pos: Array  # [N, D]
    joint_vel: Array  # [N, D]
    velocity_command: Array  # [N, 3]: forward, left, turn; a tracker's is 0
    wanted_anchor_quat: Array  # [N, K, 4]
    wanted_joint_pos: Array  # [N, K, D]
    wanted_joint_vel: Array  # [N, K, D]

    @classmethod
    def blank(cls, joints: int, frames: int) -> "Readings":
        """Of one robot, to learn the size of what is made from them."""
        upright, three, pose = quat.IDENTITY[None], np.zeros((1, 3)), np.zeros((1, joints))
        wanted = (np.tile(each, (1, frames, 1)) for each in (upright, pose, pose))
        return cls(np.zeros(1, int), upright, three, upright, pose, pose, three, *wanted)


class Adapter(ABC):
    _tree: Tree  # the config
    format_name: str
    character: str
    control_hz: int
    drives: Drives
    tracks: bool  # whether it follows a clip
    steps_ahead: tuple[int, ...] = (0,)  # of the reference frames that it is shown
    anchor: str | None = None  # the body whose rotation it tracks, if not the torso
    # Of one that follows no clip.
    default_joint_pos: Array  # [D]
    ranges: Ranges

    @abstractmethod
    def targets(self, readings: Readings) -> Array:
        """[N, D]. It is called once a step, and forgets the past of robots at their step 0."""

    def _refuse(self, key: Key, sentence: str) -> NoReturn:
        raise InputError(f"{self._tree.origin_of(key)}: {dotted(key)}: {sentence}")


class History:
    """The last `length` values of each robot, oldest first."""

    def __init__(self, length: int) -> None:
        self._length, self.values = length, np.zeros((0, length, 0))

    def restart(self, steps: NDArray[np.int_], fill: Array) -> Array:
        """[N, length, size], all `fill` [N, size] or [size] for the robots at step 0."""
        fill = np.broadcast_to(fill, (len(steps), fill.shape[-1]))[:, None]
        if len(self.values) != len(steps):
            self.values = fill.repeat(self._length, axis=1)
        self.values = np.where((steps == 0)[:, None, None], fill, self.values)
        return self.values

    def add(self, newest: Array) -> Array:
        self.values = np.concatenate([self.values[:, 1:], newest[:, None]], axis=1)
        return self.values
