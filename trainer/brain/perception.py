"""Sets the character's state against its reference, and moves the reference on."""

from dataclasses import dataclass
from functools import cached_property

import torch
from torch import Tensor

from env_bridge.engine import BODY_STATE_SIZE
from trainer.brain import rotations
from trainer.brain.body import BodyModel, BodyState
from trainer.brain.reference import Reference, ReferenceFrame
from trainer.brain.steering import Steering

# The reference faces at most this far from the character (as a sine), so that after a spin or a
# teleport the character carries on rather than unwinding.
_FACING_LEASH = 0.5
_BRISK_WALK_M_S = 1.4
_TWIST_ONLY = rotations.constant([1, 0, 0, 1])
_SUM_OF_TWO = torch.ones(2, 1)


@dataclass(frozen=True)
class Percept:
    """One moment. Errors are character minus reference, in the reference's frame."""

    state: BodyState
    reference: ReferenceFrame
    phase: Tensor  # [N, 1]
    command: Tensor  # [N, A]
    to_reference: Tensor  # [N, 3, 3]: world rows times this are in the reference's frame
    facing_error: Tensor  # [N, 1], radians
    tilt_error: Tensor  # [N, 3], the root's rotation vector
    root_spin_error: Tensor  # [N, 3]
    joint_error: Tensor  # [N, D]
    joint_vel_error: Tensor  # [N, D]
    body_error: Tensor  # [N, B, 3], with the roots together
    centre_error: Tensor  # [N, 3], likewise
    centre_vel_error: Tensor  # [N, 3]
    height_error: Tensor  # [N, 1], the root's
    next_memory: Tensor  # [N, M]

    @cached_property
    def haste(self) -> Tensor:
        """[N, 1]: the reference's speed over a brisk walk's, or 1. Errors grow in step with it."""
        return (self.reference.centre_vel.norm(dim=1, keepdim=True) / _BRISK_WALK_M_S).clamp(
            min=1.0
        )


class Perception:
    def __init__(
        self, body: BodyModel, reference: Reference, steering: Steering, control_hz: int
    ) -> None:
        self.body, self.reference, self.steering = body, reference, steering
        self._step_s = 1.0 / control_hz
        self._body_count = len(body.kinematics.names)
        self.input_layout = {"bodies": self._body_count * BODY_STATE_SIZE} | {
            goal.name: goal.size for goal in steering.goals
        }
        self.memory_layout = {"phase": 1, "facing": 2} | {axis.name: 1 for axis in reference.axes}

    def __call__(self, inputs: Tensor, memory: Tensor) -> Percept:
        """`inputs` and `memory` are laid out as declared. All-zero memory is a valid start."""
        split = self.input_layout["bodies"]
        state = self.body.read(inputs[:, :split].reshape(-1, self._body_count, BODY_STATE_SIZE))
        phase, wanted_facing = memory[:, :1].clamp(0.0, 1.0), memory[:, 1:3]
        root_pos, root_quat = state.pos[:, 0], state.quat[:, 0]
        command = self.steering.command(inputs[:, split:], root_pos, wanted_facing, memory[:, 3:])
        reference = self.reference.at(phase, command)

        # The twist of (root / reference root) is a heading that stays defined upside down.
        turn = rotations.divide(root_quat, reference.root_quat)
        w, z = turn[:, :1], turn[:, 3:]
        facing = torch.cat([w * w - z * z, 2.0 * w * z], dim=1) / (w * w + z * z + 1e-12)
        to_reference = rotations.yaw_matrix(facing)
        sine = (rotations.left_of(wanted_facing) * facing) @ _SUM_OF_TWO
        facing_error = torch.asin(sine.clamp(-_FACING_LEASH, _FACING_LEASH))
        whole = torch.stack([state.centre_pos - root_pos, state.centre_vel, state.spin[:, 0]], 1)
        centre_pos, centre_vel, root_spin = (whole @ to_reference).unbind(1)

        ahead = phase + reference.phase_rate_hz * self._step_s
        next_phase = torch.where(reference.loops > 0.5, ahead - ahead.floor(), ahead.clamp(max=1.0))
        next_facing = rotations.turn_flat(
            facing, reference.turn_rad_s * self._step_s - facing_error
        )
        joint_turn = rotations.between(reference.joint_quat, state.joint_quat)
        return Percept(
            state=state,
            reference=reference,
            phase=phase,
            command=command,
            to_reference=to_reference,
            facing_error=facing_error,
            tilt_error=rotations.to_rotvec(rotations.between(turn * _TWIST_ONLY, turn)),
            root_spin_error=root_spin - reference.root_spin,
            joint_error=self.body.coordinates(joint_turn),
            joint_vel_error=state.joint_vel - reference.joint_vel,
            body_error=(state.pos - state.pos[:, :1]) @ to_reference - reference.body_pos,
            centre_error=centre_pos - reference.centre_pos,
            centre_vel_error=centre_vel - reference.centre_vel,
            height_error=root_pos[:, 2:] - reference.root_height,
            next_memory=torch.cat([next_phase, next_facing, command], dim=1),
        )
