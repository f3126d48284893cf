"""Places the pelvis and lifts the swinging feet so that the knees follow the gait's curves.

Near full stretch a millimetre of height is worth degrees at the knee, so heights that are set
by a formula make knees lock and snap. These are fitted, over the whole cycle at once.
"""

import numpy as np

from animation.geometry.quaternions import Array
from animation.rig.biped import Biped
from animation.rig.footsteps import UP, Pace
from animation.rig.gait import SAMPLES, Gait, ramp

STANDING_KNEE_RAD = np.radians(12.0)
MARCHING_FOLD_RAD = np.radians(30.0)  # further, to step on the spot
STRAIGHTEST_KNEE_RAD = np.radians(7.0)
LEAST_LIFT_M = 0.036
LIFTING_SHARE = 0.3  # of the swing, at either end, in which the sole may be lower than that

# Each weight makes its error comparable with one radian of a standing knee's.
SWING_KNEE_WEIGHT = 0.5
KNEE_SMOOTHING = 2.5
PELVIS_SMOOTHING_PER_M = 200.0
ANKLE_SMOOTHING_PER_M = 15.0
EARLINESS_WEIGHT = 0.2

_NUDGE = 1e-6
_EYE = np.eye(SAMPLES)
_SECOND_DIFFERENCE = np.roll(_EYE, 1, axis=0) - 2.0 * _EYE + np.roll(_EYE, -1, axis=0)
_ROUGHNESS = _SECOND_DIFFERENCE.T @ _SECOND_DIFFERENCE
_RIPPLE = _ROUGHNESS @ _ROUGHNESS  # leaves the bob, at two cycles a stride, almost free


class KneeFit:
    """The three things that the footsteps leave free, for C walks.

    They are the pelvis's height [C, N], each sole's lift [C, N, 2], and `earliness` [C]: how
    soon the weight moves forwards, from 0 to 1. Balance then moves the pelvis by that share of
    `surge_m` [C, N, 3]. `grounded_pos` [C, N, 2, 3] holds the ankles before the lift.
    """

    def __init__(
        self, gait: Gait, biped: Biped, pace: Pace, grounded_pos: Array, surge_m: Array
    ) -> None:
        self._biped, self._grounded_pos, self._surge_m = biped, grounded_pos, surge_m
        swing = gait.swing_progress
        stepping, vigour = pace.stepping[:, None, None], pace.vigour[:, None, None]
        marching_rad = (
            STANDING_KNEE_RAD + stepping * np.sin(np.pi * swing) ** 1.5 * MARCHING_FOLD_RAD
        )
        wanted_rad = marching_rad + vigour.clip(max=1.0) * (gait.knee_bend_rad - marching_rad)
        self._wanted_bend = _stretched(wanted_rad.clip(min=STRAIGHTEST_KNEE_RAD))
        self._planted = stepping * swing == 0.0
        arch = ramp(np.minimum(swing, 1.0 - swing), 0.0, LIFTING_SHARE)
        self._least_lift_m = LEAST_LIFT_M * biped.length_scale * stepping * arch

        weight = np.where(swing > 0.0, SWING_KNEE_WEIGHT, 1.0).T  # [2, N]
        self._knee_cost = weight[..., None] ** 2 * _EYE + KNEE_SMOOTHING**2 * _ROUGHNESS
        self._height_cost = (PELVIS_SMOOTHING_PER_M / biped.length_scale) ** 2 * _RIPPLE
        self._ankle_cost = (ANKLE_SMOOTHING_PER_M / biped.length_scale) ** 2 * _ROUGHNESS

        # Starting from a crouch keeps every footstep within reach.
        self._height_m = np.full(surge_m.shape[:2], 0.9 * biped.kinematics.standing_root_height_m)
        self._lift_m = self._least_lift_m
        self.earliness = np.full(len(surge_m), 0.5)

    @property
    def pelvis_offset_m(self) -> Array:
        """The pelvis's height and its share of the surge: [C, N, 3]."""
        return self._height_m[..., None] * UP + self.earliness[:, None, None] * self._surge_m

    @property
    def ankle_pos(self) -> Array:
        """With the lift: [C, N, 2, 3]."""
        return self._grounded_pos + self._lift_m[..., None] * UP

    def improve(self, hip_pos: Array) -> None:
        """One Gauss-Newton step, given the hips [C, N, 2, 3] without the pelvis's offset."""
        ankle_pos = self.ankle_pos
        leg_m = hip_pos + self.pelvis_offset_m[:, :, None] - ankle_pos
        bend = self._bend(leg_m)
        by_height, by_earliness = (
            _by_foot(self._bend(leg_m + _NUDGE * move_m) - bend)[..., None] / _NUDGE
            for move_m in (UP, self._surge_m[:, :, None])
        )
        # Columns: the N heights, the earliness, and last the error that is there already.
        error = _by_foot(bend - self._wanted_bend)[..., None]
        knees = np.concatenate([by_height * _EYE, by_earliness, error], axis=-1)  # [C, 2, N, N + 2]
        knee_system = knees.swapaxes(-1, -2) @ self._knee_cost @ knees

        # Lifting a foot shortens its leg as lowering the pelvis does. The feet meet only through
        # the pelvis, so each one's lifts are solved for in terms of the columns, and eliminated.
        coupling = -knee_system[..., :SAMPLES, :]
        coupling[..., -1] += _by_foot(ankle_pos[..., 2]) @ self._ankle_cost
        pressed_down = _by_foot(self._lift_m <= self._least_lift_m) & (coupling[..., -1] > 0.0)
        free = ~(_by_foot(self._planted) | pressed_down)[..., None]
        lift_system = knee_system[..., :SAMPLES, :SAMPLES] + self._ankle_cost
        lift_system = np.where(free & free.swapaxes(-1, -2), lift_system, _EYE)
        lifts = -np.linalg.solve(lift_system, free * coupling)
        system = (knee_system + coupling.swapaxes(-1, -2) @ lifts).sum(axis=1)

        step = self._move_pelvis(system[:, :-1])
        lift_step_m = _by_foot((lifts @ step[:, None, :, None])[..., 0])
        self._lift_m = np.maximum(self._lift_m + lift_step_m, self._least_lift_m)

    def _move_pelvis(self, system: Array) -> Array:
        """Solves the knees' equations [C, N + 1, N + 2]. Returns each column's step [C, N + 2]."""
        system[:, :SAMPLES, :SAMPLES] += self._height_cost
        system[:, :SAMPLES, -1] += self._height_m @ self._height_cost
        system[:, -1, -2] += EARLINESS_WEIGHT**2
        system[:, -1, -1] += EARLINESS_WEIGHT**2 * (self.earliness - 0.5)
        wish = -np.linalg.solve(system[..., :-1], system[..., -1:])[:, -1, 0]
        earliness = np.clip(self.earliness + wish, 0.0, 1.0)
        known = np.stack([earliness - self.earliness, np.ones_like(wish)], axis=-1)
        rows = system[:, :SAMPLES]
        rise_m = -np.linalg.solve(rows[..., :SAMPLES], rows[..., SAMPLES:] @ known[..., None])
        self._height_m, self.earliness = self._height_m + rise_m[..., 0], earliness
        return np.concatenate([rise_m[..., 0], known], axis=-1)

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


def _by_foot(values: np.ndarray) -> np.ndarray:
    """[C, N, 2] to [C, 2, N], and back."""
    return values.swapaxes(1, 2)
