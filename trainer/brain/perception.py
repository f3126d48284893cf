"""Sets the character's state against its reference, and moves the reference on."""

from dataclasses import dataclass
from functools import cached_property

import torch
from torch import Tensor

from animation.handling.palms import Palms
from env_bridge.engine import BODY_STATE_SIZE
from trainer.brain import rotations
from trainer.brain.body import BodyModel, BodyState
from trainer.brain.footing import Footing, Legs
from trainer.brain.ground import Heightmap
from trainer.brain.handling import BALL_INPUTS, BallPercept, Hands
from trainer.brain.outlook import BRISK_WALK_M_S
from trainer.brain.reference import Outlook, Reference, ReferenceFrame
from trainer.brain.steering import Cue, Steering

# The reference faces at most this far from the character (as a sine), so that after a spin or a
# teleport the character carries on rather than unwinding.
_FACING_LEASH = 0.5
_TWIST_ONLY = rotations.column([1, 0, 0, 1])


@dataclass(frozen=True)
class Percept:
    """One moment. Errors are character minus reference, in the reference's frame."""

    perception: "Perception"
    state: BodyState
    reference: ReferenceFrame
    phase: Tensor  # [N]
    command: Tensor  # [A, N]
    cue: Cue
    footing: Footing | None  # for a brain with a heightmap
    ball: BallPercept | None  # for one with a free ball
    facing: Tensor  # [2, N]: the X of the reference's frame, when laid over the character
    facing_error: Tensor  # [N], radians
    tilt_error: Tensor  # [3, N], the root's rotation vector
    root_spin_error: Tensor  # [3, N]
    joint_error: Tensor  # [D, N]
    joint_vel_error: Tensor  # [D, N]
    body_error: Tensor  # [B, 3, N], with the roots together
    centre_error: Tensor  # [3, N], likewise
    centre_vel_error: Tensor  # [3, N]
    height_error: Tensor  # [N], the root's
    next_memory: Tensor  # [N, M] less any last targets, if the phase keeps the clip's own pace

    @cached_property
    def haste(self) -> Tensor:
        """[N]: the reference's speed over a brisk walk's, or 1. Errors grow in step with it."""
        return (rotations.length(self.reference.centre_vel) / BRISK_WALK_M_S).clamp(min=1.0)

    @cached_property
    def outlook(self) -> Outlook:
        return self.perception.reference.outlook_at(self.phase, self.command)

    @cached_property
    def momentum_error(self) -> Tensor:
        """[3, N], in radians a second."""
        own = rotations.into_heading(self.facing, self.perception.body.momentum(self.state))
        return own - self.outlook.momentum


