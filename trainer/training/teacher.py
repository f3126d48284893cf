"""The teacher that pretraining clones: the reference, plus simple balance feedback.

A planted leg rights the root with its hip and brakes the body with its ankle. A swinging leg
ignores the root's tilt and steps towards where the body is falling.
"""

import numpy as np
import torch
from torch import Tensor

from trainer.brain import rotations
from trainer.brain.body import BodyModel
from trainer.brain.perception import Percept

GAINS = torch.tensor([1.0, 1.0, 0.16, 0.12, 0.2, 0.3, 1.5, 0.09, 0.3, 0.3])[None]
# A drift along (x, y) is caught by swinging a hanging leg about (y, -x).
_CATCHING_AXIS = rotations.constant([[0, -1, 0], [1, 0, 0], [0, 0, 0]])
_LEVEL = rotations.constant([1, 1, 0])


class Teacher:
    def __init__(self, body: BodyModel) -> None:
        kinematics = body.kinematics
        legs = [[b for b in kinematics.chain(f) if b in kinematics.jointed] for f in kinematics.feet]
        self._feet = body.feet
        # A foot that is welded to the root has no joint to balance with.
        joints = [leg[end] if leg else 0 for end in (0, -1) for leg in legs]
        self._joints = torch.tensor(joints)  # hips, then ankles
        axes = kinematics.dof_axes[:, joints]
        self._to_dofs = rotations.constant(np.reshape(axes, (len(axes), -1)).T)

    def __call__(self, seen: Percept) -> Tensor:
        """Radians [N, D] to add to the reference's joint targets."""
        g = GAINS[:, :, None, None].unbind(1)
        planted = seen.reference.planted[:, :, None]
        foot_error = seen.body_error.index_select(1, self._feet)
        support = (planted * foot_error).sum(dim=1) / planted.sum(dim=1).clamp(min=1.0)
        drift = (seen.centre_vel_error[:, None] + g[6] * (seen.centre_error - support)[:, None]) @ _CATCHING_AXIS
        tilt = (seen.tilt_error[:, None] + g[7] * seen.root_spin_error[:, None]) * _LEVEL
        z = g[0] * 0
        step = drift * torch.cat([g[2], g[3], z], 2)
        brake = drift * torch.cat([g[4], g[5], z], 2)
        yaw = seen.facing_error[:, None] * rotations.constant([0, 0, 1])
        hips = planted * (g[0] * tilt + g[9] * yaw) + (1.0 - planted) * (step - g[1] * tilt)
        ankles = -planted * brake - (1.0 - planted) * g[8] * step
        turns = torch.cat([hips, ankles], dim=1) @ seen.to_reference.transpose(1, 2)
        local = rotations.unrotate(seen.state.quat.index_select(1, self._joints), turns)
        return local.flatten(1) @ self._to_dofs
