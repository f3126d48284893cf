"""Makes the move from holding the ball to dribbling it, which few captures show."""

import numpy as np

from animation.characters.kinematics import Kinematics
from animation.geometry import quaternions as quat
from animation.handling.events import find_touches
from animation.motions.motion import BallTrack, Motion
from animation.motions.signals import smoothstep

NAME = "set_off"
_CYCLES, _SPEEDING_SHARE = 1.75, 0.8
_TOSS_S = 0.15  # the dribbling hand needs so long to come over the ball


def setting_off(kinematics: Kinematics, hold: Motion, loop: Motion) -> Motion:
    """From the last pose of `hold` to the first of `loop`. Its ball is still to be fitted.

    The stride grows with the speed, so that the feet slide little.
    """
    assert hold.ball is not None and loop.ball is not None
    frames = np.arange(-round(_CYCLES * (loop.frame_count - 1)), 1)
    time_s = frames / loop.fps
    root_pos, root_quat, joint_pos = loop.sample(time_s)
    share = smoothstep(time_s, time_s[0], (1.0 - _SPEEDING_SHARE) * time_s[0])[:, None]

    turn = quat.from_yaw(quat.yaw(root_quat[0]) - quat.yaw(hold.root_quat[-1]))
    held_m = quat.rotate(turn, hold.ball.position_m[-1] - hold.root_pos[-1])
    held_quat = np.tile(quat.multiply(turn, hold.root_quat[-1]), (len(frames), 1))
    moved_m = np.cumsum(share * np.diff(root_pos, axis=0, prepend=root_pos[:1]), axis=0)
    moved_m[:, 2] = hold.root_pos[-1, 2] + share[:, 0] * (root_pos[:, 2] - hold.root_pos[-1, 2])
    turned = quat.slerp(held_quat, root_quat, share[:, 0])
    posed = hold.joint_pos[-1] + share * (joint_pos - hold.joint_pos[-1])
    own_m, lowest_m = (
        kinematics.clearance(*kinematics.forward(*pose)).min(axis=1)
        for pose in ((root_pos, root_quat, joint_pos), (moved_m, turned, posed))
    )
    moved_m[:, 2] += share[:, 0] * own_m.clip(min=0.0) - lowest_m

    # The last cycle's ball is the loop's own, from when the hand meets it.
    in_loop = (frames + loop.frame_count - 1).clip(min=find_touches(loop)[0].first)
    next_m = loop.sample(in_loop / loop.fps)[0]
    beside_m = quat.rotate(
        quat.from_yaw(-loop.cycle_turn_rad), loop.ball.position_m[in_loop] - next_m
    )
    meets = int(np.flatnonzero(in_loop > in_loop[0])[0]) - 1
    lets_go = meets - round(_TOSS_S * loop.fps)
    handed = smoothstep(time_s, time_s[lets_go // 2], time_s[meets])[:, None]
    touching = loop.ball.touching[in_loop]
    touching[:meets], touching[:lets_go] = 0.0, 1.0
    ball = BallTrack(moved_m + held_m + handed * (beside_m - held_m), touching)
    return Motion(NAME, loop.fps, moved_m, quat.continuous(turned), posed, loops=False, ball=ball)
