"""The pin that stands on a goal, the dots that lead to it, and the arrow of a shove."""

import numpy as np
from numpy.typing import ArrayLike
from PIL import Image

from animation.drawing.scenery import GOAL_RGB
from animation.filming.floor import paint_ring
from animation.filming.lens import Lens
from animation.filming.shading import paint
from animation.filming.take import Shove
from animation.filming.tracing import Surface, trace_mesh
from animation.geometry import quaternions as quat
from animation.geometry.quaternions import Array

SHOVE_RGB = (226, 64, 72)
# A shove is over in a blink, so its arrow flies in beforehand and lingers afterwards.
ARROW_LEAD_S, ARROW_LINGER_S = 0.3, 0.35

# Lengths are in sizes of the character. An outline is radii and heights, turned about the height.
_PIN = [(0, 0.01), (0.045, 0.19), (0.05, 0.215), (0.043, 0.245), (0.025, 0.263), (0, 0.27)]
_ARROW = [(0, -0.42), (0.02, -0.42), (0.02, -0.13), (0.06, -0.13), (0, 0)]
_RING, _DOT, _DOT_SPACING, _DOTS = (0.17, 0.2), 0.018, 0.17, 14
_ARROW_GAP, _ARROW_FLIGHT = 0.07, 0.25
_NEAREST = 0.5  # to the camera
_SIDES = 20
_UP = np.array([0.0, 0.0, 1.0])


def paint_way(
    picture: Image.Image, lens: Lens, from_m: Array, goal_m: Array, size_m: float
) -> None:
    """A ring at the goal, and dots that point to it from `from_m`, even out of the picture."""
    paint_ring(picture, lens, goal_m, (_RING[0] * size_m, _RING[1] * size_m), GOAL_RGB)
    back_m, spacing_m = from_m - goal_m, _DOT_SPACING * size_m
    count = float(np.linalg.norm(back_m)) / spacing_m
    # Counted from the goal, so that they stay put on the ground.
    for dot in range(max(2, int(count) - _DOTS), int(count)):
        opacity = min(count - dot - 1.0, (dot + _DOTS + 1.0 - count) / 4.0, 1.0)
        place_m = goal_m + back_m * dot / count
        paint_ring(picture, lens, place_m, (0.0, _DOT * size_m), GOAL_RGB, opacity)


def paint_pin(
    picture: Image.Image, lens: Lens, goal_m: Array, size_m: float, hidden_by: Surface | None
) -> None:
    vertices_m = goal_m + size_m * _turned(_PIN)
    _paint_turned(picture, lens, vertices_m, GOAL_RGB, size_m, 1.0, hidden_by)


def paint_arrow(
    picture: Image.Image,
    lens: Lens,
    shove: Shove,
    time_s: float,
    root_m: Array,
    size_m: float,
    hidden_by: Surface | None,
) -> None:
    """It touches the root for as long as the force acts."""
    early = max(shove.start_s - time_s, 0.0) / ARROW_LEAD_S
    late = max(time_s - shove.end_s, 0.0) / ARROW_LINGER_S
    arrow = _turned(_ARROW) - (_ARROW_GAP + _ARROW_FLIGHT * early) * _UP
    vertices_m = root_m + size_m * quat.rotate(quat.between(_UP, shove.force_n), arrow)
    opacity = min(2.0 * (1.0 - max(early, late)), 1.0)
    _paint_turned(picture, lens, vertices_m, SHOVE_RGB, size_m, opacity, hidden_by)


def _turned(outline: ArrayLike) -> Array:
    """Rings of vertices [R, _SIDES, 3]."""
    radius, height = np.array(outline, float).T[:, :, None]
    angle = np.linspace(0.0, 2.0 * np.pi, _SIDES, endpoint=False)
    parts = np.broadcast_arrays(radius * np.cos(angle), radius * np.sin(angle), height)
    return np.stack(parts, axis=-1)


def _paint_turned(
    picture: Image.Image,
    lens: Lens,
    rings_m: Array,
    colour: tuple[int, int, int],
    size_m: float,
    opacity: float,
    hidden_by: Surface | None,
) -> None:
    vertices_m = rings_m.reshape(-1, 3)
    opacity = min(opacity, -lens.seen(vertices_m)[:, 2].max() / (_NEAREST * size_m) - 1.0)
    if opacity <= 0.0:
        return
    index = np.arange(len(vertices_m), dtype=np.int32).reshape(-1, _SIDES)
    beside = np.roll(index, -1, axis=1)
    quads = np.stack([index[:-1], beside[:-1], beside[1:], index[1:]], axis=-1)
    faces = quads[..., [0, 1, 2, 0, 2, 3]].reshape(-1, 3)
    if hit := trace_mesh(lens, vertices_m, faces, np.full(vertices_m.shape, colour, np.uint8)):
        paint(picture, lens, *hit, size_m, opacity, hidden_by)
