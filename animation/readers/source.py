"""What every reader gives: a skeleton and its frames, in the file's own units and axes."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from animation.errors import InputError
from animation.geometry import quaternions as quat
from animation.geometry.quaternions import Array
from animation.readers.limits import MAX_FPS, MAX_SECONDS


@dataclass(frozen=True)
class Skeleton:
    """J joints, parents first, with each one's place in its parent in the rest pose."""

    names: tuple[str, ...]
    parents: tuple[int, ...]  # -1 for a root
    rest_pos: Array  # [J, 3]
    rest_quat: Array  # [J, 4]
    tips: dict[int, Array] = field(default_factory=dict)  # [3]: where a last bone ends

    def forward(
        self, local_pos: Array, local_quat: Array, joints: Sequence[int]
    ) -> tuple[Array, Array]:
        """World positions [..., N, 3] and rotations [..., N, 4] of the N `joints`."""
        needed = {above for joint in joints for above in lineage(self.parents, joint)}
        positions, rotations = {-1: np.zeros(3)}, {-1: quat.IDENTITY}
        for joint in sorted(needed):
            parent = self.parents[joint]
            offset = quat.rotate(rotations[parent], local_pos[..., joint, :])
            positions[joint] = positions[parent] + offset
            rotations[joint] = quat.multiply(rotations[parent], local_quat[..., joint, :])
        return (
            np.stack([positions[joint] for joint in joints], axis=-2),
            np.stack([rotations[joint] for joint in joints], axis=-2),
        )

    def branch(self, top: int) -> list[int]:
        """`top`, and all the joints below it."""
        return [joint for joint in range(len(self.names)) if top in lineage(self.parents, joint)]

    def rest_pose(self) -> tuple[Array, Array]:
        """World positions [J, 3] and rotations [J, 4] at rest."""
        return self.forward(self.rest_pos, self.rest_quat, range(len(self.names)))


@dataclass(frozen=True)
class SourceBall:
    """A ball in each of a clip's F frames. Where it was lost, its position may be anything."""

    position: Array  # [F, 3], of its centre
    contact: NDArray[np.bool_] | None = None  # [F]: whether the performer touches it
    node: str | None = None  # its name in the file

    def at(self, frames: slice | NDArray[np.int_]) -> "SourceBall":
        contact = None if self.contact is None else self.contact[frames]
        return SourceBall(self.position[frames], contact, self.node)


@dataclass(frozen=True)
class SourceClip:
    """F frames of a skeleton. What the format does not state is None, and is inferred later."""

    path: Path
    skeleton: Skeleton
    times_s: Array  # [F], rising from 0
    local_pos: Array  # [F, J, 3]
    local_quat: Array  # [F, J, 4]
    loops: bool | None = None
    metres_per_unit: float | None = None
    up: Array | None = None  # [3]
    warnings: tuple[str, ...] = ()
    take: str | None = None  # in a format that can hold several
    ball: SourceBall | None = None
    props: tuple[str, ...] = ()  # the animated nodes that are no joints of the skeleton
    is_robot: bool = False  # its joints are a robot's hinges, whose angles want no repair

    def __post_init__(self) -> None:
        if self.frame_count < 2:
            found = "one frame, which is a pose" if self.frame_count else "no frames"
            raise InputError(
                f"{self.path} holds {found}. Export the animation with two frames or more."
            )
        if self.seconds > MAX_SECONDS or self.fps > MAX_FPS:
            raise InputError(
                f"{self.path} lasts {self.seconds:g} s at {self.fps:g} frames a second. The limits "
                f"are {MAX_SECONDS:g} s and {MAX_FPS:g} a second. Check that its frame time is in "
                "seconds, or export a shorter part."
            )

    @property
    def frame_count(self) -> int:
        return len(self.times_s)

    @property
    def seconds(self) -> float:
        return float(self.times_s[-1])

    @property
    def fps(self) -> float:
        return (self.frame_count - 1) / self.seconds

    def with_joints(self, kept: list[int]) -> "SourceClip":
        """Only those joints, which are in order and include all that are above them."""
        skeleton = self.skeleton
        new = {-1: -1} | {old: index for index, old in enumerate(kept)}
        smaller = Skeleton(
            tuple(skeleton.names[joint] for joint in kept),
            tuple(new[skeleton.parents[joint]] for joint in kept),
            skeleton.rest_pos[kept],
            skeleton.rest_quat[kept],
            {new[joint]: tip for joint, tip in skeleton.tips.items() if joint in new},
        )
        local_pos, local_quat = self.local_pos[:, kept], self.local_quat[:, kept]
        return replace(self, skeleton=smaller, local_pos=local_pos, local_quat=local_quat)


def lineage(parents: Sequence[int], joint: int) -> list[int]:
    """`joint`, its parent, and so on up to the root."""
    joints = []
    while joint >= 0:
        joints.append(joint)
        joint = parents[joint]
    return joints
