"""From an animation file to a clean motion on a character."""

from dataclasses import dataclass
from pathlib import Path

import numpy as np

from animation.characters.description import Character
from animation.characters.kinematics import Kinematics
from animation.motions.grounding import calibrate_soles, level
from animation.motions.looping import close_loop, cropped, find_cycle
from animation.motions.motion import Motion
from animation.motions.ranges import fit_ranges
from animation.readers.formats import read_clip
from animation.retarget.cleaning import drop_set_up_poses, repair_spikes, resample
from animation.retarget.figure import understand, without_extras
from animation.retarget.finishing import finish
from animation.retarget.performance import perform
from animation.retarget.posing import Puppet
from animation.retarget.review import review, review_seam


@dataclass(frozen=True)
class ClipReport:
    """What a file holds, what was inferred from it, and how well it fits the character."""

    frames: int  # these four describe the file as stored
    fps: float
    seconds: float
    joints: int
    speed_m_s: float
    retarget_error_cm: float
    warnings: list[str]
    up_axis: str
    metres_per_unit: float
    leg_length_m: float  # the source's, from hip to ankle
    loops: bool
    frames_used: tuple[int, int]  # the file's first and last, counted from 0
    bone_match: dict[str, str]  # from the character's body to the file's joint


def load_clip(
    path: Path, character: Character, take: str | None = None
) -> tuple[Motion, ClipReport]:
    """The animation in `path` on `character`: on the ground, in range, and looped if it repeats."""
    stored = read_clip(path, take)
    kinematics = Kinematics(character)
    puppet = Puppet(kinematics)
    clip, first_frame, warnings = drop_set_up_poses(without_extras(stored))
    figure = understand(clip)
    clip, spike_warnings = repair_spikes(clip, figure.leg_length, first_frame)
    performance = perform(resample(clip, smoothed=True), figure)
    warnings += spike_warnings + puppet.unplayed(performance)

    motion = level(kinematics, fit_ranges(kinematics, puppet.pose(performance, path.stem)))
    motion = level(kinematics, calibrate_soles(kinematics, motion))
    whole = slice(0, motion.frame_count)
    cycle = whole if clip.loops else None
    if clip.loops is None:
        cycle = find_cycle(kinematics, motion)
    if cycle:
        warnings += review_seam(kinematics, cropped(motion, cycle))
        motion = close_loop(cropped(motion, cycle))
    motion = finish(kinematics, motion)

    used = cycle or whole
    error_m = puppet.error_m(motion, perform(resample(clip, smoothed=False), figure), used.start)
    first, last = (
        first_frame + int(np.abs(clip.times_s - frame / motion.fps).argmin())
        for frame in (used.start, used.stop - 1)
    )
    return motion, ClipReport(
        frames=stored.frame_count,
        fps=round(stored.fps, 3),
        seconds=stored.seconds,
        joints=len(stored.skeleton.names),
        speed_m_s=motion.speed_m_s,
        retarget_error_cm=100.0 * error_m,
        warnings=[*stored.warnings, *warnings, *review(kinematics, motion, error_m)],
        up_axis=figure.up_axis,
        metres_per_unit=figure.metres_per_unit,
        leg_length_m=figure.leg_length * figure.metres_per_unit,
        loops=motion.loops,
        frames_used=(first, last),
        bone_match={
            kinematics.names[body]: clip.skeleton.names[figure.joints[part]]
            for body, part in sorted(puppet.parts.items())
            if part in figure.joints
        },
    )
