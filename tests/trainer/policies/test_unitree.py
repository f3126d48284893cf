import json

import numpy as np
import onnx
import pytest
from scipy.spatial.transform import Rotation

from animation.errors import InputError
from tests.made_policies import linear_policy, picking, readings
from trainer.cli.main import main
from trainer.policies.network import Network
from trainer.policies.policy import Policy, open_adapter
from trainer.viewer.playground import Playground

# Isaac Lab numbers the joints breadth first.
ISAAC = [0, 6, 12, 1, 7, 13, 2, 8, 14, 3, 9, 15, 22, 4, 10, 16, 23, 5, 11, 17, 24, 18, 25, 19, 26]
ISAAC += [20, 27, 21, 28]
OF_23 = [*range(13), *range(15, 20), *range(22, 27)]


def adapter(folder, observations, size, columns=(), action=None, **changes):
    """Its first targets are those `columns` of what it observes."""
    count = len(changes.get("joint_ids_map", ISAAC))
    config = {
        "joint_ids_map": list(range(count)),
        "step_dt": 0.02,
        "stiffness": [40.0] * count,
        "damping": [2.0] * count,
        "default_joint_pos": [0.0] * count,
        "actions": {"JointPositionAction": action or {"scale": None}},
        "observations": observations,
    }
    (folder / "deploy.yaml").write_text(json.dumps(config | changes, indent=1))
    file = linear_policy(folder / "p.onnx", {"obs": [1, size]}, picking(size, columns, count))
    return open_adapter(file, folder / "deploy.yaml")


def term(**keys):
    return {"params": {}, "clip": None, "scale": None, "history_length": 1} | keys


def test_unitrees_policy_walks_for_20_s_at_the_speed_it_is_told(data_offline, tmp_path, capsys):
    words = ["eval", "g1_policies/policy.onnx", "--policy-config", "g1_policies/deploy.yaml"]
    words += ["--velocity", "0.8", "0", "-0.3", "--episodes", "1", "--json"]
    assert main([*words, "--record", str(tmp_path / "walk.npz")]) == 0
    card, record = json.loads(capsys.readouterr().out), np.load(tmp_path / "walk.npz")
    assert (card["seconds_upright"], card["survival"], card["success"]) == (20.0, 1.0, 1.0)
    pelvis = record["body_pos"][0, 50::50, 0]
    turns = Rotation.from_quat(record["body_quat"][0, 50::50, 0], scalar_first=True)
    speed = np.linalg.norm(np.diff(pelvis[:, :2], axis=0), axis=1).mean()
    turn = np.diff(np.unwrap(turns.as_euler("ZYX")[:, 0])).mean()
    assert pelvis[:, 2].min() > 0.65
    assert (speed, turn) == pytest.approx((0.8, -0.3), abs=0.12)
    assert card["commands"]["given"]["commanded"] == [0.8, 0.0, -0.3]
    assert card["commands"]["given"]["measured"][::2] == pytest.approx([speed, turn], abs=0.02)


def test_in_the_viewer_it_obeys_the_user_and_forgets_its_past_at_a_reset(data_offline, data_dir):
    policy = Policy(data_dir / "g1_policies/policy.onnx", data_dir / "g1_policies/deploy.yaml")
    assert policy.skill.kinematics.stiffness_nm_rad[:2].tolist() == [40.2, 99.1]
    playground, ends = Playground(policy.skill, policy.control, 1, 0), []
    assert playground.world.engine.physics_hz == 1000
    for _ in range(2):
        playground.reset(1)
        playground.goals.hold(playground.goals.declared[0], -0.5)
        for _ in range(50):
            playground.step()
        ends.append(playground.bodies[0, 0, :3].tolist())
    assert ends[0] == ends[1]
    assert ends[0][0] < -0.1


def test_gains_are_by_motor_and_all_else_is_in_the_policys_order(tmp_path):
    made = adapter(
        tmp_path,
        {"joint_pos_rel": term()},
        29,
        [1, 2],
        {"scale": [2.0] * 29, "offset": [0.0, 0.5] + [0.0] * 27, "clip": [[-9, 9]] * 29},
        joint_ids_map=ISAAC,
        stiffness=list(range(1, 30)),
        default_joint_pos=[0.0, 3.0] + [0.0] * 27,
    )
    targets = made.targets(readings(joint_pos=np.arange(29)))[0]
    assert made.drives.stiffness_nm_rad.tolist() == list(range(1, 30))
    assert np.flatnonzero(made.default_joint_pos).tolist() == [6]
    assert (targets[0], targets[6]) == (2 * (6 - 3), 9)


@pytest.mark.parametrize("listed", [OF_23, range(29)])
def test_23_joints_take_their_gains_with_or_without_gaps(tmp_path, listed):
    gains = [motor + 1.0 for motor in listed]
    made = adapter(tmp_path, {"last_action": term()}, 23, joint_ids_map=OF_23, stiffness=gains)
    assert made.character == "g1_23"
    assert (made.drives.stiffness_nm_rad - 1).tolist() == OF_23


