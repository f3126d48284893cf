"""Starts a policy from another brain's network."""

from pathlib import Path

import torch

from animation.errors import InputError, blaming_the_input
from trainer.brain.card import BrainCard, describe
from trainer.evaluation.brain_file import BrainFile
from trainer.training.learner import Learner

# How many samples the other brain's input statistics count for, so that they shift gently.
_STATISTICS_WEIGHT = 200_000


def warm_start(learner: Learner, path: Path) -> None:
    """Inputs are matched by name. One that the other brain lacks starts with no influence."""
    with blaming_the_input(f"{path} is damaged. Write it again with 'footwork export RUN'."):
        _take_over(learner, path)


@torch.no_grad()
def _take_over(learner: Learner, path: Path) -> None:
    file, brain, settings = BrainFile(path), learner.brain_on_cpu(), learner.skill.settings
    card, weights = describe(brain, settings.control_hz, settings.physics_hz), file.weights()
    way_out = (
        "Match it in the config, or leave out --initialize-from and the config's own "
        "initialize_from or init_path."
    )
    if file.card.targets != card.targets:
        raise InputError(f"{path} drives other joints, of '{file.card.character.name}'. {way_out}")
    if file.settings.actions != settings.actions:
        raise InputError(f"{path} has skill.actions: {file.settings.actions}. {way_out}")
    their_choices, choices = (
        each.coach and each.coach.choices for each in (file.settings, settings)
    )
    if their_choices != choices:
        raise InputError(f"{path} and this run differ in skill.coach, or its choices. {way_out}")
    if "actor.0.weight" not in weights:
        raise InputError(f"{path} is a composite of several networks. Start from one of its runs.")
    sizes = file.layer_sizes()
    if sizes != learner.behavior.network_settings.layer_sizes():
        raise InputError(f"{path} has network_settings.hidden_units: {sizes}. {way_out}")

    # A heightmap comes first among the features, and has no columns in the first layer.
    own_map, their_map = (_map_size(each) for each in (card, file.card))
    actor = brain.actor.state_dict()
    first_layer = torch.zeros_like(actor["0.weight"])
    theirs = {(span.name, span.size): span.offset for span in file.card.features}
    for span in card.features[bool(own_map) :]:
        if (offset := theirs.get((span.name, span.size))) is not None:
            source = slice(offset, offset + span.size)
            place = slice(span.offset, span.offset + span.size)
            columns = weights["actor.0.weight"].narrow(1, offset - their_map, span.size)
            first_layer.narrow(1, span.offset - own_map, span.size).copy_(columns)
            mean, scale = weights["normaliser.mean"][source], weights["normaliser.scale"][source]
            brain.normaliser.adopt(place, mean, scale, _STATISTICS_WEIGHT)
    same_map = card.heightmap == file.card.heightmap
    actor |= {name: weights[f"actor.{name}"] for name in actor if same_map or name.count(".") == 1}
    # Only one of the two may have an output for the pace. A new one starts at the clip's own.
    for name in list(actor)[-2:]:
        own = torch.zeros_like(brain.actor.state_dict()[name])
        own[: len(actor[name])] = actor[name][: len(own)]
        actor[name] = own
    brain.actor.load_state_dict(actor | {"0.weight": first_layer})
    learner.brain.load_state_dict(brain.state_dict())
    learner.accept_loaded_weights()
    learner.let_critic_catch_up()


def _map_size(card: BrainCard) -> int:
    return sum(span.size for span in card.features if span.name == "heightmap")
