"""What the Unity package and the Unreal plugin do with a setup, written from the protocol page."""

import math
from dataclasses import dataclass

import numpy as np

from animation.characters.description import Box, Sphere
from animation.geometry import quaternions as quat
from animation.handling.ball import FreeBall
from env_bridge.engine import Hoop, Prop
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
        self._physics = Physics(engine, ragdoll, self._origins, _props(setup))
        self.action_size = self._physics.dof_count + 3
        self._placements = []
        self.markers = np.full((self.count, 3), np.nan)
        self.placed = self.placed_balls = 0

    def receive(self, kind, payload):
        """A message with a row for each of some characters, without its kind."""
        floats = {3: 13 + 2 * self._physics.dof_count, 4: 2, 5: 3, 7: 13, 8: 7}[kind]
        rows = np.frombuffer(payload, [("index", "<i4"), ("values", "<f4", floats)], offset=4)
        assert len(rows) == int.from_bytes(payload[:4], "little")
        ids, values = rows["index"], rows["values"].astype(float)
        if kind in (3, 7, 8):
            self._placements.append((kind, ids, values))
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
        columns = [np.full(self.count, self.setup["generation"]), np.arange(self.count)]
        columns += [self._states(bodies, self._centres), on_ground]
        if "free_ball" in self.setup:
            ball, force_n = self._physics.read_ball()
            columns += [self._states(ball, np.zeros(3)), force_n]
        return np.column_stack(columns)

    def _states(self, bodies, centres):
        velocity = bodies.centre_velocity - _swing(bodies.rotation, bodies.spin, centres)
        state = [
            self._vector.back(bodies.position - self._origins[:, None]),
            bodies.rotation[..., 3:],
            self._spin.back(bodies.rotation[..., :3]),
            self._vector.back(velocity),
            self._spin.back(bodies.spin),
        ]
        return np.concatenate(state, axis=2).reshape(self.count, -1)

    def _place(self, kind, ids, values):
        if kind == 3:
            joints = map(self._joints, np.split(values[:, 13:], 2, axis=1))
            self._physics.teleport(ids, self._body(ids, values, self._centres[0]), *joints)
            self.placed += len(ids)
        else:
            values = np.pad(values, [(0, 0), (0, 13 - values.shape[1])])
            self._physics.teleport_prop(ids, kind - 7, self._body(ids, values, np.zeros(3)))
            self.placed_balls += len(ids) * (kind == 7)

    def _body(self, ids, values, centre):
        rotation = np.c_[self._spin(values[:, 4:7]), values[:, 3]]
        spin = self._spin(values[:, 10:13])
        velocity = self._vector(values[:, 7:10]) + _swing(rotation, spin, centre)
        return Bodies(self._vector(values[:, :3]) + self._origins[ids], rotation, velocity, spin)

    def _joints(self, values):
        values, balls = values.copy(), self._physics.ball_dofs
        values[:, balls] = self._spin(values[:, balls])
        return values


def _props(setup):
    props = []
    if "free_ball" in setup:
        ball = FreeBall(**setup["free_ball"])
        shape = Sphere(radius_m=ball.radius_m)
        props.append(Prop(shape, (0, 3, ball.radius_m), ball.mass_kg, ball=ball))
    if hoop := dict(setup.get("hoop", {})):
        board = Box(centre_m=hoop.pop("board_centre_m"), size_m=hoop.pop("board_size_m"))
        props.append(Prop(board, hoop.pop("position_m"), hoop=Hoop(**hoop)))
    return tuple(props)


def _swing(rotation_xyzw, spin, centre):
    """How much faster the centre of mass moves than the body's origin."""
    return np.cross(spin, quat.rotate(np.roll(rotation_xyzw, 1, axis=-1), centre))
