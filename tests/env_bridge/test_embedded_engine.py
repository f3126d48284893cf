"""The embedded engine against closed forms, and against the NumPy kinematics."""

import numpy as np
import pytest
import torch

from animation.characters.description import Character
from animation.characters.kinematics import Kinematics
from animation.characters.loading import load_character
from animation.errors import InputError
from animation.geometry import quaternions as quat
from animation.measures.overlap import self_overlap_m
from env_bridge.engine import StartState
from env_bridge.engines import make_engine
from tests.made_skills import stool

HUMANOID = load_character("humanoid")
GRAVITY = 9.81


def placed(character, count=1, height_m=None, physics_hz=60, **parts):
    kinematics = Kinematics(character)
    engine = make_engine("mujoco", character, count, 30, physics_hz)
    root = torch.zeros(count, 13)
    root[:, 2], root[:, 3] = height_m or kinematics.standing_root_height_m, 1.0
    still = torch.zeros(count, kinematics.dof_count)
    state = StartState(**{"root": root, "joint_pos": still, "joint_vel": still} | parts)
    engine.place(torch.arange(count), state)
    return engine, kinematics, state


def run(engine, steps, targets, force=(0.0, 0.0, 0.0)):
    for _ in range(steps):
        engine.step(targets, torch.tensor(force).expand(engine.count, 3))
    return engine.read()


def centre_velocity(kinematics, bodies):
    bodies = bodies.double().numpy()
    arm = quat.rotate(bodies[..., 3:7], kinematics.mass_centres_m)
    velocity = bodies[..., 7:10] + np.cross(bodies[..., 10:13], arm)
    return kinematics.masses_kg @ velocity / kinematics.masses_kg.sum()


def joint_angles(kinematics, bodies):
    world = bodies[..., 3:7].double().numpy()
    return kinematics.joint_pos(quat.multiply(quat.inverse(world[:, kinematics.parents]), world))


def crane(stiffness=200.0):
    """A 2 kg point on a level arm of 0.5 m, on a base too heavy to move."""
    base = {"kind": "box", "size_m": (2, 2, 0.2), "centre_m": (0, 0, -1)}
    joint = {
        "kind": "hinge",
        "axis": (0, 1, 0),
        "range_deg": [(-30, 30)],
        "stiffness_nm_rad": stiffness,
        "damping_nms_rad": 20,
        "torque_limit_nm": 100,
    }
    weight = {"kind": "sphere", "centre_m": (0.5, 0, 0), "radius_m": 0.02}
    bodies = [
        {"name": "base", "mass_kg": 200, "shapes": [base]},
        {"name": "arm", "parent": "base", "mass_kg": 2, "shapes": [weight], "joint": joint},
    ]
    return Character.model_validate({"name": "crane", "bodies": bodies, "feet": ["base"]})


@pytest.mark.parametrize("character", [HUMANOID, stool()], ids=["humanoid", "stool"])
def test_a_placed_state_reads_back_as_the_kinematics_say(character):
    kinematics, random = Kinematics(character), np.random.default_rng(0)
    root = random.normal(size=(6, 13))
    root[:, 3:7] = quat.from_rotvec(root[:, 3:6])
    joint_pos = random.uniform(*kinematics.dof_range_rad.T, size=(6, kinematics.dof_count)) * 0.7
    joint_vel = random.normal(size=joint_pos.shape)
    parts = {"root": root, "joint_pos": joint_pos, "joint_vel": joint_vel}
    engine, *_ = placed(character, 6, **{k: torch.tensor(v).float() for k, v in parts.items()})
    bodies = engine.read().bodies.double().numpy()

    position, rotation = kinematics.forward(root[:, :3], root[:, 3:7], joint_pos)
    np.testing.assert_allclose(bodies[..., :3], position, atol=1e-5)
    np.testing.assert_allclose(np.abs((bodies[..., 3:7] * rotation).sum(-1)), 1.0, atol=1e-5)

    moment_s = 1e-6
    turn = quat.from_rotvec(np.tensordot(moment_s * joint_vel, kinematics.dof_axes, axes=1))
    later_position, later_rotation = kinematics.forward(
        root[:, :3] + moment_s * root[:, 7:10],
        quat.multiply(quat.from_rotvec(moment_s * root[:, 10:13]), root[:, 3:7]),
        kinematics.joint_pos(quat.multiply(kinematics.local_quat(joint_pos), turn)),
    )
    spin = quat.to_rotvec(quat.multiply(later_rotation, quat.inverse(rotation))) / moment_s
    np.testing.assert_allclose(bodies[..., 7:10], (later_position - position) / moment_s, atol=1e-3)
    np.testing.assert_allclose(bodies[..., 10:13], spin, atol=1e-3)


@pytest.mark.parametrize("physics_hz", [60, 240])
def test_in_flight_gravity_and_a_push_give_their_impulse(physics_hz):
    engine, kinematics, state = placed(HUMANOID, height_m=10.0, physics_hz=physics_hz)
    world = run(engine, 6, state.joint_pos, force=(150.0, 0.0, 0.0))
    expected = [150.0 * 0.2 / 70.0, 0.0, -GRAVITY * 0.2]
    np.testing.assert_allclose(centre_velocity(kinematics, world.bodies)[0], expected, atol=2e-3)
    assert not world.on_ground.any()


