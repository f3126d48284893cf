"""Random courses along +X. At difficulty 1 their dimensions are DeepMimic's (Peng et al. 2018)."""

import math
from dataclasses import dataclass
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from animation.characters.description import Vector
from animation.errors import InputError, suggest
from animation.geometry import quaternions as quat
from animation.geometry.quaternions import Array

KINDS = ("mixed", "gaps", "beam", "stairs", "slopes")
COURSE_LENGTH_M = 15.0
# Gaps, walls and steps begin and end on multiples of this, so that look-ups find them exactly.
GRID_M = 0.01

_FIRST_X_M, _LAST_X_M, _WIDTH_M, _DEPTH_M = -3.0, 22.0, 20.0, 2.0
_SLOPES_REACH_M, _SLOPES_STARTS_M, _SLOPES_MOST_HEIGHT_M = 130.0, 20.0, 3.0
_ROOM_BEHIND_M, _ROOM_AHEAD_M = 0.6, 1.2
# A block reaches this far under a higher neighbour, so that nothing is squeezed into the seam.
_UNDERLAP_M = 0.25


@dataclass(frozen=True)
class Block:
    """A box of ground, either turned about Z or tilted about Y. Nothing passes beneath one."""

    centre_m: Vector
    size_m: Vector  # whole side lengths
    rotation: tuple[float, float, float, float] = (1.0, 0.0, 0.0, 0.0)


@dataclass(frozen=True)
class Course:
    """One way along X: across it, the ground is in one piece and of one height."""

    blocks: tuple[Block, ...]
    starts_m: tuple[tuple[float, float], ...] = ((0.0, 0.0),)  # spans of x to put a runner down in

    def arrays(self) -> tuple[Array, Array, Array]:
        """The blocks' centres [K, 3], half sizes [K, 3] and rotations [K, 4]."""
        rows = np.array([(*b.centre_m, *b.size_m, *b.rotation) for b in self.blocks], float)
        return rows[:, :3], rows[:, 3:6] / 2, rows[:, 6:]

    def top_corners_m(self) -> Array:
        """[K, 4, 3]: back right, front right, front left and back left."""
        centre_m, half_m, rotation = self.arrays()
        signs = np.array([[-1, -1, 1], [1, -1, 1], [1, 1, 1], [-1, 1, 1]])
        return centre_m[:, None] + quat.rotate(rotation[:, None], signs * half_m[:, None])


class _Flat(NamedTuple):
    from_m: float
    to_m: float
    height_m: float


def make_course(
    kind: str, difficulty: float, rng: np.random.Generator, crowded: bool = False
) -> Course:
    """Level at z = 0 around the origin. `crowded` brings a mixed course's obstacles closer."""
    if kind not in KINDS:
        raise InputError(f"There is no terrain named '{kind}'. {suggest(kind, KINDS)}")
    if not 0.0 <= difficulty <= 1.0:
        raise InputError(f"A terrain's difficulty is from 0 to 1, and {difficulty} is not.")
    if kind == "mixed":
        return _mixed(difficulty, rng, (2.5, 4.5) if crowded else (5.0, 8.0))
    makers = {"gaps": _gaps, "beam": _beam, "stairs": _stairs, "slopes": _slopes}
    return makers[kind](difficulty, rng)


def _mixed(difficulty: float, rng: np.random.Generator, flat_m: tuple[float, float]) -> Course:
    flats = [_Flat(_FIRST_X_M, _on_grid(rng.uniform(2.0, 7.0)), 0.0)]
    while flats[-1].to_m < _LAST_X_M:
        obstacle = rng.choice(["gap", "wall", "step"])
        if obstacle == "gap":
            _add(flats, rng.uniform(*flat_m), gap_m=difficulty * rng.uniform(0.2, 1.0))
        elif obstacle == "wall":
            wall_m = difficulty * rng.uniform(0.25, 0.4)
            _add(flats, 0.2, rise_m=wall_m)
            _add(flats, rng.uniform(*flat_m), rise_m=-wall_m)
        else:
            _add(flats, rng.uniform(*flat_m), rise_m=difficulty * rng.uniform(-0.35, 0.35))
    return Course(_blocks_under(flats), _room_on(flats))


def _gaps(difficulty: float, rng: np.random.Generator) -> Course:
    flats = [_Flat(_FIRST_X_M, _on_grid(rng.uniform(2.0, 4.0)), 0.0)]
    while flats[-1].to_m < _LAST_X_M:
        for length_m in (*rng.uniform(0.2, 0.4, rng.integers(4)), rng.uniform(1.0, 2.0)):
            _add(flats, length_m, gap_m=difficulty * rng.uniform(0.1, 0.3))
    return Course(_blocks_under(flats), _room_on(flats))


def _stairs(difficulty: float, rng: np.random.Generator) -> Course:
    flats = [_Flat(_FIRST_X_M, _on_grid(rng.uniform(2.0, 3.0)), 0.0)]
    while flats[-1].to_m < _LAST_X_M:
        for length_m in (*[0.28] * rng.integers(3, 10), rng.uniform(1.0, 2.0)):
            _add(flats, length_m, rise_m=difficulty * rng.uniform(0.01, 0.2))
    return Course(_blocks_under(flats), ((0.0, COURSE_LENGTH_M),))


