"""The shapes that a free ball can meet, other than the floor: the character's, and the props'."""

from dataclasses import dataclass

import mujoco
import numpy as np

from animation.geometry.quaternions import Array
from env_bridge.embedded.bounces import cross, length

_TINY = 1e-12


@dataclass(frozen=True)
class Obstacles:
    """G geoms. Each is a box, a rod or a point, padded all round."""

    geoms: np.ndarray
    bodies: np.ndarray
    roots: np.ndarray
    half_m: Array  # [G, 3]
    padding_m: Array  # with the ball's radius

    @classmethod
    def of(cls, model: mujoco.MjModel, ball_geom: int) -> "Obstacles":
        own = int(model.geom_bodyid[ball_geom])
        pairs = [divmod(int(signature), 2**16) for signature in model.exclude_signature]
        passed = [body for pair in pairs if own in pair for body in pair]
        geoms = np.flatnonzero(~np.isin(model.geom_bodyid, [0, own, *passed]))
        bodies, size_m = model.geom_bodyid[geoms], model.geom_size[geoms]
        is_box = model.geom_type[geoms] == mujoco.mjtGeom.mjGEOM_BOX.value
        is_rod = model.geom_type[geoms] == mujoco.mjtGeom.mjGEOM_CAPSULE.value
        half_m = size_m * is_box[:, None]
        half_m[is_rod, 2] = size_m[is_rod, 1]
        padding_m = size_m[:, 0] * ~is_box + model.geom_size[ball_geom, 0]
        return cls(geoms, bodies, model.body_rootid[bodies], half_m, padding_m)

    def only(self, which: np.ndarray) -> "Obstacles":
        return Obstacles(*(column[which] for column in vars(self).values()))

    def seen_m(self, geom_xpos: Array, geom_xmat: Array, centre_m: Array) -> Array:
        """[..., G, 3]: the ball's centre [..., 3] in each one's frame, from all geoms' poses."""
        offset_m = centre_m[..., None, :] - geom_xpos.take(self.geoms, axis=-2)
        return np.einsum("...ji,...j->...i", self.axes(geom_xmat), offset_m)

    def axes(self, geom_xmat: Array) -> Array:
        """[..., G, 3, 3]."""
        return geom_xmat.take(self.geoms, axis=-2).reshape(*geom_xmat.shape[:-2], -1, 3, 3)

    def gaps(self, seen_m: Array) -> tuple[Array, Array]:
        """To the ball's surface [..., G], and the way to it [..., G, 3] in each one's axes."""
        away_m = seen_m - np.minimum(np.maximum(seen_m, -self.half_m), self.half_m)
        distance_m = length(away_m)
        return distance_m - self.padding_m, away_m / (distance_m[..., None] + _TINY)

    def velocities(self, cvel: Array, subtree_com: Array, point_m: Array) -> Array:
        """[..., G, 3] of a point [..., 3], were it fixed to each."""
        moving = cvel.take(self.bodies, axis=-2)
        arm_m = point_m[..., None, :] - subtree_com.take(self.roots, axis=-2)
        return moving[..., 3:] + cross(moving[..., :3], arm_m)
