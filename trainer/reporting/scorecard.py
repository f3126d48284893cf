"""A skill's verdict, and its figures against the recipe's target."""

from collections.abc import Callable
from dataclasses import dataclass

from trainer.config.skill import Target
from trainer.reporting.advice import Advice, Level, counted, percent
from trainer.reporting.trial import Trial
from trainer.training.exams import in_words, meets

_FIGURES: dict[str, tuple[str, Callable[[float], str], str, str]] = {
    "survival": ("Survival", percent, "or more", "Episodes that stay up and follow the reference"),
    "success": ("Success", percent, "or more", "Attempts that reach their goal in time"),
    "pose_error_cm": (
        "Pose error",
        "{:.1f} cm".format,
        "or less",
        "Distance from the reference's pose",
    ),
    "foot_slip_cm_s": (
        "Foot slip",
        "{:.1f} cm/s".format,
        "or less",
        "Speed of a foot on the ground",
    ),
}
_SUCCESSES = {
    "heading": "Changes of the stick that it follows in time",
    "cross": "Courses that it gets across",
    "strike": "Blows that land on the target",
    "throw": "Throws that hit the target",
    "select": "Skills that it finishes",
    "hero": "Knock-downs that it gets up from in time",
    "basketball": "Drills that it does with the ball",
    "basketball_heading": "Goals that it dribbles the ball to",
    "basketball_circling": "Half laps that it dribbles along the circle",
    "basketball_throwing": "Balls that it picks up and throws high enough",
    "basketball_scoring": "Balls that fall through the rim",
}
_GAMES = tuple(task for task in _SUCCESSES if task.startswith("basketball_"))
_ENDS_EARLY = ("cross", "hero", *_GAMES)  # on success too


@dataclass(frozen=True)
class Verdict:
    level: Level
    title: str
    because: str


@dataclass(frozen=True)
class Score:
    label: str
    value: str
    meaning: str
    target: str  # empty if the recipe sets none
    is_met: bool


def scores(trial: Trial, target: Target | None) -> list[Score]:
    """Of the figures that there was something to measure for."""
    found = []
    for key, (label, form, side, meaning) in _FIGURES.items():
        value, wanted = trial.figures[key], getattr(target, key, None)
        if key == "success":
            meaning = _SUCCESSES.get(trial.skill.settings.task, meaning)
        if value is not None:
            asked = "" if wanted is None else f"{form(wanted)} {side}"
            is_met = meets(trial.figures, Target.model_validate({"survival": None, key: wanted}))
            found.append(Score(label, form(value), meaning, asked, is_met))
    return found


def details(trial: Trial) -> dict[str, str]:
    figures, gait = trial.figures, trial.figures["gait"]
    found = {
        "Strength": f"{figures['strength']:g} \N{MULTIPLICATION SIGN} the character's own",
        "An episode lasts"
        if trial.skill.settings.task in _ENDS_EARLY
        else "Time upright": f"{figures['seconds_upright']:.1f} s on average",
    }
    if figures["jitter_rad_s2"] is not None:
        found["Jitter"] = f"{figures['jitter_rad_s2']:.1f} rad/s²"
    if gait and not trial.is_hero and trial.skill.settings.task != "select":  # they keep to none
        found["Gait"] = f"{gait['speed_m_s']:.2f} m/s, {gait['steps_per_min']:.0f} steps a minute"
        found["In an episode"] = f"{counted(gait['steps'], 'step')}, {gait['distance_m']:.1f} m"
        found["Stride"] = f"{gait['stride_s']:.2f} s"
        if ratio := gait["bob_per_sway"]:
            rates = f"{gait['bob_hz']:.2f} and {gait['sway_hz']:.2f} Hz"
            found["Bob and sway"] = f"{rates}, or {ratio:.2f} to 1"
    if football := figures.get("football"):
        found |= _football(football)
    return found


def _football(figures: dict[str, float]) -> dict[str, str]:
    found = {"A foot meets the ball": f"in {percent(figures['met'])} of episodes"}
    if figures["met"]:
        slowing = figures["slowing_m_s2"]
        slows = "" if slowing is None else f"slows at {slowing:.2f} m/s², and "
        found["The ball"] = f"{slows}stops in {percent(figures['stops'])} of those"
        found["It walks on"] = f"in {percent(figures['walks_on'])} of those"
    return found


def skill_verdict(trial: Trial, target: Target | None, faults: list[Advice]) -> Verdict:
    because = f"It survives {trial.survived.sum()} of {counted(trial.count, 'episode')}"
    because += f", pushed with {trial.push_newtons:g} N." if trial.push_newtons else "."
    if faults:
        because += f" {faults[0].title}."
    if not meets(trial.figures, target or Target()):
        if trial.survived.mean() < 0.5:
            return Verdict("bad", "Not ready", because)
        return Verdict("fair", "Short of its target" if target else "Not yet steady", because)
    if faults:
        return Verdict("fair", "It works, with something to look at", because)
    if trial.kind == "glance":
        return Verdict("good", "Looks good, at a glance", because)
    return Verdict("good", "Ready: it meets its target" if target else "Ready", because)


def all_is_well(trial: Trial) -> Advice:
    because = f"It scores {in_words(trial.figures)}, and does not shake, slide, lag or strain."
    if trial.kind == "glance":
        step = f"That is only {counted(trial.count, 'short episode')}. Score it in full."
        return Advice("well", "good", "No fault so far", because, step, "", "footwork report RUN")
    step = "Put it in your game. For Unreal, write --unreal."
    command = "footwork export RUN --unity MyGame"
    return Advice("well", "good", "All is well", because, step, command=command)
