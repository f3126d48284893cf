"""Works out, frame by frame, what the brain and the rewards ask of a motion's ball.

As in `baking`, directions are in the reference's own frame.
"""

import numpy as np

from animation.characters.mass import GRAVITY_M_S2
from animation.geometry import quaternions as quat
from animation.geometry.quaternions import Array
from animation.handling.ball import FreeBall
from animation.handling.events import Touch, bounce_frames, find_touches, is_lying
from animation.handling.palms import Palms
from animation.handling.repertoire import Situation, situation
from animation.motions.motion import Motion
from animation.motions.signals import smoothstep
from env_bridge.court import RIM_HEIGHT_M
from trainer.brain.baking import frame_yaw_rad

# A throw is taken to be meant for the hoop, or if too low, for where it is after this long.
FLIGHT_S = 0.75
_AROUND_BOUNCE_S = 0.04, 0.09
_MEETING_S, _LETTING_GO_S = 0.3, 0.1  # the hands attend to the ball for so long around a touch
_GATHERING_S = {"over": 0.15, "under": 0.3, "both": 0.5}  # to bring a stray ball back to its path
_LEAD_S, _SOON_S, _EDGE_S = 0.05, 0.1, 0.05
_SQUEEZE_M = 0.02
_WIND_UP_S, _AIMING_S = 0.3, 0.6
_NUDGE_RAD, _PALM_LEVER_M, _DAMPING_M = 1e-5, 0.1, 0.04


def bake_ball(motion: Motion, palms: Palms, ball: FreeBall) -> dict[str, Array]:
    """The columns of `BallFrame`, each [frames, ...]."""
    assert motion.ball is not None
    path_m, touching = motion.ball.position_m, motion.ball.touching
    time_s = np.arange(motion.frame_count) / motion.fps
    touches, bounces = find_touches(motion), bounce_frames(motion, ball.radius_m)
    unturn = quat.from_yaw(-frame_yaw_rad(motion, time_s))
    body_pos, body_quat = palms.kinematics.forward(
        motion.root_pos, motion.root_quat, motion.joint_pos
    )
    trunk_quat = body_quat[:, palms.trunk]

    velocity = np.gradient(path_m, time_s, axis=0, edge_order=2)
    spin = np.zeros_like(velocity)
    for frame in bounces:
        if frame + 2 < len(path_m):
            velocity[frame] = np.gradient(path_m[frame:][:3], time_s[:3], axis=0, edge_order=2)[0]
        rolling = np.cross([0.0, 0.0, 1.0], velocity[frame]) / ball.radius_m
        spin[frame : min((t.first for t in touches if t.first > frame), default=None)] = rolling
    if situation(motion, -1, ball.radius_m) == Situation.HELD:
        velocity[-1] = 0.0
    bounces_s = np.array([*time_s[bounces], motion.seconds if motion.loops else np.inf])
    clear = smoothstep(np.abs(time_s[:, None] - bounces_s).min(axis=1), *_AROUND_BOUNCE_S)

    lying = is_lying(motion, touches, ball.radius_m)
    engaged, follow = np.zeros((len(time_s), 2)), np.zeros(len(time_s))
    for touch in touches:
        early_s, late_s = time_s[touch.first] - time_s, time_s - time_s[touch.last]
        near = smoothstep(early_s, 2.0 * _MEETING_S, _MEETING_S) * (clear if touch.first else 1.0)
        near *= time_s > max((at for at in bounces_s if at < time_s[touch.first]), default=-1.0)
        near *= smoothstep(late_s, _LETTING_GO_S, 0.0)
        engaged[:, touch.hands] = np.maximum(engaged[:, touch.hands], near[:, None])
        if touch.first:
            follow += (near > 0.0) * smoothstep(-early_s, _GATHERING_S[touch.grip], 0.0)
    servo, squeeze_m = _servo(motion, palms, trunk_quat)
    both = touching.all(axis=1) * (1.0 - _throwing(time_s, touches, _LETTING_GO_S))
    soon = np.minimum(np.arange(len(time_s)) + round(_SOON_S * motion.fps), len(time_s) - 1)
    edges_s = time_s[np.flatnonzero(np.diff(touching, axis=0).any(axis=1))] + 0.5 / motion.fps
    seats_m = palms.in_world(body_pos, body_quat)[0]
    throw = _throw(motion, touches[-1], velocity, ball)
    throw |= {key: quat.rotate(unturn, throw[key]) for key in ("release", "meant", "release_vel")}
    return {
        "state": np.hstack([quat.rotate(unturn, v) for v in (path_m - motion.root_pos, velocity)]),
        "spin": quat.rotate(unturn, spin),
        "touching": touching,
        "touching_soon": touching[soon],
        "sure": smoothstep(np.abs(time_s[:, None] - [*edges_s, np.inf]).min(1), 0.0, 2 * _EDGE_S),
        "clear": clear,
        "from_seats": quat.rotate(unturn[:, None], path_m[:, None] - seats_m),
        "in_trunk": quat.rotate(quat.inverse(trunk_quat), path_m - body_pos[:, palms.trunk]),
        "engaged": engaged,
        "follow": follow.clip(max=1.0),
        "lead_s": _LEAD_S * clear * ~touching.any(axis=1),
        "servo": (servo * engaged[:, :, None, None]).reshape(len(time_s), -1, 3),
        "squeeze": (squeeze_m * _SQUEEZE_M * both[:, None, None]).reshape(len(time_s), -1),
        "seeks_ball": lying * smoothstep(time_s[touches[0].first] - time_s, 0.1, 0.5),
        **throw,
    }


