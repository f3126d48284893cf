"""The scorecard against the same figures worked out from the record alone."""

import json
from dataclasses import replace

import numpy as np
import pytest
import torch
from PIL import Image
from scipy.spatial.transform import Rotation

from animation.motions.motion import MotionTable
from tests.made_skills import acrobat, skill
from trainer.brain.brain import Brain
from trainer.bundled import EXPORTS
from trainer.cli.main import main
from trainer.evaluation.episodes import run_episodes
from trainer.evaluation.figures import all_figures, core_figures, survivors
from trainer.evaluation.scoring import score_brain

WALK = EXPORTS / "walk" / "brain.onnx"


def coast(world):
    return world.seen.reference.joint_target.T, world.seen.next_memory


@pytest.fixture(scope="module")
def scored(tmp_path_factory):
    path = tmp_path_factory.mktemp("record") / "walk.npz"
    return score_brain(WALK, episodes=6, seconds=16, seed=1, record=path), dict(np.load(path))


def test_the_record_has_its_documented_arrays(scored):
    _, record = scored
    assert record["dt"] == pytest.approx(1 / 30) and record["body_names"][0] == "pelvis"
    assert record["body_pos"].shape == record["ref_body_pos"].shape == (6, 480, 15, 3)
    assert record["body_quat"].shape == (6, 480, 15, 4)
    assert record["alive"].shape == (6, 480) and record["goal"].shape == (6, 480, 3)


def test_pose_error_is_what_the_record_shows(scored):
    scorecard, record = scored
    own, reference = (record[k] - record[k][:, :, :1] for k in ("body_pos", "ref_body_pos"))
    error_cm = 100 * np.sqrt(np.square(own - reference).sum(axis=-1).mean(axis=-1))
    assert scorecard["pose_error_cm"] == pytest.approx(error_cm[record["alive"]].mean(), rel=0.03)


def test_foot_slip_is_near_what_the_recorded_soles_do(scored):
    scorecard, record = scored
    corners = np.array([[x, y, -0.075] for x in (-0.065, 0.175) for y in (-0.0475, 0.0475)])
    feet = [list(record["body_names"]).index(name) for name in ("left_foot", "right_foot")]
    turn = Rotation.from_quat(record["body_quat"][:, :, feet].reshape(-1, 4), scalar_first=True)
    points = np.stack([turn.apply(corner) for corner in corners], axis=1).reshape(6, 480, 2, 4, 3)
    points += record["body_pos"][:, :, feet, None]
    down = (points[:, 1:, ..., 2] < 0) & (points[:, :-1, ..., 2] < 0)
    speed_cm_s = 3000 * np.linalg.norm(np.diff(points[..., :2], axis=1), axis=-1)
    # The scorecard also counts the instant of landing, so it is the larger of the two.
    assert 0.2 * scorecard["foot_slip_cm_s"] < speed_cm_s[down].mean() < scorecard["foot_slip_cm_s"]


def test_every_counted_success_is_an_arrival_in_the_record(scored):
    scorecard, record = scored
    distance = np.linalg.norm((record["goal"] - record["body_pos"][:, :, 0])[..., :2], axis=-1)
    arrivals = (distance <= 0.5).sum()
    assert (
        arrivals
        == np.diff(record["goal"], axis=1).any(axis=-1).sum() + (distance[:, -1] <= 0.5).sum()
    )
    assert 6 <= scorecard["attempts"] * scorecard["success"] <= arrivals


def test_a_seed_repeats_and_another_differs():
    first, again, other = (score_brain(WALK, 3, 2.0, seed) for seed in (5, 5, 6))
    assert first == again and first["pose_error_cm"] != other["pose_error_cm"]


def test_after_a_fall_the_last_state_repeats(tmp_path):
    options = {"record": tmp_path / "r.npz", "sheet": tmp_path / "s.png"}
    scorecard = score_brain(WALK, 4, 10.0, push_newtons=3000.0, **options)
    assert scorecard["survival"] == scorecard["success"] == 0.0
    record = np.load(tmp_path / "r.npz")
    assert record["alive"].shape == (4, 300)
    for episode, alive in enumerate(record["alive"]):
        end = alive.sum()
        assert 0 < end < 300 and not alive[end:].any()
        for key in ("body_pos", "body_quat", "ref_body_pos", "goal"):
            assert np.ptp(record[key][episode, end:], axis=0).max() < 1e-6
    assert np.asarray(Image.open(tmp_path / "s.png")).std() > 10


def test_keeping_ones_feet_is_not_enough_to_survive():
    played = run_episodes(skill(), coast, 3, 0.6, 0, "mujoco", 0.0)
    assert survivors(played, 1 / 30).all()
    played = replace(
        played, body_pos=played.body_pos.clone(), pose_error_m=played.pose_error_m.clone()
    )
    played.body_pos[1, :, 0, :2] *= 0.7  # covers too little ground
    played.pose_error_m[2] = 0.125
    assert survivors(played, 1 / 30).tolist() == [True, False, False]


def test_a_clip_that_cannot_be_held_ends_the_episode_without_a_fall():
    walk = skill()
    motion = walk.table.motions[0]
    cut = {name: getattr(motion, name)[:13] for name in ("root_pos", "root_quat", "joint_pos")}
    once = replace(walk, table=MotionTable((), (replace(motion, loops=False, **cut),)))
    played = run_episodes(once, coast, 2, 5.0, 0, "mujoco", 0.0)
    figures = core_figures(played, 1 / 30)
    assert figures["survival"] == 1.0 and figures["success"] is None
    assert figures["seconds_upright"] == pytest.approx(once.table.motions[0].seconds, abs=0.07)
    assert torch.equal(played.body_pos[:, 20], played.body_pos[:, -1])


def test_the_command_prints_one_json_object(capsys):
    assert main(["eval", "exports/balance", "--episodes", "2", "--seconds", "1", "--json"]) == 0
    scorecard = json.loads(capsys.readouterr().out)
    assert (scorecard["episodes"], scorecard["seconds"], scorecard["survival"]) == (2, 1, 1.0)
    assert scorecard["success"] is None and scorecard["gait"] is None


def test_the_pace_on_the_scorecard_is_the_one_that_the_brain_set():
    flip = acrobat()
    brain = Brain(flip.perception, [4], "residual", torch.Generator())
    action = torch.zeros(2, brain.action_size)
    action[:, -1] = torch.tensor([-0.5, 9.0])
    played = run_episodes(flip, lambda w: brain.respond(w.seen, action), 2, 0.3, 0, "mujoco", 0.0)
    assert all_figures(played, flip)["pace"] == {"mean": 1.1, "low": 0.8, "high": 1.4}
