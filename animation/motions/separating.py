"""Eases limbs out of each other and out of the trunk."""

import itertools
from dataclasses import dataclass, replace

import numpy as np
from numpy.typing import NDArray

from animation.characters.kinematics import Kinematics
from animation.geometry import quaternions as quat
from animation.geometry.quaternions import Array
from animation.measures.overlap import colliding_pairs
from animation.measures.solids import solids_of
from animation.motions.motion import Motion
from animation.motions.ranges import clamped
from animation.motions.signals import envelope
from animation.retarget.chains import solve_chain
from animation.retarget.limbs import Limb, hinged_limb, is_limb, solve_limb

_ROUNDS = 8
_GAP = 0.003  # of the character's height
_LARGEST_STEP_RAD = 0.08
_RAMP_S = 0.15


@dataclass(frozen=True)
class _Contacts:
    """N places where two bodies are too close."""

    frame: NDArray[np.intp]  # [N]
    bodies: NDArray[np.intp]  # [N, 2]
    point_m: Array  # [N, 3]
    normal: Array  # [N, 3], from the second body to the first
    depth_m: Array  # [N]


@dataclass(frozen=True)
class _RobotArm:
    """It swings on the hinges of `shoulder`. `upper` is the first of them."""

    shoulder: list[int]
    upper: int
    end: int


class _Capsules:
    """The character as capsules, which unlike its boxes give a direction to push in."""

    def __init__(self, kinematics: Kinematics) -> None:
        solids, rows = solids_of(kinematics.character), []
        for body, half_m, radius_m, centre_m, axes in zip(
            solids.body,
            solids.half_size_m,
            solids.radius_m,
            solids.centre_m,
            solids.axes,
            strict=True,
        ):
            thin, wide, long = np.argsort(half_m)
            # Two capsules side by side take in a box's edges, and nearly its corners.
            cover_m = np.hypot(half_m[thin], half_m[wide] / 2)
            span_m = max(half_m[long] - 0.4 * cover_m, 0.0) * axes[long]
            for aside_m in {-half_m[wide] / 2, half_m[wide] / 2}:
                rows.append((body, centre_m + aside_m * axes[wide], span_m, radius_m + cover_m))
        self.body, self.centre_m, self.half_span_m, self.radius_m = map(
            np.array, zip(*rows, strict=True)
        )
        colliding = set(colliding_pairs(kinematics))
        pairs = itertools.combinations(range(len(rows)), 2)
        self.pairs = np.array(
            [(a, b) for a, b in pairs if (self.body[a], self.body[b]) in colliding], dtype=np.intp
        ).reshape(-1, 2)

    def contacts(self, body_pos: Array, body_quat: Array, gap_m: float) -> _Contacts:
        turn = body_quat[:, self.body]
        centres = body_pos[:, self.body] + quat.rotate(turn, self.centre_m)
        spans = quat.rotate(turn, self.half_span_m)
        reach_m = np.abs(spans) + self.radius_m[:, None] + gap_m / 2
        first, second = self.pairs.T
        low, high = (
            np.ascontiguousarray((centres + side).T, np.float32) for side in (-reach_m, reach_m)
        )
        near = np.ones((len(first), len(centres)), dtype=bool)
        for axis in range(3):
            near &= (low[axis, first] < high[axis, second]) & (
                low[axis, second] < high[axis, first]
            )
        pair, frame = np.nonzero(near)
        a, b = self.pairs[pair].T
        on_a, on_b = _nearest(
            centres[frame, a], spans[frame, a], centres[frame, b], spans[frame, b]
        )
        depth_m = self.radius_m[a] + self.radius_m[b] + gap_m - np.linalg.norm(on_a - on_b, axis=1)
        hit = depth_m > 0.0
        bodies, normal = self.body[self.pairs[pair]], quat.unit(on_a - on_b)
        return _Contacts(frame[hit], bodies[hit], (on_a + on_b)[hit] / 2, normal[hit], depth_m[hit])


def _nearest(a: Array, half_a: Array, b: Array, half_b: Array) -> tuple[Array, Array]:
    """The nearest points [N, 3] of segments given by their middles and half spans."""
    aa, bb = np.vecdot(half_a, half_a) + 1e-12, np.vecdot(half_b, half_b) + 1e-12
    ab, a_gap, b_gap = np.vecdot(half_a, half_b), np.vecdot(half_a, b - a), np.vecdot(half_b, b - a)
    along_a = np.clip((a_gap * bb - b_gap * ab) / np.maximum(aa * bb - ab**2, 1e-18), -1.0, 1.0)
    along_b = np.clip((along_a * ab - b_gap) / bb, -1.0, 1.0)
    along_a = np.clip((along_b * ab + a_gap) / aa, -1.0, 1.0)
    return a + along_a[:, None] * half_a, b + along_b[:, None] * half_b


