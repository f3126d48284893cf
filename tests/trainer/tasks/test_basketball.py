"""A player's drills, judged again from where the ball was recorded."""

import numpy as np
import pytest
import torch

from animation.errors import InputError
from tests.made_skills import shipped
from trainer.evaluation.episodes import run_episodes
from trainer.evaluation.figures import all_figures

STEP_S, GRAVITY_M_S2 = 1 / 30, 9.81


def play(drills, count, controller=None, seconds=10.1):
    file = shipped("dribble")
    skill = file.skill.in_scene(None, drills=drills)
    controller = controller or (lambda world: file(world.inputs, world.memory))
    return run_episodes(skill, controller, count, seconds, 5, "mujoco", 0.0), skill


@pytest.fixture(scope="module")
def dribbled():
    return play(["dribble_forward", "dribble_left", "dribble_right"], 6)


def test_each_dribble_bounces_the_ball_beside_the_player_and_turns_its_own_way(dribbled):
    played, skill = dribbled
    by_drill = all_figures(played, skill, gaits=1)["success_by_drill"]
    assert by_drill == {"dribble_forward": 1.0, "dribble_left": 1.0, "dribble_right": 1.0}
    ball, root = played.props[:, :, 0].numpy(), played.body_pos[:, :, 0].numpy()
    bounces = ((ball[:, :-1, 9] < -1) & (ball[:, 1:, 9] > 1) & (ball[:, 1:, 2] < 0.4)).sum(axis=1)
    assert (bounces >= 12).all()
    assert np.linalg.norm((ball[..., :3] - root)[..., :2], axis=2).max() < 1.0
    strides = np.diff(root[:, ::20, :2], axis=1)
    course = np.unwrap(np.arctan2(strides[..., 1], strides[..., 0]))
    forward, left, right = (course[:, -1] - course[:, 0]).reshape(-1, 3).T
    assert (abs(forward) < 1).all() and (left > 4).all() and (right < -4).all()


def test_away_from_hands_and_floor_only_gravity_moves_the_ball(dribbled):
    played, _ = dribbled
    ball = played.props[:, :, 0]
    clear = (played.body_pos - ball[:, :, None, :3]).norm(dim=3).amin(dim=2) > 0.33
    clear &= ball[..., 2] > 0.3
    change = ball[..., 7:10].diff(dim=1)[clear[:, 1:] & clear[:, :-1]]
    assert len(change) > 30
    expected = torch.tensor([0.0, 0.0, -GRAVITY_M_S2 * STEP_S])
    assert ((change - expected).abs().amax(dim=1) < 1e-3).float().mean() > 0.95


def test_a_player_that_ignores_the_order_to_turn_fails_the_drill():
    def straight_on(world):
        inputs = world.inputs.clone()
        inputs[:, world.perception.input_layout["bodies"]] = 0.0
        return shipped("dribble")(inputs, world.memory)

    played, _ = play(["dribble_left"], 2, straight_on)
    assert not played.fell.any() and played.attempts.sum(dim=1).tolist() == [-1, -1]


def test_a_ball_that_is_taken_away_fails_the_drill():
    def robbed(world):
        clock_s, ball = world.task.state["clock_s"][0], world.props[:, 0].clone()
        if 9.5 < clock_s < 9.55:
            ball[:, 1] += 2.0
            world.engine.place_prop(torch.arange(len(ball)), 0, ball)
        return shipped("dribble")(world.inputs, world.memory)

    played, _ = play(["dribble_forward"], 1, robbed)
    assert played.attempts.sum() == -1


def test_a_drill_that_has_no_time_to_finish_fails():
    assert play(["dribble_forward"], 2, seconds=1.0)[0].attempts.sum(dim=1).tolist() == [-1, -1]


def test_an_unknown_drill_is_refused_with_the_nearest_name():
    with pytest.raises(InputError, match=r"no drill 'dribble_lef'.*dribble_left"):
        play(["dribble_lef"], 1)
    with pytest.raises(InputError, match="Leave out --drill"):
        shipped("walk").skill.in_scene(None, drills=["shot"])
