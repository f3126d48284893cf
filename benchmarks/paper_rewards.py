"""DeepMimic's imitation reward, as its paper prints it and as its released code computes it.

The code is `CalcRewardImitate` and `SyncKinCharNewCycle` in xbpeng/DeepMimic's
DeepMimicCore/scenes/SceneImitate.cpp. Each term is weight * exp(-k * error).

| Term | Paper | Code |
| --- | --- | --- |
| Pose | 0.65, 2: sum of squared joint angles | 0.5, 2n/15: their weighted mean |
| Velocity | 0.1, 0.1: sum of squared joint spins | 0.05, 0.1n/15: their weighted mean |
| Hands and feet | 0.15, 40: in the world | 0.15, 10: from the root, in its heading |
| Centre of mass | 0.1, 10: its position, in the world | 0.1, 10: a tenth of its velocity's square |
| Root | | 0.2, 5: position, rotation, velocity and spin |

The choices:
- The root counts among the joints, with its rotation and spin in the world. The code does so, and
  the paper does not say.
- n is the number of bodies, since the code counts the root and fixed joints too.
- A hand or foot is its body's origin, which is its joint, as in the code. For the code's formula
  its height is from the ground, and the heading is where the root's forward axis points.
- The code's joint weights are its humanoid's. Other bodies get them by place in the limb.
- The reference travels and turns through the world as its clip does. At each loop its root moves
  over the ground to the character's, but keeps its heading, as in all the code's humanoid skills.
- It is at the phase that the brain reports, and travels as far as that phase moves. Its
  velocities are the clip's own, so a brain that changes its pace loses on those.
"""

from dataclasses import dataclass

import torch
from torch import Tensor

from animation.characters.kinematics import Kinematics
from trainer.brain import rotations
from trainer.brain.body import BodyState
from trainer.brain.reference import Reference

_FORWARD, _UP = rotations.column([1, 0, 0]), rotations.column([0, 0, 1])
_GROUND = 1.0 - _UP
# From the trunk outwards; the last stands for any further joints.
_LEG_WEIGHTS, _ARM_WEIGHTS, _NECK_WEIGHTS = (0.5, 0.3, 0.2), (0.3, 0.2), (0.3,)
_ROOT_WEIGHT, _TRUNK_WEIGHT = 1.0, 0.5


@dataclass(frozen=True)
class Pose:
    """N characters of B bodies, J joints and D coordinates. All but the joints are in the world."""

    body_pos: Tensor  # [B, 3, N]
    root_quat: Tensor  # [4, N]
    root_vel: Tensor  # [3, N]
    root_spin: Tensor  # [3, N]
    joint_quat: Tensor  # [J, 4, N]
    joint_vel: Tensor  # [D, N]
    centre_pos: Tensor  # [3, N]
    centre_vel: Tensor  # [3, N]

    @classmethod
    def of(cls, state: BodyState) -> "Pose":
        root = state.quat[0], state.vel[0], state.spin[0]
        joints = state.joint_quat, state.joint_vel
        return cls(state.pos, *root, *joints, state.centre_pos, state.centre_vel)


class WorldReference:
    """Carries the reference through the world. It starts under the character, facing along X."""

    def __init__(self, reference: Reference) -> None:
        self._reference = reference
        self._before: tuple[Tensor, Tensor, Tensor, Tensor] | None = None

    def advance(self, phase: Tensor, command: Tensor, root_pos: Tensor) -> Pose:
        """Once a step, with the character's `root_pos` [3, N]."""
        frame = self._reference.at(phase, command)
        start = phase, torch.zeros_like(phase), root_pos * _GROUND, frame.root_vel
        last_phase, yaw, ground_pos, last_vel = self._before or start
        wraps = phase < last_phase - 0.5
        clip_s = (phase - last_phase + wraps) / frame.phase_rate_hz
        yaw = yaw + frame.turn_rad_s * clip_s
        facing = torch.stack([yaw.cos(), yaw.sin()])

        def in_world(vector: Tensor) -> Tensor:
            return rotations.out_of_heading(facing, vector)

        root_vel = in_world(frame.root_vel)
        ground_pos = ground_pos + 0.5 * (last_vel + root_vel) * clip_s * _GROUND
        ground_pos = torch.where(wraps, root_pos * _GROUND, ground_pos)
        self._before = phase, yaw, ground_pos, root_vel
        origin = ground_pos + frame.root_height * _UP
        return Pose(
            body_pos=origin + in_world(frame.body_pos),
            root_quat=rotations.multiply(rotations.from_rotvec(yaw * _UP), frame.root_state()[3:7]),
            root_vel=root_vel,
            root_spin=in_world(frame.root_spin),
            joint_quat=frame.joint_quat,
            joint_vel=frame.joint_vel,
            centre_pos=origin + in_world(frame.centre_pos),
            centre_vel=in_world(frame.centre_vel),
        )


