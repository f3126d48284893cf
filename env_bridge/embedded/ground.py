"""Keeps a terrain's blocks under each character and each loose prop."""

import mujoco
import numpy as np
from mujoco.batch import Batch

from animation.characters.description import Box, Capsule, Character, Shape
from animation.geometry.quaternions import Array
from env_bridge.embedded.block_pool import BlockPool, BlockTable
from env_bridge.embedded.model import body_name, prop_name
from env_bridge.engine import Prop
from env_bridge.terrain.terrain import Terrain

# How fast a limb may move beside its root, and the speeds that the pools have room for.
_LIMB_M_S, _ROOT_M_S, _PROP_M_S = 10.0, 5.0, 15.0
# What a prop may gain within a step, from a kick.
_KICK_M_S = 10.0
# A prop that has fallen this far below all ground is held there, or its speed would grow for ever.
_ABYSS_M = 100.0


class Ground:
    """Build the model with `pool_sizes`, then `attach` its batch."""

    def __init__(
        self, terrain: Terrain, character: Character, props: tuple[Prop, ...], control_hz: int
    ) -> None:
        self._table, self._step_s = BlockTable(terrain), 1.0 / control_hz
        self._body_count, self._reach_m = len(character.bodies), _reach_m(character)
        self._loose = {
            prop_name(index): _radius_m(prop.shape)
            for index, prop in enumerate(props)
            if prop.mass_kg is not None
        }
        reaches_m = [self._reach_m + (_LIMB_M_S + _ROOT_M_S) * self._step_s]
        reaches_m += [radius_m + _PROP_M_S * self._step_s for radius_m in self._loose.values()]
        # For the character, and then for each loose prop.
        self.pool_sizes = tuple(self._table.most_within(2 * reach_m) for reach_m in reaches_m)

    def attach(self, model: mujoco.MjModel, batch: Batch) -> None:
        self.courses = np.zeros(batch.nsim, dtype=np.int64)
        ends = np.cumsum(self.pool_sizes).tolist()
        self._pool, *self._prop_pools = (
            BlockPool(self._table, batch, slice(end - size, end))
            for end, size in zip(ends, self.pool_sizes, strict=True)
        )
        self._qpos, self._qvel, self._centres = map(batch.bind, ("qpos", "qvel", "xipos"))
        self._joints = [model.joint(name) for name in self._loose]
        self._bodies = np.array([model.body(body_name(b)).id for b in range(self._body_count)])
        owner = model.geom_bodyid
        radii_m = np.zeros(model.nbody)  # about each body's centre of mass
        off_centre_m = np.linalg.norm(model.geom_pos - model.body_ipos[owner], axis=1)
        np.maximum.at(radii_m, owner, off_centre_m + model.geom_rbound)
        self._radii_m = radii_m[self._bodies, None, None]

    def lay_around_roots(self, rows: np.ndarray) -> None:
        """Ground for characters in any pose, when only their roots are known."""
        root_m = self._qpos[rows, :3]
        self._pool.fill(rows, self.courses[rows], root_m - self._reach_m, root_m + self._reach_m)

    def lay_for_step(self) -> None:
        """Ground wherever a body or a prop can get to within one control step."""
        rows, centres_m = np.arange(len(self.courses)), self._centres.swapaxes(0, 1)[self._bodies]
        low_m, high_m = (centres_m - self._radii_m).min(0), (centres_m + self._radii_m).max(0)
        back_m, on_m = self._travel_m(self._qvel[:, :3], _LIMB_M_S)
        self._pool.fill(rows, self.courses, low_m + back_m, high_m + on_m)
        props = zip(self._prop_pools, self._joints, self._loose.values(), strict=True)
        for pool, joint, radius_m in props:
            at_m = self._qpos[:, joint.qposadr[0] :][:, :3]
            velocity = self._qvel[:, joint.dofadr[0] :][:, :3]
            velocity[at_m[:, 2] < self._table.lowest_m - _ABYSS_M] = 0.0
            back_m, on_m = self._travel_m(velocity, _KICK_M_S)
            pool.fill(rows, self.courses, at_m - radius_m + back_m, at_m + radius_m + on_m)

    def _travel_m(self, velocity: Array, spare_m_s: float) -> tuple[Array, Array]:
        back, on = np.minimum(velocity, 0.0) - spare_m_s, np.maximum(velocity, 0.0) + spare_m_s
        return back * self._step_s, on * self._step_s


def _radius_m(shape: Shape) -> float:
    """Of a sphere around it, about its body's origin."""
    if isinstance(shape, Capsule):
        return float(np.linalg.norm([shape.from_m, shape.to_m], axis=1).max()) + shape.radius_m
    own_m = np.linalg.norm(shape.size_m) / 2 if isinstance(shape, Box) else shape.radius_m
    return float(np.linalg.norm(shape.centre_m) + own_m)


def _reach_m(character: Character) -> float:
    """No part of it is ever further from its root."""
    chain_m: dict[str, float] = {}
    for body in character.bodies:
        own_m = float(np.linalg.norm(body.position_m))
        chain_m[body.name] = chain_m[body.parent] + own_m if body.parent else 0.0
    return max(chain_m[b.name] + _radius_m(shape) for b in character.bodies for shape in b.shapes)
