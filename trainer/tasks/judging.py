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
_UP = rotations.column([0, 0, 1])


def fallen(seen: Percept, on_ground: Tensor) -> Tensor:
    """[N]: a body is `on_ground` [B, N] that the reference keeps clear, or the root has tipped."""
    grounded = (on_ground & (seen.reference.may_touch < 0.5)).any(dim=0)
    return grounded | (rotations.length(seen.tilt_error) > FALLEN_TILT_RAD)


def pose_error_m(seen: Percept) -> Tensor:
    """[N]: the RMS distance of the bodies from the reference's, roots and headings aligned."""
    return rotations.length(seen.body_error.flatten(0, 1)) / math.sqrt(len(seen.body_error))


class FootSlip:
    """The horizontal speed [F, N] of the point of each foot that is lowest."""

    def __init__(self, kinematics: Kinematics) -> None:
        hulls = [np.flatnonzero(kinematics.hull_body == foot) for foot in kinematics.feet]
        points = np.array([np.resize(hull, max(map(len, hulls))) for hull in hulls])  # [F, P]
        self._feet = torch.tensor(kinematics.feet)
        self._centres = rotations.constant(kinematics.hull_centres_m[points])  # [F, P, 3]
        self._radii = rotations.constant(kinematics.hull_radii_m[points])[:, :, None]

    def __call__(self, seen: Percept) -> Tensor:
        state = seen.state
        quat = state.quat.index_select(0, self._feet)
        up = rotations.unrotate(quat, _UP)
        shares = torch.softmax((self._radii - self._centres @ up) / _CONTACT_DEPTH_M, dim=1)
        point = self._centres.mT @ shares - (self._radii.mT @ shares) * up
        spin = state.spin.index_select(0, self._feet)
        turning = rotations.cross(spin, rotations.rotate(quat, point))
        return rotations.length((state.vel.index_select(0, self._feet) + turning)[:, :2])
