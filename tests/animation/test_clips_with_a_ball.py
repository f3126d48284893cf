"""The built-in dribble is written out, spoiled and read back. It is itself the right answer."""

from dataclasses import replace

import numpy as np
import pytest
from scipy.ndimage import gaussian_filter1d

from animation.clip_options import ClipOptions
from animation.clips import retarget_clip
from animation.errors import InputError
from tests.animation.made_dribbles import JOINTS, KINEMATICS, PLAYER, cycle, dribbling, write

HAND = JOINTS.index("RightHand")
ON_GROUND = [1.0, 1.0, 0.0]


@pytest.fixture
def read(tmp_path):
    def read(take, suffix=".bvh", **options):
        path = write(take, tmp_path / f"take{suffix}")
        return retarget_clip(path, PLAYER, ClipOptions(**{"ball": "Ball", "loop": False} | options))

    return read


def ball_errors_m(result, every=1):
    """[F]: from the true ball, both measured from the ground under the root."""
    motion, truth = result.motion, dribbling()
    frames = every * result.report.frames_used[0] + np.arange(motion.frame_count)
    true_m = (truth.ball_m - truth.body_m[:, 0] * ON_GROUND)[frames]
    return np.linalg.norm(motion.ball.position_m - motion.root_pos * ON_GROUND - true_m, axis=1)


def about_the_ball(result):
    return [warning for warning in result.report.warnings if "ball" in warning]


def shaken(spread_m):
    ball_m = dribbling().ball_m
    return replace(dribbling(), ball_m=np.random.default_rng(0).normal(ball_m, spread_m))


@pytest.mark.parametrize(("suffix", "every"), [(".bvh", 1), (".glb", 2)])
def test_a_sound_ball_is_kept_and_its_touches_are_inferred(read, suffix, every):
    truth = dribbling()
    result = read(truth.at(slice(None, None, every)), suffix)
    assert ball_errors_m(result, every).max() < 0.035 and not about_the_ball(result)
    left, right = result.motion.ball.touching.T > 0.5
    assert right[truth.in_hand].all() and not left.any()
    # The rising ball passes the fingertips up to 8 frames before it reaches the palm.
    soon = np.convolve(truth.in_hand, np.ones(10))[8:-1] > 0  # and a frame after
    assert not right[~soon].any()
    bounces_s = np.flatnonzero(truth.ball_m[:, 2] < 0.125) / truth.fps
    assert result.report.ball.bounces_s == pytest.approx(bounces_s, abs=0.01)


def test_a_dribble_on_the_spot_takes_its_ball_along(read):
    take = dribbling()
    step_m = (cycle().root_pos[-1] - cycle().root_pos[0]) / (cycle().frame_count - 1)
    travel_m = np.arange(len(take.ball_m))[:, None] * step_m
    result = read(
        replace(take, body_m=take.body_m - travel_m[:, None], ball_m=take.ball_m - travel_m)
    )
    assert result.motion.speed_m_s == pytest.approx(2.0, abs=0.1)
    assert ball_errors_m(result).max() < 0.035


REPAIRED = {
    "is missing in frames 27 to 37": lambda take: take.with_ball(slice(27, 38), np.nan),  # a bounce
    "is missing in frames 50 to 55": lambda take: take.with_ball(slice(50, 56), 0.0),
    "is frozen in frames 36 to 43": lambda take: take.with_ball(slice(36, 44), take.ball_m[35]),
    "jumps away in frame 40.": lambda take: take.with_ball(40, take.ball_m[40] + 0.4),
}


@pytest.mark.parametrize("said", REPAIRED)
def test_a_lost_ball_is_put_back_on_its_path(read, said):
    result = read(REPAIRED[said](dribbling()), start_s=0.1)  # frames are still the file's
    (warning,) = about_the_ball(result)
    assert said in warning
    assert ball_errors_m(result).max() < 0.035


def test_a_noisy_ball_is_smoothed_and_still_bounces_sharply(read):
    result = read(shaken(0.02))
    assert "jitters" in about_the_ball(result)[0]
    assert ball_errors_m(result).mean() < 0.02  # the noise alone averages 0.032
    assert result.report.ball.bounces_s == [0.5, 1.17]


