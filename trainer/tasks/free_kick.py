"""Curl a ball round a wall. docs/free-kick.md states the same criteria."""

from typing import TYPE_CHECKING, ClassVar

import torch
from torch import Tensor

from animation.characters.description import Character
from animation.motions.motion import Motion, MotionTable
from env_bridge import pitch
from env_bridge.engine import BODY_STATE_SIZE, STRIKE_FIELDS
from trainer.config.skill import SkillSettings
from trainer.tasks.ball_task import BALL
from trainer.tasks.bending import bow_and_turn
from trainer.tasks.kick import Kick
from trainer.tasks.responses import Channel

if TYPE_CHECKING:
    from trainer.tasks.world import World

PITCH = BALL + 1
LEAST_BOW_M = 0.15
_LATE_SHARE, _LATE_BY_S = 0.45, (0.15, 0.6)
_TO_THE_GOAL_S = 3.2  # from the strike: time for a slow ball to bounce in


class FreeKick(Kick):
    """The wall and the goal are straight ahead. No reward knows of them, so practice has none."""

    props = (pitch.pitch_prop(),)
    # A ball that is driven into the ground has no loft at all, so loft alone shows no way up.
    channels: ClassVar[dict[str, Channel]] = Kick.channels | {
        "under_rad": Channel("How far below its middle the ball was met", 0.15)
    }

    @staticmethod
    def prepare(
        motions: list[Motion], character: Character, settings: SkillSettings
    ) -> tuple[MotionTable, SkillSettings]:
        table, found = Kick.prepare(motions, character, settings)
        if "episode_seconds" in settings.model_fields_set:
            return table, found
        seconds = round((found.kick.moment_s or 0.0) + _TO_THE_GOAL_S, 2)
        return table, found.model_copy(update={"episode_seconds": seconds})

    def prepare_state(self, count: int) -> None:
        super().prepare_state(count)
        self._counters += ["bow_m", "beside", "scored"]
        self.state |= {name: torch.zeros(count) for name in self._counters}
        self.state["from_spot_m"] = torch.zeros(3, count)
        self._spot_m = self.steering.first_ball()[:3] * torch.tensor([[1.0], [1.0], [0.0]])
        if self.settings.kick.both_feet:
            self._spot_m[1] = 0.0  # between the two feet's spots

    def starting_phase(self, world: "World", phase: Tensor, command: Tensor) -> Tensor:
        """A strike is over in one step, so much of practice starts just before it."""
        if self.scoring:
            return phase
        dice, steering = world.dice, self.steering
        late = (steering.moment_s - dice.uniform(*_LATE_BY_S, len(phase))) / steering.seconds
        return phase.where((phase == 0.0) | ~dice.chance(_LATE_SHARE, len(phase)), late.relu())

    def after_start(self, world: "World", ids: Tensor, phase: Tensor, command: Tensor) -> None:
        super().after_start(world, ids, phase, command)
        self.state["from_spot_m"][:, ids] = 0.0
        if self.scoring and any(prop.barriers for prop in world.engine.props):
            pose = torch.zeros(len(ids), BODY_STATE_SIZE)
            pose[:, :3], pose[:, 6] = self._spot_m.T, 1.0  # it faces the ball
            pose[:, 0] += pitch.MIDDLE_M
            world.engine.place_prop(ids, PITCH, pose)

    def after_look(self, world: "World") -> None:
        super().after_look(world)
        if self.scoring and world.props is not None:
            self.follow(world.props[:, BALL, :3].T - self._spot_m)

    def follow(self, from_spot_m: Tensor) -> None:
        """Notes the balls that have just passed the wall or the goal line, from places [3, N]."""
        state, radius_m = self.state, self.settings.kick.ball.radius_m
        before, state["from_spot_m"] = state["from_spot_m"], from_spot_m
        passed, (left_m, _) = _crossing(before, from_spot_m, pitch.WALL_M + pitch.WALL_DEPTH_M / 2)
        # A ball that is to bend left goes by the wall's right end.
        is_beside = -state["side"] * left_m > pitch.WALL_WIDTH_M / 2 + radius_m
        state["beside"] = torch.where(passed, is_beside.float(), state["beside"])
        passed, (left_m, up_m) = _crossing(before, from_spot_m, pitch.GOAL_M + radius_m)
        is_in = passed & (left_m.abs() < pitch.GOAL_WIDTH_M / 2) & (up_m < pitch.GOAL_HEIGHT_M)
        state["scored"] = state["scored"].masked_fill(is_in, 1.0)

    def kicked_well(self) -> Tensor:
        return super().kicked_well() & bends_as_told(self.state)

    def _note_contact(self, ids: Tensor, strike: Tensor, side: Tensor) -> None:
        super()._note_contact(ids, strike, side)
        under_rad = strike.split([*STRIKE_FIELDS.values()])[2][2].clamp(-1.0, 1.0).asin()
        self.state["responses"][-1, ids] = under_rad.where(
            self.state["reliable"][ids] > 0.5, torch.nan
        )

    def _note_launch(self, ids: Tensor, ball: Tensor, side: Tensor) -> None:
        super()._note_launch(ids, ball, side)
        if self.scoring:
            self.state["bow_m"][ids] = side * bow_and_turn(self.settings.kick.ball, ball)[0]


def bends_as_told(state: dict[str, Tensor]) -> Tensor:
    """[N], from the task's state."""
    return (state["reliable"] > 0.5) & (state["bow_m"] >= LEAST_BOW_M)


def scored_round_the_wall(state: dict[str, Tensor]) -> Tensor:
    """[N]: it bent as told, passed beside the wall, and went into the goal."""
    return bends_as_told(state) & (state["beside"] * state["scored"] > 0.5)


def _crossing(before: Tensor, after: Tensor, x_m: float) -> tuple[Tensor, Tensor]:
    """Which points [3, N] have gone forwards through `x_m`, and their Y and Z there [2, N]."""
    share = (x_m - before[0]) / (after[0] - before[0]).clamp(min=1e-9)
    return (before[0] < x_m) & (after[0] >= x_m), before[1:].lerp(after[1:], share)
