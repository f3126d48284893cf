"""What a checkpoint holds. It is enough to export a brain, and to carry on bit for bit."""

import json
import zlib
from dataclasses import asdict, dataclass, field, replace
from typing import Any

from pydantic import TypeAdapter

from animation.errors import InputError
from trainer.brain.brain import Brain, layer_sizes_of
from trainer.brain.coach import Coach
from trainer.brain.stored_layers import widths_of
from trainer.config.skill import SkillSettings
from trainer.runs.checkpoints import Checkpoint
from trainer.runs.vetting import are_alike, reads_a_checkpoint, update_alike
from trainer.tasks.skill import Skill, with_room_for
from trainer.tasks.storing import check_playable, skill_from_text, skill_to_text
from trainer.training.learner import Learner

# The blocks whose blanks a task fills in from the motions.
_FILLED_IN = ("chase", "heading", "strike", "throw", "kick")
# The settings that the character and the motion table are made from.
_SOURCES = {
    *("character", "height_m", "strength", "damping", "self_collision"),
    *("motions", "clips", "task", "best_of_clips", "ball", "coach", *_FILLED_IN),
}
_SCENE = {"terrain", "loose_props", "drills", "football"}
_CROWDS = ("practice", "second_practice")  # how their groups' names begin


@dataclass
class Record:
    """A run's counters, over all the times that it was resumed."""

    wall_seconds: float = 0.0
    cpu_seconds: float = 0.0
    training_seconds: float = 0.0
    engine_seconds: float = 0.0
    blow_ups: int = 0
    survival: float | None = None
    best_score: float | None = None
    exam: dict[str, Any] | None = None  # the full exam that met `met_target`
    met_target: dict[str, Any] | None = None
    examined_step: int | None = None
    cloning_was_cut_short: bool = False
    # The sum and the count of each figure since the curves' last point.
    unplotted: dict[str, tuple[float, int]] = field(default_factory=dict)


def make_checkpoint(learner: Learner, record: Record) -> Checkpoint:
    ppo, behavior = learner.ppo, learner.behavior
    assert behavior.skill is not None
    groups = {
        "brain": learner.brain.state_dict(),
        "critic": ppo.critic.state_dict(),
        "learner": {
            **dict(learner.policy.named_parameters(recurse=False)),
            "generator": learner.generator.get_state(),
        },
        **{f"{name}_optimiser": each.state for name, each in ppo.optimisers.items()},
    }
    for prefix, crowd in zip(_CROWDS, learner.crowds, strict=False):
        groups |= {f"{prefix}_{name}": group for name, group in crowd.snapshot().items()}
    if style := learner.practice.style:
        groups["discriminator"] = style.discriminator.snapshot()
    state = {
        "record": asdict(record),
        "skill": skill_to_text(learner.skill),
        "sources": behavior.skill.model_dump(mode="json", include=_SOURCES),
        "captured_ground": _captured_ground(learner.skill),
        "layer_sizes": behavior.network_settings.layer_sizes(),
        "characters": learner.count,
        "adaptive_rate": ppo.adaptive_rate,
        "critic_only_updates": learner.critic_only_updates,
    }
    tensors = {f"{g}/{name}": x for g, group in groups.items() for name, x in group.items()}
    return Checkpoint(learner.steps, tensors, state)


@reads_a_checkpoint
def record_of(checkpoint: Checkpoint) -> Record:
    stored = {"examined_step": checkpoint.step} | checkpoint.state["record"]
    return TypeAdapter(Record).validate_python(stored)


def is_half_cloned(checkpoint: Checkpoint) -> bool:
    return record_of(checkpoint).cloning_was_cut_short


@reads_a_checkpoint
def begin_again(learner: Learner, checkpoint: Checkpoint, same_skill: bool) -> Record:
    """From the first step. All that carries over is the time used, and a coach's player."""
    if same_skill and isinstance(learner.brain, Coach):
        weights = checkpoint.group("brain")
        player = {name: weights[f"player.{name}"] for name in learner.brain.player.state_dict()}
        learner.brain.player.load_state_dict(player)
    before = record_of(checkpoint)
    return Record(wall_seconds=before.wall_seconds, cpu_seconds=before.cpu_seconds)


@reads_a_checkpoint
def as_the_run_began(checkpoint: Checkpoint, settings: SkillSettings) -> SkillSettings:
    """What the network sees and sets stays as it is, even if the recipe has since moved on."""
    if settings.coach:  # it has those from its player
        return settings
    before = SkillSettings.model_validate(json.loads(checkpoint.state["skill"])["settings"])
    kept = {key: getattr(before, key) for key in ("foresight", "timing", "senses")}
    for key, value in kept.items():
        if value != getattr(settings, key):
            print(f"This run keeps {key}: {str(value).lower()}, which only a new run can change.")
    return settings.model_copy(update=kept)


@reads_a_checkpoint
def stored_skill(checkpoint: Checkpoint, settings: SkillSettings) -> Skill | None:
    """The run's own character and motions, unless `settings` now ask for others."""
    if not _has_same_sources(checkpoint, settings):
        return None
    skill = _skill_in(checkpoint)
    if coach := skill.settings.coach:
        settings = settings.with_player(skill.settings, coach.player_units)
    else:
        found = {key: getattr(skill.settings, key) for key in (*_FILLED_IN, "strength")}
        settings = with_room_for(skill.table, settings.model_copy(update=found))
    check_playable(skill := replace(skill, settings=settings))
    return skill


