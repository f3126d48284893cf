"""What counts as doing a ball skill. docs/basketball.md states the same criteria."""

from dataclasses import dataclass
from typing import Literal

import torch
from torch import Tensor

from animation.errors import InputError, suggest
from animation.handling.repertoire import DRIBBLES, Situation
from trainer.brain import rotations
from trainer.brain.perception import Percept
from trainer.tasks.ball_steering import Repertoire

SWITCH, ANYWHERE = "switch", "_anywhere"
DRIBBLE_S, SWITCH_AT_S, SETTLING_S = 10.0, 4.5, 1.0
CONTROL_M, LONGEST_BOUNCE_S, LEAST_TURN_SHARE, STRAIGHT_RAD_S = 1.2, 1.5, 0.5, 0.25
LEAST_TRAVEL_SHARE = 0.8
HELD_WITHIN_M, APEX_WITHIN_M, PASS_WITHIN_M = 0.3, 0.5, 0.75
MOVED_M, ANYWHERE_M = 0.1, (0.5, 5.0)
TOUCH_N = 0.1

Kind = Literal["dribble", "hold", "throw"]


@dataclass(frozen=True)
class Drill:
    name: str
    kind: Kind
    skills: tuple[str, ...]  # a switch goes from one of them to another


def drills_of(repertoire: Repertoire, names: list[str]) -> list[Drill]:
    """Those that `names` lists. By default: each skill, and a switch between dribbles."""
    offered, asked_for = {}, {}
    for skill in repertoire.skills:
        motion = repertoire.serving(skill)[0]
        kinds: dict[Situation, Kind] = {Situation.HELD: "hold", Situation.LOOSE: "throw"}
        offered[skill] = Drill(skill, kinds.get(repertoire.ends[motion], "dribble"), (skill,))
        if repertoire.lying[motion]:
            asked_for[skill + ANYWHERE] = Drill(skill + ANYWHERE, offered[skill].kind, (skill,))
    if len(dribbles := tuple(name for name in repertoire.skills if name in DRIBBLES)) > 1:
        offered[SWITCH] = Drill(SWITCH, "dribble", dribbles)
    known = offered | asked_for
    for name in names:
        if name not in known:
            raise InputError(f"This brain has no drill '{name}'. {suggest(name, known)}")
    return [known[name] for name in names or offered]


class BallLog:
    """What has become of each character's ball since its episode began."""

    def __init__(self, state: dict[str, Tensor], count: int, step_s: float) -> None:
        self._state, self._step_s = state, step_s
        for name in _FRESH:
            state[name] = torch.zeros(count)

    def start(self, ids: Tensor) -> None:
        for name, value in _FRESH.items():
            self._state[name][ids] = value

    def note(self, seen: Percept, touching: Tensor, radius_m: float) -> Tensor:
        """`touching` [3, N] is the left hand, the right, and the rest. Says where it bounced."""
        assert seen.cue.ball is not None and seen.ball is not None
        log, height_m, rising_m_s = self._state, seen.cue.ball[2], seen.cue.ball[9]
        bounced = (log["rising_m_s"] < -1.0) & (rising_m_s > 0.5) & (height_m < radius_m + 0.3)
        in_hand = touching[:2].any(dim=0)
        log["since_bounce_s"] = (log["since_bounce_s"] + self._step_s) * ~bounced
        lost = rotations.length(seen.ball.own[:2]) > CONTROL_M
        lost |= (log["since_bounce_s"] > LONGEST_BOUNCE_S) | (bounced & (log["by_hand"] < 0.5))
        log["lost"] = torch.maximum(log["lost"], lost.float())
        log["by_hand"] = torch.where(in_hand, 1.0, log["by_hand"] * ~(touching[2] | bounced))
        log["touched"] = torch.maximum(log["touched"], in_hand.float())
        log["apex_m"] = log["apex_m"] * ~(in_hand & (seen.ball.frame.after_release_s < 0.0))
        flies = log["touched"] * log["by_hand"] * ~in_hand
        log["thrown"] = torch.where(height_m > log["apex_m"], flies, log["thrown"])
        log["apex_m"], log["rising_m_s"] = (
            torch.maximum(log["apex_m"], height_m),
            rising_m_s.clone(),
        )
        return bounced


# `lost` is as a dribble loses it. `by_hand`: a hand was the last thing to touch it.
# `apex_m` counts from the end of a wind-up. `thrown`: it got there in flight from a hand.
_FRESH = dict.fromkeys(
    ("since_bounce_s", "lost", "apex_m", "rising_m_s", "touched", "thrown"), 0.0
) | {"by_hand": 1.0}
