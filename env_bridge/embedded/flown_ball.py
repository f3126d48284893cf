"""A free ball that feels the air, or bounces off the character.

MuJoCo has it only while it overlaps some shape, as when it is held or nudged. Otherwise MuJoCo's
copy is put out of the way, and the ball is moved here.
"""

from collections.abc import Callable

import mujoco
import numpy as np
from mujoco.batch import Batch

from animation.geometry.quaternions import Array
from animation.handling.ball import FreeBall
from env_bridge.embedded.ball import SimulatedBall
from env_bridge.embedded.bounces import SETTLING_M_S, Flight, length
from env_bridge.embedded.hoop import SimulatedHoop
from env_bridge.embedded.lone_ball import move_alone
from env_bridge.embedded.obstacles import Obstacles
from env_bridge.embedded.strikes import Striker, is_brisk
from env_bridge.engine import STRIKE_FIELDS

_AWAY_M = (0.0, 0.0, 1e3)
_WHIP_M_S2 = 300.0  # the most that a limb is taken to speed up
_BEND_M = 3e-3  # of a limb's path in one substep, from a straight line
_NO_STRIKE = np.array([-1.0] + [0.0] * (sum(STRIKE_FIELDS.values()) - 1), dtype=np.float32)


class FlownBall(SimulatedBall):
    def __init__(
        self,
        ball: FreeBall,
        model: mujoco.MjModel,
        batch: Batch,
        name: str,
        hoop: SimulatedHoop | None,
        body_ids: np.ndarray,
    ) -> None:
        """`body_ids` [B] are the character's bodies in the model."""
        super().__init__(ball, model, batch, name, hoop)
        self._batch, self._obstacles = batch, Obstacles.of(model, model.geom(name).id)
        self._geom_xpos, self._geom_xmat = map(batch.bind, ("geom_xpos", "geom_xmat"))
        self._numbers = {int(body): number for number, body in enumerate(body_ids)}
        self._striker: Striker | None = None
        if ball.body_restitution is not None:
            self._striker, self.strike = Striker(ball, model), np.tile(_NO_STRIKE, (batch.nsim, 1))

    def forget(self, rows: np.ndarray) -> None:
        super().forget(rows)
        if self.strike is not None:
            self.strike[rows] = _NO_STRIKE

    def step(self, substeps: int, advance: Callable[[np.ndarray, int, bool], None]) -> None:
        everyone, step_s = np.arange(len(self._position_m)), substeps * self._substep_s
        self.forget(everyone)
        flight = self._flight(everyone)
        seen_m = self._obstacles.seen_m(self._geom_xpos, self._geom_xmat, flight.position_m)
        by_hoop = self._is_by_hoop(step_s)
        is_far = self._is_out_of_reach(flight, seen_m, step_s) & ~by_hoop
        far, near = np.flatnonzero(is_far), np.flatnonzero(~is_far)
        if len(far):
            self._position_m[far] = _AWAY_M
            advance(far, substeps, True)
            move_alone(self._ball, flight, far, np.full(len(far), step_s))
        seen_m = seen_m[near]
        for _ in range(substeps if len(near) else 0):
            from_m = flight.position_m[near]
            self._substep(flight, near, seen_m, advance)
            if (among := by_hoop[near]).any():
                self._set(rows := near[among], flight.only(rows))
                self._meet_hoop(rows, from_m[among])
                flight.put(rows, self._flight(rows))
            seen_m = self._seen_m(near, flight.position_m[near])
        self._set(everyone, flight)
        self._sense()

    def _is_out_of_reach(self, flight: Flight, seen_m: Array, step_s: float) -> np.ndarray:
        """[N]: whether nothing can touch it within a step."""
        obstacles, batch = self._obstacles, self._batch
        gap_m, _ = obstacles.gaps(seen_m)
        limb_m_s = length(obstacles.velocities(batch.cvel, batch.subtree_com, flight.position_m))
        most_m_s = limb_m_s + length(flight.velocity)[:, None] + _WHIP_M_S2 * step_s / 2
        return (gap_m - most_m_s * step_s).min(axis=1, initial=np.inf) > 0.0

    def _substep(
        self,
        flight: Flight,
        rows: np.ndarray,
        seen_m: Array,
        advance: Callable[[np.ndarray, int, bool], None],
    ) -> None:
        gap_m, way = self._obstacles.gaps(seen_m)
        is_clear = gap_m.min(axis=1, initial=np.inf) > 0.0
        self._position_m[rows] = _AWAY_M
        if len(held := rows[~is_clear]):
            self._set(held, flight.only(held))
        advance(rows, 1, True)
        if len(held):
            pushed = self._flight(held)
            flight.velocity[held], flight.spin[held] = pushed.velocity, pushed.spin
        left_s = np.full(len(rows), self._substep_s)
        if self._striker:
            ahead_m = flight.position_m[rows] + flight.velocity[rows] * self._substep_s
            moved_m = self._seen_m(rows, ahead_m) - seen_m
            meets, nearby = self._meetings(flight.only(rows), gap_m, way, moved_m)
            for index in np.flatnonzero(meets):
                left_s[index], is_struck = self._replay(flight, rows[index], nearby[index])
                is_clear[index] |= is_struck
        if len(held):
            pushed_on = ~is_clear
            left_m = flight.velocity[rows[pushed_on]] * left_s[pushed_on, None]
            flight.position_m[rows[pushed_on]] += left_m
        move_alone(self._ball, flight, rows[is_clear], left_s[is_clear])

    def _meetings(
        self, flight: Flight, gap_m: Array, way: Array, moved_m: Array
    ) -> tuple[np.ndarray, np.ndarray]:
        """Which balls [n] may have been struck in the substep, and what [n, G] could then matter.

        `gap_m` and `way` are from each shape as it began, and `moved_m` is as each shape saw it.
        """
        substep_s, up_m_s = self._substep_s, flight.velocity[:, 2]
        closed_m, travel_m = -np.einsum("ngi,ngi->ng", way, moved_m), length(moved_m)
        meets = (closed_m + _BEND_M > gap_m) & is_brisk(closed_m / substep_s, travel_m / substep_s)
        lands = flight.position_m[:, 2] + up_m_s * substep_s < self._ball.radius_m
        if (lands := lands & (up_m_s < -SETTLING_M_S)).any():
            meets |= lands[:, None] & (
                gap_m < travel_m + length(flight.velocity)[:, None] * substep_s
            )
        meets &= gap_m > 0.0
        reach_m = 2.0 * (travel_m * meets).max(axis=1, initial=0.0, keepdims=True) + _BEND_M
        return meets.any(axis=1), meets | (gap_m < reach_m)

    def _replay(self, flight: Flight, row: int, nearby: np.ndarray) -> tuple[float, bool]:
        """The time that its ball has left to move, and whether it was struck."""
        assert self._striker and self.strike is not None
        batch, own = self._batch, flight.only(slice(row, row + 1))
        left_s, strikes = self._striker.replay(
            batch.qpos[row], batch.qvel[row], own, self._obstacles.only(nearby)
        )
        for body, fields in strikes:
            if self.strike[row, 0] < 0 and body in self._numbers:
                self.strike[row, 0], self.strike[row, 1:] = self._numbers[body], fields
        if strikes:
            batch.forward([row], stage=mujoco.mjtStage.mjSTAGE_VEL.value)
        return left_s, bool(strikes)

    def _seen_m(self, rows: np.ndarray, centre_m: Array) -> Array:
        return self._obstacles.seen_m(self._geom_xpos[rows], self._geom_xmat[rows], centre_m)
