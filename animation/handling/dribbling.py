"""The built-in dribbles: the control rig's jog, with a ball that the right hand bounces."""

from dataclasses import replace

import numpy as np

from animation.characters.description import Character
from animation.characters.mass import GRAVITY_M_S2
from animation.geometry import quaternions as quat
from animation.motions.motion import BallTrack, Motion
from animation.rig.biped import Biped
from animation.rig.running import own_style, plan_run

TURNS_RAD_S = {"dribble": 0.0, "dribble_left": 1.1, "dribble_right": -1.1}
_SPEED_M_S, _FPS = 2.0, 60.0
_STRIDE_SHARE = 0.86  # of the run's: the ball bounces once a stride, and would rise too high
_BOUNCE_PHASE = 0.1  # after the left foot's strike, when the right leg is well behind
# The ball, by shares of the time from one bounce to the next. Fitting makes its flight exact.
_SHARES = (0.0, 0.25, 0.45, 0.58, 0.72, 0.84, 1.0)
_HEIGHT_M = (0.12, 0.8, 1.08, 1.14, 1.06, 0.8, 0.12)
_AHEAD_M = (0.48, 0.43, 0.38, 0.35, 0.34, 0.38, 0.48)
_RIGHT_M, _HIP_M, _LEAN_SHARE = 0.38, 1.0, (0.3, 0.7)
_IN_HAND = (0.44, 0.81)


def own_dribble(name: str, character: Character) -> Motion:
    biped = Biped(character)
    turn_rad_s = np.array([TURNS_RAD_S[name] / biped.time_scale])
    style = own_style(biped)
    style = replace(style, stride_s=_STRIDE_SHARE * style.stride_s)
    jog = plan_run(style, biped, _SPEED_M_S * biped.time_scale, turn_rad_s).solve()[0]
    shares = np.linspace(0.0, 1.0, round(jog.seconds * _FPS) + 1)
    root_pos, root_quat, joint_pos = jog.sample((shares + _BOUNCE_PHASE) * jog.seconds)
    # The dribbling arm does not swing.
    kinematics = biped.kinematics
    arm = np.isin(kinematics.dof_body, kinematics.own_chain(kinematics.hands[-1]))
    joint_pos[:, arm] = joint_pos[:, arm].mean(axis=0)

    ahead_m, height_m = (np.interp(shares, _SHARES, keys) for keys in (_AHEAD_M, _HEIGHT_M))
    # In a turn the feet step outside the path, and the ball keeps as far from them.
    lean = _SPEED_M_S * TURNS_RAD_S[name] / GRAVITY_M_S2
    right_m = _RIGHT_M + lean * (_HIP_M - height_m).clip(min=0.0) * _LEAN_SHARE[lean > 0.0]
    beside_m = biped.length_scale * np.stack([ahead_m, -right_m, height_m], 1)
    heading = quat.from_yaw(jog.cycle_turn_rad * (shares + _BOUNCE_PHASE))
    in_hand = (shares > _IN_HAND[0]) & (shares < _IN_HAND[1])
    ball = BallTrack(
        root_pos * [1.0, 1.0, 0.0] + quat.rotate(heading, beside_m),
        np.outer(in_hand, [0.0, 1.0]),
    )
    fps = (len(shares) - 1) / jog.seconds
    return replace(Motion(name, fps, root_pos, root_quat, joint_pos, loops=True), ball=ball)
