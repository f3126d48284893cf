"""Turns a posed motion into one that a simulated body can follow."""

from dataclasses import replace

import numpy as np

from animation.characters.kinematics import Kinematics
from animation.geometry import quaternions as quat
from animation.motions.grounding import lift_clear, settle
from animation.motions.looping import close_loop, cropped, unrolled
from animation.motions.motion import Motion
from animation.motions.placing import from_origin
from animation.motions.planting import follow_tracks, plan_feet
from animation.motions.ranges import clamped
from animation.motions.separating import separate
from animation.motions.signals import smooth

_SEAM_CUTOFF_HZ = 10.0
_LEAST_TRAVEL = 0.15  # of the character's height


def finish(kinematics: Kinematics, motion: Motion) -> Motion:
    """`motion` is in range, on a level floor, and closed if it loops."""
    longer, cycle = unrolled(motion, motion.seconds + 0.5)
    if motion.loops:
        longer = _smoothed(longer)
    free = {foot: np.ones(longer.frame_count) for foot in kinematics.feet}
    longer = settle(kinematics, separate(kinematics, longer, free))
    tracks = plan_feet(kinematics, longer)
    longer = follow_tracks(kinematics, longer, tracks)
    longer = separate(kinematics, longer, {track.body: track.freedom for track in tracks})
    result = cropped(lift_clear(kinematics, longer), cycle)
    if motion.loops:
        result = close_loop(result)
    result = replace(result, joint_pos=clamped(kinematics, result.joint_pos))
    return from_origin(result, _LEAST_TRAVEL * kinematics.height_m)


def _smoothed(motion: Motion) -> Motion:
    """Poses meet at a seam, but speeds do not until it has been filtered."""
    root_pos, root_quat, joint_pos = (
        smooth(values, motion.fps, _SEAM_CUTOFF_HZ)
        for values in (motion.root_pos, quat.continuous(motion.root_quat), motion.joint_pos)
    )
    return replace(motion, root_pos=root_pos, root_quat=quat.unit(root_quat), joint_pos=joint_pos)
