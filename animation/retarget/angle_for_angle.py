"""Gives a robot the very joint angles of a motion that was made for it."""

import numpy as np

from animation.characters.kinematics import Kinematics
from animation.geometry import quaternions as quat
from animation.motions.motion import Motion
from animation.readers.source import SourceClip
from animation.retarget.joint_for_joint import JointForJoint


def is_same_robot(kinematics: Kinematics, clip: SourceClip) -> bool:
    """Whether the character has the clip's links and frames, at any size and with any welded."""
    skeleton = clip.skeleton
    return (
        clip.is_robot
        and (tuple(kinematics.names), tuple(kinematics.parents))
        == (skeleton.names, skeleton.parents)
        and np.allclose(kinematics.rest_quat, skeleton.rest_quat, atol=1e-3)
    )


class AngleForAngle(JointForJoint):
    def pose(self, clip: SourceClip, name: str) -> Motion:
        kinematics = self._kinematics
        root = self.scale_m * clip.local_pos[:, 0], quat.continuous(clip.local_quat[:, 0])
        return Motion(name, clip.fps, *root, kinematics.joint_pos(clip.local_quat), loops=False)
