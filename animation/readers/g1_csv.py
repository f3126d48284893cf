"""Motions of the Unitree G1 as tables, in the layouts of BeyondMimic and of ProtoMotions."""

import csv
from pathlib import Path

import numpy as np
from scipy.spatial.transform import Rotation

from animation.characters.g1 import joint_name, load_g1
from animation.characters.kinematics import Kinematics
from animation.errors import InputError
from animation.files.text import read_text
from animation.geometry import quaternions as quat
from animation.geometry.quaternions import Array
from animation.readers.limits import MAX_JOINT_FRAMES, MAX_MAGNITUDE, check_limit
from animation.readers.source import Skeleton, SourceClip

_COLUMNS, _ROOT_COLUMNS = 36, 7
_USUAL_FPS = 30.0
_TO_WXYZ = {"wxyz": [0, 1, 2, 3], "xyzw": [3, 0, 1, 2]}
_UP = np.array([0.0, 0.0, 1.0])
_FRAMES_JUDGED = 300
_PLAINLY_BETTER = 0.03
_FAIR_EXCESS_RAD = 0.05


def read_g1_csv(path: Path, quaternions: str | None = None, fps: float | None = None) -> SourceClip:
    """With no header: metres, a quaternion and radians. With one: frame, centimetres and degrees.

    Neither says its frame rate, nor the first which way round its quaternions are.
    """
    header, values = _read_table(path)
    kinematics, fps, warnings = Kinematics(load_g1()), fps or _USUAL_FPS, []
    joints = [joint_name(kinematics.names[body]) for body in kinematics.jointed]
    joint_pos = values[:, _ROOT_COLUMNS:]
    if header:
        joint_pos = joint_pos[:, _named_columns(path, header[_ROOT_COLUMNS:], joints)]
    # Only a header that names a frame comes with Euler angles. Any other is a label and no more.
    if header and header[0].lower().startswith("frame"):
        if quaternions:
            raise InputError(f"{path} holds Euler angles, so leave 'quaternions' out.")
        root_pos, joint_pos = values[:, 1:4] / 100.0, np.radians(joint_pos)
        turns = Rotation.from_euler("xyz", values[:, 4:7], degrees=True)
        root_quat = turns.as_quat(scalar_first=True)
    else:
        root_pos, stored = values[:, :3], values[:, 3:7]
        if (wrong := np.abs(np.linalg.norm(stored, axis=1) - 1.0) > 0.05).any():
            raise InputError(
                f"{path}, frame {wrong.argmax()}: columns 4 to 7 are not a quaternion of length 1. "
                "If the file holds frame numbers, centimetres and degrees, give it its header "
                "row, which starts with 'Frame'."
            )
        orders = {name: quat.unit(stored[:, order]) for name, order in _TO_WXYZ.items()}
        if quaternions is None:
            misfits = {
                n: _misfit(kinematics, root_pos, q, joint_pos, fps) for n, q in orders.items()
            }
            quaternions, other = sorted(misfits, key=misfits.__getitem__)
            if misfits[other] - misfits[quaternions] < _PLAINLY_BETTER:
                warnings.append(
                    f"The root's quaternions were taken to be {quaternions}, but the motion hardly "
                    f"tells. If it faces or leans the wrong way, set 'quaternions: {other}'."
                )
        root_quat = orders[quaternions]
    warnings += _review_ranges(path, kinematics, joint_pos, joints)

    skeleton = Skeleton(
        tuple(kinematics.names),
        tuple(kinematics.parents),
        kinematics.offsets_m,
        kinematics.rest_quat,
    )
    local_pos = np.tile(skeleton.rest_pos, (len(values), 1, 1))
    local_quat = kinematics.local_quat(joint_pos)
    local_pos[:, 0], local_quat[:, 0] = root_pos, root_quat
    return SourceClip(
        path,
        skeleton,
        np.arange(len(values)) / fps,
        local_pos,
        local_quat,
        metres_per_unit=1.0,
        up=_UP,
        warnings=tuple(warnings),
        is_robot=True,
    )


