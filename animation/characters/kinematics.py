"""A character's description as arrays, and the poses that follow from joint coordinates."""

import itertools
from functools import cached_property

import numpy as np

from animation.characters.description import Box, Capsule, Character, Shape
from animation.characters.mass import mass_properties
from animation.geometry import quaternions as quat
from animation.geometry.quaternions import Array

_STATURE_OVER_HIPS = 1.75 / 0.93  # the built-in humanoid's


class Kinematics:
    """B bodies and D joint coordinates (dofs), both in the description's order."""

    def __init__(self, character: Character) -> None:
        bodies = character.bodies
        self.character = character
        self.names = [body.name for body in bodies]
        self.parents = [self.names.index(body.parent) if body.parent else -1 for body in bodies]
        self.jointed = [index for index, body in enumerate(bodies) if body.joint]
        self.feet = [self.names.index(name) for name in character.feet]
        self.hands = [self.names.index(name) for name in character.hands]
        self.head = self.names.index(character.head) if character.head else None
        self.offsets_m = np.array([body.position_m for body in bodies])
        rotations = np.array([body.rotation for body in bodies])
        self.rest_quat = rotations / np.linalg.norm(rotations, axis=1, keepdims=True)
        self.masses_kg = np.array([body.mass_kg for body in bodies])
        self.mass_centres_m = np.array([mass_properties(body)[0] for body in bodies])

        dofs = [
            (index, body.joint, axis / np.linalg.norm(axis), limits)
            for index, body in enumerate(bodies)
            if body.joint
            for axis, limits in zip(
                np.array([body.joint.axis]) if body.joint.axis else np.eye(3),
                body.joint.range_deg,
                strict=True,
            )
        ]
        self.dof_count = len(dofs)
        self.dof_body = np.array([index for index, *_ in dofs])
        self.dof_range_rad = np.radians([limits for *_, limits in dofs])  # [D, 2]
        self.stiffness_nm_rad = np.array([joint.stiffness_nm_rad for _, joint, *_ in dofs])
        self.damping_nms_rad = np.array([joint.damping_nms_rad for _, joint, *_ in dofs])
        self.torque_limit_nm = np.array([joint.torque_limit_nm for _, joint, *_ in dofs])
        self.speed_limit_rad_s = np.array([j.speed_limit_rad_s or np.inf for _, j, *_ in dofs])
        # [D, B, 3]: each coordinate's axis, in the row of the body that it turns.
        self.dof_axes = np.zeros((len(dofs), len(bodies), 3))
        self.dof_axes[np.arange(len(dofs)), self.dof_body] = [axis for _, _, axis, _ in dofs]

        # Every shape is the hull of a few spheres, so its lowest point is one of theirs. A body
        # with no shape counts as the point at its origin.
        hull = [
            (index, *sphere)
            for index, body in enumerate(bodies)
            for sphere in [s for shape in body.shapes for s in _hull_spheres(shape)]
            or [(np.zeros(3), 0.0)]
        ]
        self.hull_body = np.array([index for index, _, _ in hull])
        self.hull_centres_m = np.array([centre for _, centre, _ in hull])  # [H, 3], body frame
        self.hull_radii_m = np.array([radius for _, _, radius in hull])

        centres_z = self.hull_points(*self.rest_pose())[:, 2]
        self.standing_root_height_m = float(-(centres_z - self.hull_radii_m).min())
        self.height_m = self.standing_root_height_m + float((centres_z + self.hull_radii_m).max())

    @cached_property
    def stature_m(self) -> float:
        """The height of a person whose hips are as high. The size of a step goes by this."""
        rest_z = self.rest_pose()[0][:, 2] + self.standing_root_height_m
        hips_m = np.mean([rest_z[[0, *self.own_chain(foot)]].max() for foot in self.feet])
        return float(np.clip(_STATURE_OVER_HIPS * hips_m, 0.25 * self.height_m, 2 * self.height_m))

    def dofs_of(self, body: int) -> list[int]:
        """The coordinates of the joint between `body` and its parent."""
        return np.flatnonzero(self.dof_body == body).tolist()

    def chain(self, body: int) -> list[int]:
        """The bodies from the root's child down to `body`."""
        return [] if body == 0 else [*self.chain(self.parents[body]), body]

    def own_chain(self, end: int) -> list[int]:
        """The bodies down to `end` that carry no other foot, hand or head: its limb."""
        others = {*self.feet, *self.hands, self.head or 0} - {end}
        shared = {body for other in others for body in self.chain(other)}
        return [body for body in self.chain(end) if body not in shared]

    def local_quat(self, joint_pos: Array) -> Array:
        """Joint coordinates [..., D] to each body's rotation in its parent [..., B, 4]."""
        turn = quat.from_rotvec(np.tensordot(joint_pos, self.dof_axes, axes=1))
        return quat.multiply(self.rest_quat, turn)

    def joint_pos(self, local_quat: Array) -> Array:
        """The inverse of `local_quat`. A hinge keeps the part of the rotation about its axis."""
        turn = quat.to_rotvec(quat.multiply(quat.inverse(self.rest_quat), local_quat))
        return np.tensordot(turn, self.dof_axes, axes=([-2, -1], [1, 2]))

    def aim(self, joint_pos: Array, body: int, parent_quat: Array, body_quat: Array) -> None:
        """Writes into `joint_pos` what turns `body` to `body_quat`, as far as its axes allow."""
        at_rest, dofs = quat.multiply(parent_quat, self.rest_quat[body]), self.dofs_of(body)
        turn = quat.to_rotvec(quat.multiply(quat.inverse(at_rest), body_quat))
        joint_pos[..., dofs] = turn @ self.dof_axes[dofs, body].T

    def forward(self, root_pos: Array, root_quat: Array, joint_pos: Array) -> tuple[Array, Array]:
        """World positions [..., B, 3] and rotations [..., B, 4] of the bodies' frames."""
        leading = np.broadcast_shapes(*(x.shape[:-1] for x in (root_pos, root_quat, joint_pos)))
        pos, rot = (_by_frame(len(self.names), size, leading) for size in (3, 4))
        pos[..., 0, :], rot[..., 0, :] = root_pos, root_quat
        for body, parent in enumerate(self.parents[1:], start=1):
            turn = rot[..., parent, :]
            pos[..., body, :] = pos[..., parent, :] + quat.rotate(turn, self.offsets_m[body])
            if self.rest_quat[body, 0] != 1.0:
                turn = quat.multiply(turn, self.rest_quat[body])
            if dofs := self.dofs_of(body):
                rotvec = joint_pos[..., dofs] @ self.dof_axes[dofs, body]
                turn = quat.multiply(turn, quat.from_rotvec(rotvec))
            rot[..., body, :] = turn
        return pos, rot

    def rest_pose(self) -> tuple[Array, Array]:
        """Positions [B, 3] and rotations [B, 4] with no joint turned and the root at the origin."""
        return self.forward(np.zeros(3), quat.IDENTITY, np.zeros(self.dof_count))

    def centre_of_mass(self, body_pos: Array, body_quat: Array) -> Array:
        """The whole character's, in the world: [..., 3]."""
        centres = body_pos + quat.rotate(body_quat, self.mass_centres_m)
        return self.masses_kg @ centres / self.masses_kg.sum()

    def hull_points(self, body_pos: Array, body_quat: Array) -> Array:
        """World centres of the hull spheres: [..., H, 3]."""
        points = _by_frame(len(self.hull_body), 3, body_pos.shape[:-2])
        for index, (body, centre_m) in enumerate(
            zip(self.hull_body, self.hull_centres_m, strict=True)
        ):
            arm_m = quat.rotate(body_quat[..., body, :], centre_m)
            points[..., index, :] = body_pos[..., body, :] + arm_m
        return points

    def clearance(self, body_pos: Array, body_quat: Array) -> Array:
        """The height of each body's lowest point: [..., B]."""
        heights = self.hull_points(body_pos, body_quat)[..., 2] - self.hull_radii_m
        starts = np.searchsorted(self.hull_body, np.arange(len(self.names)))
        return np.minimum.reduceat(heights, starts, axis=-1)


def _by_frame(count: int, size: int, leading: tuple[int, ...]) -> Array:
    """Room for [*leading, count, size], laid out so that work on one body's frames is fast."""
    return np.moveaxis(np.empty((count, size, *leading)), (0, 1), (-2, -1))


def _hull_spheres(shape: Shape) -> list[tuple[Array, float]]:
    if isinstance(shape, Box):
        corners = np.array(list(itertools.product((-0.5, 0.5), repeat=3))) * shape.size_m
        return [(corner + shape.centre_m, 0.0) for corner in corners]
    ends = (shape.from_m, shape.to_m) if isinstance(shape, Capsule) else (shape.centre_m,)
    return [(np.array(end), shape.radius_m) for end in ends]
