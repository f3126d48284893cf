"""Where keyed feet are, and the ground that they cover."""

from dataclasses import dataclass

import numpy as np

from animation.characters.kinematics import Kinematics
from animation.geometry import quaternions as quat
from animation.geometry.quaternions import Array
from animation.motions.signals import Mask

_AROUND = np.linspace(0.0, 2 * np.pi, 16, endpoint=False)
COMPASS = np.stack([np.cos(_AROUND), np.sin(_AROUND)])  # [2, 16], directions over the ground
_TOUCHING_M = 0.002
_USABLE_SOLE = 0.8  # of its length and width: a simulated foot tips if pressed at its very edge


@dataclass(frozen=True)
class FootPath:
    body: int
    pos: Array  # [N, 3]
    quat: Array  # [N, 4]
    placed: Mask  # [N]; in other frames the leg follows its own keys
    planted: Mask  # [N]
    reach_m: Array  # [N, 16]: how far along COMPASS it can press on the ground, or -inf


def foot_path(kinematics: Kinematics, foot: int, curves: Array, placed: Mask) -> FootPath:
    """From the curves [N, 5] of X, Y, Z, pitch and yaw. It rolls about an edge without sliding."""
    rest_pos, rest_quat = (part[foot] for part in kinematics.rest_pose())
    own = kinematics.hull_body == foot
    hull_m = quat.rotate(rest_quat, kinematics.hull_centres_m[own])
    radii_m = kinematics.hull_radii_m[own]
    depths_m = hull_m[:, 2] - radii_m
    sole = np.flatnonzero(depths_m < depths_m.min() + _TOUCHING_M)
    pitch_rad, heading = curves[:, 3], quat.from_yaw(curves[:, 4])
    edge = np.where(pitch_rad > 0.0, sole[hull_m[sole, 0].argmax()], sole[hull_m[sole, 0].argmin()])
    tilt = quat.from_rotvec(np.outer(pitch_rad, [0.0, 1.0, 0.0]))
    rolled_m = hull_m[edge] - quat.rotate(tilt, hull_m[edge])
    rolled_m[:, 0] += radii_m[edge] * pitch_rad
    turn = quat.multiply(heading, tilt)
    points_m = quat.rotate(turn[:, None], hull_m)
    heights_m = points_m[..., 2] - radii_m
    pos = rest_pos + curves[:, :3] + quat.rotate(heading, rolled_m)
    pos[:, 2] = curves[:, 2] - heights_m.min(axis=1)

    touching = (placed[:, None] & (pos[:, 2:] + heights_m < _TOUCHING_M))[..., None]
    along_m = (pos[:, None, :2] + points_m[..., :2]) @ COMPASS
    middle_m = (along_m * touching).sum(axis=1) / np.maximum(touching.sum(axis=1), 1)
    edge_m = np.where(touching, along_m, -np.inf).max(axis=1)
    reach_m = middle_m + _USABLE_SOLE * (edge_m - middle_m)
    planted = touching.any(axis=(1, 2))
    return FootPath(foot, pos, quat.multiply(turn, rest_quat), placed, planted, reach_m)
