"""The patch of ground under a pose: tiles fixed in the world, and the pose's shadows."""

import numpy as np
from scipy.ndimage import gaussian_filter, map_coordinates

from animation.drawing.camera import Camera
from animation.drawing.cutaway import cut_out
from animation.drawing.raycast import cast
from animation.geometry.quaternions import Array
from animation.measures.solids import Solids

PAPER_RGB = np.array([252.0, 251.0, 248.0])
CONTACT_RGB = np.array([24.0, 190.0, 120.0])
# How far the patch reaches towards and away from the viewer, in sizes of the character.
PATCH_DEPTH = 0.42
CUT_BELOW = 0.3  # and how far down terrain is shown

_TILES_RGB = np.array([[238.0, 236.0, 230.0], [225.0, 223.0, 217.0]])
_CUT_RGB = np.array([176.0, 172.0, 166.0])
_GUTTER_RAYS = 6
_SHADOW_RGB = np.array([70.0, 76.0, 96.0])
_SHADOW_MAP_PIXELS = 96
_CONTACT_RADIUS = 0.032  # in sizes of the character
_LOOKING_UP = np.diag([1.0, 1.0, -1.0])


def paint_ground(
    solids: Solids,
    contacts_m: Array,
    camera: Camera,
    x_m: Array,
    y_m: Array,
    size_m: float,
    blocks: Solids | None,
) -> tuple[Array, Array]:
    """Colours [H, W, 3] at the camera's columns `x_m` [W] and rows `y_m` [H], and the ground's
    depth [H, W] as in `Hits`. It is `blocks`, or else a floor through the camera's target.

    Each of the world points `contacts_m` [N, 3] gets a spot.
    """
    right, up, back = camera.axes
    away = np.array([-right[1], right[0], 0.0])
    depth_m = PATCH_DEPTH * size_m
    picture = np.tile(PAPER_RGB, (len(y_m), len(x_m), 1))
    if blocks is None:
        z_m = np.tile(-y_m[:, None] * up[2] / back[2], len(x_m))
        is_top = np.abs(y_m[:, None] * (up @ away) + z_m * (back @ away)) < depth_m
    else:
        z_m, upward = cut_out(blocks, camera, x_m, y_m, depth_m, CUT_BELOW * size_m)
        is_top = upward > 0.5
        picture[np.isfinite(z_m)] = _CUT_RGB
    row, column = np.nonzero(is_top)
    across_m, away_m = x_m[column], y_m[row] * (up @ away) + z_m[is_top] * (back @ away)
    offset_m = across_m[..., None] * right[:2] + away_m[..., None] * away[:2]

    tile_m = 2.0 ** np.round(np.log2(size_m / 7))  # 25 cm for a person
    tile = np.floor((camera.target_m[:2] + offset_m) / tile_m).sum(axis=-1) % 2
    colour = _TILES_RGB[tile.astype(int)]
    reach_m = max(depth_m, x_m[-1])
    shadow = _shadow(solids, blocks, camera.target_m, offset_m, reach_m, size_m)
    colour += shadow[..., None] * (_SHADOW_RGB - colour)

    spot = np.zeros_like(shadow)
    for contact_m in contacts_m[:, :2] - camera.target_m[:2]:
        radii = np.linalg.norm(offset_m - contact_m, axis=-1) / (_CONTACT_RADIUS * size_m)
        spot = np.maximum(spot, np.clip(3.0 * (1.2 - radii), 0.0, 0.85))
    colour += spot[..., None] * (CONTACT_RGB - colour)

    if blocks is None:
        rim = ((across_m / x_m[-1]) ** 6 + (away_m / depth_m) ** 6) ** (1 / 6)
        colour = PAPER_RGB + np.clip((1.0 - rim) / 0.06, 0.0, 1.0)[:, None] * (colour - PAPER_RGB)
    picture[is_top] = colour
    if blocks is not None:
        picture[:, :_GUTTER_RAYS] = picture[:, -_GUTTER_RAYS:] = PAPER_RGB
    return picture, z_m


def _shadow(
    solids: Solids,
    blocks: Solids | None,
    origin_m: Array,
    offset_m: Array,
    reach_m: float,
    size_m: float,
) -> Array:
    """Darkness [...] at ground points [..., 2]: sharp under what touches, soft under the rest.

    Shadows fall straight down, so the gap between a foot and its shadow is the foot's height.
    """
    grid_m, step_m = np.linspace(-reach_m, reach_m, _SHADOW_MAP_PIXELS, retstep=True)
    height_m = -cast(solids.in_frame(origin_m, _LOOKING_UP), grid_m, grid_m).z_m
    if blocks is not None:
        height_m -= cast(blocks.in_frame(origin_m, np.eye(3)), grid_m, grid_m).z_m
    height = np.maximum(height_m, 0.0) / size_m
    light = np.ones_like(height)
    for darkness, fades_by, blur in ((0.3, 2.0, 0.04), (0.45, 0.08, 0.012), (0.9, 0.008, 0.008)):
        cover = gaussian_filter(np.exp(-height / fades_by), blur * size_m / step_m)
        light *= 1.0 - darkness * cover
    pixels = (np.moveaxis(offset_m, -1, 0)[::-1] + reach_m) / step_m
    return map_coordinates(1.0 - light, pixels, order=1)
