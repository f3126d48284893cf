"""Measures a height field on a levelled capture."""

import numpy as np
from scipy import ndimage

from animation.geometry.quaternions import Array
from env_bridge.splats.cloud import Floats
from env_bridge.terrain.height_field import HeightField

# About a foot's length. Finer cells would copy a capture's noise, and cost contacts.
_CELL_M, _MOST_CELLS = 0.25, 512
_LEAST_REACH_M, _LEAST_POINTS, _RIM_CELLS = 0.3, 3, 4


def measure_field(points_m: Floats, low_m: Array, high_m: Array, thickness_m: float) -> HeightField:
    """From solid points [n, 3], between the corners [2] of a ground that is so thick."""
    cell_m = max(_CELL_M, float((high_m - low_m).max()) / _MOST_CELLS)
    counts = np.round((high_m - low_m) / cell_m).astype(int) + 1
    # What is far above the plane is a wall, a tree or a table.
    points_m = points_m[np.abs(points_m[:, 2]) < max(2.0 * thickness_m, _LEAST_REACH_M)]
    nodes = np.round((points_m[:, :2] - low_m) / cell_m)
    is_inside = ((nodes >= 0) & (nodes < counts)).all(axis=1)
    node = nodes[is_inside].astype(int) @ [1, counts[0]]
    heights_m = _medians(node, points_m[is_inside, 2], int(counts.prod())).reshape(counts[::-1])

    is_hole = np.isnan(heights_m)
    nearest = ndimage.distance_transform_edt(is_hole, return_distances=False, return_indices=True)
    heights_m = np.nan_to_num(heights_m[tuple(nearest)])
    usual_m = ndimage.median_filter(heights_m, 3)
    is_spike = np.abs(heights_m - usual_m) > 0.5 * cell_m
    heights_m = np.pad(np.where(is_spike, usual_m, heights_m), _RIM_CELLS, "linear_ramp")
    x_m, y_m = (low_m - _RIM_CELLS * cell_m).tolist()
    return HeightField(heights_m, (x_m, y_m), cell_m)


def _medians(group: np.ndarray, values: np.ndarray, groups: int) -> Array:
    """[groups]: of the `values` [n] in each `group` [n], or NaN where there are too few."""
    counts = np.bincount(group, minlength=groups)
    is_known = counts >= min(_LEAST_POINTS, max(1, np.median(counts)))
    medians = np.full(groups, np.nan)
    middle = np.cumsum(counts) - counts + (counts - 1) // 2
    medians[is_known] = values[np.lexsort((values, group))[middle[is_known]]]
    return medians
