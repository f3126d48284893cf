"""Writes a field of ragdolls as USD text, built as the Unity package builds an articulation.

USD gives every angle in degrees, and so a drive's gains per degree.
"""

import math
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import Literal

import numpy as np
from scipy.spatial.transform import Rotation

from animation.characters.description import Box, Capsule, Joint, Shape
from animation.characters.kinematics import Kinematics
from animation.geometry import quaternions as quat
from animation.geometry.quaternions import Array
from env_bridge.ragdoll import Ragdoll

# Frictions multiply. The ground's is the inverse of this, so a limb's own decides how it grips the
# ground, which lets each character have its own, while two limbs have a millionth of it.
LIMB_FRICTION_SCALE = 1e-3
_SPACING_M = 4.0
_MOST_SPEED_DEG_S = math.degrees(100.0)
# Unity's defaults, which the package leaves alone.
_CONTACT_OFFSET_M = 0.01
_MOST_DEPENETRATION_M_S = 10.0
_TEMPLATE = "/Ragdoll"


@dataclass(frozen=True)
class Solver:
    kind: Literal["TGS", "PGS"]
    position_iterations: int
    velocity_iterations: int = 1


UNITY_PACKAGE_SOLVER = Solver("TGS", 32)


def character_path(index: int) -> str:
    return f"/World/character{index}"


def link_name(body: int) -> str:
    """A user's own names need not be valid in USD."""
    return f"body{body}"


def joint_name(body: int) -> str:
    return f"joint{body}"


def origins_m(count: int) -> Array:
    """[N, 3]: a square grid about zero. Apart, characters cost less; near zero, floats are fine."""
    side = math.ceil(math.sqrt(count))
    cells = np.stack(np.divmod(np.arange(count), side), axis=1) - (side - 1) / 2
    return np.pad(_SPACING_M * cells, ((0, 0), (0, 1)))


def scene_text(ragdoll: Ragdoll, count: int, solver: Solver) -> str:
    """`count` characters at rest on one ground. Each collides with that and with itself alone."""
    world = [_physics_scene(ragdoll, solver), *_ground(ragdoll)]
    for index, origin_m in enumerate(origins_m(count)):
        path = character_path(index)
        name = path.rpartition("/")[2]
        world.append(_prim("Xform", name, [], _pose(origin_m), f"references = <{_TEMPLATE}>"))
        world.append(_collision_group(f"group{index}", path, [f"group{index}", "groundGroup"]))
    groups = [f"group{index}" for index in range(count)]
    world.append(_collision_group("groundGroup", "/World/ground", groups))
    header = '#usda 1.0\n(\nmetersPerUnit = 1\nkilogramsPerUnit = 1\nupAxis = "Z"\n)'
    template = _prim("Xform", _TEMPLATE[1:], [], _ragdoll(ragdoll, solver), specifier="class")
    return "\n".join([header, template, _prim("Xform", "World", [], world), ""])


def _physics_scene(ragdoll: Ragdoll, solver: Solver) -> str:
    lines = [
        "vector3f physics:gravityDirection = (0, 0, -1)",
        f"float physics:gravityMagnitude = {ragdoll.gravity_m_s2}",
        f"uint physxScene:timeStepsPerSecond = {ragdoll.physics_hz}",
        f'uniform token physxScene:solverType = "{solver.kind}"',
        'uniform token physxScene:broadphaseType = "SAP"',
        "bool physxScene:enableGPUDynamics = false",
        "bool physxScene:enableSceneQuerySupport = false",
        "bool physxScene:invertCollisionGroupFilter = true",
        # PhysX 5 would spread gravity over the iterations; Unity's PhysX 4 cannot.
        "bool physxScene:enableExternalForcesEveryIteration = false",
    ]
    return _prim("PhysicsScene", "physics", ["PhysxSceneAPI"], lines)


def _ground(ragdoll: Ragdoll) -> list[str]:
    return [
        _material("groundMaterial", 1.0 / LIMB_FRICTION_SCALE),
        _material("limbMaterial", ragdoll.ground_friction * LIMB_FRICTION_SCALE),
        _collider("Plane", "ground", "groundMaterial", ['uniform token axis = "Z"']),
    ]


