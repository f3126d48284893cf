"""What the rig needs to know about a character: two legs, and the soles under them."""

import numpy as np

from animation.characters.description import Character
from animation.characters.kinematics import Kinematics
from animation.errors import InputError
from animation.geometry.quaternions import Array
from animation.retarget.limbs import Limb, is_limb

# The rig's lengths and times are stated for this leg, from hip to ankle, and scaled from it.
ADULT_LEG_M = 0.855
SIDES = np.array([1.0, -1.0])  # the sign of Y for left and right, the order of every pair


class Biped:
    """Raises InputError unless the character has two legs that the rig can pose."""

    def __init__(self, character: Character) -> None:
        self.kinematics = kinematics = Kinematics(character)
        if len(kinematics.feet) != 2 or not all(_is_leg(kinematics, f) for f in kinematics.feet):
            raise InputError(
                f"The control rig cannot walk the character '{character.name}'. It needs two "
                "legs on the root body, each a ball joint, a hinge and a ball joint with no "
                "rotation at rest. Edit the character, or imitate a clip that was made for it."
            )
        self.feet = sorted(kinematics.feet, key=lambda foot: -self.rest_position_m(foot)[1])
        legs = [Limb(kinematics, foot) for foot in self.feet]
        self.arms = [
            Limb(kinematics, hand) for hand in kinematics.hands if is_limb(kinematics, hand)
        ]
        self.hips_m = kinematics.offsets_m[[leg.upper for leg in legs]]  # [2, 3], root's frame
        self.knee_dofs = [leg.hinge_dof for leg in legs]
        self._straight_rad = np.array([leg.straight_rad for leg in legs])
        self._bend_sign = np.array([leg.bend_sign for leg in legs])
        self.leg_dofs = [
            dof
            for foot in self.feet
            for b in kinematics.chain(foot)
            for dof in kinematics.dofs_of(b)
        ]
        self.thigh_m = np.linalg.norm(kinematics.offsets_m[[leg.lower for leg in legs]], axis=-1)
        self.shin_m = np.linalg.norm(kinematics.offsets_m[self.feet], axis=-1)
        self.leg_m = float(np.mean(self.thigh_m + self.shin_m))
        self.length_scale = self.leg_m / ADULT_LEG_M
        # Legs swing as pendulums, so times and speeds both grow with the root of their length.
        self.time_scale = float(np.sqrt(self.length_scale))

        heels, toes, widths = zip(*(_sole(kinematics, foot) for foot in self.feet), strict=True)
        self.sole_centre_m = (np.array(heels) + np.array(toes)) / 2  # [2, 3], foot's frame
        self.sole_half_length_m = (np.array(toes) - np.array(heels))[:, 0] / 2  # [2]
        self.sole_width_m = float(max(widths))

    def rest_position_m(self, body: int) -> Array:
        """Where a body's frame is at rest, from the root: [3]."""
        return self.kinematics.offsets_m[self.kinematics.chain(body)].sum(axis=0)

    def bend_back(self, rotvec: Array) -> Array:
        """Joint coordinates [..., D] that share `rotvec` [..., 3] among the joints of the back."""
        back = self.kinematics.chain(self.kinematics.head or 0)[:-1]
        return rotvec @ self.kinematics.dof_axes[:, back].sum(axis=1).T / max(len(back), 1)

    def turn_head(self, rotvec: Array) -> Array:
        """Joint coordinates [..., D] that turn the neck by `rotvec` [..., 3]."""
        return rotvec @ self.kinematics.dof_axes[:, self.kinematics.head or 0].T

    def knee_bend_rad(self, joint_pos: Array) -> Array:
        """How far each knee is from straight: [..., D] to [..., 2]."""
        return (joint_pos[..., self.knee_dofs] - self._straight_rad) * self._bend_sign

    def knee_pos(self, side: int, bend_rad: Array) -> Array:
        """The coordinate of a knee that is so far from straight."""
        return self._straight_rad[side] + self._bend_sign[side] * bend_rad

    def ankle_from_footprint_m(self, pitch_rad: Array) -> Array:
        """Where the ankle is as the foot rolls: [..., 2] to [..., 2, 3].

        The footprint is the middle of the sole when it lies flat. A positive pitch lifts the heel
        about the toe's edge, a negative one lifts the toe about the heel's.
        """
        edge_m = np.where(pitch_rad > 0.0, 1.0, -1.0) * self.sole_half_length_m
        x, y, z = -self.sole_centre_m.T
        cos, sin = np.cos(pitch_rad), np.sin(pitch_rad)
        forward_m = edge_m + (x - edge_m) * cos + z * sin
        return np.stack(np.broadcast_arrays(forward_m, y, z * cos - (x - edge_m) * sin), axis=-1)


def _is_leg(kinematics: Kinematics, foot: int) -> bool:
    chain = kinematics.chain(foot)
    return (
        len(chain) == 3
        and is_limb(kinematics, foot)
        and len(kinematics.dofs_of(foot)) == 3
        and bool(np.allclose(np.abs(kinematics.rest_quat[chain, 0]), 1.0))
    )


def _sole(kinematics: Kinematics, foot: int) -> tuple[Array, Array, float]:
    """The middle of the heel's edge and of the toe's [3], in the foot's frame, and the width."""
    own = kinematics.hull_body == foot
    centres_m, radii_m = kinematics.hull_centres_m[own], kinematics.hull_radii_m[own]
    left_m, right_m = (centres_m[:, 1] + radii_m).max(), (centres_m[:, 1] - radii_m).min()
    rest = [(left_m + right_m) / 2, (centres_m[:, 2] - radii_m).min()]
    heel_m, toe_m = centres_m[:, 0].min(), centres_m[:, 0].max()
    return np.array([heel_m, *rest]), np.array([toe_m, *rest]), float(left_m - right_m)
