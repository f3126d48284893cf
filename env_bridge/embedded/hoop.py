"""The hoop of every simulation. MuJoCo knows nothing of it: only the free ball meets it."""

from dataclasses import replace

import numpy as np

from animation.characters.description import Box
from animation.geometry import quaternions as quat
from animation.geometry.quaternions import Array
from animation.handling.ball import FreeBall
from env_bridge.embedded.bounces import Flight
from env_bridge.engine import Prop

# A substep's path is tried at these shares of it: 2 cm apart at 15 m/s and 60 Hz.
_SHARES = np.linspace(0.0, 1.0, 13)
_MOST_BOUNCES = 2  # in one substep; a ball that needs more is rolling or at rest
_LIFTS = 3  # out of the rim may be into the board
_TINY = 1e-12


class SimulatedHoop:
    def __init__(self, prop: Prop, count: int) -> None:
        assert prop.hoop and isinstance(prop.shape, Box)
        hoop = self._hoop = prop.hoop
        self._board_m, self._half_m = np.array(prop.shape.centre_m), np.array(prop.shape.size_m) / 2
        self._restitution = np.array([hoop.rim_restitution, hoop.board_restitution])
        corner_m = float(np.linalg.norm(np.abs(self._board_m) + self._half_m))
        self._reach_m = max(corner_m, hoop.ring_radius_m + hoop.bar_radius_m)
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
        return flight.bounced(ball, normal, self._restitution[part], self._hoop.friction)

    def _lifted_out(self, ball: FreeBall, rows: np.ndarray, flight: Flight) -> Flight:
        distance_m, normal, _ = self._contact(rows, flight.position_m)
        normal *= (distance_m < ball.radius_m)[:, None]
        flight = flight.bounced(ball, normal, 0.0, self._hoop.friction)
        lift_m = (ball.radius_m - distance_m).clip(0.0)[:, None] * normal
        return replace(flight, position_m=flight.position_m + lift_m)

    def _contact(self, rows: np.ndarray, points_m: Array) -> tuple[Array, Array, np.ndarray]:
        """As `_nearest`, but with the surface's normal [n, 3] in the world's axes."""
        distance_m, away_m, part = self._nearest(rows, points_m)
        return distance_m, quat.unit(quat.rotate(self.poses[rows, 3:], away_m)), part

    def _nearest(self, rows: np.ndarray, points_m: Array) -> tuple[Array, Array, np.ndarray]:
        """For points [..., n, 3]: their distance from it, the way out in its own axes, and
        whether the rim (0) or the board (1) is nearest.
        """
        poses, hoop = self.poses[rows], self._hoop
        own_m = quat.rotate(quat.inverse(poses[:, 3:]), points_m - poses[:, :3])
        off_rim_m, off_board_m = own_m.copy(), own_m - self._board_m
        off_axis_m = np.hypot(own_m[..., :1], own_m[..., 1:2]).clip(_TINY)
        off_rim_m[..., :2] *= 1.0 - hoop.ring_radius_m / off_axis_m
        off_board_m -= off_board_m.clip(-self._half_m, self._half_m)
        across_m = off_axis_m[..., 0] - hoop.ring_radius_m
        rim_m = np.hypot(across_m, own_m[..., 2]) - hoop.bar_radius_m
        board_m = np.linalg.norm(off_board_m, axis=-1)
        is_board = board_m < rim_m
        away_m = np.where(is_board[..., None], off_board_m, off_rim_m)
        return np.minimum(rim_m, board_m), away_m, is_board.astype(np.intp)