def _read_table(path: Path) -> tuple[list[str], Array]:
    """The header, which may be empty, and the numbers [F, 36]."""
    lines = [
        (n, line) for n, line in enumerate(read_text(path).split("\n"), 1) if line.strip(" \t,;")
    ]
    if not lines:
        raise InputError(f"{path} holds no frames. Export the motion again.")
    check_limit(path, len(lines), MAX_JOINT_FRAMES // _COLUMNS, "rows")
    # A spreadsheet that writes decimal commas parts its cells with semicolons.
    delimiter = next((mark for mark in ";\t" if mark in lines[0][1].strip()), ",")
    header: list[str] = []
    rows = []
    for number, line in lines:
        try:
            cells = next(csv.reader([line.strip().rstrip(delimiter)], delimiter=delimiter))
        except csv.Error:
            cells = [line]
        if len(cells) != _COLUMNS:
            raise InputError(
                f"{path}, line {number}: a frame of the G1 has {_COLUMNS} columns, 7 for the root "
                f"and 29 joint angles, but this has {len(cells)}. If the file is cut off, get it "
                "again. For any other body, export the animation as FBX, glTF or BVH."
            )
        row = np.array([_number(cell) for cell in cells])
        if number == lines[0][0] and np.isnan(row).all():
            header = [cell.strip() for cell in cells]
        elif (wrong := ~(np.abs(row) <= MAX_MAGNITUDE)).any():
            raise InputError(
                f"{path}, line {number}: value {wrong.argmax() + 1} is "
                f"'{cells[wrong.argmax()][:40]}', which is not a finite number of ordinary size. "
                "Correct it, or get the file again."
            )
        else:
            rows.append(row)
    if len(rows) < 2:
        raise InputError(f"{path} holds fewer than two frames. Export the whole motion.")
    return header, np.array(rows)


def _number(cell: str) -> float:
    try:
        return float(cell.replace(",", "."))
    except ValueError:
        return np.nan


def _named_columns(path: Path, header: list[str], joints: list[str]) -> list[int]:
    """Each joint's column: by name where the header has Unitree's names, and otherwise in order."""
    names = [name.lower().removesuffix("_dof").removesuffix("_joint") + "_joint" for name in header]
    missing = [joint for joint in joints if joint not in names]
    if len(missing) == len(joints):
        return list(range(len(joints)))
    if missing:
        raise InputError(f"{path} has no column for {missing[0]}. Check its header row.")
    return [names.index(joint) for joint in joints]


def _misfit(
    kinematics: Kinematics, root_pos: Array, root_quat: Array, joint_pos: Array, fps: float
) -> float:
    """Read the wrong way round, a robot may still be upright. But its feet slide, tilt and sink."""
    some = np.arange(0, len(root_pos) - 1, max(len(root_pos) // _FRAMES_JUDGED, 1))
    frames = np.stack([some, some + 1])
    pos, rot = kinematics.forward(root_pos[frames], root_quat[frames], joint_pos[frames])
    slip_m_s = np.linalg.norm(pos[1] - pos[0], axis=-1)[:, kinematics.feet].min(axis=1) * fps
    tilt = np.linalg.norm(quat.rotate(rot[0][:, kinematics.feet], _UP) - _UP, axis=-1).min(axis=1)
    off_floor_m = np.abs(kinematics.clearance(pos[0], rot[0]).min(axis=1))
    # Where nothing else tells, a motion starts facing +X.
    turned = 1.0 - abs(root_quat[0, 0])
    return float(np.mean(slip_m_s + tilt + 5.0 * off_floor_m) + 0.02 * turned)


def _review_ranges(
    path: Path, kinematics: Kinematics, joint_pos: Array, joints: list[str]
) -> list[str]:
    excess_rad = np.abs(joint_pos - np.clip(joint_pos, *kinematics.dof_range_rad.T))
    frame, dof = np.unravel_index(excess_rad.argmax(), excess_rad.shape)
    beyond = f"{joints[dof]} is {np.degrees(excess_rad.max()):.0f} degrees beyond its range"
    if excess_rad.max() > np.pi:
        raise InputError(
            f"{path}, frame {frame}: {beyond}. Give angles in radians, or in degrees under a "
            "header row that starts with 'Frame'."
        )
    is_plain = excess_rad.max() > _FAIR_EXCESS_RAD
    return [f"At frame {frame}, {beyond}. Angles are kept within range."] if is_plain else []
