"""One episode of one of a brain's clips, for baking and filming."""

from collections.abc import Callable
from dataclasses import replace

import torch
from torch import Tensor

from animation.errors import InputError, suggest
from trainer.evaluation.ball_play import drill_names
from trainer.evaluation.brain_file import BrainFile
from trainer.evaluation.episodes import Episodes, run_episodes
from trainer.evaluation.scenery import CHOOSING, is_aimed
from trainer.tasks.ball_steering import Repertoire
from trainer.tasks.drills import drills_of
from trainer.tasks.hero import SHORTEST_WITH_KNOCK_DOWN_S
from trainer.tasks.kick_steering import CURLS
from trainer.tasks.skill import Skill
from trainer.tasks.world import World
from trainer.threads import one_torch_thread

# Gives the goals [G, N] or [G, 1] that the brain gets in place of the task's own.
Director = Callable[[World], Tensor]

_GOES, _SKILLS_S, _LONGEST_CROSSING_S = 3, 12.0, 60.0


def play_clip(
    file: BrainFile,
    index: int,
    seconds: float,
    seed: int,
    push_newtons: float,
    director: Director | None = None,
) -> Episodes:
    """As scoring does. Episodes take the clips in turn, so the last follows the clip `index`."""
    first = file.skill.perception.input_layout["bodies"]

    def act(world: World) -> tuple[Tensor, Tensor]:
        if director:
            goals = world.task.state["goals"]
            goals[:] = director(world)
            if not world.memory.any():  # later steps have read the goals of the step before
                world.inputs[:, first : first + len(goals)] = goals.T
        return file(world.inputs, world.memory)

    with one_torch_thread():
        return run_episodes(file.skill, act, index + 1, seconds, seed, "mujoco", push_newtons)


def clear_the_stage(file: BrainFile) -> None:
    """From now on, it plays on a level floor with nothing lying about."""
    file.skill = file.skill.with_football(False)
    settings = file.skill.settings
    if settings.terrain or settings.loose_props:
        bare = settings.model_copy(update={"terrain": None, "loose_props": 0})
        file.skill = replace(file.skill, settings=bare)


def keeping_to(skill: Skill, wanted: str | None) -> Director | None:
    """Asks a brain that chooses among skills for the one that was named, again and again."""
    if wanted is None or skill.settings.task not in CHOOSING:
        return None
    (goal,) = skill.perception.steering.goals
    choice = len(goal.choices) - len(skill.table.motions) + clip_index(skill, wanted)
    return lambda _: torch.tensor([[float(choice)]])


def straight_ahead(skill: Skill) -> Director | None:
    """Holds a brain's stick along +X at its default speed, with no button pressed."""
    goals = skill.perception.steering.goals
    if skill.settings.handled_ball or not any(goal.kind == "direction" for goal in goals):
        return None
    rows = [[1.0, 0.0, 0.0] if g.kind == "direction" else [g.default or 0.0] for g in goals]
    return lambda _: torch.tensor([[value] for row in rows for value in row])


def drill_of(skill: Skill, wanted: str | None) -> tuple[int, str] | None:
    """For a brain that is told its ball skill: the episode that shows `wanted`, and its name."""
    if not (names := drill_names(skill)):
        return None
    index = 0 if wanted is None else _index_among(names, wanted)
    return index, names[index]


def motion_of_drill(skill: Skill, episode: int) -> int:
    """Among the table's motions, the first that shows the drill of `episode`."""
    repertoire = skill.perception.steering
    assert isinstance(repertoire, Repertoire)
    drill = drills_of(repertoire, skill.settings.drills)[episode]
    shown = repertoire.motions[repertoire.serving(drill.skills[0])[0]]
    return next(at for at, motion in enumerate(skill.table.motions) if motion is shown)


def task_seconds(skill: Skill) -> float | None:
    """How long it takes to see the task done. None where that depends on the clip alone."""
    if skill.settings.free_ball:
        return skill.settings.episode_seconds
    if is_aimed(skill):
        return _GOES * skill.table.motions[0].seconds
    return {
        "cross": _LONGEST_CROSSING_S,  # it ends with the course
        "hero": SHORTEST_WITH_KNOCK_DOWN_S + 1.0,
        **dict.fromkeys(CHOOSING, _SKILLS_S),
    }.get(skill.settings.task)


def clip_index(skill: Skill, wanted: str | None) -> int:
    if wanted is None:
        return 0
    if skill.settings.kicks and skill.settings.kick.both_feet:
        return _index_among(list(CURLS), wanted)
    task, has_choice = skill.settings.task, skill.settings.task in ("imitate", *CHOOSING)
    if not has_choice and len(skill.settings.motions) > 1:
        raise InputError(
            f"In the task '{task}' the goals decide the motion, so no clip can be asked for. "
            "Leave out --clip, and try another --seed for other goals."
        )
    names = [motion.name for motion in skill.table.motions[: None if has_choice else 1]]
    return _index_among(names, wanted)


def _index_among(names: list[str], wanted: str) -> int:
    if wanted in names:
        return names.index(wanted)
    if wanted.isdecimal() and int(wanted) < len(names):
        return int(wanted)
    raise InputError(
        f"This brain has no clip '{wanted}'. Give a name, or a number from 0 to {len(names) - 1}. "
        f"{suggest(wanted, names)}"
    )
