"""MuJoCo Warp behind the engine interface."""

import functools
from collections.abc import Callable
from typing import Any

import mujoco_warp as mjw
import numpy as np
import torch
import warp as wp
from torch import Tensor

from animation.characters.description import Character
from animation.characters.kinematics import Kinematics
from env_bridge.embedded.layout import Layout
from env_bridge.embedded.motors import Governor
from env_bridge.engine import BODY_STATE_SIZE, Engine, StartState, WorldState
from env_bridge.ragdoll import describe_ragdoll
from env_bridge.warp import kernels
from env_bridge.warp.capturing import no_collection
from env_bridge.warp.model import build_warp_model, room_for_contacts, rounded_boxes

# The model's arrays that `vary` scales. Each character has its own, as of friction and targets.
_GAINS = ("actuator_gainprm", "actuator_biasprm", "jnt_stiffness", "dof_damping")
_OWN = (*_GAINS, "geom_friction", "qpos_spring")
# Any other flag means that contacts were dropped, or that the step diverged.
_FAILURES = int(
    mjw.OverflowType.ALL & ~(mjw.OverflowType.ITERATIONS | mjw.OverflowType.LS_ITERATIONS)
)


class WarpEngine(Engine):
    """The embedded engine's model, in float32, with every character a world of one simulation.

    It takes tensors from any device, and `read` gives them where new tensors are made.
    """

    def __init__(
        self,
        character: Character,
        count: int,
        control_hz: int,
        physics_hz: int,
        device: torch.device,
    ) -> None:
        super().__init__(character, count, control_hz, physics_hz)
        self.device, self._warp_device = device, wp.device_from_torch(device)
        # Torch's, so that its work and Warp's keep their order.
        self._stream = wp.stream_from_torch(device) if device.type == "cuda" else None
        kinematics = Kinematics(character)
        model = build_warp_model(describe_ragdoll(character, control_hz, physics_hz))
        layout = Layout(model, kinematics)
        self._root = int(layout.body_ids[0])
        with wp.ScopedDevice(self._warp_device):
            self._model = mjw.put_model(model, dict.fromkeys(_OWN, count))
            self._model.opt.warn_overflow = 0
            self._data = mjw.make_data(model, count, **room_for_contacts(model))
            self._joints = _joints_of(layout, Governor(kinematics, layout.hinge_dof))
            self._body_ids = wp.array(layout.body_ids, dtype=int)
            body_of_id = np.full(model.nbody, -1)
            body_of_id[layout.body_ids] = np.arange(len(layout.body_ids))
            self._body_of_geom = wp.array(body_of_id[model.geom_bodyid], dtype=int)
            core_m, radius_m = rounded_boxes(model)
            self._shapes = wp.array(core_m, dtype=wp.vec3), wp.array(radius_m, dtype=float)
            self._targets = wp.zeros((count, kinematics.dof_count), dtype=float)
            self._states = wp.zeros((len(character.bodies), BODY_STATE_SIZE, count), dtype=float)
            self._on_ground = wp.zeros((len(character.bodies), count), dtype=bool)
            self._blew_up = wp.zeros(count, dtype=bool)
            wp.synchronize_device()
        self._make_views()
        self._plain_gains = {name: self._stored[name][0].clone() for name in _GAINS}
        self._step, self._look = (
            self._recorded(self._launch_step),
            self._recorded(self._launch_look),
        )

    def place(self, ids: Tensor, state: StartState) -> None:
        given = [
            each.to(self.device) for each in (ids, state.root, state.joint_pos, state.joint_vel)
        ]
        data = self._data
        wp.launch(
            kernels.place,
            len(ids),
            [self._joints, *(wp.from_torch(each, return_ctype=True) for each in given)],
            [data.qpos, data.qvel, data.qacc_warmstart, self._blew_up],
            device=self._warp_device,
            stream=self._stream,
        )

    def vary(self, ids: Tensor, gain_scale: Tensor, friction: Tensor) -> None:
        ids, scale = ids.to(self.device), gain_scale.to(self.device)
        for name, plain in self._plain_gains.items():
            self._stored[name][ids] = scale.reshape(-1, *[1] * plain.dim()) * plain
        self._stored["friction"][ids] = friction.to(self.device)

    def push(self, ids: Tensor, bodies: Tensor, force_n: Tensor, point_m: Tensor) -> None:
        self._look()
        at = ids.to(self.device), wp.to_torch(self._body_ids).long()[bodies.to(self.device)]
        force_n = force_n.to(self.device)
        arm_m = point_m.to(self.device) - wp.to_torch(self._data.xipos)[at]
        wrench = torch.cat([force_n, torch.linalg.cross(arm_m, force_n)], dim=1)
        self._applied.index_put_(at, wrench, accumulate=True)

    def step(self, joint_targets: Tensor, root_force_n: Tensor) -> None:
        self._targets_view.copy_(joint_targets)
        self._root_force_n.add_(root_force_n.to(self.device))
        self._step()
        if self._stream:  # so that the step's time counts as the engine's
            wp.synchronize_stream(self._stream)

    def read(self) -> WorldState:
        self._look()
        bodies, on_ground, blew_up = (
            torch.empty(view.shape, dtype=view.dtype).copy_(view)
            for view in (self._states_view, self._on_ground_view, self._stored["blew_up"])
        )
        return WorldState(bodies.permute(2, 0, 1), on_ground.T, blew_up)

    def snapshot(self) -> dict[str, Tensor]:
        return {name: view.clone() for name, view in self._stored.items()}

    def restore(self, snapshot: dict[str, Tensor]) -> None:
        for name, view in self._stored.items():
            view.copy_(snapshot[name])

    def _make_views(self) -> None:
        """Tensors that share the memory of Warp's arrays."""
        model, data = self._model, self._data
        self._stored: dict[str, Tensor] = {
            "qpos": wp.to_torch(data.qpos),
            "qvel": wp.to_torch(data.qvel),
            "warm_start": wp.to_torch(data.qacc_warmstart),
            **{name: wp.to_torch(getattr(model, name)) for name in _GAINS},
            "friction": wp.to_torch(model.geom_friction)[:, 0, 0],  # the ground's geom is first
            "blew_up": wp.to_torch(self._blew_up),
        }
        self._on_ground_view = wp.to_torch(self._on_ground)
        self._applied = wp.to_torch(data.xfrc_applied)
        self._root_force_n = self._applied[:, self._root, :3]
        self._targets_view, self._states_view = map(wp.to_torch, (self._targets, self._states))

    def _launch_step(self) -> None:
        model, data = self._model, self._data
        state = [data.qpos, data.qvel]
        wp.launch(
            kernels.drive,
            self.count,
            [self._joints, self._targets, *state],
            [data.ctrl, model.qpos_spring, self._blew_up],
        )
        for _ in range(self.physics_hz // self.control_hz):
            mjw.step(model, data)
        data.xfrc_applied.zero_()
        wp.launch(
            kernels.settle,
            self.count,
            [self._joints, model.qpos0, _FAILURES],
            [data.overflow, *state, data.qacc_warmstart, self._blew_up],
        )

    def _launch_look(self) -> None:
        """A step leaves the bodies as they were before its last substep."""
        model, data = self._model, self._data
        mjw.kinematics(model, data)
        mjw.com_pos(model, data)
        mjw.com_vel(model, data)
        wp.launch(
            kernels.report,
            (len(self._body_ids), self.count),
            [self._body_ids, data.xpos, data.xquat, data.cvel, data.subtree_com],
            [self._states],
        )
        self._on_ground.zero_()
        wp.launch(
            kernels.feel_ground,
            (model.ngeom, self.count),
            [self._body_of_geom, *self._shapes, data.geom_xpos, data.geom_xquat],
            [self._on_ground],
        )

    def _recorded(self, launch: Callable[[], None]) -> Callable[[], None]:
        """A step is hundreds of small kernels. As one graph, they cost Python nothing."""
        with no_collection(), wp.ScopedDevice(self._warp_device), wp.ScopedCapture() as capture:
            launch()
        return functools.partial(wp.capture_launch, capture.graph, self._stream)


def _joints_of(layout: Layout, governor: Governor) -> Any:
    joints = kernels.Joints()
    joints.qvel_of_dof = wp.array(layout.qvel_of_dof, dtype=int)
    hinges = layout.hinge_dof, layout.hinge_qpos, layout.hinge_ctrl
    balls = layout.ball_dof[:, 0], layout.ball_qpos[:, 0]
    joints.hinges = wp.array(np.stack(hinges, axis=1), dtype=wp.vec3i)
    joints.balls = wp.array(np.stack(balls, axis=1), dtype=wp.vec2i)
    joints.from_cone_centre = wp.array(layout.from_cone_centre, dtype=float)
    joints.limit_rad_s = wp.array(governor.limit_rad_s, dtype=float)
    joints.lead_rad = wp.array(governor.lead_rad, dtype=float)
    joints.extra_rad = wp.array(governor.extra_rad, dtype=float)
    return joints
