import numpy as np
import pytest

from animation.characters.description import Character
from animation.characters.kinematics import Kinematics
from animation.errors import InputError
from animation.geometry import quaternions as quat
from animation.motions.builtin import built_in_motion
from benchmarks.gait_curves import CMU_WALKS, built_in_curves_deg, cmu_curves_deg, compare
from tests.animation.rig import measuring


def edited(character, **changes):
    """`character` with new values for some fields of some bodies, by name."""
    described = character.model_dump()
    for body in described["bodies"]:
        body.update(changes.get(body["name"], {}))
    return Character.model_validate(described)


def cycles_a_stride(values):
    return 1 + np.abs(np.fft.rfft(values[:-1]))[1:].argmax()


@pytest.mark.parametrize("name", ["walk", "stand"])
def test_motions_are_closed_loops_with_planted_feet(name, humanoid, kinematics):
    motion = built_in_motion(name, humanoid)
    assert motion.name == name
    assert motion.loops
    np.testing.assert_array_equal(motion.joint_pos[0], motion.joint_pos[-1])
    np.testing.assert_allclose(motion.root_pos[0, 1:], motion.root_pos[-1, 1:])
    assert measuring.slip_m_s(kinematics, [motion], 1e-4) < 1e-4
    assert measuring.deepest_overlap_m(kinematics, [motion]) == 0.0


def test_walk_has_an_adults_pace_bob_and_sway(walk):
    assert 1.2 < walk.speed_m_s < 1.3
    assert walk.seconds == pytest.approx(1.08, abs=0.03)
    _, sway_m, bob_m = walk.root_pos.T
    assert (cycles_a_stride(sway_m), cycles_a_stride(bob_m)) == (1, 2)
    assert 0.025 < np.ptp(bob_m) < 0.045
    assert 0.03 < np.ptp(sway_m) < 0.06
    assert 6 <= sway_m.argmax() <= 12, "over the left foot, in its stance"
    assert 6 <= bob_m[:16].argmax() <= 12, "highest in mid-stance"


def test_walk_rolls_from_heel_to_toe(walk, kinematics):
    _, body_quat = kinematics.forward(walk.root_pos, walk.root_quat, walk.joint_pos)
    toe_up = quat.rotate(body_quat[:, kinematics.feet[0]], np.array([1.0, 0.0, 0.0]))[:, 2]
    corners = measuring.foot_corners(kinematics, [walk])[0, :-1, 0]
    corners_down = (corners[..., 2] < 1e-4).sum(axis=1)
    stance = np.flatnonzero(corners_down)
    assert stance.tolist() == list(range(20))
    assert toe_up[0] > np.sin(np.radians(15))
    assert (corners_down == 4).sum() >= 3
    assert toe_up[stance[-1]] < -np.sin(np.radians(35))


def test_knee_gives_under_load_then_folds_for_the_swing(walk, kinematics):
    knee_deg = np.degrees(
        walk.joint_pos[:, kinematics.dofs_of(kinematics.names.index("left_shin"))]
    )
    assert knee_deg[2:6].max() > max(knee_deg[0], knee_deg[10:16].min()) + 5
    assert 55 < knee_deg.max() < 70
    assert 22 <= knee_deg.argmax() <= 26


def test_arms_and_chest_swing_against_the_legs_under_a_steady_head(walk, kinematics):
    body_pos, body_quat = kinematics.forward(walk.root_pos, walk.root_quat, walk.joint_pos)
    ahead_m = body_pos[..., 0] - body_pos[:, :1, 0]
    assert (
        np.corrcoef(ahead_m[:, kinematics.hands[0]], ahead_m[:, kinematics.feet[0]])[0, 1] < -0.85
    )
    assert np.ptp(ahead_m[:, kinematics.hands[0]]) > 0.3
    yaw_rad = quat.yaw(body_quat)
    assert np.corrcoef(yaw_rad[:, 0], yaw_rad[:, kinematics.names.index("chest")])[0, 1] < -0.9
    assert np.ptp(quat.to_rotvec(body_quat[:, kinematics.head]), axis=0).max() < np.radians(2)


