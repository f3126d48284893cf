"""The coach's teacher, steering a point that runs and turns as a dribbler does."""

from types import SimpleNamespace as Stub

import numpy as np
import pytest
import torch

from animation.errors import InputError
from trainer.config.skill_tasks import Coach
from trainer.tasks.play_steering import ToHoop
from trainer.training.run_up import RunUp

SKILLS = ("dribble_forward", "dribble_left", "dribble_right", "layup")
STEP_S, STEPS_A_BOUNCE = 1 / 30, 20


def teacher(orders):
    steering = ToHoop.__new__(ToHoop)
    steering.skills, steering.orders, steering.turns_rad_s = SKILLS, orders, [0.0, 1.1, -1.1, 0.0]
    steering.motions = [Stub(root_pos=np.array([[0, 0, 1], [4 / 3, 0, 1]]), seconds=2 / 3)]
    return RunUp(Stub(perception=Stub(steering=steering), settings=Stub(coach=Coach())))


def test_from_anywhere_it_shoots_facing_the_hoop_and_from_before_the_board():
    apart_m, bearing = torch.cartesian_prod(torch.arange(2.0, 8.1), torch.arange(0, 6.2, 0.3)).T
    hoop = apart_m * torch.stack([bearing.cos(), bearing.sin(), 0 * bearing])
    goals, place = torch.cat([hoop, -hoop / apart_m]), torch.zeros_like(hoop)
    heading, turn, running = 0 * apart_m, 0 * apart_m, apart_m > 0
    advise = teacher([0, 1, 2, 3])
    for step in range(400):
        facing = torch.stack([heading.cos(), heading.sin()])
        seen = Stub(
            cue=Stub(goals=goals),
            state=Stub(pos=place[None]),
            facing=facing,
            reference=Stub(turn_rad_s=turn),
        )
        choice = advise(seen).argmax(dim=1)
        running &= (choice != 3) | (step % STEPS_A_BOUNCE > 0)
        turn = turn.lerp(torch.tensor([0.0, 1.1, -1.1, 0.0])[choice], STEP_S / 0.35)
        heading += running * turn * STEP_S
        place[:2] += running * facing * 2.0 * STEP_S
    left_m = (hoop - place).norm(dim=0)
    towards = (hoop - place) / left_m
    assert not running.any() and (left_m - 4.4).abs().max() < 0.75
    assert (towards[:2] * facing).sum(dim=0).min() > np.cos(0.2)
    assert ((towards * hoop).sum(dim=0) > 0).float().mean() > 0.95


def test_choices_with_no_shot_are_refused():
    with pytest.raises(InputError, match="and a shot among"):
        teacher([0, 1, 2])
