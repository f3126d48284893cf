"""The teacher that pretraining clones: the reference, plus simple balance feedback.

A planted leg rights the root with its hip and brakes the body with its ankle. A swinging leg
ignores the root's tilt and steps towards where the body is falling. The gains come from a search
for the longest survival of the built-in walk.
"""

import torch
from torch import Tensor

from animation.geometry.quaternions import Array
from animation.measures.dynamics import drive_torques_nm
from animation.motions.motion import Motion
from animation.motions.signals import smooth
from trainer.brain import rotations
from trainer.brain.body import BodyModel
from trainer.brain.perception import Percept, Perception
from trainer.brain.rotations import column, constant

# A drift along (x, y) is caught by swinging a hanging leg about (y, -x).
_CATCHING_AXIS = constant([[0, 1, 0], [-1, 0, 0], [0, 0, 0]])
_DRIFT_PER_LEAN_S = 1.5  # metres a second that a metre of lean counts for
_TILT_LOOKAHEAD_S = 0.09
_LEVEL = column([1, 1, 0])
_TURN_BACK = column([0, 0, 0.3])
# Radians about X and Y for each metre a second of drift.
_STEP_GAIN, _BRAKE_GAIN = column([0.16, 0.12, 0]), column([0.2, 0.3, 0])
_SOLE_LEVELLING = 0.3
_LOAD_CUTOFF_HZ = 6.0


class Teacher:
    def __init__(self, body: BodyModel) -> None:
        kinematics = body.kinematics
        self._feet = body.feet
        legs = [
            [part for part in kinematics.chain(foot) if part in kinematics.jointed]
            for foot in kinematics.feet
        ]
        # Hips, then ankles. A foot welded to the root gets the root, which has no coordinates.
        joints = [leg[end] if leg else 0 for end in (0, -1) for leg in legs]
        self._joints = torch.tensor(joints)
        self._to_dofs = constant(kinematics.dof_axes[:, joints]).flatten(1)

    def __call__(self, seen: Percept) -> Tensor:
        """Radians [D, N] to add to the reference's joint targets."""
        planted = seen.reference.planted[:, None]
        foot_error = seen.body_error.index_select(0, self._feet)
        support_error = (planted * foot_error).sum(dim=0) / planted.sum(dim=0).clamp(min=1.0)
        drift = seen.centre_vel_error + _DRIFT_PER_LEAN_S * (seen.centre_error - support_error)
        catch = _CATCHING_AXIS @ drift
        tilt = (seen.tilt_error + _TILT_LOOKAHEAD_S * seen.root_spin_error) * _LEVEL
        step = _STEP_GAIN * catch
        hips = torch.lerp(step - tilt, tilt + _TURN_BACK * seen.facing_error, planted)
        ankles = torch.lerp(-_SOLE_LEVELLING * step, -_BRAKE_GAIN * catch, planted)
        in_world = rotations.out_of_heading(seen.facing, torch.cat([hips, ankles]))
        in_joints = rotations.unrotate(seen.state.quat.index_select(0, self._joints), in_world)
        return self._to_dofs @ in_joints.flatten(0, 1)


class Loads:
    """What soft drives must be offset by, to carry the motion's weight and inertia."""

    def __init__(self, perception: Perception) -> None:
        kinematics = perception.body.kinematics

        def bake(motion: Motion) -> dict[str, Array]:
            torque_nm = smooth(drive_torques_nm(kinematics, motion), motion.fps, _LOAD_CUTOFF_HZ)
            torque_nm = torque_nm.clip(-kinematics.torque_limit_nm, kinematics.torque_limit_nm)
            return {"offset_rad": torque_nm / kinematics.stiffness_nm_rad}

        self._at = perception.reference.lookup_of(bake)

    def __call__(self, seen: Percept) -> Tensor:
        """[D, N]"""
        return self._at(seen.phase, seen.command)["offset_rad"]
