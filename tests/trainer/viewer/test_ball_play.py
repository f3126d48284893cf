"""A player and its ball in the viewer and in pictures. The reference's targets drive it."""

import functools
from dataclasses import replace

import numpy as np
import pytest
import torch

from animation.errors import InputError
from animation.filming.film import Film
from animation.geometry import quaternions as quat
from animation.handling.events import find_touches, frames_of
from env_bridge.court import RIM_HEIGHT_M
from tests.trainer.viewer.test_playground import ALONG_Y, follow, play
from tests.trainer.viewer.watcher import Watcher, wait_until
from trainer.config.skill import SkillSettings
from trainer.evaluation.episodes import run_episodes
from trainer.evaluation.filming import take_of
from trainer.evaluation.showing import drill_of
from trainer.reporting.places import clip_profiles
from trainer.reporting.replay import episodes_to_show, replay
from trainer.reporting.trial import Trial
from trainer.tasks import plays
from trainer.tasks.skill import load_skill
from trainer.viewer import ball_tour, ball_watch, playground, telling
from trainer.viewer.brain_view import BrainView
from trainer.viewer.playground import Playground


@functools.cache
def dribbler():
    motions = ["dribble", "dribble_left"]
    settings = {"task": "basketball", "physics_hz": 120, "strength": 2}
    return load_skill(SkillSettings(character="player", motions=motions, **settings))


@functools.cache
def game(name, **changes):
    settings = dribbler().settings.model_copy(update={"task": f"basketball_{name}", **changes})
    return replace(dribbler(), settings=settings)


@functools.cache
def catcher():
    """Its catch is the moment of a dribble in which the rising ball meets the hand."""
    table = dribbler().table
    meets = find_touches(table.motions[1])[0].first
    catch = replace(frames_of(table.motions[1], slice(meets - 4, meets + 8)), name="catch")
    return replace(dribbler(), table=replace(table, motions=(*table.motions, catch)))


def ball_from_root(played):
    root, ball_m = played.frame.bodies[0, 0], played.frame.props[0, 0, :3]
    return quat.rotate(quat.from_yaw(-quat.yaw(root[3:])), ball_m - root[:3] * [1, 1, 0])


def test_a_lost_ball_is_counted_and_put_back(monkeypatch):
    monkeypatch.setattr(ball_watch, "_LOST_AFTER_S", 0.1)
    monkeypatch.setattr(ball_watch, "_OVER_S", 0.25)
    played = Playground(dribbler(), follow, 1, 0)
    played.goals.hold(played.goals.declared[0], 0)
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


def test_left_alone_it_shows_each_skill_in_turn(monkeypatch):
    monkeypatch.setattr(ball_tour, "_DRIBBLE_S", 0.08)
    played, asked, x_m = Playground(catcher(), follow, 1, 0), [], []
    for _ in range(7):
        played.step()
        asked.append(played.goal("skill").item())
        x_m.append(played.bodies[0, 0, 0])
    assert asked == [0, 0, 0, 1, 1, 1, 2] and telling.doing(played) == "Catch"
    assert np.sign(np.diff(x_m)).tolist() == [1] * 5 + [-1]  # only the catch starts afresh


def test_a_pass_comes_to_where_an_idle_character_stands_and_restarts_a_busy_one():
    played = Playground(catcher(), follow, 1, 0)
    play(played, 0.2)
    played.serve(*played.tour.catches)
    start_m, served_m = played.bodies[0, 0, :3].copy(), ball_from_root(played)
    assert telling.doing(played) == "Catch"
    play(played, 0.4)
    stands_m = played.bodies[0, 0, :3].copy()
    assert np.linalg.norm(stands_m - start_m) > 0.2
    played.serve(*played.tour.catches)
    np.testing.assert_allclose(played.bodies[0, 0, :3], stands_m)
    np.testing.assert_allclose(ball_from_root(played), served_m, atol=0.06)


def test_keys_pass_the_ball_and_bring_it_back(show):
    played = Playground(catcher(), follow, 1, 0)
    _, link = show(lambda server: BrainView(server, "ball", played, None), frame_s=0.0)
    with Watcher(link) as tab:
        tab.hold("KeyT")
        wait_until(lambda: "Catch" in tab.html())
        before = played.frame
        tab.set("Ball", "Ball back")
        wait_until(lambda: played.frame is not before)
    assert played.goal("skill") == 2


def test_the_hoop_goes_to_a_held_position_and_faces_the_start():
    played = Playground(game("scoring"), follow, 1, 0)
    played.goals.hold(played.goals.declared[0], np.array([0.0, 6.0, 0.0]))
    for act in (played.step, played.restart):
        act()
        pose = played.frame.props[0, 1]
        np.testing.assert_allclose(pose[:3], [0, 6, RIM_HEIGHT_M], atol=1e-5)
        assert quat.yaw(pose[3:]) == pytest.approx(-np.pi / 2, abs=0.01)
    assert not played.sticks


def test_a_game_runs_out_of_time_unless_the_user_sets_its_goal(monkeypatch):
    monkeypatch.setattr(plays, "_LINGER_S", 0.0)
    monkeypatch.setattr(playground, "_HOLDING_S", 0.0)
    played = Playground(game("heading", episode_seconds=0.1), follow, 1, 0)
    first_m = played.goal("target")
    play(played, 0.2)
    assert "0 of 1 made" in telling.record(played) and (played.goal("target") != first_m).any()
    played.goals.hold(played.goals.declared[0], np.array([9.0, 0.0, 0.0]))
    play(played, 0.3)
    assert played.attempts == 1


def test_a_fall_fails_a_games_attempt():
    played = Playground(game("heading"), follow, 1, 0)
    played.meddling.shove(0, 0, np.zeros(3), np.array([0.0, 0.0, -1.0]), weights=20.0)
    play(played, 0.8)
    assert (played.falls, played.attempts) == (1, 1)


def test_the_circle_is_drawn_at_its_radius(show):
    skill = game("circling")
    episodes = run_episodes(skill, follow, 1, 0.1, 0, "mujoco", 0.0)
    *centre_m, radius_m = episodes.goals[0, 0].tolist()
    dashes_m = take_of(episodes, skill, 0).scenery.things[-1].at(0).centre_m
    np.testing.assert_allclose(np.linalg.norm(dashes_m - centre_m, axis=1), radius_m, atol=0.01)
    played = Playground(skill, follow, 1, 0)
    view, link = show(lambda server: BrainView(server, "ball", played, None), frame_s=0.0)
    with Watcher(link) as tab:
        tab.set("Radius", 4.5)
        dashes, centre_m = view._scenery._goals._dashes.node, played.goal("centre")

        def radii_m():
            return np.linalg.norm(dashes.batched_positions - view.stage.staged(centre_m), axis=1)

        wait_until(lambda: np.allclose(radii_m(), 4.5, atol=0.01))


def test_a_report_tells_a_move_from_the_dribble():
    episodes = run_episodes(catcher(), follow, 3, 0.2, 0, "mujoco", 0.0)
    profiles = clip_profiles(Trial(catcher(), episodes, "scoring"))
    assert [(each.name, each.episodes) for each in profiles] == [("the gait", 2), ("catch", 1)]


def test_pictures_show_the_rim_from_the_front_and_the_references_ball():
    skill = game("scoring")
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
