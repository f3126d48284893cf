"""A game engine's physics, as its scripts see it, with MuJoCo underneath.

Everything that goes in or out is in the engine's own axes and units: quaternions x, y, z, w, and
velocities of the centre of mass. The change of axes here is a matrix, worked out from the way
each engine's axes point. `ragdoll_field` goes back by a table of signs, as real glue does.
"""

from dataclasses import dataclass

import numpy as np
import torch

from animation.geometry import quaternions as quat
from env_bridge.embedded.engine import MujocoEngine
from env_bridge.engine import StartState

FORWARD, LEFT, UP = np.eye(3)
# Each engine's X, Y and Z, and its units in a metre.
_FRAMES = {"unity": ([-LEFT, UP, FORWARD], 1.0), "unreal": ([FORWARD, -LEFT, UP], 100.0)}


@dataclass
class Bodies:
    """[N, B, ...], or [n, ...] for roots."""

    position: np.ndarray
    rotation: np.ndarray
    centre_velocity: np.ndarray
    spin: np.ndarray


class Physics:
    """Character `i` has its origin at `origins[i]`, in one shared world."""

    def __init__(self, engine, ragdoll, origins, props=()):
        axes, units = _FRAMES[engine]
        self._polar = np.array(axes).T * units
        self._axial = np.array(axes).T * np.linalg.det(axes)  # a mirror turns spins round
        self._polar_back, self._axial_back = map(np.linalg.inv, (self._polar, self._axial))
        self._origins = origins
        self._centres = np.array([inertia.centre_m for inertia in ragdoll.inertias])
        self._mujoco = MujocoEngine(
            ragdoll.character, len(origins), ragdoll.control_hz, ragdoll.physics_hz, props
        )
        joints = [body.joint for body in ragdoll.character.bodies if body.joint]
        starts = np.cumsum([0] + [len(joint.range_deg) for joint in joints])
        balls = [at for at, joint in zip(starts, joints, strict=False) if joint.kind == "ball"]
        self.dof_count = int(starts[-1])
        # A hinge's angle needs no change, since its axis is changed as a spin is.
        self.ball_dofs = np.array(balls, dtype=int)[:, None] + np.arange(3)

    def simulate(self, targets_deg, forces):
        """The physics steps of one control step."""
        self._mujoco.step(self._joints(np.radians(targets_deg)), _tensor(forces @ self._polar_back))

    def teleport(self, ids, root, joint_pos_rad, joint_vel_rad_s):
        state = self._inward(ids, root, self._centres[0])
        joints = map(self._joints, (joint_pos_rad, joint_vel_rad_s))
        self._mujoco.place(torch.tensor(ids, dtype=torch.long), StartState(state, *joints))

    def teleport_prop(self, ids, prop, body):
        state = self._inward(ids, body, np.zeros(3))
        self._mujoco.place_prop(torch.tensor(ids, dtype=torch.long), prop, state)

    def vary(self, ids, gain_scale, friction):
        self._mujoco.vary(
            torch.tensor(ids, dtype=torch.long), *map(_tensor, (gain_scale, friction))
        )

    def read(self):
        """The bodies, and which of them [N, B] touch the ground."""
        state = self._mujoco.read()
        bodies = state.bodies.double().numpy()
        bodies[state.blew_up.numpy()] = np.nan  # a game engine does not tidy up after itself
        return self._outward(bodies, self._centres), state.on_ground.numpy()

    def read_ball(self):
        """It [N, 1, ...], and the newtons [N, 3] between it and each hand and the rest."""
        state = self._mujoco.read()
        ball = self._outward(state.props[:, :1].double().numpy(), np.zeros(3))
        return ball, state.ball_force_n.numpy()

    def _inward(self, ids, body, centre):
        rotation = np.c_[body.rotation[:, 3], body.rotation[:, :3] @ self._axial_back]
        spin = body.spin @ self._axial_back
        velocity = body.centre_velocity @ self._polar_back
        velocity -= np.cross(spin, quat.rotate(rotation, centre))
        position = (body.position - self._origins[ids]) @ self._polar_back
        return _tensor(np.c_[position, rotation, velocity, spin])

    def _outward(self, bodies, centres):
        position, rotation, velocity, spin = np.split(bodies, [3, 7, 10], axis=2)
        centre_velocity = velocity + np.cross(spin, quat.rotate(rotation, centres))
        return Bodies(
            position @ self._polar + self._origins[:, None],
            np.concatenate([rotation[..., 1:] @ self._axial, rotation[..., :1]], axis=2),
            centre_velocity @ self._polar,
            spin @ self._axial,
        )

    def _joints(self, values):
        values = np.array(values, dtype=float)
        values[:, self.ball_dofs] = values[:, self.ball_dofs] @ self._axial_back
        return _tensor(values)


def _tensor(values):
    return torch.tensor(values, dtype=torch.float32)
