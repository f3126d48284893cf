"""A motion's poses on the character, below those of the source's skeleton if it has one."""

import numpy as np
from numpy.typing import NDArray
from PIL import Image

from animation.authored import Authored
from animation.characters.description import Character, Sphere
from animation.characters.kinematics import Kinematics
from animation.clips import Retargeted
from animation.drawing.camera import View
from animation.drawing.figure import Figure
from animation.drawing.scenery import Scenery, Thing
from animation.drawing.sheet import SheetRow, draw_sheet
from animation.drawing.sticks import stick_figure
from animation.geometry import quaternions as quat
from animation.handling.ball import BALL_RGB
from animation.handling.tracking import RADIUS_M
from animation.motions.motion import Motion

_POSES = 10
_VIEWS: tuple[View, ...] = ("side", "front")
_ROD_RADIUS = 0.009  # of the character's height


def clip_sheet(character: Character, clip: Retargeted | Authored, title: str) -> Image.Image:
    kinematics = Kinematics(character)
    if isinstance(clip, Retargeted):
        return draw_sheet(character, _rows_with_source(kinematics, clip), title)
    return draw_sheet(character, _rows_alone(kinematics, clip.motion), title)


def _spread(motion: Motion, count: int) -> NDArray[np.intp]:
    return np.unique(np.linspace(0, motion.frame_count - 1, count).round().astype(np.intp))


def _ball(motion: Motion, frames: NDArray[np.intp]) -> Scenery:
    if motion.ball is None:
        return Scenery()
    pose = motion.ball.position_m[frames], np.tile(quat.IDENTITY, (len(frames), 1))
    return Scenery(things=(Thing([Sphere(radius_m=RADIUS_M)], BALL_RGB, *pose),))


def _rows_alone(kinematics: Kinematics, motion: Motion) -> list[SheetRow]:
    """The source's room goes to twice as many poses."""
    pose = kinematics.forward(motion.root_pos, motion.root_quat, motion.joint_pos)
    halves = np.array_split(_spread(motion, 2 * _POSES), 2)
    return [
        SheetRow(label, at / motion.fps, pose[0][at], pose[1][at], view, scenery=_ball(motion, at))
        for view in _VIEWS
        for label, at in zip((f"From the {view}", "Continued"), halves, strict=True)
    ]


def _rows_with_source(kinematics: Kinematics, clip: Retargeted) -> list[SheetRow]:
    motion, frames = clip.motion, _spread(clip.motion, _POSES)
    root_quat, times_s = motion.root_quat[frames], frames / motion.fps
    result = kinematics.forward(motion.root_pos[frames], root_quat, motion.joint_pos[frames])
    _, parents, joint_pos = clip.source_pose()
    radius_m = _ROD_RADIUS * kinematics.height_m
    sticks, *source = stick_figure(parents, joint_pos[frames], root_quat, radius_m)
    figure = Figure(sticks, joined=False)
    return [
        row
        for view in _VIEWS
        for row in (
            SheetRow(f"Source, {view}", times_s, source[0], source[1], view, figure=figure),
            SheetRow(f"Retargeted, {view}", times_s, *result, view, scenery=_ball(motion, frames)),
        )
    ]
