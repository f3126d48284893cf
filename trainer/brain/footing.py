"""Fits a reference that was made on level ground to the ground that is there.

The body goes by the lower foot, and each leg bends for what is under its foot or in its way. So
a policy from level ground nearly copes from its first step, and learns only the rest.
"""

from dataclasses import dataclass, replace

import numpy as np
import torch
from torch import Tensor

from animation.geometry import quaternions as quat
from trainer.brain import rotations
from trainer.brain.body import BodyModel, BodyState
from trainer.brain.ground import Ground
from trainer.brain.reference import Lifts, ReferenceFrame
from trainer.brain.rotations import column, constant

# Lengths are in heights of the standing root, and places along a foot are from its ankle.
AROUND_LANDING = column([-0.3, -0.15, 0.0, 0.15, 0.3, 0.45])
_SOLE, _HEEL, _TOES = column([0.0, 0.1]), -0.1, 0.22
_FARTHEST_SWING, _HIGHEST_LIFT, _EXTRA_CLEARANCE, _DEEPEST_SEEN = 0.8, 0.5, 0.06, 0.4
_PATH = column(np.linspace(0.0, 1.0, 10))
_SPAN = 0.12
_AROUND_SOLE = column(0.05 + _SPAN * np.arange(-2, 3))
_GENTLE_SLOPE, _STEEPEST_CLIMB = 0.05, 0.3
_UP = column([0, 0, 1])


@dataclass(frozen=True)
class Footing:
    level_m: Tensor  # [N]: the height that the reference's ground is at
    under_feet_m: Tensor  # [F, N]
    lift_m: Tensor  # [F, N]: how far the reference raises each foot
    slope: Tensor  # [2, N]
    normals: Tensor  # [F, 3, N]: of the ground under each foot, in the world. Its z is 1
    relief_m: Tensor  # [R, C, N]: the heightmap, from the level. A hole is as deep as is shown
    landing_m: Tensor  # [F, K, N]: the relief around where each foot will come down


class Legs:
    def __init__(self, body: BodyModel) -> None:
        self._body, self.feet, kinematics = body, body.feet, body.kinematics
        self._size_m = kinematics.standing_root_height_m
        legs = [kinematics.own_chain(foot) for foot in kinematics.feet]
        rest_quat = kinematics.rest_pose()[1][kinematics.feet]
        ankle_axes = quat.rotate(rest_quat, kinematics.dof_axes[:, kinematics.feet])
        self._ankles = constant(ankle_axes).flatten(1)  # [D, F * 3]
        in_leg = np.array([[part in leg for leg in legs] for part in range(len(kinematics.names))])
        self._body_legs, self._dof_legs = constant(in_leg), constant(in_leg[kinematics.dof_body])

    def lifted(
        self, pose: ReferenceFrame, lifts: Lifts, lift_m: Tensor, ankles_rad: Tensor | float = 0.0
    ) -> ReferenceFrame:
        """`pose` with its feet raised by `lift_m` [F, N], and turned by `ankles_rad` [D, N]."""
        turn = lifts.joint_pos * (self._dof_legs @ lift_m) + ankles_rad
        return replace(
            pose,
            joint_quat=self._body.rotations(self._body.coordinates(pose.joint_quat) + turn),
            joint_target=pose.joint_target + turn,
            body_pos=pose.body_pos + lifts.body_pos * (self._body_legs @ lift_m).unsqueeze(1),
        )

    def fit(
        self, pose: ReferenceFrame, lifts: Lifts, state: BodyState, ground: Ground
    ) -> tuple[ReferenceFrame, Footing]:
        grid, size_m = ground.grid, self._size_m
        feet = state.pos.index_select(0, self.feet) - state.pos[0]
        feet = rotations.into_heading(ground.facing, feet)
        ahead_m, left_m = feet[:, :1], feet[:, 1]
        lanes = grid.lanes(ground.filled_m, left_m)
        under_m = grid.along(lanes, ahead_m + size_m * _SOLE).amax(dim=1)

        # A slope rises all along the foot. A step rises in one place, and leaves the sole level.
        spans_m = grid.along(lanes, ahead_m + size_m * _AROUND_SOLE)
        rises = (spans_m[:, 1:] - spans_m[:, :-1]) / (_SPAN * size_m)
        ahead = rises.amin(dim=1).relu() - (-rises.amax(dim=1)).relu()

        to_landing_m = lifts.to_landing_m.unsqueeze(1)
        swing_m = to_landing_m.clamp(max=_FARTHEST_SWING * size_m) + (_TOES - _HEEL) * size_m
        way_m = _HEEL * size_m + _PATH * swing_m
        path_m = grid.along(lanes, ahead_m + way_m) - ahead.unsqueeze(1) * way_m
        in_the_way_m = (path_m.amax(dim=1) - under_m).relu()
        in_the_way_m = in_the_way_m + (0.5 * in_the_way_m).clamp(max=_EXTRA_CLEARANCE * size_m)
        # On a slope, a foot in the air need not pull the body down to its ground.
        on_a_slope = (ahead.abs() / _GENTLE_SLOPE).clamp(max=1.0)
        lowest_m = (under_m + on_a_slope * lifts.clearance_m).amin(dim=0)
        # A character that lies goes by the ground under its root, wherever its feet are.
        level_m = ground.level_m - lifts.upright * (ground.level_m - lowest_m).relu()
        lift_m = under_m + (1.0 - pose.planted) * in_the_way_m - level_m
        lift_m = lifts.upright * lift_m.clamp(0.0, _HIGHEST_LIFT * size_m)

        deepest_m = _DEEPEST_SEEN * size_m
        relief_m = ground.filled_m - level_m - 2.0 * deepest_m * ground.holes
        relief_m = relief_m.clamp(-deepest_m, deepest_m)
        around_m = ahead_m + to_landing_m + size_m * AROUND_LANDING
        landing_m = grid.along(grid.lanes(relief_m, left_m), around_m)
        climb_m_s = pose.centre_vel[0] * ground.slope[0].clamp(-_STEEPEST_CLIMB, _STEEPEST_CLIMB)
        pose = replace(pose, centre_vel=pose.centre_vel + _UP * climb_m_s)
        left, nothing = ground.slope[1] + 0.0 * ahead, 0.0 * ahead
        tilts = torch.stack([left, -ahead, nothing], dim=1).flatten(0, 1)
        normals = torch.stack([-ahead, -left, nothing + 1.0], dim=1)
        normals = rotations.out_of_heading(ground.facing, normals)
        footing = Footing(level_m, under_m, lift_m, ground.slope, normals, relief_m, landing_m)
        return self.lifted(pose, lifts, lift_m, lifts.upright * (self._ankles @ tilts)), footing
