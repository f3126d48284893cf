"""From an animation file to a clean motion on a character."""

from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np

from animation.characters.description import Character
from animation.characters.kinematics import Kinematics
from animation.characters.symmetry import POSITION_SIGNS, find_symmetry
from animation.clip_options import ClipOptions
from animation.errors import InputError
from animation.geometry import quaternions as quat
from animation.geometry.quaternions import Array
from animation.handling.tracking import ball_on_character
from animation.motions.grounding import calibrate_soles, level
from animation.motions.looping import close_loop, cropped, find_cycle, with_closing_frame
from animation.motions.mirroring import mirrored
from animation.motions.motion import BallTrack, Motion
from animation.motions.ranges import fit_ranges
from animation.motions.travelling import recover_travel
from animation.readers.formats import read_clip
from animation.readers.source import SourceClip, lineage
from animation.retarget import cleaning
from animation.retarget.ball import ball_hints, handled_ball
from animation.retarget.ball_loop import ball_closes, closing_cycle, is_dribble, onto_bounce
from animation.retarget.ball_review import BallReview
from animation.retarget.finishing import finish, finish_rigidly
from animation.retarget.mapping import Mapping
from animation.retarget.pairing import Pairing, pair_up
from animation.retarget.review import review, review_match, review_seam
from animation.retarget.stand_in import needs_stand_in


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
    leg_length_m: float | None  # the source's, from hip to ankle
    loops: bool
    frames_used: tuple[int, int]  # the file's first and last, counted from 0
    bone_match: dict[str, str]  # from the character's body to the file's joint
    matched_by: str | None
    take: str | None
    in_place: bool
    height_m: float  # the source's
    contacts: dict[str, float]  # these five are described in `Review`
    flight_s: float
    foot_slide_cm_s: float
    foot_sink_cm: float
    strength_needed: float
    ball: BallReview | None = None

    def match_in_words(self) -> str:
        pairs = ", ".join(f"{body}={joint}" for body, joint in self.bone_match.items())
        if all(body == joint for body, joint in self.bone_match.items()):
            return f"Each of {len(self.bone_match)} bodies follows the joint of its own name."
        return f"Bones matched by {self.matched_by}: {pairs}."


@dataclass(frozen=True)
class Retargeted:
    """A motion of F frames, with what it was made from."""

    motion: Motion
    report: ClipReport
    character_height_m: float
    options: ClipOptions
    stored: SourceClip  # the whole take, with every joint
    pairing: Pairing
    mapping: Mapping
    played: SourceClip  # the joints that `pairing` keeps, unfiltered, in the motion's F frames

    def source_pose(self) -> tuple[tuple[str, ...], tuple[int, ...], Array]:
        """Names, parents and positions [F, J, 3] of the source's joints, laid over the motion.

        They are no taller than the character, and share its root's place and heading in each frame.
        """
        played, mapping, motion = self.played, self.mapping, self.motion
        skeleton, root = played.skeleton, mapping.joints[min(mapping.joints)]
        pos = skeleton.forward(played.local_pos, played.local_quat, range(len(skeleton.names)))[0]
        pos = mapping.scale_m * quat.rotate(mapping.to_z_up, pos)
        root_quat = mapping.pose(played, motion.name).root_quat
        if self.options.mirror:
            pos, root_quat = pos * POSITION_SIGNS, root_quat * np.append(1.0, -POSITION_SIGNS)
        heading = quat.from_yaw(quat.yaw(quat.multiply(motion.root_quat, quat.inverse(root_quat))))
        place_m = motion.root_pos.copy()
        place_m[:, 2] = pos[:, root, 2] + np.median(place_m[:, 2] - pos[:, root, 2])
        tallest_m = max(self.character_height_m, 2.0 * place_m[:, 2].max())
        pos = place_m[:, None] + quat.rotate(heading[:, None], pos - pos[:, root, None])
        ground_m = place_m[:, None] * [1.0, 1.0, 0.0]
        pos = ground_m + (pos - ground_m) * min(tallest_m / pos[..., 2].max(), 1.0)
        # Bones from a root on the floor up to the hips would only be in the way.
        above = set(lineage(skeleton.parents, root)[1:])
        parents = tuple(-1 if parent in above else parent for parent in skeleton.parents)
        pos[:, list(above)] = pos[:, root, None]
        return skeleton.names, parents, pos


