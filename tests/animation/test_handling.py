"""A fitted clip is one that a real ball and rigid hands can perform."""

import numpy as np
import pytest

from animation.characters.kinematics import Kinematics
from animation.characters.loading import load_character
from animation.clip_options import ClipOptions
from animation.clips import retarget_clip
from animation.errors import InputError
from animation.handling.ball import FreeBall
from animation.handling.fitting import fit_ball
from animation.handling.palms import Palms
from trainer.brain.ball_baking import bake_ball

BALL, PLAYER = FreeBall(), load_character("player").with_drives(2.0, 0.5)
PALMS = Palms(Kinematics(PLAYER), BALL.radius_m)


def fitted(data_dir, file, apex_m=None, **options):
    clip = retarget_clip(data_dir / "ballplay_m/motions" / file, PLAYER, ClipOptions(**options))
    motion = fit_ball(PALMS, clip.motion, BALL, apex_m).motion
    push = np.diff(motion.ball.position_m, 2, axis=0) * motion.fps**2 + [0.0, 0.0, 9.81]
    return motion, push


def test_a_captured_dribble_flies_and_bounces_for_real_and_is_not_dragged(data_dir):
    options = {"loop": True, "start_s": 0.13, "end_s": 1.03, "speed": 1.15}
    motion, push = fitted(data_dir, "run/013_018pickle_run2_3.pt", **options)
    in_hand, height_m = motion.ball.touching.any(axis=1), motion.ball.position_m[:, 2]
    assert abs(push[~in_hand[1:-1]][:-1]).max() < 0.1
    assert np.linalg.norm(push[:, :2], axis=1).max() < 18 and push[:, 2].max() < 0.1
    rise, fall = np.diff(height_m)[[0, -1]] * motion.fps + np.array([1, -1]) * 4.905 / motion.fps
    assert rise / -fall == pytest.approx(BALL.restitution, abs=0.01)
    pose = PALMS.kinematics.forward(motion.root_pos, motion.root_quat, motion.joint_pos)
    off_m = PALMS.in_world(*pose)[0][:, 1] - motion.ball.position_m
    assert np.linalg.norm(off_m, axis=1)[in_hand].max() < 0.03


def test_a_throw_can_be_raised_and_nothing_else_can(data_dir):
    motion, push = fitted(data_dir, "layup/031_015pickle_layup_001_001.pt", 3.55, loop=False)
    assert motion.ball.position_m[:, 2].max() == pytest.approx(3.55, abs=0.03)
    assert abs(push[np.flatnonzero(motion.ball.touching[:, 1])[-1] :]).max() < 0.1
    with pytest.raises(InputError, match="does not end with a throw"):
        fitted(data_dir, "catch/003_008pickle_catch_012.pt", 3.0, loop=False)


def test_a_throw_is_not_held_to_a_ball_that_stops_with_its_clip(data_dir):
    motion, _ = fitted(data_dir, "pass/004_016pickle_pass_001.pt", loop=False)
    baked = bake_ball(motion, PALMS, BALL)
    assert baked["after_release_s"][-1] < 0.75 and baked["matters"][-1] == 0.0
    assert baked["matters"][baked["after_release_s"] < 0.4].all()
