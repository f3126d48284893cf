"""Small characters, skills and runs that several test files share."""

import functools

import torch

from animation.characters.description import Character
from trainer.bundled import CONFIGS, EXPORTS
from trainer.config.loading import load_config
from trainer.config.skill import SkillSettings
from trainer.evaluation.brain_file import BrainFile
from trainer.tasks.skill import load_skill
from trainer.tasks.stage import build_stage
from trainer.tasks.world import World
from trainer.training.run import train

# A run of a few updates, of 32 characters each.
TINY = (
    "hyperparameters.buffer_size=256",
    "hyperparameters.batch_size=128",
    "time_horizon=8",
    "network_settings.hidden_units=[32,16]",
    "episode_seconds=1",
    "pretrain=false",
    "target=false",
    "max_steps=1024",
    "env_settings.attach=false",
)


@functools.cache
def skill(task="imitate", motion="walk"):
    return load_skill(SkillSettings(task=task, motions=[motion]))


@functools.cache
def acrobat():
    """The built-in backflip, as imitate.yaml takes it."""
    (behavior,) = load_config(CONFIGS / "imitate.yaml", clip=["backflip"]).behaviors.values()
    return load_skill(behavior.skill)


@functools.cache
def shipped(name):
    """A brain of exports/. Its skill costs far less to open than to make."""
    return BrainFile(EXPORTS / name / "brain.onnx")


def world_of(own, count, seed=0, scoring=True, anywhere=False):
    world = World(own, build_stage(own, "mujoco", count, seed, scoring), seed, 0.0, scoring)
    world.start(torch.arange(count), anywhere)
    world.look()
    return world


def tiny_config(results_dir, *assignments, recipe="balance", **flags):
    flags = {"seed": 3, "results_dir": str(results_dir)} | flags
    return load_config(CONFIGS / f"{recipe}.yaml", *TINY, *assignments, **flags)


def tiny_run(results_dir, *assignments, minutes=None, **options):
    config = tiny_config(results_dir, *assignments, **options)
    return train(config, minutes), config.checkpoint_settings.run_path


def stool():
    """Four hinged legs with turned frames, listed breadth first: unlike the humanoid in all."""
    corners = {"fl": (0.2, 0.15), "fr": (0.2, -0.15), "bl": (-0.2, 0.15), "br": (-0.2, -0.15)}
    bone = {"kind": "capsule", "from_m": (0, 0, 0), "to_m": (0, 0, -0.15), "radius_m": 0.02}
    hinge = {
        "kind": "hinge",
        "axis": (0, 1, 0),
        "range_deg": [(-60, 60)],
        "stiffness_nm_rad": 100,
        "damping_nms_rad": 5,
        "torque_limit_nm": 30,
    }
    leg = {"mass_kg": 0.5, "shapes": [bone], "joint": hinge}
    seat = {"name": "seat", "mass_kg": 5, "shapes": [{"kind": "box", "size_m": (0.5, 0.4, 0.05)}]}
    turned = (0.96, 0, 0, 0.28)
    thighs = [
        leg | {"name": name, "parent": "seat", "position_m": (*at, 0), "rotation": turned}
        for name, at in corners.items()
    ]
    shins = [
        leg | {"name": f"{name}_shin", "parent": name, "position_m": (0, 0, -0.17)}
        for name in corners
    ]
    feet = [shin["name"] for shin in shins]
    return Character.model_validate(
        {"name": "stool", "bodies": [seat, *thighs, *shins], "feet": feet}
    )
