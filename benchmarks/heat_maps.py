"""Draws how often an attempt succeeds, by where on the floor it was set."""

import itertools
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from PIL import Image, ImageDraw, ImageFont

from animation.geometry.quaternions import Array

_PANEL_PX, _MARGIN_PX, _TITLE_PX, _KEY_PX, _OVERSAMPLING = 280, 12, 26, 44, 3
_SECTORS = (18, 14, 10, 6)  # in each ring, inwards
_NEVER, _ALWAYS, _UNTRIED, _INK = (246, 238, 224), (20, 110, 120), (255, 255, 255), (40, 44, 52)


@dataclass(frozen=True)
class Attempts:
    places_m: Array  # [n, 2], X ahead of the character and Y to its left
    succeeded: Array  # [n]


def draw_heat_maps(maps: dict[str, Attempts], reach_m: tuple[float, float], file: Path) -> None:
    """One disc for each title, seen from above, with the character facing up the page."""
    k = _OVERSAMPLING
    size = len(maps) * _PANEL_PX, _PANEL_PX + _TITLE_PX + _KEY_PX
    image = Image.new("RGB", (k * size[0], k * size[1]), _UNTRIED)
    pen, font = ImageDraw.Draw(image), ImageFont.load_default(14 * k)
    px_per_m = k * (_PANEL_PX / 2 - _MARGIN_PX) / reach_m[1]
    edges_m = np.linspace(*reach_m[::-1], len(_SECTORS) + 1)
    for index, (title, attempts) in enumerate(maps.items()):
        x, y = k * (index + 0.5) * _PANEL_PX, k * (_TITLE_PX + _PANEL_PX / 2)
        ahead_m, left_m = attempts.places_m.T
        apart_m = np.hypot(ahead_m, left_m)
        clockwise = np.arctan2(-ahead_m, -left_m) / (2 * np.pi) % 1.0  # from the page's right
        for (far_m, near_m), sectors in zip(itertools.pairwise(edges_m), _SECTORS, strict=True):
            box = _square(x, y, far_m * px_per_m)
            for sector in range(sectors):
                inside = (apart_m >= near_m) & (apart_m < far_m)
                inside &= np.floor(clockwise * sectors) == sector
                fill = _shade(attempts.succeeded[inside].mean()) if inside.any() else _UNTRIED
                pen.pieslice(box, 360 * sector / sectors, 360 * (sector + 1) / sectors, fill)
        pen.ellipse(_square(x, y, reach_m[0] * px_per_m), _UNTRIED)
        pen.regular_polygon((x, y, 8 * k), 3, fill=_INK)
        label = f"{title}: {attempts.succeeded.mean():.0%}"
        pen.text((x, k * _TITLE_PX * 0.7), label, _INK, font, anchor="mm")
    x, y = k * size[0] / 2, k * (size[1] - _KEY_PX / 2)
    for step in range(10):
        left = x + k * 16 * (step - 5)
        pen.rectangle((left, y - 7 * k, left + 16 * k, y + 7 * k), _shade(step / 9))
    pen.text((x - 88 * k, y), "never", _INK, font, anchor="rm")
    pen.text((x + 88 * k, y), f"always. The edge is at {reach_m[1]:g} m", _INK, font, anchor="lm")
    image.resize(size, Image.Resampling.LANCZOS).save(file, optimize=True)


def _square(x: float, y: float, half: float) -> tuple[float, float, float, float]:
    return x - half, y - half, x + half, y + half


def _shade(share: float) -> tuple[int, ...]:
    return tuple(round(a + share * (b - a)) for a, b in zip(_NEVER, _ALWAYS, strict=True))
