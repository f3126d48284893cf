"""Turns a posed motion into one that a simulated body can follow."""

from dataclasses import replace

import numpy as np

from animation.characters.kinematics import Kinematics
from animation.geometry import quaternions as quat
from animation.motions.flight import ballistic_shift_m, find_flights, is_leap
from animation.motions.grounding import lift_clear, settle
from animation.motions.legs import follow_tracks
from animation.motions.looping import close_loop, cropped, unrolled
from animation.motions.motion import Motion
from animation.motions.placing import from_origin
from animation.motions.planting import plant_feet
from animation.motions.ranges import clamped
from animation.motions.separating import separate
from animation.motions.signals import fill_gaps, smooth
from animation.motions.tracks import FootTrack

_SEAM_CUTOFF_HZ = 10.0
_WIND_UP_S = 0.08
_LEAST_TRAVEL = 0.15  # of the character's height


def finish(kinematics: Kinematics, motion: Motion) -> tuple[Motion, float]:
    """`motion` is in range, on a level floor, and closed if it loops.

    Also returns how far, in metres, a flight had to be moved to obey gravity.
    """
    longer, cycle = unrolled(motion, motion.seconds + 0.5)
    if motion.loops:
        longer = _smoothed(longer)
    free = {foot: np.ones(longer.frame_count) for foot in kinematics.feet}
    longer = settle(kinematics, separate(kinematics, longer, free))
    longer, tracks = plant_feet(kinematics, longer)
    longer = separate(kinematics, longer, {track.body: track.freedom for track in tracks})
    longer, refit_m = _with_true_flight(kinematics, lift_clear(kinematics, longer), tracks)
    result = replace(cropped(longer, cycle), ball=motion.ball)
    if motion.loops:
        result = close_loop(kinematics, result)
    result = replace(result, joint_pos=clamped(kinematics, result.joint_pos))
    return from_origin(result, _LEAST_TRAVEL * kinematics.height_m), refit_m


def finish_rigidly(kinematics: Kinematics, motion: Motion) -> tuple[Motion, float]:
    """As `finish`, for a motion that is to stay as it was made, with feet that scuff and all."""
    in_range = replace(motion, joint_pos=clamped(kinematics, motion.joint_pos))
    return from_origin(in_range, _LEAST_TRAVEL * kinematics.height_m), 0.0


def _with_true_flight(
    kinematics: Kinematics, motion: Motion, tracks: list[FootTrack]
) -> tuple[Motion, float]:
    """Each leap follows a parabola, and the legs give it its speed before and take it after."""
    leaps = [
        flight
        for flight in find_flights(kinematics, motion)
        if is_leap(kinematics, flight, motion.fps)
        and flight.start > 0
        and flight.stop < motion.frame_count
    ]
    if not leaps:
        return motion, 0.0
    aloft = np.zeros(motion.frame_count, dtype=bool)
    for leap in leaps:
        aloft[leap] = True
    shift_m = ballistic_shift_m(kinematics, motion, leaps)
    refit_m = float(np.linalg.norm(shift_m, axis=1).max())
    body_pos, body_quat = kinematics.forward(motion.root_pos, motion.root_quat, motion.joint_pos)
    shift_m = fill_gaps(shift_m, aloft, motion.fps, _WIND_UP_S)
    carried = []
    for track in tracks:
        # A foot near the ground keeps its path, unless the body takes it higher.
        with_body_m = shift_m * track.freedom[:, None]
        with_body_m[aloft, 2] = np.maximum(with_body_m[aloft, 2], shift_m[aloft, 2])
        foot_pos = body_pos[:, track.body] + with_body_m
        carried.append(replace(track, pos=foot_pos, quat=body_quat[:, track.body]))
    motion = follow_tracks(kinematics, replace(motion, root_pos=motion.root_pos + shift_m), carried)
    # Solving the legs has moved the centre of mass a little.
    root_pos = motion.root_pos + ballistic_shift_m(kinematics, motion, leaps)
    return lift_clear(kinematics, replace(motion, root_pos=root_pos)), refit_m


def _smoothed(motion: Motion) -> Motion:
    """Poses meet at a seam, but speeds do not until it has been filtered."""
    root_pos, root_quat, joint_pos = (
        smooth(values, motion.fps, _SEAM_CUTOFF_HZ)
        for values in (motion.root_pos, quat.continuous(motion.root_quat), motion.joint_pos)
    )
    return replace(motion, root_pos=root_pos, root_quat=quat.unit(root_quat), joint_pos=joint_pos)
