"""Keeps motors from driving their joints past their speed limits."""

import numpy as np

from animation.characters.kinematics import Kinematics
from animation.geometry.quaternions import Array


class Governor:
    """For the H hinges `dofs`.

    A drive stops pushing at the speed where its damping cancels its spring. So a target is kept
    near enough for that to happen by the limit, in every physics step.
    """

    def __init__(self, kinematics: Kinematics, dofs: np.ndarray) -> None:
        self.limit_rad_s, stiffness = (
            kinematics.speed_limit_rad_s[dofs],
            kinematics.stiffness_nm_rad[dofs],
        )
        is_limited = np.isfinite(self.limit_rad_s)
        at_limit_nm = kinematics.damping_nms_rad[dofs] * np.where(is_limited, self.limit_rad_s, 0.0)
        self.lead_rad = np.where(is_limited, at_limit_nm / stiffness, np.inf)
        # A joint that is not yet moving may lead by more, and so still gets its whole torque.
        self.extra_rad = np.maximum(kinematics.torque_limit_nm[dofs] - at_limit_nm, 0.0) / stiffness
        self.is_needed = bool(is_limited.any())

    def capped(self, joint_vel: Array) -> Array:
        """[N, H]. A blow, or the whip of the limb above, can still take a joint past its limit."""
        return np.clip(joint_vel, -self.limit_rad_s, self.limit_rad_s)

    def targets(self, wanted: Array, joint_pos: Array, joint_vel: Array) -> Array:
        """All are [N, H]."""
        share = joint_vel / self.limit_rad_s
        ahead = self.lead_rad + self.extra_rad * np.minimum(1.0 - share, 1.0)
        behind = self.lead_rad + self.extra_rad * np.minimum(1.0 + share, 1.0)
        return np.clip(wanted, joint_pos - behind, joint_pos + ahead)
