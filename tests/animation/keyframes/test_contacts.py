import numpy as np
import pytest
from scipy.optimize import nnls
from scipy.spatial.transform import Rotation

from animation.characters.kinematics import Kinematics
from animation.characters.loading import load_character
from animation.errors import InputError
from animation.keyframes.loading import load_keyframes
from animation.measures.momentum import angular_momentum
from animation.measures.overlap import self_overlap_m
from animation.motions.builtin import built_in_motion
from animation.retarget.review import review

HUMANOID = load_character("humanoid")
KINEMATICS = Kinematics(HUMANOID)


@pytest.fixture
def load(tmp_path):
    def loaded(text):
        (tmp_path / "move.yaml").write_text(text)
        return load_keyframes(tmp_path / "move.yaml", HUMANOID)

    return loaded


def pose(motion):
    return KINEMATICS.forward(motion.root_pos, motion.root_quat, motion.joint_pos)


def undersides_m(motion):
    return KINEMATICS.hull_points(*pose(motion)) - np.outer(KINEMATICS.hull_radii_m, [0, 0, 1])


def sliding_m_s(motion):
    """[F - 1, H]: how fast the skin under each hull sphere moves over the ground."""
    body_pos, body_quat = (part[:, KINEMATICS.hull_body] for part in pose(motion))
    turns = Rotation.from_quat(body_quat.reshape(-1, 4), scalar_first=True).as_matrix()
    turns, points_m = turns.reshape(*body_pos.shape, 3), undersides_m(motion)[:-1]
    arms_m = np.einsum("fhij,fhkj,fhk->fhi", turns[1:], turns[:-1], points_m - body_pos[:-1])
    return np.linalg.norm((body_pos[1:] + arms_m - points_m)[..., :2], axis=-1) * motion.fps


def unsupported(motion):
    """[F - 2]: the force and moment, in body weights and metres, that no contact can give."""
    bodies, points_m = pose(motion), undersides_m(motion)[1:-1]
    centre_m = KINEMATICS.centre_of_mass(*bodies)
    pair = ([part[frames] for part in bodies] for frames in (slice(-1), slice(1, None)))
    moments = np.diff(angular_momentum(KINEMATICS, *pair, motion.fps), axis=0) * motion.fps / 70
    forces = np.diff(centre_m, 2, axis=0) * motion.fps**2 + [0, 0, 9.81]
    cone = np.array([[0.8, 0, 1], [-0.8, 0, 1], [0, 0.8, 1], [0, -0.8, 1]])
    misses = []
    for points, centre, *wrench in zip(points_m, centre_m[1:-1], forces, moments, strict=True):
        arms_m = points[points[:, 2] < 0.005] - centre
        pushes = [[*edge, *np.cross(arm, edge)] for arm in arms_m for edge in cone]
        misses.append(nnls(np.transpose(pushes), np.concatenate(wrench) / 9.81)[1])
    return np.array(misses)


def test_a_seat_rolls_as_far_as_its_radius_times_its_turn(load):
    motion = load("""
        seconds: 0.4
        mirror: sides
        contacts_s: {pelvis: [[0, 0.4]]}
        keys:
          - {time_s: 0, root_deg: [0, -70, 0], joints_deg: {chest: 30, left_thigh: -100}}
          - {time_s: 0.4, root_deg: [0, -30, 0], joints_deg: {left_upper_arm: -90}}
    """)
    pitch_rad = Rotation.from_quat(motion.root_quat, scalar_first=True).as_rotvec()[:, 1]
    seat_m = undersides_m(motion)[:, 0]
    assert np.ptp(pitch_rad) > 0.25
    np.testing.assert_allclose(seat_m[:, 2], 0, atol=1e-3)
    rolled_m = 0.105 * (pitch_rad - pitch_rad[0])
    # No key moves the centre of mass, which holds the seat back a little.
    np.testing.assert_allclose(seat_m[:, 0] - seat_m[0, 0], rolled_m, rtol=0.15, atol=5e-4)


def test_a_crawls_hands_take_turns_and_hold_across_the_end_of_the_loop(load):
    motion = load("""
        seconds: 0.6
        loop: true
        mirror: halves
        travel_m: [0.2, 0]
        contacts_s: {left_hand: [[0.45, 0.75]]}
        keys:
          - {time_s: 0, centre_m: [0, 0, -0.5], root_deg: [0, 80, 0]}
          - {time_s: 0, joints_deg: {left_upper_arm: -55, left_forearm: -50}}
          - {time_s: 0.3, joints_deg: {left_upper_arm: -35, left_forearm: -100}}
    """)
    heights_m, speeds_m_s = undersides_m(motion)[:-1, :, 2], sliding_m_s(motion)
    for hand, middle in zip(KINEMATICS.hands, (0, 18), strict=True):
        (ball,), down = np.flatnonzero(KINEMATICS.hull_body == hand), middle + np.arange(-9, 9)
        assert np.abs(heights_m[down, ball]).max() < 0.002
        assert speeds_m_s[down, ball].max() < 0.02
        assert heights_m[middle - 18, ball] > 0.03


@pytest.mark.parametrize(
    ("top", "message"),
    [
        ("contacts_s: {left_hnad: [[0, 0.1]]}", "line 2.*no such body.*'left_hand'"),
        ("contacts_s: {left_hand: [[0.1, 0.3]]}", r"line 2.*\[down, up\], within 0.2 s"),
        ("contacts_s: {left_hand: [0, 0.1]}", "line 2.*left_hand"),
        ("contacts_s: {head: [[0, 0.2]]}\nflights_s: [[0, 0.2]]", "line 3.*'head' is on the gr"),
        ("contacts_s: {chest: [[0, 0.2]]}", "line 2.*'chest'.*cannot reach the ground"),
    ],
)
def test_errors_give_the_line_and_the_cause(load, top, message):
    feet = "{left_foot: {at_m: [0, 0, 3]}}"
    with pytest.raises(InputError, match=message):
        load(f"seconds: 0.2\n{top}\nkeys: [{{time_s: 0, feet: {feet}}}]\n")


@pytest.mark.parametrize(("name", "belly_z"), [("get_up_front", -1), ("get_up_back", 1)])
def test_a_get_up_goes_from_lying_to_standing_as_a_body_could(name, belly_z):
    motion, stand = (built_in_motion(each, HUMANOID) for each in (name, "stand"))
    body_pos, heights_m = pose(motion)[0], undersides_m(motion)[..., 2]
    assert not motion.loops and motion.seconds <= 3.2
    belly = Rotation.from_quat(motion.root_quat[0], scalar_first=True).apply([1, 0, 0])
    assert belly[2] * belly_z > 0.99 and body_pos[0, :, 2].max() < 0.35
    np.testing.assert_allclose(body_pos[-1], pose(stand)[0][0], atol=0.005)
    np.testing.assert_allclose(motion.joint_pos[-1], stand.joint_pos[0], atol=0.02)
    assert np.abs(np.diff(body_pos, axis=0)[[0, -1]]).max() * motion.fps < 0.05

    assert heights_m.min() > -0.002
    down = np.maximum(heights_m[1:], heights_m[:-1]) < 0.001
    assert (sliding_m_s(motion) * down).sum(axis=0).max() / motion.fps < 0.03
    assert unsupported(motion).max() < 0.02
    assert self_overlap_m(KINEMATICS, *pose(motion)).max() < 0.002
    assert review(KINEMATICS, motion, is_authored=True).strength_needed < 0.7
