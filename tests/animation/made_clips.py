"""BVH files with a known answer, written from the built-in humanoid's own motions."""

import functools
import warnings

import numpy as np
from scipy.spatial.transform import Rotation

from animation.characters.kinematics import Kinematics
from animation.characters.loading import load_character
from animation.geometry import quaternions as quat
from animation.motions.builtin import built_in_motion
from animation.motions.motion import Motion

HUMANOID = load_character("humanoid")
KINEMATICS = Kinematics(HUMANOID)
Y_UP = Rotation.from_matrix([[0, 1, 0], [0, 0, 1], [1, 0, 0]])


@functools.cache
def walk(strides=2.5, fps=60.0):
    """The built-in walk as a take that does not know that it repeats."""
    cycle = built_in_motion("walk", HUMANOID)
    times_s = np.arange(round(strides * cycle.seconds * fps) + 1) / fps
    return Motion("walk", fps, *cycle.sample(times_s), loops=False)


def standing(frames=90):
    root_pos = np.tile([0.0, 0.0, KINEMATICS.standing_root_height_m], (frames, 1))
    root_quat = np.tile(quat.IDENTITY, (frames, 1))
    return Motion(
        "stand", 60.0, root_pos, root_quat, np.zeros((frames, KINEMATICS.dof_count)), False
    )


def pose_of(motion, kinematics=KINEMATICS):
    return kinematics.forward(motion.root_pos, motion.root_quat, motion.joint_pos)


def dofs(body):
    return KINEMATICS.dofs_of(KINEMATICS.names.index(body))


def bvh_text(motion, *, axes=Y_UP, rest_axes=None, unit_m=0.01, orders=("ZXY",), arms_out_deg=90.0):
    """`axes` turns the animation and `rest_axes` the zero pose. Joints take `orders` in turn."""
    names, parents = KINEMATICS.names, KINEMATICS.parents
    body_pos, body_quat = pose_of(motion)
    rest = []
    for name in names:
        out_deg = arms_out_deg * ("arm" in name or "hand" in name) * (1 if "left" in name else -1)
        rest.append(
            (axes if rest_axes is None else rest_axes)
            * Rotation.from_euler("x", out_deg, degrees=True)
        )
    world = [
        axes * Rotation.from_quat(body_quat[:, body], scalar_first=True) * rest[body].inv()
        for body in range(len(names))
    ]
    lines, columns = ["HIERARCHY"], [axes.apply(body_pos[:, 0]) / unit_m]

    def write(body):
        parent, order = parents[body], orders[body % len(orders)]
        offset = rest[parent].apply(KINEMATICS.offsets_m[body]) / unit_m
        channels = [f"{axis}position" for axis in "XYZ" if parent < 0]
        channels += [f"{axis}rotation" for axis in order]
        lines.extend([f"{'JOINT' if body else 'ROOT'} {names[body]}", "{"])
        lines.append("OFFSET " + " ".join(f"{value:.6f}" for value in offset))
        lines.append(f"CHANNELS {len(channels)} {' '.join(channels)}")
        local = world[parent].inv() * world[body] if body else world[body]
        with warnings.catch_warnings(action="ignore"):  # at gimbal lock any solution will do
            columns.append(local.as_euler(order, degrees=True))
        for child in np.flatnonzero(np.array(parents) == body):
            write(child)
        lines.append("}")

    write(0)
    lines += ["MOTION", f"Frames: {motion.frame_count}", f"Frame Time: {1 / motion.fps:.8f}"]
    lines += [" ".join(f"{value:.6f}" for value in row) for row in np.hstack(columns)]
    return "\n".join(lines) + "\n"
