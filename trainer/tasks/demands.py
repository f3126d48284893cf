"""What a skill's motions ask of the body and of the training: the source of every `auto`."""

import math
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from animation.characters.kinematics import Kinematics
from animation.geometry import quaternions as quat
from animation.motions.flight import find_flights
from animation.motions.looping import unrolled
from animation.motions.motion import Motion
from animation.retarget.review import strength_needed
from trainer.brain.baking import may_touch

MOST_AUTO_STRENGTH = 2.0
# Balance, landings and the drives' own damping all take more than the motion alone.
_CALM_MARGIN, _ACROBATIC_MARGIN, _STRENGTH_STEP = 1.25, 2.0, 0.25
_CALM_EXPLORATION_RAD, _ACROBATIC_EXPLORATION_RAD = 0.12, 0.2
_CLONING_STEPS = 200
_CALM_POSE_ERROR_CM, _ACROBATIC_POSE_ERROR_CM, _MOST_POSE_ERROR_CM = 5.0, 8.0, 10.0
_PERSON_M = 1.75
_PATIENT_SAMPLES, _SAMPLES_PER_CM = 1_000_000, 250_000
_LEAP_S = 0.2  # longer than a jogger is in the air
_WHIRL_RAD_S = 5.0


@dataclass(frozen=True)
class Demands:
    touching: list[str]  # the bodies above the lower legs that come to the ground
    longest_flight_s: float
    top_spin_rad_s: float  # the root's

    @classmethod
    def of(cls, motions: Sequence[Motion], kinematics: Kinematics) -> "Demands":
        touches, flights_s, spins = np.zeros(len(kinematics.names), dtype=bool), [0.0], []
        for motion in motions:
            pose = kinematics.forward(motion.root_pos, motion.root_quat, motion.joint_pos)
            touches |= may_touch(kinematics, kinematics.clearance(*pose))
            flights = find_flights(kinematics, unrolled(motion, 1.0)[0])
            flights_s += [(each.stop - each.start - 1) / motion.fps for each in flights]
            turns = quat.multiply(motion.root_quat[1:], quat.inverse(motion.root_quat[:-1]))
            spins.append(np.linalg.norm(quat.to_rotvec(turns), axis=1).max() * motion.fps)
        # The link above a foot is often low enough to graze the ground in a plain walk.
        touches[[*kinematics.feet, *(kinematics.parents[foot] for foot in kinematics.feet)]] = False
        touching = [kinematics.names[body] for body in np.flatnonzero(touches)]
        return cls(touching, max(flights_s), float(max(spins)))

    @property
    def acrobatic(self) -> bool:
        """It leaps, whirls or goes to the ground, rather than only stepping."""
        whirls = self.top_spin_rad_s > _WHIRL_RAD_S
        return bool(self.touching) or self.longest_flight_s > _LEAP_S or whirls

    @property
    def exploration_rad(self) -> float:
        return _ACROBATIC_EXPLORATION_RAD if self.acrobatic else _CALM_EXPLORATION_RAD

    @property
    def cloning_steps(self) -> int:
        """The teacher knows how to balance over the feet, which only hinders a leap or a roll."""
        return 0 if self.acrobatic else _CLONING_STEPS

    def fair_pose_error_cm(self, kinematics: Kinematics, samples: int) -> float:
        """More for a long body, and where a slight lag in a spin shows as a large error.

        No body can follow some clips that closely, so it gives way rather than train for ever.
        """
        length_m = np.ptp(kinematics.hull_points(*kinematics.rest_pose()), axis=0).max()
        fair_cm = _ACROBATIC_POSE_ERROR_CM if self.acrobatic else _CALM_POSE_ERROR_CM
        fair_cm *= max(float(length_m) / _PERSON_M, 1.0)
        fair_cm += max(samples - _PATIENT_SAMPLES, 0) / _SAMPLES_PER_CM
        return round(min(fair_cm, _MOST_POSE_ERROR_CM), 1)

    def in_words(self) -> str:
        kind = "acrobatic" if self.acrobatic else "calm"
        flight = f"{self.longest_flight_s:.2f} s" if self.longest_flight_s else "never"
        touching = ", ".join(["the lower legs", *self.touching])
        return f"{kind}; in the air: {flight}; on the ground: {touching}"


def strength_for(motions: Sequence[Motion], kinematics: Kinematics) -> float:
    """The factor on the torque limits of `kinematics` that leaves room for the hardest motion."""
    margin = _ACROBATIC_MARGIN if Demands.of(motions, kinematics).acrobatic else _CALM_MARGIN
    needed = margin * max(strength_needed(kinematics, motion) for motion in motions)
    rounded = _STRENGTH_STEP * math.ceil(needed / _STRENGTH_STEP)
    return min(max(rounded, 1.0), MOST_AUTO_STRENGTH)
