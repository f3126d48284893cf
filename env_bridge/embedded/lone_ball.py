"""A ball that touches nothing but the air and the floor: it flies, bounces, skids and rolls."""

import numpy as np

from animation.geometry.quaternions import Array
from animation.handling.ball import FreeBall
from env_bridge.embedded.air import air_m_s2, flown_to_floor
from env_bridge.embedded.bounces import GRAVITY, SETTLING_M_S, UP, Flight, roll

_ON_FLOOR_M = 1e-4


def move_alone(ball: FreeBall, flight: Flight, rows: np.ndarray, time_s: Array) -> None:
    """Moves `rows` [n] of `flight` on by `time_s` [n]."""
    while len(rows):
        is_down = flight.position_m[rows, 2] < ball.radius_m + _ON_FLOOR_M
        is_down &= np.abs(flight.velocity[rows, 2]) < SETTLING_M_S
        stirs = is_down & (flight.velocity[rows].any(axis=1) | flight.spin[rows].any(axis=1))
        if stirs.any():
            flight.put(rows[stirs], _along_floor(ball, flight.only(rows[stirs]), time_s[stirs]))
        if is_down.all():
            return
        rows = rows[~is_down]
        end, landed, left_s = flown_to_floor(ball, flight.only(rows), time_s[~is_down])
        flight.put(rows, end)
        rows, time_s = rows[landed], left_s[landed]
        if len(rows):
            flight.put(rows, floor_bounce(ball, end.only(landed), ball.restitution))


def floor_bounce(ball: FreeBall, flight: Flight, restitution: float) -> Flight:
    return flight.bounced(ball, np.tile(UP, (len(flight.spin), 1)), restitution, ball.friction)


def _along_floor(ball: FreeBall, start: Flight, time_s: Array) -> Flight:
    """Friction gets the push that bears its weight, so it skids until it rolls."""
    start.velocity[:, 2] = 0.0
    gained = (GRAVITY + air_m_s2(ball, start.velocity, start.spin)) * time_s[:, None]
    end = floor_bounce(ball, Flight(start.position_m, start.velocity + gained, start.spin), 0.0)
    roll(ball, end, time_s)
    end.velocity[:, 2] = 0.0
    end.position_m += (start.velocity + end.velocity) * time_s[:, None] / 2
    end.position_m[:, 2] = ball.radius_m
    return end
