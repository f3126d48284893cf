"""A free kick's wall and goal, as one prop. See docs/free-kick.md."""

import numpy as np

from animation.characters.description import Box, Capsule, Shape, Sphere
from env_bridge.court import wires
from env_bridge.engine import Barrier, Prop, Trim

WALL_M, GOAL_M = 9.15, 18.0  # from the ball: the wall's front, and the goal line's far edge
WALL_WIDTH_M, WALL_HEIGHT_M = 2.0, 1.8
GOAL_WIDTH_M, GOAL_HEIGHT_M = 7.32, 2.44  # inside the posts and the bar
MIDDLE_M = 14.5  # the prop's origin, which is near all of it
WALL_DEPTH_M = 0.28
_PLAYERS, _HEAD_RADIUS_M = 4, 0.105
_POST_RADIUS_M, _NET_DEPTH_M, _NET_THICKNESS_M, _MESH_M = 0.06, 1.6, 0.04, 0.6
_PLAYER_RESTITUTION, _POST_RESTITUTION, _NET_RESTITUTION = 0.4, 0.65, 0.05
_SHIRT_RGB, _SHORTS_RGB, _HEAD_RGB = (200, 52, 60), (52, 58, 78), (206, 208, 216)
_POST_RGB, _NET_RGB = (70, 78, 98), (150, 156, 172)


def pitch_prop() -> Prop:
    """Its origin is on the ground, `MIDDLE_M` from the ball, and its +X points at the ball.

    Until it is placed, it stands far behind the character.
    """
    heads, shirts, legs = _wall()
    bar, *posts = frame = _frame()
    net, cords = _net()
    barriers = (
        Barrier((*heads, *shirts, *legs), _PLAYER_RESTITUTION),
        Barrier(frame, _POST_RESTITUTION),
        Barrier(net, _NET_RESTITUTION),
    )
    trim = (
        Trim(heads, _HEAD_RGB),
        Trim(shirts, _SHIRT_RGB),
        Trim(legs, _SHORTS_RGB),
        Trim(tuple(posts), _POST_RGB),
        Trim(cords, _NET_RGB),
    )
    return Prop(bar, (-200.0, 0.0, 0.0), None, _POST_RGB, trim=trim, barriers=barriers)


def _wall() -> tuple[tuple[Shape, ...], ...]:
    """The players' heads, shirts and legs. They stand shoulder to shoulder."""
    x_m, each_m = MIDDLE_M - WALL_M - WALL_DEPTH_M / 2, WALL_WIDTH_M / _PLAYERS
    middles_m = ((np.arange(_PLAYERS) + 0.5) * each_m - WALL_WIDTH_M / 2).tolist()

    def pairs(apart_m: float, radius_m: float, low_m: float, high_m: float) -> tuple[Shape, ...]:
        ys_m = (y_m + side * apart_m for y_m in middles_m for side in (-1, 1))
        return wires((np.array([[x_m, y, low_m], [x_m, y, high_m]]) for y in ys_m), radius_m)

    head_m = WALL_HEIGHT_M - _HEAD_RADIUS_M
    heads = tuple(Sphere(centre_m=(x_m, y, head_m), radius_m=_HEAD_RADIUS_M) for y in middles_m)
    trunk_m = (WALL_DEPTH_M, 0.32, 0.66)
    trunks = tuple(Box(centre_m=(x_m, y_m, 1.24), size_m=trunk_m) for y_m in middles_m)
    arms = pairs(each_m / 2 - 0.045, 0.045, 0.95, 1.5)
    return heads, trunks + arms, pairs(0.09, 0.075, 0.075, 0.9)


def _frame() -> tuple[Shape, ...]:
    """The bar, and the two posts."""
    x_m = MIDDLE_M - GOAL_M + _POST_RADIUS_M
    y_m, z_m = GOAL_WIDTH_M / 2 + _POST_RADIUS_M, GOAL_HEIGHT_M + _POST_RADIUS_M
    ends_m = [((x_m, -y_m, z_m), (x_m, y_m, z_m))]
    ends_m += [((x_m, y, 0.0), (x_m, y, z_m)) for y in (-y_m, y_m)]
    return tuple(Capsule(from_m=a, to_m=b, radius_m=_POST_RADIUS_M) for a, b in ends_m)


def _net() -> tuple[tuple[Shape, ...], tuple[Shape, ...]]:
    """Its back, sides and roof as the ball meets them, and the cords that are drawn."""
    front_m, thick_m = MIDDLE_M - GOAL_M, _NET_THICKNESS_M
    back_m, middle_m = front_m - _NET_DEPTH_M, front_m - _NET_DEPTH_M / 2
    y_m, z_m = GOAL_WIDTH_M / 2 + _POST_RADIUS_M, GOAL_HEIGHT_M + _POST_RADIUS_M
    sheets = (
        Box(centre_m=(back_m, 0.0, z_m / 2), size_m=(thick_m, 2 * y_m, z_m)),
        Box(centre_m=(middle_m, 0.0, z_m), size_m=(_NET_DEPTH_M, 2 * y_m, thick_m)),
        *(
            Box(centre_m=(middle_m, y, z_m / 2), size_m=(_NET_DEPTH_M, thick_m, z_m))
            for y in (-y_m, y_m)
        ),
    )

    def spaced(low_m: float, high_m: float) -> list[float]:
        return list(np.linspace(low_m, high_m, round((high_m - low_m) / _MESH_M) + 1))

    lines_m = [[(front_m, y, z_m), (back_m, y, z_m), (back_m, y, 0.0)] for y in spaced(-y_m, y_m)]
    lines_m += [
        [(front_m, -y_m, z), (back_m, -y_m, z), (back_m, y_m, z), (front_m, y_m, z)]
        for z in spaced(0.0, z_m)
    ]
    lines_m += [
        [(x, -y_m, 0.0), (x, -y_m, z_m), (x, y_m, z_m), (x, y_m, 0.0)]
        for x in spaced(back_m, front_m)[1:-1]
    ]
    return sheets, wires(map(np.array, lines_m), 0.016)
