"""A skill: a character, the motions that it follows, and its task, all loaded and checked."""

from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING

import torch

from animation.authored import authored_motion, motion_kind
from animation.baking.binding import Binding
from animation.baking.targets import bind_clip, bind_model
from animation.catalogue import locate
from animation.characters.description import Character
from animation.characters.kinematics import Kinematics
from animation.characters.loading import MODEL_SUFFIXES
from animation.characters.sizing import at_height
from animation.characters.skin import Skin
from animation.clips import retarget_clip
from animation.errors import InputError
from animation.motions.motion import Motion, MotionTable
from animation.motions.naming import told_apart
from animation.ragdolls.skinning import fit_skin
from animation.readers.formats import MODEL_READERS, read_model
from env_bridge.splats.options import SceneSource
from trainer.brain.body import BodyModel
from trainer.brain.brain import Brain
from trainer.brain.coach import Coach
from trainer.brain.ground import Heightmap
from trainer.brain.perception import Perception
from trainer.brain.reference import Reference
from trainer.brain.tracker import Tracker
from trainer.characters import open_rig
from trainer.config.skill import AUTO, LONGEST_EPISODE_S, Clip, SkillSettings, Target
from trainer.config.skill_tasks import Football
from trainer.tasks import plays
from trainer.tasks.basketball import Basketball
from trainer.tasks.chase import Chase
from trainer.tasks.crossing import Cross
from trainer.tasks.demands import MOST_AUTO_STRENGTH, Demands, strength_for
from trainer.tasks.free_kick import FreeKick
from trainer.tasks.heading import Heading
from trainer.tasks.hero import Hero
from trainer.tasks.imitate import Imitate
from trainer.tasks.kick import Kick
from trainer.tasks.play_steering import Play
from trainer.tasks.selecting import Composite, Select
from trainer.tasks.source_frames import SourceFrames
from trainer.tasks.strike import Strike
from trainer.tasks.task import Task
from trainer.tasks.throw import Throw

if TYPE_CHECKING:
    from env_bridge.splats.scene import Scene

TASKS: dict[str, type[Task]] = {
    "imitate": Imitate,
    "chase": Chase,
    "heading": Heading,
    "cross": Cross,
    "strike": Strike,
    "throw": Throw,
    "select": Select,
    "hero": Hero,
    "composite": Composite,
    "kick": Kick,
    "free_kick": FreeKick,
    "basketball": Basketball,
    "basketball_heading": plays.Heading,
    "basketball_circling": plays.Circling,
    "basketball_throwing": plays.Throwing,
    "basketball_scoring": plays.Scoring,
}