def _ragdoll(ragdoll: Ragdoll, solver: Solver) -> list[str]:
    kinematics = Kinematics(ragdoll.character)
    root_m = np.array([0.0, 0.0, ragdoll.standing_root_height_m])
    positions_m, rotations = kinematics.forward(
        root_m, quat.IDENTITY, np.zeros(kinematics.dof_count)
    )
    colliding = {frozenset(pair) for pair in ragdoll.colliding_pairs}
    prims = []
    for index, body in enumerate(ragdoll.character.bodies):
        inertia = ragdoll.inertias[index]
        schemas = ["PhysicsRigidBodyAPI", "PhysxRigidBodyAPI", "PhysicsMassAPI"]
        lines = [
            *_pose(positions_m[index], rotations[index]),
            f"float physics:mass = {body.mass_kg}",
            f"point3f physics:centerOfMass = {_tuple(inertia.centre_m)}",
            f"float3 physics:diagonalInertia = {_tuple(inertia.moments_kg_m2)}",
            f"quatf physics:principalAxes = {_tuple(inertia.rotation)}",
            "float physxRigidBody:linearDamping = 0",
            "float physxRigidBody:angularDamping = 0",
            "float physxRigidBody:cfmScale = 0",  # a softening of contacts that PhysX 4 lacks
            f"float physxRigidBody:maxAngularVelocity = {_MOST_SPEED_DEG_S}",
            f"float physxRigidBody:maxDepenetrationVelocity = {_MOST_DEPENETRATION_M_S}",
            *(_shape(f"shape{number}", shape) for number, shape in enumerate(body.shapes)),
        ]
        if index == 0:
            schemas += ["PhysicsArticulationRootAPI", "PhysxArticulationAPI"]
            iterations = "int physxArticulation:solver"
            lines += [
                f"{iterations}PositionIterationCount = {solver.position_iterations}",
                f"{iterations}VelocityIterationCount = {solver.velocity_iterations}",
                "float physxArticulation:sleepThreshold = 0",
                f"bool physxArticulation:enabledSelfCollisions = {int(bool(colliding))}",
            ]
        else:
            prims.append(_joint(kinematics, index))
        ignored = [other for other in range(index) if frozenset((other, index)) not in colliding]
        if colliding and ignored:
            schemas.append("PhysicsFilteredPairsAPI")
            lines.append(f"rel physics:filteredPairs = {_paths(map(_link_path, ignored))}")
        prims.append(_prim("Xform", link_name(index), schemas, lines))
    return prims


def _shape(name: str, shape: Shape) -> str:
    if isinstance(shape, Box):
        lines = ["double size = 1", *_pose(shape.centre_m, scale=shape.size_m)]
        return _collider("Cube", name, "limbMaterial", lines)
    radius = f"double radius = {shape.radius_m}"
    if isinstance(shape, Capsule):
        span_m = np.subtract(shape.to_m, shape.from_m)
        lines = [radius, f"double height = {np.linalg.norm(span_m)}", 'uniform token axis = "X"']
        lines += _pose(shape.from_m + span_m / 2, _x_onto(span_m))
        return _collider("Capsule", name, "limbMaterial", lines)
    return _collider("Sphere", name, "limbMaterial", [radius, *_pose(shape.centre_m)])


def _joint(kinematics: Kinematics, index: int) -> str:
    joint = kinematics.character.bodies[index].joint
    anchor = _x_onto(joint.axis) if joint and joint.axis else quat.IDENTITY
    lines = [
        f"rel physics:body0 = <{_link_path(kinematics.parents[index])}>",
        f"rel physics:body1 = <{_link_path(index)}>",
        f"point3f physics:localPos0 = {_tuple(kinematics.offsets_m[index])}",
        f"quatf physics:localRot0 = {_tuple(quat.multiply(kinematics.rest_quat[index], anchor))}",
        "point3f physics:localPos1 = (0, 0, 0)",
        f"quatf physics:localRot1 = {_tuple(anchor)}",
    ]
    if joint is None:
        return _prim("PhysicsFixedJoint", joint_name(index), [], lines)
    if joint.kind == "hinge":
        kind, axes, schemas = "PhysicsRevoluteJoint", ["angular"], []
        lines += [
            'uniform token physics:axis = "X"',
            f"float physics:lowerLimit = {joint.range_deg[0][0]}",
            f"float physics:upperLimit = {joint.range_deg[0][1]}",
        ]
    else:
        # USD's own spherical joint has no drive. This one becomes PhysX's, which Unity's is too.
        kind, axes = "PhysicsJoint", ["rotX", "rotY", "rotZ"]
        locked = {f"trans{axis}": (1.0, -1.0) for axis in "XYZ"}
        limits = locked | dict(zip(axes, joint.range_deg, strict=True))
        schemas = [f"PhysicsLimitAPI:{axis}" for axis in limits]
        for axis, (low, high) in limits.items():
            lines.append(f"float limit:{axis}:physics:low = {low}")
            lines.append(f"float limit:{axis}:physics:high = {high}")
    for axis in axes:
        schemas += [f"PhysicsDriveAPI:{axis}", f"PhysxJointAxisAPI:{axis}"]
        lines += _drive(joint, axis)
    return _prim(kind, joint_name(index), schemas, lines)


