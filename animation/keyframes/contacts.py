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
    """Which bodies rest in each of N frames. Poses are [..., N, B, 3] and [..., N, B, 4]."""

    kinematics: Kinematics
    resting: Mask  # [N, B]

    @property
    def bodies(self) -> list[int]:
        return np.flatnonzero(self.resting.any(axis=0)).tolist()

    def gaps_m(self, pose: Pose) -> Array:
        """[..., N, M]: each body's height while it rests, and how deep its spheres have sunk.

        A body that lies flat has several lowest points, and each has to be held up by itself.
        """
        gaps_m = []
        for body in self.bodies:
            heights_m = self._undersides_m(pose, body)[..., 2]
            gaps_m += [heights_m.min(axis=0) * self.resting[:, body], *np.minimum(heights_m, 0.0)]
        return np.stack(gaps_m, axis=-1)

    def slips_m(self, pose: Pose, following: Pose) -> Array:
        """[..., N, M]: how far each body slides in X and Y until the next frame. It may roll."""
        stays = self.resting & np.roll(self.resting, -1, axis=0)
        # The spheres' axis comes first, so both poses need the same number of axes.
        positions, slips_m = np.broadcast_arrays(pose[0], following[0]), []
        for body in self.bodies:
            here_m = self._undersides_m((positions[0], pose[1]), body)
            next_m = self._undersides_m((positions[1], following[1]), body)
            turn = quat.multiply(following[1][..., body, :], quat.inverse(pose[1][..., body, :]))
            radii_m = self.kinematics.hull_radii_m[self.kinematics.hull_body == body]
            rolled_m = np.multiply.outer(radii_m, quat.to_rotvec(turn)[..., [1, 0]] * [1.0, -1.0])
            loads = softmax(-(here_m + next_m)[..., 2:] / (2.0 * _LEVEL_M), axis=0)
            slid_m = (loads * ((next_m - here_m)[..., :2] - rolled_m)).sum(axis=0)
            slips_m.append(slid_m * stays[:, body, None])
        return np.concatenate(slips_m, axis=-1)

    def reach_m(self, pose: Pose) -> Array:
        """[..., N, 16]: how far along COMPASS the bodies can press on the ground, or -inf."""
        reach_m = np.full((*pose[0].shape[:-2], COMPASS.shape[1]), -np.inf)
        for body in self.bodies:
            points_m = self._undersides_m(pose, body)
            is_lowest = points_m[..., 2:] < points_m[..., 2:].min(axis=0) + _LEVEL_M
            touching = is_lowest & self.resting[:, body, None]
            along_m = np.where(touching, points_m[..., :2] @ COMPASS, -np.inf)
            reach_m = np.maximum(reach_m, along_m.max(axis=0))
        return reach_m

    def _undersides_m(self, pose: Pose, body: int) -> Array:
        """[K, ..., N, 3]: the lowest point of each of the body's K hull spheres."""
        kinematics, (pos, turn) = self.kinematics, (part[..., body, :] for part in pose)
        own = kinematics.hull_body == body
        spheres = zip(kinematics.hull_centres_m[own], kinematics.hull_radii_m[own], strict=True)
        return np.stack([pos + quat.rotate(turn, at) - [0.0, 0.0, r] for at, r in spheres])
