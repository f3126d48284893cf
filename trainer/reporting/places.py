"""What happens where in a clip: falls, pose error, and joints at their torque limits."""

from collections import Counter
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from animation.geometry.quaternions import Array
from trainer.reporting.trial import Trial
from trainer.tasks.source_frames import SourceFrames

AT_LIMIT = 0.98
# A good walk holds its ankles at their limit for an eighth of the time, as it pushes off.
_OFTEN_AT_LIMIT = 0.2
_FEWEST_BINS, _MOST_BINS, _STEPS_PER_BIN = 4, 60, 1.5
_STRIDE_BINS = 25
# Falls that lie this near to each other, as a share of the clip, are in one place.
_ONE_PLACE = 0.1


@dataclass(frozen=True)
class ClipProfile:
    """One clip, move or the stride, cut into N equal bins. J joints. NaN where nothing reached."""

    name: str
    seconds: float | None  # None for the stride, whose length varies
    loops: bool
    source: SourceFrames | None
    episodes: int
    pose_error_cm: Array  # [N]
    at_limit: Array  # [N, J]: the share of the steps there
    fall_phases: Array  # from 0 to 1, one for each fall
    first_down: list[str | None]  # for each fall, the body; None where the root tipped over

    @property
    def falls(self) -> NDArray[np.intp]:
        """[N]"""
        bins = len(self.pose_error_cm)
        return np.bincount(_bin_of(self.fall_phases, bins), minlength=bins)

    def worst_place(self) -> tuple[float, int, str | None]:
        """The phase around which most falls lie, their number, and what is down first in them."""
        later = self.fall_phases - self.fall_phases[:, None]
        if self.loops:
            later = (later + 0.5) % 1.0 - 0.5
        near = np.abs(later) <= _ONE_PLACE
        densest = near.sum(axis=1).argmax()
        falls = np.flatnonzero(near[densest])
        middle = falls[np.argsort(later[densest, falls])[len(falls) // 2]]
        bodies = Counter(self.first_down[fall] for fall in falls)
        return float(self.fall_phases[middle]), len(falls), bodies.most_common(1)[0][0]

    def place(self, phase: float) -> str:
        """As in "it falls at ..."."""
        if self.seconds is None:
            return f"{phase:.0%} of the stride"
        if phase >= 1.0 and not self.loops:
            return "the clip's last pose"
        time = f"{phase * self.seconds:.2f} s"
        if self.source:
            return f"frame {self.source.frame(phase)} ({time})"
        return f"{time} of the loop" if self.loops else time


@dataclass(frozen=True)
class JointLoad:
    """`usual`, `high` and `peak` are the median, 95th percentile and most, over the limit."""

    name: str
    limit_nm: float
    usual: float
    high: float
    peak: float
    at_limit: float  # the share of all steps
    worst_clip: ClipProfile
    worst_phase: float
    worst_share: float  # of the steps there

    @property
    def is_strained(self) -> bool:
        return self.at_limit >= _OFTEN_AT_LIMIT

    def in_nm(self, share: float) -> str:
        return format(share * self.limit_nm, ".0f" if self.limit_nm >= 10.0 else ".2g")


def clip_profiles(trial: Trial) -> list[ClipProfile]:
    """Of each clip or move that an episode followed."""
    sources = dict(enumerate(trial.skill.source_frames if trial.has_clips else ()))
    falls_in = trial.motion[np.arange(trial.count), trial.fall_step][trial.fell]
    followed = np.unique(np.r_[trial.motion[:, 0], trial.motion[trial.following], falls_in])
    return [_profile(trial, int(clip), sources.get(clip)) for clip in followed]


def joint_loads(trial: Trial, profiles: list[ClipProfile]) -> list[JointLoad]:
    kinematics, effort = trial.skill.kinematics, _joint_effort(trial)[trial.following]
    if not len(effort):
        return []
    usual, high, peak = np.percentile(effort, [50, 95, 100], axis=0).tolist()
    loads = []
    for joint, body in enumerate(kinematics.jointed):
        shares = [np.nan_to_num(profile.at_limit[:, joint]) for profile in profiles]
        clip = int(np.argmax([along.max() for along in shares]))
        loads.append(
            JointLoad(
                name=kinematics.names[body],
                limit_nm=float(kinematics.torque_limit_nm[kinematics.dofs_of(body)[0]]),
                usual=usual[joint],
                high=high[joint],
                peak=peak[joint],
                at_limit=float((effort[:, joint] >= AT_LIMIT).mean()),
                worst_clip=profiles[clip],
                worst_phase=float(shares[clip].argmax() + 0.5) / len(shares[clip]),
                worst_share=float(shares[clip].max()),
            )
        )
    return loads


def _profile(trial: Trial, clip: int, source: SourceFrames | None) -> ClipProfile:
    motion, names = trial.skill.table.motions[clip], trial.skill.kinematics.names
    is_timed = trial.has_clips or clip > 0
    is_one_go = clip > 0 if trial.is_hero else trial.skill.settings.task == "select"
    count = round(motion.seconds / trial.step_s / _STEPS_PER_BIN)
    count = int(np.clip(count, _FEWEST_BINS, _MOST_BINS)) if is_timed else _STRIDE_BINS
    phase, own = trial.episodes.phase.numpy(), trial.motion == clip
    steps = trial.following & own
    bins = _bin_of(phase[steps], count)
    visits = np.bincount(bins, minlength=count)

    def means(values: Array) -> Array:
        return np.bincount(bins, values, count) / np.where(visits, visits, np.nan)

    falls = np.flatnonzero(trial.fell & own[np.arange(trial.count), trial.fall_step])
    down = [np.flatnonzero(trial.forbidden_contacts(episode)) for episode in falls.tolist()]
    at_limit = _joint_effort(trial)[steps] >= AT_LIMIT
    return ClipProfile(
        name=motion.name if is_timed else "the gait",
        seconds=motion.seconds if is_timed else None,
        loops=motion.loops and not is_one_go,
        source=source,
        episodes=int(own.any(axis=1).sum()),
        pose_error_cm=100.0 * means(trial.episodes.pose_error_m.numpy()[steps]),
        at_limit=np.stack([means(joint) for joint in at_limit.T], axis=1),
        fall_phases=phase[falls, trial.fall_step[falls]],
        first_down=[names[bodies[0]] if len(bodies) else None for bodies in down],
    )


def _joint_effort(trial: Trial) -> Array:
    """[E, T, J]"""
    first_dofs = np.unique(trial.skill.kinematics.dof_body, return_index=True)[1]
    return trial.episodes.effort.numpy()[..., first_dofs]


def _bin_of(phase: Array, count: int) -> NDArray[np.intp]:
    return np.clip((phase * count).astype(np.intp), 0, count - 1)
