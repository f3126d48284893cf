"""The trained player that a coach directs: its body, its motions and its network."""

from dataclasses import replace
from pathlib import Path

from animation.errors import InputError
from trainer.brain.brain import Brain, layer_sizes_of
from trainer.brain.coach import Coach
from trainer.config.skill import SkillSettings
from trainer.evaluation.brain_file import BrainFile
from trainer.runs.locating import find_brain
from trainer.runs.skins import find_skin
from trainer.tasks.skill import Skill


def player_path(settings: SkillSettings) -> Path:
    assert settings.coach is not None
    return find_brain(settings.coach.skills_from)


def coached_skill(settings: SkillSettings) -> Skill:
    file = BrainFile(path := player_path(settings))
    own = file.skill
    if own.settings.task != "basketball":
        raise InputError(
            f"coach.skills_from: {path} was trained with task: {own.settings.task}. Name a brain "
            "of task: basketball, such as exports/basketball."
        )
    settings = settings.with_player(own.settings, layer_sizes_of(file.weights()))
    return replace(own, settings=settings, skin=find_skin(path, own.character))


def bring_in_player(brain: Brain, settings: SkillSettings) -> None:
    """A new coach holds a blank one. Any other brain is left as it is."""
    if isinstance(brain, Coach):
        brain.player.load_state_dict(BrainFile(player_path(settings)).weights(), strict=False)
