"""The part of a task that ships inside the brain: its goals, and the motion that serves them."""

from typing import Literal

from pydantic import BaseModel
from torch import Tensor

from trainer.brain.body import BodyState


class Goal(BaseModel):
    """Something that the game tells the brain. A position is in the same frame as the bodies."""

    name: str
    kind: Literal["position", "number", "choice"]
    description: str
    low: float | None = None
    high: float | None = None
    default: float | None = None
    choices: tuple[str, ...] = ()

    @property
    def size(self) -> int:
        return 3 if self.kind == "position" else 1


class Steering:
    """The plain kind has no goals, and suits a table of one motion."""

    goals: tuple[Goal, ...] = ()

    def command(self, goals: Tensor, state: BodyState, facing: Tensor, last: Tensor) -> Tensor:
        """The next place [A, N] on the motion table's axes.

        `goals` [G, N] holds the goals in order, `facing` [2, N] is the reference's direction over
        the ground, and `last` the previous command. Both of those are zero at the start.
        """
        return last
