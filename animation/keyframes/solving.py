"""Finds the motion nearest to the keys that keeps to its feet, contacts, flights and balance.

The unknowns of a frame are the centre of mass, the root's angles, and the joints that lead to a
placed foot or a resting body. All frames are solved together, so what a flight needs is prepared on
the ground before it.
"""

from dataclasses import dataclass
from functools import lru_cache, partial

import numpy as np
from scipy.ndimage import uniform_filter1d

from animation.characters.kinematics import Kinematics
from animation.characters.mass import GRAVITY_M_S2
from animation.geometry import quaternions as quat
from animation.geometry.quaternions import Array
from animation.keyframes.channels import CENTRE, FIRST_JOINT, ROOT
from animation.keyframes.contacts import Contacts
from animation.keyframes.feet import COMPASS, FootPath
from animation.keyframes.least_squares import Series, each_frame, minimise
from animation.measures.momentum import Pose, angular_momentum
from animation.motions.signals import Mask

# Errors that cost the same, for a character of this height.
SOLVED_HEIGHT_M = 1.75
_CENTRE_M, _ROOT_RAD, _JOINT_RAD = 0.015, 0.05, 0.03  # from the keys
_HINT = 0.04  # what is left of a key's weight where a foot or a flight overrules it
_CENTRE_M_S3, _TURN_RAD_S2, _MOMENT_NM_KG_S = 100.0, 150.0, 20.0
_PLANTED_M, _LIFTED_M, _FOOT_LENGTH_M = 1e-4, 2e-3, 0.15
_SUNK_M, _SLIDING_M_S, _PAST_RANGE_RAD = 1e-3, 0.02, 2e-3
_FORCE_N_KG, _MOMENT_NM_KG, _TIPPING_NM_KG, _SLIPPING_N_KG = 0.01, 0.003, 0.02, 0.1
_FRICTION = 0.6
_HAND_OVER_S, _PREPARATION_S = 0.1, 0.25
# Feet, ranges and physics are demands. They start lax, lest they hold the first guess fast.
_FIRMNESS_AND_ROUNDS = ((0.01, 6), (0.1, 4), (1.0, 6))


@dataclass(frozen=True)
class Wishes:
    """N frames. A loop's closing frame is left out."""

    fps: float
    poses: Array  # [N, 6 + D]: the centre of mass, the root's roll, pitch and yaw, and the joints
    cycle_gain: Array | None  # [6 + D]: what a cycle adds to them; None for a one-shot
    feet: list[FootPath]
    contacts: Contacts
    flying: Mask  # [N]
    balanced: bool


def posed(kinematics: Kinematics, poses: Array) -> tuple[Array, Array]:
    """Body positions [..., B, 3] and rotations [..., B, 4] for `poses` [..., 6 + D]."""
    roll, pitch, yaw = (quat.from_rotvec(poses[..., ROOT] * axis) for axis in np.eye(3))
    root_quat = quat.multiply(yaw, quat.multiply(roll, pitch))
    body_pos, body_quat = kinematics.forward(np.zeros(3), root_quat, poses[..., FIRST_JOINT:])
    root_pos = poses[..., CENTRE] - kinematics.centre_of_mass(body_pos, body_quat)
    return body_pos + root_pos[..., None, :], body_quat


def solve(kinematics: Kinematics, wishes: Wishes) -> Array:
    """Poses [N, 6 + D], as in `Wishes`."""
    problem = _Problem(kinematics, wishes)
    unknowns = problem.first_guess
    for firmness, rounds in _FIRMNESS_AND_ROUNDS:
        unknowns = minimise(partial(problem.errors, firmness), unknowns, rounds)
    return problem.poses(unknowns)


