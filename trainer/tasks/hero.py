"""One character for a game: a stick, two buttons, and getting up after a knock-down."""

from typing import TYPE_CHECKING

import torch
from torch import Tensor

from animation.characters.description import Character
from animation.motions.motion import Motion, MotionTable
from trainer.brain.body import BodyModel
from trainer.brain.perception import Percept
from trainer.brain.steering import Steering
from trainer.config.skill import SkillSettings
from trainer.tasks.dice import Dice
from trainer.tasks.disturbances import PUSH_SECONDS
from trainer.tasks.heading import Heading, with_speed
from trainer.tasks.hero_moves import GET_UP_FRONT, MOVES, build_hero_table
from trainer.tasks.hero_steering import DOWN_S, MOVE, HeroSteering

if TYPE_CHECKING:
    from trainer.tasks.world import World

# The criterion of `success`. The time counts from the start of the shove that felled it.
BACK_UP_WITHIN_S, STAYS_UP_S = 6.0, 0.5
SHOVE_M_S2, SHOVES_EVERY_S = 16.0, 1.2
KNOCK_DOWN_S, SHORTEST_WITH_KNOCK_DOWN_S = 9.0, 15.0  # the end of a scored episode

_PRESS_EVERY_S, _PRACTICE_PRESS_EVERY_S = (1.5, 5.0), (1.0, 3.5)
_PRACTICE_SHOVE_SHARE, _PRACTICE_SHOVE_SHARES, _PRACTICE_SHOVE_IN_S = 0.35, (0.6, 1.2), (0.0, 1.0)
# Getting up takes longest to learn.
_STARTS_IN_A_MOVE, _PRACTICE_JUMP_SHARE = 0.5, 0.55
_STARTING_MOVES = torch.tensor(
    [k + 1.0 for k, move in enumerate(MOVES) for _ in range(1 if move.button else 3)]
)
_NEVER_S = 1e6


