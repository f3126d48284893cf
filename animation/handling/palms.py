"""Where a ball sits in each hand, and the joints that move it there."""

import numpy as np

from animation.characters.kinematics import Kinematics
from animation.errors import InputError
from animation.geometry import quaternions as quat
from animation.geometry.quaternions import Array


class Palms:
    """The left hand, then the right. A seat is where the centre of a ball in the hand is."""

    def __init__(self, kinematics: Kinematics, ball_radius_m: float) -> None:
        character = kinematics.character
        if len(character.palms) != 2:
            raise InputError(
                f"'{character.name}' cannot handle a ball: it needs two hands with `palms`. Use "
                "the character 'player', or add palms to yours as docs/basketball.md shows."
            )
        self.kinematics, self.hands = kinematics, kinematics.hands
        self.normals = quat.unit(np.array([palm.normal for palm in character.palms]))  # [2, 3]
        points_m = np.array([palm.point_m for palm in character.palms])
        self.seats_m = points_m + ball_radius_m * self.normals  # [2, 3]
        arms = [kinematics.own_chain(hand) for hand in self.hands]
        self.shoulders = [arm[0] for arm in arms]
        self.arm_dofs = [[dof for body in arm for dof in kinematics.dofs_of(body)] for arm in arms]
        self.trunk = kinematics.parents[self.shoulders[0]]
        back = kinematics.chain(self.trunk)
        self.back_dofs = [dof for body in back for dof in kinematics.dofs_of(body)]
        # From the shoulder to the palm, with the arm straight.
        bones_m = np.vstack([kinematics.offsets_m[arms[0][1:]], points_m[0]])
        self.reach_m = float(np.linalg.norm(bones_m, axis=1).sum())

    def in_world(self, body_pos: Array, body_quat: Array) -> tuple[Array, Array]:
        """Seats and normals, each [..., 2, 3]."""
        turn = body_quat[..., self.hands, :]
        seats_m = body_pos[..., self.hands, :] + quat.rotate(turn, self.seats_m)
        return seats_m, quat.rotate(turn, self.normals)