def load_clip(
    path: Path, character: Character, take: str | None = None
) -> tuple[Motion, ClipReport]:
    """The animation in `path` on `character`: on the ground, in range, and looped if it repeats."""
    result = retarget_clip(path, character, ClipOptions(take=take))
    return result.motion, result.report


def retarget_clip(path: Path, character: Character, options: ClipOptions) -> Retargeted:
    stored = read_clip(path, options.take, options.ball, options.quaternions, options.fps)
    kinematics = Kinematics(character)
    asked = cleaning.frames_between(stored, options.start_s, options.end_s)
    clip = cleaning.cut(stored, asked)
    pairing = pair_up(kinematics, clip, options.bones)
    clip, first_frame, warnings = cleaning.drop_set_up_poses(pairing.narrowed(clip), asked.start)
    mapping = pairing.mapping(kinematics, clip)
    if not pairing.is_exact:
        clip, spike_warnings = cleaning.repair_spikes(clip, mapping.leg_length, first_frame)
        warnings += spike_warnings + review_match(kinematics, mapping)
    clip = replace(clip, times_s=clip.times_s / options.speed)

    even = cleaning.resample(clip, smoothed=not pairing.is_exact)
    motion = mapping.pose(even, stored.take or path.stem)
    posed_quat, ball = motion.root_quat, None
    if stored.ball is not None:
        with_ball = cleaning.cut(stored, slice(first_frame, first_frame + clip.frame_count))
        ball, repairs = handled_ball(kinematics, with_ball, pairing, mapping, first_frame)
        warnings += repairs
        ball = ball.at(np.linspace(0.0, with_ball.seconds, motion.frame_count))
        motion = replace(motion, ball=BallTrack(ball.position_m, ball.touching))
    else:
        warnings += ball_hints(stored, mapping.leg_length)
    motion, in_place = recover_travel(kinematics, motion, options.in_place)
    if not pairing.is_exact:
        motion = calibrate_soles(kinematics, level(kinematics, fit_ranges(kinematics, motion)))
    motion = level(kinematics, motion)
    is_named = bool(stored.ball and stored.ball.node)
    motion, used, loop_warnings = _looped(kinematics, motion, clip, options, first_frame, is_named)
    warnings += loop_warnings
    is_as_made = pairing.is_exact and not options.repair
    motion, refit_m = (finish_rigidly if is_as_made else finish)(kinematics, motion)
    if ball is not None:
        frames = np.minimum(used.start + np.arange(motion.frame_count), used.stop - 1)
        motion = ball_on_character(
            kinematics, motion, ball.from_wrists_m[frames], posed_quat[frames]
        )

    unfiltered = cleaning.resample(clip, smoothed=False)
    first, last = (
        first_frame + int(np.abs(clip.times_s - at_s).argmin())
        for at_s in unfiltered.times_s[used][[0, -1]]
    )
    played = cleaning.cut(unfiltered, used)
    error_m = mapping.error_m(cropped(motion, slice(played.frame_count)), played)
    if options.mirror:
        motion = mirrored(kinematics, motion)
        if not find_symmetry(kinematics):
            motion, _ = finish(kinematics, fit_ranges(kinematics, motion))
    reviewed = review(kinematics, motion, error_m, refit_m, is_as_made=is_as_made)
    report = ClipReport(
        frames=stored.frame_count,
        fps=round(stored.fps, 3),
        seconds=stored.seconds,
        joints=len(stored.skeleton.names),
        speed_m_s=motion.speed_m_s,
        retarget_error_cm=100.0 * error_m,
        warnings=[*stored.warnings, *warnings, *reviewed.warnings],
        up_axis=mapping.up_axis,
        metres_per_unit=mapping.metres_per_unit,
        leg_length_m=mapping.leg_length * mapping.metres_per_unit,
        loops=motion.loops,
        frames_used=(first, last),
        bone_match={
            kinematics.names[body]: clip.skeleton.names[joint]
            for body, joint in mapping.joints.items()
        },
        matched_by=pairing.found_by,
        take=stored.take,
        in_place=in_place,
        height_m=kinematics.height_m / mapping.scale_m
        if pairing.is_exact
        else mapping.metres_per_unit * _height(stored, pairing, mapping, kinematics),
        contacts=reviewed.contacts,
        flight_s=reviewed.flight_s,
        foot_slide_cm_s=reviewed.foot_slide_cm_s,
        foot_sink_cm=reviewed.foot_sink_cm,
        strength_needed=reviewed.strength_needed,
    )
    if stored.ball and reviewed.ball:
        told = replace(
            reviewed.ball, node=stored.ball.node, touches_inferred=stored.ball.contact is None
        )
        report = replace(report, ball=told)
    played = cleaning.with_frame_count(played, motion.frame_count)
    return Retargeted(
        motion, report, kinematics.height_m, options, stored, pairing, mapping, played
    )


