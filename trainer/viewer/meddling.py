"""What a user can do to a character: shove it, drag a limb, and throw balls at it."""

import math
from dataclasses import dataclass

import numpy as np
import torch

from animation.characters.description import Sphere
from animation.characters.kinematics import Kinematics
from animation.characters.mass import GRAVITY_M_S2
from animation.geometry import quaternions as quat
from animation.geometry.quaternions import Array
from env_bridge.engine import Engine, Prop
from trainer.tasks.disturbances import PUSH_SECONDS

# Lengths are in sizes of the character, forces in its weights, and times are a person's.
_PERSON_M = 1.7
KNOCK_DOWN = 2.0
_SHOVE, _PULL_PER_SIZE, _STRONGEST_PULL = 0.35, 1.2, 0.8
_BALLS, _BALL_RADIUS, _BALL_SHARE_OF_MASS = 3, 0.075, 0.08
_THROW_DISTANCE, _FLIGHT_S, _BALL_LIFE_S = 1.6, 0.45, 6.0
_BALL_RGB = (226, 64, 72)
_STORE_M = -1000.0  # balls wait far away


@dataclass
class Force:
    character: int
    body: int
    arm_m: Array  # [3], where it acts, in the body's frame
    force_n: Array  # [3]
    seconds_left: float = math.inf
    towards_m: Array | None = None  # [3], in the character's own world: a spring's other end


class Meddling:
    """`bodies` [N, B, 13] are the engine's latest. The balls are its props from `first_ball`."""

    def __init__(self, kinematics: Kinematics, size_m: float, first_ball: int) -> None:
        mass_kg, radius_m = float(kinematics.masses_kg.sum()), _BALL_RADIUS * size_m
        self._kinematics, self._size_m, self._first_ball = kinematics, size_m, first_ball
        self._tempo = math.sqrt(size_m / _PERSON_M)  # large things happen slowly
        self.weight_n = GRAVITY_M_S2 * mass_kg
        self.shove_n = _SHOVE * self.weight_n
        self.balls = tuple(
            Prop(
                Sphere(radius_m=radius_m),
                (_STORE_M, _STORE_M + index * size_m, radius_m),
                _BALL_SHARE_OF_MASS * mass_kg,
                _BALL_RGB,
            )
            for index in range(_BALLS)
        )
        self.clear()

    def clear(self) -> None:
        self._shoves: list[Force] = []
        self.pull: Force | None = None
        self._ball_seconds_left = np.zeros(_BALLS)

    @property
    def forces(self) -> list[Force]:
        return [*self._shoves, *([self.pull] if self.pull else [])]

    def shove(
        self, character: int, body: int, arm_m: Array, way: Array, weights: float | None = None
    ) -> None:
        """With `shove_n`, unless its strength is given."""
        force_n = (weights * self.weight_n if weights else self.shove_n) * quat.unit(
            np.asarray(way)
        )
        self._shoves.append(Force(character, body, arm_m, force_n, PUSH_SECONDS * self._tempo))

    def grab(self, character: int, body: int, arm_m: Array) -> None:
        """Until `pull` is None again, it draws the body towards its own `towards_m`."""
        self.pull = Force(character, body, arm_m, np.zeros(3))

    def throw(self, engine: Engine, bodies: Array, way: Array, ground_m: float = 0.0) -> None:
        """At the first character's upper body, where that will be, along `way` over the ground."""
        state, flight_s = bodies[0], _FLIGHT_S * self._tempo
        target_m = self._kinematics.centre_of_mass(state[:, :3], state[:, 3:7])
        target_m = target_m + state[0, 7:10] * [flight_s, flight_s, 0.0]
        target_m[2] += 0.2 * (target_m[2] - ground_m)
        span_m = _THROW_DISTANCE * self._size_m * way
        start_m = target_m - span_m
        start_m[2] = max(start_m[2], ground_m + 2.0 * _BALL_RADIUS * self._size_m)
        velocity = (target_m - start_m) / flight_s + [0.0, 0.0, 0.5 * GRAVITY_M_S2 * flight_s]
        oldest = int(self._ball_seconds_left.argmin())
        self._ball_seconds_left[oldest] = _BALL_LIFE_S
        _place(engine, self._first_ball + oldest, start_m, velocity)

    def act(self, engine: Engine, bodies: Array) -> None:
        """Before each of the engine's steps."""
        step_s = 1.0 / engine.control_hz
        self._shoves = [shove for shove in self._shoves if shove.seconds_left > 1e-9]
        for force in self.forces:
            at_m = point_of(force, bodies[force.character, force.body])
            if force.towards_m is not None:
                pull = _PULL_PER_SIZE * (force.towards_m - at_m) / self._size_m
                strength = min(float(np.linalg.norm(pull)), _STRONGEST_PULL)
                force.force_n = self.weight_n * strength * quat.unit(pull)
            force_n = force.force_n * min(1.0, force.seconds_left / step_s)
            where = torch.tensor([force.character]), torch.tensor([force.body])
            engine.push(*where, torch.tensor(force_n[None]), torch.tensor(at_m[None]))
            force.seconds_left -= step_s
        left_s = self._ball_seconds_left
        for ball in np.flatnonzero((left_s > 0.0) & (left_s <= step_s)).tolist():
            _place(
                engine, self._first_ball + ball, np.array(self.balls[ball].position_m), np.zeros(3)
            )
        left_s -= step_s

    def forget(self, characters: list[int]) -> None:
        """A character that has started anew is no longer where it was pushed."""
        self._shoves = [shove for shove in self._shoves if shove.character not in characters]
        if self.pull and self.pull.character in characters:
            self.pull = None


def point_of(force: Force, pose: Array) -> Array:
    """Where it acts [3], on a body whose state starts with `pose` [7]."""
    return pose[:3] + quat.rotate(pose[3:7], force.arm_m)


def _place(engine: Engine, ball: int, position_m: Array, velocity: Array) -> None:
    state = np.concatenate([position_m, quat.IDENTITY, velocity, np.zeros(3)])
    engine.place_prop(torch.tensor([0]), ball, torch.tensor(state[None]))
