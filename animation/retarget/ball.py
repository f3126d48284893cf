"""Brings a clip's ball to the character's scale, with the hands that are on it."""

import numpy as np

from animation.characters.kinematics import Kinematics
from animation.errors import InputError
from animation.geometry import quaternions as quat
from animation.handling.touching import find_touches
from animation.handling.tracking import RADIUS_M, HandledBall, sided_hands
from animation.readers.source import SourceClip, lineage
from animation.retarget.mapping import Mapping
from animation.retarget.pairing import Pairing

_ADULT_LEG_M = 0.85


def handled_ball(
    kinematics: Kinematics, clip: SourceClip, pairing: Pairing, mapping: Mapping
) -> HandledBall:
    """`clip` has a ball, and all of its joints."""
    assert clip.ball is not None
    hands, skeleton = sided_hands(kinematics), clip.skeleton
    if not hands or not all(hand in mapping.joints for hand in hands):
        raise InputError(f"{clip.path}: a ball needs a left and a right hand.")
    wrists = [pairing.kept[mapping.joints[hand]] for hand in hands]
    to_adult_m = _ADULT_LEG_M / mapping.leg_length
    distances_m = []
    for wrist in wrists:
        joints = [j for j in range(len(skeleton.names)) if wrist in lineage(skeleton.parents, j)]
        points = skeleton.forward(clip.local_pos, clip.local_quat, joints)[0]
        gaps = np.linalg.norm(points - clip.ball.position[:, None], axis=-1)
        distances_m.append(to_adult_m * gaps.min(axis=1))
    touching = find_touches(np.stack(distances_m, axis=1), clip.ball.contact)
    wrist_pos = skeleton.forward(clip.local_pos, clip.local_quat, wrists)[0]
    position_m, from_wrists_m = (
        mapping.scale_m * quat.rotate(mapping.to_z_up, vectors)
        for vectors in (clip.ball.position, clip.ball.position[:, None] - wrist_pos)
    )
    # The hand grows with the character, and the ball does not.
    from_wrists_m += quat.unit(from_wrists_m) * RADIUS_M * (1.0 - mapping.scale_m / to_adult_m)
    return HandledBall(clip.times_s, position_m, from_wrists_m, touching * 1.0)