def _beam(difficulty: float, rng: np.random.Generator) -> Course:
    width_m, most_yaw, most_turn = 0.8 - 0.4 * difficulty, math.radians(35), math.radians(15)
    blocks, x, y, yaw, behind_m = [], _FIRST_X_M, 0.0, 0.0, 0.0
    length_m = rng.uniform(2.1, 3.0) - x
    while x < _LAST_X_M:
        turn = rng.uniform(max(-most_turn, -most_yaw - yaw), min(most_turn, most_yaw - yaw))
        # Both pieces go on past a joint until their outer corners meet.
        ahead_m = width_m / 2 * math.tan(abs(turn) / 2)
        middle_m, cos, sin = (length_m + ahead_m - behind_m) / 2, math.cos(yaw), math.sin(yaw)
        blocks.append(
            Block(
                (x + middle_m * cos, y + middle_m * sin, -_DEPTH_M / 2),
                (behind_m + length_m + ahead_m, width_m, _DEPTH_M),
                (math.cos(yaw / 2), 0.0, 0.0, math.sin(yaw / 2)),
            )
        )
        x, y, yaw, behind_m = x + length_m * cos, y + length_m * sin, yaw + turn, ahead_m
        length_m = rng.uniform(1.0, 2.0)
    return Course(tuple(blocks), ((0.0, COURSE_LENGTH_M),))


def _slopes(difficulty: float, rng: np.random.Generator) -> Course:
    grade = math.tan(math.radians(20.0 * difficulty))
    behind, ahead = _bends(grade, rng), _bends(grade, rng)
    points = np.array([(-x, z) for x, z in reversed(behind)] + ahead)
    # Strips in line are one block: a seam could catch a foot.
    turns = np.diff(np.diff(points[:, 1]) / np.diff(points[:, 0]))
    bent = np.abs(turns) > 1e-9
    underlaps_m = [0.0, *np.where(turns[bent] > 0.0, _UNDERLAP_M, 0.0).tolist(), 0.0]
    strips = pairwise(points[np.r_[True, bent, True]].tolist())
    blocks = []
    for ((x0, z0), (x1, z1)), (back_m, on_m) in zip(strips, pairwise(underlaps_m), strict=True):
        length_m, pitch = math.hypot(x1 - x0, z1 - z0), math.atan2(z1 - z0, x1 - x0)
        along_m, cos, sin = (length_m + on_m - back_m) / 2, math.cos(pitch), math.sin(pitch)
        down_m = _DEPTH_M / 2
        blocks.append(
            Block(
                (x0 + along_m * cos + down_m * sin, 0.0, z0 + along_m * sin - down_m * cos),
                (back_m + length_m + on_m, 2 * _SLOPES_REACH_M, _DEPTH_M),
                (math.cos(pitch / 2), 0.0, -math.sin(pitch / 2), 0.0),
            )
        )
    return Course(tuple(blocks), ((-_SLOPES_STARTS_M, _SLOPES_STARTS_M),))


def _bends(grade: float, rng: np.random.Generator) -> list[tuple[float, float]]:
    """The distance and height of each strip's end, outwards from the level one at the origin."""
    bends = [(3.0, 0.0)]
    while bends[-1][0] < _SLOPES_REACH_M:
        (x, z), length_m = bends[-1], rng.uniform(3.0, 6.0)
        rise_m = grade * length_m * (-1, -1, 0, 1, 1)[rng.integers(5)]
        too_far = abs(z + rise_m) > _SLOPES_MOST_HEIGHT_M
        bends.append((x + length_m, z - rise_m if too_far else z + rise_m))
    # A tilted block's end would jut out beyond its top.
    return [*bends[:-1], (bends[-1][0], bends[-2][1])]


def _on_grid(length_m: float) -> float:
    return round(length_m / GRID_M) * GRID_M


def _add(flats: list[_Flat], length_m: float, gap_m: float = 0.0, rise_m: float = 0.0) -> None:
    last, gap_m = flats[-1], _on_grid(gap_m)
    to_m = last.to_m + gap_m + _on_grid(length_m)
    if gap_m or rise_m:
        flats.append(_Flat(last.to_m + gap_m, to_m, last.height_m + rise_m))
    else:
        flats[-1] = last._replace(to_m=to_m)


def _blocks_under(flats: list[_Flat]) -> tuple[Block, ...]:
    bottom_m = min(flat.height_m for flat in flats) - _DEPTH_M
    blocks = []
    for before, flat, after in zip(
        [flats[0], *flats], flats, [*flats[1:], flats[-1]], strict=False
    ):
        from_m, to_m, top_m = flat
        if before.to_m == from_m and before.height_m > top_m:
            from_m = max(from_m - _UNDERLAP_M, before.from_m)
        if after.from_m == to_m and after.height_m > top_m:
            to_m = min(to_m + _UNDERLAP_M, after.to_m)
        centre_m = ((from_m + to_m) / 2, 0.0, (top_m + bottom_m) / 2)
        blocks.append(Block(centre_m, (to_m - from_m, _WIDTH_M, top_m - bottom_m)))
    return tuple(blocks)


def _room_on(flats: list[_Flat]) -> tuple[tuple[float, float], ...]:
    spans = []
    for from_m, to_m, _ in flats:
        # A short flat gives what room it has, and one between two gaps of a group gives none.
        share = min(1.0, (to_m - from_m) / 2.0)
        first_m = max(from_m + share * _ROOM_BEHIND_M, 0.0)
        last_m = min(to_m - share * _ROOM_AHEAD_M, COURSE_LENGTH_M)
        if share > 0.45 and first_m <= last_m:
            spans.append((first_m, last_m))
    return tuple(spans)
