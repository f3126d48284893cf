"""`footwork compose`: joins the runs of single skills into one brain."""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

import torch

from animation.errors import InputError
from animation.files.tree import Tree
from animation.files.validation import validate
from animation.motions.motion import Axis, MotionTable
from trainer.brain.composite import CompositeBrain, Expert
from trainer.config.behavior import RewardSignals
from trainer.config.choices import read_earlier_run
from trainer.evaluation.brain_file import write_brain
from trainer.learning.networks import perceptron
from trainer.runs.checkpoints import Checkpoint, CheckpointStore
from trainer.runs.folder import RunFolder
from trainer.runs.skins import copy_skin
from trainer.runs.vetting import reads_a_checkpoint
from trainer.tasks.practice import Practice
from trainer.tasks.selecting import last_phases
from trainer.tasks.skill import Skill
from trainer.training.learner import BEST_VALUE
from trainer.training.saving import stored_brain

_SCORED_SECONDS = 30.0


def compose(runs: Sequence[Path], path: Path, temperature: float) -> list[str]:
    """Writes the brain to `path`, and returns its skills' names."""
    if len(runs) < 2:
        raise InputError("A composite chooses among skills. Name two or more runs.")
    experts, skills = zip(*map(_expert_of, runs), strict=True)
    for run, skill in zip(runs, skills, strict=True):
        if _ragdoll_of(skill) != _ragdoll_of(skills[0]):
            raise InputError(
                f"{run} and {runs[0]} have different ragdolls. Train both with the same "
                "character, height_m, damping, self_collision, control_hz and physics_hz."
            )
    joined = _joined(skills, [run.resolve().name for run in runs])
    ends = last_phases(joined.table.motions, joined.settings.control_hz)
    write_brain(CompositeBrain(experts, joined.perception, ends, temperature), joined, path)
    copy_skin(runs[0], path.parent)
    return [motion.name for motion in joined.table.motions]


def _expert_of(run: Path) -> tuple[Expert, Skill]:
    behaviors = read_earlier_run(run).behaviors
    name = next(iter(behaviors), "")
    behavior = Tree.of(behaviors.get(name), str(RunFolder(run).configuration_path))
    if not behavior.plain_at(("skill",)):
        raise InputError(f"{run} trained an ML-Agents scene, not a skill. Leave it out.")
    store = CheckpointStore(RunFolder(run).behavior_dir(name), name)
    if (checkpoint := store.best() or store.latest()) is None:
        raise InputError(f"The run in {run} has no checkpoint yet. Train on with --resume.")
    brain, skill = stored_brain(checkpoint)
    if skill.settings.task != "imitate" or skill.table.axes or skill.settings.heightmap:
        raise InputError(
            f"{run} is not a run of one clip, and a composite has no goals or heightmap to give "
            "it. Train that motion with configs/imitate.yaml and one --clip."
        )
    at_rest = Practice.privileged_at_rest(len(skill.kinematics.feet))
    critic = _stored_critic(checkpoint, len(brain.normaliser.mean) + len(at_rest))
    signals = behavior.find(("reward_signals",)) or Tree({}, behavior.origin)
    best = BEST_VALUE * validate(signals, RewardSignals).extrinsic.strength
    return Expert(brain, critic, at_rest, best), skill


@reads_a_checkpoint
def _stored_critic(checkpoint: Checkpoint, inputs: int) -> torch.nn.Sequential:
    critic = perceptron(inputs, checkpoint.state["layer_sizes"], 1, torch.Generator(), 1.0)
    critic.load_state_dict(checkpoint.group("critic"))
    return critic


def _ragdoll_of(skill: Skill) -> tuple[object, int, int]:
    """All that the physics knows. Each brain keeps to its own torque limits."""
    limits = {"bodies": {"__all__": {"joint": {"torque_limit_nm"}}}}
    rates = skill.settings.control_hz, skill.settings.physics_hz
    return skill.character.model_dump(exclude=limits), *rates


def _joined(skills: Sequence[Skill], run_names: list[str]) -> Skill:
    motions = [skill.table.motions[0] for skill in skills]
    if len({motion.name for motion in motions}) < len(motions):
        motions = [replace(m, name=name) for m, name in zip(motions, run_names, strict=True)]
    strongest = max(skills, key=lambda skill: skill.settings.strength or 0.0)
    adapts = any(skill.settings.timing == "adaptive" for skill in skills)
    changes = {
        "task": "composite",
        "motions": [skill.settings.motions[0] for skill in skills],
        "timing": "adaptive" if adapts else "fixed",
        "episode_seconds": _SCORED_SECONDS,
        "terrain": None,
        "loose_props": 0,
    }
    return Skill(
        strongest.settings.model_copy(update=changes),
        strongest.character,
        MotionTable((Axis("clip", 0.0, len(motions) - 1.0, len(motions)),), tuple(motions)),
        bindings=tuple(next(iter(skill.bindings), None) for skill in skills),
        source_frames=tuple(next(iter(skill.source_frames), None) for skill in skills),
    )