class _Problem:
    def __init__(self, kinematics: Kinematics, wishes: Wishes) -> None:
        self._kinematics, self._wishes = kinematics, wishes
        count = len(wishes.poses)
        # Several errors need the bodies for the same unknowns, and posing them is most of the work.
        self._posed_bytes = lru_cache(maxsize=2)(self._pose_bytes)
        follows_keys = {
            FIRST_JOINT + dof: np.maximum(2.0 * self._share(~foot.placed, _HAND_OVER_S) - 1.0, 0.0)
            for foot in wishes.feet
            for body in kinematics.own_chain(foot.body)
            for dof in kinematics.dofs_of(body)
        }
        for body in (link for end in wishes.contacts.bodies for link in kinematics.chain(end)):
            for dof in kinematics.dofs_of(body):
                follows_keys.setdefault(FIRST_JOINT + dof, np.ones(count))
        self._columns = [*range(FIRST_JOINT), *follows_keys]
        self._keyed = wishes.poses[:, self._columns]
        on_ground = np.maximum(1.0 - 2.0 * self._share(wishes.flying, _PREPARATION_S), 0.0)
        heeded = np.stack([*[on_ground] * FIRST_JOINT, *follows_keys.values()], axis=1)
        heeded[:, 2] = ~wishes.flying
        # A leg gives way by bending, and not by turning its knee in or out.
        twists = np.abs(kinematics.dof_axes.sum(axis=1)[:, 2]) > 0.9
        heeded[:, FIRST_JOINT:][:, [twists[column - FIRST_JOINT] for column in follows_keys]] = 1.0
        tolerances = np.repeat([_CENTRE_M, _ROOT_RAD, _JOINT_RAD], [3, 3, len(follows_keys)])
        self._key_weights = np.maximum(heeded, _HINT) / tolerances
        ranges = np.vstack([[(-np.inf, np.inf)] * FIRST_JOINT, kinematics.dof_range_rad])
        self._low, self._high = ranges[self._columns].T
        self._seam = np.zeros_like(self._keyed)
        if wishes.cycle_gain is not None:
            self._seam[-1] = wishes.cycle_gain[self._columns]
        self._may_sink = np.zeros((count, len(kinematics.names)), dtype=bool)
        self._feet_reach_m = np.full((count, COMPASS.shape[1]), -np.inf)
        for foot in wishes.feet:
            self._may_sink[:, foot.body] = foot.placed
            self._feet_reach_m = np.maximum(self._feet_reach_m, foot.reach_m)
        supported = np.isfinite(self._feet_reach_m[:, 0]) | wishes.contacts.resting.any(axis=1)
        self._balancing = wishes.balanced & supported & ~wishes.flying
        # A straight knee could give way to either side, so joints start away from their stops.
        legs = slice(FIRST_JOINT, None)
        margin = 0.2 * (self._high[legs] - self._low[legs])
        self.first_guess = self._keyed.copy()
        self.first_guess[:, legs] = np.clip(
            self._keyed[:, legs], self._low[legs] + margin, self._high[legs] - margin
        )

    def poses(self, unknowns: Array) -> Array:
        keyed = self._wishes.poses
        poses = np.broadcast_to(keyed, (*unknowns.shape[:-1], keyed.shape[1])).copy()
        poses[..., self._columns] = unknowns
        return poses

    def errors(self, firmness: float, unknowns: Series) -> list[Series]:
        wishes = self._wishes
        acceleration = self._rate((unknowns.later() - (unknowns - self._seam)) * wishes.fps)
        jerk = self._rate(acceleration.part(CENTRE))
        past_range = unknowns - np.clip(unknowns.values, self._low, self._high)
        errors = [
            (unknowns - self._keyed) * self._key_weights,
            jerk * (self._inside(2) / _CENTRE_M_S3),
            acceleration.part(slice(ROOT.start, None)) * (self._inside(1) / _TURN_RAD_S2),
            past_range * ((past_range.values != 0.0) * firmness / _PAST_RANGE_RAD),
            each_frame(self._misplacement, unknowns) * firmness,
        ]
        if wishes.contacts.bodies:
            gaps = each_frame(lambda each: wishes.contacts.gaps_m(self._posed(each)), unknowns)
            slips = each_frame(self._slips_m, unknowns, unknowns.later())
            errors.append(gaps * (firmness / _SUNK_M))
            errors.append(slips * (self._inside(0) * firmness * wishes.fps / _SLIDING_M_S))
        if wishes.flying.any() or self._balancing.any():
            force = acceleration.part(CENTRE) - np.array([0.0, 0.0, -GRAVITY_M_S2])
            moment = self._rate(each_frame(self._momentum, unknowns, unknowns.later()))
            flying = wishes.flying[:, None] * self._inside(1) * firmness
            errors += [force * (flying / _FORCE_N_KG), moment * (flying / _MOMENT_NM_KG)]
            errors.append(self._rate(moment) * (self._inside(2) / _MOMENT_NM_KG_S))
            reach = each_frame(self._reach_m, unknowns)
            imbalance = each_frame(self._imbalance, unknowns.part(CENTRE), force, moment, reach)
            errors.append(imbalance * (self._balancing[:, None] * self._inside(1) * firmness))
        return errors

    def _posed(self, unknowns: Array) -> Pose:
        return self._posed_bytes(unknowns.tobytes(), unknowns.shape)

    def _pose_bytes(self, unknowns: bytes, shape: tuple[int, ...]) -> Pose:
        return posed(self._kinematics, self.poses(np.frombuffer(unknowns).reshape(shape)))

    def _misplacement(self, unknowns: Array) -> Array:
        """How deep each body is in the ground, and how far each foot is from its path."""
        body_pos, body_quat = self._posed(unknowns)
        sunk_m = np.minimum(self._kinematics.clearance(body_pos, body_quat), 0.0)
        errors = [sunk_m * ~self._may_sink / _SUNK_M]
        for foot in self._wishes.feet:
            weights = (foot.placed / np.where(foot.planted, _PLANTED_M, _LIFTED_M))[:, None]
            turn = quat.multiply(body_quat[..., foot.body, :], quat.inverse(foot.quat))
            errors.append(weights * (body_pos[..., foot.body, :] - foot.pos))
            errors.append(weights * _FOOT_LENGTH_M * quat.to_rotvec(turn))
        return np.concatenate(errors, axis=-1)

    def _posed_later(self, following: Array) -> Pose:
        """Rolled back and forth, because those unknowns have been posed already."""
        pos, rot = (np.roll(part, -1, -3) for part in self._posed(np.roll(following, 1, axis=-2)))
        return pos, rot

    def _slips_m(self, unknowns: Array, following: Array) -> Array:
        pos, rot = self._posed_later(following)
        travelled = pos + self._seam[:, None, CENTRE], rot
        return self._wishes.contacts.slips_m(self._posed(unknowns), travelled)

    def _momentum(self, unknowns: Array, following: Array) -> Array:
        kinematics = self._kinematics
        pair = self._posed(unknowns), self._posed_later(following)
        return angular_momentum(kinematics, *pair, self._wishes.fps) / kinematics.masses_kg.sum()

    def _reach_m(self, unknowns: Array) -> Array:
        """Feet are where they are keyed, but resting bodies are where the unknowns put them."""
        resting_m = self._wishes.contacts.reach_m(self._posed(unknowns))
        return np.where(self._balancing[:, None], np.maximum(self._feet_reach_m, resting_m), 0.0)

    def _imbalance(self, centre_m: Array, force: Array, moment: Array, reach_m: Array) -> Array:
        """How far the ground would have to push outside the support, or beyond its grip."""
        upward, sideways = force[..., 2:], force[..., :2] @ COMPASS
        tipping = (moment[..., [1, 0]] * [-1.0, 1.0]) @ COMPASS - centre_m[..., 2:] * sideways
        tipping = tipping + upward * (centre_m[..., :2] @ COMPASS - reach_m)
        slipping = sideways - _FRICTION * upward
        excess = np.broadcast_arrays(tipping / _TIPPING_NM_KG, slipping / _SLIPPING_N_KG)
        return np.maximum(np.concatenate(excess, axis=-1), 0.0)

    def _rate(self, series: Series) -> Series:
        return (series - series.later(-1)) * self._wishes.fps

    def _inside(self, frames_before: int) -> Array:
        """[N, 1]: 0 where a rate would reach past either end of a one-shot, and otherwise 1."""
        inside = np.ones((len(self._keyed), 1))
        if self._wishes.cycle_gain is None:
            inside[:frames_before] = inside[-1] = 0.0
        return inside

    def _share(self, frames: Mask, within_s: float) -> Array:
        """[N]: the share of the frames around each that are among `frames`."""
        width = 2 * round(within_s * self._wishes.fps) + 1
        mode = "nearest" if self._wishes.cycle_gain is None else "wrap"
        return uniform_filter1d(frames.astype(float), width, mode=mode)
