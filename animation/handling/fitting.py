"""Makes a motion with a ball one that this character and a real ball can perform.

A capture's hands are not the character's, its fingers grip, and its ball seldom obeys gravity.
"""

from dataclasses import dataclass, replace

import numpy as np
from scipy.ndimage import gaussian_filter1d

from animation.errors import InputError
from animation.geometry import quaternions as quat
from animation.geometry.quaternions import Array
from animation.handling.ball import FreeBall
from animation.handling.events import (
    Touch,
    begun_at,
    bounce_frames,
    find_touches,
    frames_of,
    is_lying,
)
from animation.handling.flight import real_path
from animation.handling.lobbing import lobbed
from animation.handling.palms import Palms
from animation.handling.reaching import reach
from animation.motions.motion import BallTrack, Motion
from animation.motions.signals import smoothstep

_REACH_SHARE = 0.93  # an arm that is straighter has nothing left to push with
# A touch ends once the ball is this far out of reach. A throw is worth bringing nearer instead.
_STRETCH_M = {"over": 0.04, "under": 0.14, "both": 0.04}
_MEETS_BEFORE_APEX_S = 0.12
_PASSES, _EASINGS = 4, 8
_MOST_DRAG_M_S2, _WRIST_BLUR_S, _WIND_UP_S = 17.0, 0.12, 0.45
# Otherwise the hands slow down before they let go, and a throw falls short.
_FOLLOW_THROUGH_S, _FOLLOWING_WEIGHT, _STRAIGHTEST_SHARE = 0.035, 0.5, 0.99
_LEAN_M_S2, _PUSH_BLUR_S = 12.0, 0.05
_CUPPING_S = 0.3  # for so long around a flight, two hands are behind the ball and not beside it
_CLOSING_S, _OPEN_M = 0.25, 0.12  # how hands close on a ball that lies still
_SETTLED_M, _SETTLING_S, _SLOW_FPS = 0.04, 0.35, 30.0
_FAR_MOVED_M, _OFF_SEAT_M = 0.35, 0.04
_UP, _LEFT, _SIDES = np.eye(3)[2], np.eye(3)[1], (1.0, -1.0)


@dataclass(frozen=True)
class Fitted:
    motion: Motion
    warnings: list[str]