@pytest.mark.parametrize(
    ("switch", "expected"),
    [
        ({}, [2, 0, 0, 3, 0, 0, 0, 0, -1, 0, 0, -1]),
        ({"scale_first": True}, [1.5, 0, 0, 1.5, 0, 0, 0, 0, -1, 0, 0, -1]),
        ({"use_gym_history": True}, [2, 0, 0, 0, 0, -1, 3, 0, 0, 0, 0, -1]),
    ],
)
def test_terms_are_clipped_scaled_and_kept_oldest_first(tmp_path, switch, expected):
    spin = term(history_length=2, clip=[-1.5, 1.5], scale=[2, 2, 2])
    group = switch | {"base_ang_vel": spin, "projected_gravity": term(history_length=2)}
    made = adapter(tmp_path, {"obs": group}, 12, range(12))
    made.targets(readings(0, root_spin=[1, 0, 0]))
    assert made.targets(readings(1, root_spin=[4, 0, 0]))[0, :12].tolist() == expected
    assert made.targets(readings(0, root_spin=[-0.5, 0, 0]))[0, :12].tolist().count(-1) == 4


def test_the_last_action_is_the_networks_own_output(tmp_path):
    terms = {"gait_phase": term(params={"period": 0.24}), "last_action": term()}
    made = adapter(tmp_path, terms, 31, [0, 2], {"scale": [10.0] * 29})
    first_two = [made.targets(readings(step))[0, :2] for step in (0, 1, 2, 0)]
    np.testing.assert_allclose(first_two, [[0, 0], [5, 0], [8.66025, 5], [0, 0]], atol=1e-4)


def test_a_tracker_sees_the_clips_joints_and_its_torso_from_its_own(tmp_path):
    terms = {"motion_command": term(), "motion_anchor_ori_b": term()}
    made = adapter(tmp_path, terms, 64, [1, 30, *range(58, 64)], joint_ids_map=ISAAC)
    own, wanted = Rotation.from_rotvec([0.3, -0.2, 1.0]), Rotation.from_rotvec([-0.1, 0.4, 0.5])
    now = readings(
        anchor_quat=own.as_quat(scalar_first=True),
        wanted_anchor_quat=[wanted.as_quat(scalar_first=True)],
        wanted_joint_pos=[np.arange(29)],
        wanted_joint_vel=[-np.arange(29)],
    )
    matrix = (wanted.inv() * own).as_matrix().T
    assert made.tracks
    assert made.targets(now)[0, ISAAC[:8]] == pytest.approx([6, -6, *matrix[:, :2].flat], abs=1e-6)


@pytest.mark.parametrize(
    ("terms", "changes", "message"),
    [
        ({"height_scan": term()}, {}, r"line \d+: .* term 'height_scan' is not known"),
        ({"joint_pos": term()}, {}, "takes 3 numbers in 'obs', but .* describes 29"),
        ({"base_ang_vel": term(scale=[1, 1])}, {}, "scale: must have 3 entries, not 2"),
        ({"base_ang_vel": term(history_length=10**9)}, {}, "at most 1000"),
        ({"velocity_commands": term()}, {}, "base_velocity: is missing"),
        ({"gait_phase": term()}, {}, "period: is missing"),
        ({"policy": {"base_ang_vel": term()}}, {}, "'obs' is not in both"),
        ({"base_ang_vel": term()}, {"joint_ids_map": list(range(12))}, "These 12 are neither"),
        ({"base_ang_vel": term()}, {"step_dt": 0.0167}, "whole number of milliseconds"),
        ({"base_ang_vel": term()}, {"actions": {"JointVelocityAction": {}}}, "JointVelocityAction"),
    ],
)
def test_a_config_that_does_not_fit_is_refused_by_name(tmp_path, terms, changes, message):
    with pytest.raises(InputError, match=message):
        adapter(tmp_path, terms, 3, **changes)


def test_the_slice_that_unitrees_exporter_writes_means_all_joints(data_dir, tmp_path):
    text = (data_dir / "g1_policies/deploy.yaml").read_text()
    tag = "joint_ids: !!python/object/apply:builtins.slice [null, null, null]"
    (config := tmp_path / "deploy.yaml").write_text(text.replace("joint_ids: null", tag))
    assert tag in config.read_text()
    assert open_adapter(data_dir / "g1_policies/policy.onnx", config).targets(readings()).all()


def test_weights_come_only_from_the_files_own_folder(tmp_path):
    (folder := tmp_path / "policy").mkdir()
    beside = {"save_as_external_data": True, "location": "w.data", "size_threshold": 0}
    file = linear_policy(folder / "p.onnx", {"obs": [1, 2]}, [[1.0], [10.0]], **beside)
    assert Network(file)({"obs": np.array([[3, 2]])}, ["actions"])["actions"] == [[23.0]]
    (tmp_path / "w.data").write_bytes((folder / "w.data").read_bytes())
    (folder / "cut.data").write_bytes(b"1234")
    model = onnx.load(file, load_external_data=False)
    for location, message in {
        "../w.data": "not a file in its own folder",
        str(tmp_path / "w.data"): "not a file in its own folder",
        "gone.data": "Put that file beside it",
        "cut.data": "is cut off",
    }.items():
        model.graph.initializer[0].external_data[0].value = location
        file.write_bytes(model.SerializeToString())
        with pytest.raises(InputError, match=message):
            Network(file)


@pytest.mark.parametrize(
    ("flags", "message"),
    [
        (["--clip", "walk"], "sees no motion. Leave out --clip"),
        (["--velocity", "2", "0", "0"], "'forward' goes from -0.5 to 1, not 2"),
        (["--set", "loop=false"], "Add --clip FILE"),
    ],
)
def test_flags_that_do_not_suit_the_policy_are_refused(data_offline, capsys, flags, message):
    words = ["eval", "g1_policies/policy.onnx", "--policy-config", "g1_policies/deploy.yaml"]
    assert main([*words, *flags]) == 2
    assert message in capsys.readouterr().err
