"""The path nearest to a wanted one that a real ball can take, given when the hands have it."""

import numpy as np
from scipy.optimize import lsq_linear

from animation.characters.mass import GRAVITY_M_S2
from animation.geometry import quaternions as quat
from animation.geometry.quaternions import Array
from animation.handling.ball import FreeBall
from animation.handling.events import Touch, a_cycle_on
from animation.motions.motion import Motion

_EXACT = 1e4  # the weight of what must hold
# Each of these costs as much as the others, for as long as it lasts.
_ASTRAY_M, _PUSH_M_S2, _JERK_M_S3 = 0.05, 25.0, 150.0
_TAPER = 2.0
_LEAST_PUSH_M_S2 = 2.0  # with less, one hand would only seem to touch
_GRAVITY = np.array([0.0, 0.0, -GRAVITY_M_S2])


def real_path(
    motion: Motion,
    wanted_m: Array,
    firmness: Array,
    touches: list[Touch],
    bounces: list[int],
    lying: bool,
    ball: FreeBall,
) -> tuple[Array, Array]:
    """Its positions [F, 3], and the hands' push on it [F, 3] after each frame, in m/s².

    The unknowns are the first state and the pushes, and the whole path is linear in them.
    `firmness` weighs `wanted_m`, both [F, 3]. A loop begins at a bounce.
    """
    step_s, count = 1.0 / motion.fps, motion.frame_count
    pushed = [frame for touch in touches for frame in range(touch.first, touch.last)]
    column_of = {frame: 6 + 3 * index for index, frame in enumerate(pushed)}
    size = 6 + 3 * len(pushed)

    def unknown(column: int) -> Array:
        """Any quantity [3] is a matrix on the unknowns, with a last column for its constant."""
        return np.eye(3, size + 1, column)

    def constant(vector: Array) -> Array:
        return np.pad(vector[..., None], [(0, 0)] * vector.ndim + [(size, 0)])

    position, velocity, spinless = unknown(0), unknown(3), not motion.loops
    positions, gravity, start = [], constant(_GRAVITY), touches[0].first if lying else 0
    for frame in range(count):
        positions.append(position)
        if (frame and frame in bounces) or (motion.loops and frame == count - 1):
            # Friction spins the ball up, at the cost of its speed over the ground.
            kept = 1.0 / (1.0 + ball.inertia_share) if spinless else 1.0
            velocity = np.array([[kept], [kept], [-ball.restitution]]) * velocity
            spinless = False
        if start <= frame < count - 1:
            change = gravity + unknown(column_of[frame]) if frame in column_of else gravity
            position = position + step_s * velocity + 0.5 * step_s**2 * change
            velocity, spinless = velocity + step_s * change, spinless or frame in column_of

    path = np.array(positions)
    floor = constant(np.array([0.0, 0.0, ball.radius_m]))
    exact = [(path[frame] - floor)[2:] for frame in [*bounces, *[0] * lying]]
    if lying:
        exact.append(unknown(3))
    if motion.loops:
        turn = quat.to_matrix(quat.from_yaw(motion.cycle_turn_rad))
        moved = turn @ path[0] + constant(a_cycle_on(motion, np.zeros(3)))
        exact += [path[-1] - moved, velocity - turn @ unknown(3)]
    pushes = np.eye(size - 6, size + 1, 6).reshape(-1, 3, size + 1)
    follows = np.diff(pushed) == 1
    errors = [
        *(_EXACT * each for each in exact),
        (path - constant(wanted_m)) * (firmness / _ASTRAY_M)[..., None],
        (pushes + gravity) / _PUSH_M_S2,
        np.diff(pushes, axis=0)[follows] / (_JERK_M_S3 * step_s),
    ]
    if touches[-1].grip != "over" and touches[-1].last < count - 1:
        # A throw whose push dies away does not depend on the instant of release.
        errors.append(pushes[-1] / (_JERK_M_S3 * step_s * _TAPER))
    rows = np.vstack([each.reshape(-1, size + 1) for each in errors])

    low, high = np.full((2, size), [[-np.inf], [np.inf]])
    for touch in touches:
        upward = [column_of[frame] + 2 for frame in range(touch.first, touch.last)]
        if touch.grip == "over":
            high[upward] = -_LEAST_PUSH_M_S2
        elif touch.grip == "under":
            low[upward] = _LEAST_PUSH_M_S2
    # Squared up first, the problem is a fraction of the size.
    square = np.asarray(np.linalg.qr(rows, mode="r"))[:size]
    solved = lsq_linear(square[:, :-1], -square[:, -1], (low, high), method="bvls").x
    push_m_s2 = np.zeros((count, 3))
    push_m_s2[pushed] = solved[6:].reshape(-1, 3)
    position_m = path @ np.append(solved, 1.0)
    position_m[:, 2] = position_m[:, 2].clip(min=ball.radius_m)
    return position_m, push_m_s2
