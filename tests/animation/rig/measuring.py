"""Measures of walks that use none of the rig's own code."""

import itertools

import numpy as np
from scipy.optimize import nnls

from animation.characters.description import Character
from animation.geometry import quaternions as quat
from animation.measures.overlap import self_overlap_m
from animation.motions.motion import Motion

GRAVITY = np.array([0.0, 0.0, 9.81])


def poses(kinematics, motions):
    """Body positions [M, F, B, 3] and rotations [M, F, B, 4]."""
    parts = ("root_pos", "root_quat", "joint_pos")
    return kinematics.forward(*(np.array([getattr(m, part) for m in motions]) for part in parts))


def foot_corners(kinematics, motions):
    """[M, F, 2, 8, 3]"""
    points = kinematics.hull_points(*poses(kinematics, motions))
    return np.stack(
        [points[:, :, kinematics.hull_body == foot] for foot in kinematics.feet], axis=2
    )


def slip_m_s(kinematics, motions, touching_m):
    """For each motion, the mean speed of the corners that are on the ground."""
    corners = foot_corners(kinematics, motions)
    down = np.maximum(corners[:, 1:, ..., 2], corners[:, :-1, ..., 2]) < touching_m
    moves_m = np.linalg.norm(np.diff(corners[..., :2], axis=1), axis=-1)
    return np.array(
        [m.fps * move[on].mean() for m, move, on in zip(motions, moves_m, down, strict=True)]
    )


def deepest_overlap_m(kinematics, motions):
    return self_overlap_m(kinematics, *poses(kinematics, motions)).max()


def commands(table):
    """The speed and turn rate of each cell."""
    return list(itertools.product(*(axis.values for axis in table.axes)))


def arc(speed_m_s, turn_rad_s, times_s):
    """Positions [T, 3] and headings [T, 4] of a walker who keeps to a command."""
    heading = turn_rad_s * times_s
    chord_m = speed_m_s * times_s * np.sinc(heading / (2 * np.pi))
    direction = quat.rotate(quat.from_yaw(heading / 2), np.array([1.0, 0.0, 0.0]))
    return chord_m[:, None] * direction, quat.from_yaw(heading)


def midway_blends(table):
    """The even blend of each four neighbouring cells, which is furthest from them all."""
    speeds, turns = (axis.count for axis in table.axes)
    phases = np.linspace(0.0, 1.0, table.motions[0].frame_count)
    cells = []
    for motion, command in zip(table.motions, commands(table), strict=True):
        path_pos, heading = arc(*command, phases * motion.seconds)
        offset_m = quat.rotate(quat.inverse(heading), motion.root_pos - path_pos)
        rotvec = quat.to_rotvec(quat.multiply(quat.inverse(heading), motion.root_quat))
        cells.append((command, motion.fps, offset_m, rotvec, motion.joint_pos))
    blends = []
    for row, column in itertools.product(range(speeds - 1), range(turns - 1)):
        corners = [cells[row * turns + column + step] for step in (0, 1, turns, turns + 1)]
        command, fps, offset_m, rotvec, joint_pos = (
            np.mean(x, 0) for x in zip(*corners, strict=True)
        )
        path_pos, heading = arc(*command, np.arange(len(phases)) / fps)
        root_pos = path_pos + quat.rotate(heading, offset_m)
        root_quat = quat.multiply(heading, quat.from_rotvec(rotvec))
        blends.append(Motion("blend", fps, root_pos, root_quat, joint_pos, loops=True))
    return blends


def zero_moment_point_outside_m(kinematics, motion):
    """For each frame, how far the point masses' zero-moment point is from the feet's support."""
    times_s = np.arange(-1, motion.frame_count) / motion.fps
    body_pos, body_quat = kinematics.forward(*motion.sample(times_s))
    centres = body_pos + quat.rotate(body_quat, kinematics.mass_centres_m)
    forces = kinematics.masses_kg[:, None] * (np.diff(centres, 2, axis=0) * motion.fps**2 + GRAVITY)
    moment = np.cross(centres[1:-1], forces).sum(axis=1)
    points = np.stack([-moment[:, 1], moment[:, 0]], axis=-1) / forces.sum(axis=1)[:, 2:]
    distances_m = []
    for point, hull in zip(points, kinematics.hull_points(body_pos, body_quat)[1:-1], strict=True):
        support = hull[hull[:, 2] < 0.005, :2] - point
        assert len(support), "a walk always has a foot on the ground"
        # The nearest point of a convex hull, as weights that a heavy last row makes sum to 1.
        distances_m.append(nnls(np.vstack([support.T, np.full(len(support), 1e3)]), [0, 0, 1e3])[1])
    return np.array(distances_m)


def resized(character, scale):
    """The same character with every length multiplied by `scale`."""
    described = character.model_dump()
    for body in described["bodies"]:
        for part in (body, *body["shapes"]):
            part.update(
                {k: np.multiply(v, scale).tolist() for k, v in part.items() if k.endswith("_m")}
            )
    return Character.model_validate(described)