@dataclass(frozen=True)
class Skill:
    settings: SkillSettings
    character: Character  # with `strength`, `damping` and `self_collision` applied
    table: MotionTable
    skin: Skin | None = None  # only when fresh from its files; a run keeps it beside the brain
    # For each clip, the skeleton that it bakes onto. Older brains have none at all.
    bindings: tuple[Binding | None, ...] = ()
    source_frames: tuple[SourceFrames | None, ...] = ()  # likewise

    @cached_property
    def kinematics(self) -> Kinematics:
        return Kinematics(self.character)

    @cached_property
    def perception(self) -> Perception:
        settings = self.settings
        # Drives act on the state at the end of each substep; targets aim at the mean of those.
        lead_s = 0.5 / settings.control_hz + 0.5 / settings.physics_hz
        body, grid = BodyModel(self.kinematics), settings.heightmap
        size_m = self.kinematics.standing_root_height_m
        return Perception(
            body,
            Reference(self.table, self.kinematics, lead_s, settings.handled_ball),
            TASKS[settings.task].make_steering(self.table, settings, body),
            settings.control_hz,
            settings.foresight,
            settings.timing == "adaptive",
            Heightmap(grid.along_m, grid.left_m, size_m) if grid else None,
            settings.senses == "onboard",
        )

    @cached_property
    def demands(self) -> Demands:
        return Demands.of(self.table.motions, self.kinematics)

    @cached_property
    def scene(self) -> "Scene | None":
        """The captured place that it is in. A stored skill has none."""
        if (source := self.settings.scene) is None:
            return None
        from env_bridge.splats.scene import open_scene  # slow to import, and seldom needed

        return open_scene(source.file, source)

    def settled(self, target: Target | None, samples: int) -> Target | None:
        """`target` in numbers alone, for a run that has had so many samples."""
        if target and target.pose_error_cm == AUTO:
            limit_cm = self.demands.fair_pose_error_cm(self.kinematics, samples)
            return target.model_copy(update={"pose_error_cm": limit_cm})
        return target

    def in_scene(
        self,
        difficulty: float | None,
        loose_props: int | None = None,
        drills: Sequence[str] = (),
        scene: SceneSource | None = None,
    ) -> "Skill":
        """With other terrain, props, drills or captured place. None leaves one as it is."""
        changes: dict[str, object] = {} if loose_props is None else {"loose_props": loose_props}
        if scene:
            if difficulty is not None and self.settings.task != "cross":
                raise InputError("The scene is the ground here. Leave out --difficulty.")
            changes["scene"] = scene
        if drills:
            if self.settings.task != "basketball":
                raise InputError("Only the task basketball has drills. Leave out --drill.")
            changes["drills"] = list(drills)
        if difficulty is not None:
            if (terrain := self.settings.terrain) is None:
                raise InputError("This brain was trained on level ground. Leave out --difficulty.")
            changes["terrain"] = terrain.model_copy(update={"difficulty": difficulty})
        return self.with_settings(**changes)

    def with_settings(self, **changes: object) -> "Skill":
        """Only for those that the brain does not depend on."""
        other = replace(self, settings=self.settings.model_copy(update=changes))
        vars(other)["perception"] = self.perception  # slow to make, and the same in any scene
        if "scene" not in changes:
            vars(other)["scene"] = self.scene
        return other

    def in_scene_of(self, practised: "Skill") -> "Skill":
        """A stored skill, back in the captured place that storing left out."""
        other = self.with_settings(scene=practised.settings.scene)
        vars(other)["scene"] = practised.scene
        return other

    def with_football(self, wanted: bool | None) -> "Skill":
        """With a football in its path, or with none. None leaves it as the recipe has it."""
        if wanted is None or wanted == bool(self.settings.football):
            return self
        if wanted and (reason := self.settings.why_no_football()):
            raise InputError(f"This brain can have no football: {reason}. Leave out --football.")
        return self.with_settings(football=Football() if wanted else None)

    def demands_in_words(self) -> str:
        exploration_rad = self.settings.exploration_rad or self.demands.exploration_rad
        return (
            f"The motion is {self.demands.in_words()}. "
            f"Strength {self.settings.strength:g}, exploration {exploration_rad:g} rad."
        )

    def make_brain(self, layer_sizes: list[int], generator: torch.Generator | None = None) -> Brain:
        """An untrained one. Leave out `generator` if weights are to be loaded into it."""
        settings, generator = self.settings, generator or torch.Generator()
        if not (coach := settings.coach):
            kind = Tracker if settings.senses == "onboard" else Brain
            return kind(self.perception, layer_sizes, settings.actions, generator)
        play = self.perception.steering
        assert isinstance(play, Play)
        player = Brain(self.perception, coach.player_units, settings.actions, torch.Generator())
        holds_steps = max(1, round(settings.control_hz / coach.decision_hz))
        return Coach(
            player, play.coach_features(), play.orders, holds_steps, layer_sizes, generator
        )

    def make_task(self, count: int, scoring: bool) -> Task:
        task = TASKS[self.settings.task]
        return task(self.perception.steering, self.table, self.settings, count, scoring)


