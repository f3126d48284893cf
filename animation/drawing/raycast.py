"""Parallel rays against solids, with a z-buffer."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from animation.geometry.quaternions import Array
from animation.measures.solids import Solids


@dataclass(frozen=True)
class Hits:
    """What each of H x W rays meets first."""

    solid: NDArray[np.intp]  # [H, W], -1 for nothing
    z_m: Array  # [H, W], larger is nearer, -inf for nothing
    normal: Array  # [H, W, 3]


def cast(solids: Solids, x_m: Array, y_m: Array) -> Hits:
    """Send a ray down the Z axis through each column `x_m` [W] and row `y_m` [H].

    `solids` holds one pose. Both coordinates must be sorted, either way.
    """
    size = (len(y_m), len(x_m))
    hits = Hits(np.full(size, -1), np.full(size, -np.inf), np.zeros((*size, 3)))
    for index, (low_m, high_m) in enumerate(zip(*solids.bounds_m(), strict=True)):
        columns = np.flatnonzero((x_m >= low_m[0]) & (x_m <= high_m[0]))
        rows = np.flatnonzero((y_m >= low_m[1]) & (y_m <= high_m[1]))
        if not (len(columns) and len(rows)):
            continue
        centre_m, axes = solids.centre_m[index], solids.axes[index]
        half_size_m, radius_m = solids.half_size_m[index], solids.radius_m[index]
        x, y = x_m[columns] - centre_m[0], y_m[rows, None] - centre_m[1]
        if radius_m > 0.0:
            z_m, normal = _hit_capsule(x, y, axes[2], half_size_m[2], radius_m)
        else:
            z_m, normal = _hit_box(x, y, axes, half_size_m)
        z_m += centre_m[2]
        window = np.s_[rows[0] : rows[-1] + 1, columns[0] : columns[-1] + 1]
        nearer = z_m > hits.z_m[window]
        np.copyto(hits.solid[window], index, where=nearer)
        np.copyto(hits.z_m[window], z_m, where=nearer)
        np.copyto(hits.normal[window], normal, where=nearer[..., None])
    return hits


def _hit_capsule(
    x_m: Array, y_m: Array, axis: Array, half_length_m: float, radius_m: float
) -> tuple[Array, Array]:
    """A capsule is a row of spheres: find the one that each ray meets first, and hit that."""
    flat = max(float(np.hypot(axis[0], axis[1])), 1e-12)
    along_m = (x_m * axis[0] + y_m * axis[1]) / flat
    half_chord_m = np.sqrt(np.maximum(radius_m**2 - x_m**2 - y_m**2 + along_m**2, 0.0))
    slide_m = np.clip((along_m + axis[2] * half_chord_m) / flat, -half_length_m, half_length_m)
    x_m, y_m = x_m - slide_m * axis[0], y_m - slide_m * axis[1]
    rise_squared = radius_m**2 - x_m**2 - y_m**2
    rise_m = np.sqrt(np.maximum(rise_squared, 0.0))
    z_m = np.where(rise_squared > 0.0, slide_m * axis[2] + rise_m, -np.inf)
    return z_m, np.stack([x_m, y_m, rise_m], axis=-1) / radius_m


def _hit_box(x_m: Array, y_m: Array, axes: Array, half_size_m: Array) -> tuple[Array, Array]:
    """A box is three slabs: a ray is inside from the last that it enters to the first it leaves."""
    faces = axes * np.copysign(1.0, axes[:, 2:])
    slope = np.maximum(faces[:, 2], 1e-12)
    offset_m = x_m[..., None] * faces[:, 0] + y_m[..., None] * faces[:, 1]
    enters_m, leaves_m = (half_size_m - offset_m) / slope, (-half_size_m - offset_m) / slope
    z_m = enters_m.min(axis=-1)
    return np.where(z_m > leaves_m.max(axis=-1), z_m, -np.inf), faces[enters_m.argmin(axis=-1)]
