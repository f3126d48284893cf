"""Motions that are made on the character, from keys or by the control rig, with no retargeting."""

from dataclasses import dataclass, replace
from pathlib import Path
from typing import Literal

from animation.characters.description import Character
from animation.characters.kinematics import Kinematics
from animation.clip_options import ClipOptions
from animation.clips import ClipReport
from animation.errors import InputError, suggest
from animation.keyframes.loading import KEYFRAME_SUFFIXES, load_keyframes
from animation.motions.builtin import BUILT_IN_MOTIONS, built_in_motion
from animation.motions.motion import Motion
from animation.retarget.review import review

Kind = Literal["keyframed", "built-in", "clip"]


@dataclass(frozen=True)
class Authored:
    """What `Retargeted` is for a clip, less the source."""

    motion: Motion
    report: ClipReport


def motion_kind(name: str) -> Kind | None:
    """What a recipe or a command means by `name`. None for a word that names nothing."""
    path = Path(name)
    if path.suffix.lower() in KEYFRAME_SUFFIXES:
        return "keyframed"
    if name in BUILT_IN_MOTIONS:
        return "built-in"
    return "clip" if path.suffix or path.exists() else None


def authored_motion(name: str, character: Character, options: ClipOptions) -> Motion:
    """For any `name` but a clip's."""
    if not (kind := motion_kind(name)):
        hint = suggest(name, BUILT_IN_MOTIONS)
        raise InputError(f"'{name}' is neither a built-in motion nor a file. {hint}")
    # A take, bones and a ball are given once for all of a recipe's motions.
    unused = ClipOptions.model_fields.keys() - {"take", "bones", "ball", "speed"}
    if asked := options.model_dump(exclude_defaults=True, include=unused):
        raise InputError(
            f"The {kind} motion '{name}' takes only 'speed'. Remove {', '.join(asked)}."
        )
    is_keyed = kind == "keyframed"
    motion = load_keyframes(Path(name), character) if is_keyed else built_in_motion(name, character)
    return replace(motion, fps=motion.fps * options.speed)


def review_authored(name: str, character: Character, options: ClipOptions) -> Authored:
    """What a clip's report says of its source, this one says of the character."""
    motion, kinematics = authored_motion(name, character, options), Kinematics(character)
    report = ClipReport(
        frames=motion.frame_count,
        fps=round(motion.fps / options.speed, 3),
        seconds=motion.seconds * options.speed,
        joints=len(kinematics.names),
        speed_m_s=round(motion.speed_m_s, 6),
        retarget_error_cm=0.0,
        up_axis="+Z",
        metres_per_unit=1.0,
        leg_length_m=None,
        loops=motion.loops,
        frames_used=(0, motion.frame_count - 1),
        bone_match={},
        matched_by=None,
        take=None,
        in_place=False,
        height_m=kinematics.height_m,
        **vars(review(kinematics, motion, is_authored=True)),
    )
    return Authored(motion, report)
