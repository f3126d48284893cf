"""Works out what a reference is about to do, and how hard, for clips that tumble and leap."""

import numpy as np

from animation.characters.kinematics import Kinematics
from animation.geometry import quaternions as quat
from animation.geometry.quaternions import Array
from animation.measures.momentum import angular_momentum, standing_inertia_kg_m2
from animation.motions.flight import find_flights
from animation.motions.looping import unrolled
from animation.motions.motion import Motion
from animation.motions.signals import envelope, fill_gaps
from trainer.brain.baking import frame_yaw_rad

BRISK_WALK_M_S = 1.4
_BRISK_SPIN_RAD_S = 2.5
_VIGOUR_RAMP_S = 0.25
_AHEAD_S = 0.2
_SHORTEST_FLIGHT_S, _WIND_UP_S = 0.15, 0.08
_MARGIN_S = 1.5  # a flight may straddle a loop's seam


def bake_outlook(motion: Motion, kinematics: Kinematics) -> dict[str, Array]:
    """The columns of `Outlook`, each [frames, ...], in the reference's own frame."""
    longer, cycle = unrolled(motion, _MARGIN_S)
    fps, frames = motion.fps, np.arange(longer.frame_count)
    body_pos, body_quat = kinematics.forward(longer.root_pos, longer.root_quat, longer.joint_pos)
    before, after = np.maximum(frames - 1, 0), np.minimum(frames + 1, frames[-1])
    per_second = (fps / (after - before))[:, None]
    centre_m = kinematics.centre_of_mass(body_pos, body_quat)
    velocity = (centre_m[after] - centre_m[before]) * per_second
    turn = quat.multiply(longer.root_quat[after], quat.inverse(longer.root_quat[before]))
    spin = quat.to_rotvec(turn) * per_second
    poses = ((body_pos[at], body_quat[at]) for at in (before, after))
    momentum = angular_momentum(kinematics, next(poses), next(poses), 1.0) * per_second
    momentum = _conserved(momentum / standing_inertia_kg_m2(kinematics), kinematics, longer)
    vigour = np.maximum(
        np.linalg.norm(velocity, axis=1) / BRISK_WALK_M_S,
        np.linalg.norm(spin, axis=1) / _BRISK_SPIN_RAD_S,
    )

    soon = np.minimum(frames + round(_AHEAD_S * fps), frames[-1])
    unturn = quat.from_yaw(-frame_yaw_rad(motion, (frames - cycle.start) / fps))
    columns = {
        "vigour": envelope(np.maximum(vigour, 1.0), fps, _VIGOUR_RAMP_S),
        "up": quat.rotate(quat.inverse(longer.root_quat), np.array([0.0, 0.0, 1.0])),
        "momentum": quat.rotate(unturn, momentum),
        "velocity_change": quat.rotate(unturn, velocity[soon] - velocity),
        "momentum_change": quat.rotate(unturn, momentum[soon] - momentum),
    }
    return {name: values[cycle] for name, values in columns.items()}


def _conserved(momentum: Array, kinematics: Kinematics, motion: Motion) -> Array:
    """Constant in each flight, and built up before it. A clip's own seldom is."""
    change, aloft = np.zeros_like(momentum), np.zeros(len(momentum), dtype=bool)
    for flight in find_flights(kinematics, motion):
        if flight.stop - flight.start > _SHORTEST_FLIGHT_S * motion.fps:
            change[flight], aloft[flight] = momentum[flight].mean(axis=0) - momentum[flight], True
    return momentum + fill_gaps(change, aloft, motion.fps, _WIND_UP_S)
