"""A running jump that takes the place of one stride of the built-in run."""

from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np
from scipy.interpolate import CubicSpline, PchipInterpolator

from animation.geometry import quaternions as quat
from animation.geometry.quaternions import Array
from animation.motions.motion import Motion
from animation.rig.biped import Biped
from animation.rig.bounce import bounce_m, travel_m
from animation.rig.contacts import Step
from animation.rig.curves import Keys, read_keys
from animation.rig.footsteps import to_ground, to_space
from animation.rig.gait import SAMPLES, ramp
from animation.rig.running import own_stride
from animation.rig.stride import Stride

PUSH_PEAK = 0.3  # a flatter force than the run's half sine wave spares the ankles
JOINING_FRAMES = 6  # on either side of the seam, over which the run's pose takes over


def own_leap(biped: Biped) -> Motion:
    """Its first two frames and its last two are the run's, so either can follow the other."""
    keys, stride = read_keys(Path(__file__).with_name("leap.yaml")), own_stride(biped)
    (run,) = stride.solve()
    count = max(keys["run_frame"])
    frames = np.arange(count)

    def curve(by_frame: Keys) -> Array:
        spline = PchipInterpolator(*zip(*by_frame.items(), strict=True))
        return spline(frames.clip(min(by_frame), max(by_frame)))

    def as_in_run(values: Array) -> Array:
        spline = CubicSpline(np.arange(SAMPLES + 1), values, bc_type="periodic")
        return spline(curve(keys["run_frame"]))

    upper_body = as_in_run(run.joint_pos)
    upper_body += biped.bend_back(np.outer(np.radians(curve(keys["back_pitch"])), [0, 1, 0]))
    for arm in biped.arms:
        side = int(biped.rest_position_m(arm.upper)[1] < 0.0)
        for dof, axis in zip(biped.kinematics.dofs_of(arm.upper), ("roll", "pitch"), strict=False):
            upper_body[:, dof] += np.radians(curve(keys["shoulders"][side][axis]))
        upper_body[:, arm.hinge_dof] += arm.bend_sign * np.radians(curve(keys["elbow_bends"][side]))
    upper_body[:, biped.leg_dofs] = 0.0
    (leap,) = _Leap(
        name="leap",
        biped=biped,
        pace=replace(stride.pace, stride_s=np.array([count / run.fps])),
        steps=(Step(**keys["left"]), Step(**keys["right"])),
        footprint_m=stride.footprint_m.copy(),
        foot_yaw_rad=stride.foot_yaw_rad,
        pelvis_rotvec=as_in_run(quat.to_rotvec(run.root_quat))[None],
        upper_body=upper_body[None],
        take_off_rise_m=keys["take_off_rise_m"] * biped.length_scale,
        run=run,
    ).solve()
    # The rounds leave the seam a hair's breadth from the run's.
    ends = [0, 1, -2, -1]
    further_m = np.outer([0, 0, 1, 1], [run.speed_m_s * (leap.seconds - run.seconds), 0.0, 0.0])
    leap.root_pos[ends] = run.root_pos[ends] + further_m
    leap.root_quat[ends], leap.joint_pos[ends] = run.root_quat[ends], run.joint_pos[ends]
    return replace(leap, fps=run.fps)


@dataclass
class _Leap(Stride):
    """A stride that is tied to `run` at both ends."""

    take_off_rise_m: float
    run: Motion

    def centre_m(self, heights_m: Array) -> Array:
        """Also moves the right footprint to where the landing brings back the run's velocity."""
        kinematics, run = self.biped.kinematics, self.run
        aloft = self.frames - self.steps[1].toe_off
        frames = [0, 1, SAMPLES - aloft]
        pose = run.root_pos[frames], run.root_quat[frames], run.joint_pos[frames]
        run_m = kinematics.centre_of_mass(*kinematics.forward(*pose))
        ends_m = [run_m[0, 2], run_m[0, 2] + self.take_off_rise_m, heights_m[0, 1], run_m[2, 2]]
        progress = self.progress()
        hump = np.sin(np.pi * (progress % 1.0)) ** PUSH_PEAK
        pushes = np.hstack([hump, hump * progress])
        height_m = bounce_m(self.pace, pushes, self.ends, np.array([ends_m]))

        # The path is linear in the centres of pressure, so one trial move of each is enough.
        pressure_m, on_right = self.pressure_m(), np.arange(self.frames) >= self.steps[1].strike
        path_m, by_left, by_right = (
            travel_m(self.pace, height_m, pressure_m + move)[0] for move in (0, ~on_right, on_right)
        )
        response = np.stack([by_left - path_m, by_right - path_m], axis=-1)
        moves_m = np.linalg.solve(response[:2], to_ground(run_m[:2]) - path_m[:2])
        self.footprint_m[:, 1] += moves_m[1]
        centre_m = to_space(path_m + response @ moves_m)[None]
        centre_m[..., 2] = height_m
        return centre_m

    def swung(self, heading: Array, root_pos: Array, root_quat: Array, joint_pos: Array) -> Array:
        joint_pos = super().swung(heading, root_pos, root_quat, joint_pos)
        frames = np.arange(self.frames)
        from_seam = np.where(frames < self.frames / 2, frames, frames - self.frames)
        in_run = self.run.joint_pos[from_seam % SAMPLES]
        for dofs, step in zip(np.reshape(self.biped.leg_dofs, (2, -1)), self.steps, strict=True):
            share = self._joined() * ((frames < step.strike) | (frames > step.toe_off))
            joint_pos[..., dofs] += share[:, None] * (in_run - joint_pos)[..., dofs]
        return joint_pos

    def unsteadiness(self, heading: Array, body_pos: Array, body_quat: Array) -> Array:
        """Only the long flight needs a steady momentum: the ground can change it on either side."""
        total = super().unsteadiness(heading, body_pos, body_quat)
        frames, (_, start, end, last) = np.arange(self.frames), self.ends
        flight = total[0, start : end + 1]
        slope, level = np.polyfit(frames[start : end + 1], flight, 1)
        swing = flight - level - np.outer(frames[start : end + 1], slope)
        knots = [0, 1, *range(start, end + 1), last + 2, self.frames - 1]
        rest = np.zeros((2, 3))
        return CubicSpline(knots, np.vstack([rest, swing, rest]))(frames)[None]

    def _joined(self) -> Array:
        """[N]: 1 within a frame of the seam, and 0 far from it."""
        frames = np.arange(self.frames)
        return 1.0 - ramp(np.minimum(frames, self.frames - frames), 1.0, JOINING_FRAMES)
