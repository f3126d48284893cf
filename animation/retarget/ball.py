"""Brings a clip's ball to the character's scale, with the hands that are on it."""

import numpy as np

from animation.characters.kinematics import Kinematics
from animation.errors import InputError
from animation.geometry import quaternions as quat
from animation.geometry.quaternions import Array
from animation.handling.touching import find_touches
from animation.handling.tracking import RADIUS_M, HandledBall, sided_hands
from animation.readers.ball_names import is_ball_name
from animation.readers.source import SourceClip
from animation.retarget.ball_capture import Capture
from animation.retarget.ball_contact import infer_contact
from animation.retarget.ball_repair import repair_ball
from animation.retarget.mapping import Mapping
from animation.retarget.pairing import Pairing

_ADULT_LEG_M = 0.85
_ALONG_HAND_M = np.linspace(0.0, 0.16, 5)  # from the wrist to the fingers
_LONGEST_HAND_M, _FEWEST_FINGER_JOINTS = 0.3, 6
_TOE_HEIGHT_M, _ANKLE_HEIGHT_M = 0.015, 0.07
_AT_ORIGIN_M, _OUT_OF_SIGHT_M = 1e-6, 100.0
_LOOSE_M = 0.1  # no bone of the body moves so far in its parent


def handled_ball(
    kinematics: Kinematics, clip: SourceClip, pairing: Pairing, mapping: Mapping, first_frame: int
) -> tuple[HandledBall, list[str]]:
    """The ball, and what was repaired. `clip` has all its joints, from the file's `first_frame`."""
    assert clip.ball is not None
    capture, floor_m = _capture(kinematics, clip, pairing, mapping, first_frame)
    capture, warnings = repair_ball(capture)
    contact = infer_contact(capture) if clip.ball.contact is None else clip.ball.contact
    distances_m = capture.to_hands_m()
    if not contact.any():
        nearest = int(distances_m.min(axis=1).argmin())
        raise capture.refusal(
            f"is never touched. A hand comes nearest at {capture.frame_name(nearest)}, "
            f"{100 * distances_m.min():.0f} cm from its centre. Check that this node is the ball, "
            "that its origin is its centre, and that it has the character's units and axes."
        )
    size = mapping.scale_m * mapping.leg_length / _ADULT_LEG_M
    position_m = size * (capture.ball_m + floor_m)
    from_wrists_m = size * (capture.ball_m[:, None] - capture.palms_m[:, :, 0])
    # The hand grows with the character, and the ball does not.
    from_wrists_m += quat.unit(from_wrists_m) * RADIUS_M * (1.0 - size)
    touching = find_touches(distances_m, contact).astype(float)
    return HandledBall(clip.times_s, position_m, from_wrists_m, touching), warnings


def ball_hints(clip: SourceClip, leg_length: float) -> list[str]:
    """For a clip that was read with no ball, and seems to hold one."""
    names, loose = clip.skeleton.names, _LOOSE_M * leg_length / _ADULT_LEG_M
    found = [name for name in clip.props if is_ball_name(name)]
    found += [
        name
        for joint, name in enumerate(names)
        if is_ball_name(name) and np.ptp(clip.local_pos[:, joint], axis=0).max() > loose
    ]
    return [
        f"The node '{name}' looks like a ball, and is left out. To use it, add --ball \"{name}\"."
        for name in found[:1]
    ]


def _capture(
    kinematics: Kinematics, clip: SourceClip, pairing: Pairing, mapping: Mapping, first_frame: int
) -> tuple[Capture, Array]:
    """With the point [3] of the floor that its heights are measured from."""
    assert clip.ball is not None
    hands, skeleton = sided_hands(kinematics), clip.skeleton
    if not hands or not all(hand in mapping.joints for hand in hands):
        cause = (
            "no joint was found for one of them. Name it with --bone left_hand=JOINT or "
            "--bone right_hand=JOINT"
            if hands
            else f"'{kinematics.character.name}' has no such pair. Add --character player"
        )
        raise InputError(f"{clip.path}: a ball needs a left and a right hand, and {cause}.")
    to_adult_m = _ADULT_LEG_M / mapping.leg_length

    def upright_m(vectors: Array) -> Array:
        return to_adult_m * quat.rotate(mapping.to_z_up, vectors)

    def branch(body: int) -> list[int]:
        """The body's joint, and those below it, less any prop that is carried there."""
        top, *below = skeleton.branch(pairing.kept[mapping.joints[body]])
        pos = skeleton.forward(clip.local_pos[some], clip.local_quat[some], [top, *below])[0]
        reaches_m = to_adult_m * np.linalg.norm(pos - pos[:, :1], axis=-1).max(axis=0)
        return np.array([top, *below])[reaches_m < _LONGEST_HAND_M].tolist()

    some = slice(None, None, max(clip.frame_count // 200, 1))
    feet = [branch(foot) for foot in kinematics.feet if foot in mapping.joints]
    soles = skeleton.forward(clip.local_pos[some], clip.local_quat[some], np.hstack(feet).tolist())
    above_m = _TOE_HEIGHT_M if len(feet[0]) > 1 else _ANKLE_HEIGHT_M
    lowest_m = upright_m(soles[0])[..., 2].min(axis=1)
    floor_m = np.array([0.0, 0.0, np.quantile(lowest_m, 0.2) - above_m])

    lines_m, hands_m = [], []
    for joints in map(branch, hands):
        pos, turns = skeleton.forward(clip.local_pos, clip.local_quat, joints)
        along = quat.unit(upright_m(quat.rotate(turns[:, 0], _hand_axis(clip, joints))))
        joints_m = upright_m(pos) - floor_m
        lines_m.append(joints_m[:, :1] + _ALONG_HAND_M[:, None] * along[:, None])
        hands_m.append(joints_m if len(joints) > _FEWEST_FINGER_JOINTS else lines_m[-1])

    with np.errstate(invalid="ignore", over="ignore"):
        ball_m = upright_m(clip.ball.position)
        # Capture software puts what it cannot see at the origin, or far away.
        is_seen = np.linalg.norm(ball_m, axis=1) > _AT_ORIGIN_M
        is_seen &= np.linalg.norm(ball_m - lines_m[0][:, 0], axis=1) < _OUT_OF_SIGHT_M
    ball_m = np.where(is_seen[:, None], ball_m - floor_m, np.nan)
    palms_m = np.stack(lines_m, axis=1)[:, :, :3]
    about = clip.path, clip.ball.node, first_frame, clip.fps
    return Capture(*about, ball_m, palms_m, tuple(hands_m)), floor_m


def _hand_axis(clip: SourceClip, joints: list[int]) -> Array:
    """[3] in the wrist's axes: to the fingers, or with none, on from the forearm as at rest."""
    skeleton, wrist = clip.skeleton, joints[0]
    rest_pos, rest_quat = skeleton.rest_pose()
    if len(joints) > _FEWEST_FINGER_JOINTS:
        along = rest_pos[joints].mean(axis=0) - rest_pos[wrist]
    else:
        along = rest_pos[wrist] - rest_pos[skeleton.parents[wrist]]
    return quat.rotate(quat.inverse(rest_quat[wrist]), along)
