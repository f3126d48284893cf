"""Falls, pose error and foot slip. Training and scoring share these definitions."""

import math

import numpy as np
import torch
from torch import Tensor

from animation.characters.kinematics import Kinematics
from trainer.brain import rotations
from trainer.brain.perception import Percept

FALLEN_TILT_RAD = math.radians(70.0)
# Points of a foot within this of its lowest count as the place where it touches.
_CONTACT_DEPTH_M = 0.002


def fallen(seen: Percept, on_ground: Tensor) -> Tensor:
    """[N]: a body is on the ground that the reference keeps clear, or the root has tipped."""
    grounded = (on_ground & (seen.reference.may_touch < 0.5)).any(dim=1)
    return grounded | (seen.tilt_error.norm(dim=1) > FALLEN_TILT_RAD)


def pose_error_m(seen: Percept) -> Tensor:
    """[N]: the RMS distance of the bodies from the reference's, roots and headings aligned."""
    return seen.body_error.flatten(1).norm(dim=1) / math.sqrt(seen.body_error.shape[1])


class FootSlip:
    """The horizontal speed [N, F] of the point of each foot that is lowest."""

    def __init__(self, kinematics: Kinematics) -> None:
        points = np.flatnonzero(np.isin(kinematics.hull_body, kinematics.feet))
        self._body = torch.tensor(kinematics.hull_body[points])
        self._centres = rotations.constant(kinematics.hull_centres_m[points])
        self._down = rotations.constant(np.outer(kinematics.hull_radii_m[points], [0, 0, -1]))
        other_foot = np.array(kinematics.feet)[:, None] != kinematics.hull_body[points]
        self._own_points = rotations.constant(np.where(other_foot, -np.inf, 0.0))  # [F, points]
        self._feet = torch.tensor(kinematics.feet)

    def __call__(self, seen: Percept) -> Tensor:
        state = seen.state
        arms = rotations.rotate(state.quat.index_select(1, self._body), self._centres) + self._down
        depth = arms[:, None, :, 2] / -_CONTACT_DEPTH_M + self._own_points
        arm = torch.softmax(depth, dim=2) @ arms
        turning = rotations.cross(state.spin.index_select(1, self._feet), arm)
        return (state.vel.index_select(1, self._feet) + turning)[:, :, :2].norm(dim=2)
