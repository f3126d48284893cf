"""DeepMimic's motions: of its humanoid, its dog, or a character file that goes with them."""

import json
from pathlib import Path

import numpy as np

from animation.errors import InputError
from animation.geometry import quaternions as quat
from animation.geometry.quaternions import Array
from animation.readers.deepmimic_files import read_json
from animation.readers.deepmimic_skeletons import DOG, HUMANOID, Layout, find_layout
from animation.readers.limits import MAX_MAGNITUDE
from animation.readers.source import SourceClip

_LOOP_FLAGS = {"wrap": True, "none": False}
_FORWARD, _UP, _HINGE_AXIS = np.eye(3)


def read_deepmimic(path: Path) -> SourceClip:
    document = _read_document(path)
    layout = _layout_of(path, document["frames"])
    values = _read_frames(path, document["frames"], layout)
    flag = str(document.get("loop", "none"))
    if flag.lower() not in _LOOP_FLAGS:
        raise InputError(f'{path}: "Loop" is \'{flag[:40]}\'. Set it to "wrap" or "none".')
    durations_s = values[:-1, 0]
    if (durations_s < 1e-5).any():
        frame = int(np.argmax(durations_s < 1e-5))
        raise InputError(
            f"{path}, frame {frame}: its first number, the duration, is {durations_s[frame]:g}. "
            "Give every frame but the last a duration in seconds, such as 0.0333."
        )

    skeleton, widths = layout.skeleton, layout.widths
    local_pos = np.tile(skeleton.rest_pos, (len(values), 1, 1))
    local_pos[:, 0] = quat.rotate(skeleton.rest_quat[0], values[:, 1:4])
    turns = np.tile(quat.IDENTITY, (len(values), len(widths), 1))
    for joint, numbers in enumerate(np.split(values[:, 4:], np.cumsum(widths)[:-1], axis=1)):
        if widths[joint] == 1:
            turns[:, joint] = quat.from_rotvec(numbers * _HINGE_AXIS)
        elif widths[joint] == 4:
            if (void := np.linalg.norm(numbers, axis=1) < 1e-3).any():
                raise InputError(
                    f"{path}, frame {void.argmax()}: the rotation of '{skeleton.names[joint]}' is "
                    "all zeros. Write a quaternion w, x, y, z; no rotation is 1, 0, 0, 0."
                )
            turns[:, joint] = quat.unit(numbers)
    if skeleton.names == DOG.skeleton.names:
        _untwist_tail(turns)
    return SourceClip(
        path,
        skeleton,
        np.concatenate([[0.0], np.cumsum(durations_s)])[: len(values)],
        local_pos,
        quat.multiply(skeleton.rest_quat, turns),
        loops=_LOOP_FLAGS[flag.lower()],
        metres_per_unit=1.0,
        up=_UP,
    )


def character_of(path: Path) -> str:
    """The file, or the catalogue name, of the character that a motion was made for."""
    return _layout_of(path, _read_document(path)["frames"]).character


def _untwist_tail(turns: Array) -> None:
    """The dog's round tail rolls right over in its spin, which cannot be seen, nor simulated.

    Each of its two links, the last joints in `turns` [F, J, 4], keeps its direction.
    """
    base = quat.between(_FORWARD, quat.rotate(turns[:, -2], _FORWARD))
    tip = quat.multiply(quat.inverse(base), quat.multiply(turns[:, -2], turns[:, -1]))
    turns[:, -2], turns[:, -1] = base, quat.between(_FORWARD, quat.rotate(tip, _FORWARD))


def _read_document(path: Path) -> dict:
    """The file's JSON object, with its keys in lower case."""
    document = read_json(path, "motion")
    keyed = {k.lower(): v for k, v in document.items()} if isinstance(document, dict) else {}
    if not isinstance(keyed.get("frames"), list):
        hint = " This is a character, for --character." if "bodydefs" in keyed else ""
        raise InputError(
            f'{path} is not a DeepMimic motion: it has no list named "Frames".{hint} '
            "Name a motion file, such as humanoid3d_walk.txt."
        )
    return keyed


def _layout_of(path: Path, frames: list) -> Layout:
    count = _count(frames[0]) if frames else HUMANOID.numbers
    if layout := find_layout(path, count):
        return layout
    raise InputError(
        f"{path}, frame 0: a frame is a list of {HUMANOID.numbers} numbers for DeepMimic's "
        f"humanoid, or {DOG.numbers} for its dog, but this has {count}. Correct it; decimals take "
        "a point, not a comma. For another character, such as cat.txt, name the motion like "
        "cat_walk.txt, and keep that file beside it or in ../characters."
    )


def _count(numbers: object) -> int:
    return len(numbers) if isinstance(numbers, list) else 0


def _read_frames(path: Path, frames: list, layout: Layout) -> Array:
    """The frames as numbers: [F, N]."""
    for frame, numbers in enumerate(frames):
        if _count(numbers) != layout.numbers:
            raise InputError(
                f"{path}, frame {frame}: a frame of {Path(layout.character).name} is a list of "
                f"{layout.numbers} numbers, but this has {_count(numbers)}. Correct it; decimals "
                "take a point, not a comma."
            )
        for column, number in enumerate(numbers, start=1):
            if not (isinstance(number, float) and abs(number) <= MAX_MAGNITUDE):
                raise InputError(
                    f"{path}, frame {frame}: value {column} is {json.dumps(number)[:40]}, which is "
                    "not a finite number of ordinary size. Correct it, or get the file again."
                )
    return np.array(frames).reshape(-1, layout.numbers)
