"""A perspective camera: from the world to pixels, and from pixels to the ground."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from animation.geometry.quaternions import Array

Floats = NDArray[np.float32]


class Window(NamedTuple):
    """Pixels of a picture. The right column and the bottom row are just outside it."""

    left: int
    top: int
    right: int
    bottom: int

    @property
    def size_px(self) -> tuple[int, int]:
        return self.right - self.left, self.bottom - self.top

    def overlap(self, other: "Window") -> "Window | None":
        left, top = max(self.left, other.left), max(self.top, other.top)
        right, bottom = min(self.right, other.right), min(self.bottom, other.bottom)
        return Window(left, top, right, bottom) if left < right and top < bottom else None

    def within(self, outer: "Window", rays: int = 1) -> tuple[slice, slice]:
        """Its rows and columns in an array that covers `outer`, with `rays` to a pixel's side."""
        return (
            slice(rays * (self.top - outer.top), rays * (self.bottom - outer.top)),
            slice(rays * (self.left - outer.left), rays * (self.right - outer.left)),
        )


@dataclass(frozen=True)
class Lens:
    """It never rolls, so each row of pixels meets the ground at one depth."""

    eye_m: Array  # [3]
    axes: Array  # [3, 3]; the rows point right, up and towards the viewer
    focal_px: float
    size_px: tuple[int, int]
    terrain_depth_m: Floats | None = None  # for every ray, where there is terrain and no floor
    # In a captured place, which has no one depth. For pixels at depths [H, W], where 0 is none:
    # the colour [H, W, 3] of what is before them, and the share [H, W] of theirs that gets through.
    veil: Callable[[Window, Floats], tuple[Floats, Floats]] | None = None

    @property
    def whole(self) -> Window:
        return Window(0, 0, *self.size_px)

    def seen(self, world_m: Array) -> Array:
        """Points [..., 3] in the camera's frame, where what lies ahead has a negative Z."""
        return (world_m - self.eye_m) @ self.axes.T

    def pixels(self, seen_m: Array) -> Array:
        """Column and row [..., 2], from the picture's top left corner, of points that lie ahead."""
        slopes = seen_m[..., :2] / -seen_m[..., 2:]
        return 0.5 * np.array(self.size_px) + self.focal_px * slopes * [1.0, -1.0]

    def window(self, seen_m: Array) -> Window | None:
        """Around points [N, 3]. None if they are out of the picture, or reach behind the camera."""
        if seen_m[:, 2].max() >= 0.0:
            return None
        pixels = self.pixels(seen_m)
        low, high = np.floor(pixels.min(axis=0)) - 1, np.ceil(pixels.max(axis=0)) + 1
        return Window(*map(int, low), *map(int, high)).overlap(self.whole)

    def slopes(self, window: Window, rays: int = 1) -> tuple[Floats, Floats]:
        """The rays (x, y, -1) through a window, `rays` to a pixel's side: x [W] and y [H, 1]."""
        columns = (np.arange(rays * window.left, rays * window.right) + 0.5) / rays
        rows = (np.arange(rays * window.top, rays * window.bottom) + 0.5) / rays
        x, y = columns - 0.5 * self.size_px[0], 0.5 * self.size_px[1] - rows[:, None]
        return (x / self.focal_px).astype(np.float32), (y / self.focal_px).astype(np.float32)

    def ground_depth_m(self, y: Floats) -> Floats:
        """How far ahead rays of slope `y` meet the ground. For the sky, very far."""
        descent = float(self.axes[2, 2]) - y * float(self.axes[1, 2])
        return np.divide(self.eye_m[2], np.maximum(descent, 1e-4), dtype=np.float32)

    def on_ground(self, window: Window, origin_m: Array, direction: Array) -> Floats:
        """[H, W]: how far along `direction` [3] from `origin_m` [3] each pixel's ground lies."""
        x, y = self.slopes(window)
        right, up, back = map(float, self.axes @ direction)
        depth_m = self.ground_depth_m(y)
        along_m = (depth_m * right) * x
        along_m += depth_m * (y * up - back) + float((self.eye_m - origin_m) @ direction)
        return along_m
