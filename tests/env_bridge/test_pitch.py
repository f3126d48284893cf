"""The wall and the goal in the embedded engine, against closed forms."""

import numpy as np
import torch

from animation.characters.mass import GRAVITY_M_S2
from env_bridge.court import ball_prop
from env_bridge.editor.court import is_court
from env_bridge.pitch import MIDDLE_M, pitch_prop
from tests.env_bridge.test_ball import BALL, R, court, state, track

SPOT_M = np.array([5.0, 3.0, 0.0])


def shots(*aims, seconds=0.2):
    """Each is at its point, from the spot, after 0.05 s, and then flies level at 20 m/s."""
    lead_m, up_m_s = np.array([1.0, 0.0, GRAVITY_M_S2 * 0.05**2 / 2]), 0.05 * GRAVITY_M_S2
    balls = [state(SPOT_M + aim - lead_m, (20, 0, up_m_s)) for aim in aims]
    engine = court(balls, more=(pitch_prop(),))
    pose = [SPOT_M[0] + MIDDLE_M, SPOT_M[1], 0, 0, 0, 0, 1, *[0] * 6]
    engine.place_prop(torch.arange(len(aims)), 1, torch.tensor([pose] * len(aims)).float())
    last = track(engine, seconds)[:, -1]
    return last[:, :3] - SPOT_M, last[:, 7:10]


def test_a_ball_rebounds_from_a_player_a_post_and_the_bar_and_passes_what_it_misses():
    player, face_m = (9.15 - R, 0.25, 1.2), 18.0 - 0.12 - R
    post, bar = (face_m, -3.72, 1.0), (face_m, 1.0, 2.5)
    misses = [(9.15, 1.01 + R, 1.2), (9.15, 0.25, 1.82 + R), (face_m, 3.8 + R, 1.0)]
    position, velocity = shots(player, post, bar, *misses)
    np.testing.assert_allclose(velocity[:, 0], [-8, -13, -13, 20, 20, 20], atol=0.05)
    np.testing.assert_allclose(position[0, 0], player[0] - 8 * 0.15, atol=0.01)


def test_the_net_keeps_a_ball_that_just_clears_the_frame():
    position, velocity = shots((18.0, 3.65 - R, 1.0), (18.0, 0.0, 2.43 - R), seconds=0.5)
    assert ((position[:, 0] > 18.5) & (position[:, 0] < 19.6)).all()
    assert np.abs(velocity[:, 0]).max() < 1.5


def test_no_editor_is_given_a_scene_with_them():
    assert is_court([ball_prop(BALL)]) and not is_court([ball_prop(BALL), pitch_prop()])
