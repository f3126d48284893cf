"""Sets the ball against its reference, and bends the reference to meet it.

The arms reach for where the ball really is, the steps lead to a ball that lies still, and a throw
is aimed at its target. These are fixed rules; the network learns what they get wrong.
"""

from dataclasses import dataclass, replace

import numpy as np
import torch
from torch import Tensor

from animation.characters.mass import GRAVITY_M_S2
from animation.handling.palms import Palms
from env_bridge.engine import BODY_STATE_SIZE
from trainer.brain import rotations
from trainer.brain.ball_baking import FLIGHT_S
from trainer.brain.body import BodyState
from trainer.brain.reference import BallFrame, ReferenceFrame

# What the game adds to the input: the ball as one more body, and each palm's force on it.
BALL_INPUTS = {"ball": BODY_STATE_SIZE, "palm_forces": 2}
LOWEST_TARGET_M = 0.3  # a target that is lower is none
_FARTHEST_REACH_M, _DRIVES_LAG_S = 0.3, 0.05
_ARC_M, _MOST_AIM_M_S = 0.3, 2.0  # a throw rises at least so far over a target above its release
_SEEKING_PER_S, _FASTEST_SEEKING_M_S, _MOST_TURN_RAD = 1.2, 0.5, 0.5
_UP, _LEVEL = rotations.column([0, 0, 1]), rotations.column([1, 1, 0])


@dataclass(frozen=True)
class BallPercept:
    """Vectors are in the reference's frame."""

    frame: BallFrame
    own: Tensor  # [6, N]: the ball's place from the root, and its velocity
    reference: Tensor  # [6, N], with any aim
    error: Tensor  # [3, N]; its height is over the floor. In an aimed flight: how it will miss
    vel_error: Tensor  # [3, N]; 0 around a bounce, where a moment's delay would reverse it
    spin: Tensor  # [3, N]
    from_seats: Tensor  # [2, 3, N]: from where it would sit in each hand
    palm_n: Tensor  # [2, N]
    aim: Tensor  # [3, N]: the change to the reference's release, in metres a second
    flies_aimed: Tensor  # [N]: 1 once a throw that has a target has been let go
    seeking: Tensor  # [N], from 0 to 1: how far its course is set by the ball or the target
    off_course: Tensor  # [N], radians

    @property
    def leeway(self) -> Tensor:
        """[N]: how many times the usual error is fair, for a ball that is out of reach."""
        flown = self.frame.throws * (self.frame.after_release_s / FLIGHT_S).clamp(0.0, 1.0)
        apart_m = (rotations.length(self.reference[:2]) - 0.7).relu()
        return 1.0 + 2.0 * flown + apart_m


def shortened(vector: Tensor, longest: float) -> Tensor:
    return vector * (longest / rotations.length(vector)).clamp(max=1.0)


def falling_to(height_m: Tensor, rising_m_s: Tensor) -> Tensor:
    """The seconds until a free ball comes down through a level `height_m` above it, or peaks."""
    squared = (rising_m_s.square() - 2.0 * GRAVITY_M_S2 * height_m).clamp(min=1e-4)
    return ((rising_m_s + squared.sqrt()) / GRAVITY_M_S2).clamp(min=0.0)


