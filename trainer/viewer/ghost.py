"""The pose of the first character's reference."""

import numpy as np

from animation.geometry import quaternions as quat
from animation.geometry.quaternions import Array
from trainer.tasks.world import World

_LEASH_S = 0.7


class Ghost:
    """It covers its own ground, so that its feet hold, but never drifts far away."""

    def __init__(self) -> None:
        self._place_m = np.zeros(2)

    def advance(self, world: World) -> Array:
        """[B, 7]: its pose now, and a last row for any free ball. It then moves on by a step."""
        seen, kinematics = world.seen, world.perception.body.kinematics
        reference, (cosine, sine) = seen.reference, seen.facing[:, 0].tolist()
        heading = quat.from_yaw(np.arctan2(sine, cosine))
        turn = np.array([[cosine, sine, 0.0], [-sine, cosine, 0.0], [0.0, 0.0, 1.0]])
        velocity = (reference.root_vel[:, 0].numpy() @ turn)[:2]
        arms_m = reference.body_pos[..., 0].numpy() @ turn
        level_m = seen.footing.level_m if seen.footing else world.floor_m
        root_pos = np.append(self._place_m, (level_m + reference.root_height)[0].item())
        leash = (seen.state.pos[0, :2, 0].numpy() - self._place_m) / _LEASH_S
        self._place_m = self._place_m + (velocity + leash) / world.engine.control_hz
        rotations, above = kinematics.rest_quat.copy(), np.array(kinematics.parents)
        turns = reference.joint_quat[..., 0].numpy()
        rotations[kinematics.jointed] = quat.multiply(rotations[kinematics.jointed], turns)
        rotations[0] = quat.multiply(heading, reference.root_quat[:, 0].numpy())
        # Each round doubles the length of the chains. Body by body, it costs more than the physics.
        while (is_open := above >= 0).any():
            rotations[is_open] = quat.multiply(rotations[above[is_open]], rotations[is_open])
            above[is_open] = above[above[is_open]]
        if seen.ball:
            arms_m = np.vstack([arms_m, seen.ball.frame.state[:3, 0].numpy() @ turn])
            rotations = np.vstack([rotations, quat.IDENTITY])
        return np.hstack([root_pos + arms_m, quat.unit(rotations)])
