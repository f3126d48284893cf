"""Runs of the tasks that have a scene of their own."""

from dataclasses import replace

import pytest
import torch

from tests.made_skills import shipped, tiny_config, world_of
from trainer.bundled import EXPORTS
from trainer.training.learner import Learner
from trainer.training.saving import Record, make_checkpoint, restore
from trainer.training.warm_start import warm_start


def learner_of(name, tmp_path, *changes):
    (behavior,) = tiny_config(tmp_path, *changes, recipe=name).behaviors.values()
    return Learner(shipped(name).skill, behavior, seed=3)


@pytest.mark.parametrize("name", ["terrain_stairs", "throw", "strike", "selector", "hero"])
def test_a_run_carries_on_from_its_checkpoint_bit_for_bit(name, tmp_path):
    first, second = learner_of(name, tmp_path), learner_of(name, tmp_path)
    for _ in range(4):
        first.improve()
    saved = make_checkpoint(first, Record())
    restore(second, replace(saved, tensors={k: v.clone() for k, v in saved.tensors.items()}))
    for learner in (first, second):
        for _ in range(2):
            learner.improve()
    assert torch.equal(*(each.ppo.optimisers["policy"].values for each in (first, second)))


def test_on_level_ground_a_terrain_brain_starts_out_as_the_brain_that_it_came_from(tmp_path):
    learner = learner_of("terrain_mixed", tmp_path, "network_settings.hidden_units=[192,128]")
    warm_start(learner, EXPORTS / "heading" / "brain.onnx")
    flat = shipped("heading")
    world = world_of(flat.skill, 8)
    world.start(torch.arange(8), True, torch.tensor([[3.0], [0.0]]).repeat(1, 8))
    world.task.state["goals"][:] = torch.tensor([[1.0], [0.0], [0.0], [3.0]])
    world.look()
    learner.skill.perception.steering._plans_steps, plans = False, True
    try:
        heights = torch.zeros(8, learner.skill.perception.heightmap.size)
        targets, _ = learner.brain(torch.cat([world.inputs, heights], dim=1), world.memory)
    finally:
        learner.skill.perception.steering._plans_steps = plans
    torch.testing.assert_close(targets, flat(world.inputs, world.memory)[0], rtol=0, atol=1e-3)


def test_a_terrain_brain_hands_its_convolutions_to_a_harder_course(tmp_path):
    learner = learner_of("terrain_beam", tmp_path, "network_settings.hidden_units=[192,128]")
    warm_start(learner, EXPORTS / "terrain_beam" / "brain.onnx")
    file, world = shipped("terrain_beam"), learner.practice.world
    with torch.no_grad():
        targets, _ = learner.brain.act(world.seen)
    torch.testing.assert_close(targets, file(world.inputs, world.memory)[0], rtol=0, atol=1e-3)
    assert learner.brain.actor[0].joining.weight.abs().max() > 0.01