def _skill_in(checkpoint: Checkpoint) -> Skill:
    """Raises ValueError if it declares another size of network than it holds."""
    skill, weights = skill_from_text(checkpoint.state["skill"]), checkpoint.group("brain")
    coach = skill.settings.coach
    if checkpoint.state["layer_sizes"] != layer_sizes_of(weights) or (
        coach and coach.player_units != widths_of(weights, "player.actor.")[1:-1]
    ):
        raise ValueError("its sizes are not those of its weights")
    return skill


@reads_a_checkpoint
def stored_brain(checkpoint: Checkpoint) -> tuple[Brain, Skill]:
    skill = _skill_in(checkpoint)
    brain = skill.make_brain(checkpoint.state["layer_sizes"])
    brain.load_state_dict(checkpoint.group("brain"))
    return brain, skill


@reads_a_checkpoint
def restore(learner: Learner, checkpoint: Checkpoint) -> Record:
    ppo, state, own = learner.ppo, checkpoint.state, checkpoint.group("learner")
    assert learner.behavior.skill is not None
    before, now = skill_from_text(state["skill"]).settings, learner.skill.settings
    if before.heightmap != now.heightmap:
        raise InputError(
            "This run's network was made for another skill.heightmap. Put that back to resume, or "
            "train under a new --run-id with --initialize-from this one."
        )
    if before.coach and now.coach and before.coach.choices != now.coach.choices:
        raise InputError(
            f"This run's coach has the choices {before.coach.choices}. Put those back to resume, "
            "or train under a new --run-id."
        )
    brain = checkpoint.group("brain")
    shapes = [{k: v.shape for k, v in each.items()} for each in (brain, learner.brain.state_dict())]
    if shapes[0] != shapes[1] or before.actions != now.actions:
        raise InputError(
            f"This run has hidden_units {state['layer_sizes']}, {before.actions} actions and the "
            f"character '{before.character}', and the config no longer fits its network. "
            "Put those back to resume, or train under a new --run-id."
        )
    learner.brain.load_state_dict(brain)
    ppo.critic.load_state_dict(checkpoint.group("critic"))
    for name, parameter in learner.policy.named_parameters(recurse=False):
        parameter.data.copy_(own[name])
    learner.accept_loaded_weights()
    learner.generator.set_state(own["generator"].cpu())
    for name, optimiser in ppo.optimisers.items():
        update_alike(optimiser.state, checkpoint.group(f"{name}_optimiser"))
    ppo.adaptive_rate, learner.steps = float(state["adaptive_rate"]), checkpoint.step
    learner.critic_only_updates = int(state["critic_only_updates"])
    style = learner.practice.style
    if style and not style.discriminator.restore(checkpoint.group("discriminator")):
        print("This run has no discriminator that fits skill.style, so a new one starts.")

    record = record_of(checkpoint)
    same_skill = _has_same_sources(checkpoint, learner.behavior.skill)
    same_engine = before.engine == now.engine
    can_restore = same_engine and learner.practice.world.engine.snapshot()
    same_scene = before.model_dump(include=_SCENE) == now.model_dump(include=_SCENE)
    same_scene &= state.get("captured_ground") == _captured_ground(learner.skill)
    same_scene &= before.loose_props_in(scoring=False) == now.loose_props_in(scoring=False)
    if same_skill and same_scene and can_restore and state["characters"] == learner.count:
        _restore_episodes(learner, checkpoint)
    same_exam = same_skill and same_engine and same_scene
    if not same_exam:
        record.met_target = None
    if not same_exam or _exam_terms(before) != _exam_terms(now):
        record.best_score = None  # scores from another exam do not compare
    return record


def _restore_episodes(learner: Learner, checkpoint: Checkpoint) -> None:
    """From the first crowd that was stored in another size or form, they start anew."""
    for prefix, crowd in zip(_CROWDS, learner.crowds, strict=False):
        fresh = crowd.snapshot()
        episodes = {name: checkpoint.group(f"{prefix}_{name}") for name in fresh}
        if not all(are_alike(episodes[name], fresh[name]) for name in fresh):
            return
        crowd.restore(episodes)


def _has_same_sources(checkpoint: Checkpoint, settings: SkillSettings) -> bool:
    """A key that is newer than the checkpoint counts as having had its default.

    An `auto` strength is content with the one that the run has.
    """
    before = SkillSettings.model_validate(checkpoint.state["sources"])
    keys = _SOURCES - {"strength"} if settings.strength is None else _SOURCES
    return before.model_dump(include=keys) == settings.model_dump(include=keys)


def _captured_ground(skill: Skill) -> int | None:
    """A checksum of what a scene changes in the physics. None if it changes nothing."""
    if skill.scene and (grid := skill.scene.field):
        return zlib.crc32(grid.heights_m.tobytes() + repr((grid.corner_m, grid.cell_m)).encode())
    return None if skill.settings.terrain == skill.settings.built_terrain else 0


def _exam_terms(settings: SkillSettings) -> tuple[float, ...]:
    push_newtons = settings.target.push_newtons if settings.target else 0.0
    return push_newtons, settings.episode_seconds, settings.control_hz, settings.physics_hz
