"""The part of a task that ships inside the brain: its goals, and the motion that serves them."""

from dataclasses import dataclass
from typing import TYPE_CHECKING, Literal

import torch
from pydantic import BaseModel
from torch import Tensor

from animation.handling.ball import FreeBall
from trainer.brain.body import BodyState
from trainer.brain.ground import Ground

if TYPE_CHECKING:
    from trainer.brain.features import Feature

# At the fastest pace a step of the phase is shorter than this many of the clip's own, so the
# phase never skips a stretch that long.
SURE_STEPS = 1.5


class Goal(BaseModel):
    """Something that the game tells the brain, in the same frame as the bodies."""

    name: str
    kind: Literal["position", "direction", "number", "choice", "button"]
    description: str
    low: float | None = None
    high: float | None = None
    default: float | None = None
    choices: tuple[str, ...] = ()

    @property
    def size(self) -> int:
        return 3 if self.kind in ("position", "direction") else 1


class Ball(BaseModel):
    """What a hand carries for as long as the memory's `holding` is 1."""

    hand: str
    offset_m: tuple[float, float, float]  # of its centre, in the hand's frame
    radius_m: float
    mass_kg: float
    passes_through: list[str]  # the bodies that it never collides with


@dataclass(frozen=True)
class Cue:
    """What steering goes by. `facing`, `phase` and `last` are all zero at the start."""

    goals: Tensor  # [G, N], in order
    state: BodyState
    facing: Tensor  # [2, N]: the reference's direction over the ground
    phase: Tensor  # [N]
    last: Tensor  # [A, N]: the previous command
    ground: Ground | None
    ball: Tensor | None = None  # [15, N], laid out as `handling.BALL_INPUTS`
    last_targets: Tensor | None = None  # [D, N], for a brain that remembers them


class Steering:
    """The plain kind has no goals, and suits a table of one motion."""

    goals: tuple[Goal, ...] = ()
    notes: tuple[str, ...] = ()  # names for rows of its own, at the end of the command
    ball: Ball | None = None
    free_ball: FreeBall | None = None  # one that the game tells the brain of
    mirrors_in_step = False  # the opposite command is the mirror image, at the same phase

    def command(self, goals: Tensor, state: BodyState, facing: Tensor, last: Tensor) -> Tensor:
        """The next place [A, N] on the motion table's axes. The arguments are as in `Cue`."""
        return last

    def first_command(self, rows: int) -> Tensor:
        """[A, 1]: that of the pose that a game starts the character in."""
        return torch.zeros(rows, 1)

    def first_ball(self) -> Tensor | None:
        """[13, 1]: the free ball's state at the start, unless the motion has it."""
        return None

    def steer(self, cue: Cue) -> tuple[Tensor, Tensor]:
        """The phase [N] and the command [A, N]. Override it to set the phase or see the ground."""
        return cue.phase, self.command(cue.goals, cue.state, cue.facing, cue.last)

    def off_course(self, facing_error: Tensor, command: Tensor) -> Tensor:
        """[N]: the part of `facing_error` that the character is to turn back."""
        return facing_error

    def target(self, cue: Cue, command: Tensor) -> Tensor:
        """[3, N]: where a free ball is to be thrown. On the floor, it is thrown as in its clip."""
        return 0.0 * cue.state.pos[0]

    def emboldened(self, wish_rad: Tensor, command: Tensor) -> Tensor:
        """The network's output [D, N], scaled for the motion under way."""
        return wish_rad

    def features(self) -> dict[str, "Feature"]:
        """What the network is shown of the goals, beyond the reference that they lead to."""
        return {}
