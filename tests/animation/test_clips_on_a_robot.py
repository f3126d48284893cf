"""The G1's own CSV motions, and people's motions on the G1."""

import numpy as np
import pytest
from scipy.spatial.transform import Rotation

from animation.authored import review_authored
from animation.characters.g1 import joint_name
from animation.characters.kinematics import Kinematics
from animation.characters.loading import load_character
from animation.clip_options import ClipOptions
from animation.clips import retarget_clip
from animation.drawing.figure import Figure
from animation.errors import InputError
from animation.readers.formats import read_clip

pytestmark = pytest.mark.usefixtures("data_offline")
CYCLE = {"start_s": 1.767, "end_s": 2.8, "loop": True}


def table(data_dir, name):
    return np.loadtxt(data_dir / "g1_motions" / f"output_{name}.csv", delimiter=",")


def saved(path, values, header=""):
    np.savetxt(path, values, delimiter=",", header=header, comments="")
    return path


def assert_same_turns(found, wanted):
    np.testing.assert_allclose(np.abs(np.vecdot(found, wanted)), 1.0, atol=1e-5)


@pytest.mark.parametrize(("name", "lost"), [("g1", []), ("g1_23", [13, 14, 20, 21, 27, 28])])
def test_the_robot_gets_the_files_own_angles(data_dir, name, lost):
    path, options = data_dir / "g1_motions" / "output_walk.csv", ClipOptions(start_s=1, end_s=2)
    motion = retarget_clip(path, load_character(name), options).motion
    angles = np.delete(table(data_dir, "walk")[30:61, 7:], lost, axis=1)
    np.testing.assert_allclose(motion.joint_pos[::2], angles, atol=1e-9)


@pytest.mark.parametrize("name", ["walk", "wave"])
@pytest.mark.parametrize("heading_deg", [0, 180])
@pytest.mark.parametrize("scalar_first", [True, False])
def test_the_order_of_quaternions_is_found(data_dir, tmp_path, name, heading_deg, scalar_first):
    """At one of these headings, the wrong order is upright too."""
    values, turn = table(data_dir, name)[:60], Rotation.from_euler("z", heading_deg, degrees=True)
    root = turn * Rotation.from_quat(values[:, 3:7], scalar_first=True)
    values[:, :7] = np.hstack([turn.apply(values[:, :3]), root.as_quat(scalar_first=scalar_first)])
    clip = read_clip(saved(tmp_path / "motion.csv", values))
    assert_same_turns(clip.local_quat[:, 0], root.as_quat(scalar_first=True))


def test_the_order_and_the_rate_can_be_stated(data_dir):
    clip = read_clip(data_dir / "g1_motions" / "output_walk.csv", quaternions="xyzw", fps=50)
    assert_same_turns(clip.local_quat[:, 0], table(data_dir, "walk")[:, [6, 3, 4, 5]])
    assert clip.seconds == pytest.approx(149 / 50)
    with pytest.raises(InputError, match="is no CSV file"):
        read_clip(data_dir / "cmu_bvh" / "07_01.bvh", fps=50)


def test_the_layout_in_degrees_is_read_by_its_columns_names(data_dir, tmp_path):
    values = table(data_dir, "dance")
    euler = Rotation.from_quat(values[:, 3:7], scalar_first=True).as_euler("xyz", degrees=True)
    names = [f"{joint_name(body.name)}_dof" for body in load_character("g1").bodies[1:]]
    root = [f"root_{kind}{axis}" for kind in ("translate", "rotate") for axis in "XYZ"]
    rows = [np.arange(len(values)), 100 * values[:, :3], euler, np.degrees(values[:, :6:-1])]
    header = ",".join(["Frame", *root, *names[::-1]])
    clip = read_clip(saved(tmp_path / "dance.csv", np.column_stack(rows), header))
    original = read_clip(data_dir / "g1_motions" / "output_dance.csv")
    np.testing.assert_allclose(clip.local_pos, original.local_pos, atol=1e-9)
    assert_same_turns(clip.local_quat, original.local_quat)


@pytest.mark.parametrize(
    ("spoil", "message"),
    [
        (lambda values: values[:, :30], "line 1: .* 36 columns"),
        (lambda values: values[:1], "fewer than two frames"),
        (lambda values: np.where(np.arange(36) == 9, np.nan, values), "line 1: value 10 is 'nan'"),
        (lambda values: 2.0 * values, "not a quaternion"),
        (lambda values: np.hstack([values[:, :7], np.degrees(values[:, 7:])]), "in radians"),
    ],
)
def test_a_bad_table_is_refused(data_dir, tmp_path, spoil, message):
    with pytest.raises(InputError, match=message):
        read_clip(saved(tmp_path / "bad.csv", spoil(table(data_dir, "walk")[:5])))


def assert_clean_walk(result, speed_m_s):
    kinematics, motion = Kinematics(load_character("g1")), result.motion
    low, high = kinematics.dof_range_rad.T
    assert motion.loops
    assert motion.speed_m_s == pytest.approx(speed_m_s, rel=0.1)
    np.testing.assert_allclose(motion.joint_pos[-1], motion.joint_pos[0], atol=1e-6)
    assert ((motion.joint_pos > low - 1e-3) & (motion.joint_pos < high + 1e-3)).all()
    assert result.report.foot_slide_cm_s < 1.0
    assert result.report.foot_sink_cm < 0.3
    assert not any("overlap" in warning for warning in result.report.warnings)
    rot = kinematics.forward(motion.root_pos, motion.root_quat, motion.joint_pos)[1]
    for foot in kinematics.feet:
        upright = Rotation.from_quat(rot[:, foot], scalar_first=True).as_matrix()[:, 2, 2]
        assert (upright > np.cos(np.radians(3))).mean() > 0.25


def test_a_scuffing_foot_is_reported_and_can_be_repaired(data_dir):
    path, g1 = data_dir / "g1_motions" / "output_walk.csv", load_character("g1")
    as_made = retarget_clip(path, g1, ClipOptions(**CYCLE)).report
    assert as_made.foot_sink_cm > 2.0
    assert "'repair: true'" in as_made.warnings[0]
    assert_clean_walk(retarget_clip(path, g1, ClipOptions(**CYCLE, repair=True)), 1.18)


def test_a_persons_walk_goes_onto_the_robot(data_dir):
    result = retarget_clip(data_dir / "cmu_bvh" / "07_01.bvh", load_character("g1"), ClipOptions())
    assert_clean_walk(result, 1.41 * 0.65 / 0.855)  # the humanoid's, by the lengths of their legs
    assert result.report.retarget_error_cm < 4.0


def test_the_robot_has_the_built_in_walk_and_stands_with_its_arms_down():
    g1 = load_character("g1")
    assert_clean_walk(review_authored("walk", g1, ClipOptions()), 1.1)
    motion, kinematics = review_authored("stand", g1, ClipOptions()).motion, Kinematics(g1)
    pos = kinematics.forward(motion.root_pos, motion.root_quat, motion.joint_pos)[0]
    assert (pos[:, kinematics.hands, 2] < pos[:, :1, 2]).all()


def test_the_robot_is_drawn_with_no_gap_from_its_pelvis_to_its_head():
    figure = Figure(load_character("g1"))
    low_m, high_m = figure.solids.posed(*figure.kinematics.rest_pose()).bounds_m()
    line_m = np.linspace([0.0, 0.0, -0.1], [0.0, 0.0, 0.5], 100)[:, None]
    assert ((line_m > low_m) & (line_m < high_m)).all(axis=-1).any(axis=-1).all()
