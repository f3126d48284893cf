"""Advice drawn from the episodes. Each rule yields nothing unless it sees its fault."""

from collections.abc import Iterator
from dataclasses import dataclass, replace

import numpy as np

from env_bridge.terrain.courses import COURSE_LENGTH_M
from trainer.config.skill import Target
from trainer.evaluation.figures import (
    FOLLOWING_DISTANCE_SHARE,
    FOLLOWING_POSE_ERROR_M,
    ground_covered,
)
from trainer.reporting.advice import Advice, Standing, counted, percent
from trainer.reporting.places import ClipProfile, JointLoad
from trainer.reporting.trial import Trial

# These two are for a body of this height, and scale with it.
_HUMAN_HEIGHT_M, _SLIDING_CM_S, _JITTER_RAD_S2 = 1.75, 8.0, 10.0
# The correlation of a joint's acceleration from step to step. Missing a quick move is above 0.
_SHAKING = -0.25
_ALWAYS_THERE = 0.9  # a joint's share of steps at its limit, at one place in the clip
_AFTER_A_PUSH_S, _MOSTLY = 2.5, 0.8
_MOST_STRENGTH, _MOST_PHYSICS_HZ, _MOST_WEIGHT = 10.0, 10_000, 1000.0
_MOST_CLIPS_NAMED = 3
_FALL_FAILS = "A fall fails the attempt under way."
_AIM = "If falls do not explain it, reward the hit more."
_KEEP_UP = "If falls do not explain it, reward keeping its speed and course more."
_TRAIN_ON = "Train on. If it has stalled, "
_PLAY = "Watch whether it loses the ball or chooses badly, and train on."
# For each task: the title, the next step, and the reward to raise, if any.
_MISSES = {
    "heading": ("It is slow to follow the stick", _KEEP_UP, "goal"),
    "strike": ("It misses its targets", _AIM, "goal"),
    "throw": ("It misses its targets", _AIM, "goal"),
    "cross": ("It does not always get across", f"{_TRAIN_ON}lower terrain.difficulty.", None),
    "select": ("It does not finish every skill", f"{_TRAIN_ON}make the character stronger.", None),
    "hero": ("It does not always get up in time", f"{_TRAIN_ON}make the character stronger.", None),
    "basketball": ("It fails some drills", f"{_TRAIN_ON}reward the ball's path more.", "ball"),
    "basketball_heading": ("It does not always bring the ball to its goal", _PLAY, None),
    "basketball_circling": ("It strays from the circle", _PLAY, None),
    "basketball_throwing": ("It does not always throw the ball high enough", _PLAY, None),
    "basketball_scoring": ("It misses the basket", _PLAY, None),
}


