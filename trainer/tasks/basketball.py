"""Skills with a ball, as the game names them. Scoring sets each character one drill."""

from typing import TYPE_CHECKING

import torch
from torch import Tensor

from animation.handling.events import find_touches
from animation.handling.repertoire import DRIBBLES, Situation, skill_of
from animation.motions.motion import Motion, MotionTable
from env_bridge.court import RIM_HEIGHT_M
from trainer.brain import rotations
from trainer.brain.body import BodyModel
from trainer.brain.perception import Percept
from trainer.brain.steering import Steering
from trainer.config.skill import SkillSettings
from trainer.tasks import drills
from trainer.tasks.ball_steering import MOVE, Repertoire
from trainer.tasks.ball_task import BallTask
from trainer.tasks.dice import Dice
from trainer.tasks.drills import drills_of

if TYPE_CHECKING:
    from trainer.tasks.world import World

_DRIBBLE_WORTH_S = 6.0  # it is practised as much as moves that last so long in all
_BY_LENGTH = 0.7  # a skill's share of starts grows as this power of its takes' length
_BASKET_WORTH = 22.0  # a throw that can score has to be exact as well
_LED_IN_SHARE = 0.75  # of the starts of a move that follows a dribble, those in the dribble
_ORDERS_S = 0.3, 3.0
_LEAD_IN_S = 1.5  # half of those dribble for up to so long before the move is asked for
# The share of orders that lead out of a dribble, or into one. More, and links take over practice.
_CROSSING_SHARE = 0.12
_OTHER_POSE_SHARE = 0.8
_AIMED_SHARE, _SHOT_ABOVE_M = 0.8, 2.0
_AIM_WITHIN_M = rotations.column([0.65, 0.3, 0.0])  # a move can begin only once a stride


