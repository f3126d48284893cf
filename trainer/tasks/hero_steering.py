"""The hero's steering: gaits by the stick, moves by the buttons, and getting up by itself."""

import math

import numpy as np
import torch
from torch import Tensor

from animation.motions.motion import MotionTable
from trainer.brain import rotations
from trainer.brain.body import BodyModel
from trainer.brain.features import Feature, beats_of_each
from trainer.brain.perception import Percept
from trainer.brain.rotations import column, constant
from trainer.brain.steering import SURE_STEPS, Cue, Goal
from trainer.tasks.hero_moves import BUTTONS, GET_UP_BACK, GET_UP_FRONT, MOVES
from trainer.tasks.stick import Stick, read_stick

SPEED, TURN, MOVE, PRESSED, DOWN_S = range(5)  # the rows of its command

_DOWN_TILT_RAD = math.radians(60.0)
_DOWN_BELOW, _LYING_BELOW = 0.45, 0.3  # of the standing root's height
_FLAT, _STILL_M_S, _LONGEST_DOWN_S = 0.8, 0.4, 1.8
_READY_M_S, _READY_RAD_S, _READY_DRIFT_M_S = 0.25, 0.7, 0.3
_FASTEST_WALK_M_S = 1.5
_BOLDER = 0.5
_SETTLING_S, _STUMBLING_M_S = 0.45, 0.6
_OTHER_BUTTON_M_S = 100.0
_AXES = column([[1, 0, 0], [0, 0, 1]])