def _throwing(time_s: Array, touches: list[Touch], over_s: float) -> Array:
    """[F]: rising to 1 over the last `over_s` of each touch that lets the ball go."""
    rising = np.zeros_like(time_s)
    for touch in touches:
        if touch.last < len(time_s) - 1:
            rising[touch.frames] = smoothstep(time_s[touch.last] - time_s, over_s, 0.0)[
                touch.frames
            ]
    return rising


def _throw(motion: Motion, last: Touch, velocity: Array, ball: FreeBall) -> dict[str, Array]:
    """The columns that aim the release that a motion ends with. Without one, `throws` is 0."""
    assert motion.ball is not None
    throws = float(situation(motion, -1, ball.radius_m) == Situation.LOOSE)
    after_s = (np.arange(motion.frame_count) - last.last) / motion.fps
    ground_m, each = motion.root_pos * [1.0, 1.0, 0.0], np.ones(motion.frame_count)
    release_m = motion.ball.position_m[last.last]
    leaving = velocity[min(last.last + 1, motion.frame_count - 1)].copy()
    leaving[2] += GRAVITY_M_S2 / motion.fps
    peak_s = leaving[2] / GRAVITY_M_S2
    over_rim_m = release_m[2] + 0.5 * leaving[2] * peak_s - RIM_HEIGHT_M
    flight_s = peak_s + np.sqrt(2.0 * over_rim_m / GRAVITY_M_S2) if over_rim_m > 0.0 else FLIGHT_S
    meant_m = release_m + flight_s * leaving
    meant_m[2] -= 0.5 * GRAVITY_M_S2 * flight_s**2
    # The ball is drawn back, so that it passes the same point of release at another speed.
    lever_s = throws * after_s * smoothstep(after_s, -_WIND_UP_S, 0.0)
    return {
        "throws": throws * each,
        "after_release_s": throws * after_s,
        "matters": 1.0 - throws * (after_s >= min(FLIGHT_S, after_s[-2])),
        "release": throws * (release_m - ground_m),
        "meant": throws * (meant_m - ground_m),
        "release_vel": throws * np.outer(each, leaving),
        "lever_s": lever_s,
        "lever_rate": np.gradient(lever_s, after_s),
        "seeks_target": throws * smoothstep(-after_s, 0.5 * _AIMING_S, _AIMING_S),
    }


def _servo(motion: Motion, palms: Palms, trunk_quat: Array) -> tuple[Array, Array]:
    """How each arm's A coordinates change for a metre, with the palm facing as it did.

    For a metre along each of the trunk's axes [F, 2, A, 3], and out of the palm [F, 2, A].
    """
    kinematics, dofs = palms.kinematics, np.array(palms.arm_dofs)
    nudges = np.zeros((dofs.shape[1] + 1, 1, kinematics.dof_count))
    for column, pair in enumerate(dofs.T, start=1):
        nudges[column, 0, pair] = _NUDGE_RAD
    pose = kinematics.forward(motion.root_pos, motion.root_quat, motion.joint_pos + nudges)
    seats_m, normals = (
        quat.rotate(quat.inverse(trunk_quat)[:, None], each) for each in palms.in_world(*pose)
    )
    both = np.concatenate([seats_m, _PALM_LEVER_M * normals], axis=-1)
    slopes = np.moveaxis((both[1:] - both[0]) / _NUDGE_RAD, 0, -1)  # [F, 2, 6, A]
    across = slopes.swapaxes(-1, -2)
    servo = np.linalg.solve(across @ slopes + _DAMPING_M**2 * np.eye(dofs.shape[1]), across)[
        ..., :3
    ]
    return servo, (servo @ normals[0][..., None])[..., 0]
