"""MuJoCo's threaded batch behind the engine interface."""

import contextlib

import mujoco
import numpy as np
import torch
from mujoco.batch import Batch, SimulationError
from torch import Tensor

from animation.characters.description import Character
from animation.characters.kinematics import Kinematics
from animation.errors import InputError
from animation.geometry import quaternions as quat
from animation.geometry.quaternions import Array
from env_bridge.cores import usable_cores
from env_bridge.embedded.ball import SimulatedBall
from env_bridge.embedded.flown_ball import FlownBall
from env_bridge.embedded.ground import Ground
from env_bridge.embedded.hoop import SimulatedHoop
from env_bridge.embedded.layout import Layout
from env_bridge.embedded.library import quieten_mujoco
from env_bridge.embedded.model import build_model, prop_name
from env_bridge.embedded.motors import Governor
from env_bridge.engine import BODY_STATE_SIZE, SPEED_LIMIT, Engine, Prop, StartState, WorldState
from env_bridge.ragdoll import describe_ragdoll
from env_bridge.terrain.terrain import Terrain

_WITH_VELOCITIES = mujoco.mjtStage.mjSTAGE_VEL.value
_STATE_ONLY = mujoco.mjtStage.mjSTAGE_NONE.value
_DIVERGED = [
    mujoco.mjtWarning.mjWARN_BADQPOS.value,
    mujoco.mjtWarning.mjWARN_BADQVEL.value,
    mujoco.mjtWarning.mjWARN_BADQACC.value,
    mujoco.mjtWarning.mjWARN_BADCTRL.value,
]


def _check_court(props: tuple[Prop, ...], terrain: Terrain | None) -> None:
    balls = sum(prop.ball is not None for prop in props)
    if balls > 1:
        raise InputError(f"A scene takes one free ball, and this has {balls}. Keep one.")
    if (hoops := sum(prop.is_fixture for prop in props)) > 1:
        raise InputError(f"A scene takes one hoop or goal, and this has {hoops}. Keep one.")
    if balls and terrain and terrain.field:
        raise InputError(
            "A free ball bounces only on level ground, and this scene has a height field. Make "
            "it again with 'footwork scene --collision plane', or set scene.collision: plane."
        )
    if balls and terrain:
        raise InputError(
            "A free ball bounces only on level ground. Leave out the terrain, or give the scene "
            "a plane to collide with."
        )


