"""The table of reference motions, and looking a pose up in it."""

import itertools
from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property

import numpy as np
import torch
from torch import Tensor
from torch.nn import functional

from animation.characters.kinematics import Kinematics
from animation.geometry.quaternions import Array
from animation.handling.ball import FreeBall
from animation.handling.palms import Palms
from animation.motions.motion import Motion, MotionTable
from trainer.brain.baking import bake
from trainer.brain.ball_baking import bake_ball
from trainer.brain.lifting import bake_lifts
from trainer.brain.outlook import bake_outlook
from trainer.brain.rotations import column, constant, length


@dataclass(frozen=True)
class ReferenceFrame:
    """The reference at one moment, in its own frame. J joints, D coordinates, F feet."""

    phase_rate_hz: Tensor  # [N]
    turn_rad_s: Tensor  # [N]
    loops: Tensor  # [N], 0 or 1
    ends: Tensor  # [N], 1 if the last pose cannot be held
    root_height: Tensor  # [N], lifted clear of the ground
    root_quat: Tensor  # [4, N]
    root_vel: Tensor  # [3, N]
    root_spin: Tensor  # [3, N]
    joint_quat: Tensor  # [J, 4, N], from the rest pose
    joint_vel: Tensor  # [D, N]
    joint_target: Tensor  # [D, N], which makes unloaded drives follow the reference
    body_pos: Tensor  # [B, 3, N], from the root
    centre_pos: Tensor  # [3, N], the centre of mass, from the root
    centre_vel: Tensor  # [3, N]
    foot_vel: Tensor  # [F, 3, N]
    planted: Tensor  # [F, N], from 0 to 1
    may_touch: Tensor  # [B, N], 1 for bodies that the motion brings to the ground

    def root_state(self) -> Tensor:
        """[13, N]: the root above the origin, in an engine's fields."""
        position = self.root_height * column([0, 0, 1])
        rotation = self.root_quat / length(self.root_quat)
        return torch.cat([position, rotation, self.root_vel, self.root_spin])


@dataclass(frozen=True)
class Outlook:
    """What the reference is about to do. Momenta are over the standing body's inertia, in rad/s."""

    vigour: Tensor  # [N]: how fast it travels or spins, over a brisk walk; at least 1
    up: Tensor  # [3, N], in the root's axes
    momentum: Tensor  # [3, N], angular
    velocity_change: Tensor  # [3, N], of the centre of mass in the next moments
    momentum_change: Tensor  # [3, N], likewise


@dataclass(frozen=True)
class Lifts:
    """How the reference steps onto higher ground: its change for each metre that a foot rises."""

    joint_pos: Tensor  # [D, N], for the foot of the coordinate's own leg
    body_pos: Tensor  # [B, 3, N], likewise
    to_landing_m: Tensor  # [F, N]: how far each foot has still to swing
    clearance_m: Tensor  # [F, N]: how high each is over level ground
    upright: Tensor  # [N]: 1 on its feet, down to 0 on the ground


@dataclass(frozen=True)
class BallFrame:
    """The reference's ball. Hands are the left, then the right, and each arm has A coordinates."""

    state: Tensor  # [6, N]: its place from the root, and its velocity
    spin: Tensor  # [3, N]
    touching: Tensor  # [2, N], from 0 to 1
    touching_soon: Tensor  # [2, N]
    sure: Tensor  # [N]: 0 as a touch begins or ends, when a step's delay is no fault
    clear: Tensor  # [N]: 0 at a bounce
    from_seats: Tensor  # [2, 3, N]: from where it would sit in each hand
    in_trunk: Tensor  # [3, N]: its place in the frame of the body that the arms hang from
    engaged: Tensor  # [2, N]: how far each hand attends to it
    follow: Tensor  # [N]: 1 where the hands go to it, 0 where they bring it to its path
    lead_s: Tensor  # [N]: how far they reach ahead of it
    servo: Tensor  # [2A, 3, N]: the arms' change for a metre along each of the trunk's axes
    squeeze: Tensor  # [2A, N]: the change that presses two hands to it
    seeks_ball: Tensor  # [N]: 1 on the way to a ball that lies still
    # These are about the throw that a motion ends with.
    throws: Tensor  # [N]: 1 if there is one
    after_release_s: Tensor  # [N]
    matters: Tensor  # [N]: 0 once its flight is settled
    release: Tensor  # [3, N], from the floor under the root
    meant: Tensor  # [3, N], likewise: the target that would need no aiming
    release_vel: Tensor  # [3, N]
    lever_s: Tensor  # [N]: the change of its path for a change of `release_vel`
    lever_rate: Tensor  # [N]
    seeks_target: Tensor  # [N]: 1 on the way to the throw

    def body_state(self, root_height: Tensor) -> Tensor:
        """[13, N]: with the root above the origin, in an engine's fields."""
        position = self.state[:3] + root_height * column([0, 0, 1])
        upright = column([1, 0, 0, 0]).expand(4, len(root_height))
        return torch.cat([position, upright, self.state[3:], self.spin])


class _Columns:
    """Named arrays with a row for each frame of each motion, as one matrix."""

    def __init__(self, baked: list[dict[str, Array]]) -> None:
        self._shapes = {name: values.shape[1:] for name, values in baked[0].items()}
        self._widths = [int(np.prod(shape)) for shape in self._shapes.values()]
        rows = [np.hstack([c.reshape(len(c), -1) for c in cell.values()]) for cell in baked]
        self._rows = constant(np.vstack(rows))

    def blend(self, rows: Tensor, weights: Tensor) -> dict[str, Tensor]:
        """Both are [N, neighbours]. Each column comes back as [..., N]."""
        if torch.jit.is_tracing():
            # `embedding_bag` is much the faster, but exports as a loop, which Unity lacks.
            blend = (weights.unsqueeze(1) @ functional.embedding(rows, self._rows)).flatten(1)
        else:
            blend = functional.embedding_bag(
                rows, self._rows, mode="sum", per_sample_weights=weights
            )
        parts = zip(self._shapes.items(), blend.T.contiguous().split(self._widths), strict=True)
        return {
            name: part if len(shape) == 1 else part.reshape(*shape, -1)
            for (name, shape), part in parts
        }


