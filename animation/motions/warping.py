"""Bends a whole motion so that one limb meets a goal at one frame, for many goals at once.

The change of pose is solved at that frame, and eased in and out around it. Every frame is then
stood on the original's feet again, with its weight over the same ground.
"""

from collections.abc import Callable
from dataclasses import replace

import numpy as np

from animation.characters.kinematics import Kinematics
from animation.errors import InputError
from animation.geometry import quaternions as quat
from animation.geometry.quaternions import Array
from animation.measures.momentum import Pose
from animation.motions.footing import Footing, Poses
from animation.motions.motion import Motion
from animation.motions.signals import smoothstep

# From the bodies [..., N, 3, B] before, at and after the frame, to weighted errors [..., N, M].
Goal = Callable[[Pose], Array]

# Changes and errors that cost the same. Lengths are shares of the character's height.
_SINK, _ROOT_RAD = 0.045, (0.15, 0.25, 0.5)
_TRUNK_RAD, _LEG_RAD, _NECK_RAD, _BALL_RAD, _HINGE_RAD = 0.35, 0.7, 1.0, 0.3, 0.5
_LIMB_RAD_S, _FACING_RAD, _GAZE_RAD = 2.0, 0.25, 0.1
_FOOT, _FOOT_RAD, _PAST_RANGE_RAD = 0.001, 0.01, 0.01
_HEAD_SHARE = 0.6  # of a glance up or down: the eyes do the rest
# Seconds before and after the frame. The limb changes late, which leaves its wind-up alone.
_HELD_S, _BODY_S, _LIMB_S = (0.02, 0.08), (0.7, 0.9), (0.25, 0.4)
_RATE_S = 0.08
_OUT_OF_REACH = 4.0  # in a goal's weighted errors
_ROUNDS, _NUDGE = 25, 1e-7
_DAMPINGS = np.geomspace(1.0, 1e5, 8)


