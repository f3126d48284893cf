"""Balls and a hoop, as props. See docs/ball.md."""

import itertools
from collections.abc import Iterable
from dataclasses import replace

import numpy as np
from torch import Tensor

from animation.characters.description import Box, Capsule, Shape, Sphere
from animation.geometry import quaternions as quat
from animation.geometry.quaternions import Array
from animation.handling.ball import BALL_RGB, FreeBall
from env_bridge.engine import Hoop, Prop, Trim

RIM_HEIGHT_M = 3.05
RIM_RADIUS_M = 0.225  # inside
BOARD_BEHIND_M = RIM_RADIUS_M + 0.15  # its face, from the rim's centre
_BAR_RADIUS_M = 0.009
_BOARD_M, _BOARD_BELOW_M = (0.04, 1.8, 1.05), 0.15
_POLE_BEHIND_M, _POLE_M = 1.9, 0.14
_NET_CORDS, _NET_RINGS_M = 8, ((RIM_RADIUS_M, 0.0), (0.16, -0.2), (0.135, -0.4))
_SEAM_RGB, _RIM_RGB = (52, 34, 28), (214, 66, 32)
_BOARD_RGB, _STEEL_RGB, _NET_RGB = (240, 244, 250), (70, 78, 98), (168, 174, 188)
_LEATHER_RGB, _PATCH_RGB, _STITCH_RGB = (246, 246, 242), (30, 32, 38), (150, 152, 158)


def ball_prop(ball: FreeBall) -> Prop:
    """Until it is placed, it lies on the floor to the character's left."""
    radius_m, around = ball.radius_m, _circle(1.0, 0.0, 16)
    sides = [_circle(0.75, height, 12) for height in (-0.66, 0.66)]
    seams = [radius_m * seam for seam in (around, around[:, [2, 0, 1]], *sides)]
    trim = Trim(wires(seams, 0.032 * radius_m), _SEAM_RGB)
    shape, position_m = Sphere(radius_m=radius_m), (0.0, 3.0, radius_m)
    return Prop(shape, position_m, ball.mass_kg, BALL_RGB, ball=ball, trim=(trim,))


def football_prop(ball: FreeBall) -> Prop:
    """As `ball_prop`, but with a football's 12 dark pentagons and 20 white hexagons."""
    radius_m, golden = ball.radius_m, (1.0 + np.sqrt(5.0)) / 2
    signs = itertools.product((-1.0, 1.0), (-golden, golden), range(3))
    middles = quat.unit(np.array([np.roll([0.0, a, b], turn) for a, b, turn in signs]))
    # The panels' corners lie a third of the way along each edge of that icosahedron.
    beside = np.abs(middles @ middles.T - 1.0 / np.sqrt(5.0)) < 1e-6
    corners_m = radius_m * quat.unit(2.0 * middles[:, None] + middles)
    trios = itertools.product(range(12), itertools.combinations(range(12), 2))
    sides = [corners_m[a, [b, c]] for a, (b, c) in trios if beside[[a, a, b], [b, c, c]].all()]
    seams = [corners_m[[a, b], [b, a]] for a, b in np.argwhere(np.triu(beside))]
    # A smaller sphere that just breaks the surface fills each pentagon.
    fills = [Sphere(centre_m=at_m, radius_m=0.7 * radius_m) for at_m in 0.33 * radius_m * middles]
    trim = (
        Trim((*fills, *wires(sides, 0.04 * radius_m)), _PATCH_RGB),
        Trim(wires(seams, 0.026 * radius_m), _STITCH_RGB),
    )
    return replace(ball_prop(ball), colour=_LEATHER_RGB, trim=trim)


