"""Fitted ball motions as one table: dribbles that blend by their turn, and moves that link up.

A motion begins and ends in one of three situations, and any that begins in one can follow any
that ends in it.
"""

from collections import Counter
from collections.abc import Sequence
from dataclasses import replace
from enum import IntEnum

import numpy as np

from animation.errors import InputError
from animation.geometry import quaternions as quat
from animation.geometry.quaternions import Array
from animation.handling.ball import FreeBall
from animation.handling.events import bounce_frames, find_touches, frames_of
from animation.handling.fitting import fit_ball
from animation.handling.palms import Palms
from animation.handling.setting_off import setting_off
from animation.motions.motion import Axis, Motion, MotionTable

DRIBBLES = ("dribble_right", "dribble_forward", "dribble_left")  # the grid, in its order
TURNS = Axis("turn", -1.0, 1.0, len(DRIBBLES))
_STRAIGHT_RAD_S = 0.35
_DRIBBLED_WITHIN_M = 1.0
_TAKE_MARK = "#"


class Situation(IntEnum):
    BOUNCING = 0  # in a dribble, the moment that the ball meets the floor
    HELD = 1
    LOOSE = 2


def situation(motion: Motion, frame: int, radius_m: float) -> Situation:
    """At the first frame, 0, or the last, -1."""
    assert motion.ball is not None
    if motion.ball.touching[frame].any():
        return Situation.HELD
    bounces = frame % motion.frame_count in bounce_frames(motion, radius_m)
    return Situation.BOUNCING if bounces or motion.loops else Situation.LOOSE


def skill_of(motion: Motion) -> str:
    """Several takes can show one skill."""
    return motion.name.partition(_TAKE_MARK)[0]


def build_repertoire(
    motions: Sequence[Motion], skills: Sequence[str | None], palms: Palms, ball: FreeBall
) -> MotionTable:
    """A dribble that is not given is stood in for by the nearest; with none, by the first move."""
    loops: dict[str, Motion] = {}
    moves, takes = [], Counter[str]()
    for motion, skill in zip(motions, skills, strict=True):
        if motion.loops:
            name = _dribble_name(motion, skill)
            if name in loops:
                raise InputError(
                    f"Two loops are {name}, the second being '{motion.name}'. Keep one, or give "
                    f"each its `skill`: {', '.join(DRIBBLES)}."
                )
            loops[name] = replace(_along_x(motion, _course_rad(motion)), name=name)
            continue
        name = (skill or motion.name).replace(_TAKE_MARK, " ")
        if name in DRIBBLES:
            raise InputError(f"'{motion.name}' is to be {name}, but is no loop. Set loop: true.")
        takes[name] += 1
        name += f"{_TAKE_MARK}{takes[name]}" * (takes[name] > 1)
        move = _between_situations(motion, ball.radius_m)
        moves.append(replace(_along_x(move, float(quat.yaw(move.root_quat[0]))), name=name))
    middle = loops.get(DRIBBLES[1]) or next(iter([*loops.values(), *moves]))
    links = {tuple(situation(move, at, ball.radius_m) for at in (0, -1)): move for move in moves}
    holds = [move for (_, end), move in links.items() if end == Situation.HELD]
    if loops and holds and (Situation.HELD, Situation.BOUNCING) not in links:
        move = fit_ball(palms, setting_off(palms.kinematics, holds[0], middle), ball).motion
        moves.append(_along_x(move, float(quat.yaw(move.root_quat[0]))))
    return MotionTable((TURNS,), (*(loops.get(name, middle) for name in DRIBBLES), *moves))


def _dribble_name(loop: Motion, skill: str | None) -> str:
    if skill not in (None, *DRIBBLES):
        raise InputError(
            f"'{loop.name}' is a loop, so its `skill` is one of {', '.join(DRIBBLES)}. Set "
            "loop: false to play it once."
        )
    turn_rad_s = loop.cycle_turn_rad / loop.seconds
    return skill or DRIBBLES[1 + int(np.sign(turn_rad_s) * (abs(turn_rad_s) > _STRAIGHT_RAD_S))]


def _course_rad(loop: Motion) -> float:
    """The way that it goes at its first frame, without the sway of its steps."""
    x, y, _ = loop.root_pos[-1] - loop.root_pos[0]
    if np.hypot(x, y) < 0.1:
        return float(quat.yaw(loop.root_quat[0]))
    return float(np.arctan2(y, x) - 0.5 * loop.cycle_turn_rad)


def _between_situations(move: Motion, radius_m: float) -> Motion:
    """One that begins or ends in the middle of a dribble is cut at a bounce."""
    touches, bounces = find_touches(move), bounce_frames(move, radius_m)
    first, last = 0, move.frame_count - 1
    assert move.ball is not None
    apart_m = np.linalg.norm((move.ball.position_m - move.root_pos)[:, :2], axis=1)
    if bounces and apart_m[bounces[0]] < _DRIBBLED_WITHIN_M:
        held = any(touch.grip != "over" and touch.first < bounces[0] for touch in touches)
        first = 0 if held else bounces[0]
    carried = max((touch.last for touch in touches if touch.grip != "over"), default=0)
    if bounces and bounces[-1] > max(first, carried) and touches[-1].grip == "over":
        last = bounces[-1]
    return frames_of(move, slice(first, last + 1))


def _along_x(motion: Motion, heading_rad: float) -> Motion:
    """Starting above the origin, with `heading_rad` turned to +X."""
    assert motion.ball is not None
    turn, start_m = quat.from_yaw(-heading_rad), motion.root_pos[0] * [1.0, 1.0, 0.0]

    def moved(points_m: Array) -> Array:
        return quat.rotate(turn, points_m - start_m)

    return replace(
        motion,
        root_pos=moved(motion.root_pos),
        root_quat=quat.continuous(quat.multiply(turn, motion.root_quat)),
        ball=replace(motion.ball, position_m=moved(motion.ball.position_m)),
    )