def test_a_drive_sags_by_load_over_stiffness_and_gains_vary_per_character():
    engine, kinematics, state = placed(crane(), count=2)
    engine.vary(torch.tensor([1]), torch.tensor([0.5]), torch.tensor([1.0]))
    angle = joint_angles(kinematics, run(engine, 60, state.joint_pos).bodies)[:, 0]
    load_nm = 2.0 * GRAVITY * 0.5 * np.cos(angle)
    np.testing.assert_allclose(angle * [200.0, 100.0], load_nm, rtol=0.01)


def test_friction_holds_below_its_limit_and_slides_above_it():
    engine, _, state = placed(crane(), count=2)
    engine.vary(torch.arange(2), torch.ones(2), torch.tensor([0.2, 0.8]))
    run(engine, 10, state.joint_pos)
    speed = run(engine, 30, state.joint_pos, force=(0.4 * 202 * GRAVITY, 0.0, 0.0)).bodies[:, 0, 7]
    assert speed[0] == pytest.approx((0.4 - 0.2) * GRAVITY, rel=0.1)
    assert abs(speed[1]) < 0.03


def test_ball_joints_reach_their_targets_in_the_descriptions_coordinates():
    floating = HUMANOID.model_copy(update={"self_collision": False})
    engine, kinematics, _ = placed(floating, count=4, height_m=100.0)
    targets = np.random.default_rng(1).uniform(*kinematics.dof_range_rad.T * 0.5, size=(4, 28))
    world = run(engine, 45, torch.tensor(targets).float())
    np.testing.assert_allclose(joint_angles(kinematics, world.bodies), targets, atol=0.02)


def test_joints_stop_at_their_limits():
    engine, kinematics, state = placed(HUMANOID, height_m=100.0)
    knee = kinematics.dofs_of(kinematics.names.index("left_shin"))[0]
    hip = kinematics.dofs_of(kinematics.names.index("right_thigh"))[1]
    targets = state.joint_pos.clone()
    targets[0, knee], targets[0, hip] = np.radians(-25.0), np.radians(90.0)
    angles_deg = np.degrees(joint_angles(kinematics, run(engine, 30, targets).bodies)[0])
    assert -12.0 < angles_deg[knee] < -4.0
    assert 34.0 < angles_deg[hip] < 70.0


def test_self_collision_keeps_the_legs_apart():
    depths_m = {}
    for collides in (True, False):
        character = HUMANOID.model_copy(update={"self_collision": collides})
        engine, kinematics, state = placed(character, height_m=100.0)
        targets = state.joint_pos.clone()
        for name, inwards in (("left_thigh", -0.13), ("right_thigh", 0.13)):
            targets[0, kinematics.dofs_of(kinematics.names.index(name))[0]] = inwards
        bodies = run(engine, 30, targets).bodies.double().numpy()
        depths_m[collides] = self_overlap_m(kinematics, bodies[..., :3], bodies[..., 3:7]).max()
    assert depths_m[True] < 0.01 and depths_m[False] > 0.05


def test_contacts_name_the_bodies_on_the_ground():
    engine, kinematics, state = placed(stool())
    assert run(engine, 10, state.joint_pos).on_ground[0].nonzero()[:, 0].tolist() == kinematics.feet


@pytest.mark.parametrize("poison", [float("nan"), 1e12])
def test_a_blow_up_ends_that_simulation_alone(poison, tmp_path, monkeypatch, capfd):
    monkeypatch.chdir(tmp_path)
    engine, _, state = placed(HUMANOID, count=3)
    healthy = run(placed(HUMANOID, count=3)[0], 1, state.joint_pos)
    force = torch.zeros(3, 3)
    force[1, 0] = poison
    engine.step(state.joint_pos, force)
    world = engine.read()
    assert world.blew_up.tolist() == [False, True, False]
    assert world.bodies.isfinite().all()
    assert torch.equal(world.bodies[[0, 2]], healthy.bodies[[0, 2]])
    assert not run(engine, 1, state.joint_pos).blew_up.any()
    assert not list(tmp_path.iterdir()) and capfd.readouterr() == ("", "")


def test_a_snapshot_carries_on_exactly():
    engine, _, state = placed(HUMANOID, count=2)
    engine.vary(torch.arange(2), torch.tensor([0.7, 1.1]), torch.tensor([0.6, 0.9]))
    run(engine, 5, state.joint_pos + 0.1)
    other = make_engine("mujoco", HUMANOID, 2, 30, 60)
    other.restore(engine.snapshot())
    assert torch.equal(
        run(engine, 9, state.joint_pos).bodies, run(other, 9, state.joint_pos).bodies
    )


def test_an_unknown_engine_is_named():
    with pytest.raises(InputError, match="Did you mean 'mujoco'"):
        make_engine("mujuco", HUMANOID, 1, 30, 60)
