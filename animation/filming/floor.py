"""The ground: tiles that fade to the horizon, soft shadows, and marks painted on it."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np
from numpy.typing import NDArray
from PIL import Image
from scipy.ndimage import gaussian_filter

from animation.drawing.mesh import Cover
from animation.drawing.raycast import cast
from animation.drawing.scenery import blocks_near
from animation.filming.lens import Floats, Lens, Window
from animation.filming.shading import SUN
from animation.geometry import quaternions as quat
from animation.geometry.quaternions import Array
from animation.measures.solids import Solids

Caster = Solids | tuple[Array, NDArray[np.int32]]  # or a mesh's vertices and faces

# Sky, tiles and shadows are all tones on one ramp, which leaves a GIF's colours to the character.
_TONES = (0, 24, 42, 255)
_TONES_RGB = np.array([(247, 249, 252), (222, 227, 236), (205, 213, 227), (44, 56, 88)])
_RAMP = np.stack([np.interp(range(256), _TONES, part) for part in _TONES_RGB.T], axis=1)
_COLOURS = _RAMP.round().astype(np.uint8)
LIGHT_TILE, DARK_TILE = _TONES[1:3]
CLEAR = 0.9  # the haze begins here, in depths of the ground at the picture's centre
_SHADOW_CELLS = 128
_LONGEST_SHADOW = 2.0  # in sizes
_BURIED = 0.05  # in sizes: what is further behind a block than this casts no shadow on it
# Tone, the height by which it fades and its blur, both in sizes: sharp and dark under what touches.
_SHADOWS = ((50.0, 2.5, 0.018), (44.0, 0.3, 0.008), (70.0, 0.03, 0.008))
_SQUARE = np.array([[-1.0, -1.0, 0.0], [-1.0, 1.0, 0.0], [1.0, -1.0, 0.0], [1.0, 1.0, 0.0]])


@dataclass(frozen=True)
class FloorStyle:
    tile: float  # in sizes of the character
    haze: float  # the depth over which the ground fades, in the units of `CLEAR`
    tile_haze: float  # and likewise its pattern
    tone_step: int

    @property
    def colours(self) -> NDArray[np.uint8]:
        """[C, 3], from the sky's to a full shadow's."""
        return _COLOURS[: DARK_TILE + round(_SHADOWS[0][0] + _SHADOWS[1][0]) : self.tone_step]

    def tile_m(self, size_m: float) -> float:
        """A round length, so that tiles can be counted."""
        return 2.0 ** round(math.log2(self.tile * size_m))


@dataclass(frozen=True)
class Shadow:
    """A square of cells across the sun's rays, with its middle at `origin_m`."""

    tones: Array  # [rows, columns]
    origin_m: Array  # [3]
    axes: Array  # [3, 3]; the rows point along a row, along a column, and away from the sun
    reach_m: float
    cell_m: float


FINE = FloorStyle(tile=0.3, haze=1.5, tile_haze=1.0, tone_step=1)
# Every edge that moves costs a GIF bytes, so this has few edges and few tones.
PLAIN = FloorStyle(tile=0.6, haze=1.5, tile_haze=0.35, tone_step=6)


def draw_floor(
    lens: Lens, size_m: float, casters: Sequence[tuple[Caster, float]], style: FloorStyle
) -> Image.Image:
    """The whole picture. Each of `casters` throws a shadow of the strength given with it."""
    tones = _tiles(lens, style.tile_m(size_m), style)
    for caster, strength in casters:
        _add_shadow(tones, lens, shadow_of(lens, caster, strength, size_m))
    return in_colour(tones, style)