def hoop_prop() -> Prop:
    """Its origin is the rim's centre, and its +X points from the board into the court.

    Until it is placed, it stands 6 m behind the character.
    """
    hoop = Hoop(RIM_RADIUS_M + _BAR_RADIUS_M, _BAR_RADIUS_M)
    face_m, (thick_m, wide_m, high_m) = -BOARD_BEHIND_M, _BOARD_M
    back_m, low_m, half_m = face_m - thick_m, -_BOARD_BELOW_M, _POLE_M / 2
    board = _box((back_m, face_m), wide_m, (low_m, low_m + high_m))
    rim = wires([_circle(hoop.ring_radius_m, 0.0, 24)], _BAR_RADIUS_M)
    bracket = _box((face_m, -hoop.ring_radius_m), 0.1, (-0.05, 0.0))
    pole = _box((-_POLE_BEHIND_M - half_m, -_POLE_BEHIND_M + half_m), _POLE_M, (-RIM_HEIGHT_M, 0.4))
    arm = _box((-_POLE_BEHIND_M + half_m, back_m), 0.1, (0.25, 0.35))
    edge = _frame(
        (back_m - 0.005, face_m + 0.005), wide_m + 0.01, (low_m - 0.005, low_m + high_m + 0.005)
    )
    target = _frame((face_m, face_m + 0.005), 0.59, (0.0, 0.45))
    trim = (
        Trim((*rim, bracket, *target), _RIM_RGB),
        Trim((pole, arm, *edge), _STEEL_RGB),
        Trim(_net(), _NET_RGB),
    )
    return Prop(board, (-6.0, 0.0, RIM_HEIGHT_M), None, _BOARD_RGB, hoop=hoop, trim=trim)


def went_through(before: Tensor, after: Tensor, rim_centre: Tensor) -> Tensor:
    """[N]: whether a ball's centre fell through the ring, from `before` to `after`. All [3, N]."""
    before, after = before - rim_centre, after - rim_centre
    share = before[2] / (before[2] - after[2]).clamp(min=1e-9)
    crossing = before[:2] + share * (after[:2] - before[:2])
    return (before[2] > 0.0) & (after[2] <= 0.0) & (crossing.square().sum(dim=0) < RIM_RADIUS_M**2)


def _circle(radius_m: float, height_m: float, sides: int) -> Array:
    """[sides + 1, 3], about Z."""
    angle = np.linspace(0.0, 2.0 * np.pi, sides + 1)
    return np.stack([radius_m * np.cos(angle), radius_m * np.sin(angle), height_m + 0 * angle], 1)


def wires(lines_m: Iterable[Array], radius_m: float) -> tuple[Shape, ...]:
    """Through each line's points [K, 3]."""
    spans = (span for line_m in lines_m for span in itertools.pairwise(line_m.tolist()))
    return tuple(Capsule(from_m=start, to_m=end, radius_m=radius_m) for start, end in spans)


def _net() -> tuple[Shape, ...]:
    """Two cords wind down from each hook, one each way."""
    knots = 2 * _NET_CORDS
    rings_m, down = np.array([_circle(*ring, knots) for ring in _NET_RINGS_M]), np.arange(3)
    cords = itertools.product(range(0, knots, 2), (-1, 1))
    return wires((rings_m[down, (hook + way * down) % knots] for hook, way in cords), 0.004)


def _box(x_m: tuple[float, float], wide_m: float, z_m: tuple[float, float], y_m: float = 0) -> Box:
    size_m = (x_m[1] - x_m[0], wide_m, z_m[1] - z_m[0])
    return Box(centre_m=(sum(x_m) / 2, y_m, sum(z_m) / 2), size_m=size_m)


def _frame(x_m: tuple[float, float], wide_m: float, z_m: tuple[float, float]) -> list[Box]:
    """The four lines of a rectangle on the board."""
    line_m, (low_m, high_m) = 0.05, z_m
    uprights = [_box(x_m, line_m, z_m, side * (wide_m - line_m) / 2) for side in (-1, 1)]
    bars = [_box(x_m, wide_m - 2 * line_m, (z, z + line_m)) for z in (low_m, high_m - line_m)]
    return uprights + bars
