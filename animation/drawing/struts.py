"""Thin rods across the gaps between a character's shapes, so that no head or foot floats."""

import numpy as np
from numpy.typing import NDArray

from animation.characters.description import Capsule
from animation.characters.kinematics import Kinematics
from animation.geometry.quaternions import Array
from animation.measures.solids import Solids, solids_of


def with_struts(kinematics: Kinematics, radius_m: float) -> tuple[Solids, NDArray[np.bool_]]:
    """The shapes, with a rod from each joint to the body on either side; and which are rods."""
    solids = solids_of(kinematics.character)
    bodies, is_strut = [], []
    for index, body in enumerate(kinematics.character.bodies):
        joints_m = list(kinematics.offsets_m[np.equal(kinematics.parents, index)])
        if body.parent:
            joints_m.append(np.zeros(3))
        struts = [rod for at_m in joints_m if (rod := _strut(solids, index, at_m, radius_m))]
        bodies.append(body.model_copy(update={"shapes": (*body.shapes, *struts)}))
        is_strut += [False] * len(body.shapes) + [True] * len(struts)
    character = kinematics.character.model_copy(update={"bodies": tuple(bodies)})
    return solids_of(character), np.array(is_strut)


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
