"""The shipped hero, played as a game plays it."""

from dataclasses import replace

import numpy as np
import pytest
import torch

from tests.made_skills import shipped, world_of
from trainer.evaluation.episodes import run_episodes
from trainer.tasks.hero_moves import build_hero_table
from trainer.tasks.hero_steering import DOWN_S, MOVE

SPEEDS_M_S = torch.tensor([0.0, 1.4, 3.0]).repeat(2)
PRESS_STEP = 75


@pytest.fixture(scope="module")
def pressed():
    """Standing, walking and running along +X; the first three jump, and the others strike."""
    file = shipped("hero")
    scene = {"terrain": None, "loose_props": 0}
    own = replace(file.skill, settings=file.skill.settings.model_copy(update=scene))
    world, steps = world_of(own, 6), []
    for step in range(195):
        goals = world.task.state["goals"].zero_()
        goals[0], goals[3] = 1.0, SPEEDS_M_S
        goals[4, :3] = goals[5, 3:] = float(step == PRESS_STEP)
        world.look()
        assert not world.fell.any()
        steps.append((world.seen.command[MOVE], world.seen.state.pos, world.on_ground))
        world.step(*file(world.inputs, world.memory))
    return [torch.stack(each).numpy() for each in zip(*steps, strict=True)]


def test_one_press_makes_one_move_that_suits_the_speed_and_comes_soon(pressed):
    moves, names = pressed[0].astype(int), ["", *shipped("hero").card.moves]
    wanted = ["jump", "jump", "leap", "strike", "strike_walking", "strike_running"]
    for column, name in zip(moves.T, wanted, strict=True):
        (begin,) = np.flatnonzero((column[1:] > 0) & (column[:-1] == 0)) + 1
        assert names[column[begin]].split("_off")[0] == name and column[-1] == 0
        assert PRESS_STEP <= begin <= PRESS_STEP + (30 if name == "jump" else 18)


def test_its_jumps_leave_the_ground_and_its_blows_reach_out(pressed):
    _, bodies, on_ground = pressed
    aloft = ~on_ground.any(axis=1)
    for character in range(3):
        longest = max(map(len, "".join(np.where(aloft[:, character], "^", " ")).split()))
        assert longest >= 8  # steps; a running stride has 5
    reach_m = bodies[:, 14, 0] - bodies[:, 0, 0]
    assert (reach_m[PRESS_STEP:, 3:].max(axis=0) > 0.55).all()
    assert (reach_m[:PRESS_STEP, 3:].max(axis=0) < 0.45).all()


def test_it_stands_still_or_keeps_its_speed_afterwards(pressed):
    roots = pressed[1][:, 0, 0]
    np.testing.assert_allclose(
        roots[-1] - roots[-31], SPEEDS_M_S, rtol=0.3, atol=0.08
    )  # along X, and it veers


def test_a_knock_down_floors_it_and_success_means_on_its_feet_within_6_s():
    file = shipped("hero")

    def act(world):
        targets, memory = file(world.inputs, world.memory)
        down = world.task.state["felled"] & (torch.arange(16) < 3)
        return targets.masked_fill(down[:, None], 0.0), memory  # three never try to get up

    played = run_episodes(file.skill, act, 16, 15.1, 2, "mujoco", 0.0)
    results, standing = played.attempts.sum(dim=1), ~played.fell[:, -1]
    assert (results[:3][standing[:3]] == -1).all() and (results[3:] == 1).sum() >= 10
    for episode in (results == 1).nonzero()[:, 0]:
        height_m = played.body_pos[episode, :, 0, 2] - played.level_m[episode]
        down = int((played.command[episode, :, DOWN_S] > 0).nonzero()[0])
        shoves = (played.push_n[episode, : down + 1].norm(dim=1) > 0).float().diff().gt(0)
        shove, judged = int(shoves.nonzero()[-1]), int(played.attempts[episode].argmax())
        assert height_m[down:judged].min() < 0.3 and height_m[judged - 14 : judged].min() > 0.6
        assert judged - shove <= 30 * 6.5 + 1


def test_each_move_on_the_run_begins_and_ends_in_the_gait_that_it_leaves():
    own = shipped("hero").skill
    gaits, moves = own.table.motions[2:40:5], own.table.moves
    given = [gaits[3], gaits[6], moves[0], moves[1], moves[3], *moves[-2:]]
    for move in build_hero_table(given, own.character).moves:
        if "_off_" in move.name:
            gait = gaits[3 if "walking" in move.name else 6]
            pose = gait.joint_pos[0 if move.name.endswith("left") else gait.frame_count // 2]
            np.testing.assert_allclose(move.joint_pos[[0, -1]], [pose, pose], atol=0.12)
