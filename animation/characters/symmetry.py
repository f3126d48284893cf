"""Which body and which joint coordinate is the mirror image of which, across the XZ plane."""

from dataclasses import dataclass

import numpy as np

from animation.characters.kinematics import Kinematics
from animation.geometry.quaternions import Array

POSITION_SIGNS = np.array([1.0, -1.0, 1.0])
ROTATION_SIGNS = -POSITION_SIGNS
_TOLERANCE = 1e-3


@dataclass(frozen=True)
class Symmetry:
    bodies: list[int]  # each body's opposite; one on the middle line is its own
    dofs: list[int]
    dof_signs: Array


def find_symmetry(kinematics: Kinematics) -> Symmetry | None:
    """None unless the two sides agree in shape, mass and drives."""
    own = np.hstack([kinematics.offsets_m, kinematics.mass_centres_m, kinematics.rest_quat[:, 1:]])
    mirrored = own * np.concatenate([POSITION_SIGNS, POSITION_SIGNS, ROTATION_SIGNS])
    parents, masses = np.array(kinematics.parents), kinematics.masses_kg
    bodies: list[int] = []
    for body, parent in enumerate(kinematics.parents):
        alike = (np.abs(own - mirrored[body]).max(axis=1) < _TOLERANCE) & (masses == masses[body])
        found = np.flatnonzero(alike & (parents == (bodies[parent] if body else -1)))
        if len(found) != 1:
            return None
        bodies.append(int(found[0]))

    axes = kinematics.dof_axes
    overlap = np.tensordot(axes, axes[:, bodies] * ROTATION_SIGNS, axes=([1, 2], [1, 2]))
    dofs = np.abs(overlap).argmax(axis=1)
    signs = overlap[np.arange(len(dofs)), dofs]
    ranges = np.sort(kinematics.dof_range_rad[dofs] * signs[:, None])
    drives = [kinematics.stiffness_nm_rad, kinematics.damping_nms_rad, kinematics.torque_limit_nm]
    if not (
        np.allclose(ranges, kinematics.dof_range_rad, atol=_TOLERANCE)
        and all(np.allclose(values[dofs], values) for values in drives)
        and all(
            {bodies[b] for b in ends} == set(ends) for ends in (kinematics.feet, kinematics.hands)
        )
        and (kinematics.head is None or bodies[kinematics.head] == kinematics.head)
    ):
        return None
    return Symmetry(bodies, dofs.tolist(), np.sign(signs))
