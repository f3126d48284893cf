"""Retargets a two-legged figure onto a robot."""

from dataclasses import replace

from animation.characters.kinematics import Kinematics
from animation.geometry import quaternions as quat
from animation.motions.motion import Motion
from animation.readers.source import SourceClip
from animation.retarget.chains import turned_towards
from animation.retarget.mapping import Mapping
from animation.retarget.posing import FigureMapping
from animation.retarget.stand_in import StandIn


class RobotMapping(Mapping):
    """The last link of each row of hinges is said to follow the row's joint."""

    def __init__(self, kinematics: Kinematics, clip: SourceClip, parts: dict[str, int]) -> None:
        self._robot, self._stand_in = kinematics, StandIn(kinematics)
        figure = self._figure = FigureMapping(self._stand_in.kinematics, clip, parts)
        self._links = list(self._stand_in.links.values())
        self.joints = {self._links[b][-1]: j for b, j in figure.joints.items() if self._links[b]}
        self.up, self.leg_length = figure.up, figure.leg_length
        self.metres_per_unit, self.scale_m = figure.metres_per_unit, figure.scale_m

    def pose(self, clip: SourceClip, name: str) -> Motion:
        return self._stand_in.onto_robot(self._figure.pose(clip, name))

    def error_m(self, motion: Motion, clip: SourceClip) -> float:
        turns = self._robot.forward(motion.root_pos, motion.root_quat, motion.joint_pos)[1]
        turns = quat.multiply(turns, quat.inverse(self._robot.rest_pose()[1]))
        targets = {body: turns[:, links[-1]] for body, links in enumerate(self._links) if links}
        joint_pos = turned_towards(self._stand_in.kinematics, targets)
        return self._figure.error_m(replace(motion, joint_pos=joint_pos), clip)
