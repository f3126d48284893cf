"""Works out which hand is on a clip's ball. Lengths are those of an adult performer."""

import numpy as np

from animation.geometry.quaternions import Array
from animation.motions.signals import Mask, spans

_SECOND_HAND_M = (0.16, 0.19)  # from the ball's centre: where a hand joins, and lets go


def find_touches(distances_m: Array, contact: Mask) -> Mask:
    """[F, 2], from how near each hand comes to the ball's centre [F, 2]."""
    touching = np.zeros(distances_m.shape, dtype=bool)
    touching[np.arange(len(touching)), distances_m.argmin(axis=1)] = contact
    for hand, own_m in enumerate(distances_m.T):
        for near in spans(contact & (own_m < _SECOND_HAND_M[1])):
            touching[near, hand] |= own_m[near].min() < _SECOND_HAND_M[0]
    return touching
