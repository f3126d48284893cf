"""A ball's flight and its bounces, in closed form. Vectors are [n, 3], in the world's axes."""

from dataclasses import dataclass

import numpy as np

from animation.characters.mass import GRAVITY_M_S2
from animation.geometry.quaternions import Array
from animation.handling.ball import FreeBall

GRAVITY = np.array([0.0, 0.0, -GRAVITY_M_S2])
SETTLING_M_S = 0.3  # a ball that meets a surface more slowly does not bounce
_UP = np.array([0.0, 0.0, 1.0])


@dataclass
class Flight:
    position_m: Array
    velocity: Array
    spin: Array

    def only(self, which: np.ndarray) -> "Flight":
        return Flight(self.position_m[which], self.velocity[which], self.spin[which])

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
        slip += ball.radius_m * np.cross(normal, self.spin)
        slip_m_s = np.linalg.norm(slip, axis=1).clip(1e-12)
        to_grip = ball.inertia_share / (1.0 + ball.inertia_share)
        rub = -slip * np.minimum(to_grip, friction * push_m_s / slip_m_s)[:, None]
        spin = self.spin + np.cross(rub, normal) / (ball.inertia_share * ball.radius_m)
        return Flight(self.position_m, self.velocity + push_m_s[:, None] * normal + rub, spin)


def off_the_floor(ball: FreeBall, sunk: Flight) -> Flight:
    """Where a ball that has flown down into the floor would be, had it bounced."""
    depth_m, down_m_s = ball.radius_m - sunk.position_m[:, 2], -sunk.velocity[:, 2]
    met_m_s = np.sqrt(np.maximum(down_m_s**2 - 2 * GRAVITY_M_S2 * depth_m, 0.0))
    since_s = (down_m_s - met_m_s) / GRAVITY_M_S2
    normal = np.tile(_UP, (len(since_s), 1))
    met = sunk.after(-since_s).bounced(ball, normal, ball.restitution, ball.friction)
    return met.after(since_s)
