"""The embedded engine's model, in the terms that MuJoCo Warp has."""

import mujoco
import numpy as np

from animation.geometry.quaternions import Array
from env_bridge.embedded.model import model_spec
from env_bridge.ragdoll import Ragdoll

_CONTACTS_WITH_A_PLANE = {
    mujoco.mjtGeom.mjGEOM_SPHERE.value: 1,
    mujoco.mjtGeom.mjGEOM_CAPSULE.value: 2,
    mujoco.mjtGeom.mjGEOM_BOX.value: 4,
}
_ROWS_PER_GROUND_CONTACT = 4


def build_warp_model(ragdoll: Ragdoll) -> mujoco.MjModel:
    """Warp has no orientation servo, so each ball joint's own spring and damper stand in.

    With the spring's rest pose, `qpos_spring`, as the target, they give the same torque, and the
    integrator treats them as implicitly.
    """
    spec = model_spec(ragdoll)
    for drive in list(spec.actuators):
        joint = spec.joint(drive.target)
        if joint.type == mujoco.mjtJoint.mjJNT_BALL:
            joint.stiffness[0], joint.damping[0] = -drive.biasprm[1:3]
            spec.delete(drive)
    for sensor in list(spec.sensors):  # one small kernel does their job
        spec.delete(sensor)
    # Boxes then meet by the embedded engine's routine.
    spec.option.disableflags |= mujoco.mjtDisableBit.mjDSBL_NATIVECCD.value
    spec.option.disableflags &= ~mujoco.mjtDisableBit.mjDSBL_MIDPHASE.value  # Warp has none
    return spec.compile()


def rounded_boxes(model: mujoco.MjModel) -> tuple[Array, Array]:
    """Each of G geoms as all within a radius [G] of a box with these half sizes [G, 3]."""
    kind, size_m = model.geom_type[:, None], model.geom_size
    is_box = kind == mujoco.mjtGeom.mjGEOM_BOX.value
    is_capsule = kind == mujoco.mjtGeom.mjGEOM_CAPSULE.value
    core_m = np.where(is_box, size_m, is_capsule * size_m[:, 1:2] * [0, 0, 1])
    return core_m, np.where(is_box, 0.0, size_m)[:, 0]


def room_for_contacts(model: mujoco.MjModel) -> dict[str, int]:
    """Enough for every shape to lie on the ground and touch another, with each joint at a limit."""
    shapes = model.geom_type[model.geom_bodyid > 0]
    on_ground = sum(_CONTACTS_WITH_A_PLANE[int(kind)] for kind in shapes)
    return {
        "nconmax": on_ground + 2 * len(shapes),
        "njmax": _ROWS_PER_GROUND_CONTACT * on_ground + len(shapes) + model.njnt,
    }
