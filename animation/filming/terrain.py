"""Blocks of ground in place of the floor, in the floor's tones."""

import math
from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray
from PIL import Image, ImageDraw
from scipy.ndimage import map_coordinates

from animation.filming.floor import (
    CLEAR,
    DARK_TILE,
    LIGHT_TILE,
    Caster,
    FloorStyle,
    in_colour,
    shadow_of,
)
from animation.filming.lens import Floats, Lens
from animation.filming.tracing import CORNERS, RAYS
from animation.geometry.quaternions import Array
from animation.measures.solids import Solids

_FACES = [(0, 1, 3, 2), (4, 5, 7, 6), (0, 1, 5, 4), (2, 3, 7, 6), (0, 2, 6, 4), (1, 3, 7, 5)]
# Added to a tile's tone on faces that look along X and along Y, and on a slope for each unit.
_END_TONE, _SIDE_TONE, _SLOPE_TONE = 100.0, 62.0, 60.0
_UPRIGHT = 0.5
_FAR_M = 1e4
_WALL_BIAS = 0.005  # of its depth, or the edge of a buried wall would show through the top


def draw_terrain(
    lens: Lens,
    blocks: Solids,
    centre_m: float,
    size_m: float,
    casters: Sequence[tuple[Caster, float]],
    style: FloorStyle,
) -> tuple[Image.Image, Floats]:
    """As `draw_floor`, and each ray's depth. Level ground would be `centre_m` straight ahead."""
    depth_m, face = _trace(lens, blocks)
    normals = np.vstack([np.zeros(3), (blocks.axes[:, :, None] * [[-1.0], [1.0]]).reshape(-1, 3)])
    is_top = normals[:, 2] > _UPRIGHT
    walls = _SIDE_TONE + (_END_TONE - _SIDE_TONE) * normals[:, 0] ** 2
    plain = 0.5 * (LIGHT_TILE + DARK_TILE) + np.where(is_top, _SLOPE_TONE * normals[:, 0], walls)
    plain[0] = 0.0

    x, y = lens.slopes(lens.whole, RAYS)
    offsets_m = [
        depth_m * (x * float(right) + (y * float(up) - float(back)))
        for right, up, back in lens.axes.T
    ]
    far, side_m = np.maximum(depth_m / float(centre_m) - CLEAR, 0.0), style.tile_m(size_m)
    squares = np.exp(-far / style.tile_haze) * (0.5 * (DARK_TILE - LIGHT_TILE))
    for offset_m, eye_m in zip(offsets_m[:2], lens.eye_m.tolist(), strict=False):
        squares *= np.sign(np.sin((offset_m + eye_m % (2.0 * side_m)) * (math.pi / side_m)))
    tones = plain.astype(np.float32).take(face) * np.exp(-far / style.haze)
    tones += squares * is_top.take(face)

    # Shadows are soft, so one ray of each pixel will do for them.
    tones = np.array(Image.fromarray(tones).reduce(RAYS))
    points_m = np.stack([offset_m[::RAYS, ::RAYS] for offset_m in offsets_m]).reshape(3, -1)
    lit = is_top.take(face[::RAYS, ::RAYS]).ravel()
    for caster, strength in casters:
        shadow = shadow_of(lens, caster, strength, size_m, blocks)
        cells = (shadow.axes[1::-1] / shadow.cell_m).astype(np.float32) @ points_m
        from_eye_m = shadow.axes[1::-1] @ (lens.eye_m - shadow.origin_m)
        cells += ((from_eye_m + shadow.reach_m) / shadow.cell_m)[:, None]
        under = np.flatnonzero(lit & ((cells > 0.0) & (cells < len(shadow.tones))).all(axis=0))
        tones.flat[under] += map_coordinates(shadow.tones, cells[:, under], order=1)
    return in_colour(tones, style), depth_m


def _trace(lens: Lens, blocks: Solids) -> tuple[Floats, NDArray[np.int16]]:
    """Each ray's depth and face, six to a block and counted from 1. Blocks may surround the eye."""
    seen = blocks.in_frame(lens.eye_m, lens.axes)
    corners_m = seen.centre_m[:, None] + (CORNERS * seen.half_size_m[:, None]) @ seen.axes
    across, up = 0.5 * (np.array(lens.size_px) + 2.0) / lens.focal_px
    borders = -np.array([[1, 0, across], [-1, 0, across], [0, 1, up], [0, -1, up]])
    x, y = lens.slopes(lens.whole, RAYS)
    nearness = np.full((len(y), len(x)), 1.0 / _FAR_M, np.float32)
    faces = np.zeros(nearness.shape, np.int16)
    for block in np.flatnonzero(((corners_m @ borders.T).max(axis=1) > 0.0).all(axis=1)):
        for side, corners in enumerate(_FACES):
            outline_m = corners_m[block, list(corners)]
            normal = seen.axes[block, side // 2] * (1.0 if side % 2 else -1.0)
            if (plane_m := float(normal @ outline_m[0])) > -1e-6:
                continue
            for border in borders:
                outline_m = _clipped(outline_m, border)
            if len(outline_m) < 3 or (window := lens.window(outline_m)) is None:
                continue
            rows, columns = part = window.within(lens.whole, RAYS)
            mask = Image.new("1", (RAYS * window.size_px[0], RAYS * window.size_px[1]))
            outline = RAYS * (lens.pixels(outline_m) - window[:2])
            ImageDraw.Draw(mask).polygon(outline.ravel().tolist(), 1)
            is_wall = normal @ lens.axes[:, 2] < _UPRIGHT
            right, upward, back = (normal / (plane_m * (1.0 + _WALL_BIAS * is_wall))).tolist()
            own = x[columns] * right + (y[rows] * upward - back)
            nearer = (own > nearness[part]) & np.asarray(mask)
            np.copyto(nearness[part], own, where=nearer)
            faces[part][nearer] = 1 + len(_FACES) * block + side
    return 1.0 / nearness, faces


def _clipped(outline_m: Array, inward: Array) -> Array:
    """The part of a convex polygon [N, 3] on one side of a plane through the origin."""
    if ((heights := outline_m @ inward) >= 0.0).all():
        return outline_m
    kept = []
    for index, (point_m, height) in enumerate(zip(outline_m, heights, strict=True)):
        last_m, last = outline_m[index - 1], heights[index - 1]
        if (last < 0.0) != (height < 0.0):
            kept.append(last_m + (point_m - last_m) * last / (last - height))
        if height >= 0.0:
            kept.append(point_m)
    return np.reshape(kept, (-1, 3))
