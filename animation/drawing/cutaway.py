"""The piece of terrain under a pose, cut out so that its profile shows."""

import numpy as np

from animation.drawing.camera import Camera
from animation.geometry.quaternions import Array
from animation.measures.solids import Solids

_TINY = 1e-9


def cut_out(
    blocks: Solids, camera: Camera, x_m: Array, y_m: Array, reach_m: float, below_m: float
) -> tuple[Array, Array]:
    """Its depth, as in `Hits`, and its normal's upward part, at `x_m` [W] and `y_m` [H]: [H, W].

    It keeps what is within `reach_m` to and from the viewer, down to `below_m` under the target.
    """
    right = camera.axes[0]
    level_axes = np.array([right, [-right[1], right[0], 0.0], [0.0, 0.0, 1.0]])
    low_m, high_m = blocks.in_frame(camera.target_m, level_axes).bounds_m()
    is_near = ((low_m[:, :2] < [x_m[-1], reach_m]) & (high_m[:, :2] > [x_m[0], -reach_m])).all(1)
    seen, (_, away, up) = blocks.in_frame(camera.target_m, camera.axes), level_axes @ camera.axes.T
    x, y = x_m.astype(np.float32), y_m.astype(np.float32)[:, None]
    front_m, back_m = ((side * reach_m - y * away[1]) / away[2] for side in (-1.0, 1.0))
    back_m = np.maximum(back_m, (-below_m - y * up[1]) / up[2])
    z_m, upward = np.full((len(y), len(x)), -np.inf), np.zeros((len(y), len(x)))
    for index in np.flatnonzero(is_near):
        rows = np.s_[np.argmax(y_m < high_m[index, 2] + reach_m * away[1]) :]
        enters_m, leaves_m, rising = front_m[rows], back_m[rows], np.zeros(1)
        for axis, half_m in zip(seen.axes[index], seen.half_size_m[index], strict=True):
            face = axis * np.copysign(1.0, axis[2])
            offset_m = x * face[0] + (y[rows] * face[1] - face @ seen.centre_m[index])
            own_m, far_m = ((side * half_m - offset_m) / max(face[2], _TINY) for side in (1, -1))
            rising = np.where(own_m < enters_m, face @ up, rising)
            enters_m, leaves_m = np.minimum(enters_m, own_m), np.maximum(leaves_m, far_m)
        nearer = enters_m > np.maximum(leaves_m, z_m[rows])
        np.copyto(z_m[rows], enters_m, where=nearer)
        np.copyto(upward[rows], rising, where=nearer)
    return z_m, upward
