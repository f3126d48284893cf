"""The style reward: how hard it is to tell a step of the character from one of its motions.

Both are described by `Transitions._describe`, from positions a control step apart. An engine's
velocities are of an instant and a clip's are smoothed, so those would give the character away.
"""

from dataclasses import dataclass, replace

import torch
from torch import Tensor

from trainer.brain import rotations
from trainer.brain.perception import Percept
from trainer.learning.discriminator import Discriminator
from trainer.tasks.dice import Dice
from trainer.tasks.skill import Skill

_REAL_COUNT, _AT_ONCE = 32_768, 4096
_HELD_SHARE = 0.15  # of a one-shot's transitions: those in which it holds its last pose
_UP = rotations.column([0, 0, 1])


@dataclass(frozen=True)
class _Pose:
    """In any upright axes. The P points are the feet, the hands, the head and any ball."""

    root_height: Tensor  # [N]
    root_quat: Tensor  # [4, N]
    joint_pos: Tensor  # [D, N]
    points: Tensor  # [P, 3, N], from the root
    counts: Tensor  # [P, 1, N]: 0 for a ball that has been thrown for good, else 1
    centre_pos: Tensor  # [3, N], from the root
    centre_vel: Tensor  # [3, N]

    def turned(self, yaw_rad: Tensor) -> "_Pose":
        facing = torch.stack([torch.cos(yaw_rad), torch.sin(yaw_rad)])
        return replace(
            self,
            root_quat=rotations.multiply(rotations.from_rotvec(_UP * yaw_rad), self.root_quat),
            points=rotations.out_of_heading(facing, self.points),
            centre_pos=rotations.out_of_heading(facing, self.centre_pos),
            centre_vel=rotations.out_of_heading(facing, self.centre_vel),
        )

    def with_ball(self, place: Tensor, matters: Tensor) -> "_Pose":
        points, counts = [self.points, place[None]], [self.counts, matters[None, None]]
        return replace(self, points=torch.cat(points), counts=torch.cat(counts))


