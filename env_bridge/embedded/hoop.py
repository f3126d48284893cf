"""The hoop or goal of every simulation. MuJoCo knows nothing of it: only the ball meets it."""

from dataclasses import replace

import numpy as np

from animation.geometry import quaternions as quat
from animation.geometry.quaternions import Array
from animation.handling.ball import FreeBall
from animation.measures.solids import solids_from
from env_bridge.embedded.bounces import Flight
from env_bridge.engine import Barrier, Prop

# A substep's path is tried at these shares of it: 2 cm apart at 15 m/s and 60 Hz.
_SHARES = np.linspace(0.0, 1.0, 13)
_MOST_BOUNCES = 2  # in one substep; a ball that needs more is rolling or at rest
_LIFTS = 3  # out of the rim may be into the board
_FRICTION = 0.5
_TINY = 1e-12


class SimulatedHoop:
    def __init__(self, prop: Prop, count: int) -> None:
        hoop, barriers = prop.hoop, prop.barriers
        if hoop:
            barriers = (Barrier((prop.shape,), hoop.board_restitution), *barriers)
        self._hoop, self._friction = hoop, hoop.friction if hoop else _FRICTION
        self._solids = solids_from([barrier.shapes for barrier in barriers])
        self._restitution = np.array([barrier.restitution for barrier in barriers])
        self._restitution = self._restitution[self._solids.body]
        self._reach_m = float(np.linalg.norm(np.abs(self._solids.bounds_m()).max(0), axis=1).max())
        if hoop:
            self._restitution = np.append(self._restitution, hoop.rim_restitution)
            self._reach_m = max(self._reach_m, hoop.ring_radius_m + hoop.bar_radius_m)
        self.poses = np.tile([*prop.position_m, *quat.IDENTITY], (count, 1))  # [N, 7]

    def is_within(self, distance_m: Array, position_m: Array) -> np.ndarray:
        """[N]: whether it may be within `distance_m` [N] of each point [N, 3]."""
        offset_m = position_m - self.poses[:, :3]
        return np.einsum("ni,ni->n", offset_m, offset_m) < (self._reach_m + distance_m) ** 2

    def meeting_s(self, ball: FreeBall, rows: np.ndarray, flight: Flight, within_s: Array) -> Array:
        """[n]: when each ball first touches it. Infinite if not `within_s` [n]."""
        times_s = _SHARES[:, None] * within_s
        gaps_m = self._nearest(rows, flight.after(times_s).position_m)[0] - ball.radius_m
        is_in, each = gaps_m[1:] < 0.0, np.arange(len(rows))
        last_out = is_in.argmax(axis=0)
        out_m, in_m = gaps_m[last_out, each].clip(0.0), gaps_m[last_out + 1, each]
        share = (last_out + out_m / (out_m - in_m).clip(_TINY)) * _SHARES[1]
        return np.where(is_in.any(axis=0), share * within_s, np.inf)

    def flown(self, ball: FreeBall, rows: np.ndarray, flight: Flight, left_s: Array) -> Flight:
        """Where balls that touch it now are, `left_s` [n] later."""
        touches = np.ones(len(rows), bool)
        for _ in range(_MOST_BOUNCES):
            flight = self._bounced(ball, rows, flight, touches)
            meeting_s = self.meeting_s(ball, rows, flight, left_s)
            touches, flown_s = np.isfinite(meeting_s), np.minimum(meeting_s, left_s)
            flight, left_s = flight.after(flown_s), left_s - flown_s
            if not touches.any():
                return flight
        flight = self._bounced(ball, rows, flight, touches).after(left_s)
        most_j_kg = flight.energy_j_kg(ball)
        for _ in range(_LIFTS):
            flight = self._lifted_out(ball, rows, flight)
        # Its speed pays for any height that the lifts gave it for nothing.
        gained_j_kg = (flight.energy_j_kg(ball) - most_j_kg).clip(0.0)
        kept = 1.0 - 2.0 * gained_j_kg / np.square(flight.velocity).sum(axis=1).clip(_TINY)
        return replace(flight, velocity=flight.velocity * np.sqrt(kept.clip(0.0))[:, None])

    def _bounced(
        self, ball: FreeBall, rows: np.ndarray, flight: Flight, touches: np.ndarray
    ) -> Flight:
        _, normal, part = self._contact(rows, flight.position_m)
        normal *= touches[:, None]  # with no normal there is no push, and so no friction
        return flight.bounced(ball, normal, self._restitution[part], self._friction)

    def _lifted_out(self, ball: FreeBall, rows: np.ndarray, flight: Flight) -> Flight:
        distance_m, normal, _ = self._contact(rows, flight.position_m)
        normal *= (distance_m < ball.radius_m)[:, None]
        flight = flight.bounced(ball, normal, 0.0, self._friction)
        lift_m = (ball.radius_m - distance_m).clip(0.0)[:, None] * normal
        return replace(flight, position_m=flight.position_m + lift_m)

    def _contact(self, rows: np.ndarray, points_m: Array) -> tuple[Array, Array, np.ndarray]:
        """As `_nearest`, but with the surface's normal [n, 3] in the world's axes."""
        distance_m, away_m, part = self._nearest(rows, points_m)
        return distance_m, quat.unit(quat.rotate(self.poses[rows, 3:], away_m)), part

    def _nearest(self, rows: np.ndarray, points_m: Array) -> tuple[Array, Array, np.ndarray]:
        """For points [..., n, 3]: their distance from it, the way out in its own axes, and
        which of its solids is nearest. A rim comes after them all.
        """
        poses, solids = self.poses[rows], self._solids
        own_m = quat.rotate(quat.inverse(poses[:, 3:]), points_m - poses[:, :3])[..., None, :]
        away_m = np.einsum("sij,...sj->...si", solids.axes, own_m - solids.centre_m)
        away_m -= away_m.clip(-solids.half_size_m, solids.half_size_m)
        away_m, padding_m = np.einsum("sij,...si->...sj", solids.axes, away_m), solids.radius_m
        if hoop := self._hoop:
            off_axis_m = np.hypot(own_m[..., :1], own_m[..., 1:2]).clip(_TINY)
            off_rim_m = own_m - own_m * [1.0, 1.0, 0.0] * (hoop.ring_radius_m / off_axis_m)
            # On its axis, every point of the rim is as near as any other.
            off_rim_m[..., :1] -= hoop.ring_radius_m * (off_axis_m == _TINY)
            away_m = np.concatenate([away_m, off_rim_m], axis=-2)
            padding_m = np.append(padding_m, hoop.bar_radius_m)
        distance_m = np.linalg.norm(away_m, axis=-1) - padding_m
        part = distance_m.argmin(axis=-1)
        away_m = np.take_along_axis(away_m, part[..., None, None], axis=-2)[..., 0, :]
        return distance_m.min(axis=-1), away_m, part
