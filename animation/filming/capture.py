"""A captured place over the floor, with the shadows of what stands in it."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np
from PIL import Image
from scipy.ndimage import map_coordinates

from animation.drawing.gaussians import Gaussians
from animation.filming.floor import Caster, FloorStyle, draw_floor, shadow_of
from animation.filming.lens import Floats, Lens
from animation.filming.splatting import Splatting
from animation.filming.tracing import RAYS
from animation.geometry.quaternions import Array
from animation.measures.solids import Solids

_CLEARED = 0.35  # of the way to the character, so that a camera in a hedge still sees it
_BLACK_TONE = 90.0  # a shadow this deep leaves 1/e of the light
_SHADED = 0.15  # in sizes: shadows fade out this far from the ground's level


def draw_capture(
    lens: Lens,
    gaussians: Gaussians,
    level_m: float,
    distance_m: float,
    size_m: float,
    casters: Sequence[tuple[Caster, float]],
    style: FloorStyle,
) -> tuple[Image.Image, Lens]:
    """As `draw_floor`, and a lens through which the place hides whatever is painted behind it.

    The character is `distance_m` ahead, on ground at `level_m`. The floor shows beyond the capture.
    """
    splatting = Splatting(lens, gaussians, _CLEARED * distance_m)
    rgb, clear, depth_m = splatting.blend()
    level = np.array([0.0, 0.0, level_m])
    from_level = replace(lens, eye_m=lens.eye_m - level)
    casters = [(_moved(caster, -level), strength) for caster, strength in casters]
    rgb *= _light(from_level, depth_m, size_m, casters)[..., None]
    floor = draw_floor(from_level, size_m, casters, style)
    return _over(floor, rgb, clear), replace(lens, veil=splatting.veil)


def around_terrain(
    picture: Image.Image, lens: Lens, gaussians: Gaussians, distance_m: float
) -> tuple[Image.Image, Lens]:
    """Likewise, for what `draw_terrain` has drawn, and a lens that has its depths."""
    assert lens.terrain_depth_m is not None
    splatting = Splatting(lens, gaussians, _CLEARED * distance_m)
    rgb, clear = splatting.veil(lens.whole, lens.terrain_depth_m[::RAYS, ::RAYS])
    return _over(picture, rgb, clear), replace(lens, veil=splatting.veil)


def _over(behind: Image.Image, rgb: Floats, clear: Floats) -> Image.Image:
    rgb += clear[..., None] * np.asarray(behind) + 0.5
    return Image.fromarray(rgb.clip(0.0, 255.0).astype(np.uint8))


def _light(
    lens: Lens, depth_m: Floats, size_m: float, casters: Sequence[tuple[Caster, float]]
) -> Floats:
    """[H, W]: the share of it that shadows leave to what is seen at `depth_m` [H, W]."""
    x, y = lens.slopes(lens.whole)

    def along(direction: Array, origin_m: Array) -> Floats:
        right, up, back = map(float, lens.axes @ direction)
        return depth_m * (x * right + (y * up - back)) + float((lens.eye_m - origin_m) @ direction)

    off_level = np.abs(along(np.array([0.0, 0.0, 1.0]), np.zeros(3))) / (_SHADED * size_m)
    tones = np.zeros_like(depth_m)
    for caster, strength in casters:
        shadow = shadow_of(lens, caster, strength, size_m)
        row_m, column_m = (along(axis, shadow.origin_m) for axis in shadow.axes[1::-1])
        under = (np.maximum(np.abs(row_m), np.abs(column_m)) < shadow.reach_m) & (off_level < 1.0)
        cells = (np.array([row_m[under], column_m[under]]) + shadow.reach_m) / shadow.cell_m
        fading = (2.0 - 2.0 * off_level[under]).clip(max=1.0)
        tones[under] += fading * map_coordinates(shadow.tones, cells, order=1)
    return np.exp(tones / -_BLACK_TONE)


def _moved(caster: Caster, by_m: Array) -> Caster:
    if isinstance(caster, Solids):
        return replace(caster, centre_m=caster.centre_m + by_m)
    return caster[0] + by_m, caster[1]
