"""Draws kicked balls' flights from above, in panels of one scale."""

from pathlib import Path

import numpy as np
from PIL import Image, ImageDraw, ImageFont

from animation.geometry.quaternions import Array
from trainer.reporting.charts import plan_of

_PANEL_PX, _MARGIN_PX, _TITLE_PX, _COLUMNS, _OVERSAMPLING = (400, 160), 16, 26, 2, 3
_PAPER, _GRID, _INK, _FLIGHT = (255, 255, 255), (226, 230, 238), (40, 44, 52), (20, 110, 120)


def draw_flights(panels: dict[str, list[Array]], file: Path) -> None:
    """Each track is [points, 2] in metres. Kicks go to the right, over a grid of metres."""
    plan = plan_of([np.zeros((1, 2)), *(track for each in panels.values() for track in each)])
    k, panel = _OVERSAMPLING, np.array(_PANEL_PX)
    cell = np.add(panel, (_MARGIN_PX, _TITLE_PX))
    size = cell * (_COLUMNS, -(-len(panels) // _COLUMNS)) + _MARGIN_PX
    image = Image.new("RGB", tuple(k * size), _PAPER)
    pen, font = ImageDraw.Draw(image), ImageFont.load_default(14 * k)
    low_m, high_m = np.sort([plan.corner_m, plan.corner_m + plan.size_m], axis=0)
    grid = [[(x, low_m[1]), (x, high_m[1])] for x in np.arange(np.ceil(low_m[0]), high_m[0])]
    grid += [[(low_m[0], y), (high_m[0], y)] for y in np.arange(np.ceil(low_m[1]), high_m[1])]
    for index, (title, tracks) in enumerate(panels.items()):
        corner = cell * divmod(index, _COLUMNS)[::-1] + (_MARGIN_PX, _TITLE_PX)
        pen.text(tuple(k * (corner - (0, 5))), title, _INK, font, anchor="ls")
        for lines, colour in ((grid, _GRID), (tracks, _FLIGHT)):
            for line in lines:
                points = k * (corner + panel * (line - plan.corner_m) / plan.size_m)
                pen.line(points.flatten().tolist(), colour, k)
    image.resize(tuple(size), Image.Resampling.LANCZOS).quantize(12).save(file, optimize=True)
