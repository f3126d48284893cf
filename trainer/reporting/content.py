"""Gathers all that the page says about a run."""

from dataclasses import dataclass
from typing import Any, get_args

from animation.characters.skin import Skin
from trainer.config.behavior import BehaviorSettings
from trainer.config.skill import Target
from trainer.evolving.history import CURVES, History
from trainer.reporting import charts
from trainer.reporting.advice import Level, Standing
from trainer.reporting.evolution import evolution_content
from trainer.reporting.faults import Faults
from trainer.reporting.places import clip_profiles, joint_loads
from trainer.reporting.replay import episodes_to_show, replay
from trainer.reporting.scorecard import Verdict, all_is_well, details, scores, skill_verdict
from trainer.reporting.trends import FAILURES, TERMS, scene_trend, skill_trend
from trainer.reporting.trial import Trial
from trainer.runs.checkpoints import CheckpointStore
from trainer.runs.curves import Curve, read_curves
from trainer.runs.folder import RunFolder
from trainer.scenes.learner import REWARD_TAG
from trainer.training.exams import meets

_ENDINGS = {
    "target": "At its target",
    "max_steps": "At max_steps",
    "radius": "When the trust radius ran out",
    "no_gain": "When no edit would help",
    "minutes": "At the time limit",
    "interrupted": "On Ctrl+C",
    "no_editor": "When the editor left",
    "fault": "On a fault in the scene",
}
_EXAMS = {  # the title, the scale, the unit, and what the axis takes in
    "survival": ("Survival", 100.0, "%", (0.0, 100.0)),
    "success": ("Success", 100.0, "%", (0.0, 100.0)),
    "pose_error_cm": ("Pose error", 1.0, " cm", (0.0, 0.0)),
    "foot_slip_cm_s": ("Foot slip", 1.0, " cm/s", (0.0, 0.0)),
}
_MOST_SCENE_CURVES = 24


@dataclass(frozen=True)
class Run:
    """What a run's folder holds. `summary` is empty if the run was killed."""

    folder: RunFolder
    behaviors: dict[str, BehaviorSettings]
    summary: dict[str, Any]

    @property
    def name(self) -> str:
        return self.folder.path.resolve().name

    def curves(self, behavior: str) -> dict[str, Curve]:
        return read_curves(self.folder.behavior_dir(behavior))

    def standing(self, behavior: str, curves: dict[str, Curve]) -> Standing:
        logged = max(map(max, curves.values()), default=0)
        own = self.summary.get("behaviors", {}).get(behavior, self.summary)
        at_target = self.summary.get("ended_by") == "target"
        samples = max(own.get("samples", 0), logged)
        return Standing(samples, self.behaviors[behavior].max_steps, at_target)

    def facts(self) -> dict[str, str]:
        summary = self.summary
        if not summary:
            return {}
        return {
            "Samples": f"{summary['samples']:,}, at {summary['samples_per_second']:,.0f} a second",
            "Time": f"{_duration(summary['wall_seconds'])} "
            f"({_duration(summary['cpu_seconds'])} of CPU)",
            "Ended": _ENDINGS.get(summary["ended_by"], summary["ended_by"]),
            "Seed": str(summary["seed"]),
        }


def skill_content(run: Run, trial: Trial, skin: Skin | None) -> dict[str, Any]:
    ((name, behavior),) = run.behaviors.items()
    assert behavior.skill is not None
    curves = run.curves(name)
    standing, profiles = run.standing(name, curves), clip_profiles(trial)
    target = trial.skill.settled(behavior.skill.target, standing.samples)
    loads, shown = joint_loads(trial, profiles), episodes_to_show(trial)
    blow_ups = run.summary.get("blow_ups", 0)
    faults = Faults(trial, profiles, loads, target or Target(), standing, blow_ups).found()
    advice = faults or [all_is_well(trial)]
    if not meets(trial.figures, target or Target()):
        # Whether to change anything at all comes before what to change.
        advice = [skill_trend(curves, standing), *faults]

    def chart(title: str, tag: str, *style: Any, **more: Any) -> list[charts.Chart]:
        at = standing.samples, run.summary.get("brain_samples")
        if tag not in curves:
            return []
        return [charts.learning_chart(title, curves[tag], *at, *style, **more)]

    exams = []
    for key, (title, scale, unit, span) in _EXAMS.items():
        exams += chart(title, f"Exam/{key}", scale, unit, target and getattr(target, key), span)
    exams += chart("Failures", FAILURES, span=(0.0, 0.0))
    history = None
    if behavior.skill.evolve:
        history = History.of(CheckpointStore(run.folder.behavior_dir(name), name).latest())
        exams += chart("Score of the responses", f"{CURVES}score", span=(0.0, 0.0))
    terms = [tag for tag in curves if tag.startswith(TERMS)]
    return {
        "run": run.name,
        "behavior": name,
        "trial": trial,
        "trained_in": behavior.skill.engine,
        "verdict": skill_verdict(trial, target, faults),
        "scores": scores(trial, target),
        "facts": details(trial) | run.facts(),
        "advice": advice,
        "shown": shown,
        "replay": replay(trial, shown, skin),
        "exams": exams,
        "terms": [each for tag in terms for each in chart(tag.removeprefix(TERMS), tag)],
        "clips": [(profile, charts.clip_charts(profile)) for profile in profiles],
        "footfalls": [
            (each.label, charts.footfalls(trial, each.episode))
            for each in shown
            if not each.is_knock_down
        ],
        "loads": loads,
        "evolution": history and evolution_content(history, trial.skill),
    }


def scene_content(run: Run) -> dict[str, Any]:
    behaviors: list[dict[str, Any]] = []
    for name in run.behaviors:
        if not (curves := run.curves(name)):
            continue
        standing, own = run.standing(name, curves), run.summary.get("behaviors", {}).get(name, {})
        tags = sorted(curves, key=lambda tag: (tag != REWARD_TAG, tag))[:_MOST_SCENE_CURVES]
        at = standing.samples, own.get("brain_samples")
        facts = {"Samples": f"{standing.samples:,}"}
        if own.get("mean_reward") is not None:
            facts["Mean reward"] = f"{own['mean_reward']:.4g}, over the last episodes"
        if own:
            facts["Brain"] = f"{own['brain']}, from sample {own['brain_samples']:,}"
        behaviors.append(
            {
                "name": name,
                "facts": facts,
                "advice": scene_trend(curves, standing),
                "charts": [charts.learning_chart(tag, curves[tag], *at) for tag in tags],
            }
        )
    verdict = Verdict("fair", "Too short to judge", "It ended before any curve had a point.")
    if behaviors:
        worst = max(behaviors, key=lambda each: get_args(Level).index(each["advice"].level))
        because = f"{worst['name']}: {worst['advice'].because}"
        verdict = Verdict(worst["advice"].level, worst["advice"].title, because)
    return {"run": run.name, "verdict": verdict, "facts": run.facts(), "behaviors": behaviors}


def _duration(seconds: float) -> str:
    if seconds < 120:
        return f"{seconds:.0f} s"
    return f"{seconds / 60:.0f} min" if seconds < 7200 else f"{seconds / 3600:.1f} h"
