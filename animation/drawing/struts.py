"""Thin rods across the gaps between a character's shapes, so that no head or foot floats."""

import numpy as np
from numpy.typing import NDArray

from animation.characters.description import Body, Box, Capsule, Shape, Sphere
from animation.characters.kinematics import Kinematics
from animation.geometry.quaternions import Array
from animation.measures.solids import Solids, solids_from, solids_of

_LINK_OVER_STRUT = 1.3
_PLATE_SHARE = (0.9, 0.6, 0.8)  # of the foot's length, width and height


def with_struts(kinematics: Kinematics, radius_m: float) -> tuple[Solids, NDArray[np.bool_]]:
    """The shapes, with a rod from each joint to the body on either side; and which are rods."""
    solids = solids_of(kinematics.character)
    bodies, is_strut = [], []
    for index, body in enumerate(kinematics.character.bodies):
        joints_m = list(kinematics.offsets_m[np.equal(kinematics.parents, index)])
        if body.parent:
            joints_m.append(np.zeros(3))
        struts: list[Shape] = []
        if body.shapes:
            struts += [rod for at_m in joints_m if (rod := _strut(solids, index, at_m, radius_m))]
            if body.inertia:
                struts += _robot_trim(body, index in kinematics.feet, _LINK_OVER_STRUT * radius_m)
        else:
            struts += _bare_link(joints_m, _LINK_OVER_STRUT * radius_m)
        bodies.append(body.model_copy(update={"shapes": (*body.shapes, *struts)}))
        is_strut += [False] * len(body.shapes) + [True] * len(struts)
    character = kinematics.character.model_copy(update={"bodies": tuple(bodies)})
    return solids_of(character), np.array(is_strut)


def _bare_link(joints_m: list[Array], radius_m: float) -> list[Capsule]:
    """A body with no shape is drawn as rods from its origin to the joints that it carries."""
    return [
        Capsule(from_m=(0.0, 0.0, 0.0), to_m=tuple(at_m), radius_m=radius_m)
        for at_m in joints_m
        if at_m.any()
    ]


def _robot_trim(body: Body, is_foot: bool, radius_m: float) -> list[Shape]:
    """A plate in a sole of rods; a neck and a visor for a head that is the trunk's last shape."""
    low_m, high_m = solids_from([body.shapes]).bounds_m()
    if is_foot:
        low_m, high_m = low_m.min(axis=0), high_m.max(axis=0)
        size_m = (high_m - low_m) * _PLATE_SHARE
        return [Box(centre_m=tuple((low_m + high_m) / 2), size_m=tuple(size_m))]
    *below, head = body.shapes
    if not (below and isinstance(head, Sphere) and head.centre_m[2] > high_m[:-1, 2].max()):
        return []
    left_m, right_m = (
        head.centre_m + head.radius_m * np.array([0.55, y, 0.1]) for y in (0.4, -0.4)
    )
    visor = Capsule(from_m=tuple(left_m), to_m=tuple(right_m), radius_m=0.5 * head.radius_m)
    neck = _strut(solids_from([below]), 0, np.array(head.centre_m), radius_m)
    return [visor, neck] if neck else [visor]


def _strut(solids: Solids, body: int, joint_m: Array, radius_m: float) -> Capsule | None:
    """From a point in `body`'s frame to the core of its nearest shape, unless it is inside it."""
    local_m = np.einsum("sij,sj->si", solids.axes, joint_m - solids.centre_m)
    outside_m = local_m - local_m.clip(-solids.half_size_m, solids.half_size_m)
    gaps_m = np.linalg.norm(outside_m, axis=1) - solids.radius_m
    shape = np.where(solids.body == body, gaps_m, np.inf).argmin()
    if gaps_m[shape] < 1e-6:
        return None
    end_m = joint_m - outside_m[shape] @ solids.axes[shape]
    # Thinner than the shape, so that the rod never pokes out of its far side.
    radius_m = min(radius_m, 0.9 * (solids.half_size_m[shape].min() + solids.radius_m[shape]))
    return Capsule(from_m=tuple(joint_m), to_m=tuple(end_m), radius_m=radius_m)
