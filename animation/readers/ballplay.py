"""Reads a clip of the BallPlay-M data set: a player with fingers, and a basketball."""

from pathlib import Path

import numpy as np

from animation.errors import InputError
from animation.geometry import quaternions as quat
from animation.readers.limits import MAX_MAGNITUDE
from animation.readers.source import Skeleton, SourceBall, SourceClip
from animation.readers.torch_archive import OtherContentError, read_table

_FPS, _COLUMNS = 60.0, 337
_ROTATIONS = np.r_[3:6, 9:165]  # the root's in the world, then each joint's in its parent
_POSITIONS, _BALL, _CONTACT = slice(165, 324), slice(324, 327), 336
_FINGERS = ("Index", "Middle", "Pinky", "Ring", "Thumb")


def read_ballplay(path: Path) -> SourceClip:
    """The file holds no skeleton, so its bones are measured between its bodies' positions."""
    try:
        table = read_table(path)
    except OtherContentError:
        table = None
    if table is None or table.shape[1] != _COLUMNS:
        found = "no single table" if table is None else f"a table of {table.shape[1]} columns"
        raise InputError(
            f"{path} holds {found}, where a BallPlay-M clip has one of {_COLUMNS} real numbers a "
            "frame. Footwork reads no other .pt file: export the animation as FBX, glTF or BVH."
        )
    if len(table) < 2:
        raise InputError(f"{path} holds fewer than two frames. Save two or more.")
    sound = (np.abs(table[:, : _POSITIONS.stop]) < MAX_MAGNITUDE).all(axis=1)
    if not sound.all():
        raise InputError(
            f"{path}: the player's pose at frame {sound.argmin()} is not made of usable numbers. "
            "Copy or download the file again."
        )

    names, parents = _hierarchy()
    local_quat = quat.from_rotvec(table[:, _ROTATIONS].reshape(len(table), -1, 3))
    world_pos = table[:, _POSITIONS].reshape(len(table), -1, 3)
    rest_pos, rest_quat = np.zeros((len(names), 3)), np.tile(quat.IDENTITY, (len(names), 1))
    bare = Skeleton(names, parents, rest_pos, rest_quat)
    world_quat = bare.forward(np.zeros_like(world_pos), local_quat, range(len(names)))[1]
    above = list(parents[1:])
    bones = quat.rotate(quat.inverse(world_quat[:, above]), world_pos[:, 1:] - world_pos[:, above])
    rest_pos[1:] = np.median(bones, axis=0)
    local_pos = np.tile(rest_pos, (len(table), 1, 1))
    local_pos[:, 0] = world_pos[:, 0]
    return SourceClip(
        path,
        Skeleton(names, parents, rest_pos, rest_quat),
        np.arange(len(table)) / _FPS,
        local_pos,
        local_quat,
        metres_per_unit=1.0,
        up=np.array([0.0, 0.0, 1.0]),
        ball=SourceBall(table[:, _BALL], table[:, _CONTACT] > 0.5),
    )


def _hierarchy() -> tuple[tuple[str, ...], tuple[int, ...]]:
    """The 53 bodies' names and parents, in the order of the file's columns."""
    names, parents = ["Pelvis"], [-1]

    def add_chain(parent: str, *chain: str) -> None:
        parents.extend([names.index(parent), *range(len(names), len(names) + len(chain) - 1)])
        names.extend(chain)

    for side in "LR":
        add_chain("Pelvis", *(f"{side}_{name}" for name in ("Hip", "Knee", "Ankle", "Toe")))
    add_chain("Pelvis", "Torso", "Spine", "Spine2", "Chest", "Neck", "Head")
    for side in "LR":
        add_chain("Chest", *(f"{side}_{name}" for name in ("Thorax", "Shoulder", "Elbow", "Wrist")))
        for finger in _FINGERS:
            add_chain(f"{side}_Wrist", *(f"{side}_{finger}{joint}" for joint in "123"))
    return tuple(names), tuple(parents)