def load_skill(settings: SkillSettings, say: Callable[[str], None] = lambda _: None) -> Skill:
    """Reads the files that `settings` name. `say` is told what was found in each."""
    if settings.coach:
        from trainer.tasks.coaching import coached_skill  # it opens a brain, which holds a skill

        return coached_skill(settings)
    if not settings.motions:
        raise InputError(
            "There is no motion to learn. Give one with --clip FILE, or list it in skill.motions."
        )
    rig = open_rig(settings.character)
    for line in (*rig.notes, *rig.warnings):
        say(f"{Path(settings.character).name}: {line}")
    plain = at_height(rig.character, settings.height_m)
    if settings.self_collision is not None:
        plain = plain.model_copy(update={"self_collision": settings.self_collision})
    character = plain.with_drives(settings.strength or MOST_AUTO_STRENGTH, settings.damping)
    clips, motions = _clips_of(settings), []
    loaded, bindings, frames = zip(*(_load_motion(c, character, say) for c in clips), strict=True)
    for clip, motion in zip(clips, told_apart(loaded, [c.file for c in clips]), strict=True):
        motion, warnings = TASKS[settings.task].fit(motion, clip, character, settings)
        motions.append(motion)
        for line in warnings:
            say(f"{Path(clip.file).name}: {line}")
    if settings.strength is None:
        strength = strength_for(motions, Kinematics(plain))
        settings = settings.model_copy(update={"strength": strength})
        character = plain.with_drives(strength, settings.damping)
    table, settings = TASKS[settings.task].prepare(motions, character, settings)
    own = _from_own_rig(character, settings.character, bindings)
    # A brain ships to players, who need not learn the designer's folders.
    shipped = character.model_copy(update={"model": None})
    return Skill(with_room_for(table, settings), shipped, table, *own, frames)


def _from_own_rig(
    character: Character, file: str, bindings: Sequence[Binding | None]
) -> tuple[Skin | None, tuple[Binding | None, ...]]:
    """Its skin, and `bindings` with the rig that it was made from in place of any other.

    That is the game's rig. Training needs neither, so the file may be gone.
    """
    skin, is_own = None, [bool(binding and binding.is_own) for binding in bindings]
    is_bare = Path(file).suffix.lower() in MODEL_SUFFIXES and not all(is_own)
    if character.model or is_bare:
        with suppress(InputError):
            model = read_model(Path(character.model) if character.model else locate(file))
            skin = fit_skin(character, model)
            if not all(is_own):
                rig = bind_model(Kinematics(character), model)
                bindings = [b if own else rig for b, own in zip(bindings, is_own, strict=True)]
    return skin, tuple(bindings)


def with_room_for(table: MotionTable, settings: SkillSettings) -> SkillSettings:
    """Unless the recipe sets it, an episode is long enough to finish the longest motion."""
    needed_s = min(1.0 + max(motion.seconds for motion in table.motions), LONGEST_EPISODE_S)
    if "episode_seconds" in settings.model_fields_set or needed_s <= settings.episode_seconds:
        return settings
    return settings.model_copy(update={"episode_seconds": needed_s})


def _clips_of(settings: SkillSettings) -> list[Clip]:
    """With a take but no clip, the take is one of the character's own."""
    clips = settings.clip_entries()
    if settings.clips.take and all(motion_kind(clip.file) == "built-in" for clip in clips):
        if Path(settings.character).suffix.lower() not in MODEL_READERS:
            raise InputError(
                f"There is no file to find the take '{settings.clips.take}' in. Add --clip FILE."
            )
        return [Clip(file=settings.character, **dict(settings.clips))]
    return clips


def _load_motion(
    clip: Clip, character: Character, say: Callable[[str], None]
) -> tuple[Motion, Binding | None, SourceFrames | None]:
    name = clip.file
    if motion_kind(name) != "clip":
        return authored_motion(name, character, clip), None, None
    result = retarget_clip(locate(name), character, clip)
    motion, report = result.motion, result.report
    title = ", ".join(filter(None, (Path(name).name, report.take)))
    kind = "a loop" if motion.loops else "a one-shot"
    say(f"{title}: {kind} of {motion.seconds:.2f} s at {motion.speed_m_s:.2f} m/s.")
    for line in (report.match_in_words(), *report.warnings):
        say(f"{title}: {line}")
    frames = SourceFrames(*report.frames_used, report.fps)
    return motion, bind_clip(Kinematics(character), result), frames
