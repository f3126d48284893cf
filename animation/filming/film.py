"""A take as a sequence of frames."""

import math
from collections import deque
from collections.abc import Iterable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from dataclasses import replace

import numpy as np
from PIL import Image

from animation.characters.description import Character
from animation.characters.skin import Skin
from animation.drawing.camera import View
from animation.drawing.figure import Figure
from animation.filming import markers
from animation.filming.captions import INK_RGB, caption, paint_captions
from animation.filming.capture import around_terrain, draw_capture
from animation.filming.floor import FINE, Caster, FloorStyle, draw_floor
from animation.filming.following import camera_axes, camera_headings_rad, follow, smoothed
from animation.filming.lens import Lens
from animation.filming.shading import paint
from animation.filming.take import Poses, Shove, Take
from animation.filming.terrain import draw_terrain
from animation.filming.tracing import CORNERS, Surface, trace_mesh, trace_solids
from animation.geometry.quaternions import Array
from animation.measures.solids import Solids

FALL_HOLD_S = 1.5  # of the film's time
_GHOST_OPACITY, _GHOST_SHADOW = 0.75, 0.4
_THING_SHADOW = 0.6
_GHOST_GAP = 0.06  # in sizes of the character
_GHOST_DRIFT_S = 0.5
_DIRECTIONS = np.vstack([CORNERS, np.eye(3), -np.eye(3)])


