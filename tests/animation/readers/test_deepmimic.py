import json

import numpy as np
import pytest

from animation.errors import InputError
from animation.readers.formats import read_clip

STILL = [1, 0, 0, 0]


def frame(duration_s=0.1, right_knee_rad=0.0):
    right, left = ([*STILL, knee, *STILL, *STILL, 0] for knee in (right_knee_rad, 0))
    return [duration_s, 0, 0.9, 0, *STILL * 3, *right, *left]


def read(tmp_path, content):
    path = tmp_path / "motion.JSON"
    path.write_text(content if isinstance(content, str) else json.dumps(content, indent=1))
    return read_clip(path)


@pytest.mark.parametrize(("flag", "loops"), [("wrap", True), ("none", False)])
def test_durations_flag_and_joints(tmp_path, flag, loops):
    frames = [frame(0.1), frame(0.3), frame(0, right_knee_rad=-np.pi / 2)]
    clip = read(tmp_path, {"Loop": flag, "Frames": frames})
    assert clip.loops is loops
    np.testing.assert_allclose(clip.times_s, [0.0, 0.1, 0.4])
    ankle = clip.skeleton.names.index("right_ankle")
    position = clip.skeleton.forward(clip.local_pos[2], clip.local_quat[2], [ankle])[0][0]
    np.testing.assert_allclose(position, [-0.41, 0.478, 0.085], atol=1e-3)


@pytest.mark.parametrize(("name", "gait"), [("humanoid3d", "walk"), ("dog3d", "trot")])
def test_away_from_its_character_a_motion_has_the_published_skeleton(
    data_dir, tmp_path, name, gait
):
    folder = data_dir / "deepmimic"
    joints = json.loads((folder / f"characters/{name}.txt").read_text())["Skeleton"]["Joints"]
    motion = folder / f"motions/{name}_{gait}.txt"
    clip = read(tmp_path, motion.read_text())
    np.testing.assert_array_equal(clip.local_quat, read_clip(motion).local_quat)
    skeleton = clip.skeleton
    assert skeleton.names == tuple(joint["Name"] for joint in joints)
    assert skeleton.parents == tuple(joint["Parent"] for joint in joints)
    offsets = [[joint[f"Attach{axis}"] for axis in "XYZ"] for joint in joints]
    np.testing.assert_allclose(skeleton.rest_pos[1:], offsets[1:])


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ('{"Frames": [\n[0.1, 0', "line 2: the file is cut off"),
        ('{"Frames": [[1 2]]}', "line 1: this is not valid JSON"),
        ("HIERARCHY\nROOT Hips", "Rename it"),
        ({"Skeleton": {}}, 'no list named "Frames"'),
        ([1, 2], 'no list named "Frames"'),
        ({"Frames": []}, "no frames"),
        ({"Frames": [frame()]}, "one frame"),
        ({"Frames": [[0.1] * 50] * 2}, "84 for its dog, but this has 50.*characters"),
        ({"Skeleton": {}, "BodyDefs": []}, "for --character"),
        ({"Frames": [frame(), frame()[:-1]]}, "frame 1.*has 43"),
        ({"Frames": [frame(), frame(right_knee_rad=np.nan)]}, "frame 1: value 21 is NaN"),
        ({"Frames": [frame(), frame(right_knee_rad="bent")]}, "frame 1.*bent"),
        ({"Frames": [frame(), frame(0), frame()]}, "frame 1.*duration"),
        ({"Frames": [frame(), [0.0] * 44]}, "frame 1.*'root' is all zeros"),
        ({"Loop": "mirror", "Frames": [frame()] * 2}, "'mirror'"),
    ],
)
def test_a_damaged_file_is_refused_with_the_place(tmp_path, content, message):
    with pytest.raises(InputError, match=rf"motion\.JSON.*{message}"):
        read(tmp_path, content)
