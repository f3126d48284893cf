"""DeepMimic's character files, against the paper's figures and its own rule for poses."""

import json

import numpy as np
import pytest
from scipy.spatial.transform import Rotation

from animation import catalogue
from animation.catalogue import locate
from animation.characters.kinematics import Kinematics
from animation.characters.symmetry import find_symmetry
from animation.clip_options import ClipOptions
from animation.clips import retarget_clip
from animation.errors import InputError
from animation.geometry import quaternions as quat
from animation.readers.formats import read_clip
from animation.retarget.pairing import pair_up
from trainer.characters import open_character, open_rig

HUMANOID, DOG = (f"deepmimic/characters/{name}3d.txt" for name in ("humanoid", "dog"))
TO_Z_UP = np.array([[1.0, 0, 0], [0, 0, -1], [0, 1, 0]])


def attached(place, theta=(0, 0, 0)):
    keys = [f"Attach{kind}{axis}" for kind in ("", "Theta") for axis in "XYZ"]
    return dict(zip(keys, (*place, *theta), strict=True))


def matrix(entry):
    """DeepMimic's: the place, times the turns about Z, Y and X."""
    result = np.eye(4)
    for axis in "ZYX":
        turn = Rotation.from_rotvec(entry[f"AttachTheta{axis}"] * np.eye(3)["XYZ".index(axis)])
        result[:3, :3] = result[:3, :3] @ turn.as_matrix()
    result[:3, 3] = [entry[f"Attach{axis}"] for axis in "XYZ"]
    return result


def hopper():
    """Every frame is turned, and the thigh is a tilted box."""
    joint = {"TorqueLim": 70, "LimLow0": -2, "LimHigh0": 0.5}
    solid = {"Mass": 2, "Param0": 0.1, "Param1": 0.2, "Param2": 0.05}
    joints = [
        {"Name": "root", "Type": "none", "Parent": -1} | attached((0, 0, 0), (0, 0.1, 0.1)),
        {"Name": "hip", "Type": "spherical", "Parent": 0} | attached((0.1, 0, 0.2), (0.2, 0, 0.3)),
        {"Name": "knee", "Type": "revolute", "Parent": 1} | attached((0, -0.4, 0), (0.1, 0.4, -1)),
        {"Name": "paw", "Type": "fixed", "Parent": 2} | attached((0, -0.4, 0), (0, 0, 0.5)),
    ]
    bodies = [
        {"Shape": "sphere"} | attached((0, 0.1, 0)),
        {"Shape": "box"} | attached((0, -0.2, 0), (0.3, 0.2, 0.1)),
        {"Shape": "capsule"} | attached((0, -0.2, 0.02), (0.2, 0.3, 0.4)),
        {"Shape": "box"} | attached((0.03, 0, 0), (np.pi / 2, 0, 0)),
    ]
    return {
        "Skeleton": {"Joints": [joint | each for each in joints]},
        "BodyDefs": [solid | each for each in bodies],
    }


def write(path, content):
    path.parent.mkdir(exist_ok=True)
    path.write_text(content if isinstance(content, str) else json.dumps(content, indent="\t"))
    return str(path)


def controller(kp=300, count=4):
    return {"PDControllers": [{"Kp": kp, "Kd": 25}] * count}


def test_the_published_bodies_have_the_papers_figures(data_offline):
    humanoid, dog = (Kinematics(open_character(name)) for name in (HUMANOID, DOG))
    assert humanoid.height_m == pytest.approx(1.62, abs=0.005)
    assert (humanoid.masses_kg.sum(), 6 + humanoid.dof_count) == (45.0, 34)
    assert (dog.masses_kg.sum(), 6 + dog.dof_count, len(dog.names)) == (29.25, 64, 23)
    knee = humanoid.character.bodies[humanoid.names.index("left_knee")].joint
    assert (knee.stiffness_nm_rad, knee.damping_nms_rad, knee.torque_limit_nm) == (500, 50, 150)
    ends = [(c.feet, c.hands, c.head) for c in (humanoid.character, dog.character)]
    assert ends == [
        (("right_ankle", "left_ankle"), ("right_wrist", "left_wrist"), "neck"),
        (("left_finger", "right_finger", "left_toe", "right_toe"), (), "head"),
    ]
    for body in (humanoid, dog):
        assert find_symmetry(body) and not body.character.self_collision
        assert body.rest_pose()[0][body.names.index("left_shoulder"), 1] > 0.1
    assert open_character("deepmimic/motions/dog3d_pace.txt") == dog.character


