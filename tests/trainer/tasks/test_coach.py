"""A coach over the shipped dribbler, and its games, judged again from the recorded ball."""

from types import SimpleNamespace

import numpy as np
import pytest
import torch

from animation.errors import InputError
from tests.made_skills import shipped, tiny_config, world_of
from trainer.config.skill import SkillSettings
from trainer.evaluation.brain_file import BrainFile
from trainer.evaluation.episodes import run_episodes
from trainer.tasks.coaching import bring_in_player
from trainer.tasks.practice import Outcome
from trainer.tasks.skill import load_skill
from trainer.training import run as training
from trainer.training.run import train
from trainer.training.saving import Record, make_checkpoint

FORWARD, LEFT, RIGHT = torch.eye(3)
PLAYER = "coach={skills_from: exports/dribble, choices: [dribble_right, dribble_left]}"


def coached(task, **settings):
    settings = {"coach": {"skills_from": "exports/dribble"}} | settings
    skill = load_skill(SkillSettings(task=f"basketball_{task}", **settings))
    coach = skill.make_brain([4])
    bring_in_player(coach, skill.settings)
    return skill, coach


def play(task, orders, count, seconds):
    skill, coach = coached(task)
    return run_episodes(
        skill, lambda w: coach.respond(w.seen, orders(w)), count, seconds, 2, "mujoco", 0.0
    )


def pursuing(world):
    """Turns towards the first goal."""
    facing, apart = world.seen.facing, (world.seen.cue.goals[:3] - world.seen.state.pos[0])[:2]
    bearing = torch.atan2(facing[0] * apart[1] - facing[1] * apart[0], (facing * apart).sum(0))
    return torch.stack([torch.full_like(bearing, 0.15), bearing, -bearing], dim=1)


def from_goal(played):
    return (played.props[:, :, 0, :2] - played.goals[:, :, :2]).numpy()


def test_heading_succeeds_just_where_the_ball_came_within_half_a_metre():
    played = play("heading", pursuing, 12, 6.0)
    apart_m = np.linalg.norm(from_goal(played), axis=2)
    assert (apart_m[:, 0] > 1.0).all() and played.attempts.count_nonzero() == 12
    assert 0 < (won := played.attempts.sum(dim=1) > 0).sum() < 12
    assert won.tolist() == (apart_m.min(axis=1) < 0.5).tolist()


def test_circling_takes_half_a_lap_on_the_circle():
    def leftwards(world):
        world.task.state["goals"][:] = torch.tensor(circles).T
        return LEFT.expand(2, 3)

    circles = [[0.0, 0.0, 0.0, 3.0]] * 2
    path = play("circling", leftwards, 2, 6.0).props[0, 30:, 0, :2].double().numpy()
    fit = np.linalg.lstsq(np.c_[2 * path, np.ones(len(path))], (path**2).sum(axis=1))[0]
    radius_m = np.linalg.norm(path - fit[:2], axis=1).mean()
    circles = [[*fit[:2], 0.0, radius_m + off_m] for off_m in (0.0, 1.5)]
    played = play("circling", leftwards, 2, 6.0)
    assert played.attempts.sum(dim=1).tolist() == [1, -1]
    x, y = from_goal(played)[0, 1 : played.attempts[0].argmax() + 1].T
    since = np.flatnonzero([True, *(abs(np.hypot(x, y) - radius_m) > 0.75)])[-1]
    assert np.ptp(np.unwrap(np.arctan2(y, x))[since:]) == pytest.approx(np.pi, abs=0.15)


@pytest.mark.parametrize(
    ("off_m", "from_m", "rising_m_s", "verdict"),
    [(0.05, 3.3, 0, 1), (0.5, 3.3, 0, -1), (0.05, 2.9, 2, -1)],
)
def test_a_basket_falls_through_the_hoop_where_the_goal_is(off_m, from_m, rising_m_s, verdict):
    def dropped_over_the_hoop(world):
        if world.task.state["clock_s"][0] < 0.04:
            ball, goals = torch.zeros(1, 13), world.task.state["goals"][:, 0]
            goals[:], world.task.state["touched"][:] = torch.tensor([0.6, 0.8, 0, -0.6, -0.8, 0]), 1
            ball[0, :3], ball[0, 2] = goals[:3] + off_m * goals[3:], from_m
            ball[0, 3], ball[0, 9] = 1.0, rising_m_s
            world.task.state["ball_before"] = ball[:, :3].T.clone()
            world.engine.place_prop(torch.arange(1), 0, ball)
        return FORWARD[None]

    played = play("scoring", dropped_over_the_hoop, 1, 1.0)
    assert played.attempts.sum() == verdict and played.attempts[0, :20].any()
    hoop, goals = played.props[0, -1, 1], played.goals[0, -1]
    assert hoop[:3].tolist() == pytest.approx([*goals[:2].tolist(), 3.05])
    yaw = 2 * torch.atan2(hoop[6], hoop[3])
    assert [yaw.cos(), yaw.sin()] == pytest.approx((-goals[:2] / goals[:2].norm()).tolist(), 1e-4)


