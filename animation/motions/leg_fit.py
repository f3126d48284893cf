"""Fits a leg of any joints to its foot's track, over many frames at once."""

import numpy as np
from scipy.linalg import solveh_banded
from scipy.ndimage import binary_erosion

from animation.characters.kinematics import Kinematics
from animation.geometry import quaternions as quat
from animation.geometry.quaternions import Array
from animation.motions.signals import Mask
from animation.motions.sole import Sole
from animation.motions.tracks import (
    EASY_BEND_RAD,
    EASY_REACH,
    FootTrack,
    has_closed_form,
    hip_and_length_m,
    straightened,
)
from animation.retarget.chains import follow_chain
from animation.retarget.limbs import Limb, hinged_limb

# Weights of squared errors, in legs and radians, against the change of a joint's speed in a frame.
_PLANTED_WEIGHT, _SWINGING_WEIGHT = 2e4, 1.0
_LETTING_GO = 0.015  # of a foot's freedom: a frame or two
_TURN_SHARE = 0.0002
_POSE_WEIGHT, _STEP_WEIGHT, _HELD_WEIGHT = 0.01, 0.1, 1e9
_OUT_OF_REACH = 0.01  # a foot that misses by more is given up, little by little
_ON_THE_TOES = 0.1  # a foot that is flat to within this slope counts as standing on its toes
_LEAST_CLEARANCE = 0.015  # of a swinging foot, in legs
_LARGEST_STEP_RAD = 0.2
_DAMPING = 5e-5
_SMOOTHNESS = 2.0
_ROUNDS, _LIMIT_ROUNDS = 14, 3


