"""A brain with no goals, for a body of many parts on four feet."""

import torch

from trainer.brain.brain import Brain
from trainer.config.skill import SkillSettings
from trainer.evaluation.brain_file import write_brain
from trainer.tasks.skill import load_skill


def write_standing_dragon(folder):
    """Untrained, it holds the reference's pose. Returns `folder`."""
    own = load_skill(SkillSettings(character="dragon", motions=["stand"], timing="adaptive"))
    brain = Brain(own.perception, [16], "residual", torch.Generator().manual_seed(0))
    write_brain(brain, own, folder / "brain.onnx")
    return folder
