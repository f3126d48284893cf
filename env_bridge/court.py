"""A ball and a hoop, as props. See docs/ball.md."""

from animation.characters.description import Sphere
from animation.handling.ball import FreeBall
from env_bridge.engine import Prop

RIM_HEIGHT_M = 3.05
_BALL_RGB = (226, 112, 38)


def ball_prop(ball: FreeBall) -> Prop:
    """Until it is placed, it lies on the floor to the character's left."""
    shape, position_m = Sphere(radius_m=ball.radius_m), (0.0, 3.0, ball.radius_m)
    return Prop(shape, position_m, ball.mass_kg, _BALL_RGB, ball=ball)
