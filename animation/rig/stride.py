"""Poses a stride with flight around a centre of mass that obeys gravity, for C loops at once."""

from dataclasses import dataclass

import numpy as np

from animation.geometry import quaternions as quat
from animation.geometry.quaternions import Array
from animation.measures.momentum import angular_momentum, standing_inertia_kg_m2
from animation.motions.motion import Motion
from animation.retarget.limbs import solve_limb
from animation.rig.biped import Biped
from animation.rig.bounce import bounce_m, travel_m
from animation.rig.contacts import Step, give_way, plant, swing
from animation.rig.corrections import keep_in_range
from animation.rig.footsteps import UP, Ground, Pace, to_ground, to_space
from animation.rig.synthesis import check_feet, close_loops, reach_feet

ROUNDS = 12
HEIGHT_GAIN = 0.7  # a new height moves the body along the ground, which asks for another height
TOE_OFF_RANGE_RAD = np.radians([10.0, 70.0])
PUSH_SKEW = 0.5  # the ground's force peaks a little before the middle of a contact
ROCKING_GAIN = 1.5  # the trunk has only a part of the body's inertia
ROCKING_AXES = np.array([1.0, 1.0, 0.0])  # the arms see to the yaw


@dataclass
class Stride:
    """The plan of N frames, without the closing one. Pairs are left, right."""

    name: str
    biped: Biped
    pace: Pace
    steps: tuple[Step, Step]
    footprint_m: Ground  # [C, 2]
    foot_yaw_rad: Array  # [C, 2]
    pelvis_rotvec: Array  # [C, N, 3], from the path's heading
    upper_body: Array  # [C, N, D], with the legs at zero

    @property
    def frames(self) -> int:
        return self.upper_body.shape[1]

    @property
    def ends(self) -> list[int]:
        """The frames of the left strike and toe-off, then of the right."""
        return [frame for step in self.steps for frame in (step.strike, step.toe_off)]

    def solve(self) -> list[Motion]:
        """The legs' poses move the centre of mass, and it moves them, so this goes in rounds."""
        biped, kinematics = self.biped, self.biped.kinematics
        heading = quat.from_yaw(self.pace.path(np.arange(self.frames) / self.frames)[1])
        inertia_kg_m2 = standing_inertia_kg_m2(kinematics)
        heights_m = np.full((len(heading), 2), kinematics.standing_root_height_m)
        toe_off_rad = np.full_like(heights_m, TOE_OFF_RANGE_RAD.mean())
        strikes = self.ends[::2]
        centre_from_root_m, rocking = np.zeros((2, *self.pelvis_rotvec.shape))
        for _ in range(ROUNDS):
            root_pos = self.centre_m(heights_m) - centre_from_root_m
            root_quat = quat.multiply(heading, quat.from_rotvec(self.pelvis_rotvec + rocking))
            pitch_rad = [
                step.pitch_rad(self.frames, last_rad)
                for step, last_rad in zip(self.steps, toe_off_rad.T, strict=True)
            ]
            feet = plant(biped, self.footprint_m, self.foot_yaw_rad, np.stack(pitch_rad, axis=-1))
            joint_pos = self.upper_body - biped.turn_head(rocking)
            joint_pos = reach_feet(biped, root_pos, root_quat, joint_pos, *feet)
            joint_pos = self.swung(heading, root_pos, root_quat, joint_pos)
            bodies = kinematics.forward(root_pos, root_quat, joint_pos)
            centre_from_root_m = kinematics.centre_of_mass(*bodies) - root_pos
            hip_pos = root_pos[:, :, None] + quat.rotate(root_quat[:, :, None], biped.hips_m)
            # The height at a strike, and the heel's rise at toe-off, give the knees their bend.
            rise_m = self._rise_m(hip_pos - feet[0])
            wanted_m = (root_pos + centre_from_root_m)[:, strikes, 2] + rise_m[:, ::2]
            heights_m += HEIGHT_GAIN * (wanted_m - heights_m)
            toe_off_rad -= rise_m[:, 1::2] / (2.0 * biped.sole_half_length_m + 0.01 * biped.leg_m)
            toe_off_rad = toe_off_rad.clip(*TOE_OFF_RANGE_RAD)
            rocking -= ROCKING_GAIN / inertia_kg_m2 * self.unsteadiness(heading, *bodies)
        joint_pos = keep_in_range(biped, root_pos, root_quat, joint_pos)
        body_pos, _ = kinematics.forward(root_pos, root_quat, joint_pos)
        down = np.zeros((self.frames, 2, 1), dtype=bool)
        for side, step in enumerate(self.steps):
            down[step.strike : step.toe_off + 1, side] = True
        check_feet(self.name, biped, body_pos, np.where(down, feet[0], body_pos[:, :, biped.feet]))
        return close_loops(self.name, self.pace, root_pos, root_quat, joint_pos)

    def centre_m(self, heights_m: Array) -> Array:
        """The centre of mass [C, N, 3], given its heights at the strikes [C, 2]."""
        progress = self.progress()
        pushes = np.sin(np.pi * (progress % 1.0)) * (1.0 + PUSH_SKEW * (0.5 - progress))
        height_m = bounce_m(self.pace, pushes, self.ends[::2], heights_m)
        return to_space(travel_m(self.pace, height_m, self.pressure_m())) + height_m[..., None] * UP

    def progress(self) -> Array:
        """Through each foot's contact: [N, 2]."""
        return np.stack([step.progress(self.frames) for step in self.steps], axis=-1)

    def pressure_m(self) -> Ground:
        """[C, N]: the centre of pressure. In flight it counts for nothing."""
        to_toe_m = self.biped.sole_half_length_m * np.exp(1j * self.foot_yaw_rad)
        rolled = np.stack([step.pressure(self.frames) for step in self.steps], axis=-1)
        soles_m = self.footprint_m[:, None] + rolled * to_toe_m[:, None]
        return np.where(np.arange(self.frames) < self.steps[1].strike, *np.moveaxis(soles_m, -1, 0))

    def swung(self, heading: Array, root_pos: Array, root_quat: Array, joint_pos: Array) -> Array:
        """`joint_pos` [C, N, D], whose legs are right on the ground, with their swings."""
        biped, kinematics = self.biped, self.biped.kinematics
        joint_pos = joint_pos.clip(*kinematics.dof_range_rad.T)
        for side, step in enumerate(self.steps):
            swing(biped, side, step, joint_pos)
        arch = np.stack([step.arch(self.frames) for step in self.steps], axis=-1)
        bodies = kinematics.forward(root_pos, root_quat, joint_pos)
        banked = quat.multiply(heading, quat.from_rotvec(self.pace.lean_rotvec)[:, None])
        ankle_pos = give_way(biped, arch, banked, *bodies)
        for side, foot in enumerate(biped.feet):
            pose = root_pos, root_quat, joint_pos
            joint_pos = solve_limb(kinematics, foot, *pose, ankle_pos[:, :, side], softness=0.0)
        return joint_pos

    def unsteadiness(self, heading: Array, body_pos: Array, body_quat: Array) -> Array:
        """[C, N, 3] in kg m² rad: what the trunk must undo for a steady angular momentum."""
        unturn = quat.inverse(heading)[:, :, None]
        pose = quat.rotate(unturn, body_pos), quat.multiply(unturn, body_quat)
        before = np.roll(pose[0], 1, axis=1), np.roll(pose[1], 1, axis=1)
        turned = angular_momentum(self.biped.kinematics, before, pose, fps=1.0)
        total = np.cumsum(turned - turned.mean(axis=1, keepdims=True), axis=1)
        return ROCKING_AXES * (total - total.mean(axis=1, keepdims=True))

    def _rise_m(self, leg_m: Array) -> Array:
        """How far the hips must rise at `ends` [C, 4] to bend legs [C, N, 2, 3] as planned."""
        sides = [0, 0, 1, 1]
        leg_m, thigh_m, shin_m = leg_m[:, self.ends, sides], self.biped.thigh_m, self.biped.shin_m
        bend_rad = np.radians(
            [step.stance[f"{end}_knee_deg"] for step in self.steps for end in ("strike", "toe_off")]
        )
        span_m2 = (thigh_m**2 + shin_m**2)[sides] + 2 * (thigh_m * shin_m)[sides] * np.cos(bend_rad)
        upright_m2 = np.maximum(span_m2 - np.abs(to_ground(leg_m)) ** 2, 0.25 * span_m2)
        return np.sqrt(upright_m2) - leg_m[..., 2]