class Warp:
    """The unknowns are the root's rise and turn, joints' changes, and those of the limb's rates."""

    def __init__(self, kinematics: Kinematics, motion: Motion, limb: int, frame: int) -> None:
        if not 0 < frame < motion.frame_count - 1:
            raise InputError(
                f"'{motion.name}' cannot be aimed at frame {frame}. Choose one after its first "
                f"and before its last, which is {motion.frame_count - 1}."
            )
        self._kinematics, self._motion, self._frame = kinematics, motion, frame
        self._footing = Footing(kinematics, motion)
        self.bodies = self._footing.bodies  # of the motion as it is: [F, B]
        legs = [kinematics.own_chain(foot) for foot in kinematics.feet]
        arms = [kinematics.own_chain(hand) for hand in kinematics.hands]
        own = next((chain for chain in (*legs, *arms) if limb in chain), [limb])
        self._kicks = np.array([limb in leg for leg in legs], dtype=bool)
        self._base = max(kinematics.parents[own[0]], 0)
        self._looks = kinematics.head not in (None, limb)

        neck = kinematics.own_chain(kinematics.head) if kinematics.head else []
        ease_rad = dict.fromkeys(kinematics.chain(self._base), _TRUNK_RAD)
        ease_rad |= dict.fromkeys(neck, _NECK_RAD)
        ease_rad |= {body: _LEG_RAD for leg in legs for body in leg}
        ease_rad |= {b: _HINGE_RAD if len(kinematics.dofs_of(b)) == 1 else _BALL_RAD for b in own}
        self._dofs = np.flatnonzero(np.isin(kinematics.dof_body, list(ease_rad)))
        self._own_dofs = np.flatnonzero(np.isin(kinematics.dof_body, own))
        joints_rad = [ease_rad[body] for body in kinematics.dof_body[self._dofs]]
        rates = [_LIMB_RAD_S * _RATE_S] * len(self._own_dofs)
        self._tolerances = np.array([_SINK * kinematics.height_m, *_ROOT_RAD, *joints_rad, *rates])

        times_s = (np.arange(motion.frame_count) - frame) / motion.fps
        self._body_share, limb_share = _ease(times_s, _BODY_S), _ease(times_s, _LIMB_S)
        is_own = np.isin(self._dofs, self._own_dofs)
        self._joint_share = np.where(is_own, limb_share, self._body_share)
        ramp = times_s[:, None] / _RATE_S
        self._rate_share = limb_share * ramp * np.exp(-0.5 * ramp**2)

    def towards(
        self, goal: Goal, own_target_m: Array, targets_m: Array, turns_rad: Array
    ) -> list[Motion]:
        """The gaze goes from `own_target_m` to `targets_m` [N, 3], and the trunk by `turns_rad`."""
        frames = slice(self._frame - 1, self._frame + 2)

        def errors(changes: Array) -> Array:
            poses = self._footing.centred(self._changed(changes, frames), frames)
            bodies = self._kinematics.forward(*poses)
            now = bodies[0][..., 1, :, :], bodies[1][..., 1, :, :]
            joint_pos, (low, high) = poses[2][..., 1, :], self._footing.range_rad[:, self._frame]
            past_range = (joint_pos - np.clip(joint_pos, low, high)) / _PAST_RANGE_RAD
            manner = self._manner(now, own_target_m, targets_m, turns_rad)
            # A goal that is far out of reach pulls no harder than one that is just out of it.
            miss = goal(bodies)
            miss = miss / (1.0 + np.vecdot(miss, miss)[..., None] / _OUT_OF_REACH**2) ** 0.25
            return np.concatenate([miss, past_range, *manner, changes / self._tolerances], axis=-1)

        start = np.zeros((len(targets_m), len(self._tolerances)))
        start[:, 3] = 0.5 * turns_rad
        poses = self._changed(_each_minimised(errors, start), slice(None))
        poses = self._footing.stood(poses, self._freedom())
        return [
            replace(self._motion, root_pos=pos, root_quat=rot, joint_pos=joint_pos)
            for pos, rot, joint_pos in zip(*poses, strict=True)
        ]

    def _changed(self, changes: Array, frames: slice) -> Poses:
        """[..., unknowns] to poses [..., frames]."""
        motion, share = self._motion, self._body_share[frames]
        rise, turn, joints, rates = np.split(changes[..., None, :], [1, 4, 4 + len(self._dofs)], -1)
        root_pos = motion.root_pos[frames] + share * rise * np.array([0.0, 0.0, 1.0])
        # The root turns about the axes of its heading, so that leaning ahead comes easiest.
        heading = quat.from_yaw(quat.yaw(motion.root_quat[self._frame]))
        tilt = quat.from_rotvec(quat.rotate(heading, share * turn * np.array([1.0, 1.0, 0.0])))
        swing = quat.multiply(quat.from_yaw((share * turn)[..., 2]), tilt)
        joint_pos = np.tile(motion.joint_pos[frames], (*changes.shape[:-1], 1, 1))
        joint_pos[..., self._dofs] += self._joint_share[frames] * joints
        joint_pos[..., self._own_dofs] += self._rate_share[frames] * rates
        return root_pos, quat.multiply(swing, motion.root_quat[frames]), joint_pos

    def _manner(
        self, bodies: Pose, own_target_m: Array, targets_m: Array, turns_rad: Array
    ) -> list[Array]:
        """Errors [..., N, M] of the feet, of the way that the trunk faces, and of the gaze."""
        kinematics, (pos, rot) = self._kinematics, bodies
        was_pos, was_rot = (part[self._frame] for part in self.bodies)
        turned = quat.multiply(rot, quat.inverse(was_rot))
        errors = [(quat.yaw(turned[..., self._base, :]) - turns_rad)[..., None] / _FACING_RAD]
        for foot in np.array(kinematics.feet)[~self._kicks]:
            errors.append((pos[..., foot, :] - was_pos[foot]) / (_FOOT * kinematics.height_m))
            errors.append(quat.to_rotvec(turned[..., foot, :]) / _FOOT_RAD)
        if self._looks and (head := kinematics.head) is not None:
            own, now = _look(own_target_m - was_pos[head]), _look(targets_m - pos[..., head, :])
            off = quat.multiply(quat.multiply(own, quat.inverse(now)), turned[..., head, :])
            errors.append(quat.to_rotvec(off) / _GAZE_RAD)
        return errors

    def _freedom(self) -> Array:
        """[F, feet]: a kicking foot leaves its track as it leaves the ground."""
        kinematics = self._kinematics
        lift_m = kinematics.clearance(*self.bodies)[:, kinematics.feet]
        lift = lift_m / np.maximum(lift_m[self._frame], 0.01 * kinematics.height_m)
        near = smoothstep(self._body_share, 0.98, 1.0)
        return self._kicks * np.maximum(smoothstep(lift, 0.05, 0.9), near)


def _each_minimised(errors: Callable[[Array], Array], start: Array) -> Array:
    """Damped least squares from `start` [N, K], for `errors` from [..., N, K] to [..., N, M].

    Each row takes the damping that suits it best, so that a hard one holds up no other.
    """
    best, identity = start, np.eye(start.shape[1])
    for _ in range(_ROUNDS):
        now = errors(best)
        slopes = ((errors(best + _NUDGE * identity[:, None]) - now) / _NUDGE).swapaxes(0, 1)
        damped = slopes @ slopes.mT + _DAMPINGS[:, None, None, None] * identity
        steps = np.linalg.solve(damped, slopes @ now[..., None])[..., 0]
        trials = np.concatenate([best[None], best - steps])
        best = trials[np.sum(errors(trials) ** 2, axis=-1).argmin(axis=0), np.arange(len(best))]
    return best


def _look(way_m: Array) -> Array:
    """The turn [..., 4] of a head from straight ahead, to see along `way_m` [..., 3]."""
    x, y, z = np.moveaxis(way_m, -1, 0)
    nod_rad = -_HEAD_SHARE * np.arctan2(z, np.hypot(x, y))
    nod = quat.from_rotvec(nod_rad[..., None] * np.array([0.0, 1.0, 0.0]))
    return quat.multiply(quat.from_yaw(np.arctan2(y, x)), nod)


def _ease(times_s: Array, reach_s: tuple[float, float]) -> Array:
    """[F, 1]: 1 around the time 0, and 0 beyond `reach_s` and at both ends of `times_s` [F]."""
    before_s, after_s = np.minimum(reach_s, [-times_s[0], times_s[-1]])
    rise = smoothstep(times_s, -before_s, -min(_HELD_S[0], before_s / 2))
    return (rise * smoothstep(times_s, after_s, min(_HELD_S[1], after_s / 2)))[:, None]