class Basketball(BallTask):
    hold_s, exam_s = 1.0, drills.DRIBBLE_S + 0.1
    retries_the_motion = True

    @staticmethod
    def make_steering(table: MotionTable, settings: SkillSettings, body: BodyModel) -> Steering:
        repertoire = Repertoire(table, body, settings.ball, settings.control_hz)
        drills_of(repertoire, settings.drills)
        return repertoire

    def prepare_state(self, count: int) -> None:
        super().prepare_state(count)
        repertoire, motions = self.steering, self.steering.motions
        self.drills = drills_of(repertoire, self.settings.drills)
        self.attempt_names = tuple(drill.name for drill in self.drills)
        names: tuple[str, ...] = (
            "change_in_s",
            "clock_s",
            "due_s",
            "turned_rad",
            "motion",
            "unaimed",
            "sound",
        )
        names += ("spare_m", "first_order")
        self.state |= {name: torch.zeros(count) for name in names}
        self.state["facing"] = torch.zeros(2, count)
        total_s = {skill_of(m): 0.0 for m in motions}
        for motion in motions[1:]:
            total_s[skill_of(motion)] += motion.seconds
        shares = [m.seconds * total_s[skill_of(m)] ** (_BY_LENGTH - 1.0) for m in motions[1:]]
        self._apexes_m = torch.tensor([_apex_m(motion) for motion in motions])
        self._odds = torch.tensor([_DRIBBLE_WORTH_S**_BY_LENGTH * repertoire.dribbles, *shares])
        self._odds[self._apexes_m > RIM_HEIGHT_M] *= _BASKET_WORTH
        self._is_dribble = torch.tensor([name in DRIBBLES for name in repertoire.skills])
        # For each move that follows a dribble, its skill's number.
        self._led_into = torch.full([len(motions)], -1.0)
        for number, skill in enumerate(repertoire.skills):
            for at in filter(None, repertoire.serving(skill)):
                if repertoire.dribbles and repertoire.begins[at] == Situation.BOUNCING:
                    self._led_into[at] = number
        self._seconds = torch.tensor([motion.seconds for motion in motions])
        self._lying = torch.tensor(repertoire.lying)
        self._turns_rad_s = torch.tensor(repertoire.turns_rad_s)

    def start(self, ids: Tensor, anywhere: bool, dice: Dice) -> Tensor:
        state, count = self.state, len(ids)
        for name in ("clock_s", "turned_rad", "spare_m", "facing"):
            state[name][..., ids] = 0.0
        state["due_s"][ids], state["sound"][ids], state["unaimed"][ids] = drills.DRIBBLE_S, 1.0, 1.0
        state["goals"][:, ids] = 0.0
        if self.scoring:
            move = self._set_drills(ids, dice)
        else:
            move = torch.multinomial(self._odds, count, True, generator=dice.generator).float()
        turn = dice.uniform(-1.3, 1.3, count).clamp(-1.0, 1.0) * anywhere
        if not self.scoring:
            order = self._led_into[move.long()].where(dice.chance(_LED_IN_SHARE, count), -1.0)
            state["first_order"][ids], move = order, move * (order < 0.0)
            turn = torch.where(order < 0.0, turn, turn * dice.uniform(0.0, 1.0, count))
        state["motion"][ids], turn = move, turn * (move < 0.5)
        return torch.stack([turn, *[move] * bool(self.table.moves), torch.zeros(count)])

    def posed_as(self, phase: Tensor, command: Tensor, dice: Dice) -> Tensor:
        """The ball decides which take fetches it, whichever the player was standing as."""
        if self.scoring or not self._lying.any():
            return command
        other = torch.multinomial(self._lying.float(), len(phase), True, generator=dice.generator)
        posed, fetches = command.clone(), self._lying[command[MOVE].long()] & (phase == 0.0)
        posed[MOVE] = other.where(fetches & dice.chance(_OTHER_POSE_SHARE, len(phase)), posed[MOVE])
        return posed

    def after_start(self, world: "World", ids: Tensor, phase: Tensor, command: Tensor) -> None:
        super().after_start(world, ids, phase, command)
        if not self.scoring:
            self.state["motion"][ids] = command[1] if self.table.moves else 0.0
            due = self.state["first_order"][ids].where(self.state["motion"][ids] < 0.5, -1.0)
            self.state["first_order"][ids] = -1.0
            self._give_orders(ids, world.dice)
            self.state["first_order"][ids], led = due, ids[due >= 0.0]
            self.state["change_in_s"][led] = world.dice.uniform(-_LEAD_IN_S, _LEAD_IN_S, len(led))

    def ball_spot(self, ids: Tensor, as_in_clip: Tensor, dice: Dice) -> Tensor:
        if not self.scoring:
            return as_in_clip
        roams = torch.tensor([drill.name.endswith(drills.ANYWHERE) for drill in self.drills])
        near_m, far_m = drills.ANYWHERE_M
        spot = dice.uniform(near_m**2, far_m**2, len(ids)).sqrt() * dice.direction(len(ids))
        return torch.where(roams[ids % len(roams)], spot[:2], as_in_clip)

    def advance(self, seen: Percept, fell: Tensor, seconds_left: Tensor, dice: Dice) -> Tensor:
        if self.scoring:
            return self._judge(seen, fell, seconds_left, dice)
        self.state["change_in_s"] -= self.step_s
        if self.table.moves:
            self.state["motion"] = seen.command[1].clone()
        self._give_orders((self.state["change_in_s"] <= 0.0).nonzero()[:, 0], dice)
        self._set_targets(seen, dice)
        return torch.zeros(len(fell))

    def _give_orders(self, ids: Tensor, dice: Dice) -> None:
        if not len(ids):
            return
        dribbles, moves = self._is_dribble.float(), (~self._is_dribble).float()
        dribbles, moves = (each / each.sum().clamp(min=1.0) for each in (dribbles, moves))
        in_move = self.state["motion"][ids, None] > 0.5
        odds = dribbles.lerp(moves, torch.where(in_move, 1.0 - _CROSSING_SHARE, _CROSSING_SHARE))
        asked = torch.multinomial(odds, 1, generator=dice.generator)
        due, wait_s = self.state["first_order"][ids], dice.uniform(*_ORDERS_S, len(ids))
        self.state["goals"][0, ids] = due.where(due >= 0.0, asked[:, 0].float())
        self.state["change_in_s"][ids] = wait_s.where(due < 0.0, _ORDERS_S[1])
        self.state["first_order"][ids] = -1.0

    def _set_targets(self, seen: Percept, dice: Dice) -> None:
        """As a throw begins, some are given a target near where it would come down anyway."""
        assert seen.ball is not None
        state, frame = self.state, seen.ball.frame
        # A character that has just been started is still seen as it was.
        due = ((state["unaimed"] > 0.5) & (state["clock_s"] > 0.0)) | (seen.command[-1] > 0.5)
        state["unaimed"] *= state["clock_s"] == 0.0
        state["clock_s"] += self.step_s
        count = len(due)
        spot = frame.meant + _AIM_WITHIN_M * dice.uniform(-1.0, 1.0, 3, count)
        spot = seen.state.pos[0] + rotations.out_of_heading(seen.facing, spot)
        spot[2] = frame.meant[2]
        aimed = (frame.after_release_s < -0.3) & dice.chance(_AIMED_SHARE, count)
        state["goals"][1:] = torch.where(due, spot * aimed, state["goals"][1:])

    def _set_drills(self, ids: Tensor, dice: Dice) -> Tensor:
        """Returns the motion [n] that each starts in."""
        repertoire, moves = self.steering, []
        for row, luck in zip(ids.tolist(), dice.uniform(0.0, 1.0, len(ids)).tolist(), strict=True):
            skills = self.drills[row % len(self.drills)].skills
            skill = skills[int(luck * len(skills))]
            takes = repertoire.serving(skill)
            self.state["goals"][0, row] = repertoire.skills.index(skill)
            moves.append(takes[row // len(self.drills) % len(takes)])
        return torch.tensor(moves).float()

    def _judge(self, seen: Percept, fell: Tensor, seconds_left: Tensor, dice: Dice) -> Tensor:
        assert seen.ball is not None
        state, step_s, ball, count = self.state, self.step_s, seen.ball, len(fell)
        self.log.note(seen, self.touching, self.steering.free_ball.radius_m)
        drill = [self.drills[row % len(self.drills)] for row in range(count)]
        dribbles, holds = (torch.tensor([d.kind == k for d in drill]) for k in ("dribble", "hold"))
        switches = torch.tensor([d.name == drills.SWITCH for d in drill])
        clock_s = state["clock_s"].clone()

        def at(seconds: Tensor | float) -> Tensor:
            return (clock_s > seconds - 0.5 * step_s) & (clock_s <= seconds + 0.5 * step_s)

        if self.table.moves:  # the brain picks its own take
            state["motion"] = torch.where(at(0.0), seen.command[1], state["motion"])
        motion = state["motion"].long()
        ends_s = self._seconds[motion]
        ends_s = ends_s + torch.where(seen.reference.ends > 0.5, -step_s, drills.SETTLING_S)
        due_s = torch.where(dribbles, drills.DRIBBLE_S - step_s, ends_s)
        state["due_s"] = torch.where(at(0.0), due_s, state["due_s"])

        # Turning is judged from a moment after the last order.
        since_s = drills.SETTLING_S + drills.SWITCH_AT_S * switches
        turn = (rotations.left_of(state["facing"]) * seen.facing).sum(dim=0).asin()
        state["turned_rad"] += turn * (clock_s > since_s)
        state["facing"], asked = seen.facing, state["goals"][0]
        own_rad_s, wanted_rad_s = (
            state["turned_rad"] / (due_s - since_s),
            self._turns_rad_s[asked.long()],
        )
        turns = own_rad_s * wanted_rad_s >= drills.LEAST_TURN_SHARE * wanted_rad_s.square()
        straight = (own_rad_s - wanted_rad_s).abs() < drills.STRAIGHT_RAD_S
        dribbled = (state["lost"] < 0.5) & torch.where(wanted_rad_s.abs() > 0.3, turns, straight)
        course = seen.reference.centre_vel[:2]
        wanted_m_s = rotations.length(course)
        behind_m_s = -(seen.centre_vel_error[:2] * course).sum(dim=0) / wanted_m_s.clamp(min=0.1)
        state["spare_m"] += step_s * ((1.0 - drills.LEAST_TRAVEL_SHARE) * wanted_m_s - behind_m_s)
        dribbled &= state["spare_m"] > 0.0
        others = int(self._is_dribble.sum())
        another = (asked + dice.uniform(1.0, max(others, 2), count).floor()) % max(others, 1)
        state["goals"][0] = torch.where(switches & at(drills.SWITCH_AT_S), another, asked)

        held = self.touching[:2].any(dim=0) & (rotations.length(ball.error) < drills.HELD_WITHIN_M)
        held &= (seen.phase >= 1.0) | (seen.reference.ends > 0.5)
        # A throw is judged while its ball is still in its first flight.
        peaked = (state["apex_m"] - self._apexes_m[motion]).abs() < drills.APEX_WITHIN_M
        flies = ball.frame.throws * ball.frame.matters * (ball.frame.after_release_s > 0.0) > 0.5
        on_course = rotations.length(ball.error) < drills.PASS_WITHIN_M
        state["sound"] *= ~flies | on_course | (self._apexes_m[motion] > _SHOT_ABOVE_M)
        thrown = peaked & (state["thrown"] > 0.5) & (state["sound"] > 0.5)

        met = torch.where(dribbles, dribbled, torch.where(holds, held, thrown)) & ~fell
        is_due = at(state["due_s"])
        cut_short = (fell | (seconds_left <= 0.0)) & (clock_s < state["due_s"])
        state["clock_s"] += step_s
        return (is_due | cut_short) * (2.0 * (met & is_due) - 1.0)


def _apex_m(motion: Motion) -> float:
    """Of the ball, once it has last been touched."""
    assert motion.ball is not None
    return float(motion.ball.position_m[find_touches(motion)[-1].last :, 2].max())