def test_a_coach_learns_resumes_and_exports_with_its_player_unchanged(tmp_path):
    def run(steps, **flags):
        sizes = "hyperparameters.buffer_size=32", "hyperparameters.batch_size=16"
        changes = PLAYER, *sizes, f"max_steps={steps}"
        config = tiny_config(tmp_path, *changes, recipe="basketball_heading", **flags)
        summary = train(config, last_exam=False)
        return summary["samples"], BrainFile(config.checkpoint_settings.run_path / "Coach.onnx")

    assert run(192)[0] == 32 * 6
    samples, file = run(384, resume=True)
    weights = file.weights()
    assert samples == 384 and len(weights["actor.4.bias"]) == 2 and weights["actor.4.bias"].any()
    for name, own in shipped("dribble").weights().items():
        assert torch.equal(weights[f"player.{name}"], own)

    coach, world = file.skill.make_brain([32, 16]), world_of(file.skill, 8)
    coach.load_state_dict(weights, strict=False)
    (order,) = (span.offset for span in file.card.memory if span.name == "order")
    for _ in range(5):
        outputs = file(world.inputs, world.memory)
        torch.testing.assert_close(outputs, coach.act(world.seen), rtol=0, atol=2e-3)
        assert set(outputs[1][:, order].tolist()) <= {1.0, 2.0}
        world.step(*outputs)
        world.look()


def test_a_coach_that_was_stopped_while_cloning_keeps_its_player(tmp_path, monkeypatch):
    def prepared(checkpoint):
        config = tiny_config(tmp_path, PLAYER, recipe="basketball_heading", resume=True)
        store = SimpleNamespace(latest=lambda: checkpoint)
        return training._prepare(config, config.behaviors["Coach"], store, "mujoco", None)

    monkeypatch.setattr(training, "to_onnx", lambda *_: b"")
    stopped = make_checkpoint(prepared(None)[0], Record(cloning_was_cut_short=True))
    learner, _, is_blank = prepared(stopped)
    player = learner.brain.player.state_dict()
    assert is_blank
    for name, own in shipped("dribble").weights().items():
        assert torch.equal(player[name], own)


def test_choices_that_the_teacher_cannot_use_cost_no_earlier_run(tmp_path, monkeypatch):
    monkeypatch.setattr(training, "to_onnx", lambda *_: b"")
    (earlier := tmp_path / "ppo" / "Coach.onnx").parent.mkdir()
    earlier.touch()
    changes = PLAYER, "pretrain={steps: 1}"
    with pytest.raises(InputError, match="and a shot among"):
        train(tiny_config(tmp_path, *changes, recipe="basketball_scoring", force=True))
    assert earlier.exists()


def test_steps_held_together_stop_counting_when_the_episode_ends():
    def step(reward, failed, idle):
        flags = (torch.tensor(each).bool() for each in (failed, [0, 0, 0], idle))
        reward = torch.tensor(reward)
        return Outcome(reward, reward[:, None], *flags, reward, reward)

    both = step([1.0, 2.0, 3.0], [0, 1, 0], [0, 0, 1]).then(step([10.0] * 3, [1, 0, 0], [0, 1, 0]))
    assert both.reward.tolist() == [11.0, 2.0, 3.0]
    assert (both.failed.tolist(), both.idle.tolist()) == ([True, True, False], [False, False, True])


@pytest.mark.parametrize(
    ("task", "settings", "words"),
    [
        ("heading", {"coach": {"skills_from": "exports/walk"}}, "trained with task: chase"),
        ("heading", {"physics_hz": 90}, "skill.physics_hz from its player"),
        ("throwing", {}, "picks a ball up"),
        ("scoring", {"coach": {"skills_from": "dribble", "choices": ["shot"]}}, "no skill 'shot'"),
    ],
)
def test_a_coach_that_does_not_suit_its_player_is_refused(task, settings, words):
    with pytest.raises(InputError, match=words):
        coached(task, **settings)