class Transitions:
    """Describes control steps as rows [N, size], which tell no place, heading or phase."""

    def __init__(self, skill: Skill) -> None:
        self._perception, self._table = skill.perception, skill.table
        self._body, self._reference = skill.perception.body, skill.perception.reference
        self._control_hz = skill.settings.control_hz

    def simulated(self, before: Percept, after: Percept) -> Tensor:
        return self._describe(self._own_pose(before), self._own_pose(after))

    def real(self, phase: Tensor, command: Tensor) -> Tensor:
        """The reference's steps that begin at `phase` [N] and `command` [A, N]."""
        frame = self._reference.at(phase, command)
        later = self._reference_pose(self._perception.phase_after(phase, frame, 1.0), command)
        later = later.turned(frame.turn_rad_s / self._control_hz)
        return self._describe(self._reference_pose(phase, command), later)

    def draw(self, count: int, dice: Dice) -> Tensor:
        """Real ones from all over the table. Any moves share half of them evenly."""
        rows = [torch.zeros(0, count)]
        for axis in self._table.axes:
            if axis.name == "clip":  # whole clips are chosen, never blended
                rows.append(dice.uniform(0.0, axis.count, 1, count).floor())
            else:
                rows.append(dice.uniform(axis.low, axis.high, 1, count))
        if moves := len(self._table.moves):
            rows.append(dice.uniform(-moves, moves, 1, count).ceil().relu())
        command, share = torch.cat(rows), dice.uniform(0.0, 1.0, count)
        frame = self._reference.at(share, command)
        held = (share / (1.0 - _HELD_SHARE)).clamp(max=1.0)
        unfinished = share * (1.0 - frame.phase_rate_hz / self._control_hz).relu()
        one_shot = torch.where(frame.ends > 0.5, unfinished, held)
        return self.real(torch.where(frame.loops > 0.5, share, one_shot), command)

    def _reference_pose(self, phase: Tensor, command: Tensor) -> _Pose:
        frame = self._reference.at(phase, command)
        points = frame.body_pos.index_select(0, self._body.extremities)
        pose = _Pose(
            root_height=frame.root_height,
            root_quat=frame.root_quat / rotations.length(frame.root_quat),
            joint_pos=self._body.coordinates(frame.joint_quat),
            points=points,
            counts=torch.ones_like(points[:, :1]),
            centre_pos=frame.centre_pos,
            centre_vel=frame.centre_vel,
        )
        if self._reference.ball:
            ball = self._reference.ball_at(phase, command)
            return pose.with_ball(ball.state[:3], ball.matters)
        return pose

    def _own_pose(self, seen: Percept) -> _Pose:
        state = seen.state
        points = state.pos.index_select(0, self._body.extremities) - state.pos[0]
        pose = _Pose(
            root_height=seen.reference.root_height + seen.height_error,  # over its own ground
            root_quat=state.quat[0],
            joint_pos=self._body.coordinates(state.joint_quat),
            points=points,
            counts=torch.ones_like(points[:, :1]),
            centre_pos=state.centre_pos - state.pos[0],
            centre_vel=state.centre_vel,
        )
        if seen.ball:
            place = rotations.out_of_heading(seen.facing, seen.ball.own[:3])
            return pose.with_ball(place, seen.ball.frame.matters)
        return self._on_the_level(pose, seen) if seen.footing else pose

    def _on_the_level(self, pose: _Pose, seen: Percept) -> _Pose:
        """Takes out what the ground adds to the reference: the motions were made on the level."""
        fitted, level = seen.reference, self._reference.at(seen.phase, seen.command)
        bent = self._body.coordinates(fitted.joint_quat) - self._body.coordinates(level.joint_quat)
        lifted = (fitted.body_pos - level.body_pos).index_select(0, self._body.extremities)
        return replace(
            pose,
            joint_pos=pose.joint_pos - bent,
            points=pose.points - rotations.out_of_heading(seen.facing, lifted),
            centre_vel=pose.centre_vel - (fitted.centre_vel - level.centre_vel),
        )

    def _describe(self, before: _Pose, after: _Pose) -> Tensor:
        """In the root's axes, with which way is up: a heading is undefined in mid-flip."""
        hz = self._control_hz
        # The centre of mass moves smoothly, so its velocity means the same in both.
        centre_vel = 0.5 * (before.centre_vel + after.centre_vel)
        moved = (after.points - after.centre_pos) - (before.points - before.centre_pos)
        up, counts = _UP.expand_as(centre_vel), before.counts * after.counts
        points = [counts * after.points, counts * (centre_vel + hz * moved)]
        vectors = torch.cat([torch.stack([up, centre_vel]), *points])
        parts = [
            rotations.unrotate(after.root_quat, vectors).flatten(0, 1),
            hz * rotations.to_rotvec(rotations.between(before.root_quat, after.root_quat)),
            after.root_height[None],
            counts[:, 0] * (after.root_height + after.points[:, 2]),
            after.joint_pos,
            hz * (after.joint_pos - before.joint_pos),
        ]
        return torch.cat(parts).T.contiguous()


class Style:
    def __init__(self, skill: Skill, seed: int) -> None:
        self._transitions = Transitions(skill)
        # The same for every seed, so that checkpoints need not hold them.
        dice = Dice(0)
        real = [self._transitions.draw(_AT_ONCE, dice) for _ in range(_REAL_COUNT // _AT_ONCE)]
        self.discriminator = Discriminator(torch.cat(real), skill.settings.style, seed)

    def judge(self, before: Percept, after: Percept, genuine: Tensor) -> Tensor:
        """The reward [N] for a step. It then learns from the steps that are `genuine` [N]."""
        transitions = self._transitions.simulated(before, after)
        reward = self.discriminator.reward(transitions).nan_to_num()
        self.discriminator.show(transitions[genuine & transitions.sum(dim=1).isfinite()])
        return reward
