"""What the Unity package and the Unreal plugin do with a setup, written from the protocol page."""

import math
from dataclasses import dataclass

import numpy as np

from animation.geometry import quaternions as quat
from env_bridge.ragdoll import Ragdoll
from tests.stand_ins.ragdoll_physics import Bodies, Physics


@dataclass(frozen=True)
class Swizzle:
    """From the trainer's x, y, z to an engine's."""

    order: tuple[int, int, int]
    factors: tuple[float, float, float]

    def __call__(self, vector):
        return vector[..., self.order] * self.factors

    def back(self, vector):
        return (vector / self.factors)[..., np.argsort(self.order)]


VECTORS = {
    "unity": Swizzle((1, 2, 0), (-1, 1, 1)),
    "unreal": Swizzle((0, 1, 2), (100, -100, 100)),
}
SPINS = {
    "unity": Swizzle((1, 2, 0), (1, -1, -1)),
    "unreal": Swizzle((0, 1, 2), (-1, 1, -1)),
}


class Field:
    def __init__(self, engine, setup):
        self.setup, self.count = setup, setup["count"]
        self._vector, self._spin = VECTORS[engine], SPINS[engine]
        ragdoll = Ragdoll.model_validate(setup["ragdoll"])
        self.step_s = 1.0 / ragdoll.control_hz
        row, column = np.divmod(np.arange(self.count), math.isqrt(self.count))
        self._origins = self._vector(setup["spacing_m"] * np.c_[row, column, 0 * row])
        self._centres = self._vector(np.array([inertia.centre_m for inertia in ragdoll.inertias]))
        self._physics = Physics(engine, ragdoll, self._origins)
        self.action_size = self._physics.dof_count + 3
        self._placements = []
        self.markers = np.full((self.count, 3), np.nan)
        self.placed = 0

    def receive(self, kind, payload):
        """A place, vary or markers message, without its kind."""
        floats = {3: 13 + 2 * self._physics.dof_count, 4: 2, 5: 3}[kind]
        rows = np.frombuffer(payload, [("index", "<i4"), ("values", "<f4", floats)], offset=4)
        assert len(rows) == int.from_bytes(payload[:4], "little")
        ids, values = rows["index"], rows["values"].astype(float)
        if kind == 3:
            self._placements.append((ids, values))
        elif kind == 4:
            self._physics.vary(ids, *values.T)
        else:
            self.markers[ids] = values

    def step(self, actions):
        targets_deg = np.degrees(self._joints(actions[:, :-3]))
        self._physics.simulate(targets_deg, self._vector(actions[:, -3:]))
        while self._placements:
            self._place(*self._placements.pop(0))

    def observe(self):
        bodies, on_ground = self._physics.read()
        velocity = bodies.centre_velocity - _swing(bodies.rotation, bodies.spin, self._centres)
        state = [
            self._vector.back(bodies.position - self._origins[:, None]),
            bodies.rotation[..., 3:],
            self._spin.back(bodies.rotation[..., :3]),
            self._vector.back(velocity),
            self._spin.back(bodies.spin),
        ]
        return np.c_[
            np.full(self.count, self.setup["generation"]),
            np.arange(self.count),
            np.concatenate(state, axis=2).reshape(self.count, -1),
            on_ground,
        ]

    def _place(self, ids, values):
        rotation = np.c_[self._spin(values[:, 4:7]), values[:, 3]]
        spin = self._spin(values[:, 10:13])
        velocity = self._vector(values[:, 7:10]) + _swing(rotation, spin, self._centres[0])
        root = Bodies(self._vector(values[:, :3]) + self._origins[ids], rotation, velocity, spin)
        self._physics.teleport(ids, root, *map(self._joints, np.split(values[:, 13:], 2, axis=1)))
        self.placed += len(ids)

    def _joints(self, values):
        values, balls = values.copy(), self._physics.ball_dofs
        values[:, balls] = self._spin(values[:, balls])
        return values


def _swing(rotation_xyzw, spin, centre):
    """How much faster the centre of mass moves than the body's origin."""
    return np.cross(spin, quat.rotate(np.roll(rotation_xyzw, 1, axis=-1), centre))