def fit_ball(palms: Palms, motion: Motion, ball: FreeBall, apex_m: float | None = None) -> Fitted:
    """A loop comes back beginning at a bounce. `apex_m` is how high its throw is to go."""
    if motion.ball is None:
        raise InputError(
            f"The motion '{motion.name}' has no ball. Name its node with `ball`, as in "
            "{file: dribble.fbx, ball: Basketball}."
        )
    if motion.loops:
        if not (bounces := bounce_frames(motion, ball.radius_m)):
            raise InputError(f"The loop '{motion.name}' never bounces its ball. Set loop: false.")
        motion = begun_at(motion, bounces[0])
    motion = _shortened(motion, ball.radius_m)
    assert motion.ball is not None
    captured_m, bounces = motion.ball.position_m, bounce_frames(motion, ball.radius_m)
    if not (touches := find_touches(motion)):
        raise InputError(f"No hand touches the ball in '{motion.name}'. Check that it is the ball.")
    lying = is_lying(motion, touches, ball.radius_m)
    body_pos, body_quat = palms.kinematics.forward(
        motion.root_pos, motion.root_quat, motion.joint_pos
    )
    leftward = quat.rotate(body_quat[:, palms.trunk], _LEFT)
    leftward = quat.unit(leftward * [1.0, 1.0, 0.0])

    def beyond_reach_m(path_m: Array, normals: Array, share: float = _REACH_SHARE) -> Array:
        """[F, 2, 3]: from as far as each palm can go to where it has to be."""
        out_m = path_m[:, None] - ball.radius_m * normals - body_pos[:, palms.shoulders]
        length_m = np.linalg.norm(out_m, axis=2, keepdims=True)
        return out_m * (1.0 - share * palms.reach_m / length_m).clip(min=0.0)

    wanted_m, firmness = captured_m.copy(), np.full((motion.frame_count, 3), 0.5)
    if lying:
        firmness[: touches[0].first] = 0.0
    normals = _normals(motion, touches, np.zeros_like(wanted_m), leftward, lying)
    stretch_m = np.linalg.norm(beyond_reach_m(captured_m, normals), axis=2)
    touches = [_trimmed(motion, each, stretch_m, lying) for each in touches]
    is_captured = firmness[:, 2] > 0.0
    if apex_m:
        shoulders_m = body_pos[:, palms.shoulders, 2].mean(axis=1)
        touches[-1], wanted_m = lobbed(motion, touches[-1], shoulders_m, apex_m)
    touching = np.zeros((motion.frame_count, 2))
    for touch in touches:
        touching[touch.frames, touch.hands], firmness[touch.frames] = 1.0, 1.0
    if apex_m:
        winding_up = max(touches[-1].last - round(_WIND_UP_S * motion.fps), 0)
        firmness[winding_up : touches[-1].last], firmness[touches[-1].last :] = 0.1, 3.0
        is_captured[winding_up:] = False
    for _ in range(_EASINGS):
        push = real_path(motion, wanted_m, firmness, touches, bounces, lying, ball)[1]
        dragged = [touch for touch in touches if _drags(touch, push)]
        if not dragged:
            break
        firmness[: dragged[-1].last + 1 if not motion.loops else None, :2] *= 0.6
    for _ in range(_PASSES):
        path_m, push = real_path(motion, wanted_m, firmness, touches, bounces, lying, ball)
        normals = _normals(motion, touches, push, leftward, lying)
        out_m = (beyond_reach_m(path_m, normals) * touching[..., None]).sum(axis=1)
        far = out_m.any(axis=1)
        wanted_m[far], firmness[far] = (path_m - out_m)[far], 2.0 * firmness[far]

    seats_m, weights = np.repeat(path_m[:, None], 2, axis=1), touching.copy()
    if lying:
        first, hands = touches[0].first, list(touches[0].hands)
        early_s = (first - np.arange(first))[:, None] / motion.fps
        normals[:first] = normals[first]
        seats_m[:first] -= (
            _OPEN_M * smoothstep(early_s, 0.0, _CLOSING_S)[..., None] * normals[first]
        )
        weights[:first, hands] = smoothstep(early_s, _CLOSING_S, 0.0) ** 2
    if (throw := touches[-1]).grip != "over":
        after = slice(throw.last + 1, throw.last + 1 + round(_FOLLOW_THROUGH_S * motion.fps))
        normals[after], weights[after, throw.hands] = normals[throw.last], _FOLLOWING_WEIGHT
        seats_m[after] -= beyond_reach_m(path_m, normals, _STRAIGHTEST_SHARE)[after]
    joint_pos = reach(palms, _with_calm_wrists(palms, motion), seats_m, normals, weights)
    fitted = replace(motion, joint_pos=joint_pos, ball=BallTrack(path_m, touching))
    # A ball that rolls until it is picked up is left lying there, which is no fault of the clip.
    moved_m = np.linalg.norm(path_m - captured_m, axis=1) * is_captured
    return Fitted(fitted, _warnings(palms, fitted, moved_m))


def _drags(touch: Touch, push_m_s2: Array) -> bool:
    """Fingers can sweep a ball sideways from above, which a rigid hand cannot."""
    level_m_s2 = np.linalg.norm(push_m_s2[touch.frames, :2], axis=1)
    return touch.grip == "over" and bool(level_m_s2.max() > _MOST_DRAG_M_S2)


def _with_calm_wrists(palms: Palms, motion: Motion) -> Motion:
    """A flick that suits fingers only knocks the ball out of a rigid hand."""
    dofs = [dof for hand in palms.hands for dof in palms.kinematics.dofs_of(hand)]
    joint_pos, frames = motion.joint_pos.copy(), slice(motion.frame_count - motion.loops)
    mode = "wrap" if motion.loops else "nearest"
    joint_pos[frames, dofs] = gaussian_filter1d(
        joint_pos[frames, dofs], _WRIST_BLUR_S * motion.fps, axis=0, mode=mode
    )
    return replace(motion, joint_pos=joint_pos)