class Hero(Heading):
    """A fall that the task's own shove brings about is no failure. Staying down is."""

    steering: HeroSteering
    retries_the_motion = True
    practice_s = 7.0
    exam_s = SHORTEST_WITH_KNOCK_DOWN_S + 1.0

    @staticmethod
    def prepare(
        motions: list[Motion], character: Character, settings: SkillSettings
    ) -> tuple[MotionTable, SkillSettings]:
        table = build_hero_table(motions, character)
        return table, with_speed(settings, motions[1].speed_m_s, table.axes[0].high)

    @staticmethod
    def make_steering(table: MotionTable, settings: SkillSettings, body: BodyModel) -> Steering:
        assert settings.heading.speed_m_s is not None
        size_m = body.kinematics.standing_root_height_m
        return HeroSteering(table, settings.heading.speed_m_s, settings.control_hz, size_m)

    def prepare_state(self, count: int) -> None:
        super().prepare_state(count)
        self._press_every_s = _PRESS_EVERY_S if self.scoring else _PRACTICE_PRESS_EVERY_S
        clocks = ("press_in_s", "age_s", "shoved_s", "up_s")
        self.state |= {name: torch.zeros(count) for name in clocks}
        self.state |= {name: torch.zeros(count, dtype=torch.bool) for name in ("felled", "judged")}
        self.state["shove"] = torch.zeros(3, count)

    def start(self, ids: Tensor, anywhere: bool, dice: Dice) -> Tensor:
        count, state = len(ids), self.state
        gait = super().start(ids, anywhere, dice)
        move = _STARTING_MOVES[dice.uniform(0.0, len(_STARTING_MOVES), count).long()]
        move *= dice.chance(_STARTS_IN_A_MOVE, count) * anywhere
        speed = torch.tensor([0.0, *self.steering.move_speeds_m_s]).float()[move.long()]
        gait = torch.where(move > 0.0, torch.stack([speed, 0.0 * speed]), gait)
        doomed = dice.chance(_PRACTICE_SHOVE_SHARE, count) & (move == 0.0) & (not self.scoring)
        shoved_s = -dice.uniform(*_PRACTICE_SHOVE_IN_S, count)
        state["shoved_s"][ids] = torch.where(doomed, shoved_s, -_NEVER_S)
        state["press_in_s"][ids] = dice.uniform(0.0, self._press_every_s[1], count)
        state["goals"][4:, ids], state["felled"][ids], state["judged"][ids] = 0.0, False, False
        state["age_s"][ids], state["up_s"][ids] = 0.0, 0.0
        self._aim_shove(ids, dice)
        return torch.cat([gait, move[None], torch.zeros(2, count)])

    def move_stick(self, ids: Tensor, dice: Dice) -> None:
        """Scoring fidgets as practice does."""
        way, speed, seconds = self.fidget(ids, dice.direction(len(ids)), dice)
        self.state["goals"][:4, ids] = torch.cat([way, speed[None]])
        self.state["change_in_s"][ids] = seconds

    def advance(self, seen: Percept, fell: Tensor, seconds_left: Tensor, dice: Dice) -> Tensor:
        state, count = self.state, len(fell)
        for name in ("age_s", "shoved_s"):
            state[name] += self.step_s
        for name in ("change_in_s", "press_in_s"):
            state[name] -= self.step_s
        self.move_stick((state["change_in_s"] <= 0.0).nonzero()[:, 0], dice)
        jump_share = 0.5 if self.scoring else _PRACTICE_JUMP_SHARE
        presses, jumps = state["press_in_s"] <= 0.0, dice.chance(jump_share, count)
        state["goals"][4:] = torch.stack([presses & jumps, presses & ~jumps])
        state["press_in_s"] += presses * dice.uniform(*self._press_every_s, count)

        state["felled"] |= (state["shoved_s"] >= 0.0) & (seen.command[DOWN_S] > 0.0)
        again = (state["shoved_s"] > SHOVES_EVERY_S) & ~state["felled"]
        if self.scoring:
            lasts = state["age_s"] + seconds_left >= SHORTEST_WITH_KNOCK_DOWN_S
            again |= lasts & (seconds_left <= KNOCK_DOWN_S) & (state["shoved_s"] < 0.0)
            again &= seconds_left > BACK_UP_WITHIN_S + STAYS_UP_S
        state["shoved_s"] = state["shoved_s"].masked_fill(again, 0.0)
        self._aim_shove(again.nonzero()[:, 0], dice)

        state["up_s"] = (state["up_s"] + self.step_s) * (state["felled"] & self._on_its_feet)
        back_up, late = self._verdicts(fell)
        return back_up.float() - late.float()

    def before_step(self, world: "World") -> None:
        shoved_s = self.state["shoved_s"]
        shoving = (shoved_s >= 0.0) & (shoved_s < PUSH_SECONDS - 1e-4)
        mass_kg = float(world.perception.body.kinematics.masses_kg.sum())
        world.push_n = world.push_n + mass_kg * self.state["shove"] * shoving

    def after_look(self, world: "World") -> None:
        seen, state = world.seen, self.state
        down, getting_up = seen.command[DOWN_S] > 0.0, seen.command[MOVE] >= GET_UP_FRONT
        self._on_its_feet = ~getting_up & ~world.fell
        world.excused = state["shoved_s"] >= 0.0
        if not self.scoring:  # the get-up itself is practised like any other motion
            world.excused &= down | ~(state["felled"] | getting_up)
        world.fell = ((world.fell | down) & ~world.excused) | world.blew_up
        if self.scoring:
            world.clip_ended = world.clip_ended | state["judged"]

    def privileged(self) -> Tensor:
        shoved_s = self.state["shoved_s"]
        return ((shoved_s >= 0.0) & ~self.state["felled"]).float()[None]

    def _verdicts(self, fell: Tensor) -> tuple[Tensor, Tensor]:
        """Who has now been back up for long enough, and who is too late. Each is told once."""
        state = self.state
        open_ = state["felled"] & ~state["judged"]
        back_up = open_ & (state["up_s"] >= STAYS_UP_S) & ~fell
        late = open_ & (fell | (state["up_s"] == 0.0) & (state["shoved_s"] >= BACK_UP_WITHIN_S))
        state["judged"] |= back_up | late
        return back_up, late

    def _aim_shove(self, ids: Tensor, dice: Dice) -> None:
        share = 1.0 if self.scoring else dice.uniform(*_PRACTICE_SHOVE_SHARES, len(ids))
        self.state["shove"][:, ids] = SHOVE_M_S2 * share * dice.direction(len(ids))
