"""A named node comes back as the ball, wherever in the file it hangs."""

import numpy as np
import pytest

from animation.errors import InputError
from animation.readers.formats import read_clip
from tests.animation.made_clips import Y_UP
from tests.animation.made_dribbles import JOINTS, dribbling, write
from tests.animation.readers.made_gltf import about_z, arm

PATH_M = [[0.0, 1.0, 0.0], [1.0, 2.0, 3.0]]


@pytest.mark.parametrize(
    ("suffix", "unit_m", "holder"),
    [
        (".bvh", 0.01, None),
        (".bvh", 0.01, "RightHand"),
        (".glb", 1.0, None),
        (".gltf", 1.0, "Hips"),
        (".fbx", 0.01, None),
        (".fbx", 0.01, "RightHand"),
    ],
)
def test_the_ball_is_read_in_the_world_with_its_gaps(tmp_path, suffix, unit_m, holder):
    take = dribbling(1).with_ball(slice(10, 13), np.nan)
    clip = read_clip(write(take, tmp_path / f"a{suffix}", holder, "rig:Ball"), ball="ball")
    np.testing.assert_allclose(unit_m * clip.ball.position, Y_UP.apply(take.ball_m), atol=1e-4)
    assert clip.ball.node == "rig:Ball" and clip.ball.contact is None
    assert sorted(clip.skeleton.names) == sorted(JOINTS)


@pytest.mark.parametrize("suffix", [".bvh", ".glb"])
@pytest.mark.parametrize(
    ("name", "said"), [("Sphere", "Did you mean 'Ball'"), ("Hips", "carries the skeleton")]
)
def test_a_wrong_name_is_refused(tmp_path, suffix, name, said):
    with pytest.raises(InputError, match=said):
        read_clip(write(dribbling(0.2), tmp_path / f"a{suffix}"), ball=name)


def test_a_gap_in_a_ball_that_is_not_named_says_to_name_it(tmp_path):
    with pytest.raises(InputError, match='add --ball "Ball"'):
        read_clip(write(dribbling(0.2).with_ball(3, np.nan), tmp_path / "a.bvh"))


def waving_arm():
    made = arm()
    made.keys(1, "rotation", [0.0, 1.0], about_z(np.array([0.0, 90.0])))
    return made


def test_a_ball_keyed_in_a_take_of_its_own_is_found(tmp_path):
    made = waving_arm()
    ball = made.node("Ball")
    made.keys(ball, "translation", [0.0, 1.0], PATH_M, take=1)
    clip = read_clip(made.write(tmp_path / "a.glb"), ball="Ball")
    np.testing.assert_allclose(clip.ball.position[[0, -1]], PATH_M)
    assert "keys are read from the take" in clip.warnings[0]

    made.keys(ball, "translation", [0.0, 1.0], PATH_M[::-1], take=2)
    with pytest.raises(InputError, match="in one take"):
        read_clip(made.write(tmp_path / "a.glb"), ball="Ball")


def test_a_ball_follows_the_node_that_it_hangs_on(tmp_path):
    made = waving_arm()
    control = made.node("Control", scale=[2, 2, 2])
    made.node("Ball", control, translation=[0, 0.5, 0])
    made.keys(control, "translation", [0.0, 1.0], PATH_M)
    clip = read_clip(made.write(tmp_path / "a.glb"), ball="Ball")
    np.testing.assert_allclose(clip.ball.position[[0, -1]], np.add(PATH_M, [0, 1, 0]))
    assert clip.skeleton.names == ("shoulder", "elbow", "wrist")


def test_two_nodes_of_the_name_are_refused(tmp_path):
    made = waving_arm()
    for name in ("a:Ball", "b:Ball"):
        made.keys(made.node(name), "translation", [0.0, 1.0], PATH_M)
    path = made.write(tmp_path / "a.glb")
    with pytest.raises(InputError, match="'a:Ball', 'b:Ball'"):
        read_clip(path, ball="Ball")
    assert read_clip(path, ball="b:Ball").ball.node == "b:Ball"
