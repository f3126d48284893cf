"""The heightmap, the reference's fit to it, and the network's branch for it."""

import math
from dataclasses import replace

import numpy as np
import pytest
import torch

from animation.geometry import quaternions as quat
from tests.made_skills import shipped, world_of
from trainer.learning.mirror import Mirror, weight_mirror
from trainer.learning.networks import Normaliser, perceptron
from trainer.learning.optimiser import Optimiser


def seen_over(name, height_at, phases, command):
    """The reference's own poses at the origin, facing +X, over ground of `height_at(x, y)`."""
    own, count = shipped(name).skill, len(phases)
    flat = replace(own, settings=own.settings.model_copy(update={"terrain": None}))
    world, phases = world_of(flat, count), torch.tensor(phases)
    world.start(torch.arange(count), True, torch.tensor(command)[:, None].repeat(1, count), phases)
    world.look()
    grid = own.perception.heightmap
    inputs = world.inputs.clone()
    inputs[:, -grid.size :] = torch.tensor(height_at(*grid.grid_m)).float()
    return own.perception(inputs, world.memory)


def test_a_plane_reads_as_its_own_slope_and_height():
    seen = seen_over("hero", lambda x, y: 0.1 + 0.17 * x - 0.08 * y, [0.0], [0.0] * 5)
    assert seen.cue.ground.slope[:, 0].tolist() == pytest.approx([0.17, -0.08], abs=1e-4)
    assert seen.cue.ground.level_m.item() == pytest.approx(0.1, abs=1e-4)


def test_a_gap_is_shown_as_a_hole_and_does_not_pull_the_body_down():
    phases = np.linspace(0, 0.95, 12).tolist()
    seen = seen_over("terrain_mixed", lambda x, _: -5.0 * (abs(x) < 0.35), phases, [3.0, 0.0])
    assert seen.footing.level_m.abs().max() < 1e-3 and seen.footing.lift_m.max() < 1e-3
    in_gap = np.abs(shipped("terrain_mixed").skill.perception.heightmap.along_m) < 0.35
    assert ((seen.footing.relief_m[:, 0, 0] < -0.3).numpy() == in_gap).all()


def test_the_foot_that_lands_on_a_step_is_posed_on_top_of_it():
    own = shipped("terrain_stairs").skill
    seen = seen_over("terrain_stairs", lambda x, _: 0.15 * (x > 0.05), [0.04], [1.2, 0.0])
    plain = own.perception.reference.at(seen.phase, seen.command)
    heights = []
    for pose in (plain, seen.reference):
        joints = own.perception.body.coordinates(pose.joint_quat)[:, 0].double().numpy()
        root_quat = quat.unit(pose.root_quat[:, 0].double().numpy())
        heights.append(own.kinematics.forward(np.zeros(3), root_quat, joints)[0])
    moved = (heights[1] - heights[0])[own.kinematics.feet]
    np.testing.assert_allclose(moved, [[0, 0, 0.15], [0, 0, 0]], atol=0.015)


def test_a_swinging_foot_rises_over_a_wall_before_it_gets_there():
    def wall(x, _):
        return 0.2 * ((x > 0.05) & (x < 0.25))

    seen = seen_over("terrain_stairs", wall, [0.2], [1.2, 0.0])  # the right foot swings
    assert seen.state.pos[6 + 2, 0, 0] < 0.05
    assert seen.footing.lift_m[1, 0] > 0.2


@pytest.mark.parametrize("name", ["terrain_beam", "hero"])
def test_a_brain_with_a_heightmap_acts_alike_at_any_place_height_and_heading(name):
    file, count = shipped(name), 16
    world = world_of(file.skill, count, anywhere=True)
    yaw, shift = 2.1, np.array([3.0, -7.0, 4.0])
    turn, inputs, memory = quat.from_yaw(yaw), world.inputs.double().numpy(), world.memory.clone()
    bodies = inputs[:, :195].reshape(count, 15, 13).copy()
    for start in (0, 7, 10):
        bodies[..., start : start + 3] = quat.rotate(turn, bodies[..., start : start + 3])
    bodies[..., :3] += shift
    bodies[..., 3:7] = quat.multiply(turn, bodies[..., 3:7])
    size = file.skill.perception.heightmap.size
    way, rest = quat.rotate(turn, inputs[:, 195:198]), inputs[:, 198:-size]
    moved = np.hstack([bodies.reshape(count, -1), way, rest, inputs[:, -size:] + shift[2]])
    cosine, sine = math.cos(yaw), math.sin(yaw)
    memory[:, 1:3] = memory[:, 1:3] @ torch.tensor([[cosine, sine], [-sine, cosine]])
    here, there = file(world.inputs, world.memory), file(torch.tensor(moved).float(), memory)
    torch.testing.assert_close(there[0], here[0], rtol=0, atol=2e-3)


@pytest.mark.parametrize("shape", [(43, 1), (13, 19), (8, 3), (3, 4)])
def test_tied_convolutions_give_a_mirrored_map_the_mirrored_answer(shape):
    generator, (rows, columns) = torch.Generator().manual_seed(1), shape
    network = perceptron(rows * columns + 2, [6, 4], 2, generator, 1.0, shape)
    network[0].joining.weight.data.normal_(generator=generator)
    swap = Mirror.of([1], [1, 0])
    grid = Mirror.of([1] * rows) * Mirror.of([1], range(columns)[::-1])
    Optimiser(network).tie(weight_mirror(network, grid + swap, swap))
    heights, rest = torch.randn(5, *shape, generator=generator), torch.randn(5, 2)
    answer = network(torch.cat([heights.flatten(1), rest], dim=1))
    image = network(torch.cat([heights.flip(2).flatten(1), rest.flip(1)], dim=1))
    torch.testing.assert_close(image, answer.flip(1), rtol=0, atol=1e-4)
    assert (network(torch.cat([0 * heights.flatten(1), rest], dim=1)) - answer).abs().max() > 0.01


def test_the_normaliser_leaves_a_map_at_its_own_scale():
    normaliser, values = Normaliser(3, unscaled=2), 1.0 + 0.1 * torch.randn(500, 3)
    normaliser.update(values)
    assert torch.equal(normaliser(values)[:, :2], values[:, :2])
    assert normaliser(values)[:, 2].std() == pytest.approx(1.0, abs=0.02)