class Film:
    """`speed` is seconds of the take to a second of the film. A `skin` replaces the shapes."""

    def __init__(
        self,
        character: Character,
        take: Take,
        size_px: tuple[int, int],
        fps: int,
        view: View = "three_quarter",
        speed: float = 1.0,
        skin: Skin | None = None,
        floor: FloorStyle = FINE,
    ) -> None:
        self.size_px, self.fps, self._floor = size_px, fps, floor
        self._figure, self._take, self._speed, self._skin = Figure(character), take, speed, skin
        seconds = (take.last_s + 1.0 / take.steps_hz) / speed + FALL_HOLD_S * take.ends_in_fall
        self.frame_count = max(round(seconds * fps), 1)

        headings_rad = camera_headings_rad(self._figure, take, view)
        outline_m = self._outline_m(take.poses, skin)
        self._ghost, self._scenery = None, take.scenery
        if take.reference:
            right = camera_axes(headings_rad, view)[:, 0]
            self._ghost = self._placed_beside(take.reference, outline_m, right)
            outline_m = np.concatenate([outline_m, self._outline_m(self._ghost, None)], axis=1)
            shift_m = (self._ghost.body_pos - take.reference.body_pos)[:, 0]
            its = (replace(thing, pos=thing.pos + shift_m) for thing in take.reference_things)
            self._scenery = replace(take.scenery, things=(*take.scenery.things, *its))
        for thing in take.scenery.in_frame(take.poses.body_pos[:, 0]):
            low_m, high_m = thing.solids.posed(thing.pos[:, None], thing.quat[:, None]).bounds_m()
            outline_m = np.concatenate([outline_m, low_m, high_m], axis=1)
        self.camera = follow(outline_m, headings_rad, take, view, size_px)

        # Lettered here, since a font cannot be shared between threads.
        self._always = [caption(f"{speed:g}x speed", INK_RGB, size_px)] * (speed != 1.0)
        self._fell = caption(f"Fell after {take.last_s:.2f} s", INK_RGB, size_px)
        self._doing = {
            text: caption(text, INK_RGB, size_px) for text in set(take.scenery.captions) - {""}
        }
        self._shoved = {
            text: caption(text, markers.SHOVE_RGB, size_px)
            for text in set(map(_shove_text, take.shoves))
        }

    def frame(self, index: int) -> Image.Image:
        take, figure, size_m = self._take, self._figure, self._figure.size_m
        time_s = min(index * self._speed / self.fps, take.last_s)
        step = time_s * take.steps_hz
        lens, pose = self.camera.lens(step), take.poses.at(step)
        skin = self._skin
        mesh = (skin.posed(figure.kinematics, *pose), skin.faces) if skin else None
        casters: list[tuple[Caster, float]] = [(mesh or figure.solids.posed(*pose), 1.0)]
        if self._ghost:
            casters.append((figure.solids.posed(*self._ghost.at(step)), _GHOST_SHADOW))
        scenery = self._scenery
        things = [each for each in scenery.things_at(step) if _is_in_view(lens, each[1])]
        casters += [
            (solids, thing.opacity * _THING_SHADOW) for thing, solids in things if thing.has_shadow
        ]
        level_m = scenery.level_m(round(step))
        if scenery.capture and scenery.blocks is None:
            picture, lens = draw_capture(
                lens, scenery.capture, level_m, self.camera.distance_m, size_m, casters, self._floor
            )
        elif scenery.blocks is None:
            picture = draw_floor(lens, size_m, casters, self._floor)
        else:
            clear_m = self.camera.distance_m + 0.5 * size_m / lens.axes[2, 2]
            picture, depth_m = draw_terrain(
                lens, scenery.blocks, clear_m, size_m, casters, self._floor
            )
            lens = replace(lens, terrain_depth_m=depth_m)
            if scenery.capture:
                picture, lens = around_terrain(
                    picture, lens, scenery.capture, self.camera.distance_m
                )
        root_m, goals_m = pose[0][0], () if take.goals_m is None else take.goals_m[round(step)]
        for goal_m in goals_m:
            markers.paint_way(picture, lens, np.array([*root_m[:2], level_m]), goal_m, size_m)
        if self._ghost:
            self._paint_shapes(picture, lens, *self._ghost.at(step), ghost=True)
        surface = None
        if not (skin and mesh):
            surface = self._paint_shapes(picture, lens, *pose, ghost=False)
        elif hit := trace_mesh(lens, *mesh, skin.colours):
            paint(picture, lens, *hit, size_m)
            surface = hit[0]
        for goal_m in goals_m:
            markers.paint_pin(picture, lens, goal_m, size_m, surface)
        things.sort(key=lambda each: (each[0].opacity < 1.0, lens.seen(each[1].centre_m)[0, 2]))
        nearer = [surface]
        for thing, solids in things:
            if met := trace_solids(lens, solids):
                paint(picture, lens, met[0], thing.colours[met[1]], size_m, thing.opacity, *nearer)
                nearer += [met[0]] * (thing.opacity == 1.0)
        captions = list(self._always)
        if doing := scenery.caption(round(step)):
            captions.append(self._doing[doing])
        for shove in take.shoves:
            if shove.start_s - markers.ARROW_LEAD_S < time_s < shove.end_s + markers.ARROW_LINGER_S:
                markers.paint_arrow(picture, lens, shove, time_s, root_m, size_m, surface)
                captions.append(self._shoved[_shove_text(shove)])
        if take.ends_in_fall and time_s == take.last_s:
            captions.append(self._fell)
        paint_captions(picture, captions)
        return picture

    def frames(self, indices: Iterable[int], threads: int) -> Iterator[Image.Image]:
        """In order. Only a few are drawn ahead, so memory does not grow with their number."""
        with ThreadPoolExecutor(threads) as pool:
            ahead: deque[Future[Image.Image]] = deque()
            for index in indices:
                ahead.append(pool.submit(self.frame, index))
                if len(ahead) > threads:
                    yield ahead.popleft().result()
            while ahead:
                yield ahead.popleft().result()

    def telling_frames(self) -> list[int]:
        """A few that between them show every colour: spread out, at a shove, and nearest a goal."""
        take = self._take
        times_s = [shove.start_s for shove in take.shoves[:2]]
        if take.goals_m is not None and take.goals_m.size:
            away_m = np.linalg.norm(take.goals_m - take.poses.body_pos[:, :1], axis=-1)
            times_s.append(take.times_s[away_m.min(axis=1).argmin()])
        spread = np.linspace(0, self.frame_count - 1, 8).astype(int).tolist()
        return sorted({*spread, *(math.floor(s * self.fps / self._speed) for s in times_s)})

    def _paint_shapes(
        self, picture: Image.Image, lens: Lens, body_pos: Array, body_quat: Array, ghost: bool
    ) -> Surface | None:
        figure = self._figure
        if (hit := trace_solids(lens, figure.solids.posed(body_pos, body_quat))) is None:
            return None
        surface, solid = hit
        colours = figure.colours(solid, surface.normal.T, lens.axes, body_quat, ghost)
        paint(picture, lens, surface, colours, figure.size_m, _GHOST_OPACITY if ghost else 1.0)
        return surface

    def _outline_m(self, poses: Poses, skin: Skin | None) -> Array:
        """Points [T, P, 3] that are the outermost of each pose, in several directions."""
        kinematics = self._figure.kinematics
        if skin:
            owners = np.take_along_axis(skin.bodies, skin.weights.argmax(axis=1)[:, None], axis=1)
            reach_m = skin.vertices_m @ _DIRECTIONS.T
            tips = np.unique(
                [np.where(owners == b, reach_m, -np.inf).argmax(axis=0) for b in np.unique(owners)]
            )
            parts = {
                name: getattr(skin, name)[tips] for name in ("vertices_m", "bodies", "weights")
            }
            skin = replace(skin, **parts)
        directions = _DIRECTIONS / np.linalg.norm(_DIRECTIONS, axis=1, keepdims=True)
        outlines_m = []
        for pose in zip(poses.body_pos, poses.body_quat, strict=True):
            points_m = skin.posed(kinematics, *pose) if skin else kinematics.hull_points(*pose)
            radii_m = (np.zeros(len(points_m)) if skin else kinematics.hull_radii_m)[:, None]
            outermost = (points_m @ directions.T + radii_m).argmax(axis=0)
            outlines_m.append(points_m[outermost] + radii_m[outermost] * directions)
        return np.array(outlines_m)

    def _placed_beside(self, reference: Poses, outline_m: Array, right: Array) -> Poses:
        """To the left of the character in the picture, and keeping up with it."""
        take = self._take
        lag_m = (take.poses.body_pos - reference.body_pos)[:, 0] * [1.0, 1.0, 0.0]
        shift_m = smoothed(lag_m, _GHOST_DRIFT_S * take.steps_hz, self._figure.size_m)
        own_m = self._outline_m(reference, None) + shift_m[:, None]
        own_m, other_m = (np.einsum("tpx,tx->tp", part, right) for part in (own_m, outline_m))
        overlap_m = np.quantile(own_m.max(axis=1) - other_m.min(axis=1), 0.9)
        shift_m -= (overlap_m + _GHOST_GAP * self._figure.size_m) * right
        return replace(reference, body_pos=reference.body_pos + shift_m[:, None])


def _is_in_view(lens: Lens, solids: Solids) -> bool:
    low_m, high_m = solids.in_frame(lens.eye_m, lens.axes).bounds_m()
    return lens.window(np.concatenate([low_m, high_m])) is not None


def _shove_text(shove: Shove) -> str:
    return f"Shove of {np.linalg.norm(shove.force_n).round(1):g} N"
