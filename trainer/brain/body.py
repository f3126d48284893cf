"""From raw body states to joint states and the centre of mass, and from wishes to safe targets."""

from dataclasses import dataclass

import numpy as np
import torch
from torch import Tensor

from animation.characters.kinematics import Kinematics
from env_bridge.engine import BODY_FIELDS
from trainer.brain import rotations
from trainer.brain.rotations import constant


@dataclass(frozen=True)
class BodyState:
    """B bodies, J joints and D joint coordinates. All but the joints are in the world's axes."""

    pos: Tensor  # [N, B, 3]
    quat: Tensor  # [N, B, 4]
    vel: Tensor  # [N, B, 3]
    spin: Tensor  # [N, B, 3]
    joint_quat: Tensor  # [N, J, 4], from the rest pose
    joint_vel: Tensor  # [N, D]
    centre_pos: Tensor  # [N, 3]
    centre_vel: Tensor  # [N, 3]


class BodyModel:
    """The character's constants, as tensors."""

    def __init__(self, kinematics: Kinematics) -> None:
        jointed = kinematics.jointed
        self.kinematics = kinematics
        self.feet = torch.tensor(kinematics.feet)
        head = [] if kinematics.head is None else [kinematics.head]
        self.extremities = torch.tensor(kinematics.feet + kinematics.hands + head)
        self._children = torch.tensor(jointed)
        self._parents = torch.tensor([kinematics.parents[body] for body in jointed])
        rest_quat = kinematics.rest_quat[jointed]
        self._rest_quat = None if np.allclose(rest_quat[:, 0], 1.0) else constant(rest_quat)
        self._mass_centres = constant(kinematics.mass_centres_m)
        shares = kinematics.masses_kg / kinematics.masses_kg.sum()
        self._mean_by_mass = constant(np.kron(shares[:, None], np.eye(3)))  # [3B, 3]

        axes = kinematics.dof_axes[:, jointed].reshape(kinematics.dof_count, -1)
        self._from_dofs, self._to_dofs = constant(axes), constant(axes.T)
        same_joint = kinematics.dof_body[:, None] == kinematics.dof_body
        self._sum_over_joint = constant(same_joint)
        self._is_ball = torch.tensor(same_joint.sum(axis=1) == 3)
        self._low, self._high = constant(kinematics.dof_range_rad.T.copy())
        self._stiffness = constant(kinematics.stiffness_nm_rad)
        self._damping = constant(kinematics.damping_nms_rad)
        self._torque_limit = constant(kinematics.torque_limit_nm)

    def read(self, bodies: Tensor) -> BodyState:
        """`bodies` is [N, B, 13], as an engine reports it."""
        pos, quat, vel, spin = (p.contiguous() for p in bodies.split([*BODY_FIELDS.values()], 2))
        child_quat = quat.index_select(1, self._children)
        joint_quat = rotations.between(quat.index_select(1, self._parents), child_quat)
        if self._rest_quat is not None:
            joint_quat = rotations.between(self._rest_quat, joint_quat)
        joint_spin = spin.index_select(1, self._children) - spin.index_select(1, self._parents)
        arm = rotations.rotate(quat, self._mass_centres)
        return BodyState(
            pos=pos,
            quat=quat,
            vel=vel,
            spin=spin,
            joint_quat=joint_quat,
            joint_vel=rotations.unrotate(child_quat, joint_spin).flatten(1) @ self._to_dofs,
            centre_pos=(pos + arm).flatten(1) @ self._mean_by_mass,
            centre_vel=(vel + rotations.cross(spin, arm)).flatten(1) @ self._mean_by_mass,
        )

    def coordinates(self, joint_quat: Tensor) -> Tensor:
        """[N, J, 4] to [N, D]."""
        return rotations.to_rotvec(joint_quat).flatten(1) @ self._to_dofs

    def rotations(self, joint_pos: Tensor) -> Tensor:
        """[N, D] to [N, J, 4]."""
        rotvec = (joint_pos @ self._from_dofs).reshape(-1, len(self.kinematics.jointed), 3)
        return rotations.from_rotvec(rotvec)

    def torque(self, state: BodyState, target: Tensor) -> Tensor:
        """What the drives apply on being given `target`: [N, D], in N·m."""
        error = self.coordinates(rotations.between(state.joint_quat, self.rotations(target)))
        return self._stiffness * error - self._damping * state.joint_vel

    def effort(self, torque: Tensor) -> Tensor:
        """Each coordinate's whole joint's torque, as a share of its limit: [N, D]."""
        return torch.sqrt((torque * torque) @ self._sum_over_joint) / self._torque_limit

    def safe_target(self, state: BodyState, wish: Tensor) -> Tensor:
        """`wish` [N, D], brought into the joints' ranges and then within their torque limits.

        Limiting the target, rather than the drive, works alike in every engine.
        """
        torque = self.torque(state, torch.minimum(torch.maximum(wish, self._low), self._high))
        torque = torque / self.effort(torque).clamp(min=1.0)
        error = (torque + self._damping * state.joint_vel) / self._stiffness
        ball = self.coordinates(rotations.multiply(state.joint_quat, self.rotations(error)))
        # A hinge's target must not wrap around at half a turn.
        return torch.where(self._is_ball, ball, self.coordinates(state.joint_quat) + error)
