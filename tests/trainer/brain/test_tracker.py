"""The tracker goes only by what a robot can sense."""

import numpy as np
import pytest
import torch

from animation.errors import InputError
from animation.geometry import quaternions as quat
from tests.made_skills import world_of
from trainer.config.skill import SkillSettings
from trainer.tasks.skill import load_skill
from trainer.tasks.stage import build_stage


@pytest.fixture
def walking(data_offline):
    rates = {"control_hz": 50, "physics_hz": 100, "scoring_physics_hz": 1000}
    skill = load_skill(SkillSettings(character="g1", motions=["walk"], senses="onboard", **rates))
    brain, generator = skill.make_brain([16]), torch.Generator().manual_seed(0)
    for weights in brain.actor.parameters():
        weights.data.normal_(0.0, 0.05, generator=generator)
    return skill, brain.requires_grad_(False), world_of(skill, 4, scoring=False, anywhere=True)


def test_it_is_blind_to_place_and_speed_but_not_to_spin_or_its_last_targets(walking):
    _, brain, world = walking
    targets, memory = brain(world.inputs, world.memory)
    assert torch.equal(memory[:, -29:], targets)

    def change(fields, memory=world.memory):
        bodies = world.inputs.reshape(4, -1, 13).clone()
        bodies[..., fields] += 0.7
        return (brain(bodies.flatten(1), memory)[0] - targets).abs().max()

    assert change([0, 1, 2, 7, 8, 9]) < 1e-4
    assert change([10]) > 1e-3
    assert change([], torch.cat([world.memory[:, :-29], targets + 0.1], dim=1)) > 1e-3


def test_the_coming_frames_are_the_motions_own(walking):
    skill, brain, world = walking
    sensed, (motion,) = brain.sense(world.seen), skill.table.motions
    torso = skill.kinematics.names.index("torso_link")
    for row, steps in enumerate((1, 2, 4, 8)):
        pose = motion.sample(world.seen.phase.double().numpy() * motion.seconds + steps / 50)
        np.testing.assert_allclose(sensed.future_joint_pos[row].T, pose[2], atol=0.02)
        wanted = skill.kinematics.forward(*pose)[1][:, torso]
        apart = quat.multiply(sensed.future_anchor_quat[row].T.numpy(), quat.inverse(wanted))
        assert abs(quat.to_rotvec(apart)).max() < 0.02


def test_it_is_scored_at_its_own_step_and_needs_hinges(walking):
    rates = [build_stage(walking[0], "mujoco", 1, 0, each).physics_hz for each in (False, True)]
    assert rates == [100, 1000]
    with pytest.raises(InputError, match="has ball joints"):
        load_skill(SkillSettings(motions=["walk"], senses="onboard")).make_brain([4])
