"""The trained player that a coach directs: its body, its motions and its network."""

from contextvars import ContextVar
from dataclasses import replace
from pathlib import Path

from animation.errors import InputError
from trainer.brain.brain import Brain
from trainer.brain.coach import Coach
from trainer.config.skill import SkillSettings
from trainer.evaluation.brain_file import BrainFile
from trainer.runs.locating import find_brain
from trainer.runs.skins import find_skin
from trainer.tasks.skill import Skill

# Finding a player may put it together from a recipe, which may name a player in turn.
_SEEKING_A_PLAYER = ContextVar("seeking_a_player", default=False)


def player_path(settings: SkillSettings) -> Path:
    assert settings.coach is not None
    if _SEEKING_A_PLAYER.get():
        raise InputError(
            "coach.skills_from names another coach. Name a brain of task: basketball, such as "
            "exports/basketball."
        )
    earlier = _SEEKING_A_PLAYER.set(True)
    try:
        return find_brain(settings.coach.skills_from)
    finally:
        _SEEKING_A_PLAYER.reset(earlier)


def coached_skill(settings: SkillSettings) -> Skill:
    file = BrainFile(path := player_path(settings))
    own = file.skill
    if own.settings.task != "basketball":
        raise InputError(
            f"coach.skills_from: {path} was trained with task: {own.settings.task}. Name a brain "
            "of task: basketball, such as exports/basketball."
        )
    settings = settings.with_player(own.settings, file.layer_sizes())
    return replace(own, settings=settings, skin=find_skin(path, own.character))


def bring_in_player(brain: Brain, settings: SkillSettings, file: Path | None = None) -> None:
    """A new coach holds a blank one. Any other brain is left as it is."""
    if isinstance(brain, Coach):
        BrainFile(file or player_path(settings)).load_into(brain.player)
