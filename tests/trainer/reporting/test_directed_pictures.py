"""Sheets, reports and baked files of the shipped brains that a game directs."""

import functools
from dataclasses import replace

import numpy as np
import pytest
import torch

from animation.errors import InputError
from tests.made_skills import shipped
from trainer.bundled import EXPORTS
from trainer.config.skill import Target
from trainer.evaluation.baking import bake_brain
from trainer.evaluation.highlights import highlights
from trainer.evaluation.scenery import scenery_of
from trainer.evaluation.showing import clip_index, keeping_to, play_clip
from trainer.reporting.advice import Standing
from trainer.reporting.faults import Faults
from trainer.reporting.places import clip_profiles
from trainer.reporting.replay import episodes_to_show, replay
from trainer.reporting.trial import run_trial
from trainer.tasks.hero_moves import GET_UP_BACK
from trainer.tasks.hero_steering import DOWN_S, MOVE


@functools.cache
def trial_of(name, seconds):
    return run_trial(shipped(name), "scoring", 1, seconds, 0, 0.0)


def changed(trial, **columns):
    return replace(trial, episodes=replace(trial.episodes, **columns))


def test_a_throws_sheet_ends_with_the_ball_in_the_target():
    trial = trial_of("throw", 2.0)
    ball, *_, target = scenery_of(trial.episodes, trial.skill, 0).things
    first, *_, last = highlights(trial.episodes, trial.skill)[1]
    apart_m = np.linalg.norm(ball.pos - target.pos, axis=1)
    assert apart_m[first] > 2.0 and apart_m[last] < 0.3 and target.shapes[0].radius_m == 0.2
    (episode,) = replay(trial, episodes_to_show(trial), None)["episodes"]
    assert "hit" in episode["captions"] and not episode["hasGoal"]
    assert [each.name for each in clip_profiles(trial)] == ["throw"]


def test_a_courses_sheet_shows_an_obstacle_and_a_fall_is_placed_on_the_course():
    trial = trial_of("terrain_mixed", 4.0)
    steps = highlights(trial.episodes, trial.skill)[0]
    first_m, last_m = trial.episodes.body_pos[0, steps[[0, -1]], 0, 0].numpy()
    edges_m = trial.episodes.terrain.courses[0].top_corners_m()[..., 0]
    assert ((edges_m > first_m) & (edges_m < last_m)).any() and last_m - first_m < 3.0
    fell = torch.arange(trial.alive.shape[1])[None] > 100
    fallen = changed(trial, fell=fell, alive=~fell)
    (advice,) = Faults(fallen, clip_profiles(fallen), [], Target(), Standing(0, 1)).falls()
    assert f"after {trial.episodes.body_pos[0, -1, 0, 0]:.1f} of the course's 15" in advice.because


def test_a_heros_fall_is_put_down_to_its_move_and_lying_there_is_no_error():
    trial = trial_of("hero", 0.4)
    command, error_m = torch.zeros_like(trial.episodes.command), torch.zeros(1, 12)
    command[0, 3:8, MOVE] = 1.0
    command[0, 8:, MOVE], command[0, 8:, DOWN_S], error_m[0, 8:] = GET_UP_BACK, 0.1, 1.0
    lying = changed(trial, command=command, pose_error_m=error_m)
    captions = scenery_of(lying.episodes, lying.skill, 0).captions
    assert captions == ("",) * 3 + ("jump",) * 5 + ("knocked down",) * 4
    assert all(np.nanmax(each.pose_error_cm) == 0.0 for each in clip_profiles(lying))
    fell = command[..., DOWN_S] > 0.0
    profiles = clip_profiles(changed(lying, fell=fell, alive=~fell))
    assert {each.name: len(each.fall_phases) for each in profiles} == {"the gait": 0, "jump": 1}
    with pytest.raises(InputError, match="Leave out --clip"):
        clip_index(trial.skill, "jump")


def test_a_selector_keeps_to_the_skill_that_is_named(tmp_path):
    file = shipped("selector")
    seconds = file.skill.table.motions[1].seconds + 0.3
    played = play_clip(file, 0, seconds, 0, 0.0, keeping_to(file.skill, "1"))
    assert set(scenery_of(played, file.skill, 0).captions[1:]) == {"strike"}
    with pytest.raises(InputError, match="with --clip"):
        bake_brain(EXPORTS / "selector" / "brain.onnx", tmp_path / "a.bvh", loop=True)
