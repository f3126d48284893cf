"""How the quantities that a brain sees and sets change when left and right are swapped."""

from dataclasses import dataclass

import torch

from animation.characters.symmetry import POSITION_SIGNS, ROTATION_SIGNS, find_symmetry
from trainer.brain.perception import Perception
from trainer.brain.rotations import column, constant
from trainer.learning.mirror import Mirror

VECTOR, SPIN = POSITION_SIGNS.tolist(), ROTATION_SIGNS.tolist()
_PROBES = 512
_LARGEST_MISMATCH_M = 0.003


@dataclass(frozen=True)
class Sides:
    dofs: Mirror
    feet: list[int]  # each foot's opposite, counted among the feet
    extremities: list[int]


def find_sides(perception: Perception) -> Sides | None:
    """None unless the reference, half a cycle later and turning the other way, is its own image.

    If its steering says so, the image is at the same phase.
    """
    body, reference = perception.body, perception.reference
    symmetry = find_symmetry(body.kinematics)
    if symmetry is None or reference.moves:
        return None
    low, high = (column([getattr(a, end) for a in reference.axes]) for end in ("low", "high"))
    shares = torch.rand(1 + len(low), _PROBES, generator=torch.Generator().manual_seed(0))
    phase, command = shares[0], low + (high - low) * shares[1:]
    pose = reference.at(phase, command)
    in_step = perception.steering.mirrors_in_step
    later = phase if in_step else (phase + 0.5) % 1.0
    image = reference.at(later, torch.where(low == -high, -command, command))
    mismatch_m = pose.body_pos - image.body_pos[symmetry.bodies] * column(VECTOR)
    drift_m_s = pose.centre_vel - image.centre_vel * column(VECTOR)
    if max(mismatch_m.abs().max(), 0.1 * drift_m_s.abs().max()) > _LARGEST_MISMATCH_M:
        return None
    if pose.loops.min() < 0.5 and not in_step:
        return None

    def opposites(bodies: list[int]) -> list[int]:
        return [bodies.index(symmetry.bodies[each]) for each in bodies]

    dofs = Mirror(torch.tensor(symmetry.dofs), constant(symmetry.dof_signs))
    return Sides(dofs, opposites(body.feet.tolist()), opposites(body.extremities.tolist()))
