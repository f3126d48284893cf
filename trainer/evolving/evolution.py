"""The outer loop: choose an edit, let the learner train under it, and keep or undo both."""

import random
from collections.abc import Callable
from typing import Any

from trainer.config.skill_responses import Evolve
from trainer.evaluation.episodes import Controller, run_episodes
from trainer.evolving import sensitivity
from trainer.evolving.edits import by_excitation, by_learning_progress, candidates
from trainer.evolving.history import History, Log, Option, Stage, Verdict
from trainer.evolving.matched import means, scores
from trainer.evolving.probe import Probe, run_probe
from trainer.evolving.rollback import remember, roll_back
from trainer.tasks.responses import Objective
from trainer.tasks.skill import Skill
from trainer.tasks.stage import build_stage
from trainer.training.exams import PROBE_SEED
from trainer.training.learner import Learner

BUDGET_SPENT, RADIUS_SPENT, NO_GAIN = "max_steps", "radius", "no_gain"
_GROWTH, _SHRINKAGE = 1.5, 0.5
_PLAIN_REFUSALS = 2  # training on with no edit may fail this often, since PPO is noisy
_RUNNERS_UP = 3
_WHOLE_EPISODES = 48
_PREMISES: dict[str, Any] = {
    **dict.fromkeys(("responses", "task", "kick", "ball"), True),
    **dict.fromkeys(("engine", "control_hz", "physics_hz"), True),
    "evolve": {"method", "contexts", "radius"},
}