@dataclass(frozen=True)
class Faults:
    trial: Trial
    profiles: list[ClipProfile]
    loads: list[JointLoad]
    target: Target
    standing: Standing
    training_blow_ups: int = 0

    def found(self) -> list[Advice]:
        """The gravest first."""
        rules = (self.blow_ups, self.falls, self.torque, self.lagging, self.poses, self.goals)
        advice = [each for rule in (*rules, self.jitter, self.sliding) for each in rule()]
        if coach := self.trial.skill.settings.coach:
            step = f"A coach only names skills. Cure this in its player, {coach.skills_from}."
            advice = [a if a.rule == "goals" else replace(a, step=step, flags="") for a in advice]
        return sorted(advice, key=lambda each: each.level != "bad")

    def blow_ups(self) -> Iterator[Advice]:
        settings, scored = self.trial.skill.settings, self.trial.figures["blow_ups"]
        if scored or self.training_blow_ups:
            finer_hz = settings.physics_hz * (
                2 if 2 * settings.physics_hz <= _MOST_PHYSICS_HZ else 1
            )
            yield Advice(
                "blow_ups",
                "bad" if scored else "fair",
                "The physics blew up",
                f"The simulation went unstable in {scored} of these {self.trial.count} episodes, "
                f"and {counted(self.training_blow_ups, 'time')} in training, at "
                f"{settings.physics_hz} physics steps a second.",
                "Step the physics more finely.",
                self.standing.resume(f"physics_hz={finer_hz}"),
            )

    def falls(self) -> Iterator[Advice]:
        trial, count = self.trial, int(self.trial.fell.sum())
        if not (count and self._survives_too_seldom):
            return
        steps_left = trial.alive.sum(axis=1, keepdims=True) - np.arange(trial.alive.shape[1])
        lately = (steps_left >= 0) & (steps_left < _AFTER_A_PUSH_S / trial.step_s)
        pushed = (trial.episodes.push_n.any(dim=2).numpy() & lately).any(axis=1) & trial.fell
        if trial.push_newtons and pushed.sum() >= _MOSTLY * count:
            practice, mass_kg = trial.skill.settings.randomisation, trial.skill.kinematics.masses_kg
            practised_n = practice.strongest_push_n(mass_kg.sum()) if practice else 0.0
            harder_n = min(1.5 * max(practised_n, trial.push_newtons), 100_000)
            yield Advice(
                "pushed",
                "bad",
                "It falls when pushed",
                f"Of {counted(count, 'fall')} in {trial.count} episodes, {pushed.sum()} came "
                f"within {_AFTER_A_PUSH_S:g} s of a push of {trial.push_newtons:g} N. It practised "
                f"with up to {practised_n:.0f} N.",
                "Practise with harder pushes.",
                self.standing.resume(f"randomisation.push_newtons={harder_n:.0f}"),
            )
            return
        if trial.skill.settings.task == "cross":
            reached_m = np.median(trial.episodes.body_pos[:, -1, 0, 0].numpy()[trial.fell])
            yield Advice(
                "falls_on_course",
                "bad",
                "It falls on the course",
                f"It falls in {count} of {counted(trial.count, 'episode')}, typically after "
                f"{reached_m:.1f} of the course's {COURSE_LENGTH_M:g} m.",
                f"Watch where it trips. {_TRAIN_ON}lower terrain.difficulty.",
                self.standing.resume(),
            )
            return
        worst = sorted(self.profiles, key=lambda clip: -len(clip.fall_phases))[:_MOST_CLIPS_NAMED]
        yield from (self._falls_in(clip) for clip in worst if len(clip.fall_phases))

    def torque(self) -> Iterator[Advice]:
        strained = [
            load
            for load in sorted(self.loads, key=lambda load: -load.at_limit)
            if load.is_strained or (self._survives_too_seldom and load.worst_share >= _ALWAYS_THERE)
        ]
        if strained:
            load, others = strained[0], ", ".join(each.name for each in strained[1:4])
            yield Advice(
                "torque",
                "fair",
                f"The joint of {load.name} is at its torque limit",
                f"It gives all of its {load.in_nm(1.0)} N·m for {load.at_limit:.0%} of the time, "
                f"and in {load.worst_share:.0%} of the steps at "
                f"{load.worst_clip.place(load.worst_phase)}{self._of(load.worst_clip)}."
                + (f" Also at the limit: {others}." if others else ""),
                "Make the character stronger. Less damping also lets a joint move faster.",
                self._stronger,
            )

    def lagging(self) -> Iterator[Advice]:
        covered = ground_covered(self.trial.episodes, self.trial.step_s).numpy()
        stayed_up = ~self.trial.episodes.fell[:, -1].numpy()
        behind = covered[stayed_up & (covered < FOLLOWING_DISTANCE_SHARE)]
        if len(behind) and self._survives_too_seldom:
            yield Advice(
                "lagging",
                "bad",
                "It lags behind the reference",
                f"In {len(behind)} of {self.trial.count} episodes it stays up but covers only "
                f"{np.median(behind):.0%} of the reference's distance, where "
                f"{FOLLOWING_DISTANCE_SHARE:.0%} counts as following.",
                "Reward keeping pace more.",
                self._more("goal"),
            )

    def poses(self) -> Iterator[Advice]:
        error_cm = self.trial.figures["pose_error_cm"]
        allowed_cm = self.target.pose_limit_cm or 100.0 * FOLLOWING_POSE_ERROR_M
        if error_cm and error_cm > allowed_cm and self.trial.fell.mean() < 0.5:
            clip = max(self.profiles, key=lambda each: np.nan_to_num(each.pose_error_cm).max())
            along = np.nan_to_num(clip.pose_error_cm)
            yield Advice(
                "poses",
                "fair",
                "It strays from the reference's poses",
                f"The pose error is {error_cm:.1f} cm, where {allowed_cm:g} cm is allowed. "
                f"It peaks at {along.max():.1f} cm, at "
                f"{clip.place((along.argmax() + 0.5) / len(along))}{self._of(clip)}.",
                "Reward imitation more.",
                self._more("imitation"),
            )

    def goals(self) -> Iterator[Advice]:
        success, attempts = (self.trial.figures[key] for key in ("success", "attempts"))
        if success is not None and success < (self.target.success or 0.0):
            task = self.trial.skill.settings.task
            title, step, reward = _MISSES.get(task, ("It misses goals", _KEEP_UP, "goal"))
            counts = "Each knock-down is one." if self.trial.is_hero else _FALL_FAILS
            yield Advice(
                "goals",
                "fair",
                title,
                f"{percent(success)} of {counted(attempts, 'attempt')} succeed, where the target "
                f"is {percent(self.target.success or 0.0)}. {counts}",
                step,
                self._more(reward) if reward else self.standing.resume(),
            )

    def jitter(self) -> Iterator[Advice]:
        trial, jitter = self.trial, self.trial.figures["jitter_rad_s2"] or 0.0
        change = trial.episodes.joint_vel_error.diff(dim=1).numpy()
        change = change * trial.on_its_feet[:, 1:, None]
        shakes = np.vdot(change[:, 1:], change[:, :-1]) < _SHAKING * np.vdot(change, change)
        if shakes and jitter > (smooth := _JITTER_RAD_S2 / self._size):
            yield Advice(
                "jitter",
                "fair",
                "It jitters",
                f"Its joints accelerate by {jitter:.0f} rad/s² beyond the reference's, back and "
                f"forth from one step to the next. Under {smooth:.0f} is smooth.",
                "Reward smoothness more. More damping helps too.",
                self._more("smoothness", 3.0),
            )

    def sliding(self) -> Iterator[Advice]:
        trial, slip_cm_s = self.trial, self.trial.figures["foot_slip_cm_s"] or 0.0
        down = trial.episodes.foot_down.numpy() & trial.on_its_feet[..., None]
        # Landing and lifting off are most of a good run's slip, and do not look like sliding.
        planted = trial.episodes.foot_slip_m_s.numpy()[:, 1:-1][
            down[:, :-2] & down[:, 1:-1] & down[:, 2:]
        ]
        planted_cm_s = 100.0 * float(planted.mean()) if len(planted) else 0.0
        allowed_cm_s = self.target.foot_slip_cm_s
        slides = planted_cm_s > _SLIDING_CM_S * self._size**0.5
        if (slides or slip_cm_s > (allowed_cm_s or np.inf)) and trial.fell.mean() < 0.5:
            yield Advice(
                "sliding",
                "fair",
                "Its feet slide",
                f"A planted foot moves at {planted_cm_s:.1f} cm/s. With landings, the slip is "
                f"{slip_cm_s:.1f} cm/s"
                + (f", where the target is {allowed_cm_s:g}." if allowed_cm_s else "."),
                "Reward grip more. 'footwork clip FILE' tells whether the clip's own feet slide.",
                self._more("grip"),
            )

    def _falls_in(self, clip: ClipProfile) -> Advice:
        phase, there, body = clip.worst_place()
        count, place, of = len(clip.fall_phases), clip.place(phase), self._of(clip)
        how = f"the first to touch the ground is {body}" if body else "it tips over"
        figures = f"It falls in {count} of {counted(clip.episodes, 'episode')}{of}"
        if count < 2 or 2 * there <= count:
            because = f"{figures}, at no one place. Around {place}, {how}."
            step = "Train on. If it has stalled, make the character stronger."
            return Advice("falls", "bad", f"It falls{of}", because, step, self.standing.resume())
        step = "The mistake comes a little before: watch it in slow motion. If training on does "
        step += "not cure it, repair the clip there, or make the character stronger."
        if clip.source and not clip.loops and phase > 0.5:
            end_s = clip.source.frame(0.8 * phase) / clip.source.fps
            step += f" To trim it instead, give the clip end_s: {end_s:.2f}."
        often = "always" if there == count else f"{there} of those times"
        because = f"{figures}, {often} near that place, and {how}."
        return Advice("falls_at", "bad", f"It falls at {place}{of}", because, step, self._stronger)

    def _of(self, clip: ClipProfile) -> str:
        return f" in {clip.name}" if len(self.profiles) > 1 else ""

    def _more(self, reward: str, factor: float = 2.0) -> str:
        weights = self.trial.skill.settings.rewards.model_dump()
        weight = factor * weights[reward] or 0.15 * sum(weights.values())
        return self.standing.resume(f"rewards.{reward}={min(weight, _MOST_WEIGHT):.4g}")

    @property
    def _stronger(self) -> str:
        strength = min(1.5 * (self.trial.skill.settings.strength or 1.0), _MOST_STRENGTH)
        return self.standing.resume(f"strength={strength:.3g}")

    @property
    def _survives_too_seldom(self) -> bool:
        return bool(self.trial.survived.mean() < (self.target.survival or Target().survival or 0.0))

    @property
    def _size(self) -> float:
        return self.trial.skill.kinematics.height_m / _HUMAN_HEIGHT_M
