"""What a finished motion does with its ball, for the clip's report."""

from dataclasses import dataclass

from animation.handling.events import bounce_frames, find_touches
from animation.handling.tracking import RADIUS_M
from animation.motions.motion import Motion

_HANDS = {(0,): "left hand", (1,): "right hand", (0, 1): "both hands"}


@dataclass(frozen=True)
class BallReview:
    """Times are the motion's own, from its first frame."""

    node: str | None  # its name in the file
    touches_inferred: bool
    touches: list[str]
    bounces_s: list[float]
    highest_m: float  # of its centre


def review_ball(motion: Motion) -> BallReview | None:
    """As for a motion with no file behind it."""
    if motion.ball is None:
        return None
    return BallReview(
        node=None,
        touches_inferred=False,
        touches=[
            f"{_HANDS[touch.hands]}, {touch.first / motion.fps:.2f} to "
            f"{touch.last / motion.fps:.2f} s"
            for touch in find_touches(motion)
        ],
        bounces_s=[round(frame / motion.fps, 2) for frame in bounce_frames(motion, RADIUS_M)],
        highest_m=float(motion.ball.position_m[:, 2].max()),
    )
