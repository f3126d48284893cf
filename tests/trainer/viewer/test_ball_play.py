"""A player and its ball in the viewer and in pictures. The reference's targets drive it."""

import functools

import numpy as np
import pytest
import torch

from animation.errors import InputError
from animation.filming.film import Film
from animation.geometry import quaternions as quat
from env_bridge.court import RIM_HEIGHT_M, hoop_prop
from tests.trainer.viewer.test_playground import ALONG_Y, follow, play
from trainer.config.skill import SkillSettings
from trainer.evaluation import scenery
from trainer.evaluation.episodes import run_episodes
from trainer.evaluation.filming import take_of
from trainer.evaluation.showing import drill_of
from trainer.reporting.replay import episodes_to_show, replay
from trainer.reporting.trial import Trial
from trainer.tasks import stage
from trainer.tasks.skill import load_skill
from trainer.viewer import ball_watch, playground, telling
from trainer.viewer.playground import Playground


@functools.cache
def dribbler():
    motions = ["dribble", "dribble_left"]
    settings = {"task": "basketball", "physics_hz": 120, "strength": 2}
    return load_skill(SkillSettings(character="player", motions=motions, **settings))


@pytest.fixture
def with_hoop(monkeypatch):
    props = (*stage.props_of(dribbler()), hoop_prop())
    for module in (stage, playground, scenery):
        monkeypatch.setattr(module, "props_of", lambda *_: props)


def test_a_lost_ball_is_counted_and_put_back(monkeypatch):
    monkeypatch.setattr(ball_watch, "_LOST_AFTER_S", 0.1)
    monkeypatch.setattr(ball_watch, "_OVER_S", 0.25)
    played = Playground(dribbler(), follow, 1, 0)
    first_m = played.frame.props[0, 0, :3].copy()
    np.testing.assert_allclose(played.frame.ghost[-1, :3], first_m, atol=0.03)
    away = torch.tensor([[5.0, 5, 1, 1, *[0] * 9]])
    played.world.engine.place_prop(torch.tensor([0]), 0, away)
    play(played, 0.2)
    assert telling.doing(played) == "Ball lost"
    play(played, 0.1)
    assert "1 ball lost" in telling.record(played) and telling.doing(played) == "Dribble forward"
    np.testing.assert_allclose(played.frame.props[0, 0, :3], first_m, atol=0.03)


def test_a_chosen_skill_outlasts_a_restart_and_a_thrown_ball_is_another():
    played = Playground(dribbler(), follow, 1, 0)
    played.goals.hold(played.goals.declared[0], 1)
    played.restart()
    played.meddling.throw(played.world.engine, played.bodies, ALONG_Y)
    play(played, 0.1)
    assert played.world.props[0, 1, 8] > 3.0 and abs(played.world.props[0, 0, 8]) < 1.5
    play(played, 0.4)
    assert telling.doing(played) == "Dribble left"


def test_the_hoop_goes_to_a_held_position_and_faces_the_character(with_hoop):
    played = Playground(dribbler(), follow, 1, 0)
    played.goals.hold(played.goals.declared[1], np.array([0.0, 6.0, 0.0]))
    played.restart()
    pose = played.frame.props[0, 1]
    np.testing.assert_allclose(pose[:3], [0, 6, RIM_HEIGHT_M], atol=1e-5)
    assert quat.yaw(pose[3:]) == pytest.approx(-np.pi / 2, abs=0.05)


def test_pictures_show_the_rim_from_the_front_and_the_references_ball(with_hoop):
    skill = dribbler()
    episodes = run_episodes(skill, follow, 1, 0.2, 0, "mujoco", 0.0)
    take = take_of(episodes, skill, 0, ghost=True)
    (ball, hoop), (its_ball,) = take.scenery.things, take.reference_things
    np.testing.assert_allclose(its_ball.pos, ball.pos, atol=0.1)
    assert take.goals_m is None and take.scenery.captions[0] == "dribble forward"
    film = Film(skill.character, take, (480, 270), 30)
    lens, pixels = film.camera.lens(0), np.asarray(film.frame(0), int)
    column, row = lens.pixels(lens.seen(hoop.pos[0])).astype(int)
    red, green, _ = pixels[row - 8 : row + 8, column - 8 : column + 8].T
    assert (red > green + 60).sum() > 5
    trial = Trial(skill, episodes, "scoring")
    (shown,) = replay(trial, episodes_to_show(trial), None)["episodes"]
    assert [thing.get("isGhost") for thing in shown["things"]] == [None, None, True]
    assert shown["top"] > RIM_HEIGHT_M


def test_a_film_asks_for_a_drill_by_its_name():
    assert drill_of(dribbler(), "dribble_left")[0] == 1
    with pytest.raises(InputError, match="dribble_left"):
        drill_of(dribbler(), "dribble_lft")