class Perception:
    def __init__(
        self,
        body: BodyModel,
        reference: Reference,
        steering: Steering,
        control_hz: int,
        foresight: bool = False,
        adaptive_timing: bool = False,
        heightmap: Heightmap | None = None,
        remembers_targets: bool = False,
    ) -> None:
        self.foresight, self.adaptive_timing = foresight, adaptive_timing
        self.body, self.reference, self.steering = body, reference, steering
        self.heightmap = heightmap
        self.legs = Legs(body)
        self.step_s = 1.0 / control_hz
        self._body_count = len(body.kinematics.names)
        self.input_layout = {"bodies": self._body_count * BODY_STATE_SIZE} | {
            goal.name: goal.size for goal in steering.goals
        }
        self._goal_count = sum(goal.size for goal in steering.goals)
        if heightmap:
            self.input_layout["heightmap"] = heightmap.size
        self.hands: Hands | None = None
        if reference.ball:
            self.hands = Hands(Palms(body.kinematics, reference.ball.radius_m))
        self.free_ball = steering.free_ball
        if self.free_ball:
            self.input_layout |= BALL_INPUTS
        self.command_names = [*reference.command_names, *steering.notes]
        self.memory_layout = {"phase": 1, "facing": 2} | dict.fromkeys(self.command_names, 1)
        if remembers_targets:
            self.memory_layout["last_targets"] = body.kinematics.dof_count

    def blank_inputs(self, count: int) -> tuple[Tensor, Tensor]:
        """Zero inputs and zero memory for `count` characters."""
        inputs, memory = (sum(each.values()) for each in (self.input_layout, self.memory_layout))
        return torch.zeros(count, inputs), torch.zeros(count, memory)

    def __call__(self, inputs: Tensor, memory: Tensor) -> Percept:
        """`inputs` [N, I] and `memory` [N, M] are laid out as declared. Zero memory is a start."""
        inputs, memory = inputs.T.contiguous(), memory.T.contiguous()
        split = self.input_layout["bodies"]
        state = self.body.read(inputs[:split].reshape(self._body_count, BODY_STATE_SIZE, -1))
        goals, sensed = (
            inputs[split : split + self._goal_count],
            inputs[split + self._goal_count :],
        )
        facing = memory[1:3]
        ground = self.heightmap.read(sensed, state, facing) if self.heightmap else None
        ball = sensed if self.free_ball else None
        end = 3 + len(self.command_names)
        last, targets = (
            memory[3:end],
            memory[end:] if "last_targets" in self.memory_layout else None,
        )
        cue = Cue(goals, state, facing, memory[0].clamp(0.0, 1.0), last, ground, ball, targets)
        return self.compare(cue, *self.steering.steer(cue))

    def compare(self, cue: Cue, phase: Tensor, command: Tensor) -> Percept:
        """The character against the reference at `phase` [N] and `command` [A, N]."""
        state, wanted_facing = cue.state, cue.facing
        reference, footing = self.reference.at(phase, command), None
        height_m = state.pos[0, 2]
        if cue.ground:
            lifts = self.reference.lifts_at(phase, command)
            reference, footing = self.legs.fit(reference, lifts, state, cue.ground)
            height_m = height_m - footing.level_m

        # The twist of (root / reference root) is a heading that stays defined upside down.
        turn = rotations.divide(state.quat[0], reference.root_quat)
        w, z, root_pos = turn[0], turn[3], state.pos[0]
        facing = torch.stack([w * w - z * z, 2.0 * w * z]) / (w * w + z * z + 1e-12)
        sine = (rotations.left_of(wanted_facing) * facing).sum(dim=0)
        facing_error = torch.asin(sine.clamp(-_FACING_LEASH, _FACING_LEASH))
        facing_error = self.steering.off_course(facing_error, command)
        ball = None
        if self.hands and cue.ball is not None:
            frame, target = (
                self.reference.ball_at(phase, command),
                self.steering.target(cue, command),
            )
            reference, ball = self.hands.meet(reference, frame, state, facing, cue.ball, target)
            facing_error = facing_error + ball.seeking * (ball.off_course - facing_error)
        whole = torch.stack([state.centre_pos - root_pos, state.centre_vel, state.spin[0]])
        whole = rotations.into_heading(facing, whole)

        next_phase = self.phase_after(phase, reference, 1.0)
        angle = reference.turn_rad_s * self.step_s - facing_error
        next_facing = torch.cos(angle) * facing + torch.sin(angle) * rotations.left_of(facing)
        joint_turn = rotations.between(reference.joint_quat, state.joint_quat)
        return Percept(
            perception=self,
            state=state,
            reference=reference,
            phase=phase,
            command=command,
            cue=cue,
            footing=footing,
            ball=ball,
            facing=facing,
            facing_error=facing_error,
            tilt_error=rotations.to_rotvec(rotations.between(turn * _TWIST_ONLY, turn)),
            root_spin_error=whole[2] - reference.root_spin,
            joint_error=self.body.coordinates(joint_turn),
            joint_vel_error=state.joint_vel - reference.joint_vel,
            body_error=rotations.into_heading(facing, state.pos - root_pos) - reference.body_pos,
            centre_error=whole[0] - reference.centre_pos,
            centre_vel_error=whole[1] - reference.centre_vel,
            height_error=height_m - reference.root_height,
            next_memory=torch.cat([next_phase.unsqueeze(0), next_facing, command]).T,
        )

    def phase_after(self, phase: Tensor, reference: ReferenceFrame, pace: Tensor | float) -> Tensor:
        """[N]: one control step later, at `pace` times the clip's own."""
        ahead = phase + reference.phase_rate_hz * (self.step_s * pace)
        return torch.where(reference.loops > 0.5, ahead - ahead.floor(), ahead.clamp(max=1.0))