class MujocoEngine(Engine):
    """One MuJoCo simulation per character, stepped on every core."""

    def __init__(
        self,
        character: Character,
        count: int,
        control_hz: int,
        physics_hz: int,
        props: tuple[Prop, ...] = (),
        terrain: Terrain | None = None,
    ) -> None:
        super().__init__(character, count, control_hz, physics_hz)
        _check_court(props, terrain)
        self.props, self.terrain = props, terrain
        quieten_mujoco()
        kinematics = Kinematics(character)
        ragdoll = describe_ragdoll(character, control_hz, physics_hz)
        field = terrain.field if terrain else None
        ground = Ground(terrain, character, props, control_hz) if terrain and not field else None
        self._ground = ground
        model = self._model = build_model(
            ragdoll, props, ground.pool_sizes if ground else (), field
        )
        batch = self._batch = Batch(model, count, usable_cores())
        self._qpos, self._qvel, self._ctrl = map(batch.bind, ("qpos", "qvel", "ctrl"))
        self._xpos, self._xquat, self._cvel = map(batch.bind, ("xpos", "xquat", "cvel"))
        self._subtree_com = batch.bind("subtree_com")
        self._touching = batch.bind("sensordata")[:, : len(character.bodies)]
        self._warm_start, self._applied = map(batch.bind, ("qacc_warmstart", "xfrc_applied"))
        self._gain, self._bias = map(batch.expand, ("actuator_gainprm", "actuator_biasprm"))
        self._friction = batch.expand("geom_friction")[:, : model.body_geomnum[0], 0]
        self._blew_up = np.zeros(count, dtype=bool)
        self._pushes: list[tuple[tuple[np.ndarray, np.ndarray], Array]] = []
        self._hoop = next((SimulatedHoop(prop, count) for prop in props if prop.is_fixture), None)

        layout = Layout(model, kinematics)
        self._body_ids, self._qvel_of_dof = layout.body_ids, layout.qvel_of_dof
        self._ball: SimulatedBall | None = None
        for index, prop in enumerate(props):
            if prop.ball:
                parts = prop.ball, model, batch, prop_name(index), self._hoop
                is_plain = prop.ball.is_plain
                self._ball = (
                    SimulatedBall(*parts) if is_plain else FlownBall(*parts, self._body_ids)
                )
        self._hinge_dof, self._hinge_qpos = layout.hinge_dof, layout.hinge_qpos
        self._ball_dof, self._ball_qpos = layout.ball_dof, layout.ball_qpos
        self._hinge_ctrl, self._ball_ctrl = layout.hinge_ctrl, layout.ball_ctrl
        # [balls, 4, 4]: multiplying by a constant rotation is a linear map.
        self._from_cone_centre = quat.multiply(layout.from_cone_centre[:, None], np.eye(4)).mT
        self._governor = Governor(kinematics, self._hinge_dof)
        if ground:
            ground.attach(model, batch)
        self._forward(np.arange(count))

    def set_courses(self, ids: Tensor, course: Tensor) -> None:
        if self.terrain is None:
            raise ValueError("This engine was made without a terrain")
        if ((course < 0) | (course >= len(self.terrain.courses))).any():
            raise IndexError(f"The terrain has only {len(self.terrain.courses)} courses")
        if self._ground:
            self._ground.courses[ids.numpy()] = course.numpy()

    def place(self, ids: Tensor, state: StartState) -> None:
        rows, root, joint_pos = ids.numpy(), state.root.numpy(), state.joint_pos.numpy()
        self._qpos[rows, :7] = root[:, :7]
        self._qpos[rows[:, None], self._hinge_qpos] = joint_pos[:, self._hinge_dof]
        self._qpos[rows[:, None, None], self._ball_qpos] = self._ball_quat(joint_pos)
        self._qvel[rows, :3] = root[:, 7:10]
        self._qvel[rows, 3:6] = quat.rotate(quat.inverse(root[:, 3:7]), root[:, 10:13])
        self._qvel[rows[:, None], self._qvel_of_dof] = state.joint_vel.numpy()
        self._warm_start[rows] = 0.0
        self._blew_up[rows] = False
        if self._ball:
            self._ball.forget(rows)
        self._forward(rows)

    def place_prop(self, ids: Tensor, prop: int, state: Tensor) -> None:
        rows, new = ids.numpy(), state.numpy()
        if self._hoop and self.props[prop].is_fixture:
            self._hoop.poses[rows] = np.hstack([new[:, :3], quat.unit(new[:, 3:7].astype(float))])
            return
        pose, velocity = self._free_joint(prop)
        own_spin = quat.rotate(quat.inverse(new[:, 3:7]), new[:, 10:13])
        pose[rows], velocity[rows] = new[:, :7], np.hstack([new[:, 7:10], own_spin])
        if self._ground:
            self._ground.wake(rows, prop)
        if self._ball and self.props[prop].ball:
            self._ball.placed(rows)
        elif isinstance(self._ball, FlownBall):
            self._forward(rows)  # it goes by where the shapes were last posed

    def push(self, ids: Tensor, bodies: Tensor, force_n: Tensor, point_m: Tensor) -> None:
        at, force = (ids.numpy(), self._body_ids[bodies.numpy()]), force_n.numpy()
        centre = self._xpos[at] + quat.rotate(self._xquat[at], self._model.body_ipos[at[1]])
        self._pushes.append((at, np.hstack([force, np.cross(point_m.numpy() - centre, force)])))

    def vary(self, ids: Tensor, gain_scale: Tensor, friction: Tensor) -> None:
        rows, scale = ids.numpy(), gain_scale.numpy()[:, None, None]
        self._gain[rows] = scale * self._model.actuator_gainprm
        self._bias[rows] = scale * self._model.actuator_biasprm
        self._friction[rows] = friction.numpy()[:, None]

    def step(self, joint_targets: Tensor, root_force_n: Tensor) -> None:
        targets, batch = joint_targets.numpy(), self._batch
        hinge_targets = targets[:, self._hinge_dof]
        if self._governor.is_needed:
            hinge_targets = self._governor.targets(
                hinge_targets,
                self._qpos[:, self._hinge_qpos],
                self._qvel[:, self._qvel_of_dof[self._hinge_dof]],
            )
        self._ctrl[:, self._hinge_ctrl] = hinge_targets
        self._ctrl[:, self._ball_ctrl] = self._ball_quat(targets)
        self._applied[:, self._body_ids[0], :3] = root_force_n.numpy()
        for at, wrench in self._pushes:
            np.add.at(self._applied, at, wrench)
        if self._ground:
            self._ground.lay_for_step()
        self._blew_up[:], substeps = False, self.physics_hz // self.control_hz
        if self._ball:
            self._ball.step(substeps, self._advance)
        else:
            self._advance(np.arange(self.count), substeps, poses=True)
        while self._pushes:
            self._applied[self._pushes.pop()[0]] = 0.0
        # On divergence MuJoCo resets a simulation by itself, and only a warning tells.
        warned = batch.warning[:, _DIVERGED, 1].any(axis=1)
        too_fast = ~(np.abs(self._qvel) < SPEED_LIMIT).all(axis=1)
        self._blew_up |= warned | too_fast
        if self._blew_up.any():
            batch.reset(self._blew_up, stage=_WITH_VELOCITIES)
            if self._ball:
                self._ball.forget(self._blew_up)
        if self._governor.is_needed:
            self._cap_speeds()

    def read(self) -> WorldState:
        strike = self._ball.strike if self._ball else None
        return WorldState(
            self._body_states(),
            torch.from_numpy(self._touching > 0),
            torch.from_numpy(self._blew_up.copy()),
            props=self._prop_states() if self.props else None,
            ball_force_n=torch.from_numpy(self._ball.force_n.copy()) if self._ball else None,
            ball_strike=None if strike is None else torch.from_numpy(strike.copy()),
        )

    def snapshot(self) -> dict[str, Tensor]:
        return {name: torch.tensor(array) for name, array in self._stored_arrays().items()}

    def restore(self, snapshot: dict[str, Tensor]) -> None:
        for name, array in self._stored_arrays().items():
            array[:] = snapshot[name].numpy()
        self._friction[:] = self._friction[:, :1]
        self._forward(np.arange(self.count))

    def _advance(self, rows: np.ndarray, substeps: int, poses: bool) -> None:
        with contextlib.suppress(SimulationError):  # `status` says which ones failed
            self._batch.step(rows, substeps, _WITH_VELOCITIES if poses else _STATE_ONLY)
        self._blew_up[rows] |= self._batch.status[rows] != 0

    def _cap_speeds(self) -> None:
        columns = self._qvel_of_dof[self._hinge_dof]
        speeds = self._qvel[:, columns]
        capped = self._governor.capped(speeds)
        if len(rows := np.flatnonzero((capped != speeds).any(axis=1))):
            self._qvel[rows[:, None], columns] = capped[rows]
            self._forward(rows)

    def _forward(self, rows: np.ndarray) -> None:
        if self._ground:
            self._ground.lay_around_roots(rows)
        self._batch.forward(rows, stage=_WITH_VELOCITIES)

    def _free_joint(self, prop: int) -> tuple[Array, Array]:
        """Live views of a loose prop's pose [N, 7] and velocity [N, 6], spin in its own axes."""
        joint = self._model.joint(prop_name(prop))
        return self._qpos[:, joint.qposadr[0] :][:, :7], self._qvel[:, joint.dofadr[0] :][:, :6]

    def _prop_states(self) -> Tensor:
        """[N, P, 13]. Straight from the joints, so that placing a prop needs no forward pass."""
        states = np.zeros((self.count, len(self.props), BODY_STATE_SIZE), dtype=np.float32)
        for index, prop in enumerate(self.props):
            if self._hoop and prop.is_fixture:
                states[:, index, :7] = self._hoop.poses
            elif prop.mass_kg is None:
                states[:, index, :7] = *prop.position_m, *quat.IDENTITY
            else:
                pose, velocity = self._free_joint(index)
                spin = quat.rotate(pose[:, 3:], velocity[:, 3:])
                states[:, index] = np.hstack([pose, velocity[:, :3], spin])
        return torch.from_numpy(states)

    def _body_states(self) -> Tensor:
        """[N, B, 13]."""

        def per_body(field: np.ndarray) -> np.ndarray:
            # Read straight through first: other cores wrote it, and a strided read is slow then.
            return np.ascontiguousarray(field.astype(np.float32).transpose(1, 2, 0))[self._body_ids]

        # Stored with the characters last, so that each operation runs along whole rows.
        position, (spin, velocity) = per_body(self._xpos), np.split(per_body(self._cvel), 2, axis=1)
        # MuJoCo gives each body's velocity at its whole tree's centre of mass.
        centre = self._subtree_com[:, self._body_ids[0]].T.astype(np.float32, order="C")
        arm = position - centre
        for x, y, z in ((0, 1, 2), (1, 2, 0), (2, 0, 1)):  # `np.cross` takes four times as long
            velocity[:, x] += spin[:, y] * arm[:, z] - spin[:, z] * arm[:, y]
        states = np.concatenate([position, per_body(self._xquat), velocity, spin], axis=1)
        return torch.from_numpy(states.transpose(2, 0, 1))

    def _stored_arrays(self) -> dict[str, np.ndarray]:
        arrays = {
            "state": self._batch.state,
            "gain": self._gain,
            "bias": self._bias,
            "friction": self._friction[:, 0],
            "blew_up": self._blew_up,
        }
        if self._ball:
            arrays["ball_force"] = self._ball.force_n
            if self._ball.strike is not None:
                arrays["ball_strike"] = self._ball.strike
        if self._hoop:
            arrays["hoop"] = self._hoop.poses
        return arrays | (self._ground.stored_arrays() if self._ground else {})

    def _ball_quat(self, joint_pos: Array) -> Array:
        """Joint coordinates [n, D] to the model's ball rotations [n, balls, 4]."""
        # With the characters last, each operation runs along whole rows.
        turns = quat.from_rotvec(joint_pos.T[self._ball_dof].transpose(0, 2, 1))
        return (self._from_cone_centre @ turns.transpose(0, 2, 1)).transpose(2, 0, 1)
