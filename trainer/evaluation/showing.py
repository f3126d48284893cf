"""One episode of one of a brain's clips, for baking and filming."""

from animation.errors import InputError, suggest
from trainer.evaluation.brain_file import BrainFile
from trainer.evaluation.episodes import Episodes, run_episodes
from trainer.evaluation.scenery import is_aimed
from trainer.tasks.hero import SHORTEST_WITH_KNOCK_DOWN_S
from trainer.tasks.skill import Skill
from trainer.threads import one_torch_thread

_GOES, _SKILLS_S, _LONGEST_CROSSING_S = 3, 12.0, 60.0


def play_clip(
    file: BrainFile, index: int, seconds: float, seed: int, push_newtons: float
) -> Episodes:
    """As scoring does. Episodes take the clips in turn, so the last follows the clip `index`."""
    with one_torch_thread():
        return run_episodes(
            file.skill,
            lambda world: file(world.inputs, world.memory),
            index + 1,
            seconds,
            seed,
            "mujoco",
            push_newtons,
        )


def task_seconds(skill: Skill) -> float | None:
    """How long it takes to see the task done. None where that depends on the clip alone."""
    if is_aimed(skill):
        return _GOES * skill.table.motions[0].seconds
    return {
        "cross": _LONGEST_CROSSING_S,  # it ends with the course
        "hero": SHORTEST_WITH_KNOCK_DOWN_S + 1.0,
        "select": _SKILLS_S,
        "composite": _SKILLS_S,
    }.get(skill.settings.task)


def clip_index(skill: Skill, wanted: str | None) -> int:
    names = [motion.name for motion in skill.table.motions[: len(skill.settings.motions)]]
    if wanted is None:
        return 0
    if wanted in names:
        return names.index(wanted)
    if wanted.isdecimal() and int(wanted) < len(names):
        return int(wanted)
    raise InputError(
        f"This brain has no clip '{wanted}'. Give a name, or a number from 0 to {len(names) - 1}. "
        f"{suggest(wanted, names)}"
    )
