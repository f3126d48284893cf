"""Poses a robot, whose hips and shoulders are rows of hinges, by way of a figure with balls."""

from dataclasses import replace
from typing import Any

import numpy as np

from animation.characters.description import Body, Character, Joint, Sphere
from animation.characters.kinematics import Kinematics
from animation.geometry import quaternions as quat
from animation.geometry.quaternions import Array
from animation.matching.parts import ARM, LEG, SIDES
from animation.motions.motion import Motion
from animation.retarget.chains import solve_chain, turned_towards
from animation.retarget.limbs import hinged_limb

_FREE_DEG = (-30.0, 30.0)  # about an axis that no hinge of the row has; the others make up for it
_DRIVE: dict[str, Any] = {"stiffness_nm_rad": 1, "damping_nms_rad": 1, "torque_limit_nm": 1e6}


def needs_stand_in(kinematics: Kinematics) -> bool:
    """Whether it is a robot with two such legs on its root, and with flat feet at rest."""
    legs = [hinged_limb(kinematics, foot) for foot in kinematics.feet]
    return (
        len(legs) == len(SIDES)
        and all(leg and kinematics.parents[leg[0][0]] == 0 for leg in legs)
        and np.allclose(np.abs(kinematics.rest_pose()[1][kinematics.feet, 0]), 1.0)
    )


class StandIn:
    """The robot's proportions, soles and ranges, in bodies that are named as the humanoid's.

    Its frames all have the world's axes in the robot's rest pose.
    """

    def __init__(self, robot: Kinematics) -> None:
        self._robot = robot
        self._rest_pos, self._rest_quat = robot.rest_pose()
        self.links: dict[str, list[int]] = {}  # by body: the robot's links that it stands for
        self._origins_m: dict[str, Array] = {}
        self._bodies: list[Body] = []
        self._add("pelvis", None, [0], np.zeros(3))
        arms = [arm for hand in robot.hands if (arm := hinged_limb(robot, hand))]
        back = robot.chain(robot.parents[arms[0][0][0]]) if arms else []
        if back:
            self._add("chest", "pelvis", back, self._rest_pos[back[-1]])
        trunk = self._bodies[-1].name
        head = [] if robot.head is None else [robot.head]
        neck_m = self._rest_pos[head[0]] if head else self._rest_pos[:, 2].max() * np.eye(3)[2]
        self._add("head", trunk, head, neck_m)
        legs = [leg for foot in robot.feet if (leg := hinged_limb(robot, foot))]
        for limbs, parts, base in ((legs, LEG, "pelvis"), (arms, ARM, trunk)):
            for top, middle, end in limbs:
                side = SIDES[int(self._rest_pos[middle, 1] < 0.0)]
                upper, lower, last = (f"{side}_{part}" for part in parts)
                # The first hinge swings the limb, about an axis that passes above the knee.
                ball_m = self._rest_pos[top[0]].copy()
                ball_m[1] = self._rest_pos[middle, 1]
                self._add(upper, base, top, ball_m)
                self._add(lower, upper, [middle], self._rest_pos[middle], is_hinge=True)
                self._add(last, lower, end, self._rest_pos[end[-1]])
        feet, hands = (
            tuple(name for end in ends for name, links in self.links.items() if end in links)
            for ends in (robot.feet, robot.hands)
        )
        self.character = Character(
            name=robot.character.name,
            bodies=tuple(self._bodies),
            feet=feet,
            hands=hands,
            head="head",
            self_collision=False,
        )
        self.kinematics = Kinematics(self.character)

    def onto_robot(self, motion: Motion) -> Motion:
        """The stand-in's motion, with the same root and feet, and limbs that point alike."""
        robot, root = self._robot, (motion.root_pos, motion.root_quat)
        pos, rot = self.kinematics.forward(*root, motion.joint_pos)
        turns = {0: motion.root_quat}
        for body, links in enumerate(self.links.values()):
            if jointed := [link for link in links if link in robot.jointed]:
                turns[jointed[-1]] = quat.multiply(rot[:, body], self._rest_quat[jointed[-1]])
        joint_pos = turned_towards(robot, turns)
        for foot, body in zip(robot.feet, self.kinematics.feet, strict=True):
            leg = robot.chain(foot)
            joint_pos = solve_chain(robot, leg, root, joint_pos, pos[:, body], rot[:, body])
        return replace(motion, joint_pos=joint_pos)

    def _add(
        self, name: str, parent: str | None, links: list[int], at_m: Array, is_hinge: bool = False
    ) -> None:
        robot = self._robot
        self.links[name], self._origins_m[name] = links, at_m
        masses_kg = robot.masses_kg[links] if links else np.array([1e-3])
        centres_m = self._rest_pos + quat.rotate(self._rest_quat, robot.mass_centres_m)
        centre_m = masses_kg @ (centres_m[links] - at_m) / masses_kg.sum() if links else np.zeros(3)
        is_foot = bool(links) and links[-1] in robot.feet
        x, y, z = centre_m
        lump = Sphere(centre_m=(x, y, z), radius_m=0.02 * robot.height_m)
        self._bodies.append(
            Body(
                name=name,
                parent=parent,
                position_m=tuple(at_m - self._origins_m[parent or name]),
                mass_kg=masses_kg.sum(),
                shapes=robot.character.bodies[links[-1]].shapes if is_foot else (lump,),
                joint=self._joint(links, is_hinge) if parent and links else None,
            )
        )

    def _joint(self, links: list[int], is_hinge: bool) -> Joint:
        robot, ranges_deg = self._robot, [_FREE_DEG] * 3
        for link in links:
            for dof in robot.dofs_of(link):
                axis = quat.rotate(self._rest_quat[link], robot.dof_axes[dof, link])
                low, high = np.degrees(robot.dof_range_rad[dof])
                if is_hinge:
                    return Joint(kind="hinge", axis=tuple(axis), range_deg=((low, high),), **_DRIVE)
                nearest = int(np.abs(axis).argmax())
                ranges_deg[nearest] = (low, high) if axis[nearest] > 0.0 else (-high, -low)
        return Joint(kind="ball", range_deg=tuple(ranges_deg), **_DRIVE)