def _drive(joint: Joint, axis: str) -> list[str]:
    """It has no limit on its force: the brain keeps its targets within the joint's strength."""
    return [
        f'uniform token drive:{axis}:physics:type = "force"',
        f"float drive:{axis}:physics:stiffness = {math.radians(joint.stiffness_nm_rad)}",
        f"float drive:{axis}:physics:damping = {math.radians(joint.damping_nms_rad)}",
        f"float physxJointAxis:{axis}:maxJointVelocity = {_MOST_SPEED_DEG_S}",
    ]


def _material(name: str, friction: float) -> str:
    lines = [
        f"float physics:staticFriction = {friction}",
        f"float physics:dynamicFriction = {friction}",
        "float physics:restitution = 0",
        'uniform token physxMaterial:frictionCombineMode = "multiply"',
    ]
    return _prim("Material", name, ["PhysicsMaterialAPI", "PhysxMaterialAPI"], lines)


def _collider(kind: str, name: str, material: str, lines: list[str]) -> str:
    shared = [
        f"rel material:binding:physics = </World/{material}>",
        f"float physxCollision:contactOffset = {_CONTACT_OFFSET_M}",
        "float physxCollision:restOffset = 0",
    ]
    schemas = ["PhysicsCollisionAPI", "PhysxCollisionAPI", "MaterialBindingAPI"]
    return _prim(kind, name, schemas, lines + shared)


def _collision_group(name: str, member_path: str, meets: list[str]) -> str:
    lines = [
        f"rel collection:colliders:includes = <{member_path}>",
        f"rel physics:filteredGroups = {_paths(f'/World/{group}' for group in meets)}",
    ]
    return _prim("PhysicsCollisionGroup", name, [], lines)


def _prim(
    kind: str,
    name: str,
    schemas: list[str],
    lines: list[str],
    arc: str = "",
    specifier: str = "def",
) -> str:
    listed = ", ".join(f'"{schema}"' for schema in schemas)
    metadata = filter(None, [f"prepend apiSchemas = [{listed}]" if schemas else "", arc])
    return "\n".join([f'{specifier} {kind} "{name}" (', *metadata, ")", "{", *lines, "}"])


def _pose(
    position_m: Iterable[float],
    rotation: Iterable[float] = (1.0, 0.0, 0.0, 0.0),
    scale: Iterable[float] = (1.0, 1.0, 1.0),
) -> list[str]:
    return [
        f"double3 xformOp:translate = {_tuple(position_m)}",
        f"quatf xformOp:orient = {_tuple(rotation)}",
        f"float3 xformOp:scale = {_tuple(scale)}",
        'uniform token[] xformOpOrder = ["xformOp:translate", "xformOp:orient", "xformOp:scale"]',
    ]


def _x_onto(direction: Sequence[float] | Array) -> Array:
    rotation, _ = Rotation.align_vectors(direction, [1.0, 0.0, 0.0])
    return np.asarray(rotation.as_quat(scalar_first=True))


def _link_path(body: int) -> str:
    return f"{_TEMPLATE}/{link_name(body)}"


def _paths(paths: Iterable[str]) -> str:
    return f"[{', '.join(f'<{path}>' for path in paths)}]"


def _tuple(numbers: Iterable[float]) -> str:
    return f"({', '.join(f'{number:.9g}' for number in numbers)})"