def test_a_ball_inside_the_hand_is_moved_under_the_palm(read):
    take = dribbling()
    held = np.minimum(2.0 * gaussian_filter1d(take.in_hand * 1.0, 3.0), 1.0)[:, None]
    result = read(replace(take, ball_m=take.ball_m + held * (take.body_m[:, HAND] - take.ball_m)))
    assert "inside the right hand in frames 6 to 23" in about_the_ball(result)[0]
    motion = result.motion
    wrist_m = KINEMATICS.forward(motion.root_pos, motion.root_quat, motion.joint_pos)[0][:, HAND]
    from_wrist_m = (motion.ball.position_m - wrist_m)[take.in_hand]
    assert np.linalg.norm(from_wrist_m, axis=1).min() > 0.12 and from_wrist_m[:, 2].max() < 0.0
    assert ball_errors_m(result).mean() < 0.05


REFUSED = {
    r"missing from frame 30 \(0.50 s\) to frame 59 .* end_s: 0.483 or start_s: 1.000": (
        lambda take: take.with_ball(slice(30, 60), np.nan)
    ),
    "jumps 60 cm at frame 40 ": (
        lambda take: take.with_ball(slice(40, None), take.ball_m[40:] + np.array([0.0, 0.6, 0.0]))
    ),
    r"jitters by \d+ cm about frame \d+": lambda _: shaken(0.1),
    "never moves in frames 0 to 100": lambda take: take.with_ball(slice(None), 1.0),
    "has no position in frames 0 to 100": lambda take: take.with_ball(slice(None), np.nan),
    r"never touched. A hand comes nearest at frame \d+": (
        lambda take: replace(take, ball_m=take.ball_m - [0.0, 1.0, 0.0])
    ),
    "under the floor at frame (30|70) ": (
        lambda take: replace(take, ball_m=take.ball_m - [0.0, 0.0, 0.6])
    ),
}


@pytest.mark.parametrize("said", REFUSED, ids=lambda said: said[:12])
def test_what_cannot_be_repaired_is_refused_with_its_frame(read, said):
    with pytest.raises(InputError, match=said):
        read(REFUSED[said](dribbling()))


@pytest.mark.parametrize("cycles", [1.0, 2.5])
def test_a_steady_dribble_is_found_to_loop_once_a_bounce(read, cycles):
    result = read(dribbling(cycles), loop=None)
    assert result.motion.loops and result.motion.frame_count == cycle().frame_count
    assert ball_errors_m(result).max() < 0.035


def test_a_carried_ball_is_not_taken_for_a_dribble(read):
    take = dribbling()
    carried = replace(take, ball_m=take.body_m[:, HAND] + [0.08, 0.0, -0.13])
    assert not read(carried, loop=None).motion.loops


def test_a_loop_that_is_asked_for_is_cut_to_a_whole_bounce_or_refused(read):
    result = read(dribbling(), loop=True, end_s=1.1)
    assert result.motion.frame_count == cycle().frame_count
    assert any("whole number of bounces" in warning for warning in result.report.warnings)
    with pytest.raises(InputError, match="cannot loop: between frames 0 and 24"):
        read(dribbling(0.6), loop=True)


def test_a_loop_keeps_the_rhythm_of_the_ball_when_the_legs_have_another(read):
    take, bounce = dribbling(), 30
    sooner = np.interp(np.arange(91), [0, bounce, bounce + 36, 90], [0, bounce, bounce + 40, 96])
    heights_m = np.interp(sooner, np.arange(len(take.ball_m)), take.ball_m[:, 2])
    take = take.at(slice(91)).with_ball((slice(None), 2), heights_m)
    result = read(take, loop=True, start_s=0.3, end_s=1.2)
    assert result.motion.frame_count == 37 and len(result.report.ball.bounces_s) == 1


@pytest.mark.parametrize("suffix", [".bvh", ".glb"])
def test_a_ball_that_is_not_named_is_pointed_out(read, suffix):
    result = read(dribbling(1), suffix, ball=None)
    assert result.motion.ball is None and result.report.ball is None
    assert '--ball "Ball"' in about_the_ball(result)[0]