def _shortened(motion: Motion, radius_m: float) -> Motion:
    """Without a long wait at the end, and with fewer frames if the ball never flies."""
    assert motion.ball is not None
    if motion.loops or not motion.ball.touching[-1].any():
        return motion
    points_m = np.stack([motion.root_pos, motion.ball.position_m])
    moved = np.linalg.norm(points_m - points_m[:, -1:], axis=2).max(axis=0) > _SETTLED_M
    moved |= ~motion.ball.touching.any(axis=1)
    last = int(np.flatnonzero([True, *moved])[-1] + _SETTLING_S * motion.fps)
    lying = is_lying(motion, find_touches(motion), radius_m)
    return frames_of(
        motion, slice(0, last + 1, max(round(motion.fps / _SLOW_FPS), 1) if lying else 1)
    )


def _trimmed(motion: Motion, touch: Touch, stretch_m: Array, lying: bool) -> Touch:
    """Less the frames at either end in which the ball is out of reach, or needs no hand."""
    assert motion.ball is not None
    first, last, height_m = touch.first, touch.last, motion.ball.position_m[:, 2]
    near = first + np.flatnonzero(
        stretch_m[touch.frames, touch.hands].max(axis=1) < _STRETCH_M[touch.grip]
    )
    if len(near) > 1:
        first = int(near[0]) if first and not lying else first
        last = int(near[-1]) if last < motion.frame_count - 1 else last
    if touch.grip == "over" and first:
        apex = first + int(height_m[first : last + 1].argmax())
        first = max(first, min(apex, last - 1) - round(_MEETS_BEFORE_APEX_S * motion.fps))
    return replace(touch, first=first, last=last)


def _normals(
    motion: Motion, touches: list[Touch], push_m_s2: Array, leftward: Array, lying: bool
) -> Array:
    """[F, 2, 3]: which way each palm faces. A cup holds best when it faces the way it pushes."""
    normals = np.tile(_UP, (motion.frame_count, 2, 1))
    for touch in touches:
        push = push_m_s2[touch.first : touch.last]
        push = gaussian_filter1d(np.vstack([push, push[-1:]]), _PUSH_BLUR_S * motion.fps, axis=0)
        if touch.grip != "both":
            lean = _LEAN_M_S2 * _UP * (1.0 if touch.grip == "under" else -1.0)
            normals[touch.frames, touch.hands[0]] = quat.unit(push + lean)
            continue
        since_s = np.arange(len(push))[:, None] / motion.fps
        cupped = np.zeros_like(push)
        if touch.first and not (lying and touch is touches[0]):
            cupped += smoothstep(since_s, _CUPPING_S, 0.0) * _softly_unit(push[0])
        if touch.last < motion.frame_count - 1:
            cupped += smoothstep(since_s[::-1], _CUPPING_S, 0.0) * _softly_unit(push[-1])
        across = leftward[touch.frames]
        cupped -= across * (cupped * across).sum(axis=1, keepdims=True)
        for hand, side in enumerate(_SIDES):
            normals[touch.frames, hand] = quat.unit(cupped - side * across)
    return normals


def _softly_unit(push_m_s2: Array) -> Array:
    return push_m_s2 / np.sqrt(push_m_s2 @ push_m_s2 + 4.0)


def _warnings(palms: Palms, fitted: Motion, moved_m: Array) -> list[str]:
    assert fitted.ball is not None
    pose = palms.kinematics.forward(fitted.root_pos, fitted.root_quat, fitted.joint_pos)
    off_m = np.linalg.norm(palms.in_world(*pose)[0] - fitted.ball.position_m[:, None], axis=2)
    off_m = (off_m * fitted.ball.touching).max(axis=1)
    warnings = []
    if moved_m.max() > _FAR_MOVED_M:
        warnings.append(
            f"The ball had to be moved {100 * moved_m.max():.0f} cm, "
            f"{moved_m.argmax() / fitted.fps:.2f} s in, to obey gravity and stay within reach."
        )
    if off_m.max() > _OFF_SEAT_M:
        warnings.append(
            f"A hand stays {100 * off_m.max():.0f} cm off the ball, "
            f"{off_m.argmax() / fitted.fps:.2f} s in. Bring the ball nearer to the body there."
        )
    return warnings
