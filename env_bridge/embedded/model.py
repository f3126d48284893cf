"""Builds MuJoCo's model from a character description."""

import mujoco
import numpy as np

from animation.characters.description import Box, Capsule, Character, Joint, Shape
from animation.errors import InputError, suggest
from animation.geometry import quaternions as quat
from animation.geometry.quaternions import Array
from animation.handling.ball import FreeBall
from env_bridge.embedded.field_ground import add_field
from env_bridge.engine import Prop
from env_bridge.ragdoll import Ragdoll, armature_kg_m2
from env_bridge.terrain.height_field import HeightField

# Most steps need three or four. Cutting the rest short shows: a sliding box stops dead.
_NEWTON_ITERATIONS = 20
_PROP_DAMPING_RATIO = 0.3
# Of a geom's 31 collision bits, the first is for all, and each pool of blocks has one of its own.
_FIRST_POOL_BIT, _MOST_POOLS = 2, 30
_FLOOR = "floor"
BALL_SENSORS = ("ball_on_left_hand", "ball_on_right_hand", "ball_on_character")


def body_name(index: int) -> str:
    """Also names the body's joint, drive and sensor. A user's own names could clash with ours."""
    return f"body{index}"


def prop_name(index: int) -> str:
    return f"prop{index}"


def cone_centre(joint: Joint) -> Array:
    """The middle of a ball joint's ranges, as a rotation [4].

    MuJoCo limits a ball only by its angle from zero, so the model's zero is put here, and the
    limit is the smallest cone about it that holds all three ranges.
    """
    return quat.from_rotvec(np.radians(joint.range_deg).mean(axis=1))


def build_model(
    ragdoll: Ragdoll,
    props: tuple[Prop, ...] = (),
    pool_sizes: tuple[int, ...] = (),
    field: HeightField | None = None,
) -> mujoco.MjModel:
    return model_spec(ragdoll, props, pool_sizes, field).compile()


def model_spec(
    ragdoll: Ragdoll,
    props: tuple[Prop, ...] = (),
    pool_sizes: tuple[int, ...] = (),
    field: HeightField | None = None,
) -> mujoco.MjSpec:
    """The ground is the world body's geoms, which come first: a plane, a field or pools of blocks.

    `pool_sizes` has one for the character, and then one for each loose prop.
    """
    character = ragdoll.character
    names = [body.name for body in character.bodies]
    spec = mujoco.MjSpec()
    spec.compiler.degree = False
    spec.memory = 2**20
    spec.option.timestep = 1.0 / ragdoll.physics_hz
    spec.option.gravity = [0.0, 0.0, -ragdoll.gravity_m_s2]
    # The only integrator that is stable with stiff drives at 60 Hz.
    spec.option.integrator = mujoco.mjtIntegrator.mjINT_DISCRETE
    spec.option.iterations = _NEWTON_ITERATIONS
    # One small tree of bodies gains nothing from islands or bounding-volume searches.
    flags = mujoco.mjtDisableBit
    spec.option.disableflags = flags.mjDSBL_ISLAND | flags.mjDSBL_MIDPHASE
    _add_ground(spec, pool_sizes, field, ragdoll.ground_friction)

    made: list[mujoco.MjsBody] = []
    for index, body in enumerate(character.bodies):
        parent = made[names.index(body.parent)] if body.parent else spec.worldbody
        link = parent.add_body(name=body_name(index), pos=body.position_m, quat=body.rotation)
        made.append(link)
        inertia = ragdoll.inertias[index]
        link.explicitinertial, link.mass, link.ipos = True, body.mass_kg, inertia.centre_m
        link.inertia = np.subtract(inertia.moments_kg_m2, armature_kg_m2(body))  # the joint has it
        link.iquat = inertia.rotation
        for shape in body.shapes:
            _add_shape(link, shape, character.self_collision).conaffinity |= _FIRST_POOL_BIT
        if index == 0:
            link.pos = [0.0, 0.0, ragdoll.standing_root_height_m]
            link.add_freejoint()
        elif body.joint:
            _add_driven_joint(spec, link, body.joint)
        spec.add_sensor(
            name=link.name,
            type=mujoco.mjtSensor.mjSENS_CONTACT,
            objtype=mujoco.mjtObj.mjOBJ_BODY,
            objname=link.name,
            reftype=mujoco.mjtObj.mjOBJ_BODY,
            refname=spec.worldbody.name,
            intprm=[1, 0, 1],  # whether found; no reduction; one slot
        )

    if character.self_collision:
        colliding = {frozenset(pair) for pair in ragdoll.colliding_pairs}
        for second in range(len(made)):
            for first in range(second):
                if frozenset((first, second)) not in colliding:
                    spec.add_exclude(bodyname1=body_name(first), bodyname2=body_name(second))
    pool_bit = _FIRST_POOL_BIT
    for index, prop in enumerate(props):
        if prop.is_fixture:
            continue
        geom = _add_prop(spec, prop_name(index), prop)
        if prop.ball:
            _make_free_ball(spec, geom, prop.ball, character)
        if pool_sizes and prop.mass_kg is not None:
            pool_bit *= 2
            geom.conaffinity |= pool_bit
            if isinstance(prop.shape, Box):
                geom.solref[1] = 1.0  # with a bounce, it would rock on a slope for ever
        for name in prop.passes_through:
            if name not in names:
                raise InputError(f"There is no body named '{name}'. {suggest(name, names)}")
            spec.add_exclude(bodyname1=body_name(names.index(name)), bodyname2=prop_name(index))
    return spec


