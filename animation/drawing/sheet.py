"""Strips of poses on one page, for judging a motion at a glance."""

import io
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path

import numpy as np
from PIL import Image, ImageDraw, ImageFont

from animation.characters.description import Character
from animation.drawing.camera import Camera, View, camera_at, headings_rad
from animation.drawing.figure import SIDES_RGB, Figure
from animation.drawing.ground import CONTACT_RGB, CUT_BELOW, PAPER_RGB, PATCH_DEPTH
from animation.drawing.lettering import one_line
from animation.drawing.scenery import Scenery
from animation.files.atomic import write_atomically
from animation.geometry.quaternions import Array

MAX_POSES = 12
WIDTH_PX = 1800

_MARGIN_PX = 36
_TITLE_PX, _LABEL_PX, _TIMES_PX, _CAPTION_PX = 56, 38, 44, 14
_MAX_STRIP_PX = _MAX_CELL_PX = 420
_WIDE_ROW = 7.0  # its least width, in sizes of the character
_INK, _FAINT_INK = (38, 44, 58), (112, 117, 128)


@dataclass(frozen=True)
class SheetRow:
    """T poses. Of more than `MAX_POSES`, that many are drawn, evenly spread."""

    label: str
    times_s: Array  # [T]
    body_pos: Array  # [T, B, 3]
    body_quat: Array  # [T, B, 4]
    view: View = "side"
    ghost: bool = False  # the muted colours of a reference
    figure: Figure | None = None  # in place of the sheet's character
    scenery: Scenery = field(default_factory=Scenery)
    is_wide: bool = False  # at a scale of its own, with room for the ground ahead and a target


@dataclass(frozen=True)
class _Scale:
    cell_px: int
    strip_px: int
    top_m: float
    pixel_m: float


@dataclass(frozen=True)
class _Shot:
    """A pose that will be drawn, and the room that it needs around the camera's target."""

    column: int
    frame: int
    camera: Camera
    half_width_m: float
    top_m: float
    bottom_m: float


