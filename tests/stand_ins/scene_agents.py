"""The agents of the stand-in scenes, written as Unity's `Agent` subclasses are."""

import math
import random

TICK_S = 0.02


class Agent:
    """A subclass has `begin`, `observe` and `act`, which returns true to end the episode."""

    name = ""
    continuous, branches = 0, ()
    decision_period, max_ticks = 1, 0
    comes_and_goes = False  # is destroyed with its episode, and another is spawned later

    def __init__(self, dice: random.Random, parameter, report) -> None:
        self.dice, self.parameter, self.report = dice, parameter, report
        self.reward = 0.0

    def forbidden(self):
        return ()


class Ball(Agent):
    """Tilts a 5 m platform to keep a ball on it. A whole episode of 10 s earns 10."""

    name, continuous, decision_period, max_ticks = "Ball", 2, 5, 500
    _TURN_RAD, _MOST_TILT_RAD, _HALF_WIDTH_M = math.radians(2.0), 0.5, 2.5
    _ROLLING_GRAVITY_M_S2 = 9.81 * 5 / 7

    def begin(self):
        self.tilt = [math.radians(self.dice.uniform(-10, 10)) for _ in range(2)]
        self.place = [self.dice.uniform(-1.5, 1.5) for _ in range(2)]
        self.speed = [0.0, 0.0]

    def observe(self):
        (x, z), (x_speed, z_speed) = self.place, self.speed
        slopes = [math.tan(tilt) for tilt in self.tilt]
        y, y_speed = 0.5 - x * slopes[0] - z * slopes[1], -x_speed * slopes[0] - z_speed * slopes[1]
        rotation = [math.sin(tilt / 2) for tilt in self.tilt]
        return {"VectorSensor_size8": [*rotation, x, y, z, x_speed, y_speed, z_speed]}

    def act(self, continuous, discrete):
        for axis, turn in enumerate(continuous):
            tilt = self.tilt[axis] + self._TURN_RAD * turn
            self.tilt[axis] = max(-self._MOST_TILT_RAD, min(self._MOST_TILT_RAD, tilt))
            self.speed[axis] += TICK_S * self._ROLLING_GRAVITY_M_S2 * math.sin(self.tilt[axis])
            self.place[axis] += TICK_S * self.speed[axis]
        has_fallen = max(map(abs, self.place)) > self._HALF_WIDTH_M
        self.reward += -1.0 if has_fallen else 0.02
        return has_fallen


class Grid(Agent):
    """Walks a 7 x 7 board to a goal, with a branch for each axis. The edges are masked.

    The shortest way earns 0.83 on average.
    """

    name, branches, max_ticks = "Grid", (3, 3), 40
    _SIZE = 7

    def begin(self):
        cells = self.dice.sample(range(self._SIZE**2), 2)
        self.place, self.goal = (list(divmod(cell, self._SIZE)) for cell in cells)

    def observe(self):
        return {
            "place": [at / 3 - 1 for at in self.place],
            "way": [(goal - at) / 3 for goal, at in zip(self.goal, self.place, strict=True)],
        }

    def forbidden(self):
        return [not 0 <= at + move < self._SIZE for at in self.place for move in (0, -1, 1)]

    def act(self, continuous, discrete):
        for axis, choice in enumerate(discrete):
            self.place[axis] += (0, -1, 1)[choice]
            assert 0 <= self.place[axis] < self._SIZE, "a forbidden action was chosen"
        self.reward += 0.95 if self.place == self.goal else -0.05
        return self.place == self.goal


class Aim(Agent):
    """Has one decision: to repeat a number, and to name its sign. At best that earns 1."""

    name, continuous, branches, comes_and_goes = "Aim", 2, (2, 3), True

    def begin(self):
        self.wanted = self.dice.uniform(-0.8, 0.8)

    def observe(self):
        return {"VectorSensor_size8": [self.wanted] + [0.0] * 7}

    def act(self, continuous, discrete):
        miss, is_right = abs(continuous[0] - self.wanted), discrete[0] == (self.wanted > 0)
        self.reward += self.parameter("prize", 1.0) * (0.5 + 0.5 * is_right - miss)
        self.report("Aim/Miss", miss)
        return True


KINDS = {kind.name: kind for kind in (Ball, Grid, Aim)}
