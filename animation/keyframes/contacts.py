"""Bodies that rest on the ground wherever they come down: hands, knees, a seat or a back."""

from dataclasses import dataclass

import numpy as np
from scipy.special import softmax

from animation.characters.kinematics import Kinematics
from animation.geometry import quaternions as quat
from animation.geometry.quaternions import Array
from animation.keyframes.feet import COMPASS
from animation.measures.momentum import Pose
from animation.motions.signals import Mask

_LEVEL_M = 0.004  # points of a body that differ in height by less share its load


@dataclass(frozen=True)
class Contacts:
    """N frames, in which R bodies rest at some time. Poses are [..., N, B, 3] and [..., N, B, 4]."""

    kinematics: Kinematics
    resting: Mask  # [N, B]

    @property
    def bodies(self) -> list[int]:
        return np.flatnonzero(self.resting.any(axis=0)).tolist()

    def gaps_m(self, pose: Pose) -> Array:
        """[..., N, R + H]: each resting body's height, and how deep each hull sphere has sunk.

        A body that lies flat has several lowest points, and each has to be held up by itself.
        """
        kinematics = self.kinematics
        heights_m = kinematics.hull_points(*pose)[..., 2] - kinematics.hull_radii_m
        lowest_m = np.stack([heights_m[..., self._hull(b)].min(-1) for b in self.bodies], axis=-1)
        gaps_m = lowest_m * self.resting[:, self.bodies], np.minimum(heights_m, 0.0)
        return np.concatenate(gaps_m, axis=-1)

    def slips_m(self, pose: Pose, following: Pose) -> Array:
        """[..., N, 2 R]: how far each body slides until the following frame. Rolling is free."""
        here_m, next_m = (self.kinematics.hull_points(*each) for each in (pose, following))
        stays = self.resting & np.roll(self.resting, -1, axis=0)
        slips_m = []
        for body in self.bodies:
            own, rotations = self._hull(body), (following[1][..., body, :], pose[1][..., body, :])
            radii_m = self.kinematics.hull_radii_m[own]
            turn = quat.to_rotvec(quat.multiply(rotations[0], quat.inverse(rotations[1])))
            rolled_m = radii_m[:, None] * (turn[..., None, [1, 0]] * [1.0, -1.0])
            slid_m = next_m[..., own, :2] - here_m[..., own, :2] - rolled_m
            heights_m = (here_m[..., own, 2] + next_m[..., own, 2]) / 2 - radii_m
            loads = softmax(-heights_m / _LEVEL_M, axis=-1)[..., None]
            slips_m.append((loads * slid_m).sum(axis=-2) * stays[:, body, None])
        return np.concatenate(slips_m, axis=-1)

    def reach_m(self, pose: Pose) -> Array:
        """[N, 16]: how far along COMPASS the resting bodies can press on the ground, or -inf."""
        kinematics = self.kinematics
        points_m = kinematics.hull_points(*pose)
        lowest_m = kinematics.clearance(*pose)[:, kinematics.hull_body]
        is_lowest = points_m[..., 2] - kinematics.hull_radii_m < lowest_m + _LEVEL_M
        touching = self.resting[:, kinematics.hull_body] & is_lowest
        return np.where(touching[..., None], points_m[..., :2] @ COMPASS, -np.inf).max(axis=1)

    def _hull(self, body: int) -> Mask:
        return self.kinematics.hull_body == body