def draw_sheet(character: Character, rows: Sequence[SheetRow], title: str = "") -> Image.Image:
    """One strip for each row, at one scale unless wide. A pose that is not finite leaves a gap."""
    figure = Figure(character)
    strips = [_plan(row.figure or figure, row) for row in rows]
    scales = []
    for row in rows:
        alike = [index for index, other in enumerate(rows) if other.is_wide == row.is_wide]
        columns = min(max(len(rows[index].times_s) for index in alike), MAX_POSES)
        scales.append(_scale([shot for index in alike for shot in strips[index]], columns))

    under_px = _TIMES_PX + _CAPTION_PX * any(any(row.scenery.captions) for row in rows)
    rows_px = [_LABEL_PX + scale.strip_px + under_px for scale in scales]
    tops_px = np.cumsum([_MARGIN_PX + (_TITLE_PX if title else 0), *rows_px]).tolist()
    paper = tuple(int(channel) for channel in PAPER_RGB)
    page = Image.new("RGB", (WIDTH_PX, tops_px[-1] + _MARGIN_PX // 2), paper)
    pen = ImageDraw.Draw(page)
    _write_heading(pen, title, _MARGIN_PX - 6, 36)
    _draw_key(pen)
    small, smaller = ImageFont.load_default(21), ImageFont.load_default(16)
    for row, strip, scale, top_px in zip(rows, strips, scales, tops_px, strict=False):
        y_px, cell_px, strip_px = top_px + _LABEL_PX, scale.cell_px, scale.strip_px
        _write_heading(pen, row.label, y_px - _LABEL_PX, 26)
        for shot in strip:
            picture = (row.figure or figure).draw(
                row.body_pos[shot.frame],
                row.body_quat[shot.frame],
                shot.camera,
                size_px=(cell_px, strip_px),
                top_m=scale.top_m,
                pixel_m=scale.pixel_m,
                ghost=row.ghost,
                scenery=row.scenery,
                step=shot.frame,
            )
            x_px = _MARGIN_PX + shot.column * cell_px
            page.paste(picture, (x_px, y_px))
            caption = f"{row.times_s[shot.frame]:.2f} s"
            pen.text((x_px + cell_px // 2, y_px + strip_px + 2), caption, _FAINT_INK, small, "ma")
            doing = one_line(row.scenery.caption(shot.frame), smaller, cell_px)
            pen.text((x_px + cell_px // 2, y_px + strip_px + 25), doing, _INK, smaller, "ma")
    return page


def save_png(image: Image.Image, path: Path) -> None:
    content = io.BytesIO()
    image.save(content, "PNG")
    write_atomically(path, content.getvalue())


def comparison_sheet(
    character: Character,
    times_s: Array,
    body_pos: Array,
    body_quat: Array,
    ref_body_pos: Array,
    ref_body_quat: Array,
    title: str = "",
    scenery: Scenery | None = None,
    first_rows: Sequence[SheetRow] = (),
    ref_scenery: Scenery | None = None,
) -> Image.Image:
    """Simulated poses over the reference's, from the side and from the front. See `SheetRow`.

    The reference stands on a bare floor, unless it has `ref_scenery`.
    """
    scenery, ref_scenery = scenery or Scenery(), ref_scenery or Scenery()
    views: tuple[View, ...] = ("side", "front")
    rows = [
        row
        for view in views
        for row in (
            SheetRow(f"Simulated, {view}", times_s, body_pos, body_quat, view, scenery=scenery),
            SheetRow(
                f"Reference, {view}",
                times_s,
                ref_body_pos,
                ref_body_quat,
                view,
                ghost=True,
                scenery=ref_scenery,
            ),
        )
    ]
    return draw_sheet(character, [*first_rows, *rows], title)


def _scale(shots: Sequence[_Shot], columns: int) -> _Scale:
    if not shots:
        raise ValueError("there is no finite pose to draw")
    cell_px = min((WIDTH_PX - 2 * _MARGIN_PX) // columns, _MAX_CELL_PX)
    top_m, bottom_m = max(shot.top_m for shot in shots), min(shot.bottom_m for shot in shots)
    width_m = 2 * max(shot.half_width_m for shot in shots)
    pixel_m = max(width_m / cell_px, (top_m - bottom_m) / _MAX_STRIP_PX)
    return _Scale(cell_px, int(np.ceil((top_m - bottom_m) / pixel_m)), top_m, pixel_m)


def _plan(figure: Figure, row: SheetRow) -> list[_Shot]:
    count, bodies = len(row.times_s), len(figure.rest_quat)
    if row.body_pos.shape != (count, bodies, 3) or row.body_quat.shape != (count, bodies, 4):
        raise ValueError(
            f"row '{row.label}' needs {count} poses of {bodies} bodies, "
            f"but has positions {row.body_pos.shape} and rotations {row.body_quat.shape}"
        )
    frames = np.linspace(0, count - 1, min(count, MAX_POSES)).round().astype(int)
    finite = np.isfinite(np.concatenate([row.body_pos, row.body_quat], axis=-1)).all(axis=(1, 2))
    columns = np.flatnonzero(finite[frames])
    if not len(columns):
        return []
    frames = frames[columns]
    root_turn = figure.turn_from_rest(row.body_quat[frames], 0)
    times_s = np.asarray(row.times_s)[frames]
    headings = headings_rad(times_s, row.body_pos[frames, 0], root_turn, figure.size_m)
    air_m = 0.025 * figure.size_m
    shots, in_frame = [], row.scenery.in_frame(row.body_pos[:, 0])
    for column, frame, heading_rad in zip(columns, frames, headings, strict=True):
        camera = camera_at(row.body_pos[frame, 0], heading_rad, row.view)
        target_m = np.array([*camera.target_m[:2], row.scenery.level_m(frame)])
        framed = [figure.solids.posed(row.body_pos[frame], row.body_quat[frame])]
        if row.is_wide:
            framed += [solids for thing in in_frame if (solids := thing.at(frame))]
        else:  # a ball that has been thrown must not shrink every pose
            for thing in row.scenery.things:
                if np.linalg.norm(thing.pos[frame] - row.body_pos[frame, 0]) < thing.followed_m:
                    framed += filter(None, [thing.at(frame)])
        corners_m = np.vstack(
            [ends for each in framed for ends in each.in_frame(target_m, camera.axes).bounds_m()]
        )
        aside_m = 0.5 * (corners_m[:, 0].min() + corners_m[:, 0].max()) * (len(framed) > 1)
        camera = replace(camera, target_m=target_m + aside_m * camera.axes[0])
        patch_m = PATCH_DEPTH * figure.size_m * camera.axes[2, 2]
        half_width_m = np.abs(corners_m[:, 0] - aside_m).max() + air_m
        if row.is_wide:
            half_width_m = max(half_width_m, 0.5 * _WIDE_ROW * figure.size_m / len(frames))
        top_m = max(corners_m[:, 1].max(), patch_m) + air_m
        cut_m = CUT_BELOW * figure.size_m * (row.scenery.blocks is not None)
        bottom_m = min(corners_m[:, 1].min(), -patch_m - cut_m) - air_m
        shots.append(_Shot(int(column), frame, camera, half_width_m, top_m, bottom_m))
    return shots


def _write_heading(pen: ImageDraw.ImageDraw, text: str, y_px: int, size_px: int) -> None:
    font = ImageFont.load_default(size_px)
    room_px = WIDTH_PX - 2 * _MARGIN_PX - 360  # the key takes the rest
    pen.text((_MARGIN_PX, y_px), one_line(text, font, room_px), _INK, font)


def _draw_key(pen: ImageDraw.ImageDraw) -> None:
    font, y_px = ImageFont.load_default(21), _MARGIN_PX + 14
    key = (("left", SIDES_RGB[2], 300), ("right", SIDES_RGB[0], 210), ("contact", CONTACT_RGB, 104))
    for name, colour, from_edge_px in key:
        x_px = WIDTH_PX - _MARGIN_PX - from_edge_px
        pen.ellipse((x_px, y_px - 8, x_px + 16, y_px + 8), tuple(int(part) for part in colour))
        pen.text((x_px + 24, y_px), name, _FAINT_INK, font, "lm")