class HeroSteering(Stick):
    """A press is kept until a move can begin: at the right speed, and on the right foot."""

    notes = ("pressed", "down_s")
    sideways_m_s2 = 2.8  # it turns on slopes, and just after landing

    def __init__(
        self, table: MotionTable, speed_m_s: float, control_hz: int, size_m: float
    ) -> None:
        super().__init__(table, speed_m_s, control_hz)
        self.goals += tuple(
            Goal(
                name=name, kind="button", description=f"Press to {name}.", low=0, high=1, default=0
            )
            for name in BUTTONS
        )
        self._size_m, self._move_seconds = size_m, [move.seconds for move in table.moves]
        standing = np.array([move.gait_phase is None for move in MOVES])
        self.move_speeds_m_s = np.where(standing, 0.0, [move.speed_m_s for move in table.moves])
        turns = table.axes[1].count
        strides_s = [each.seconds for each in table.motions[turns // 2 : table.grid_size : turns]]
        facts = [
            self.move_speeds_m_s,
            [move.gait_phase or 0.0 for move in MOVES],
            self._move_seconds,
            np.interp(self.move_speeds_m_s, self.speeds.values, strides_s),
            standing,
            [BUTTONS.index(move.button) + 1 if move.button else -1 for move in MOVES],
        ]
        (
            self._speeds,
            self._phases,
            self._seconds,
            self._strides_s,
            self._standing,
            self._buttons,
        ) = map(column, facts)
        self._extra_boldness = column([_BOLDER * (move.button != "strike") for move in MOVES])
        self._numbers = column(range(1, len(MOVES) + 1))
        self._facts = constant(facts[:5])

    def steer(self, cue: Cue) -> tuple[Tensor, Tensor]:
        phase, move = self._after_any_move(cue)
        pressed = torch.where(cue.goals[5] > 0.5, 2.0, cue.last[PRESSED])
        pressed = torch.where(cue.goals[4] > 0.5, 1.0, pressed)
        # A button that is still down as its move begins asks for nothing more.
        pressed = pressed * (1.0 - (move > 0.5).float() * (phase < 0.5).float())

        # Of the moves for that button, those whose speed is nearest. [moves, N]
        misfit = (self._speeds - cue.last[SPEED]).abs()
        misfit = misfit + _OTHER_BUTTON_M_S * (self._buttons - pressed).abs()
        wanted = (misfit < misfit.amin(dim=0).clamp(max=0.5 * _OTHER_BUTTON_M_S) + 0.01).float()
        waiting = wanted.amax(dim=0)
        bearing_rad, speed_m_s = read_stick(cue)
        # At a run it tends to veer off the reference's facing, so that is steered against.
        aside_m_s = (cue.state.centre_vel[:2] * rotations.left_of(cue.facing)).sum(dim=0)
        running = (cue.last[SPEED] - _FASTEST_WALK_M_S).clamp(0.0, 1.0)
        bearing_rad = bearing_rad - running * aside_m_s / cue.last[SPEED].clamp(min=1.0)
        speed_m_s = speed_m_s * (1.0 - waiting) + (wanted * self._speeds).amax(dim=0)
        gait = self.towards(cue, bearing_rad * (1.0 - waiting), speed_m_s)
        phase, move, began = self._begin(cue, phase, move, wanted * (misfit < _READY_M_S).float())

        phase, move, down_s = self._go_down(cue, phase, move)
        speed_m_s = (self._which(move) * self._speeds).sum(dim=0)
        gait = torch.where(move > 0.5, torch.stack([speed_m_s, 0.0 * speed_m_s]), gait)
        pressed = pressed * (1.0 - began) * (move < GET_UP_FRONT - 0.5).float()
        return phase, torch.cat([gait, torch.stack([move, pressed, down_s])])

    def off_course(self, facing_error: Tensor, command: Tensor) -> Tensor:
        """It gets up facing whichever way it fell."""
        return facing_error * (command[MOVE] < GET_UP_FRONT - 0.5).float()

    def emboldened(self, wish_rad: Tensor, command: Tensor) -> Tensor:
        """Exploration shrinks to suit the gaits, and would be too little to find a jump."""
        return wish_rad * (1.0 + (self._which(command[MOVE]) * self._extra_boldness).sum(dim=0))

    def features(self) -> dict[str, Feature]:
        def doing(seen: Percept, _: BodyModel) -> Tensor:
            down_s = seen.command[DOWN_S:]
            return torch.cat([self._which(seen.command[MOVE]), down_s, (down_s > 0.0).float()])

        beats = beats_of_each(self._move_seconds, MOVE, first=1)
        return super().features() | {"beats": beats, "doing": Feature(doing)}

    def _which(self, move: Tensor) -> Tensor:
        """[moves, N]: 1 for the move under way, if any."""
        return (1.0 - (self._numbers - move).abs()).relu()

    def _after_any_move(self, cue: Cue) -> tuple[Tensor, Tensor]:
        """The phase and the move. One in its last step hands its last moments to the gait."""
        move = cue.last[MOVE]
        facts = self._facts @ self._which(move)
        left_s = (1.0 - cue.phase) * facts[2]
        over = (move > 0.5).float() * (left_s < SURE_STEPS * self.step_s).float()
        # Only the gait can take a step, so a move on the spot gives way to it in a stumble.
        stumbles = (rotations.length(cue.state.centre_vel[:2]) > _STUMBLING_M_S).float()
        over = torch.maximum(over, stumbles * facts[4] * (left_s < _SETTLING_S).float())
        gait_phase = facts[1] + 1.0 - left_s / facts[3].clamp(min=0.1)
        gait_phase = gait_phase - torch.floor(gait_phase)
        return torch.where(over > 0.5, gait_phase, cue.phase), move * (1.0 - over)

    def _begin(
        self, cue: Cue, phase: Tensor, move: Tensor, wanted: Tensor
    ) -> tuple[Tensor, Tensor, Tensor]:
        """The phase, the move, and 1 where that has just begun."""
        since_s = (phase - self._phases) * self._strides_s
        on_time = (since_s > -1e-6).float() * (since_s < SURE_STEPS * self.step_s).float()
        drift = rotations.length(cue.state.centre_vel[:2] - cue.facing * cue.last[SPEED])
        steady = (drift < _READY_DRIFT_M_S * (1.0 + cue.last[SPEED])).float()
        steady = steady * (cue.last[TURN].abs() < _READY_RAD_S).float() * (move < 0.5).float()
        begins = wanted * torch.maximum(on_time, self._standing) * steady
        began = begins.sum(dim=0)
        first_phase = (begins * (1.0 - self._standing) * since_s / self._seconds).sum(dim=0)
        return phase * (1.0 - began) + first_phase, move + (begins * self._numbers).sum(0), began

    def _go_down(self, cue: Cue, phase: Tensor, move: Tensor) -> tuple[Tensor, Tensor, Tensor]:
        """The phase, the move and the time down. Until it lies still, it holds a get-up's start."""
        state, down_s = cue.state, cue.last[DOWN_S]
        rising = rotations.rotate(state.quat[0], _AXES)[:, 2]
        chest_up, upright = rising[0], rising[1]
        height = (state.pos[0, 2] - (cue.ground.level_m if cue.ground else 0.0)) / self._size_m
        toppled = torch.maximum(math.cos(_DOWN_TILT_RAD) - upright, _DOWN_BELOW - height) > 0.0
        falls = toppled.float() * (move < GET_UP_FRONT - 0.5).float()

        lies = (height < _LYING_BELOW).float() * (chest_up.abs() > _FLAT).float()
        lies = lies * (rotations.length(state.centre_vel) < _STILL_M_S).float()
        stays = (down_s > 0.0).float() * (down_s < _LONGEST_DOWN_S).float() * (1.0 - lies)
        down = torch.maximum(falls, stays)
        # On its side, it keeps to the way that it has begun to roll.
        leaning = 0.3 * (move - 0.5 * (GET_UP_FRONT + GET_UP_BACK)) * stays
        get_up = GET_UP_FRONT + (chest_up + leaning > 0.0).float()
        move = torch.where(down > 0.5, get_up, move)
        return phase * (1.0 - down), move, down * (down_s + self.step_s)
