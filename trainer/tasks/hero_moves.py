"""The hero's table: its gaits, and the moves that it can break into."""

from dataclasses import dataclass, replace

from animation.characters.description import Character
from animation.characters.kinematics import Kinematics
from animation.errors import InputError
from animation.motions.mirroring import mirrored
from animation.motions.motion import Motion, MotionTable
from animation.motions.splicing import with_upper_body
from animation.rig.gait_table import build_gait_table

MOTIONS = ("walk", "run", "jump", "leap", "strike", "get_up_front", "get_up_back")
BUTTONS = ("jump", "strike")


@dataclass(frozen=True)
class Move:
    """It begins and ends as the gait of its own speed does, at `gait_phase`."""

    name: str
    button: str | None
    gait_phase: float | None  # None: from standing, at any phase


MOVES = (
    Move("jump", "jump", None),
    Move("leap_off_left", "jump", 0.0),
    Move("leap_off_right", "jump", 0.5),
    Move("strike", "strike", None),
    Move("strike_walking_off_left", "strike", 0.0),
    Move("strike_walking_off_right", "strike", 0.5),
    Move("strike_running_off_left", "strike", 0.0),
    Move("strike_running_off_right", "strike", 0.5),
    Move("get_up_front", None, None),
    Move("get_up_back", None, None),
)
GET_UP_FRONT, GET_UP_BACK = len(MOVES) - 1.0, float(len(MOVES))  # as a command counts them


def build_hero_table(motions: list[Motion], character: Character) -> MotionTable:
    if len(motions) != len(MOTIONS):
        raise InputError(
            f"The task 'hero' takes {len(MOTIONS)} motions, not {len(motions)}. List them in "
            f"skill.motions in this order, with your own in place of any: {', '.join(MOTIONS)}."
        )
    walk, run, jump, leap, strike, *get_ups = motions
    kinematics, gaits = Kinematics(character), build_gait_table([walk, run], character)
    turns = gaits.axes[1].count
    straight = gaits.motions[turns // 2 :: turns]
    moves = [jump, leap, mirrored(kinematics, leap), strike]
    for cycle in (walk, run):
        gait = min(straight, key=lambda each: abs(each.speed_m_s - cycle.speed_m_s))
        cycles = max(round(strike.seconds / gait.seconds), 1)
        for side in (gait, mirrored(kinematics, gait)):
            moves.append(with_upper_body(kinematics, side, strike, cycles))
    named = (replace(m, name=move.name) for m, move in zip(moves + get_ups, MOVES, strict=True))
    return MotionTable(gaits.axes, (*gaits.motions, *named))
