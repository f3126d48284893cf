"""Gaussians through a lens: projected as in 3D Gaussian splatting, and blended nearest first.

The picture is cut into tiles. Within one, a Gaussian's exponent is a quadratic in the pixel's
place, so a matrix product evaluates many at once, and a tile is left as soon as it is opaque.
"""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from animation.drawing.gaussians import Gaussians
from animation.filming.lens import Floats, Lens, Window

BLUR_PX2 = 0.3  # splats are trained with this added to their variance
_FAINTEST, _DENSEST = 1.0 / 255.0, 0.99
_OPAQUE = 0.01  # of the light still gets through
_STEEPEST = 1.3  # in half pictures: further out, the projection's slope would smear a Gaussian
_TILE_PX = 8
_LAYERS, _TILES_AT_ONCE = 12, 256  # what is worked on stays in the processor's cache
_PAIRS_AT_ONCE = 1 << 18  # of a Gaussian and a tile

_V, _U = np.mgrid[:_TILE_PX, :_TILE_PX].reshape(2, -1) - 0.5 * (_TILE_PX - 1)
_POWERS = np.array([np.ones_like(_U), _U, _V, _U * _U, _U * _V, _V * _V], np.float32)


class Blend(NamedTuple):
    """Over a background, a pixel is `rgb + clear * background`."""

    rgb: Floats  # [H, W, 3], from 0 to 255
    clear: Floats  # [H, W]: the share of the light from behind that gets through
    depth_m: Floats  # [H, W]: the mean of what is seen, along the camera's axis


