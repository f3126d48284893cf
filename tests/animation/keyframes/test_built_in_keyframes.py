import numpy as np
import pytest

from animation.characters.kinematics import Kinematics
from animation.characters.loading import load_character
from animation.characters.mass import mass_properties
from animation.characters.symmetry import POSITION_SIGNS, find_symmetry
from animation.errors import InputError
from animation.geometry import quaternions as quat
from animation.measures.dynamics import joint_torques_nm
from animation.measures.momentum import angular_momentum
from animation.measures.overlap import self_overlap_m
from animation.motions.builtin import built_in_motion


def made(motion_name, character_name):
    kinematics = Kinematics(load_character(character_name))
    motion = built_in_motion(motion_name, kinematics.character)
    pose = kinematics.forward(motion.root_pos, motion.root_quat, motion.joint_pos)
    return kinematics, motion, pose


def slide_m(kinematics, pose):
    """The farthest that a point on the ground moves in a frame."""
    points_m = kinematics.hull_points(*pose)
    down = points_m[..., 2] - kinematics.hull_radii_m < 3e-4
    return np.linalg.norm(np.diff(points_m[..., :2], axis=0), axis=-1)[down[1:] & down[:-1]].max()


def strength_needed(kinematics, motion):
    torques_nm = joint_torques_nm(kinematics, motion)[:, kinematics.dof_body]
    return (torques_nm / kinematics.torque_limit_nm).max()


@pytest.mark.parametrize(
    ("name", "sizes"),
    [
        ("atlas", (12, 169.8, 1.82, 31)),
        ("trex", (20, 54.5, 1.66, 55)),
        ("dragon", (32, 72.5, 1.83, 79)),
    ],
)
def test_characters_have_deepmimics_sizes_and_their_weight_over_their_feet(name, sizes):
    kinematics = Kinematics(load_character(name))
    links, dofs = len(kinematics.jointed) + 1, kinematics.dof_count + 6
    assert (links, kinematics.masses_kg.sum(), kinematics.height_m, dofs) == pytest.approx(sizes)
    assert find_symmetry(kinematics)
    points_m = kinematics.hull_points(*kinematics.rest_pose())
    soles_x = points_m[points_m[:, 2] + kinematics.standing_root_height_m < 1e-6, 0]
    centre_x = kinematics.centre_of_mass(*kinematics.rest_pose())[0]
    assert soles_x.min() + 0.07 < centre_x < soles_x.max() - 0.07


def test_atlas_walks_with_swinging_arms():
    kinematics, motion, pose = made("walk", "atlas")
    assert np.ptp(pose[0][:, kinematics.hands[0], 0] - motion.root_pos[:, 0]) > 0.2
    assert self_overlap_m(kinematics, *pose).max() == 0.0


def test_angular_momentum_of_a_rigid_spin_is_inertia_times_rate():
    kinematics, spin = Kinematics(load_character("atlas")), np.array([1.0, -2.0, 0.5])
    body_pos, body_quat = kinematics.rest_pose()
    arms_m = body_pos + kinematics.mass_centres_m - kinematics.centre_of_mass(body_pos, body_quat)
    inertia = sum(
        mass_properties(body, 0.05)[1] + body.mass_kg * (arm @ arm * np.eye(3) - np.outer(arm, arm))
        for body, arm in zip(kinematics.character.bodies, arms_m, strict=True)
    )
    before, after = (
        kinematics.forward(np.full(3, t), quat.from_rotvec(t * spin), np.zeros(25))
        for t in (-0.0005, 0.0005)
    )
    found = angular_momentum(kinematics, before, after, 1000)
    np.testing.assert_allclose(found, inertia @ spin, rtol=1e-4)


def test_the_backflip_is_one_that_a_body_could_do():
    kinematics, motion, pose = made("backflip", "humanoid")
    turns = quat.to_rotvec(quat.multiply(motion.root_quat[1:], quat.inverse(motion.root_quat[:-1])))
    np.testing.assert_allclose(turns.sum(axis=0), [0, -2 * np.pi, 0], atol=1e-3)
    centre_m = kinematics.centre_of_mass(*pose)
    assert np.abs(centre_m[1] - centre_m[0]).max() * motion.fps < 0.03

    halves = [[part[frames] for part in pose] for frames in (slice(-1), slice(1, None))]
    momentum = angular_momentum(kinematics, *halves, motion.fps)[:, 1]
    force = np.diff(centre_m, 2, axis=0) * motion.fps**2 + [0, 0, 9.81]
    moment, centre_m = np.diff(momentum) * motion.fps / 70, centre_m[1:-1]
    aloft = kinematics.clearance(*pose).min(axis=1)[1:-1] > 0.002
    assert (aloft.sum() + 1) / motion.fps == pytest.approx(0.6)
    assert np.abs(force[aloft]).max() < 0.01
    assert np.ptp(momentum[1:][aloft]) < 0.002 * np.abs(momentum).max()

    forward, _, upward = force[~aloft].T
    assert upward.min() > 0 and upward.max() < 4.5 * 9.81
    assert (np.abs(forward) < 0.61 * upward).all()
    pressure_x = centre_m[~aloft, 0] - (moment[~aloft] + centre_m[~aloft, 2] * forward) / upward
    assert pressure_x.min() > -0.065 and pressure_x.max() < 0.177  # the heel and the toe
    assert slide_m(kinematics, pose) < 5e-4
    assert self_overlap_m(kinematics, *pose).max() == 0.0
    assert strength_needed(kinematics, motion) < 1.5


@pytest.mark.parametrize(
    ("name", "landings"), [("trex", [0, 0.5]), ("dragon", [0, 0.5, 0.25, 0.75])]
)
def test_walks_are_even_and_planted_with_feet_that_land_in_turn(name, landings):
    kinematics, motion, pose = made(f"{name}_walk", name)
    steps = motion.frame_count - 1
    half_m = (motion.root_pos[-1] - motion.root_pos[0]) / 2
    image_m = pose[0][: steps // 2 + 1, find_symmetry(kinematics).bodies] * POSITION_SIGNS
    np.testing.assert_allclose(pose[0][steps // 2 :], image_m + half_m, atol=1e-4)
    assert slide_m(kinematics, pose) < 5e-4
    assert strength_needed(kinematics, motion) < 0.7
    down = kinematics.clearance(*pose)[:-1, kinematics.feet] < 3e-4
    landed = (down & ~np.roll(down, 1, axis=0)).argmax(axis=0)
    np.testing.assert_allclose(landed / steps, landings)


def test_a_motion_for_another_body_names_what_is_missing():
    with pytest.raises(InputError, match="'humanoid' has no such body"):
        built_in_motion("trex_walk", load_character("humanoid"))
