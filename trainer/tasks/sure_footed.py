"""Steering that reads the heightmap: it keeps to firm ground, and times steps for an edge."""

import numpy as np
import torch
from torch import Tensor

from animation.motions.motion import MotionTable
from trainer.brain.body import BodyModel
from trainer.brain.ground import Ground, Heightmap
from trainer.brain.rotations import column, constant
from trainer.brain.steering import Cue
from trainer.tasks.stick import Stick, read_stick

# Lengths are in heights of the standing root.
_BEARINGS_RAD = column(np.linspace(-0.75, 0.75, 13))
_LANE_WIDTH, _LANE_FROM, _LANE_TO = 0.3, 0.3, 1.9
_DETOUR_COST, _BEARING_SHARPNESS = 0.03, 60.0

_SPEEDS, _STEPS = 11, 4
_SPEED_SHARES = column(np.linspace(-0.3, 0.2, _SPEEDS))
_STEPS_AHEAD = column(range(_STEPS))
_STEP_WEIGHTS = column([1.0, 1.0, 0.8, 0.5])
_EDGE_HEIGHT, _CLEAR_OF_EDGE = 0.1, 0.5
_SLOWING_COST, _CHANGE_COST, _SPEED_SHARPNESS = 1.0, 0.1, 60.0
_SPEED_LAG_STEPS = 0.4


class SureFooted(Stick):
    """A map with width lets it turn aside from a drop. With `plans_steps` it picks its speed."""

    def __init__(
        self,
        table: MotionTable,
        default_speed_m_s: float,
        control_hz: int,
        grid: Heightmap,
        body: BodyModel,
        plans_steps: bool,
    ) -> None:
        super().__init__(table, default_speed_m_s, control_hz)
        self._grid, self._plans_steps = grid, plans_steps
        x, y = grid.grid_m / grid.size_m
        cosine, sine = _BEARINGS_RAD.cos().numpy(), _BEARINGS_RAD.sin().numpy()
        along, aside = cosine * x + sine * y, cosine * y - sine * x
        lanes = np.exp(-0.5 * (aside / _LANE_WIDTH) ** 2) * (along > _LANE_FROM)
        lanes *= np.maximum(1.0 - along / _LANE_TO, 0.0)
        self._lanes = constant(lanes / (lanes.sum(axis=1, keepdims=True) + 1e-9))

        rows = np.array(grid.along_m) / grid.size_m
        away = np.abs(rows[:, None] - 0.5 * (rows[1:] + rows[:-1])) / _CLEAR_OF_EDGE
        self._near_edge = column(np.maximum(1.0 - away, 0.0) ** 2)
        turns, kinematics = table.axes[1].count, body.kinematics
        straight = table.motions[turns // 2 : table.grid_size : turns]
        steps_m = [0.5 * motion.speed_m_s * motion.seconds for motion in straight]
        self._step_per_speed_s, self._least_step_m = np.polyfit(self.speeds.values, steps_m, 1)
        motion, foot = straight[len(straight) // 2], kinematics.feet[0]
        pose = kinematics.forward(motion.root_pos[0], motion.root_quat[0], motion.joint_pos[0])
        middle_m = pose[0][foot, 0] + kinematics.mass_centres_m[foot, 0]
        self._strike_ahead_m = float(middle_m - motion.root_pos[0, 0])

    def steer(self, cue: Cue) -> tuple[Tensor, Tensor]:
        assert cue.ground is not None
        bearing_rad, speed_m_s = read_stick(cue)
        if len(self._grid.left_m) > 1:
            bearing_rad = self._firm_bearing(cue.ground, bearing_rad)
        if self._plans_steps:
            speed_m_s = self._speed_that_clears(cue, cue.ground, speed_m_s)
        return cue.phase, self.towards(cue, bearing_rad, speed_m_s)

    def _firm_bearing(self, ground: Ground, asked_rad: Tensor) -> Tensor:
        """[N]. With no hole in sight it is the one asked for."""
        bearings_rad, holes = _BEARINGS_RAD, self._lanes @ ground.holes.flatten(0, 1)
        cost = holes + _DETOUR_COST * (bearings_rad - asked_rad).square()
        firm_rad = (torch.softmax(-_BEARING_SHARPNESS * cost, dim=0) * bearings_rad).sum(dim=0)
        return asked_rad + (20.0 * holes.amax(dim=0)).clamp(max=1.0) * (firm_rad - asked_rad)

    def _speed_that_clears(self, cue: Cue, ground: Ground, asked_m_s: Tensor) -> Tensor:
        """[N]: the speed near the asked one whose next footfalls stay farthest from any edge."""
        grid, middle = self._grid, len(self._grid.left_m) // 2
        heights_m, holes = ground.filled_m[:, middle], ground.holes[:, middle]
        edges = (heights_m[1:] - heights_m[:-1]).abs() / (_EDGE_HEIGHT * grid.size_m)
        edges = (edges + holes[1:] + holes[:-1]).clamp(max=1.0)
        risk = torch.maximum((self._near_edge * edges).amax(dim=1), 2.0 * holes)

        shares, now_m_s = _SPEED_SHARES, cue.last[0]
        speeds_m_s = (asked_m_s * (1.0 + shares)).clamp(self.speeds.low, self.speeds.high)
        to_strike = torch.floor(2.0 * cue.phase) + 1.0 - 2.0 * cue.phase
        steps = to_strike + _STEPS_AHEAD
        step_m = self._least_step_m + self._step_per_speed_s * now_m_s
        longer_m = self._step_per_speed_s * (speeds_m_s - now_m_s).unsqueeze(1)
        ahead_m = (
            self._strike_ahead_m + steps * step_m + (steps - _SPEED_LAG_STEPS).relu() * longer_m
        )
        met = grid.along(risk.unsqueeze(0), ahead_m.flatten(0, 1).unsqueeze(0))
        met = met.reshape(_SPEEDS, _STEPS, -1) * (ahead_m < grid.along_m[-1])
        cost = (_STEP_WEIGHTS * met).sum(dim=1) + _SLOWING_COST * shares.square()
        cost = cost + _CHANGE_COST * (speeds_m_s - now_m_s).square()
        return (torch.softmax(-_SPEED_SHARPNESS * cost, dim=0) * speeds_m_s).sum(dim=0)