def _add_ground(
    spec: mujoco.MjSpec, pool_sizes: tuple[int, ...], field: HeightField | None, friction: float
) -> None:
    if len(pool_sizes) > _MOST_POOLS:
        raise InputError(f"A terrain takes at most {_MOST_POOLS - 1} loose props. Use fewer.")
    add, kinds = spec.worldbody.add_geom, mujoco.mjtGeom
    # A geom that is compiled at its body's origin, or in its axes, could not be moved later.
    unused = {
        "type": kinds.mjGEOM_BOX,
        "size": [1, 1, 1],
        "pos": [0, 0, -1e6],
        "quat": [0, 0, 0, 1],
    }
    blocks = [
        add(contype=_FIRST_POOL_BIT << pool, **unused)
        for pool, size in enumerate(pool_sizes)
        for _ in range(size)
    ]
    uneven = add_field(spec, field) if field else blocks
    for geom in uneven or [add(name=_FLOOR, type=kinds.mjGEOM_PLANE, size=[0, 0, 1], contype=1)]:
        # With priority, the ground's friction alone holds for whatever touches it.
        geom.conaffinity, geom.priority, geom.friction[0] = 0, 1, friction


def _add_prop(spec: mujoco.MjSpec, name: str, prop: Prop) -> mujoco.MjsGeom:
    link = spec.worldbody.add_body(name=name, pos=prop.position_m)
    geom = _add_shape(link, prop.shape, self_collision=True)
    # A prop's own contact holds: with friction, and for a loose one with some bounce.
    geom.priority, geom.condim = 1, 3
    if prop.mass_kg is not None:
        link.add_freejoint(name=name)
        geom.mass, geom.priority, geom.solref[1] = prop.mass_kg, 2, _PROP_DAMPING_RATIO
    return geom


def _make_free_ball(
    spec: mujoco.MjSpec, geom: mujoco.MjsGeom, ball: FreeBall, character: Character
) -> None:
    link = geom.parent
    link.explicitinertial, link.mass, link.ipos = True, ball.mass_kg, [0.0, 0.0, 0.0]
    link.inertia = [ball.inertia_share * ball.mass_kg * ball.radius_m**2] * 3
    # Critically damped, and as stiff as the step allows.
    geom.name, geom.friction[0], geom.solref = link.name, ball.grip, [2 * spec.option.timestep, 1]
    floor = spec.add_pair(geomname1=_FLOOR, geomname2=geom.name, condim=3, solref=geom.solref)
    floor.friction[:2] = ball.friction
    names = [body.name for body in character.bodies]
    tops = dict(zip(BALL_SENSORS[:2], character.hands, strict=False)) | {BALL_SENSORS[2]: names[0]}
    for sensor, top in tops.items():
        spec.add_sensor(
            name=sensor,
            type=mujoco.mjtSensor.mjSENS_CONTACT,
            objtype=mujoco.mjtObj.mjOBJ_XBODY,  # with all the bodies below it
            objname=body_name(names.index(top)),
            reftype=mujoco.mjtObj.mjOBJ_BODY,
            refname=link.name,
            intprm=[2, 3, 1],  # the force; summed, in the world's axes; one slot
        )


def _add_shape(link: mujoco.MjsBody, shape: Shape, self_collision: bool) -> mujoco.MjsGeom:
    # Limbs slide over each other without friction: it is cheaper, and they do not snag.
    geom = link.add_geom(contype=int(self_collision), conaffinity=1, condim=1)
    if isinstance(shape, Box):
        geom.type, geom.pos = mujoco.mjtGeom.mjGEOM_BOX, shape.centre_m
        geom.size = np.array(shape.size_m) / 2
    elif isinstance(shape, Capsule):
        geom.type, geom.fromto = mujoco.mjtGeom.mjGEOM_CAPSULE, [*shape.from_m, *shape.to_m]
        geom.size[0] = shape.radius_m
    else:
        geom.type, geom.pos = mujoco.mjtGeom.mjGEOM_SPHERE, shape.centre_m
        geom.size[0] = shape.radius_m
    return geom


def _add_driven_joint(spec: mujoco.MjSpec, link: mujoco.MjsBody, joint: Joint) -> None:
    range_rad = np.radians(joint.range_deg)
    made = link.add_joint(name=link.name, limited=mujoco.mjtLimited.mjLIMITED_TRUE)
    drive = spec.add_actuator(name=link.name, target=link.name, trntype=mujoco.mjtTrn.mjTRN_JOINT)
    if joint.kind == "hinge":
        made.type, made.axis, made.range = mujoco.mjtJoint.mjJNT_HINGE, joint.axis, range_rad[0]
        drive.set_to_position(kp=joint.stiffness_nm_rad, kv=joint.damping_nms_rad)
        if joint.is_motor:
            made.armature, drive.forcelimited = (
                joint.armature_kg_m2,
                mujoco.mjtLimited.mjLIMITED_TRUE,
            )
            drive.forcerange = [-joint.torque_limit_nm, joint.torque_limit_nm]
    else:
        link.quat = quat.multiply(np.array(link.quat), cone_centre(joint))
        made.type = mujoco.mjtJoint.mjJNT_BALL
        made.range = [0.0, min(np.pi, float(np.linalg.norm(np.ptp(range_rad, axis=1))) / 2)]
        drive.set_to_orientation(
            kp=joint.stiffness_nm_rad,
            kv=joint.damping_nms_rad,
            ctrlspec=mujoco.mjtCtrlChart.mjCHART_QUAT,
        )
