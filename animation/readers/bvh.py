"""Biovision hierarchy (BVH) files. They are read in blocks, since the text can be very large."""

from collections import Counter
from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import replace
from functools import cache
from itertools import chain
from pathlib import Path

import numpy as np

from animation.errors import InputError
from animation.files.numbers import read_table
from animation.files.text import read_blocks
from animation.geometry import quaternions as quat
from animation.geometry.quaternions import Array
from animation.readers.ball_names import check_not_the_body, is_ball_name, nodes_named, only_node
from animation.readers.bvh_header import MAX_HEADER_CHARACTERS, Header, read_header, to_number
from animation.readers.limits import (
    MAX_FPS,
    MAX_JOINT_FRAMES,
    MAX_MAGNITUDE,
    MAX_SECONDS,
    check_limit,
)
from animation.readers.source import SourceBall, SourceClip

# Exporters miscount by a frame or two. A file that lacks more than this has lost its end.
_MISCOUNT_FRAMES = 2
_MISCOUNT_SHARE = 0.02
# For each axis, the matrix that multiplies a quaternion, on its right, by half a turn about it.
_HALF_TURNS = [quat.multiply(np.eye(4), half_turn).T for half_turn in np.eye(4)[1:]]


def read_bvh(path: Path, ball: str | None = None) -> SourceClip:
    header = read_header(path, next(read_blocks(path, MAX_HEADER_CHARACTERS)))
    skeleton, declared = header.skeleton, header.declared_frames
    _check_size(path, header, declared)
    ball_joints = [] if ball is None else _ball_joints(path, header, ball)
    header = replace(header, may_be_lost=frozenset(ball_joints))
    # Counting takes a pass of its own, which only a wrong or damaged file needs.
    true_count = cache(lambda: _count_frames(path, header))
    room = min(declared, path.stat().st_size // len(header.channels))
    local_pos, local_quat = (np.empty((room, len(skeleton.names), size)) for size in (3, 4))
    count = 0
    for first_line, lines in _frame_blocks(path, header):
        values = _read_frames(path, header, lines, first_line, count, true_count)
        frames = slice(count, count + len(values))
        count += len(values)
        if count > len(local_pos):
            for array in (local_pos, local_quat):
                array.resize((true_count(), *array.shape[1:]), refcheck=False)
        local_pos[frames], local_quat[frames] = _local_pose(header, values)
    local_pos, local_quat = local_pos[:count], local_quat[:count]
    # Position channels replace the offset, but some exporters fill unused ones with zeros.
    unused = ~local_pos.any(axis=0).any(axis=-1)
    local_pos[:, unused] = skeleton.rest_pos[unused]

    warnings = []
    if declared - count > max(_MISCOUNT_FRAMES, _MISCOUNT_SHARE * declared):
        raise InputError(
            f"{path} is cut off: it declares {declared} frames but holds {count}. Export it "
            f"again, or, if nothing is missing, change its 'Frames:' line to {count}."
        )
    if count != declared:
        warnings.append(f"The file declares {declared} frames but holds {count}; all are read.")
    times_s = np.arange(count, dtype=np.float64) * header.frame_time_s
    clip = SourceClip(path, skeleton, times_s, local_pos, local_quat, warnings=tuple(warnings))
    if not ball_joints:
        return clip
    position = skeleton.forward(local_pos, local_quat, ball_joints[:1])[0][:, 0]
    others = [joint for joint in range(len(skeleton.names)) if joint not in ball_joints]
    source_ball = SourceBall(position, node=skeleton.names[ball_joints[0]])
    return replace(clip.with_joints(others), ball=source_ball)


def _ball_joints(path: Path, header: Header, name: str) -> list[int]:
    """The ball, and then whatever hangs on it."""
    names = header.skeleton.names
    joints = header.skeleton.branch(only_node(path, names, nodes_named(path, names, name)))
    check_not_the_body(path, names[joints[0]], len(joints), len(names))
    return joints


def _check_size(path: Path, header: Header, frames: int) -> None:
    check_limit(path, frames, MAX_SECONDS * MAX_FPS, "frames")
    check_limit(path, frames * len(header.skeleton.names), MAX_JOINT_FRAMES, "frames times joints")


def _frame_blocks(path: Path, header: Header) -> Iterator[tuple[int, list[str]]]:
    """The lines after the header, some at a time, with the number of the first."""
    blocks = read_blocks(path, MAX_HEADER_CHARACTERS)
    opening = next(blocks)
    number = opening.count("\n", 0, header.end) + 1
    for block in chain([opening[header.end :]], blocks):
        lines = block.split("\n")
        yield number, lines
        number += len(lines) - 1


def _count_frames(path: Path, header: Header) -> int:
    count = 0
    for _, lines in _frame_blocks(path, header):
        count += sum(map(bool, map(str.strip, lines)))
        _check_size(path, header, count)
    return count


def _local_pose(header: Header, values: Array) -> tuple[Array, Array]:
    """Positions [F, J, 3] and rotations [F, J, 4] from the channels' `values` [F, C]."""
    columns = np.ascontiguousarray(values.T)
    pos = np.repeat(header.skeleton.rest_pos[..., None], len(values), axis=-1)
    rot = np.repeat(header.skeleton.rest_quat[..., None], len(values), axis=-1)
    # The joints that make their first turn about one axis make it together, and so on.
    steps: dict[tuple[int, int], list[tuple[int, int]]] = {}
    turns_made: Counter[int] = Counter()
    for column, (joint, channel) in enumerate(header.channels):
        axis = "xyz".index(channel[0])
        if channel.endswith("position"):
            pos[joint, axis] = columns[column]
        elif channel.endswith("rotation"):
            steps.setdefault((turns_made[joint], axis), []).append((column, joint))
            turns_made[joint] += 1
    for (_, axis), turning in sorted(steps.items()):
        own_columns, joints = np.array(turning).T
        half_rad, before = columns[own_columns, None] * (np.pi / 360), rot[joints]
        rot[joints] = np.cos(half_rad) * before + np.sin(half_rad) * (_HALF_TURNS[axis] @ before)
    return np.moveaxis(pos, -1, 0), np.moveaxis(rot, -1, 0)


def _read_frames(
    path: Path,
    header: Header,
    lines: list[str],
    first_line: int,
    first_frame: int,
    true_count: Callable[[], int],
) -> Array:
    """One row of channel values for each line that is not blank: [F, C]."""
    rows = {number: line for number, line in enumerate(lines, start=first_line) if line.strip()}
    width = len(header.channels)
    if not rows:
        return np.empty((0, width))
    with suppress(ValueError):
        pointed = [line.replace(",", ".").replace("\N{MINUS SIGN}", "-") for line in rows.values()]
        values = read_table(pointed)
        if values.shape == (len(rows), width) and np.abs(values).max() <= MAX_MAGNITUDE:
            return values
    last = true_count() - 1
    return np.array(
        [
            _read_line(f"{path}, line {number} (frame {frame})", header, line, frame == last)
            for frame, (number, line) in enumerate(rows.items(), start=first_frame)
        ]
    )


def _read_line(place: str, header: Header, line: str, is_last: bool) -> list[float]:
    """The slow way, which can say what is wrong."""
    words, width = line.split(), len(header.channels)
    if len(words) < width and is_last:
        raise InputError(
            f"{place}: the file is cut off after {len(words)} of this frame's {width} "
            "numbers. Export it again, or delete the line."
        )
    if len(words) != width:
        raise InputError(
            f"{place}: the hierarchy calls for {width} numbers with spaces between them, "
            f"but there are {len(words)}. Correct the line, or export the file again."
        )
    values = [to_number(word) for word in words]
    for (joint, channel), word, value in zip(header.channels, words, values, strict=True):
        if not abs(value) <= MAX_MAGNITUDE and joint not in header.may_be_lost:
            name = header.skeleton.names[joint][:80]
            raise InputError(
                f"{place}: {channel.capitalize()} of '{name}' is "
                f"'{word[:40]}', which is not a finite number of ordinary size. "
                "Correct it, or export the file again."
                + f' To have a gap in a ball bridged, add --ball "{name}".'
                * is_ball_name(name)
            )
    return values
