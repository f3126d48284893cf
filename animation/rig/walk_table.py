"""The control rig's product: a table of walks by speed and turn rate."""

import numpy as np

from animation.characters.description import Character
from animation.motions.motion import Axis, Motion, MotionTable
from animation.rig.analysis import analyse
from animation.rig.biped import Biped
from animation.rig.synthesis import synthesise

BRISK_WALK_M_S = 1.6
TIGHTEST_TURN_RAD_S = 1.8


def build_walk_table(cycle: Motion, character: Character) -> MotionTable:
    """Loops in the style of `cycle`, from standing still to a brisk walk, turning either way.

    All have the same frame count and begin with the left heel's strike. Each follows an arc that
    leaves the origin along +X. Raises InputError unless `cycle` is a looping walk.
    """
    biped = Biped(character)
    gait = analyse(cycle, biped)
    speed = Axis("speed_m_s", 0.0, max(BRISK_WALK_M_S * biped.time_scale, gait.speed_m_s), 9)
    turn = Axis("turn_rad_s", -TIGHTEST_TURN_RAD_S, TIGHTEST_TURN_RAD_S, 7)
    speeds_m_s, turns_rad_s = np.meshgrid(speed.values, turn.values, indexing="ij")
    motions = synthesise(gait, biped, speeds_m_s.ravel(), turns_rad_s.ravel())
    return MotionTable((speed, turn), tuple(motions))
