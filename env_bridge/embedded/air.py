"""A ball's flight through still air. Vectors are [n, 3], in the world's axes.

The drag is Goff and Carré's (2010) for a football. The lift is our own simple fit to published
free kicks. The spin does not die away in flight.
"""

import numpy as np

from animation.geometry.quaternions import Array
from animation.handling.ball import FreeBall
from env_bridge.embedded.bounces import GRAVITY, Flight, cross, length

AIR_KG_M3 = 1.2
MOST_LIFT = 0.3
_CRISIS_M_S, _CRISIS_WIDTH_M_S = 12.19, 1.309  # where the wake narrows, and the drag falls
_LEAST_SPIN_RATIO = 0.05  # that changes the drag
_TINY = 1e-12


def air_m_s2(ball: FreeBall, velocity: Array, spin: Array) -> Array:
    """The acceleration by drag and the Magnus force."""
    if not ball.feels_air:
        return np.zeros_like(velocity)
    speed_m_s, spin_rad_s = length(velocity) + _TINY, length(spin) + _TINY
    spin_ratio = ball.radius_m * spin_rad_s / speed_m_s
    # As 0.346 / (1 + exp(x)), which would overflow.
    drag = 0.328 - 0.173 * np.tanh((speed_m_s - _CRISIS_M_S) / (2 * _CRISIS_WIDTH_M_S))
    spins_fast = (speed_m_s > _CRISIS_M_S) & (spin_ratio > _LEAST_SPIN_RATIO)
    drag = ball.drag * np.where(spins_fast, 0.4127 * spin_ratio**0.3056, drag)
    lift_s = ball.lift * np.minimum(spin_ratio, MOST_LIFT) / spin_rad_s
    per_s = AIR_KG_M3 * np.pi * ball.radius_m**2 / (2 * ball.mass_kg) * speed_m_s
    return per_s[:, None] * (lift_s[:, None] * cross(spin, velocity) - drag[:, None] * velocity)


def flown(ball: FreeBall, flight: Flight, time_s: Array) -> Flight:
    """`time_s` [n] later, by one step of the midpoint rule, as if there were no floor."""
    time_s, velocity = time_s[:, None], flight.velocity
    halfway = velocity + (GRAVITY + air_m_s2(ball, velocity, flight.spin)) * time_s / 2
    gained = (GRAVITY + air_m_s2(ball, halfway, flight.spin)) * time_s
    moved_m = (velocity + gained / 2) * time_s
    return Flight(flight.position_m + moved_m, velocity + gained, flight.spin.copy())


def flown_to_floor(
    ball: FreeBall, flight: Flight, time_s: Array
) -> tuple[Flight, np.ndarray, Array]:
    """As `flown`, but stopped by the floor. Also which have landed, and the time they have left."""
    end, left_s = flown(ball, flight, time_s), np.zeros(len(time_s))
    landed = (end.position_m[:, 2] < ball.radius_m) & (end.velocity[:, 2] < 0.0)
    if landed.any():
        start, whole_s = flight.only(landed), time_s[landed]
        high_m, up_m_s = (start.position_m[:, 2] - ball.radius_m).clip(0.0), start.velocity[:, 2]
        down_m_s2 = (up_m_s - end.velocity[landed, 2]) / whole_s.clip(_TINY)
        met_m_s = np.sqrt((up_m_s**2 + 2 * down_m_s2 * high_m).clip(0.0))
        # One root in two forms, since at its terminal speed a ball has no acceleration.
        rising_s = (up_m_s + met_m_s) / down_m_s2.clip(_TINY)
        falling_s = 2 * high_m / (met_m_s - up_m_s).clip(_TINY)
        met_s = np.minimum(np.where(up_m_s > 0.0, rising_s, falling_s), whole_s)
        end.put(landed, flown(ball, start, met_s))
        end.position_m[landed, 2], left_s[landed] = ball.radius_m, whole_s - met_s
    return end, landed, left_s


def fly_to_landing(
    ball: FreeBall, states: Array, step_s: float = 0.02, longest_s: float = 5.0
) -> Array:
    """Paths [n, T, 6] of position and velocity, `step_s` apart, from body states [n, 13].

    Each starts at its state and ends just as it first lands, and that end then repeats. So a ball
    that is on the floor and not rising goes nowhere. T is as long as the longest flight needs.
    """
    states = np.array(states, dtype=float)
    flight = Flight(states[:, :3], states[:, 7:10], states[:, 10:13])
    flying, path = np.arange(len(states)), [np.hstack([flight.position_m, flight.velocity])]
    for _ in range(round(longest_s / step_s)):
        end, landed, _ = flown_to_floor(ball, flight.only(flying), np.full(len(flying), step_s))
        flight.put(flying, end)
        path.append(np.hstack([flight.position_m, flight.velocity]))
        if not len(flying := flying[~landed]):
            break
    return np.stack(path, axis=1)