class Splatting:
    """Those of `gaussians` that are in the picture, and further ahead than `near_m`."""

    def __init__(self, lens: Lens, gaussians: Gaussians, near_m: float) -> None:
        self._lens = lens
        axes, focal_px = lens.axes.astype(np.float32), float(lens.focal_px)
        half_x, half_y = (0.5 * side / focal_px for side in lens.size_px)
        right, up, back = axes @ (gaussians.centre_m - lens.eye_m.astype(np.float32)).T
        margin_m = 4.5 * gaussians.reach_m - back * (2.0 / focal_px)
        kept = np.flatnonzero(
            (-back > near_m)
            & (np.abs(right) < margin_m - half_x * back)
            & (np.abs(up) < margin_m - half_y * back)
            & (gaussians.opacity > _FAINTEST)
        )
        kept = kept[np.argsort(-back[kept])]
        depth_m, opacity = -back[kept], gaussians.opacity[kept]
        x, y = right[kept] / depth_m, up[kept] / depth_m

        # The covariance of column, row and depth. R, U and B are right, up and back.
        pairs = [np.outer(axes[i], axes[j]).ravel() for i in range(3) for j in range(i, 3)]
        covariance_m2 = gaussians.covariance_m2.reshape(-1, 9).take(kept, axis=0)
        rr, ru, rb, uu, ub, bb = np.array(pairs) @ covariance_m2.T
        s, t = (
            v.clip(-_STEEPEST * half, _STEEPEST * half) for v, half in ((x, half_x), (y, half_y))
        )
        zoom = focal_px / depth_m
        xx = zoom**2 * (rr + s * (2.0 * rb + s * bb)).clip(0.0) + BLUR_PX2
        yy = zoom**2 * (uu + t * (2.0 * ub + t * bb)).clip(0.0) + BLUR_PX2
        xy = -(zoom**2) * (ru + s * ub + t * (rb + s * bb))
        xz, yz = -zoom * (rb + s * bb), zoom * (ub + t * bb)
        determinant = np.maximum(xx * yy - xy * xy, 1e-5 * xx * yy)
        a, b, c = yy / determinant, -xy / determinant, xx / determinant
        column, row = focal_px * (half_x + x), focal_px * (half_y - y)
        # Each ray has its own depth, where the Gaussian is densest: flat ground then hides no feet.
        slopes = (a * xz + b * yz, b * xz + c * yz)
        self._shapes = np.array([column, row, a, b, c, np.log(opacity), depth_m, *slopes])
        self._rgb = gaussians.rgb.take(kept, axis=0)
        sigmas = np.sqrt(2.0 * np.log(opacity / _FAINTEST))
        self._nearest_m = depth_m - sigmas * np.sqrt(bb.clip(0.0))
        reach_px = sigmas * np.sqrt([xx, yy])
        self._low_px, self._high_px = self._shapes[:2] - reach_px, self._shapes[:2] + reach_px

    def blend(self, window: Window | None = None, before_m: Floats | None = None) -> Blend:
        """In a window, or everywhere. With depths `before_m` [H, W], only what is nearer."""
        window = window or self._lens.whole
        tiles = _Tiles(window, before_m)
        corner_px = np.array([window[:2]], np.float32).T
        shape = np.array([[tiles.columns], [tiles.rows]])
        # From the first tile that holds a pixel's centre within reach, to just past the last.
        low = np.floor((self._low_px - corner_px + 0.5) / _TILE_PX).clip(0, shape)
        high = np.floor((self._high_px - corner_px - 0.5) / _TILE_PX + 1.0).clip(0, shape)
        is_wanted = (high > low).all(axis=0)
        if before_m is not None:
            is_wanted &= self._nearest_m < before_m.max()
        wanted = np.flatnonzero(is_wanted)
        low, high = low[:, wanted].astype(np.int32), high[:, wanted].astype(np.int32)
        ends = np.cumsum((high - low).prod(axis=0))
        cuts = np.flatnonzero(np.diff(ends // _PAIRS_AT_ONCE)) + 1
        for part in np.split(np.arange(len(wanted)), cuts):
            which, tile = tiles.open_within(low[:, part], high[:, part])
            if len(tile):
                self._add(tiles, wanted[part][which], tile)
        return tiles.blend()

    def veil(self, window: Window, depth_m: Floats) -> tuple[Floats, Floats]:
        """As `Lens.veil`."""
        return self.blend(window, depth_m)[:2]

    def _add(self, tiles: "_Tiles", gaussian: NDArray[np.intp], tile: NDArray[np.intp]) -> None:
        """Pairs [P], in order of tile and then of depth."""
        column, row, a, b, c, log_opacity, depth_m, per_x, per_y = self._shapes.take(gaussian, 1)
        x, y = tiles.column_px.take(tile) - column, tiles.row_px.take(tile) - row
        along_x, along_y = a * x + b * y, b * x + c * y
        exponents = np.zeros((len(tile) + 1, 6), np.float32)
        middle = log_opacity - 0.5 * (x * along_x + y * along_y)
        np.stack([middle, -along_x, -along_y, -0.5 * a, -b, -0.5 * c], 1, out=exponents[:-1])
        exponents[-1, 0] = -50.0  # a last pair that shows nothing fills up the shorter lists
        values = np.zeros_like(exponents)
        values[:-1, :3] = self._rgb.take(gaussian, axis=0)
        np.stack([depth_m + per_x * x + per_y * y, per_x, per_y], 1, out=values[:-1, 3:])

        counts = np.bincount(tile, minlength=len(tiles.clear))
        ends = np.cumsum(counts)
        busy = np.flatnonzero(counts)
        for done in range(0, counts.max(), _LAYERS):
            busy = busy[(counts[busy] > done) & tiles.is_open[busy]]
            for first in range(0, len(busy), _TILES_AT_ONCE):
                some = busy[first : first + _TILES_AT_ONCE]
                pair = ends[some] - counts[some] + done + np.arange(_LAYERS)[:, None]
                pair[pair >= ends[some]] = -1
                tiles.lay(some, exponents.take(pair, axis=0), values.take(pair, axis=0))


class _Tiles:
    """What has been blended so far, in T tiles of Q pixels."""

    def __init__(self, window: Window, before_m: Floats | None) -> None:
        self._size_px = window.size_px
        self.columns, self.rows = (-(-side // _TILE_PX) for side in window.size_px)
        row, column = np.divmod(np.arange(self.rows * self.columns, dtype=np.float32), self.columns)
        self.column_px = window.left + _TILE_PX * (column + 0.5)
        self.row_px = window.top + _TILE_PX * (row + 0.5)
        self._before_m = None if before_m is None else self._cut(before_m)
        wanted = np.ones(window.size_px[::-1], bool) if before_m is None else before_m > 0.0
        self._is_wanted = self._cut(wanted)
        self.clear = self._is_wanted.astype(np.float32)  # [T, Q]
        self.is_open = np.asarray(self._is_wanted.any(axis=1))
        self._sums = np.zeros((len(row), 6, _TILE_PX**2), np.float32)

    def open_within(
        self, low: NDArray[np.int32], high: NDArray[np.int32]
    ) -> tuple[NDArray[np.intp], NDArray[np.intp]]:
        """Each of the boxes [2, N] with each open tile in it: [P] and [P], in order of tile."""
        width, height = high - low
        counts = width * height
        box = np.repeat(np.arange(len(counts)), counts)
        within = np.arange(len(box), dtype=np.int32)
        within -= np.repeat(np.cumsum(counts, dtype=np.int32) - counts, counts)
        row, column = np.divmod(within, np.repeat(width, counts))
        tile = np.repeat(low[1] * self.columns + low[0], counts) + row * self.columns + column
        is_open = self.is_open.take(tile)
        box, tile = box[is_open], tile[is_open]
        order = np.argsort(tile.astype(np.min_scalar_type(len(self.clear))), kind="stable")
        return box.take(order), tile.take(order).astype(np.intp)

    def lay(self, tiles: NDArray[np.intp], exponents: Floats, values: Floats) -> None:
        """Behind what is there, L layers on S tiles. Both arrays are [L, S, 6].

        `exponents` go with `_POWERS`. `values` are a colour, and a depth for the first three.
        """
        shape = (*exponents.shape[:2], -1)
        weights = (exponents.reshape(-1, 6) @ _POWERS).reshape(shape)
        # Without the lower bound, the tails would be subnormal numbers, which are very slow.
        np.exp(weights.clip(-20.0, float(np.log(_DENSEST)), out=weights), out=weights)
        if self._before_m is not None:
            depth_m = (values.reshape(-1, 6)[:, 3:] @ _POWERS[:3]).reshape(shape)
            weights *= depth_m < self._before_m[tiles]
        clear = self.clear[tiles]
        for layer in weights:
            layer *= clear
            clear -= layer
        self._sums[tiles] += values.transpose(1, 2, 0) @ weights.swapaxes(0, 1)
        clear *= clear > 1e-4
        self.clear[tiles], self.is_open[tiles] = clear, clear.max(axis=1) > _OPAQUE

    def blend(self) -> Blend:
        clear = np.where(self._is_wanted, self.clear, np.float32(1.0))
        depth_m = np.einsum("tkq,kq->tq", self._sums[:, 3:], _POWERS[:3])
        depth_m /= np.maximum(1.0 - clear, 1e-4)
        rgb = np.stack([self._joined(self._sums[:, channel]) for channel in range(3)], axis=-1)
        return Blend(rgb, self._joined(clear), self._joined(depth_m))

    def _cut(self, picture: np.ndarray) -> np.ndarray:
        """[H, W] to [T, Q], with zeros beyond the edges."""
        padded = np.pad(picture, [(0, -side % _TILE_PX) for side in picture.shape])
        tiled = padded.reshape(self.rows, _TILE_PX, self.columns, _TILE_PX).swapaxes(1, 2)
        return tiled.reshape(-1, _TILE_PX**2)

    def _joined(self, tiled: Floats) -> Floats:
        padded = tiled.reshape(self.rows, self.columns, _TILE_PX, _TILE_PX).swapaxes(1, 2)
        return padded.reshape(self.rows * _TILE_PX, -1)[: self._size_px[1], : self._size_px[0]]
