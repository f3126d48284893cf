"""Lights a surface, and lays it over a picture."""

import numpy as np
from PIL import Image
from scipy.ndimage import uniform_filter

from animation.filming.lens import Floats, Lens
from animation.filming.tracing import RAYS, Surface
from animation.geometry import quaternions as quat
from animation.geometry.quaternions import Array

# In the camera's frame, as a studio's lights would be: no pose is ever seen against the light.
SUN = quat.unit(np.array([0.5, 0.72, 0.48]))
_HIGHLIGHT = quat.unit(SUN + np.array([0.0, 0.0, 1.0]))
_SKY_RGB, _SUN_RGB = (0.56, 0.58, 0.66), (0.53, 0.5, 0.41)
_GLOSS = 50.0
# These are in sizes of the character.
_CREVICE_WIDTH, _CREVICE_DEPTH = 0.035, 0.05


def paint(
    picture: Image.Image,
    lens: Lens,
    surface: Surface,
    colours: Array | Floats,
    size_m: float,
    opacity: float = 1.0,
    *hidden_by: Surface | None,
) -> None:
    """`colours` [N, 3] are unlit. What lies under the ground or behind `hidden_by` is left out."""
    window, depth_m, normal = surface.window, surface.depth_m, surface.normal
    sun, up, highlight = np.array([SUN, lens.axes[:, 2], _HIGHLIGHT], np.float32) @ normal
    exposed = 1.0 - _crevices(surface, lens, size_m)
    sky = (0.86 + 0.16 * up + 0.12 * normal[2]) * (0.6 + 0.4 * exposed)
    sun = (0.2 + 0.85 * sun).clip(0.0, 1.0) * exposed
    gloss = _GLOSS * np.exp(30.0 * (highlight - 1.0)) * exposed
    rgba = np.full((len(surface.rays), 4), round(255 * opacity), np.uint8)
    for channel, (sky_share, sun_share) in enumerate(zip(_SKY_RGB, _SUN_RGB, strict=True)):
        lit = colours[:, channel].astype(np.float32) * (sky_share * sky + sun_share * sun) + gloss
        rgba[:, channel] = lit.clip(0.0, 255.0)
    layer = np.zeros(depth_m.shape, np.uint32)
    layer.put(surface.rays, rgba.view(np.uint32))
    if lens.terrain_depth_m is not None:
        layer *= depth_m < lens.terrain_depth_m[window.within(lens.whole, RAYS)]
    elif lens.veil is None:
        layer *= depth_m < lens.ground_depth_m(lens.slopes(window, RAYS)[1])
    for cover in hidden_by:
        if cover and (shared := window.overlap(cover.window)):
            own, other = shared.within(window, RAYS), shared.within(cover.window, RAYS)
            layer[own] *= depth_m[own] < cover.depth_m[other]
    image = Image.fromarray(layer.view(np.uint8).reshape(*layer.shape, 4)).reduce(RAYS)
    if lens.veil:
        nearest_m = np.minimum.reduce(
            [depth_m[i::RAYS, j::RAYS] for i, j in np.ndindex(RAYS, RAYS)]
        )
        pixels = np.array(image)
        before, clear = lens.veil(window, np.where(pixels[..., 3] > 0, nearest_m, np.float32(0.0)))
        pixels[..., :3] = (before + clear[..., None] * pixels[..., :3] + 0.5).clip(0.0, 255.0)
        image = Image.fromarray(pixels)
    picture.paste(image, window, image)


def _crevices(surface: Surface, lens: Lens, size_m: float) -> Floats:
    """From 0 to 1 [N]: how far each point lies behind its surroundings, as beside a nearer limb."""
    depth_m = surface.depth_m[::RAYS, ::RAYS]
    is_hit = np.isfinite(depth_m)
    if not is_hit.any():
        return np.zeros(len(surface.rays), np.float32)
    nearest_m = float(depth_m.min())
    width_px = 2 * round(0.5 * _CREVICE_WIDTH * size_m * lens.focal_px / nearest_m) + 1
    depth_m = np.where(is_hit, depth_m - nearest_m, 0.0)
    cover = uniform_filter(is_hit.astype(np.float32), width_px)
    behind_m = depth_m * cover - uniform_filter(depth_m, width_px)
    darkness = (behind_m / (_CREVICE_DEPTH * size_m)).clip(0.0, 0.6)
    return darkness.repeat(RAYS, axis=0).repeat(RAYS, axis=1).take(surface.rays)
