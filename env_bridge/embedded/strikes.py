"""A ball's bounces off the character, as impulses on both, each at its moment within a substep.

Through a substep MuJoCo moves the character at the velocity that it ends with. So the substep can
be replayed without forces, from one bounce to the next.
"""

import mujoco
import numpy as np

from animation.geometry.quaternions import Array
from animation.handling.ball import FreeBall
from env_bridge.embedded.bounces import GRAVITY, SETTLING_M_S, Flight, cross, length
from env_bridge.embedded.lone_ball import floor_bounce
from env_bridge.embedded.obstacles import Obstacles

SKIN_M = 3e-4  # it bounces this far out, so that MuJoCo finds no overlap to push on
_NEAR_ENOUGH_M = 2e-4
_MOST_TRIES = 40  # a ball that is trodden on could bounce for ever
# MuJoCo's contact throws a fast skidding ball off, so a fast graze is a bounce too.
_SKIDDING_M_S, _GRAZING_M_S = 1.0, 0.02
_EYE = np.eye(3)


def is_brisk(closing_m_s: Array, passing_m_s: Array) -> np.ndarray:
    """Whether a meeting is a bounce, from its speed along the normal, and its whole speed."""
    return closing_m_s > np.where(passing_m_s > _SKIDDING_M_S, _GRAZING_M_S, SETTLING_M_S)


def impulse_n_s(
    give_per_kg: Array, closing: Array, normal: Array, restitution: float, friction: float
) -> Array:
    """[3] on the ball, by Newton's and Coulomb's laws. Friction at most stops the slip.

    An impulse takes `give_per_kg` [3, 3] times itself off the velocity `closing` [3].
    """
    along_m_s = closing @ normal
    impulse = np.linalg.solve(give_per_kg, closing + restitution * along_m_s * normal)
    push = impulse @ normal
    rub = impulse - push * normal
    if (size := np.sqrt(rub @ rub)) > friction * push and size:
        way = normal + friction / size * rub
        impulse = way * (1.0 + restitution) * along_m_s / (normal @ give_per_kg @ way)
    # On a light limb, those laws together can make energy.
    return impulse * min(1.0, 2.0 * (impulse @ closing) / (impulse @ give_per_kg @ impulse))


class Striker:
    """Replays one simulation's substep at a time."""

    def __init__(self, ball: FreeBall, model: mujoco.MjModel) -> None:
        assert ball.body_restitution is not None
        self._ball, self._restitution = ball, ball.body_restitution
        self._model, self._data = model, mujoco.MjData(model)
        self._jacobian, self._response = np.zeros((2, 3, model.nv))

    def replay(
        self, qpos: Array, qvel: Array, flight: Flight, nearby: Obstacles
    ) -> tuple[float, list[tuple[int, Array]]]:
        """From the simulation as the substep ended, and its one ball as the substep began.

        Changes the simulation to how the substep ends after all, and the ball to how it leaves its
        last bounce. Returns the time from then to the end, and each struck body of the model with
        the rest of its STRIKE_FIELDS.
        """
        model, data, ball, whole_s = self._model, self._data, self._ball, self._model.opt.timestep
        centre_m, velocity = flight.position_m[0], flight.velocity[0]
        data.qpos[:], data.qvel[:] = qpos, qvel
        mujoco.mj_integratePos(model, data.qpos, data.qvel, -whole_s)
        left_s, since_s, strikes = whole_s, 0.0, []
        for _ in range(_MOST_TRIES):
            # Newton's method on each gap. It is convex in time, so no touch is passed over.
            now_m = centre_m + since_s * velocity
            gap_m, normal, closing_m_s = self._approach(nearby, now_m, velocity)
            waits_s = gap_m / closing_m_s
            first = int(waits_s.argmin())
            wait_s, speed_m_s = waits_s[first], closing_m_s[first]
            is_floor = False
            if velocity[2] < -SETTLING_M_S:
                floor_s = (ball.radius_m - now_m[2]) / velocity[2]
                if is_floor := floor_s < wait_s:
                    wait_s, speed_m_s = floor_s, -velocity[2]
            wait_s = max(wait_s, -since_s)
            if not since_s + wait_s < left_s:
                break
            if abs(wait_s) * speed_m_s > _NEAR_ENOUGH_M:
                mujoco.mj_integratePos(model, data.qpos, data.qvel, wait_s)
                since_s += wait_s
                continue
            if centre_m[2] > ball.radius_m + SKIN_M:
                velocity += GRAVITY * since_s
            centre_m[:], left_s, since_s = now_m, left_s - since_s, 0.0
            if is_floor:
                flight.put(slice(None), floor_bounce(ball, flight, ball.restitution))
            else:
                body = int(nearby.bodies[first])
                strikes.append((body, self._strike(body, normal[first], flight)))
        if strikes:
            mujoco.mj_integratePos(model, data.qpos, data.qvel, left_s - since_s)
            qpos[:], qvel[:] = data.qpos, data.qvel
        return left_s, strikes

    def _approach(
        self, nearby: Obstacles, centre_m: Array, velocity: Array
    ) -> tuple[Array, Array, Array]:
        """Each one's gap [G], infinite unless it closes briskly, its normal [G, 3], and speed."""
        model, data = self._model, self._data
        mujoco.mj_kinematics(model, data)
        mujoco.mj_comPos(model, data)
        mujoco.mj_comVel(model, data)
        gap_m, way = nearby.gaps(nearby.seen_m(data.geom_xpos, data.geom_xmat, centre_m))
        normal = np.einsum("gij,gj->gi", nearby.axes(data.geom_xmat), way)
        passing = nearby.velocities(data.cvel, data.subtree_com, centre_m) - velocity
        closing_m_s = np.einsum("gi,gi->g", normal, passing)
        gap_m = np.where(is_brisk(closing_m_s, length(passing)), gap_m - SKIN_M, np.inf)
        return gap_m, normal, np.maximum(closing_m_s, _GRAZING_M_S)

    def _strike(self, body: int, normal: Array, flight: Flight) -> Array:
        model, data, ball = self._model, self._data, self._ball
        arm_m = -ball.radius_m * normal
        point_m = flight.position_m[0] + arm_m
        mujoco.mj_makeM(model, data)
        mujoco.mj_factorM(model, data)
        mujoco.mj_jac(model, data, self._jacobian, None, point_m, body)
        mujoco.mj_solveM(model, data, self._response, self._jacobian)
        closing = self._jacobian @ data.qvel - flight.velocity[0] - cross(flight.spin[0], arm_m)
        ball_give = (_EYE + (_EYE - normal[:, None] * normal) / ball.inertia_share) / ball.mass_kg
        give_per_kg = self._jacobian @ self._response.T + ball_give
        impulse = impulse_n_s(give_per_kg, closing, normal, self._restitution, ball.grip)
        data.qvel -= impulse @ self._response
        gained = impulse / ball.mass_kg
        flight.velocity += gained
        flight.spin += cross(arm_m, gained) / (ball.inertia_share * ball.radius_m**2)
        own_m = (point_m - data.xpos[body]) @ data.xmat[body].reshape(3, 3)
        return np.concatenate([own_m, normal, closing])
