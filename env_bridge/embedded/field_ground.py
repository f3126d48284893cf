"""A height field as MuJoCo's geoms."""

import mujoco
import numpy as np

from env_bridge.terrain.height_field import HeightField

_NAME = "field"
_DEPTH_M, _SURROUND_M, _LEAST_RISE_M = 2.0, 5000.0, 1e-3


def add_field(spec: mujoco.MjSpec, field: HeightField) -> list[mujoco.MjsGeom]:
    """The field, and four slabs around it: a plane would fill its hollows."""
    add, kinds = spec.worldbody.add_geom, mujoco.mjtGeom
    heights_m, half_m = field.heights_m, field.size_m / 2
    middle_m, lowest_m = field.corner_m + half_m, float(heights_m.min())
    rise_m = max(float(np.ptp(heights_m)), _LEAST_RISE_M)
    spec.add_hfield(
        name=_NAME,
        nrow=heights_m.shape[0],
        ncol=heights_m.shape[1],
        size=[*half_m, rise_m, _DEPTH_M],
        userdata=((heights_m - lowest_m) / rise_m).ravel(),
    )
    geoms = [add(type=kinds.mjGEOM_HFIELD, hfieldname=_NAME, pos=[*middle_m, lowest_m], contype=1)]
    for way in np.array([[1, 0], [-1, 0], [0, 1], [0, -1]]):
        # The two beside it are as long as it is, and those before and behind it take the corners.
        size_m = [_SURROUND_M if way[0] else half_m[0], _SURROUND_M, _DEPTH_M]
        centre_m = [*(middle_m + way * (half_m + _SURROUND_M)), -_DEPTH_M]
        geoms.append(add(type=kinds.mjGEOM_BOX, size=size_m, pos=centre_m, contype=1))
    return geoms
