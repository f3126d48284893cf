"""Kick a ball that lies still, and stay standing. docs/kicks.md states the same criteria."""

from dataclasses import replace
from typing import TYPE_CHECKING, ClassVar

import torch
from torch import Tensor

from animation.characters.description import Character
from animation.characters.kinematics import Kinematics
from animation.errors import InputError, suggest
from animation.measures import kick as finding
from animation.motions.halting import brought_to_a_stand
from animation.motions.mirroring import mirrored
from animation.motions.motion import Axis, Motion, MotionTable
from env_bridge.engine import BODY_STATE_SIZE, STRIKE_FIELDS
from trainer.brain import rotations
from trainer.brain.baking import holds_last_pose
from trainer.brain.body import BodyModel
from trainer.brain.perception import Percept
from trainer.brain.steering import Steering
from trainer.config.skill import Clip, SkillSettings
from trainer.tasks.ball_task import BALL
from trainer.tasks.dice import Dice
from trainer.tasks.kick_steering import Kicking
from trainer.tasks.responses import Channel
from trainer.tasks.task import Task

if TYPE_CHECKING:
    from trainer.tasks.world import World

STANDING_S = 2.0
_MISSED_AFTER_S, _NUDGED_M = 0.25, 0.02
_TOO_LATE_S, _OUT_OF_THE_WAY_M = 0.1, 20.0  # an episode that starts so late has no ball to kick
# A kick is paid at once, as much for each unit of weight as so many seconds of a full `goal`.
_PAID_S, _CONTACT_WEIGHT = 0.3, 1.0
_CUT_AFTER_S = 0.3
_ON_COURSE_M, _DOWN_M = 0.15, 0.01