def test_the_controller_is_fetched_with_a_character_of_the_catalogue(
    data_dir, data_offline, monkeypatch
):
    monkeypatch.delenv("FOOTWORK_DATA")
    monkeypatch.setattr(catalogue, "_download", lambda e, _: (data_dir / e.name).read_bytes())
    locate(DOG)
    by_motion = open_character("deepmimic/motions/dog3d_trot.txt")
    assert by_motion == open_character(DOG) == open_character(str(data_dir / DOG))


@pytest.mark.parametrize("name", [HUMANOID, DOG])
def test_no_published_clip_reaches_a_ball_joints_limit(data_dir, name):
    path = data_dir / name
    kinematics = Kinematics(open_character(str(path)))
    clips = sorted(data_dir.glob(f"deepmimic/motions/{path.stem}_*.txt"))
    turns = np.concatenate([read_clip(clip).local_quat[:, 1:] for clip in clips])
    for body, own in enumerate(kinematics.character.bodies[1:]):
        if own.joint and own.joint.kind == "ball":
            farthest_deg = np.degrees(np.abs(quat.to_rotvec(turns[:, body])).max())
            assert farthest_deg < np.abs(own.joint.range_deg).min() - 5


@pytest.mark.parametrize(("name", "move"), [(HUMANOID, "run"), (DOG, "spin")])
def test_a_clip_goes_onto_its_own_body_joint_for_joint(data_dir, name, move):
    path = data_dir / name
    kinematics = Kinematics(open_character(str(path)))
    motion = data_dir / f"deepmimic/motions/{path.stem}_{move}.txt"
    clip, frames = read_clip(motion), np.array(json.loads(motion.read_text())["Frames"])
    posed = pair_up(kinematics, clip, {}).mapping(kinematics, clip).pose(clip, move)
    pos, _ = kinematics.forward(posed.root_pos, posed.root_quat, posed.joint_pos)
    document = json.loads(path.read_text())
    wanted = np.array([joint_matrices(document, frame)[:, :3, 3] for frame in frames])
    np.testing.assert_allclose(pos, wanted @ TO_Z_UP.T, atol=2e-3)
    assert np.abs(np.diff(posed.joint_pos, axis=0)).max() < 1.0, "the tail must not flip over"


def joint_matrices(document, frame):
    """[J, 4, 4] in the file's world, by DeepMimic's rule."""
    numbers, matrices = list(frame[4:]), []
    for joint in document["Skeleton"]["Joints"]:
        own, attach = np.eye(4), matrix(joint)
        if joint["Type"] == "revolute":
            own[:3, :3] = Rotation.from_euler("z", numbers.pop(0)).as_matrix()
        elif joint["Type"] != "fixed":
            turn = [numbers.pop(0) for _ in range(4)]
            own[:3, :3] = Rotation.from_quat(turn, scalar_first=True).as_matrix()
        if not matrices:
            own[:3, 3], attach[:3, 3] = frame[1:4], 0.0
        matrices.append((matrices[joint["Parent"]] if matrices else np.eye(4)) @ attach @ own)
    return np.array(matrices)


def test_the_dogs_trot_is_a_clean_loop_on_four_feet(data_dir):
    dog = open_character(str(data_dir / DOG))
    trot = data_dir / "deepmimic/motions/dog3d_trot.txt"
    report = retarget_clip(trot, dog, ClipOptions()).report
    assert report.loops and report.matched_by == "rig" and set(report.contacts) == set(dog.feet)
    assert report.foot_slide_cm_s < 3 and report.foot_sink_cm < 0.5
    assert report.retarget_error_cm < 3 and report.speed_m_s == pytest.approx(2.4, abs=0.1)
    assert not any("would run" in warning for warning in report.warnings)