def step_rewards(kinematics: Kinematics, own: Pose, wanted: Pose) -> Tensor:
    """[2, N]: by the paper's formula, and by the code's."""
    root_angle = _squared(rotations.to_rotvec(rotations.between(wanted.root_quat, own.root_quat)))
    root_spin = _squared(own.root_spin - wanted.root_spin)
    angles = _squared(rotations.to_rotvec(rotations.between(wanted.joint_quat, own.joint_quat)))
    spins = (own.joint_vel - wanted.joint_vel).square()
    ends = kinematics.feet + kinematics.hands
    paper = (
        0.65 * torch.exp(-2.0 * (root_angle + angles.sum(dim=0)))
        + 0.1 * torch.exp(-0.1 * (root_spin + spins.sum(dim=0)))
        + 0.15 * torch.exp(-40.0 * _squared(own.body_pos - wanted.body_pos)[ends].sum(dim=0))
        + 0.1 * torch.exp(-10.0 * _squared(own.centre_pos - wanted.centre_pos))
    )

    weights = joint_weights(kinematics)
    weights, size = weights / weights.sum(), len(kinematics.names) / 15.0
    pose = weights[0] * root_angle + weights[kinematics.jointed] @ angles
    velocity = weights[0] * root_spin + weights[kinematics.dof_body] @ spins
    reach = _squared(_from_root(own) - _from_root(wanted))[ends].sum(dim=0)
    root = _squared(own.body_pos[0] - wanted.body_pos[0]) + 0.1 * root_angle
    root = root + 0.01 * _squared(own.root_vel - wanted.root_vel) + 0.001 * root_spin
    code = (
        0.5 * torch.exp(-2.0 * size * pose)
        + 0.05 * torch.exp(-0.1 * size * velocity)
        + 0.15 * torch.exp(-10.0 * reach)
        + 0.2 * torch.exp(-5.0 * root)
        + 0.1 * torch.exp(-10.0 * 0.1 * _squared(own.centre_vel - wanted.centre_vel))
    )
    return torch.stack([paper, code])


def joint_weights(kinematics: Kinematics) -> Tensor:
    """[B]: the code's `DiffWeight` of the joint above each body, which is 0 if that is fixed."""
    weights = [
        _TRUNK_WEIGHT * (body in kinematics.jointed) for body in range(len(kinematics.names))
    ]
    weights[0] = _ROOT_WEIGHT
    head = [] if kinematics.head is None else [kinematics.head]
    limbs = (head, _NECK_WEIGHTS), (kinematics.hands, _ARM_WEIGHTS), (kinematics.feet, _LEG_WEIGHTS)
    for ends, outwards in limbs:
        for end in ends:
            joints = (body for body in kinematics.own_chain(end) if body in kinematics.jointed)
            for place, body in enumerate(joints):
                weights[body] = outwards[min(place, len(outwards) - 1)]
    return torch.tensor(weights)


def _from_root(pose: Pose) -> Tensor:
    forward = rotations.rotate(pose.root_quat, _FORWARD)[:2]
    offsets = pose.body_pos - pose.body_pos[0] * _GROUND
    return rotations.into_heading(forward / rotations.length(forward), offsets)


def _squared(vector: Tensor) -> Tensor:
    return vector.square().sum(dim=-2)
