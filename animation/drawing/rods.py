"""Rods that are truly vertical, by which to judge whether a captured place is level."""

import math

import numpy as np

from animation.characters.description import Capsule, Shape, Sphere
from animation.geometry.quaternions import Array

ROD_RGB = np.array([(255, 214, 0), *[(235, 30, 140), (255, 255, 255)] * 2], float)
_BAND, _RADIUS, _FOOT_RADIUS = 0.33, 0.006, 0.025  # in sizes of the character
_SPACING, _ROWS = 4, 4  # in bands, and on a side of the square about the character


def rod_shapes(size_m: float) -> tuple[Shape, ...]:
    """One for each of `ROD_RGB`: a ball about the origin, and bands up from there."""
    band_m, radius_m = _band_m(size_m), _RADIUS * size_m
    bands = (
        Capsule(from_m=(0, 0, band * band_m), to_m=(0, 0, (band + 1) * band_m), radius_m=radius_m)
        for band in range(len(ROD_RGB) - 1)
    )
    return Sphere(radius_m=_FOOT_RADIUS * size_m), *bands


def rod_places_m(near_m: Array, size_m: float) -> Array:
    """[K, 3], at height 0: a fixed grid's points about `near_m` [..., 3]. None is on an axis."""
    spacing_m = _SPACING * _band_m(size_m)
    cells = np.unique(np.rint(near_m.reshape(-1, 3)[:, :2] / spacing_m), axis=0)
    about = np.mgrid[:_ROWS, :_ROWS].reshape(2, -1).T - 0.5 * (_ROWS - 1)
    places_m = spacing_m * np.unique((cells[:, None] + about).reshape(-1, 2), axis=0)
    return np.pad(places_m, [(0, 0), (0, 1)])


def _band_m(size_m: float) -> float:
    """A round length, so that the rods also show the scale."""
    return 2.0 ** round(math.log2(_BAND * size_m))
