"""The built-in dribble as a designer's file, with a ball node. No writer of Footwork's is used."""

import functools
import warnings
from dataclasses import dataclass, replace

import numpy as np
from scipy.spatial.transform import Rotation

from animation.characters.kinematics import Kinematics
from animation.characters.loading import load_character
from animation.handling.ball import FreeBall
from animation.handling.fitting import fit_ball
from animation.handling.palms import Palms
from animation.motions.builtin import built_in_motion
from tests.animation.made_clips import Y_UP
from tests.animation.readers.made_fbx import MadeFbx
from tests.animation.readers.made_gltf import MadeGltf

PLAYER = load_character("player")
KINEMATICS = Kinematics(PLAYER)
_PARTS = {
    "pelvis": "Hips",
    "chest": "Spine",
    "head": "Head",
    "thigh": "UpLeg",
    "shin": "Leg",
    "foot": "Foot",
    "upper_arm": "Arm",
    "forearm": "ForeArm",
    "hand": "Hand",
}
_SIDED = {f"{s}_{part}": s.title() + j for s in ("left", "right") for part, j in _PARTS.items()}
JOINTS = [(_PARTS | _SIDED)[name] for name in KINEMATICS.names]


@dataclass(frozen=True)
class Take:
    """In the world, with Z up."""

    fps: float
    body_m: np.ndarray  # [F, B, 3]
    body_quat: np.ndarray  # [F, B, 4]
    ball_m: np.ndarray  # [F, 3]
    in_hand: np.ndarray  # [F]: the right

    def at(self, frames):
        tracks = self.body_m, self.body_quat, self.ball_m, self.in_hand
        return Take(self.fps / (frames.step or 1), *(track[frames] for track in tracks))

    def with_ball(self, frames, ball_m):
        spoiled_m = self.ball_m.copy()
        spoiled_m[frames] = ball_m
        return replace(self, ball_m=spoiled_m)


@functools.cache
def cycle():
    """From one bounce to the next, with the hand on the ball and a flight that obeys gravity."""
    ball = FreeBall()
    return fit_ball(
        Palms(KINEMATICS, ball.radius_m), built_in_motion("dribble", PLAYER), ball
    ).motion


def dribbling(cycles=2.5):
    """A straight run that begins in the air, a quarter of a cycle after a bounce."""
    loop = cycle()
    period = loop.frame_count - 1
    frames = period // 4 + np.arange(round(cycles * period) + 1)
    travel_m = (frames // period)[:, None] * (loop.root_pos[-1] - loop.root_pos[0])
    ball = loop.ball.at(frames % period).moved(travel_m)
    pose = KINEMATICS.forward(*loop.sample(frames / loop.fps))
    return Take(60.0, *pose, ball.position_m, ball.touching[:, 1] > 0.5)


def write(take, path, holder=None, ball="Ball"):
    """By the extension of `path`. The ball is a child of the joint `holder`, or of nothing."""
    names = [*JOINTS, ball]
    parents = [*KINEMATICS.parents, JOINTS.index(holder) if holder else -1]
    # Every joint is unturned at rest, as BVH requires.
    rest_m, rest_quat = KINEMATICS.rest_pose()
    rest_m = Y_UP.apply(np.vstack([rest_m, np.zeros(3)]))
    world = [
        Y_UP
        * Rotation.from_quat(take.body_quat[:, body], scalar_first=True)
        * (Y_UP * Rotation.from_quat(rest_quat[body], scalar_first=True)).inv()
        for body in range(len(JOINTS))
    ]
    world.append(Rotation.identity(len(take.ball_m)))
    places_m = [Y_UP.apply(each) for each in (*take.body_m.swapaxes(0, 1), take.ball_m)]
    nodes = []
    for index, (name, parent) in enumerate(zip(names, parents, strict=True)):
        turns, pos_m, offset_m = world[index], places_m[index], np.zeros(3)
        if parent >= 0:
            back = world[parent].inv()
            turns, pos_m = back * turns, back.apply(pos_m - places_m[parent])
            offset_m = rest_m[index] - rest_m[parent]
        moves = index in (0, len(JOINTS))
        nodes.append(_Node(name, parent, offset_m * (not moves), pos_m if moves else None, turns))
    times_s = np.arange(len(take.ball_m)) / take.fps
    {".bvh": _bvh, ".fbx": _fbx}.get(path.suffix, _gltf)(nodes, times_s, path)
    return path


@dataclass(frozen=True)
class _Node:
    name: str
    parent: int
    offset_m: np.ndarray
    pos_m: np.ndarray | None
    turns: Rotation

    def degrees(self, order):
        with warnings.catch_warnings(action="ignore"):  # at gimbal lock any solution will do
            return np.unwrap(self.turns.as_euler(order, degrees=True), period=360.0, axis=0)


def _bvh(nodes, times_s, path):
    lines, columns = ["HIERARCHY"], []

    def write_children(parent):
        for index, node in enumerate(nodes):
            if node.parent != parent:
                continue
            places = "" if node.pos_m is None else "Xposition Yposition Zposition "
            lines.extend([f"{'ROOT' if parent < 0 else 'JOINT'} {node.name}", "{"])
            lines.append("OFFSET " + " ".join(f"{100 * value:.4f}" for value in node.offset_m))
            lines.append(f"CHANNELS {6 if places else 3} {places}Zrotation Xrotation Yrotation")
            columns.extend([*([100 * node.pos_m] if places else []), node.degrees("ZXY")])
            write_children(index)
            lines.append("}")

    write_children(-1)
    lines += ["MOTION", f"Frames: {len(times_s)}", f"Frame Time: {times_s[1]:.8f}"]
    lines += [" ".join(f"{value:.4f}" for value in row) for row in np.hstack(columns)]
    path.write_text("\n".join(lines) + "\n")


def _fbx(nodes, times_s, path):
    made, numbers = MadeFbx(UpAxis=1, UnitScaleFactor=1.0), {-1: 0}
    layer = made.take("Dribble")[1]
    for index, node in enumerate(nodes):
        kind = "LimbNode" if index < len(JOINTS) else "Null"
        number = numbers[index] = made.node(
            node.name, numbers[node.parent], kind, Lcl_Translation=100 * node.offset_m
        )
        made.keys(layer, number, "Lcl Rotation", times_s, node.degrees("xyz"))
        if node.pos_m is not None:
            made.keys(layer, number, "Lcl Translation", times_s, 100 * node.pos_m)
    made.write(path)


def _gltf(nodes, times_s, path):
    made = MadeGltf()
    for node in nodes:
        parent = None if node.parent < 0 else node.parent
        index = made.node(node.name, parent, translation=node.offset_m.tolist())
        made.keys(index, "rotation", times_s, node.turns.as_quat())
        if node.pos_m is not None:
            made.keys(index, "translation", times_s, node.pos_m)
    made.skin(list(range(len(JOINTS))))
    made.write(path)