def test_turned_frames_put_every_shape_where_deepmimic_does(tmp_path):
    document = hopper()
    kinematics = Kinematics(open_character(write(tmp_path / "characters/hopper.txt", document)))
    frame = [0.1, 0.2, 0.9, 0.1, 0.99, 0.1, 0, 0.1, 0.9, 0.1, 0.2, 0.3, -0.7]
    motion = write(tmp_path / "motions/hopper_big_hop.txt", {"Frames": [frame, frame]})
    clip = read_clip(locate(motion))
    posed = pair_up(kinematics, clip, {}).mapping(kinematics, clip).pose(clip, "hop")
    assert posed.joint_pos[0, 3] == pytest.approx(-0.7, abs=1e-3)
    points = kinematics.hull_points(
        *kinematics.forward(posed.root_pos[0], posed.root_quat[0], posed.joint_pos[0])
    )
    corners = (np.array(list(np.ndindex(2, 2, 2))) - 0.5) * [0.1, 0.2, 0.05]
    hulls = {"sphere": [[0, 0, 0]], "capsule": [[0, -0.1, 0], [0, 0.1, 0]], "box": corners}
    for body, joint in enumerate(joint_matrices(document, frame)):
        solid = document["BodyDefs"][body]
        place = joint @ matrix(solid)
        wanted = (hulls[solid["Shape"]] @ place[:3, :3].T + place[:3, 3]) @ TO_Z_UP.T
        gaps = np.linalg.norm(wanted[:, None] - points[kinematics.hull_body == body], axis=-1)
        assert gaps.min(axis=1).max() < 1e-3
    np.testing.assert_allclose(kinematics.dof_range_rad[3], [-2.0, 0.5], atol=1e-4)
    assert kinematics.character.feet == ("paw",)
    assert open_character(motion) == kinematics.character


@pytest.mark.parametrize("place", ["controllers/hopper_ctrl.txt", "mine/Hopper_rot_ctrl.JSON"])
def test_gains_come_from_the_controller_or_else_from_the_weight(tmp_path, place):
    file = write(tmp_path / "mine/hopper.json", hopper())
    alone = open_rig(file)
    assert "no hopper_ctrl.txt" in alone.notes[0]
    assert alone.character.bodies[2].joint.torque_limit_nm == 70
    write(tmp_path / place, controller())
    knee = open_character(file).bodies[2].joint
    assert (knee.stiffness_nm_rad, knee.damping_nms_rad, knee.torque_limit_nm) == (300, 25, 70)
    write(tmp_path / place, controller(kp=0))
    limp = open_rig(file)
    assert limp.character == alone.character and "hip, knee" in limp.notes[1]
    write(tmp_path / place, controller(count=3))
    with pytest.raises(InputError, match=r"3 PDControllers, but 'hopper' has 4"):
        open_rig(file)


def test_comments_are_passed_over_as_deepmimic_does(tmp_path):
    text = json.dumps(hopper()).replace('"knee"', '/* a "hinge"\n*/ "knee//1" // bends\n')
    character = open_character(write(tmp_path / "hopper.txt", f"// mine\n{text}"))
    assert [body.name for body in character.bodies] == ["root", "hip", "knee//1", "paw"]


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ('"revolute"', '"prismatic"', r"Joints.*2.*Type: 'prismatic' is not a choice"),
        ('"revolute"', '"none"', "'knee' needs the Type"),
        ('"Parent": 1', '"Parent": 3', "'knee' needs a Parent that is listed before"),
        ('"knee"', '"hip"', "two joints are named 'hip'"),
        ('"Mass": 2', '"Mass": 0', "Mass: must be above 0"),
        ('"Mass": 2', '"Mass": NaN', "Mass: must be a finite"),
        ('"Param2": 0.05', '"Param2": 0', "a box needs its three sides"),
        ('"BodyDefs"', '"Bodies"', "BodyDefs: is missing"),
        ("}]}", "}", "line 1: this is not valid JSON"),
    ],
)
def test_a_damaged_character_is_refused_with_the_place(tmp_path, old, new, message):
    file = write(tmp_path / "hopper.txt", json.dumps(hopper()).replace(old, new))
    with pytest.raises(InputError, match=rf"hopper\.txt.*{message}"):
        open_character(file)
