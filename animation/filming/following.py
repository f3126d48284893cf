"""Plans the camera's whole path before filming, so that it is smooth and never loses anyone."""

import math
from dataclasses import dataclass

import numpy as np
from scipy.ndimage import gaussian_filter1d

from animation.drawing.camera import View, camera_at, held_heading_rad
from animation.drawing.figure import Figure
from animation.filming.lens import Lens
from animation.filming.take import Take
from animation.geometry import quaternions as quat
from animation.geometry.quaternions import Array

_FIELD_OF_VIEW_RAD = math.radians(34.0)  # across the picture's shorter side
_FILL = 0.84  # of the picture's width and height, at the most
_FOLLOWING_S, _TURNING_S = 0.45, 1.1
# From the way that a thing faces. They put the camera to the right of one who comes up to it.
_FROM_FRONT_DEG = {"front": 0.0, "three_quarter": 110.0, "side": 180.0}
_FROM_AFAR_DEG = {"front": 180.0, "three_quarter": 50.0, "side": 180.0}
_LEAST_STEERING_RAD = 0.5
_RISING_LAG_M = 100.0  # as good as no limit: a wall underfoot must not jolt the camera
# In sizes of the subject. The camera stands still for one that stays in place.
_LONGEST_LAG, _IN_PLACE, _PROFILE = 0.4, 0.4, 0.2


@dataclass(frozen=True)
class CameraPath:
    view: View
    size_px: tuple[int, int]
    headings_rad: Array  # [T]
    targets_m: Array  # [T, 3], at the picture's centre
    distance_m: float

    def lens(self, step: float) -> Lens:
        steps = np.arange(len(self.targets_m))
        target_m = np.array([np.interp(step, steps, part) for part in self.targets_m.T])
        axes = camera_at(target_m, np.interp(step, steps, self.headings_rad), self.view).axes
        return Lens(
            target_m + self.distance_m * axes[2], axes, _focal_px(self.size_px), self.size_px
        )


def smoothed(path_m: Array, sigma_steps: float, size_m: float) -> Array:
    """A path [T, 3] without its wobbles. A steady speed is kept right up to both ends.

    It never strays far for a subject of `size_m`, however hard that is flung.
    """
    margin, most_m = math.ceil(4.0 * sigma_steps), _LONGEST_LAG * size_m
    padded_m = np.pad(path_m, [(margin, margin), (0, 0)], "reflect", reflect_type="odd")
    lag_m = gaussian_filter1d(padded_m, sigma_steps, axis=0)[margin:-margin] - path_m
    return path_m + most_m * np.tanh(lag_m / most_m)


def camera_headings_rad(figure: Figure, take: Take, view: View) -> Array:
    """What counts as ahead [T]. The camera swings round slowly, and only for a real turn."""
    root_pos, steps = take.poses.body_pos[:, 0], len(take.times_s)
    for thing in take.scenery.things:
        if thing.is_distant:
            return np.full(steps, quat.yaw(thing.quat[0]) + math.radians(_FROM_AFAR_DEG[view]))
        if thing.has_front:  # a backboard would hide the rim
            return np.full(steps, quat.yaw(thing.quat[0]) + math.radians(_FROM_FRONT_DEG[view]))
        if thing.is_framed:  # seen from the side, a throw goes across the picture
            x_m, y_m, _ = (thing.pos - root_pos).mean(axis=0)
            return np.full(steps, math.atan2(y_m, x_m))
    root_turn = figure.turn_from_rest(take.poses.body_quat, 0)
    # The tumble at the end of a long walk must not decide how the walk is seen.
    count = max(steps - round(take.steps_hz) * take.ends_in_fall, 1)
    before = take.times_s[:count], root_pos[:count], root_turn[:count]
    if (held_rad := held_heading_rad(*before, figure.size_m)) is not None:
        return np.full(steps, held_rad)
    facing_rad = np.pad(np.unwrap(quat.yaw(root_turn[:count])), (0, steps - count), "edge")
    headings_rad = gaussian_filter1d(facing_rad, _TURNING_S * take.steps_hz, mode="nearest")
    if np.ptp(headings_rad) < _LEAST_STEERING_RAD:
        return np.full(steps, headings_rad.mean())
    return headings_rad


def camera_axes(headings_rad: Array, view: View) -> Array:
    """[T, 3, 3]; the rows point right, up and towards the viewer."""
    return quat.rotate(quat.from_yaw(headings_rad)[:, None], camera_at(np.zeros(3), 0.0, view).axes)


def follow(
    outline_m: Array, headings_rad: Array, take: Take, view: View, size_px: tuple[int, int]
) -> CameraPath:
    """Keeps points [T, P, 3], and the ground under them, in the picture from one distance."""
    steps_hz, ground_m = take.steps_hz, np.zeros((len(outline_m), 3))
    if take.scenery.levels_m is not None:
        ground_m[:, 2] = take.scenery.levels_m
        ground_m = smoothed(ground_m, _FOLLOWING_S * steps_hz, _RISING_LAG_M)
    outline_m = outline_m - ground_m[:, None]
    middle_m = 0.5 * (outline_m.min(axis=1) + outline_m.max(axis=1))
    under_m = middle_m * [1.0, 1.0, 0.0]
    if take.scenery.blocks:
        under_m[:, 2] = -_PROFILE * np.ptp(outline_m[0], axis=0).max()
    outline_m = np.concatenate([outline_m, under_m[:, None]], axis=1)
    size_m = np.ptp(outline_m[0], axis=0).max()
    targets_m = smoothed(middle_m, _FOLLOWING_S * steps_hz, size_m)
    if np.ptp(targets_m[:, :2], axis=0).max() < _IN_PLACE * size_m:
        targets_m[:] = targets_m.mean(axis=0)
    targets_m[:, 2] = 0.5 * outline_m[..., 2].max()
    to_camera = camera_axes(headings_rad, view).swapaxes(1, 2)
    widest_slopes = _FILL * 0.5 * np.array(size_px) / _focal_px(size_px)

    def least_distance_m(lower_by_m: float) -> float:
        seen_m = (outline_m - targets_m[:, None] + [0.0, 0.0, lower_by_m]) @ to_camera
        return float((seen_m[..., 2:] + np.abs(seen_m[..., :2]) / widest_slopes).max())

    # Seen from above, near feet reach further down the picture than the head does up it.
    lower_by_m = min(np.linspace(0.0, 0.4, 9) * targets_m[0, 2], key=least_distance_m)
    lowered_m = ground_m + targets_m - [0.0, 0.0, lower_by_m]
    return CameraPath(view, size_px, headings_rad, lowered_m, least_distance_m(lower_by_m))


def _focal_px(size_px: tuple[int, int]) -> float:
    return 0.5 * min(size_px) / math.tan(0.5 * _FIELD_OF_VIEW_RAD)