class Evolution:
    """Call `advance` whenever it `is_due`, and train in between. Step counts decide all."""

    def __init__(self, learner: Learner, seed: int, history: History | None = None) -> None:
        settings = learner.skill.settings
        assert settings.evolve is not None
        self.settings: Evolve = settings.evolve
        self._learner, self._seed, self._task = learner, seed, learner.practice.world.task
        self._wish = Objective(self._task.channels, settings.responses)
        self._premises = settings.model_dump(mode="json", include=_PREMISES, exclude_defaults=True)
        if history and history.log.premises != self._premises:
            print("The wishes, the method or the physics have changed, so evolving starts afresh.")
            if Evolve(**history.log.premises.get("evolve", {})).checks:
                roll_back(learner, history.learned)
            history = None
        self.history = history
        if history:
            self._task.objective = self._objective(history.log.open_stage)

    @property
    def is_due(self) -> bool:
        if not self.history or not (stage := self.history.log.open_stage):
            return True
        if self._samples_left <= 0:
            return True
        # What is left may be too little for a stage of its own, and then goes to this one.
        room = self._samples_left - self._verdict_samples >= self.settings.stage_samples / 2
        return self._learner.steps >= stage.probe_at and room and self.settings.method != "final"

    @property
    def ending(self) -> str | None:
        """The stop rule that holds, if any. None does while a stage awaits its verdict."""
        if not self.history or self.history.log.open_stage:
            return None
        if self._samples_left <= 0:
            return BUDGET_SPENT
        if self.history.log.radius < self.settings.least_radius:
            return RADIUS_SPENT
        return None if self._propose(self.history) else NO_GAIN

    def advance(self, say: Callable[[str], None]) -> bool:
        """Takes the next decision. Returns whether the learner's policy has just been accepted."""
        if not self.history:
            self._begin(say)
            return True
        if stage := self.history.log.open_stage:
            return self._judge(self.history, stage, say)
        stage = self._propose(self.history)
        assert stage is not None
        self.history.log.stages.append(stage)
        self._task.objective = self._objective(stage)
        if stage.chosen.edit:
            self._learner.let_critic_catch_up()
        return False

    def probe(self) -> Probe:
        (skill, control), source = self._as_examined(), self._learner.exam_source
        engine = build_stage(skill, source, self.settings.contexts, PROBE_SEED, True)
        return run_probe(skill, control, engine, PROBE_SEED)

    def share_upright(self) -> float:
        """A probe ends at the response, so a few whole episodes show what comes after it."""
        learner, (skill, control) = self._learner, self._as_examined()
        played = run_episodes(
            skill,
            control,
            self._whole_episodes,
            skill.settings.episode_seconds,
            PROBE_SEED,
            learner.exam_source,
            0.0,
        )
        learner.steps += int(played.alive.sum())
        return 1.0 - float(played.fell[:, -1].float().mean())

    def _as_examined(self) -> tuple[Skill, Controller]:
        """The policy's mean actions, in the physics that it trains in."""
        brain, skill = self._learner.brain_on_cpu(), self._learner.skill
        return skill.with_settings(scoring_physics_hz=None), lambda world: brain.act(world.seen)

    @property
    def upright_samples(self) -> int:
        """The most that `share_upright` takes."""
        skill = self._learner.skill.settings
        return self._whole_episodes * round(skill.episode_seconds * skill.control_hz)

    @property
    def _whole_episodes(self) -> int:
        return min(_WHOLE_EPISODES, self.settings.contexts)

    @property
    def _verdict_samples(self) -> int:
        assert self.history is not None
        return self._cost(self.history.accepted) + self.settings.checks * self.upright_samples

    @property
    def _samples_left(self) -> int:
        """For training, with the last verdict's set aside."""
        return self._learner.behavior.max_steps - self._learner.steps - self._verdict_samples

    def _cost(self, probe: Probe) -> int:
        """`final` learns nothing from its two probes, which are only for the report."""
        return 0 if self.settings.method == "final" else probe.samples

    def _objective(self, stage: Stage | None) -> Objective:
        """That of `stage`, or else the accepted one."""
        assert self.history is not None
        if not (stage := stage or next(reversed(self.history.log.kept), None)):
            return self._wish
        wishes = {
            name: self._wish.wishes[name].model_copy(update={"scale": scale, "weight": weight})
            for name, (scale, weight) in stage.parameters.items()
        }
        return Objective(self._wish.channels, wishes)

    def _begin(self, say: Callable[[str], None]) -> None:
        probe = self.probe()
        self._learner.steps += self._cost(probe)
        upright = self.share_upright() if self.settings.checks else None
        start = self._verdict(probe, 0.0, None, upright)
        log = Log(premises=self._premises, radius=self.settings.radius, start=start)
        self.history = History(log, probe, probe, probe, remember(self._learner))
        starved = ", ".join(sensitivity.starved(self._wish, probe.responses)) or "none"
        say(f"Evolving from {_in_words(start)}. Starved: {starved}.")

    def _propose(self, history: History) -> Stage | None:
        current, responses = self._objective(None), history.accepted.responses
        options = self._ranked(history, current)
        (chosen, objective), least = options[0], self.settings.least_gain
        if not chosen.edit or (chosen.gain is not None and chosen.gain <= least):
            if history.log.refused.count(None) >= _PLAIN_REFUSALS:
                return None
            chosen, objective = Option(edit=None), current
        # Of each parameter only its best edit, or the runners-up would be the winner's neighbours.
        best: dict[tuple[str, str], Option] = {}
        for option, _ in options:
            if option.edit and option.gain is not None:
                best.setdefault((option.edit.channel, option.edit.parameter), option)
        excited = None
        if chosen.edit:
            row = list(current.channels).index(chosen.edit.channel)
            before, after = (sensitivity.excitation(o, responses) for o in (current, objective))
            excited = float(before[row]), float(after[row])
        return Stage(
            chosen=chosen,
            runners_up=[each for each in best.values() if each != chosen][:_RUNNERS_UP],
            starved=sensitivity.starved(current, responses),
            excitation=excited,
            radius=history.log.radius,
            parameters={name: (each.scale, each.weight) for name, each in objective.wishes.items()},
            probe_at=self._learner.steps + self.settings.stage_samples,
        )

    def _ranked(self, history: History, current: Objective) -> list[tuple[Option, Objective]]:
        """Best first, by the method's own lights. Making no edit comes last."""
        settings, log, responses = self.settings, history.log, history.accepted.responses
        plain, refused = [(Option(edit=None), current)], log.refused
        if settings.method == "final":
            return plain
        allowed = [c for c in candidates(self._wish, current, log.radius) if c.edit not in refused]
        if settings.method == "unranked":
            random.Random(f"{self._seed} {len(log.stages)}").shuffle(allowed)
            return [(Option(edit=each.edit), each.objective) for each in allowed] + plain
        merit = by_excitation(self._wish, responses)
        if settings.method == "curriculum":
            merit = by_learning_progress(history.earlier.responses, responses)
        now = merit(current)
        gains = [merit(c.objective) - now - settings.change_penalty * c.size**2 for c in allowed]
        ranked = sorted(zip(gains, allowed, strict=True), key=lambda pair: -pair[0])
        return [
            (Option(edit=each.edit, gain=gain), each.objective) for gain, each in ranked
        ] + plain

    def _judge(self, history: History, stage: Stage, say: Callable[[str], None]) -> bool:
        settings, learner, log, probe = self.settings, self._learner, history.log, self.probe()
        learner.steps += self._cost(probe)
        stage.probes += 1
        progress = sensitivity.progress(self._wish, history.accepted.responses, probe.responses)
        fault = None
        if settings.checks and progress <= settings.least_progress:
            fault = "too little progress"
        # A policy that starts out less reliable than asked only must not get worse.
        least = min(settings.least_reliability, history.accepted.reliability)
        if settings.checks and probe.reliability < least:
            fault = "too unreliable"
        upright = self.share_upright() if settings.checks and not fault else None
        if upright is not None and upright < min(settings.least_upright, log.latest.upright or 0.0):
            # The edit has worked, and balance takes longer to learn than a response.
            fault, stage.probes = f"{1.0 - upright:.0%} of its episodes end in a fall", 0
        verdict = self._verdict(probe, progress, fault, upright)
        if fault and stage.probes < settings.tries and self._samples_left > 0:
            stage.probe_at, outcome = learner.steps + settings.stage_samples, "Training on"
        elif fault:
            stage.verdict, outcome = verdict, "Undone"
            log.radius *= _SHRINKAGE
            roll_back(learner, history.learned)
            self._task.objective = self._objective(None)
        else:
            stage.verdict, outcome = verdict, "Kept"
            log.radius = _GROWTH * min(log.radius, settings.radius)
            history.earlier, history.accepted = history.accepted, probe
            history.learned = remember(learner)
        say(
            f"Stage {len(log.stages)}, {stage.chosen}: progress {progress:+.3f}, "
            f"{_in_words(verdict)}. {outcome}{f': {fault}' if fault else ''}."
        )
        return verdict.kept

    def _verdict(
        self, probe: Probe, progress: float, fault: str | None, upright: float | None
    ) -> Verdict:
        return Verdict(
            step=self._learner.steps,
            progress=progress,
            reliability=probe.reliability,
            score=float(scores(self._wish, probe).mean()),
            means=means(self._wish, probe),
            fault=fault,
            upright=upright,
        )


def _in_words(verdict: Verdict) -> str:
    measured = ", ".join(f"{k} {mean:.3g}" for k, mean in verdict.means.items() if mean is not None)
    return (
        f"score {verdict.score:.0f}, reliable {verdict.reliability:.0%} "
        f"({measured or 'nothing measured'})"
    )