def separate(kinematics: Kinematics, motion: Motion, freedom: dict[int, Array]) -> Motion:
    """The motion with arms and legs swung, gradually, until they clear everything else.

    `freedom` has for each foot how freely it may move [F], from 0 when it is planted to 1.
    """
    if not kinematics.character.self_collision:
        return motion
    ends = [end for end in (*kinematics.feet, *kinematics.hands) if is_limb(kinematics, end)]
    limbs: list[Limb | _RobotArm] = [Limb(kinematics, end) for end in ends]
    for hand in kinematics.hands:
        if arm := hinged_limb(kinematics, hand):
            limbs.append(_RobotArm(arm[0], arm[0][0], hand))
    # An arm gives way to a leg, a swinging leg to a standing one, and the trunk never does.
    yielding = np.zeros((motion.frame_count, len(kinematics.names)))
    members = {}
    for limb in limbs:
        members[limb.end] = [
            b for b in range(len(yielding[0])) if limb.upper in kinematics.chain(b)
        ]
        readiness = freedom[limb.end][:, None] + 0.02 if limb.end in freedom else 50.0
        yielding[:, members[limb.end]] = readiness

    capsules, gap_m = _Capsules(kinematics), _GAP * kinematics.height_m
    joint_pos, changed = motion.joint_pos.copy(), np.arange(motion.frame_count)
    for _ in range(_ROUNDS):
        # A frame that the last round left alone had nothing to part, and still has not.
        root = motion.root_pos[changed], motion.root_quat[changed]
        body_pos, body_quat = kinematics.forward(*root, joint_pos[changed])
        contacts = capsules.contacts(body_pos, body_quat, gap_m)
        if not (contacts.depth_m > gap_m).any():
            break
        turns = np.zeros((len(limbs), motion.frame_count, 3))
        for turn, limb in zip(turns, limbs, strict=True):
            pivot_m = body_pos[:, limb.upper]
            turn[changed] = _swing(contacts, members[limb.end], yielding[changed], pivot_m)
            more, less = (envelope(np.maximum(s, 0.0), motion.fps, _RAMP_S) for s in (turn, -turn))
            turn[:] = more - less
        moves = np.abs(turns).max(axis=2) > 1e-9
        for turn, limb, moved in zip(turns, limbs, moves, strict=True):
            root = motion.root_pos[moved], motion.root_quat[moved]
            free = freedom[limb.end][moved] if limb.end in freedom else None
            joint_pos[moved] = _eased(kinematics, limb, root, joint_pos[moved], turn[moved], free)
        joint_pos, changed = clamped(kinematics, joint_pos), np.flatnonzero(moves.any(axis=0))
    return replace(motion, joint_pos=joint_pos)


def _eased(
    kinematics: Kinematics,
    limb: Limb | _RobotArm,
    root: tuple[Array, Array],
    joint_pos: Array,
    swing: Array,
    freedom: Array | None,
) -> Array:
    """`joint_pos` with the limb turned by `swing` [F, 3]. A foot follows by its `freedom` [F]."""
    body_pos, body_quat = kinematics.forward(*root, joint_pos)
    turn = quat.from_rotvec(swing)
    if isinstance(limb, _RobotArm):
        trunk, last = kinematics.parents[limb.upper], limb.shoulder[-1]
        base, wanted = (
            (body_pos[:, trunk], body_quat[:, trunk]),
            quat.multiply(turn, body_quat[:, last]),
        )
        return solve_chain(kinematics, limb.shoulder, base, joint_pos, None, wanted)
    joint_pos = _swung(kinematics, limb.upper, joint_pos, body_quat, turn)
    if freedom is None:
        return joint_pos
    reach = body_pos[:, limb.end] - body_pos[:, limb.upper]
    shift_m = freedom[:, None] * (quat.rotate(turn, reach) - reach)
    shift_m[:, 2] = np.maximum(shift_m[:, 2], 0.0)
    target = body_pos[:, limb.end] + shift_m, body_quat[:, limb.end]
    return solve_limb(kinematics, limb.end, *root, joint_pos, *target, softness=0.0)


def _swing(contacts: _Contacts, members: list[int], yielding: Array, pivot_m: Array) -> Array:
    """Rotation vectors [F, 3] about the limb's ball joint that do its share of the parting."""
    inside = np.isin(contacts.bodies, members)
    own = inside[:, 0] != inside[:, 1]
    frame, inside = contacts.frame[own], inside[own]
    readiness = yielding[frame[:, None], contacts.bodies[own]]
    push_m = contacts.depth_m[own] * readiness[inside] / readiness.sum(axis=1)
    away = np.where(inside[:, :1], contacts.normal[own], -contacts.normal[own])
    lever_m = np.cross(contacts.point_m[own] - pivot_m[frame], away)
    angle_rad = push_m / np.maximum(np.linalg.norm(lever_m, axis=1), 1e-9)
    wanted = np.minimum(angle_rad, _LARGEST_STEP_RAD)[:, None] * quat.unit(lever_m)
    most, least = np.zeros_like(pivot_m), np.zeros_like(pivot_m)
    np.maximum.at(most, frame, wanted)
    np.minimum.at(least, frame, wanted)
    return most + least


def _swung(
    kinematics: Kinematics, body: int, joint_pos: Array, body_quat: Array, turn: Array
) -> Array:
    """`joint_pos` with the ball joint of `body` turned further by `turn` [F, 4], in the world."""
    parent_quat = body_quat[:, kinematics.parents[body]]
    frame = quat.multiply(parent_quat, kinematics.rest_quat[body])
    turned = quat.multiply(quat.inverse(frame), quat.multiply(turn, body_quat[:, body]))
    dofs, result = kinematics.dofs_of(body), joint_pos.copy()
    rotvec = quat.to_rotvec(turned)
    # Past half a turn the shortest rotation vector points the other way, and would jump.
    flipped = np.linalg.norm(rotvec - joint_pos[:, dofs], axis=1, keepdims=True) > np.pi
    result[:, dofs] = rotvec - 2.0 * np.pi * flipped * quat.unit(rotvec)
    return result
