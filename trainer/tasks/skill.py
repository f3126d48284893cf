"""A skill: a character, the motions that it follows, and its task, all loaded and checked."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

from animation.catalogue import locate
from animation.characters.description import Character
from animation.characters.kinematics import Kinematics
from animation.characters.loading import load_character
from animation.clips import load_clip
from animation.errors import InputError, suggest
from animation.motions.builtin import BUILT_IN_MOTIONS, built_in_motion
from animation.motions.motion import Motion, MotionTable
from trainer.brain.body import BodyModel
from trainer.brain.perception import Perception
from trainer.brain.reference import Reference
from trainer.config.skill import LONGEST_EPISODE_S, SkillSettings
from trainer.tasks.chase import Chase
from trainer.tasks.imitate import Imitate
from trainer.tasks.task import Task

TASKS: dict[str, type[Task]] = {"imitate": Imitate, "chase": Chase}


@dataclass(frozen=True)
class Skill:
    settings: SkillSettings
    character: Character  # with `strength`, `damping` and `self_collision` applied
    table: MotionTable

    @cached_property
    def kinematics(self) -> Kinematics:
        return Kinematics(self.character)

    @cached_property
    def perception(self) -> Perception:
        settings = self.settings
        # Drives act on the state at the end of each substep; targets aim at the mean of those.
        lead_s = 0.5 / settings.control_hz + 0.5 / settings.physics_hz
        return Perception(
            BodyModel(self.kinematics),
            Reference(self.table, self.kinematics, lead_s),
            TASKS[settings.task].make_steering(self.table, settings),
            settings.control_hz,
        )

    def make_task(self, count: int, scoring: bool) -> Task:
        step_s = 1.0 / self.settings.control_hz
        task = TASKS[self.settings.task]
        return task(self.perception.steering, self.table, count, step_s, scoring)


def load_skill(settings: SkillSettings, say: Callable[[str], None] = lambda _: None) -> Skill:
    """Reads the files that `settings` name. `say` is told what was found in each clip."""
    if not settings.motions:
        raise InputError(
            "There is no motion to learn. Give one with --clip FILE, or list it in skill.motions."
        )
    character = load_character(settings.character).with_drives(settings.strength, settings.damping)
    if settings.self_collision is not None:
        character = character.model_copy(update={"self_collision": settings.self_collision})
    motions = [_load_motion(name, character, say) for name in settings.motions]
    table, settings = TASKS[settings.task].prepare(motions, character, settings)
    return Skill(with_room_for(table, settings), character, table)


def with_room_for(table: MotionTable, settings: SkillSettings) -> SkillSettings:
    """Unless the recipe sets it, an episode is long enough to finish the longest motion."""
    needed_s = min(1.0 + max(motion.seconds for motion in table.motions), LONGEST_EPISODE_S)
    if "episode_seconds" in settings.model_fields_set or needed_s <= settings.episode_seconds:
        return settings
    return settings.model_copy(update={"episode_seconds": needed_s})


def _load_motion(name: str, character: Character, say: Callable[[str], None]) -> Motion:
    if name in BUILT_IN_MOTIONS:
        return built_in_motion(name, character)
    if not Path(name).suffix and not Path(name).exists():
        hint = suggest(name, BUILT_IN_MOTIONS)
        raise InputError(f"'{name}' is neither a built-in motion nor a file. {hint}")
    motion, report = load_clip(locate(name), character)
    kind = "a loop" if motion.loops else "a one-shot"
    say(f"{Path(name).name}: {kind} of {motion.seconds:.2f} s at {motion.speed_m_s:.2f} m/s.")
    for warning in report.warnings:
        say(f"{Path(name).name}: {warning}")
    return motion