def fit_leg(
    kinematics: Kinematics,
    track: FootTrack,
    root: tuple[Array, Array],
    posed: Array,
    start: Array,
    frames: Mask,
) -> Array:
    """`start` with the leg fitted to its track over all of `frames` [F] at once.

    The point that the foot stands on comes first, then a smooth change from `posed`, and then the
    foot's rotation. So an ankle at its limit tips the foot, and a knee does not snap straight.
    """
    leg, sole = kinematics.own_chain(track.body), Sole(kinematics, track.body)
    dofs = [dof for body in leg for dof in kinematics.dofs_of(body)]
    low, high = (bound[:, dofs] for bound in _ranges(kinematics, track.body, posed[frames]))
    leg_m = hip_and_length_m(kinematics, track.body)[1]
    solved, posed = start[frames], posed[frames][:, dofs]
    body_pos, body_quat = kinematics.forward(root[0][frames], root[1][frames], solved)
    base = body_pos[:, kinematics.parents[leg[0]]], body_quat[:, kinematics.parents[leg[0]]]
    wanted_pos, wanted_quat = track.pos[frames], track.quat[frames]
    weights = _SWINGING_WEIGHT + _PLANTED_WEIGHT * np.exp(-track.freedom[frames] / _LETTING_GO)
    # Each stretch's outer frames stay as they are, and so join it to the rest.
    held = ~binary_erosion(frames, iterations=2, border_value=1)[frames]
    numbers = np.flatnonzero(frames)
    in_a_row = _SMOOTHNESS * (numbers[2:] - numbers[:-2] == 2)
    smoothness = _smoothness_bands(in_a_row, len(dofs))

    heights_m = sole.heights_m(wanted_quat)
    floor_m = np.minimum(wanted_pos[:, 2] + heights_m.min(axis=1), _LEAST_CLEARANCE * leg_m)
    point_m = sole.contact_m(heights_m - _ON_THE_TOES * sole.centres_m @ sole.axes[0])
    wanted_pos = wanted_pos + quat.rotate(wanted_quat, point_m)
    sunk = np.zeros(heights_m.shape)
    for round_ in range(_ROUNDS):
        ankle_m, rot, pivots, axes = follow_chain(kinematics, leg, base, solved)
        pos = ankle_m + quat.rotate(rot, point_m)
        miss = (wanted_pos - pos) / leg_m
        turn = quat.to_rotvec(quat.multiply(wanted_quat, quat.inverse(rot)))
        moves = np.cross(axes, pos[:, None] - pivots) / leg_m
        trust = weights / (1.0 + np.vecdot(miss, miss) / _OUT_OF_REACH**2 * (round_ > _ROUNDS // 3))
        firm, loose = trust[:, None, None], _TURN_SHARE * trust[:, None, None] + _POSE_WEIGHT
        blocks = firm * moves @ moves.mT + loose * axes @ axes.mT
        pull = (firm * moves @ miss[..., None] + loose * axes @ turn[..., None])[..., 0]
        # Whatever else gives way, the foot stays out of the ground.
        corners_m = ankle_m[:, None] + quat.rotate(rot[:, None], sole.centres_m)
        depths = (floor_m[:, None] + sole.radii_m - corners_m[..., 2]) / leg_m
        sunk = np.maximum(0.7 * sunk, depths > 1e-4)
        arms = (corners_m[:, None, :, :2] - pivots[:, :, None, :2]) / leg_m
        rises = axes[..., :1] * arms[..., 1] - axes[..., 1:2] * arms[..., 0]  # [F, dofs, H]
        solid = _PLANTED_WEIGHT * sunk[:, None] * rises
        blocks += solid @ rises.mT
        pull += np.vecdot(solid, np.maximum(depths, 0.0)[:, None])
        now = solved[:, dofs]
        bends = np.pad(in_a_row[:, None] * np.diff(now - posed, 2, axis=0), ((2, 2), (0, 0)))
        pull -= np.diff(bends, 2, axis=0) + _POSE_WEIGHT * (now - posed)
        stiffness = _POSE_WEIGHT + _STEP_WEIGHT + _DAMPING * trust + _HELD_WEIGHT * held
        room = np.maximum(low - now, -_LARGEST_STEP_RAD), np.minimum(high - now, _LARGEST_STEP_RAD)
        solved[:, dofs] = now + _solve_within(smoothness, blocks, stiffness, pull, room)
    result = start.copy()
    result[frames] = solved
    return result


def _ranges(kinematics: Kinematics, foot: int, posed: Array) -> tuple[Array, Array]:
    """Each coordinate's limits [F, D]. A knee is kept off straight: the heel rises first."""
    low, high = (np.tile(bound, (len(posed), 1)) for bound in kinematics.dof_range_rad.T)
    if has_closed_form(kinematics, foot):
        limb = Limb(kinematics, foot)
        easy_rad = limb.hinge_for(np.array(EASY_REACH * limb.length_m))
        bound, straighter = (low, np.minimum) if limb.bend_sign > 0 else (high, np.maximum)
        bound[:, limb.hinge_dof] = straighter(posed[:, limb.hinge_dof], easy_rad)
    elif leg := hinged_limb(kinematics, foot):
        (knee,), (straight_rad, _) = (
            kinematics.dofs_of(leg[1]),
            straightened(kinematics, leg[0][0], leg[1], foot),
        )
        if kinematics.dof_range_rad[knee].mean() > straight_rad:
            low[:, knee] = np.minimum(posed[:, knee], straight_rad + EASY_BEND_RAD).clip(
                min=low[:, knee]
            )
        else:
            high[:, knee] = np.maximum(posed[:, knee], straight_rad - EASY_BEND_RAD).clip(
                max=high[:, knee]
            )
    return low, high


def _smoothness_bands(in_a_row: Array, dofs: int) -> Array:
    """The lower bands [2 dofs + 1, F, dofs] of the cost of second differences, where they count."""
    bands, stencil = np.zeros((2 * dofs + 1, len(in_a_row) + 2, dofs)), (1.0, -2.0, 1.0)
    for later, earlier in zip(*np.tril_indices(3), strict=True):
        cost = stencil[later] * stencil[earlier] * in_a_row[:, None]
        bands[(later - earlier) * dofs, earlier : earlier + len(in_a_row)] += cost
    return bands


def _solve_within(
    bands: Array, blocks: Array, diagonal: Array, right: Array, room: tuple[Array, Array]
) -> Array:
    """[F, N] within `room`, for the matrix of `bands`, `blocks` [F, N, N] and `diagonal` [F]."""
    bands, size = bands.copy(), right.shape[1]
    bands[0] += diagonal[:, None]
    for band in range(size):
        bands[band, :, : size - band] += np.diagonal(blocks, -band, axis1=1, axis2=2)
    free, stuck = bands[0].copy(), np.zeros(right.shape, dtype=bool)
    step = np.zeros_like(right)
    # What runs into a limit is held there, and the other joints are solved again to make up for it.
    for _ in range(_LIMIT_ROUNDS):
        bands[0], pull = free + _HELD_WEIGHT * stuck, right + _HELD_WEIGHT * stuck * step
        wish = solveh_banded(bands.reshape(len(bands), -1), pull.ravel(), lower=True)
        step = np.clip(wish.reshape(right.shape), *room)
        if not (beyond := np.abs(step.ravel() - wish) > 1e-4).any():
            break
        stuck |= beyond.reshape(right.shape)
    return step
