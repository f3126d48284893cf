"""PhysX articulations behind the engine interface."""

import numpy as np
import torch
from torch import Tensor

from animation.characters.description import Character
from animation.characters.kinematics import Kinematics
from animation.errors import InputError
from animation.geometry import quaternions as quat
from env_bridge.engine import BODY_STATE_SIZE, Engine, StartState, WorldState
from env_bridge.physx import scene
from env_bridge.physx.simulation import Simulation
from env_bridge.ragdoll import describe_ragdoll

# PhysX holds a resting body at a distance of zero, give or take its solver's error.
_TOUCHING_M = 0.001
# No limb moves at 500 m/s or 500 rad/s, so a simulation that says so has blown up.
_SPEED_LIMIT = 500.0
_MOST_BODIES_IN_UNITY = 64
_TO_XYZW, _FROM_XYZW = [1, 2, 3, 0], [3, 0, 1, 2]


class PhysxEngine(Engine):
    """All the characters in one scene on the CPU, each about an origin of its own."""

    def __init__(
        self,
        character: Character,
        count: int,
        control_hz: int,
        physics_hz: int,
        solver: scene.Solver = scene.UNITY_PACKAGE_SOLVER,
    ) -> None:
        super().__init__(character, count, control_hz, physics_hz)
        if len(character.bodies) > _MOST_BODIES_IN_UNITY:
            raise InputError(
                f"'{character.name}' has {len(character.bodies)} bodies, and an articulation in "
                f"Unity at most {_MOST_BODIES_IN_UNITY}. Merge some, or use the engine 'mujoco'."
            )
        kinematics = self._kinematics = Kinematics(character)
        ragdoll = describe_ragdoll(character, control_hz, physics_hz)
        roots = [f"{scene.character_path(index)}/{scene.link_name(0)}" for index in range(count)]
        self._simulation = Simulation(scene.scene_text(ragdoll, count, solver), roots)
        column = self._simulation.column
        self._root_pose = column("ARTICULATION_ROOT_POSE")
        self._root_vel = column("ARTICULATION_ROOT_VELOCITY")
        self._link_pose = column("ARTICULATION_LINK_POSE")
        self._link_vel = column("ARTICULATION_LINK_VELOCITY")
        self._joint_pos = column("ARTICULATION_DOF_POSITION")
        self._joint_vel = column("ARTICULATION_DOF_VELOCITY")
        self._targets = column("ARTICULATION_DOF_POSITION_TARGET")
        self._stiffness = column("ARTICULATION_DOF_STIFFNESS")
        self._damping = column("ARTICULATION_DOF_DAMPING")
        self._materials = column("ARTICULATION_SHAPE_FRICTION_AND_RESTITUTION")
        self._wrenches = column("ARTICULATION_LINK_WRENCH")
        self._origins_m = scene.origins_m(count)
        self._blew_up = np.zeros(count, dtype=bool)

        # PhysX numbers links and joint coordinates in an order of its own.
        names, bodies = self._joint_pos.binding, range(len(character.bodies))
        self._link_of_body = [names.body_names.index(scene.link_name(body)) for body in bodies]
        joints = [name.partition(":")[0] for name in names.dof_names]
        self._slot_of_dof = [
            joints.index(scene.joint_name(body)) + axis
            for body in kinematics.jointed
            for axis in range(len(kinematics.dofs_of(body)))
        ]
        self._stand_up(np.arange(count))

    def place(self, ids: Tensor, state: StartState) -> None:
        rows = ids.numpy()
        self._place(rows, state.root.numpy(), state.joint_pos.numpy(), state.joint_vel.numpy())
        self._blew_up[rows] = False

    def vary(self, ids: Tensor, gain_scale: Tensor, friction: Tensor) -> None:
        rows, scale = ids.numpy(), gain_scale.numpy()[:, None]
        if not len(rows):
            return
        cells = rows[:, None], self._slot_of_dof
        self._stiffness.values[cells] = scale * self._kinematics.stiffness_nm_rad
        self._damping.values[cells] = scale * self._kinematics.damping_nms_rad
        limb_friction = scene.LIMB_FRICTION_SCALE * friction.numpy()
        self._materials.values[rows, :, :2] = limb_friction[:, None, None]  # static and dynamic
        for column in (self._stiffness, self._damping, self._materials):
            column.write(rows)

    def step(self, joint_targets: Tensor, root_force_n: Tensor) -> None:
        targets, force_n = joint_targets.numpy(), root_force_n.numpy()
        # All share one scene, so a NaN is kept out of it.
        sane = np.isfinite(targets).all(axis=1) & np.isfinite(force_n).all(axis=1)
        self._targets.values[:, self._slot_of_dof] = np.where(sane[:, None], targets, 0.0)
        self._targets.write()
        force_n = np.where(sane[:, None], force_n, 0.0)
        for _ in range(self.physics_hz // self.control_hz):
            if force_n.any():
                self._push(force_n)
            self._simulation.step(1.0 / self.physics_hz)
        sane &= np.abs(self._link_vel.read()).max(axis=(1, 2)) < _SPEED_LIMIT
        sane &= np.isfinite(self._link_pose.read()).all(axis=(1, 2))
        self._blew_up = ~sane
        self._stand_up(np.flatnonzero(self._blew_up))

    def read(self) -> WorldState:
        pose = self._link_pose.values[:, self._link_of_body]
        centre_vel, spin = np.split(self._link_vel.values[:, self._link_of_body], 2, axis=2)
        position, rotation = (
            pose[..., :3] - self._origins_m[:, None],
            pose[..., 3:][..., _FROM_XYZW],
        )
        # PhysX gives the velocity of each body's centre of mass.
        arm = quat.rotate(rotation, self._kinematics.mass_centres_m)
        fields = [position, rotation, centre_vel - np.cross(spin, arm), spin]
        bodies = np.concatenate(fields, axis=2, dtype=np.float32)
        on_ground = self._kinematics.clearance(position, rotation) < _TOUCHING_M
        blew_up = torch.tensor(self._blew_up)
        return WorldState(torch.from_numpy(bodies), torch.from_numpy(on_ground), blew_up)

    def _push(self, force_n: np.ndarray) -> None:
        """On each root's centre of mass, for one physics step."""
        position, rotation = np.split(self._root_pose.read(), [3], axis=1)
        arm = quat.rotate(rotation[:, _FROM_XYZW], self._kinematics.mass_centres_m[0])
        wrench = self._wrenches.values[:, self._link_of_body[0]]  # a force, a torque and a point
        wrench[:, :3], wrench[:, 6:] = force_n, position + arm
        self._wrenches.write()

    def _place(
        self, rows: np.ndarray, root: np.ndarray, joint_pos: np.ndarray, joint_vel: np.ndarray
    ) -> None:
        if not len(rows):
            return
        position, rotation, velocity, spin = np.split(root, [3, 7, 10], axis=1)
        arm = quat.rotate(rotation, self._kinematics.mass_centres_m[0])
        pose = [position + self._origins_m[rows], rotation[:, _TO_XYZW]]
        self._root_pose.values[rows] = np.concatenate(pose, axis=1)
        self._root_vel.values[rows] = np.concatenate([velocity + np.cross(spin, arm), spin], axis=1)
        cells = rows[:, None], self._slot_of_dof
        self._joint_pos.values[cells], self._joint_vel.values[cells] = joint_pos, joint_vel
        for column in (self._root_pose, self._joint_pos, self._joint_vel, self._root_vel):
            column.write(rows)
        self._simulation.update_links()
        self._link_pose.read()
        self._link_vel.read()

    def _stand_up(self, rows: np.ndarray) -> None:
        root = np.zeros((len(rows), BODY_STATE_SIZE))
        root[:, 2], root[:, 3:7] = self._kinematics.standing_root_height_m, quat.IDENTITY
        at_rest = np.zeros((len(rows), self._kinematics.dof_count))
        self._place(rows, root, at_rest, at_rest)
