"""The heights of the pelvis and the swinging feet, chosen so that the knees move well.

Near full stretch a millimetre of height is worth degrees at the knee, so heights that are set
by a formula make knees lock and snap. These are fitted, over the whole cycle at once.
"""

import numpy as np

from animation.geometry.quaternions import Array
from animation.rig.biped import Biped
from animation.rig.footsteps import Pace
from animation.rig.gait import SAMPLES, Gait

STANDING_KNEE_RAD = np.radians(12.0)
MARCHING_KNEE_RAD = np.radians(42.0)
STRAIGHTEST_KNEE_RAD = np.radians(7.0)
LEAST_LIFT_M = 0.036

# Each weight makes its error comparable with one radian of a standing knee's.
SWING_KNEE_WEIGHT = 0.5
KNEE_SMOOTHING = 1.5
PELVIS_SMOOTHING_PER_M = 120.0
ANKLE_SMOOTHING_PER_M = 8.0

_EYE = np.eye(SAMPLES)
_SECOND_DIFFERENCE = np.roll(_EYE, 1, axis=0) - 2.0 * _EYE + np.roll(_EYE, -1, axis=0)
_ROUGHNESS = _SECOND_DIFFERENCE.T @ _SECOND_DIFFERENCE


class HeightFit:
    """Holds the pelvis's height [C, N] and each sole's lift [C, N, 2], and improves them."""

    def __init__(self, gait: Gait, biped: Biped, pace: Pace) -> None:
        self._biped = biped
        swing = gait.swing_progress
        stepping, vigour = pace.stepping[:, None, None], pace.vigour[:, None, None]
        marching_rad = STANDING_KNEE_RAD + stepping * np.sin(np.pi * swing) * (
            MARCHING_KNEE_RAD - STANDING_KNEE_RAD
        )
        wanted_rad = marching_rad + vigour.clip(max=1.0) * (gait.knee_bend_rad - marching_rad)
        self._wanted_bend = _stretched(wanted_rad.clip(min=STRAIGHTEST_KNEE_RAD))
        self._planted = stepping * swing == 0.0

        arch = np.sin(np.pi / 2 * np.minimum(np.minimum(swing, 1.0 - swing) / 0.35, 1.0))
        self._least_lift_m = LEAST_LIFT_M * biped.length_scale * stepping * arch
        self.lift_m = self._least_lift_m.copy()
        self.pelvis_m = np.full(
            self.lift_m.shape[:2], 0.9 * biped.kinematics.standing_root_height_m
        )

        weight = np.where(swing > 0.0, SWING_KNEE_WEIGHT, 1.0).T  # [2, N]
        self._knee_cost = weight[..., None] ** 2 * _EYE + KNEE_SMOOTHING**2 * _ROUGHNESS
        self._pelvis_cost = (PELVIS_SMOOTHING_PER_M / biped.length_scale) ** 2 * _ROUGHNESS
        self._ankle_cost = (ANKLE_SMOOTHING_PER_M / biped.length_scale) ** 2 * _ROUGHNESS

    def improve(self, hip_pos: Array, ankle_pos: Array) -> None:
        """One Gauss-Newton step, given hips at pelvis height 0 and unlifted ankles [C, N, 2, 3]."""
        leg_m = hip_pos - ankle_pos
        leg_m[..., 2] += self.pelvis_m[..., None] - self.lift_m
        bend = self._bend(leg_m)
        nudge_m = np.array([0.0, 0.0, 1e-6])
        slope = _by_foot(self._bend(leg_m + nudge_m) - bend) / nudge_m[2]  # [C, 2, N]

        # The knees' cost, to second order in how much further each hip is above its ankle.
        knee_hessian = slope[..., None] * self._knee_cost * slope[..., None, :]
        knee_gradient = slope * _times(self._knee_cost, _by_foot(bend - self._wanted_bend))
        ankle_m = _by_foot(ankle_pos[..., 2] + self.lift_m)
        lift_gradient = ankle_m @ self._ankle_cost - knee_gradient
        at_least = _by_foot(self.lift_m <= self._least_lift_m)
        free = ~(_by_foot(self._planted) | (at_least & (lift_gradient > 0.0)))

        # The feet meet only through the pelvis, so each is eliminated by itself.
        coupling = knee_hessian * free[..., None]
        lift_hessian = (knee_hessian + self._ankle_cost) * free[..., None] * free[..., None, :]
        lift_hessian += ~free[..., None] * _EYE
        solved = np.linalg.solve(
            lift_hessian, np.concatenate([coupling, (free * lift_gradient)[..., None]], axis=-1)
        )
        passed_on = (coupling.swapaxes(-1, -2) @ solved).sum(axis=1)
        hessian = self._pelvis_cost + knee_hessian.sum(axis=1) - passed_on[..., :-1]
        gradient = self.pelvis_m @ self._pelvis_cost + knee_gradient.sum(1) + passed_on[..., -1]
        rise_m = -np.linalg.solve(hessian, gradient[..., None])[..., 0]
        lift_step_m = _times(solved[..., :-1], rise_m[:, None]) - solved[..., -1]
        self.pelvis_m = self.pelvis_m + rise_m
        self.lift_m = np.maximum(self.lift_m + _by_foot(lift_step_m), self._least_lift_m)

    def _bend(self, leg_m: Array) -> Array:
        """The stretched knee angle [..., 2] of legs [..., 2, 3], even of those out of reach."""
        thigh_m, shin_m = self._biped.thigh_m, self._biped.shin_m
        cosine = ((leg_m**2).sum(axis=-1) - thigh_m**2 - shin_m**2) / (2.0 * thigh_m * shin_m)
        edge_rad = 0.6 * STRAIGHTEST_KNEE_RAD
        slope = (1.0 + (STRAIGHTEST_KNEE_RAD / edge_rad) ** 2) / np.sin(edge_rad)
        within = _stretched(np.arccos(cosine.clip(-1.0, np.cos(edge_rad))))
        return within - slope * np.maximum(cosine - np.cos(edge_rad), 0.0)


def _stretched(bend_rad: Array) -> Array:
    """The same angle on a scale that puts a straight knee infinitely far away."""
    return bend_rad - STRAIGHTEST_KNEE_RAD**2 / bend_rad


def _by_foot(values: Array) -> Array:
    """[C, N, 2] to [C, 2, N], and back."""
    return values.swapaxes(1, 2)


def _times(matrices: Array, vectors: Array) -> Array:
    return (matrices @ vectors[..., None])[..., 0]
