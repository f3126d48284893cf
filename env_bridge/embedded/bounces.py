"""A ball's flight and its bounces, in closed form. Vectors are [n, 3], in the world's axes."""

from dataclasses import dataclass

import numpy as np

from animation.characters.mass import GRAVITY_M_S2
from animation.geometry.quaternions import Array
from animation.handling.ball import FreeBall

GRAVITY = np.array([0.0, 0.0, -GRAVITY_M_S2])
SETTLING_M_S = 0.3  # a ball that meets a surface more slowly does not bounce
UP = np.array([0.0, 0.0, 1.0])
_TWIRL_RAD_S2 = 6.0  # how fast a spin about the vertical dies away on the floor
_NEXT, _LAST = np.array([1, 2, 0]), np.array([2, 0, 1])


def cross(a: Array, b: Array) -> Array:
    """Of [..., 3]. On a few vectors, several times as fast as NumPy's."""
    return a.take(_NEXT, -1) * b.take(_LAST, -1) - a.take(_LAST, -1) * b.take(_NEXT, -1)


def length(vector: Array) -> Array:
    return np.sqrt(np.einsum("...i,...i->...", vector, vector))


@dataclass
class Flight:
    position_m: Array
    velocity: Array
    spin: Array

    def only(self, which: np.ndarray | slice) -> "Flight":
        return Flight(self.position_m[which], self.velocity[which], self.spin[which])

    def put(self, which: np.ndarray | slice, part: "Flight") -> None:
        self.position_m[which], self.velocity[which] = part.position_m, part.velocity
        self.spin[which] = part.spin

    def energy_j_kg(self, ball: FreeBall) -> Array:
        spinning = ball.inertia_share * np.square(ball.radius_m * self.spin)
        return (np.square(self.velocity) + spinning).sum(axis=1) / 2 - self.position_m @ GRAVITY

    def after(self, time_s: Array) -> "Flight":
        """In free flight, `time_s` [..., n] later, or earlier if that is negative."""
        gained = GRAVITY * time_s[..., None]
        moved_m = (self.velocity + gained / 2) * time_s[..., None]
        return Flight(self.position_m + moved_m, self.velocity + gained, self.spin)

    def bounced(
        self, ball: FreeBall, normal: Array, restitution: Array | float, friction: Array | float
    ) -> "Flight":
        """Just after it meets a fixed surface. Friction at most stops the point of contact."""
        along_m_s = np.einsum("ni,ni->n", self.velocity, normal)
        push_m_s = (1.0 + restitution) * np.maximum(-along_m_s, 0.0)
        slip = self.velocity - along_m_s[:, None] * normal
        slip += ball.radius_m * cross(normal, self.spin)
        slip_m_s = np.linalg.norm(slip, axis=1).clip(1e-12)
        to_grip = ball.inertia_share / (1.0 + ball.inertia_share)
        rub = -slip * np.minimum(to_grip, friction * push_m_s / slip_m_s)[:, None]
        spin = self.spin + cross(rub, normal) / (ball.inertia_share * ball.radius_m)
        return Flight(self.position_m, self.velocity + push_m_s[:, None] * normal + rub, spin)


def roll(ball: FreeBall, now: Flight, time_s: Array | float) -> None:
    """Takes off its speed and its spin what rolling for `time_s` costs."""
    speed_m_s = np.maximum(np.hypot(*now.velocity.T[:2]), ball.radius_m * np.hypot(*now.spin.T[:2]))
    kept = 1.0 - np.minimum(ball.rolling_m_s2 * time_s / speed_m_s.clip(1e-9), 1.0)
    now.velocity[:, :2] *= kept[:, None]
    now.spin[:, :2] *= kept[:, None]
    now.spin[:, 2] -= now.spin[:, 2].clip(-_TWIRL_RAD_S2 * time_s, _TWIRL_RAD_S2 * time_s)


def off_the_floor(ball: FreeBall, sunk: Flight) -> Flight:
    """Where a ball that has flown down into the floor would be, had it bounced."""
    depth_m, down_m_s = ball.radius_m - sunk.position_m[:, 2], -sunk.velocity[:, 2]
    met_m_s = np.sqrt(np.maximum(down_m_s**2 - 2 * GRAVITY_M_S2 * depth_m, 0.0))
    since_s = (down_m_s - met_m_s) / GRAVITY_M_S2
    normal = np.tile(UP, (len(since_s), 1))
    met = sunk.after(-since_s).bounced(ball, normal, ball.restitution, ball.friction)
    return met.after(since_s)