def _looped(
    kinematics: Kinematics,
    motion: Motion,
    clip: SourceClip,
    options: ClipOptions,
    first_frame: int,
    is_ball_named: bool,
) -> tuple[Motion, slice, list[str]]:
    """The motion as a loop if it is one, which of its frames that has, and warnings.

    A ball that the designer has named must close too. A data set's ball loops only when asked.
    """
    used = whole = slice(0, motion.frame_count)
    loops = clip.loops if options.loop is None else options.loop
    meets = bool(clip.loops) or cleaning.ends_meet(clip)
    # With a ball, a trimmed clip that is asked to loop is itself the cycle.
    has_ball = motion.ball is not None
    is_cut_to_fit = has_ball and (options.start_s > 0.0 or options.end_s is not None)
    may_be_inferred = loops is None and (is_ball_named or not has_ball)
    is_searched = may_be_inferred or (loops and not is_cut_to_fit)
    cycle = find_cycle(kinematics, motion, meets) if is_searched and not clip.loops else None
    if cycle:
        used = onto_bounce(motion, cycle) if is_ball_named else cycle
    elif not loops:
        return motion, whole, []

    looped, warnings = cropped(motion, used), []
    if used == whole and not meets and not is_cut_to_fit:
        looped = with_closing_frame(kinematics, looped)
    if is_ball_named:
        closes = ball_closes(kinematics, looped)
        if not loops and not (closes and is_dribble(looped)):
            return motion, whole, []

        def frames(kept: slice) -> str:
            ends = np.rint(np.array([kept.start, kept.stop - 1]) * clip.fps / motion.fps)
            return "frames {:.0f} and {:.0f}".format(*first_frame + ends)

        is_settled = closes and (cycle or is_cut_to_fit or meets)
        better = None if is_settled else closing_cycle(kinematics, motion)
        if better and better != used:
            warnings.append(
                f"The clip is not alike in {frames(used)}, so the loop is cut between "
                f"{frames(better)}, after a whole number of bounces."
            )
            used, looped = better, cropped(motion, better)
        elif not closes:
            raise InputError(
                f"{clip.path} cannot loop: between {frames(whole)}, its ball never comes back to "
                "the same place with the same speed. Give it a whole bounce, or set loop: false."
            )
    return close_loop(kinematics, looped), used, warnings + review_seam(kinematics, looped)


def _height(
    stored: SourceClip, pairing: Pairing, mapping: Mapping, kinematics: Kinematics
) -> float:
    """From the toes to the top of the head, where they are farthest apart. In the file's units."""
    skeleton, some = stored.skeleton, slice(None, None, max(stored.frame_count // 100, 1))
    bodies = mapping.joints.keys() & {*kinematics.feet, kinematics.head}
    ends = {pairing.kept[mapping.joints[body]] for body in bodies}
    if kinematics.head is None and needs_stand_in(kinematics):
        ends.add(pairing.kept[mapping.joints[0]])  # its head is part of its trunk
    joints = [j for j in range(len(skeleton.names)) if ends & set(lineage(skeleton.parents, j))]
    joints.append(pairing.kept[mapping.joints[min(mapping.joints)]])
    pos, rot = skeleton.forward(stored.local_pos[some], stored.local_quat[some], joints)
    tips = pos + quat.rotate(rot, np.array([skeleton.tips.get(j, np.zeros(3)) for j in joints]))
    return float(np.ptp(np.hstack([pos, tips]) @ mapping.up, axis=1).max())
