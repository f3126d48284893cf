"""How far a character's bodies pass through each other."""

import itertools

import numpy as np
from numpy.typing import NDArray

from animation.characters.kinematics import Kinematics
from animation.geometry.quaternions import Array
from animation.measures.solids import Solids, solids_of

_TOUCHING_M = 1e-6
_BISECTIONS = 24


def colliding_pairs(kinematics: Kinematics) -> list[tuple[int, int]]:
    """The pairs of bodies that must keep out of each other, lower index first, in order.

    Left out are bodies that share a joint, where a welded body counts as part of its parent,
    bodies that overlap in the rest pose or have no shape, and the character's `excluded_pairs`.
    """
    parents = kinematics.parents
    link = [0]  # for each body, the topmost body of those that it is rigid with
    for index, body in enumerate(kinematics.character.bodies[1:], start=1):
        link.append(index if body.joint else link[parents[index]])
    joined = [{link[body], link[parents[body]]} for body in range(1, len(link))]
    solid = [index for index, body in enumerate(kinematics.character.bodies) if body.shapes]
    excluded = [set(map(kinematics.names.index, p)) for p in kinematics.character.excluded_pairs]
    pairs = [
        (a, b)
        for a, b in itertools.combinations(solid, 2)
        if link[a] != link[b] and {link[a], link[b]} not in joined and {a, b} not in excluded
    ]
    rest = kinematics.rest_pose()
    depths_m = _overlap_m(solids_of(kinematics.character).posed(*rest), pairs)
    return list(itertools.compress(pairs, depths_m < _TOUCHING_M))


def self_overlap_m(kinematics: Kinematics, body_pos: Array, body_quat: Array) -> Array:
    """Poses [..., B, 3] and [..., B, 4] to a depth for each of `colliding_pairs`: [..., pairs].

    The depth is the shortest move that parts the two bodies' deepest shapes, and 0 when clear.
    """
    solids = solids_of(kinematics.character).posed(body_pos, body_quat)
    return _overlap_m(solids, colliding_pairs(kinematics))


def _overlap_m(solids: Solids, pairs: list[tuple[int, int]]) -> Array:
    low_m, high_m = solids.bounds_m()
    depths_m = np.zeros((*low_m.shape[:-2], len(pairs)))
    for column, bodies in enumerate(pairs):
        deepest_m = depths_m[..., column]
        for shapes in itertools.product(*(np.flatnonzero(solids.body == body) for body in bodies)):
            a, b = sorted(map(int, shapes), key=lambda shape: solids.radius_m[shape])
            apart = (low_m[..., a, :] > high_m[..., b, :]) | (low_m[..., b, :] > high_m[..., a, :])
            near = np.asarray(~apart.any(axis=-1))
            if near.any():
                deepest_m[near] = np.maximum(deepest_m[near], _depth_m(solids, a, b, near))
    return depths_m


def _depth_m(solids: Solids, a: int, b: int, poses: NDArray[np.bool_]) -> Array:
    """For the N chosen poses, negative when clear: [N]. `b` is a box only if `a` is one too."""
    centres_m, axes = solids.centre_m[poses], solids.axes[poses]
    centre_in_a_m = np.einsum("nij,nj->ni", axes[:, a], centres_m[:, b] - centres_m[:, a])
    axes_in_a = axes[:, b] @ axes[:, a].swapaxes(1, 2)
    half_a_m, half_b_m = solids.half_size_m[[a, b]]
    gap_m = _widest_gap_m(half_a_m, half_b_m, centre_in_a_m, axes_in_a)
    if solids.radius_m[b] > 0.0:
        distance_m = _segment_distance_m(half_a_m, centre_in_a_m, half_b_m[2] * axes_in_a[:, 2])
        gap_m = np.where(distance_m > _TOUCHING_M, distance_m, gap_m)
    return solids.radius_m[a] + solids.radius_m[b] - gap_m


def _widest_gap_m(half_a_m: Array, half_b_m: Array, centre_m: Array, axes: Array) -> Array:
    """The separating-axis test of a box at the origin and one at `centre_m` [N, 3].

    Where they intersect this is minus the exact depth; elsewhere it is at most their distance.
    """
    own_axes = np.broadcast_to(np.eye(3), axes.shape)
    crossed = np.cross(own_axes[:, :, None], axes[:, None]).reshape(-1, 9, 3)
    directions = np.concatenate([own_axes, axes, crossed], axis=1)
    reach = np.abs(directions) @ half_a_m + np.abs(directions @ axes.swapaxes(1, 2)) @ half_b_m
    gaps = np.abs(np.einsum("nki,ni->nk", directions, centre_m)) - reach
    lengths = np.linalg.norm(directions, axis=-1)
    # Parallel edges give no direction.
    return np.where(lengths < 1e-9, -np.inf, gaps / np.maximum(lengths, 1e-9)).max(axis=1)


def _segment_distance_m(half_size_m: Array, centre_m: Array, half_span_m: Array) -> Array:
    """From a box at the origin to segments [N, 3]. The distance is convex along a segment."""
    point_m = centre_m
    for halving in range(1, _BISECTIONS + 1):
        outside_m = point_m - np.clip(point_m, -half_size_m, half_size_m)
        slope = np.sum(outside_m * half_span_m, axis=-1, keepdims=True)
        point_m = point_m - np.sign(slope) * half_span_m / 2**halving
    return np.linalg.norm(outside_m, axis=-1)