class Hands:
    def __init__(self, palms: Palms) -> None:
        self.bodies, self._trunk = torch.tensor(palms.hands), palms.trunk
        self._seats_m = rotations.column(palms.seats_m)
        arms = np.ravel(palms.arm_dofs)
        self._to_dofs = rotations.constant(np.eye(palms.kinematics.dof_count)[:, arms])

    def meet(
        self,
        reference: ReferenceFrame,
        frame: BallFrame,
        state: BodyState,
        facing: Tensor,
        sensed: Tensor,
        target: Tensor,
    ) -> tuple[ReferenceFrame, BallPercept]:
        """`sensed` [15, N] is laid out as `BALL_INPUTS`. `target` [3, N] is in the world."""
        root, position = state.pos[0], sensed[:3]
        turn = state.quat.index_select(0, self.bodies)
        seats = state.pos.index_select(0, self.bodies) + rotations.rotate(turn, self._seats_m)
        world = [position - root, sensed[7:10], sensed[10:13], target - root * _LEVEL]
        local = rotations.into_heading(
            facing, torch.cat([torch.stack([*world, state.centre_vel]), position - seats])
        )
        place, velocity, spin, goal, centre_vel = (local[row] for row in range(5))

        aims = frame.throws * (goal[2] > LOWEST_TARGET_M).float()
        aim = aims * _aim(frame, goal, centre_vel - reference.centre_vel)
        # Heights count from the floor, which a ball comes back from however low the hips are.
        wanted = frame.state[:3] + aim * frame.lever_s + _UP * (reference.root_height - root[2])
        wanted_vel = frame.state[3:] + aim * frame.lever_rate
        error, vel_error = place - wanted, (velocity - wanted_vel) * frame.clear

        reached = wanted + frame.follow * shortened(error + frame.lead_s * vel_error, 0.5)
        reached = reached + aim * (_DRIVES_LAG_S * frame.lever_rate)
        reached = root + rotations.out_of_heading(facing, reached) - state.pos[self._trunk]
        shift = rotations.unrotate(state.quat[self._trunk], reached) - frame.in_trunk
        arms = (frame.servo * shortened(shift, _FARTHEST_REACH_M)).sum(dim=1) + frame.squeeze

        seeks_target = aims * frame.seeks_target
        expected = frame.seeks_ball * wanted + seeks_target * frame.meant
        found = frame.seeks_ball * place + seeks_target * goal
        hurry = shortened(_SEEKING_PER_S * _LEVEL * (found - expected), _FASTEST_SEEKING_M_S)
        left = expected[0] * found[1] - expected[1] * found[0]
        ahead = (expected[:2] * found[:2]).sum(dim=0).relu() + 0.3

        flying = aims * (frame.after_release_s > 0.0).float()
        from_goal = place + _UP * root[2] - goal
        miss = _LEVEL * (from_goal + velocity * falling_to(-from_goal[2], velocity[2]))
        # A throw that peaks too low is easier to place, but never clears a rim.
        miss = miss + _UP * (velocity[2].square() - wanted_vel[2].square()) / (2.0 * GRAVITY_M_S2)
        ball = BallPercept(
            frame=frame,
            own=torch.cat([place, velocity]),
            reference=torch.cat([wanted, wanted_vel]),
            error=frame.matters * (error + flying * (miss - _LEVEL * error)),
            vel_error=frame.matters * (1.0 - flying) * vel_error,
            spin=spin,
            from_seats=local[5:],
            palm_n=sensed[BODY_STATE_SIZE:],
            aim=aim * (1.0 - flying),
            flies_aimed=flying,
            seeking=frame.seeks_ball + seeks_target,
            off_course=torch.atan(-left / ahead).clamp(-_MOST_TURN_RAD, _MOST_TURN_RAD),
        )
        bent = replace(
            reference,
            joint_target=reference.joint_target + self._to_dofs @ arms,
            centre_vel=reference.centre_vel + hurry,
        )
        return bent, ball


def _aim(frame: BallFrame, goal: Tensor, drift_m_s: Tensor) -> Tensor:
    """[3, N]: what to add to the release's velocity, for it to come down on `goal`."""
    apart = goal - frame.release + _LEVEL * drift_m_s * frame.after_release_s.clamp(-0.3, 0.0)
    arcing_m_s = (2.0 * GRAVITY_M_S2 * (apart[2] + _ARC_M).clamp(min=1e-4)).sqrt()
    rising_m_s = torch.maximum(frame.release_vel[2], arcing_m_s)
    needed = _LEVEL * apart / falling_to(apart[2], rising_m_s).clamp(min=0.2) + _UP * rising_m_s
    return (needed - frame.release_vel - _LEVEL * drift_m_s).clamp(-_MOST_AIM_M_S, _MOST_AIM_M_S)
