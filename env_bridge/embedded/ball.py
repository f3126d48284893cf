"""The free ball of every simulation.

MuJoCo's soft contacts carry it in the hands and at rest, but cannot bounce it at these rates. So
where a substep has taken it into a surface, it is put where the bounce would have left it, before
MuJoCo sees a contact.
"""

from collections.abc import Callable

import mujoco
import numpy as np
from mujoco.batch import Batch

from animation.geometry import quaternions as quat
from animation.geometry.quaternions import Array
from animation.handling.ball import FreeBall
from env_bridge.embedded.bounces import GRAVITY, SETTLING_M_S, Flight, off_the_floor, roll
from env_bridge.embedded.hoop import SimulatedHoop
from env_bridge.embedded.model import BALL_SENSORS

_KICK_M_S = 8.0  # what it may gain within a control step, from the character
_HAIR_M = 1e-6
_ON_FLOOR_M = 2e-3  # as it slides, MuJoCo's contact lifts it a little
_ROUNDING = 1e-9


class SimulatedBall:
    def __init__(
        self,
        ball: FreeBall,
        model: mujoco.MjModel,
        batch: Batch,
        name: str,
        hoop: SimulatedHoop | None = None,
    ) -> None:
        self._ball, self._hoop, self._substep_s = ball, hoop, model.opt.timestep
        joint = batch.joint(name)
        self._position_m, self._rotation = joint.qpos[:, :3], joint.qpos[:, 3:]
        self._velocity, self._own_spin = joint.qvel[:, :3], joint.qvel[:, 3:]
        sensed = [model.sensor(index).name for index in range(model.nsensor)]
        self._sensed_n = {
            column: batch.sensor(name).data
            for column, name in enumerate(BALL_SENSORS)
            if name in sensed
        }
        # From the left hand, the right hand and the rest of the body, in the last substep.
        self.force_n = np.zeros((batch.nsim, 3), dtype=np.float32)
        self.strike: Array | None = None  # as `WorldState.ball_strike`

    def forget(self, rows: np.ndarray) -> None:
        """What last touched it."""
        self.force_n[rows] = 0.0

    def placed(self, rows: np.ndarray) -> None:
        """One that is placed in mid bounce must start clear of MuJoCo's floor."""
        self.forget(rows)
        fast = rows[np.abs(self._velocity[rows, 2]) > SETTLING_M_S]
        self._position_m[fast, 2] = self._position_m[fast, 2].clip(self._ball.radius_m + _HAIR_M)

    def step(self, substeps: int, advance: Callable[[np.ndarray, int, bool], None]) -> None:
        """One control step, by `advance(rows, substeps, whether to pose the bodies after)`."""
        step_s = substeps * self._substep_s
        gap_m, up_m_s = self._position_m[:, 2] - self._ball.radius_m, self._velocity[:, 2]
        is_calm = np.abs(up_m_s) < SETTLING_M_S
        self._roll(np.flatnonzero(is_calm & (gap_m < _ON_FLOOR_M)), step_s)
        may_bounce = (gap_m < (_KICK_M_S - up_m_s) * step_s) & ~(is_calm & (gap_m < 0.0))
        by_hoop = self._is_by_hoop(step_s)
        may_bounce |= by_hoop
        far, near = np.flatnonzero(~may_bounce), np.flatnonzero(may_bounce)
        if len(far):
            before = self._velocity[far]
            advance(far, substeps, True)
            self._keep_to_parabola(far, before, substeps)
        for left in reversed(range(substeps if len(near) else 0)):
            from_m, before = self._position_m[near], self._velocity[near]
            advance(near, 1, left == 0)
            self._keep_to_parabola(near, before, 1)
            self._meet_floor(near, from_m, before)
            if (among := by_hoop[near]).any():
                self._meet_hoop(near[among], from_m[among])
        self._sense()

    def _keep_to_parabola(self, rows: np.ndarray, before: Array, substeps: int) -> None:
        """MuJoCo moves it at each substep's last velocity, so in free flight it falls too far."""
        gained = GRAVITY * self._substep_s * substeps
        is_free = np.abs(self._velocity[rows] - before - gained).max(axis=1) < _ROUNDING
        self._position_m[rows[is_free]] -= gained * self._substep_s / 2

    def _meet_floor(self, rows: np.ndarray, from_m: Array, before: Array) -> None:
        radius_m = self._ball.radius_m
        sank = (from_m[:, 2] >= radius_m) & (self._position_m[rows, 2] < radius_m)
        # Falling before the substep too, or a ball that is pressed down would chatter.
        rows = rows[sank & (np.maximum(before[:, 2], self._velocity[rows, 2]) < -SETTLING_M_S)]
        if len(rows):
            self._set(rows, off_the_floor(self._ball, self._flight(rows)))

    def _is_by_hoop(self, step_s: float) -> np.ndarray:
        if self._hoop is None:
            return np.zeros(len(self._position_m), bool)
        most_m_s = np.sqrt(np.einsum("ni,ni->n", self._velocity, self._velocity)) + _KICK_M_S
        return self._hoop.is_within(self._ball.radius_m + most_m_s * step_s, self._position_m)

    def _meet_hoop(self, rows: np.ndarray, from_m: Array) -> None:
        """The substep is flown again, with any push that MuJoCo gave as if at its start."""
        assert self._hoop
        ball, flight, whole_s = self._ball, self._flight(rows), np.full(len(rows), self._substep_s)
        flight = Flight(from_m, flight.velocity - GRAVITY * self._substep_s, flight.spin)
        meeting_s = self._hoop.meeting_s(ball, rows, flight, whole_s)
        if (meets := np.isfinite(meeting_s)).any():
            met, left_s = flight.only(meets).after(meeting_s[meets]), (whole_s - meeting_s)[meets]
            self._set(rows[meets], self._hoop.flown(ball, rows[meets], met, left_s))

    def _roll(self, rows: np.ndarray, step_s: float) -> None:
        if not len(rows):
            return
        now = self._flight(rows)
        roll(self._ball, now, step_s)
        self._set(rows, now)

    def _sense(self) -> None:
        force_n = np.zeros((3, *self.force_n.shape))
        for column, sensed_n in self._sensed_n.items():
            force_n[column] = sensed_n
        force_n[2] -= force_n[0] + force_n[1]  # the last sensor has the whole body
        size_n = np.sqrt(np.einsum("cni,cni->nc", force_n, force_n))
        self.force_n[:] = np.where(size_n > _ROUNDING, size_n, 0.0)

    def _flight(self, rows: np.ndarray) -> Flight:
        spin = quat.rotate(self._rotation[rows], self._own_spin[rows])
        return Flight(self._position_m[rows], self._velocity[rows], spin)

    def _set(self, rows: np.ndarray, flight: Flight) -> None:
        self._position_m[rows], self._velocity[rows] = flight.position_m, flight.velocity
        self._own_spin[rows] = quat.rotate(quat.inverse(self._rotation[rows]), flight.spin)
