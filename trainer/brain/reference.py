"""The table of reference motions, and looking a pose up in it."""

import itertools
from dataclasses import dataclass

import numpy as np
import torch
from torch import Tensor

from animation.characters.kinematics import Kinematics
from animation.motions.motion import MotionTable
from trainer.brain.baking import bake
from trainer.brain.rotations import constant


@dataclass(frozen=True)
class ReferenceFrame:
    """The reference at one moment, in its own frame. J joints, D coordinates, F feet."""

    phase_rate_hz: Tensor  # [N, 1]
    turn_rad_s: Tensor  # [N, 1]
    loops: Tensor  # [N, 1], 0 or 1
    ends: Tensor  # [N, 1], 1 if the last pose cannot be held
    root_height: Tensor  # [N, 1], lifted clear of the ground
    root_quat: Tensor  # [N, 4]
    root_vel: Tensor  # [N, 3]
    root_spin: Tensor  # [N, 3]
    joint_quat: Tensor  # [N, J, 4], from the rest pose
    joint_vel: Tensor  # [N, D]
    joint_target: Tensor  # [N, D], which makes unloaded drives follow the reference
    body_pos: Tensor  # [N, B, 3], from the root
    centre_pos: Tensor  # [N, 3], the centre of mass, from the root
    centre_vel: Tensor  # [N, 3]
    foot_vel: Tensor  # [N, F, 3]
    planted: Tensor  # [N, F], from 0 to 1
    may_touch: Tensor  # [N, B], 1 for bodies that the motion brings to the ground


class Reference:
    """Blends the table linearly along each of its A axes and the phase."""

    def __init__(self, table: MotionTable, kinematics: Kinematics, lead_s: float) -> None:
        baked = [bake(motion, kinematics, lead_s) for motion in table.motions]
        self._shapes = {name: column.shape[1:] for name, column in baked[0].items()}
        self._widths = [int(np.prod(shape)) for shape in self._shapes.values()]
        rows = [np.hstack([c.reshape(len(c), -1) for c in cell.values()]) for cell in baked]
        self._rows = constant(np.vstack(rows))
        counts = np.array([motion.frame_count for motion in table.motions])
        self._first_row = constant(np.cumsum(counts) - counts)
        self._last_frame = constant(counts - 1)

        self.axes = table.axes
        sizes = [axis.count for axis in table.axes]
        self._low = constant([axis.low for axis in table.axes])
        self._cells_per_unit = constant([(a.count - 1) / (a.high - a.low) for a in table.axes])
        self._last_cell = constant(sizes) - 1
        self._strides = constant([np.prod(sizes[i + 1 :]) for i in range(len(sizes))])[:, None]
        corners = np.array(list(itertools.product((0, 1), repeat=len(sizes))))
        self._corners = constant(corners.T)  # [A, 2^A]
        self._corner_offsets = self._strides.T @ self._corners  # [1, 2^A]

    def at(self, phase: Tensor, command: Tensor) -> ReferenceFrame:
        """`phase` [N, 1] is from 0 to 1, and `command` [N, A] a place on the table's axes."""
        cell, weight = self._neighbours(phase, command)
        last_frame = self._last_frame[cell]
        frame = phase * last_frame
        before = torch.minimum(torch.floor(frame), last_frame - 1.0)
        later = weight * (frame - before)
        row = self._first_row[cell] + before
        rows = torch.nn.functional.embedding(torch.cat([row, row + 1.0], dim=1).long(), self._rows)
        blend = (torch.cat([weight - later, later], dim=1).unsqueeze(1) @ rows).flatten(1)
        columns = zip(self._shapes.items(), blend.split(self._widths, dim=1), strict=True)
        return ReferenceFrame(
            **{
                name: column.reshape(-1, *shape) if len(shape) > 1 else column
                for (name, shape), column in columns
            }
        )

    def _neighbours(self, phase: Tensor, command: Tensor) -> tuple[Tensor, Tensor]:
        """The motions around `command` [N, 2^A], and the weight of each."""
        weight = phase * 0.0 + 1.0
        if not self.axes:
            return (phase * 0.0).long(), weight
        place = torch.minimum(
            ((command - self._low) * self._cells_per_unit).relu(), self._last_cell
        )
        below = torch.minimum(torch.floor(place), self._last_cell - 1.0)
        for axis, above in enumerate((place - below).split(1, dim=1)):
            weight = weight * (1.0 - torch.abs(self._corners[axis] - above))
        return (below @ self._strides + self._corner_offsets).long(), weight
