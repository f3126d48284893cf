"""`footwork eval`: scores the ONNX file itself, with no noise on its actions and no assistance."""

from pathlib import Path
from typing import Any

from animation.errors import InputError
from trainer.evaluation.brain_file import BrainFile
from trainer.evaluation.episodes import run_episodes
from trainer.evaluation.figures import all_figures
from trainer.evaluation.recording import write_record, write_sheet
from trainer.threads import one_torch_thread

FORMAT_VERSION = 1
# Every step of every episode is kept, at about a kilobyte each.
_MOST_STEPS = 5_000_000


def score_brain(
    brain: Path,
    episodes: int = 100,
    seconds: float | None = None,
    seed: int = 0,
    engine: str = "mujoco",
    push_newtons: float = 0.0,
    record: Path | None = None,
    sheet: Path | None = None,
) -> dict[str, Any]:
    """The scorecard of an .onnx file. `seconds` defaults to the recipe's `episode_seconds`."""
    file = BrainFile(brain)
    skill = file.skill
    seconds = seconds or skill.settings.episode_seconds
    if episodes * seconds * skill.settings.control_hz > _MOST_STEPS:
        raise InputError(
            f"{episodes} episodes of {seconds:g} s are more than {_MOST_STEPS:,} steps. "
            "Lower --episodes or --seconds, and score again with another --seed."
        )
    for output in filter(None, (record, sheet)):
        if output.is_dir():
            raise InputError(f"{output} is a folder. Name a file in it.")
    with one_torch_thread():
        played = run_episodes(
            skill,
            lambda world: file(world.inputs, world.memory),
            episodes,
            seconds,
            seed,
            engine,
            push_newtons,
        )
        if record:
            write_record(played, skill, record)
        if sheet:
            write_sheet(played, skill, f"{brain.resolve().parent.name}/{brain.name}", sheet)
        return {
            "format_version": FORMAT_VERSION,
            "episodes": episodes,
            "seconds": seconds,
            "seed": seed,
            "engine": engine,
            "push_newtons": push_newtons,
            **all_figures(played, skill),
        }
