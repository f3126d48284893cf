"""From raw body states to joint states and the centre of mass, and from wishes to safe targets."""

from dataclasses import dataclass

import numpy as np
import torch
from torch import Tensor

from animation.characters.kinematics import Kinematics
from animation.characters.mass import mass_properties
from animation.measures.momentum import standing_inertia_kg_m2
from env_bridge.engine import BODY_FIELDS
from trainer.brain import rotations
from trainer.brain.rotations import column, constant


@dataclass(frozen=True)
class BodyState:
    """B bodies, J joints and D joint coordinates. All but the joints are in the world's axes."""

    pos: Tensor  # [B, 3, N]
    quat: Tensor  # [B, 4, N]
    vel: Tensor  # [B, 3, N]
    spin: Tensor  # [B, 3, N]
    joint_quat: Tensor  # [J, 4, N], from the rest pose
    joint_vel: Tensor  # [D, N]
    centre_pos: Tensor  # [3, N]
    centre_vel: Tensor  # [3, N]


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
        self._rest_quat = None if np.allclose(rest_quat[:, 0], 1.0) else column(rest_quat)
        self._mass_centres = rotations.Arms(kinematics.mass_centres_m)
        self._mass_shares = column(kinematics.masses_kg[:, None] / kinematics.masses_kg.sum())
        character, standing = kinematics.character, standing_inertia_kg_m2(kinematics)
        inertias = [mass_properties(b, character.added_inertia_kg_m2)[1] for b in character.bodies]
        self._inertia_shares = constant(np.array(inertias) / standing)
        self._mass_over_inertia = column(kinematics.masses_kg[:, None] / standing)

        axes = kinematics.dof_axes[:, jointed].reshape(kinematics.dof_count, -1)
        self._to_dofs, self._from_dofs = constant(axes), constant(axes.T)
        same_joint = kinematics.dof_body[:, None] == kinematics.dof_body
        self._sum_over_joint = constant(same_joint)
        self._is_ball = torch.tensor(same_joint.sum(axis=1, keepdims=True) == 3)
        self._low, self._high = map(column, kinematics.dof_range_rad.T)
        self._stiffness = column(kinematics.stiffness_nm_rad)
        self._damping = column(kinematics.damping_nms_rad)
        self._torque_limit = column(kinematics.torque_limit_nm)

    def read(self, bodies: Tensor) -> BodyState:
        """`bodies` is [B, 13, N], with the fields that an engine reports."""
        pos, quat, vel, spin = bodies.split(list(BODY_FIELDS.values()), dim=1)
        child_quat = quat.index_select(0, self._children)
        joint_quat = rotations.between(quat.index_select(0, self._parents), child_quat)
        if self._rest_quat is not None:
            joint_quat = rotations.between(self._rest_quat, joint_quat)
        joint_spin = spin.index_select(0, self._children) - spin.index_select(0, self._parents)
        arm = self._mass_centres.turned_by(quat)
        return BodyState(
            pos=pos,
            quat=quat,
            vel=vel,
            spin=spin,
            joint_quat=joint_quat,
            joint_vel=self._to_dofs @ rotations.unrotate(child_quat, joint_spin).flatten(0, 1),
            centre_pos=(self._mass_shares * (pos + arm)).sum(dim=0),
            centre_vel=(self._mass_shares * (vel + rotations.cross(spin, arm))).sum(dim=0),
        )

    def momentum(self, state: BodyState) -> Tensor:
        """[3, N]: angular, about the centre of mass, over the standing body's inertia."""
        arm = self._mass_centres.turned_by(state.quat)
        velocity = state.vel + rotations.cross(state.spin, arm)
        orbit = rotations.cross(state.pos + arm - state.centre_pos, velocity)
        own = self._inertia_shares @ rotations.unrotate(state.quat, state.spin)
        return (self._mass_over_inertia * orbit + rotations.rotate(state.quat, own)).sum(dim=0)

    def coordinates(self, joint_quat: Tensor) -> Tensor:
        """[J, 4, N] to [D, N]."""
        return self._to_dofs @ rotations.to_rotvec(joint_quat).flatten(0, 1)

    def rotations(self, joint_pos: Tensor) -> Tensor:
        """[D, N] to [J, 4, N]."""
        rotvec = (self._from_dofs @ joint_pos).reshape(len(self.kinematics.jointed), 3, -1)
        return rotations.from_rotvec(rotvec)

    def torque(self, state: BodyState, target: Tensor) -> Tensor:
        """What the drives apply on being given `target` [D, N], in N·m."""
        error = self.coordinates(rotations.between(state.joint_quat, self.rotations(target)))
        return self._stiffness * error - self._damping * state.joint_vel

    def effort(self, torque: Tensor) -> Tensor:
        """Each coordinate's whole joint's torque, as a share of its limit: [D, N]."""
        return torch.sqrt(self._sum_over_joint @ (torque * torque)) / self._torque_limit

    def safe_target(self, state: BodyState, wish: Tensor) -> Tensor:
        """`wish` [D, N], brought into the joints' ranges and then within their torque limits.

        Limiting the target, rather than the drive, works alike in every engine.
        """
        torque = self.torque(state, torch.minimum(torch.maximum(wish, self._low), self._high))
        torque = torque / self.effort(torque).clamp(min=1.0)
        error = (torque + self._damping * state.joint_vel) / self._stiffness
        ball = self.coordinates(rotations.multiply(state.joint_quat, self.rotations(error)))
        # A hinge's target must not wrap around at half a turn.
        return torch.where(self._is_ball, ball, self.coordinates(state.joint_quat) + error)
