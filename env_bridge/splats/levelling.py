"""Finds the ground in a capture. Its units are unknown, so lengths are shares of its radius."""

from dataclasses import dataclass
from typing import get_args

import numpy as np

from animation.errors import InputError
from animation.geometry import quaternions as quat
from animation.geometry.quaternions import Array
from env_bridge.splats.cloud import Floats, Splats
from env_bridge.splats.options import Up

MOST_TILT_DEG = 35.0
_LEAST_POINTS, _MOST_POINTS, _VOTERS, _TRIPLES, _PLANES = 50, 100_000, 4000, 20_000, 1000
_VOXEL, _BAND, _WIDEST_BAND, _NARROWEST_GROUND = 0.03, 0.02, 0.15, 0.05
_LEAST_SUPPORT = 0.08  # a band through a shapeless cloud holds about 0.03 of it
_TUKEY_DEVIATIONS, _MOST_ROUNDS = 4.685 * 1.4826, 50


@dataclass(frozen=True)
class Plane:
    """In the capture's own units and axes."""

    up: Up
    normal: Array  # [3]
    points: Array  # [n, 3]: some of those that lie on it
    middle: Array  # [3]
    thickness: float  # what lies further from it than this is not ground
    roughness: float  # the root mean square of the distances of `points` from it

    @property
    def tilt_deg(self) -> float:
        return float(np.degrees(np.arccos(min(1.0, float(self.normal @ _axis(self.up))))))

    @property
    def turn(self) -> Array:
        """[4]: brings the normal to +Z, with the least change of heading."""
        axis = _axis(self.up)
        upright = np.array([0.0, 1, 0, 0]) if self.up == "-z" else quat.between(axis, _axis("z"))
        return quat.multiply(upright, quat.between(self.normal, axis))


def solid_points(splats: Splats) -> Floats:
    """[n, 3]: the centres of those that mark a surface, without the faint and the blurry."""
    sizes = splats.scales.max(axis=1)
    is_opaque = splats.opacities >= min(0.5, float(np.median(splats.opacities)))
    return splats.positions[is_opaque & (sizes <= 10.0 * np.median(sizes))]


def find_ground(points: Floats, up: Up | None, usual_up: Up) -> Plane:
    """Without `up`, it is `usual_up`, unless the capture then hangs from its ground."""
    if len(points) < _LEAST_POINTS:
        raise InputError(f"it has only {len(points)} solid splats. Use a capture of a whole place.")
    search = _Search(points)
    plane = search.ground(up or usual_up)
    if up is None and (plane is None or search.hangs_from(plane)):
        flipped = search.ground(_opposite(usual_up))
        plane = flipped if flipped and not search.hangs_from(flipped) else plane
    if plane:
        return plane
    others = (search.ground(other) for other in get_args(Up))
    found = next((each for each in others if each and not search.hangs_from(each)), None)
    raise InputError(
        f"no wide, flat surface lies at the bottom within {MOST_TILT_DEG:g} degrees of level, with "
        f"{up or usual_up} as up. "
        + (
            f"There is one with {found.up} as up: try 'footwork scene --up={found.up}'."
            if found
            else "Capture the floor too, or level it roughly in a splat editor."
        )
    )


class _Search:
    def __init__(self, points: Floats) -> None:
        rng = np.random.default_rng(0)
        some = points[rng.permutation(len(points))[:_MOST_POINTS]].astype(float)
        self._centre = np.median(some, axis=0)
        for _ in range(2):  # a mean turns with the capture, and a median does not
            distances = np.linalg.norm(some - self._centre, axis=1)
            self._radius = max(float(np.quantile(distances, 0.75)), 1e-9)
            near = some[distances <= 3.0 * self._radius]  # without the sky
            self._centre = near.mean(axis=0)
        self._points = (near - self._centre) / self._radius
        # Each voxel counts once, or a finely captured object would outvote a plain floor.
        voxels = np.floor(self._points / _VOXEL).astype(np.int64) @ [1, 1 << 16, 1 << 32]
        _, voxel, counts = np.unique(voxels, return_inverse=True, return_counts=True)
        self._weights = 1.0 / (counts[voxel] * len(counts))
        self._voters = rng.choice(self._points, _VOTERS, p=self._weights)
        self._triples = rng.choice(self._voters, (3, _TRIPLES))

    def ground(self, up: Up) -> Plane | None:
        """RANSAC, which prefers a plane with little beneath it: the floor, and not a table."""
        first, second, third = self._triples
        normals = quat.unit(np.cross(second - first, third - first))
        normals *= np.sign(normals @ _axis(up))[:, None]
        level = np.flatnonzero(normals @ _axis(up) > np.cos(np.radians(MOST_TILT_DEG)))[:_PLANES]
        normals, first = normals[level], first[level]
        heights = normals @ self._voters.T - np.sum(normals * first, axis=1, keepdims=True)
        support, beneath = (np.abs(heights) < _BAND).mean(1), (heights < -3.0 * _BAND).mean(1)
        scores = np.where(support > _LEAST_SUPPORT, support - 2.0 * beneath, -np.inf)
        if not np.isfinite(scores).any():
            return None
        best = scores.argmax()
        return self._refined(up, normals[best], first[best])

    def hangs_from(self, plane: Plane) -> bool:
        heights = (self._voters - (plane.middle - self._centre) / self._radius) @ plane.normal
        clear = max(plane.thickness / self._radius, 3.0 * _BAND)
        return bool((heights < -clear).mean() > 0.02 + 2.0 * (heights > clear).mean())

    def _refined(self, up: Up, normal: Array, middle: Array) -> Plane | None:
        """Tukey's biweight. The band narrows on a floor, and widens to take in rough ground."""
        points, band = self._points, 2.0 * _BAND
        for _ in range(_MOST_ROUNDS):
            heights = (points - middle) @ normal
            is_near = np.abs(heights) < band
            near, heights, weights = points[is_near], heights[is_near], self._weights[is_near]
            if len(near) < _LEAST_POINTS:
                return None
            deviation = _weighted_median(np.abs(heights), weights)
            weights = weights * (1.0 - (heights / band) ** 2) ** 2
            middle = weights @ near / weights.sum()
            spreads, axes = np.linalg.eigh(np.cov(near.T, aweights=weights, ddof=0))
            before = np.r_[normal, band]
            normal = axes[:, 0] * np.sign(axes[:, 0] @ normal)
            band = float(np.clip(_TUKEY_DEVIATIONS * deviation, 0.1 * _BAND, _WIDEST_BAND))
            if np.abs(np.r_[normal, band] - before).max() < 1e-5:
                break
        radius, centre = self._radius, self._centre
        roughness = float(np.sqrt(np.average(heights**2, weights=self._weights[is_near])))
        place = near * radius + centre, middle * radius + centre
        plane = Plane(up, normal, *place, band * radius, roughness * radius)
        is_wide = spreads[1] > _NARROWEST_GROUND**2
        return plane if is_wide and plane.tilt_deg <= MOST_TILT_DEG else None


def _weighted_median(values: Array, weights: Array) -> float:
    return float(np.quantile(values, 0.5, weights=weights, method="inverted_cdf"))


def _axis(up: Up) -> Array:
    return np.eye(3)["xyz".index(up[-1])] * (-1.0 if up[0] == "-" else 1.0)


def _opposite(up: Up) -> Up:
    return next(other for other in get_args(Up) if other != up and other[-1] == up[-1])