def in_colour(tones: Floats, style: FloorStyle) -> Image.Image:
    steps = np.rint(tones / style.tone_step).clip(0, 255 // style.tone_step)
    picture = Image.fromarray(steps.astype(np.uint8) * style.tone_step)
    picture.putpalette(_COLOURS.tobytes())
    return picture.convert("RGB")


def paint_ring(
    picture: Image.Image,
    lens: Lens,
    centre_m: Array,
    radii_m: tuple[float, float],
    colour: tuple[int, int, int],
    opacity: float = 1.0,
) -> None:
    """Lying level at `centre_m` [3], between two radii. With an inner one of 0, a spot."""
    lens = replace(lens, eye_m=lens.eye_m - [0.0, 0.0, centre_m[2]])
    (inner_m, outer_m), centre_m = radii_m, centre_m * [1.0, 1.0, 0.0]
    if (window := lens.window(lens.seen(centre_m + outer_m * _SQUARE))) is None:
        return
    radius_m = np.hypot(*(lens.on_ground(window, centre_m, axis) for axis in np.eye(3)[:2]))
    if min(radius_m.shape) < 2:
        return
    pixel_m = np.hypot(*np.gradient(radius_m)) + 1e-9
    cover = (0.5 + (outer_m - radius_m) / pixel_m).clip(0.0, 1.0)
    if inner_m:
        cover -= (0.5 + (inner_m - radius_m) / pixel_m).clip(0.0, 1.0)
    picture.paste(colour, window, Image.fromarray((255.0 * opacity * cover).astype(np.uint8)))


def _tiles(lens: Lens, side_m: float, style: FloorStyle) -> Floats:
    """Tones [H, W]. Each pixel averages the ground that it covers, so far tiles never shimmer."""
    tones = np.zeros(lens.size_px[::-1], np.float32)
    _, y = lens.slopes(lens.whole)
    depth_m, centre_m = lens.ground_depth_m(y), float(lens.eye_m[2] / lens.axes[2, 2])
    far = np.maximum(depth_m / centre_m - CLEAR, 0.0)
    top = int(np.argmax(far < 4.5 * style.haze))
    window, depth_m, far = Window(0, top, *lens.size_px), depth_m[top:], far[top:]
    origin_m = lens.eye_m - lens.eye_m % (2.0 * side_m)  # single precision is kept for the rest
    across = depth_m / (lens.focal_px * side_m)  # tiles from one column to the next
    away = across * depth_m / float(lens.eye_m[2])  # and from one row to the next
    squares = (0.5 * (DARK_TILE - LIGHT_TILE)) * np.exp(-far / style.tile_haze)
    for axis in np.eye(3)[:2]:
        sideways = float(lens.axes[0] @ axis)
        blur = 1.3 * np.hypot(across * sideways, away * math.sqrt(max(1.0 - sideways**2, 0.0)))
        # A triangle wave, steepened and clipped, is a square wave with edges of that width.
        wave = lens.on_ground(window, origin_m, axis / (2.0 * side_m)) - 0.25
        wave -= np.rint(wave)
        np.abs(wave, out=wave)
        wave -= 0.25
        wave *= 4.0 / blur
        squares = squares * wave.clip(-1.0, 1.0, out=wave)
    np.add(squares, 0.5 * (LIGHT_TILE + DARK_TILE) * np.exp(-far / style.haze), out=tones[top:])
    return tones


def shadow_of(
    lens: Lens, caster: Caster, strength: float, size_m: float, blocks: Solids | None = None
) -> Shadow:
    """On `blocks`, or else on the floor."""
    to_sun = SUN @ lens.axes
    across = quat.unit(np.cross(to_sun, [0.0, 0.0, 1.0]))
    axes = np.array([across, np.cross(across, to_sun), -to_sun])  # looking up at the sun
    points_m = caster.centre_m if isinstance(caster, Solids) else caster[0]
    middle_m = 0.5 * (points_m.min(axis=0) + points_m.max(axis=0))
    origin_m = middle_m - to_sun * middle_m[2] / to_sun[2]
    if isinstance(caster, Solids):
        from_below = caster.in_frame(origin_m, axes)
        points_m = np.concatenate(from_below.bounds_m())
    else:
        points_m = (points_m - origin_m) @ axes.T
    reach_m = float(np.abs(points_m[:, :2]).max()) + 0.06 * size_m
    grid_m, cell_m = np.linspace(-reach_m, reach_m, _SHADOW_CELLS, retstep=True)
    if isinstance(caster, Solids):
        z_m = cast(from_below, grid_m, grid_m).z_m
    else:
        z_m = Cover(points_m, caster[1], grid_m, grid_m).z_m
    if blocks is None:
        height_m = grid_m[:, None] * axes[1, 2] + z_m * axes[2, 2]
    else:
        near = blocks_near(blocks, middle_m, reach_m + _LONGEST_SHADOW * size_m)
        from_above = near.in_frame(origin_m, axes * [[1.0], [1.0], [-1.0]])
        height_m = (z_m + cast(from_above, grid_m, grid_m).z_m) * axes[2, 2]
        height_m[height_m < -_BURIED * size_m] = np.inf
    height = np.maximum(height_m, 0.0) / size_m
    shadow = sum(
        strength * tone * gaussian_filter(np.exp(-height / fades_by), blur * size_m / cell_m)
        for tone, fades_by, blur in _SHADOWS
    )
    return Shadow(np.asarray(shadow), origin_m, axes, reach_m, float(cell_m))


def _add_shadow(tones: Floats, lens: Lens, shadow: Shadow) -> None:
    origin_m, axes, cell_m = shadow.origin_m, shadow.axes, shadow.cell_m
    on_ground = axes[:2] - axes[:2, 2:] * axes[2] / axes[2, 2]  # slid along the light
    corners_m = lens.seen(origin_m + shadow.reach_m * _SQUARE[:, :2] @ on_ground)
    if (window := lens.window(corners_m) if corners_m[:, 2].max() < 0.0 else lens.whole) is None:
        return
    # Rays from the window's pixels, the ground, and the grid are related by a homography.
    left, top = 0.5 * np.array(lens.size_px) - window[:2]
    rays = lens.axes.T @ [[1.0, 0.0, -left], [0.0, -1.0, top], [0.0, 0.0, -lens.focal_px]]
    ground = np.outer(lens.eye_m - origin_m, rays[2]) - lens.eye_m[2] * rays
    matrix = np.vstack([axes[:2] @ ground / cell_m + 0.5 * _SHADOW_CELLS * rays[2], rays[2]])
    seen = Image.fromarray(shadow.tones.astype(np.float32)).transform(
        window.size_px,
        Image.Transform.PERSPECTIVE,
        (matrix / matrix[2, 2]).ravel()[:8].tolist(),
        Image.Resampling.BILINEAR,
    )
    tones[window.within(lens.whole)] += np.asarray(seen)