def test_each_step_mirrors_the_last(walk, kinematics):
    body_pos, _ = kinematics.forward(walk.root_pos, walk.root_quat, walk.joint_pos)
    swap = {"left": "right", "right": "left"}
    other_side = [
        kinematics.names.index("_".join(swap.get(word, word) for word in name.split("_")))
        for name in kinematics.names
    ]
    mirrored = body_pos[:17, other_side] * [1, -1, 1] + [walk.speed_m_s * walk.seconds / 2, 0, 0]
    np.testing.assert_allclose(body_pos[16:], mirrored, atol=1e-6)


def test_walk_has_the_leg_curves_of_people(data_dir):
    own = built_in_curves_deg()
    cmu = [cmu_curves_deg(data_dir / "cmu_bvh" / f"{name}.bvh") for name in CMU_WALKS]
    rms_deg, correlation = compare((own, curves) for curves in cmu)
    np.testing.assert_array_less(rms_deg, [12, 13, 10])
    np.testing.assert_array_less([0.94, 0.87, 0.75], correlation)


def test_stance_is_still_flat_footed_and_balanced(humanoid, kinematics):
    stand = built_in_motion("stand", humanoid)
    assert np.ptp(stand.joint_pos, axis=0).max() < 1e-5
    corners = measuring.foot_corners(kinematics, [stand])[0, 0]
    soles = corners[np.abs(corners[..., 2]) < 1e-6]
    assert len(soles) == 8
    centre = kinematics.centre_of_mass(*measuring.poses(kinematics, [stand]))[0, 0]
    np.testing.assert_allclose(centre[:2], soles.mean(axis=0)[:2], atol=2e-3)
    knee = kinematics.dofs_of(kinematics.names.index("left_shin"))
    assert 8 < np.degrees(stand.joint_pos[0, knee]) < 16


@pytest.mark.parametrize("scale", [0.5, 1.5])
def test_another_size_walks_alike_at_a_pendulums_pace(scale, humanoid, walk):
    other = built_in_motion("walk", measuring.resized(humanoid, scale))
    assert other.seconds == pytest.approx(walk.seconds * scale**0.5)
    np.testing.assert_allclose(other.root_pos, scale * walk.root_pos, atol=1e-4)
    np.testing.assert_allclose(other.joint_pos, walk.joint_pos, atol=1e-3)


def test_other_proportions_walk_with_planted_feet(humanoid):
    shin = {"position_m": (0, 0, -0.5)}
    character = edited(humanoid, left_foot=shin, right_foot=shin)
    kinematics, walk = Kinematics(character), built_in_motion("walk", character)
    assert measuring.deepest_overlap_m(kinematics, [walk]) == 0.0
    assert measuring.slip_m_s(kinematics, [walk], 1e-4) < 1e-4


def test_a_character_without_knees_stands_but_cannot_walk(humanoid):
    character = edited(humanoid, left_shin={"joint": None}, right_shin={"joint": None})
    stand = built_in_motion("stand", character)
    assert not stand.joint_pos.any()
    assert measuring.foot_corners(Kinematics(character), [stand])[..., 2].min() == pytest.approx(0)
    with pytest.raises(InputError, match="needs two legs"):
        built_in_motion("walk", character)


def test_a_character_with_stiff_hips_stands_but_cannot_walk(humanoid):
    hip = humanoid.bodies[3].joint.model_dump() | {"range_deg": [(-1, 1)] * 3}
    character = edited(humanoid, left_thigh={"joint": hip}, right_thigh={"joint": hip})
    assert built_in_motion("stand", character).speed_m_s == 0.0
    with pytest.raises(InputError, match="cannot reach the steps"):
        built_in_motion("walk", character)


def test_a_misspelt_name_gets_a_suggestion(humanoid):
    with pytest.raises(InputError, match="Did you mean 'walk'"):
        built_in_motion("wlak", humanoid)
