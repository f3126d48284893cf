"""The shipped free kick, judged from the ball's own recorded path, and shown."""

import functools

import numpy as np
import pytest
import torch

from animation.filming.film import Film
from tests.trainer.viewer.test_playground import play
from trainer.bundled import EXPORTS
from trainer.evaluation.brain_file import BrainFile
from trainer.evaluation.episodes import run_episodes
from trainer.evaluation.filming import take_of
from trainer.evaluation.flights import kick_figures
from trainer.tasks.free_kick import scored_round_the_wall
from trainer.viewer import telling
from trainer.viewer.playground import Playground


@functools.cache
def shipped():
    return BrainFile(EXPORTS / "free_kick" / "brain.onnx")


@functools.cache
def attempts():
    skill = shipped().skill
    return run_episodes(
        skill, shipped().control, 16, skill.settings.episode_seconds, 5, "mujoco", 0
    )


def test_the_verdicts_are_those_of_the_balls_paths():
    played, goals = attempts(), []
    for index, states in enumerate(played.props.double().numpy()):
        # The pitch faces the kicker, and its origin is 14.5 m from the spot.
        x, y, z = (states[:, 0, :3] - states[0, 1, :3] + [14.5, 0.0, 0.0]).T
        told = 1.0 if played.goals[index, 0, 0] == 0.0 else -1.0
        at_wall, at_goal = np.argmax(x > 9.3), np.argmax(x > 18.11)
        is_in = at_goal and abs(y[at_goal]) < 3.66 and z[at_goal] < 2.44
        if not (is_in and -told * y[at_wall] > 1.11):
            goals.append(False)
            continue
        rising = states[:, 0, 9] > 0.0
        first = np.argmax(rising)
        last = first + np.argmax(~rising[first:-1] & rising[first + 1 :])
        chord_y = np.interp(x[first:last], x[[first, last]], y[[first, last]])
        bow_m = (told * (chord_y - y[first:last])).max()
        assert bow_m == pytest.approx(played.outcome["bow_m"][index].item(), abs=0.04)
        goals.append(bow_m >= 0.15)
    figures = kick_figures(played, shipped().skill)
    assert figures["scored_round_the_wall"] == pytest.approx(np.mean(goals), abs=0.07)
    assert any(goals[::2]) and any(goals[1::2])


def test_a_ball_over_the_wall_by_its_wrong_end_or_wide_of_the_goal_does_not_count():
    # Y and Z at the wall, and at the goal. The last is told to bend right.
    paths = [(-1.5, 1, -2, 1), (-0.5, 2.2, -2, 1), (1.5, 1, 2, 1), (-1.5, 1, -3.8, 1)]
    paths += [(-1.5, 1, -2, 2.7), (1.5, 1, 2, 1)]
    task, places = shipped().skill.make_task(6, scoring=True), torch.tensor(paths).T
    task.state |= {"side": torch.tensor([1.0] * 5 + [-1.0]), "reliable": torch.ones(6)}
    for x_m, across in ((9.0, places[:2]), (9.5, places[:2]), (18, places[2:]), (19, places[2:])):
        task.follow(torch.cat([torch.full([1, 6], float(x_m)), across]))
    task.state["bow_m"][:] = 0.14
    assert not scored_round_the_wall(task.state).any() and not task.kicked_well().any()
    task.state["bow_m"][:] = 0.16
    assert scored_round_the_wall(task.state).tolist() == [True, False, False, False, False, True]


def test_the_viewer_takes_it_each_way_in_turn_or_as_the_user_says():
    played = Playground(shipped().skill, shipped().control, 1, 0)
    play(played, 2.3)
    assert telling.doing(played) == "Curling left" and played.kick.trail_m[-1, 1] < -0.5
    play(played, 2.7)
    assert telling.doing(played) == "Curling right" and played.attempts == 1
    assert not len(played.kick.trail_m)
    played.goals.hold(played.goals.declared[0], 0)
    played.restart()
    assert telling.doing(played) == "Curling left"


def test_a_film_looks_past_the_kicker_at_the_whole_goal():
    skill = shipped().skill
    take = take_of(attempts(), skill, 1, ghost=True)
    lens = Film(skill.character, take, (320, 180), 10).camera.lens(0)
    points_m = np.array([[0.0, 0.0, 0.0], [19.3, 3.66, 2.44], [19.3, -3.66, 2.44]])
    kicker, left, right = pixels = lens.pixels(lens.seen(points_m))
    assert ((pixels > 0) & (pixels < [320, 180])).all() and left[0] < kicker[0] < right[0]
    assert take.scenery.captions[0] == "curling right"
