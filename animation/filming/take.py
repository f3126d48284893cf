"""What there is to film: poses over time, with the goals and shoves that went with them."""

from dataclasses import dataclass, field

import numpy as np

from animation.drawing.scenery import Scenery, Thing
from animation.geometry import quaternions as quat
from animation.geometry.quaternions import Array


@dataclass(frozen=True)
class Poses:
    body_pos: Array  # [T, B, 3]
    body_quat: Array  # [T, B, 4]

    def at(self, step: float) -> tuple[Array, Array]:
        """[B, 3] and [B, 4], between two steps. After the last, that one is held."""
        before = min(int(step), len(self.body_pos) - 1)
        after, share = min(before + 1, len(self.body_pos) - 1), step % 1.0
        body_pos = (1.0 - share) * self.body_pos[before] + share * self.body_pos[after]
        return body_pos, quat.slerp(self.body_quat[before], self.body_quat[after], share)


@dataclass(frozen=True)
class Shove:
    """A push on the root."""

    start_s: float
    end_s: float
    force_n: Array  # [3]


@dataclass(frozen=True)
class Take:
    """T steps of one character."""

    steps_hz: float
    poses: Poses
    reference: Poses | None = None  # drawn beside it, as a ghost
    goals_m: Array | None = None  # [T, G, 3]: places on the ground to go to
    shoves: tuple[Shove, ...] = ()
    ends_in_fall: bool = False
    scenery: Scenery = field(default_factory=Scenery)
    reference_things: tuple[Thing, ...] = ()  # they go wherever the ghost is put

    @property
    def times_s(self) -> Array:
        return np.arange(len(self.poses.body_pos)) / self.steps_hz

    @property
    def last_s(self) -> float:
        return (len(self.poses.body_pos) - 1) / self.steps_hz
