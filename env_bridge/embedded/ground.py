"""Keeps a terrain's blocks under each character and each loose prop."""

import mujoco
import numpy as np
from mujoco.batch import Batch

from animation.characters.description import Box, Capsule, Character, Shape
from animation.geometry.quaternions import Array
from env_bridge.embedded.block_pool import BlockPool, BlockTable
from env_bridge.embedded.loose_prop import LooseProp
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
        self._terrain, self._table, self._step_s = terrain, BlockTable(terrain), 1.0 / control_hz
        self._body_count, self._reach_m = len(character.bodies), _reach_m(character)
        self._loose = {
            index: _radius_m(prop.shape)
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
        self._props = {
            index: LooseProp(model, batch, prop_name(index), radius_m)
            for index, radius_m in self._loose.items()
        }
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
        swept = [self._swept(low_m, high_m, self._qvel[:, :3], _LIMB_M_S)]
        self._pool.fill(rows, self.courses, *swept[0])

        for prop in self._props.values():
            prop.dig_out(self._terrain, self.courses, self._step_s)
            at_m, radius_m = prop.position_m, prop.radius_m
            swept.append(self._swept(at_m - radius_m, at_m + radius_m, prop.velocity, _KICK_M_S))
        pools = zip(self._props.values(), self._prop_pools, strict=True)
        for own, (prop, pool) in enumerate(pools, start=1):
            at_m, radius_m = prop.position_m, prop.radius_m
            near = [
                ((low_m < at_m + radius_m) & (at_m - radius_m < high_m)).all(axis=1)
                for low_m, high_m in swept[:own] + swept[own + 1 :]
            ]
            lost = at_m[:, 2] < self._table.lowest_m - _ABYSS_M
            held = prop.rest(~np.any(near, axis=0), lost, self._step_s)
            pool.empty(rows[held])
            pool.fill(rows[~held], self.courses[~held], *(side[~held] for side in swept[own]))

    def wake(self, rows: np.ndarray, prop: int) -> None:
        self._props[prop].timers_s[rows] = 0.0

    def stored_arrays(self) -> dict[str, np.ndarray]:
        timers = {f"{prop_name(k)}_timers": prop.timers_s for k, prop in self._props.items()}
        return {"courses": self.courses} | timers

    def _swept(
        self, low_m: Array, high_m: Array, velocity: Array, spare_m_s: float
    ) -> tuple[Array, Array]:
        """The corners [N, 3] of a box, grown by how far its contents may move in a step."""
        back, on = np.minimum(velocity, 0.0) - spare_m_s, np.maximum(velocity, 0.0) + spare_m_s
        return low_m + back * self._step_s, high_m + on * self._step_s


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
