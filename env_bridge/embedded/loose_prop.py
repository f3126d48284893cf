"""One loose prop on a terrain, in every simulation."""

import mujoco
import numpy as np
import torch
from mujoco.batch import Batch

from animation.geometry.quaternions import Array
from env_bridge.terrain.terrain import Terrain

_STILL_M_S = 0.02
# Longer than any bounce, or any pause at the top of a flight.
_LASTING_S = 0.2


class LooseProp:
    def __init__(self, model: mujoco.MjModel, batch: Batch, name: str, radius_m: float) -> None:
        joint, body = model.joint(name), model.body(name)
        self.radius_m = radius_m
        self.position_m = batch.bind("qpos")[:, joint.qposadr[0] :][:, :3]
        self._velocities = batch.bind("qvel")[:, joint.dofadr[0] :][:, :6]
        self.velocity = self._velocities[:, :3]
        self._lift_n = batch.bind("xfrc_applied")[:, body.id, 2]
        self._weight_n = -body.mass[0] * model.opt.gravity[2]
        self.timers_s = np.zeros((batch.nsim, 2))
        self._still_s, self._buried_s = self.timers_s.T

    def dig_out(self, terrain: Terrain, courses: np.ndarray, step_s: float) -> None:
        """A fast, small thing sinks deep in one substep, and can stay wedged between two blocks."""
        x, y, z = torch.from_numpy(self.position_m.T[:, None])
        depth_m: Array = (terrain.heights(torch.from_numpy(courses), x, y) - z)[0].numpy()
        self._buried_s[:] = (self._buried_s + step_s) * (depth_m > 0.0)
        stuck = self._buried_s > _LASTING_S
        self.position_m[stuck, 2] += depth_m[stuck] + self.radius_m
        self._velocities[stuck], self.timers_s[stuck] = 0.0, 0.0

    def rest(self, alone: np.ndarray, lost: np.ndarray, step_s: float) -> np.ndarray:
        """Holds it in place where it is `lost` [N], or lies still and `alone` [N]. Says where [N].

        It then needs no ground, and a crate's four contacts cost a third as much as a character.
        """
        scale = np.repeat([1.0, self.radius_m], 3)
        still = np.square(self._velocities * scale).sum(axis=1) < _STILL_M_S**2
        self._still_s[:] = (self._still_s + step_s) * still
        held = lost | (alone & (self._still_s > _LASTING_S))
        self._velocities[held], self._lift_n[:] = 0.0, self._weight_n * held
        return held
