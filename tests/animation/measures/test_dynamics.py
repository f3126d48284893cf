import mujoco
import numpy as np
import pytest

from animation.geometry.quaternions import rotate
from animation.measures.dynamics import drive_torques_nm, joint_torques_nm
from env_bridge.embedded.model import body_name, build_model
from env_bridge.ragdoll import describe_ragdoll
from tests.animation.made_clips import HUMANOID, KINEMATICS, dofs, pose_of, standing


def weight_moment_nm(motion, bodies, about):
    """Of those bodies' weight about that body's joint, from masses and levers alone."""
    body_pos, body_quat = (part[0] for part in pose_of(motion))
    levers_m = body_pos + rotate(body_quat, KINEMATICS.mass_centres_m) - body_pos[about]
    return 9.81 * np.linalg.norm(KINEMATICS.masses_kg[bodies] @ levers_m[bodies, :2])


def test_a_raised_arm_needs_its_weight_times_its_lever():
    take = standing(12)
    take.joint_pos[:, dofs("left_upper_arm")[0]] = np.pi / 2
    arm = KINEMATICS.own_chain(KINEMATICS.hands[0])
    torques_nm = joint_torques_nm(KINEMATICS, take)
    assert torques_nm[:, arm[0]] == pytest.approx(weight_moment_nm(take, arm, arm[0]), rel=1e-6)


def test_in_a_squat_the_knees_share_all_that_is_above_them():
    take = standing(12)
    for side in ("left", "right"):
        take.joint_pos[:, dofs(f"{side}_thigh")[1]] = -0.9
        take.joint_pos[:, dofs(f"{side}_shin")] = 1.4
        take.joint_pos[:, dofs(f"{side}_foot")[1]] = -0.5
    take.joint_pos[:, dofs("chest")[1]] = 0.9
    take.root_pos[:, 2] -= KINEMATICS.clearance(*pose_of(take)).min()
    knee = KINEMATICS.names.index("left_shin")
    above = [b for b, name in enumerate(KINEMATICS.names) if not name.endswith(("shin", "foot"))]
    body_pos, body_quat = (part[0] for part in pose_of(take))
    centres_m = body_pos + rotate(body_quat, KINEMATICS.mass_centres_m)
    both_nm = 9.81 * KINEMATICS.masses_kg[above] @ (body_pos[knee, 0] - centres_m[above, 0])
    assert joint_torques_nm(KINEMATICS, take)[:, knee] == pytest.approx(both_nm / 2, rel=0.02)


def test_a_swinging_forearm_needs_what_mujoco_says():
    times_s = np.arange(120) / 60
    take, (elbow,) = standing(120), dofs("left_forearm")
    take.root_pos[:, 2] += 1.0
    take.joint_pos[:, elbow] = -1.0 + 0.8 * np.sin(4.0 * times_s)
    forearm = KINEMATICS.names.index("left_forearm")
    ours_nm = joint_torques_nm(KINEMATICS, take)[:, forearm]

    model = build_model(describe_ragdoll(HUMANOID, 30, 60))
    data, joint = mujoco.MjData(model), model.joint(body_name(forearm))
    for index, body in enumerate(HUMANOID.bodies):
        if body.joint and body.joint.kind == "ball":  # the model's zero is mid-range
            ball = model.joint(body_name(index))
            mujoco.mju_negQuat(data.joint(ball.id).qpos, model.body(body_name(index)).quat)
    torques_nm = np.zeros(model.nv)
    for frame in range(30, 90, 7):
        phase = 4.0 * times_s[frame]
        data.joint(joint.id).qpos = take.joint_pos[frame, elbow]
        data.joint(joint.id).qvel = 3.2 * np.cos(phase)
        mujoco.mj_forward(model, data)
        data.qacc[:] = 0.0
        data.qacc[joint.dofadr] = -12.8 * np.sin(phase)
        mujoco.mj_rne(model, data, 1, torques_nm)
        assert ours_nm[frame] == pytest.approx(abs(torques_nm[joint.dofadr[0]]), abs=0.03)


def test_the_drive_that_holds_a_raised_arm_pushes_it_further_up():
    take, lifting = standing(12), dofs("left_upper_arm")[0]
    for way in (1.0, -1.0):
        take.joint_pos[:, lifting] = way * np.pi / 2
        assert (way * drive_torques_nm(KINEMATICS, take)[:, lifting] > 1.0).all()
