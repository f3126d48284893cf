"""Starts a policy from another brain's network."""

from pathlib import Path

import torch

from animation.errors import InputError
from trainer.brain.card import describe
from trainer.evaluation.brain_file import BrainFile
from trainer.training.learner import Learner

# How many samples the other brain's input statistics count for, so that they shift gently.
_STATISTICS_WEIGHT = 200_000


@torch.no_grad()
def warm_start(learner: Learner, path: Path) -> None:
    """Inputs are matched by name. One that the other brain lacks starts with no influence."""
    file, brain, settings = BrainFile(path), learner.brain, learner.skill.settings
    card, weights = describe(brain, settings.control_hz, settings.physics_hz), file.weights()
    way_out = "Match it in the config, or leave out --initialize-from."
    if file.card.targets != card.targets:
        raise InputError(f"{path} drives other joints, of '{file.card.character.name}'. {way_out}")
    if file.skill.settings.actions != settings.actions:
        raise InputError(f"{path} has skill.actions: {file.skill.settings.actions}. {way_out}")
    sizes = [len(bias) for name, bias in weights.items() if name.endswith(".bias")][:-1]
    if sizes != learner.behavior.network_settings.layer_sizes():
        raise InputError(f"{path} has network_settings.hidden_units: {sizes}. {way_out}")

    first_layer = torch.zeros_like(brain.actor.state_dict()["0.weight"])
    theirs = {(span.name, span.size): span.offset for span in file.card.features}
    for span in card.features:
        if (offset := theirs.get((span.name, span.size))) is not None:
            source = slice(offset, offset + span.size)
            place = slice(span.offset, span.offset + span.size)
            first_layer[:, place] = weights["actor.0.weight"][:, source]
            mean, scale = weights["normaliser.mean"][source], weights["normaliser.scale"][source]
            brain.normaliser.adopt(place, mean, scale, _STATISTICS_WEIGHT)
    actor = {name: weights[f"actor.{name}"] for name in brain.actor.state_dict()}
    # Only one of the two may have an output for the pace. A new one starts at the clip's own.
    for name in list(actor)[-2:]:
        own = torch.zeros_like(brain.actor.state_dict()[name])
        own[: len(actor[name])] = actor[name][: len(own)]
        actor[name] = own
    brain.actor.load_state_dict(actor | {"0.weight": first_layer})
    learner.accept_loaded_weights()
    learner.let_critic_catch_up()
