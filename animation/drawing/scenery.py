"""What there is to see besides a character: its ground, the things about it, and what it does."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from animation.characters.description import Capsule, Shape
from animation.drawing.gaussians import Gaussians
from animation.geometry import quaternions as quat
from animation.geometry.quaternions import Array
from animation.measures.solids import Solids, solids_from

GOAL_RGB = (255, 190, 20)

_TELEPORT_M = 0.8  # in one step
_ARROW_FROM, _ARROW_TO, _ARROW_BARB, _ARROW_RADIUS = 0.22, 0.5, 0.075, 0.013  # in sizes


@dataclass(frozen=True)
class Thing:
    """A rigid thing over T steps, such as a ball or a target."""

    shapes: Sequence[Shape]
    colour: tuple[int, int, int] | Array  # or [S, 3], one for each shape
    pos: Array  # [T, 3]; NaN while it is not there
    quat: Array  # [T, 4]
    opacity: float = 1.0
    is_framed: bool = False  # the camera keeps it in the picture
    has_front: bool = False  # the camera keeps to its +X side
    is_distant: bool = False  # so the camera looks at it from behind the character
    followed_m: float = 0.0  # the camera makes room for it, up to so far from the character
    has_shadow: bool = True

    @cached_property
    def solids(self) -> Solids:
        return solids_from([self.shapes])

    @property
    def colours(self) -> Array:
        """[S, 3]."""
        return np.broadcast_to(np.array(self.colour, float), (len(self.shapes), 3))

    def as_followed(self, root_m: Array) -> "Thing":
        """Its first shape, at its own height but within `followed_m` of the root [T, 3]."""
        away_m = (self.pos - root_m) * [1.0, 1.0, 0.0]
        beyond_m = (np.linalg.norm(away_m, axis=1, keepdims=True) - self.followed_m).clip(0.0)
        return replace(self, shapes=self.shapes[:1], pos=self.pos - beyond_m * quat.unit(away_m))

    def at(self, step: float) -> Solids | None:
        """In the world. It does not glide to where it has been put."""
        before = min(int(step), len(self.pos) - 1)
        after, share = min(before + 1, len(self.pos) - 1), step % 1.0
        if not np.linalg.norm(self.pos[after] - self.pos[before]) < _TELEPORT_M:
            before = after = after if share > 0.5 else before
        pos = self.pos[before] + share * (self.pos[after] - self.pos[before])
        turn = quat.slerp(self.quat[before], self.quat[after], share)
        return self.solids.posed(pos[None], turn[None]) if np.isfinite(pos).all() else None


@dataclass(frozen=True)
class Scenery:
    """Over T steps. With nothing given, it is a bare floor at height 0."""

    blocks: Solids | None = None  # boxes in the world, in place of the floor
    levels_m: Array | None = None  # [T]: the height of the ground about the character
    things: tuple[Thing, ...] = ()
    captions: tuple[str, ...] = ()  # one for each step, or none
    capture: Gaussians | None = None  # a captured place, which only films show

    def level_m(self, step: int) -> float:
        return 0.0 if self.levels_m is None else float(self.levels_m[step])

    def caption(self, step: int) -> str:
        return self.captions[step] if self.captions else ""

    def things_at(self, step: float) -> list[tuple[Thing, Solids]]:
        return [(thing, solids) for thing in self.things if (solids := thing.at(step))]

    def in_frame(self, root_m: Array) -> list[Thing]:
        """What a camera on the root [T, 3] makes room for."""
        followed = [thing.as_followed(root_m) for thing in self.things if thing.followed_m]
        return [thing for thing in self.things if thing.is_framed] + followed

    def only(self, steps: NDArray[np.intp]) -> "Scenery":
        return Scenery(
            self.blocks,
            None if self.levels_m is None else self.levels_m[steps],
            tuple(replace(t, pos=t.pos[steps], quat=t.quat[steps]) for t in self.things),
            tuple(self.captions[step] for step in steps) if self.captions else (),
            self.capture,
        )

    def clearance_m(self, points_m: Array) -> Array:
        """[...]: how far points [..., 3] are from the ground; 0 or less within it."""
        if (blocks := self.blocks) is None:
            return points_m[..., 2]
        offsets_m = points_m[..., None, :] - blocks.centre_m
        outside_m = np.abs(np.einsum("kij,...kj->...ki", blocks.axes, offsets_m))
        return np.linalg.norm((outside_m - blocks.half_size_m).clip(0.0), axis=-1).min(axis=-1)


def boxes(centre_m: Array, half_size_m: Array, rotation: Array) -> Solids:
    """From [K, 3], [K, 3] and [K, 4]."""
    count, axes = len(centre_m), quat.rotate(rotation[:, None], np.eye(3))
    return Solids(np.zeros(count, np.intp), half_size_m, np.zeros(count), centre_m, axes)


def blocks_near(blocks: Solids, point_m: Array, reach_m: float) -> Solids:
    """Those that come within `reach_m` of `point_m` [3], along both X and Y."""
    low_m, high_m = blocks.bounds_m()
    is_near = (np.maximum(low_m - point_m, point_m - high_m)[:, :2] < reach_m).all(axis=1)
    return Solids(*(part[is_near] for part in vars(blocks).values()))


def arrow_shapes(size_m: float) -> tuple[Shape, ...]:
    """It lies on the ground along X, clear of the feet of a character at the origin."""
    tail, tip, barb, radius_m = (
        size_m * part for part in (_ARROW_FROM, _ARROW_TO, _ARROW_BARB, _ARROW_RADIUS)
    )
    return tuple(
        Capsule(from_m=(x, y, radius_m), to_m=(tip, 0.0, radius_m), radius_m=radius_m)
        for x, y in ((tail, 0.0), (tip - 1.3 * barb, barb), (tip - 1.3 * barb, -barb))
    )