class Reference:
    """Blends the table linearly along each of its A axes and the phase.

    A command is a place on the axes. If the table has moves, its next row names one, counted from
    1, to follow instead. Any further rows are the steering's own.
    """

    def __init__(
        self,
        table: MotionTable,
        kinematics: Kinematics,
        lead_s: float,
        ball: FreeBall | None = None,
    ) -> None:
        self._table, self._kinematics, self.lead_s = table, kinematics, lead_s
        self.ball = ball
        baked = [bake(motion, kinematics, lead_s) for motion in table.motions]
        self._frames = _Columns(baked)
        self.ever_touching = np.flatnonzero(sum(cell["may_touch"][0] for cell in baked)).tolist()
        self._seconds = constant([motion.seconds for motion in table.motions])
        self.longest_s = max(motion.seconds for motion in table.motions)
        counts = np.array([motion.frame_count for motion in table.motions])
        self._first_row = constant(np.cumsum(counts) - counts)
        self._last_frame = constant(counts - 1)

        self.axes, self.moves = table.axes, table.moves
        self.command_names = [axis.name for axis in table.axes] + ["move"] * bool(table.moves)
        sizes = [axis.count for axis in table.axes]
        self._low = column([axis.low for axis in table.axes])
        self._cells_per_unit = column([(a.count - 1) / (a.high - a.low) for a in table.axes])
        self._last_cell = column(sizes) - 1
        self._strides = constant([[np.prod(sizes[i + 1 :]) for i in range(len(sizes))]])
        corners = np.array(list(itertools.product((0, 1), repeat=len(sizes))))
        self._corners = column(corners.T)  # [A, 2^A, 1]
        self._corner_offsets = constant(corners) @ self._strides.T  # [2^A, 1]

    def at(self, phase: Tensor, command: Tensor) -> ReferenceFrame:
        """`phase` [N] is from 0 to 1, and `command` [A, N] a place on the table's axes."""
        return ReferenceFrame(**self._frames.blend(*self._rows_at(phase, command)))

    def phase_rate_hz(self, command: Tensor) -> Tensor:
        """[N]: as `at` gives it, without blending a whole pose."""
        cell, weight = self._neighbours(torch.zeros(command.shape[1]), command)
        return (weight / self._seconds[cell]).sum(dim=0)

    def outlook_at(self, phase: Tensor, command: Tensor) -> Outlook:
        return Outlook(**self._outlooks.blend(*self._rows_at(phase, command)))

    def lifts_at(self, phase: Tensor, command: Tensor) -> Lifts:
        return Lifts(**self._lifts.blend(*self._rows_at(phase, command)))

    def ball_at(self, phase: Tensor, command: Tensor) -> BallFrame:
        return BallFrame(**self._balls.blend(*self._rows_at(phase, command)))

    def lookup_of(
        self, bake: Callable[[Motion], dict[str, Array]]
    ) -> Callable[[Tensor, Tensor], dict[str, Tensor]]:
        """For more columns, which `bake` gives frame by frame. It takes what `at` does."""
        columns = _Columns([bake(motion) for motion in self._table.motions])
        return lambda phase, command: columns.blend(*self._rows_at(phase, command))

    @cached_property
    def _balls(self) -> _Columns:
        assert self.ball is not None
        palms = Palms(self._kinematics, self.ball.radius_m)
        return _Columns([bake_ball(each, palms, self.ball) for each in self._table.motions])

    @cached_property
    def _lifts(self) -> _Columns:
        return _Columns([bake_lifts(each, self._kinematics) for each in self._table.motions])

    @cached_property
    def _outlooks(self) -> _Columns:
        """Baked on first use: a brain that never looks ahead does not carry it."""
        return _Columns([bake_outlook(each, self._kinematics) for each in self._table.motions])

    def _rows_at(self, phase: Tensor, command: Tensor) -> tuple[Tensor, Tensor]:
        cell, weight = self._neighbours(phase, command)
        last_frame = self._last_frame[cell]
        frame = phase * last_frame
        before = torch.minimum(torch.floor(frame), last_frame - 1.0)
        later = weight * (frame - before)
        row = self._first_row[cell] + before
        return torch.cat([row, row + 1.0]).T.long(), torch.cat([weight - later, later]).T

    def _neighbours(self, phase: Tensor, command: Tensor) -> tuple[Tensor, Tensor]:
        """The motions around `command` [2^A, N], and the weight of each."""
        nothing = phase.unsqueeze(0) * 0.0
        weight = nothing + 1.0
        if not self.axes:
            return nothing.long(), weight
        place = ((command[: len(self.axes)] - self._low) * self._cells_per_unit).relu()
        place = torch.minimum(place, self._last_cell)
        below = torch.minimum(torch.floor(place), self._last_cell - 1.0)
        above = place - below
        for axis in range(len(self.axes)):
            weight = weight * (1.0 - torch.abs(self._corners[axis] - above[axis]))
        cell = self._strides @ below + self._corner_offsets
        if self.moves:
            move = torch.floor(command[len(self.axes)] + 0.5).clamp(0.0, len(self.moves))
            cell = torch.where(move > 0.5, move + (self._table.grid_size - 1.0), cell)
        return cell.long(), weight