class Kick(Task):
    """Sides are as for the right foot: a left foot's spin, alignment and bearing are negated."""

    steering: Kicking
    hold_s, exam_s = 1.0, torch.inf
    channels: ClassVar[dict[str, Channel]] = {
        "patch_m": Channel("From the wanted spot on the foot to where it met the ball", 0.05),
        "slip_m_s": Channel("How fast the foot slid over the ball as they met", 1.0),
        "alignment": Channel("The share of that slide that makes sidespin", 0.3),
        "spin_rad_s": Channel("The ball's spin about the vertical", 5.0, rises=True),
        "speed_m_s": Channel("How fast the ball left", 1.5),
        "loft_rad": Channel("How steeply it left", 0.15),
        "bearing_rad": Channel("How far to the left of the motion's forward it left", 0.15),
    }

    @staticmethod
    def fit(
        motion: Motion, clip: Clip, character: Character, settings: SkillSettings
    ) -> tuple[Motion, list[str]]:
        kinematics, motion = Kinematics(character), replace(motion, ball=None)
        if motion.loops:
            raise InputError(f"'{motion.name}' is a loop, and a kick ends. Set loop: false.")
        pose = kinematics.forward(motion.root_pos[-1], motion.root_quat[-1], motion.joint_pos[-1])
        is_down = kinematics.clearance(*pose)[kinematics.feet].max() < _DOWN_M
        if is_down and holds_last_pose(motion, kinematics):
            return motion, []
        return brought_to_a_stand(kinematics, motion), []

    @staticmethod
    def prepare(
        motions: list[Motion], character: Character, settings: SkillSettings
    ) -> tuple[MotionTable, SkillSettings]:
        if len(motions) != 1:
            raise InputError(f"A kick takes one motion, and there are {len(motions)}. Keep one.")
        kinematics, kick, (motion,) = Kinematics(character), settings.kick, motions
        if kick.foot is not None and kick.foot not in character.feet:
            raise InputError(
                f"kick.foot: '{kick.foot}' is no foot. {suggest(kick.foot, character.feet)}"
            )
        if (kick.moment_s or 0.0) >= motion.seconds:
            raise InputError(f"kick.moment_s must be under {motion.seconds:.2f}, the motion's end.")
        feet = [
            kinematics.names.index(name) for name in ([kick.foot] if kick.foot else character.feet)
        ]
        foot, moment_s, radius_m = feet[0], kick.moment_s, kick.ball.radius_m
        if not (kick.foot and moment_s):
            foot, fastest_s = finding.fastest_low_foot(kinematics, motion, feet, radius_m / 2)
            moment_s = moment_s or fastest_s
        spot_m = kick.spot_m or finding.ball_spot_m(kinematics, motion, foot, moment_s, radius_m)
        patch_m = kick.patch_m or finding.inside_of_foot_m(kinematics, foot)
        found = {"foot": kinematics.names[foot], "moment_s": round(moment_s, 4)}
        for key, metres in (("spot_m", spot_m), ("patch_m", patch_m)):
            found[key] = tuple(round(float(each), 4) for each in metres)
        changes: dict[str, object] = {"kick": kick.model_copy(update=found)}
        if "episode_seconds" not in settings.model_fields_set:
            changes["episode_seconds"] = round(moment_s + _MISSED_AFTER_S + STANDING_S + 0.1, 2)
        table = MotionTable((), (motion,))
        if kick.both_feet:
            pair = (mirrored(kinematics, motion), motion)
            order = 1 if finding.is_right(kinematics, foot) else -1
            table = MotionTable((Axis("side", -1.0, 1.0, 2),), pair[::order])
        return table, settings.model_copy(update=changes)

    @staticmethod
    def make_steering(table: MotionTable, settings: SkillSettings, body: BodyModel) -> Steering:
        return Kicking(table, settings.kick, body)

    def prepare_state(self, count: int) -> None:
        self._counters = ["touched", "responded", "reliable", "since_s", "judged", "earned", "cut"]
        self.state |= {name: torch.zeros(count) for name in (*self._counters, "side")}
        self.state["responses"] = torch.full([len(self.channels), count], torch.nan)
        self.state["launch"] = torch.zeros(BODY_STATE_SIZE, count)
        self.state["laid_m"] = torch.zeros(2, count)
        self._patch_m = rotations.column(self.settings.kick.patch_m)

    def start(self, ids: Tensor, anywhere: bool, dice: Dice) -> Tensor:
        for name in self._counters:
            self.state[name][ids] = 0.0
        self.state["responses"][:, ids] = torch.nan
        self.state["goals"][:, ids] = (ids % 2).float()
        return 1.0 - 2.0 * self.state["goals"][:, ids]

    def after_start(self, world: "World", ids: Tensor, phase: Tensor, command: Tensor) -> None:
        moved_m, ball = self.settings.kick.moved_m, self.steering.ball_at(phase, command)
        ball[:2] += world.dice.uniform(-moved_m, moved_m, 2, len(ids))
        too_late = self.steering.after_strike_s(phase) > -_TOO_LATE_S
        ball[0] += too_late * _OUT_OF_THE_WAY_M
        world.engine.place_prop(ids, BALL, ball.T)
        self.state["launch"][:, ids], self.state["laid_m"][:, ids] = ball, ball[:2]
        self.state["responded"][ids] = too_late.float()
        if not self.scoring:
            cut = world.dice.chance(self.settings.kick.cut_short, len(ids))
            self.state["cut"][ids] = (cut & ~too_late).float()

    def after_look(self, world: "World") -> None:
        if world.ball_strike is None or world.props is None:
            raise InputError("This engine does not report a kick. Use --engine mujoco.")
        state, seen, ball = self.state, world.seen, world.props[:, BALL].T
        striking, open_ = world.ball_strike[0] >= 0.0, state["responded"] < 0.5
        untouched = open_ & (state["touched"] < 0.5)
        side = state["side"] = self.steering.side(seen.command)
        if len(ids := (untouched & striking).nonzero()[:, 0]):
            self._note_contact(ids, world.ball_strike[:, ids], side[ids])
        # The launch is read once foot and ball have parted, so that a second touch counts.
        if len(ids := (open_ & ~untouched & ~striking).nonzero()[:, 0]):
            self._note_launch(ids, ball[:, ids], side[ids])
        missed = self.steering.after_strike_s(seen.phase) > _MISSED_AFTER_S
        missed |= rotations.length(ball[:2] - state["laid_m"]) > _NUDGED_M
        state["responded"] = state["responded"].masked_fill(untouched & ~striking & missed, 1.0)
        world.clip_ended |= state["cut"] * state["since_s"] > _CUT_AFTER_S

    def advance(self, seen: Percept, fell: Tensor, seconds_left: Tensor, dice: Dice) -> Tensor:
        state = self.state
        state["earned"] = torch.zeros(len(fell))
        stood = state["since_s"] >= STANDING_S
        due = (state["judged"] < 0.5) & (stood | fell | (seconds_left <= 0.0))
        state["judged"] = state["judged"].masked_fill(due, 1.0)
        state["since_s"] = state["since_s"] + self.step_s * state["responded"]
        return due * (2.0 * (self.kicked_well() & stood & ~fell) - 1.0)

    def kicked_well(self) -> Tensor:
        """[N]: what `success` asks, besides standing."""
        return self.state["reliable"] > 0.5

    def privileged(self) -> Tensor:
        """Whether there is a kick to come, and what is known of its worth."""
        state = self.state
        unpaid = 1.0 - state["responded"]
        worth = state["reliable"] * (_CONTACT_WEIGHT + self.objective.reward(state["responses"]))
        return torch.stack([unpaid, unpaid * worth])

    def goal_reward(self, seen: Percept, haste: Tensor) -> Tensor:
        astray_m = self.steering.coming(seen) * rotations.length(self.steering.astray_m(seen)[:2])
        astray_m = astray_m * (self.state["touched"] + self.state["responded"] < 0.5)
        on_course = super().goal_reward(seen, haste) / (1.0 + (astray_m / _ON_COURSE_M).square())
        return on_course + self.state["earned"] * (_PAID_S / self.step_s)

    def _note_contact(self, ids: Tensor, strike: Tensor, side: Tensor) -> None:
        body, point_m, normal, closing = strike.split([*STRIKE_FIELDS.values()])
        is_own = side == self.steering.own_side
        correct = body[0] == torch.where(is_own, *self.steering.feet)
        point_m[1] *= side * self.steering.own_side
        slip = closing - normal * (closing * normal).sum(dim=0)
        slip_m_s = rotations.length(slip)
        sideways = -side * (rotations.left_of(normal[:2]) * slip[:2]).sum(dim=0)
        sideways = sideways / (rotations.length(normal[:2]) * slip_m_s).clamp(min=1e-6)
        measured = torch.stack([rotations.length(point_m - self._patch_m), slip_m_s, sideways])
        self.state["responses"][:3, ids] = measured.where(correct, torch.nan)
        self.state["touched"][ids], self.state["reliable"][ids] = 1.0, correct.float()

    def _note_launch(self, ids: Tensor, ball: Tensor, side: Tensor) -> None:
        state, velocity, correct = self.state, ball[7:10], self.state["reliable"][ids]
        loft_rad = torch.atan2(velocity[2], rotations.length(velocity[:2]))
        bearing_rad = side * torch.atan2(velocity[1], velocity[0])
        measured = torch.stack([side * ball[12], rotations.length(velocity), loft_rad, bearing_rad])
        state["responses"][3:7, ids] = measured.where(correct > 0.5, torch.nan)
        state["launch"][:, ids], state["responded"][ids] = ball, 1.0
        worth = _CONTACT_WEIGHT + self.objective.reward(state["responses"][:, ids])
        state["earned"][ids] = correct * worth
