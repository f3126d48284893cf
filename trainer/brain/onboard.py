"""What a robot can sense of itself, and the reference frames that it is sent ahead of time."""

from dataclasses import dataclass

import numpy as np
from torch import Tensor

from animation.characters.kinematics import Kinematics
from animation.errors import InputError
from animation.geometry import quaternions as quat
from animation.geometry.quaternions import Array
from animation.motions.motion import Motion
from trainer.brain import rotations
from trainer.brain.perception import Percept, Perception

FUTURE_STEPS = (1, 2, 4, 8)  # control steps ahead
_UP, _TWIST = rotations.column([0, 0, 1]), rotations.column([1, 0, 0, 1])


@dataclass(frozen=True)
class Sensed:
    """D joints and K future steps. Rotations are w, x, y, z, in one world whose Z is up."""

    anchor_quat: Tensor  # [4, N], the torso's
    joint_pos: Tensor  # [D, N]
    joint_vel: Tensor  # [D, N]
    root_spin: Tensor  # [3, N], in the root's own axes
    last_targets: Tensor  # [D, N], all 0 at the start
    future_anchor_quat: Tensor  # [K, 4, N]
    future_joint_pos: Tensor  # [K, D, N]
    future_joint_vel: Tensor  # [K, D, N]


def anchor_of(kinematics: Kinematics) -> int:
    """The torso: the last body that both arms hang from, or else the root."""
    chains = [[0, *kinematics.chain(hand)] for hand in kinematics.hands]
    return max(set.intersection(*map(set, chains))) if len(chains) > 1 else 0


class Sensors:
    def __init__(
        self,
        perception: Perception,
        steps_ahead: tuple[int, ...] = FUTURE_STEPS,
        anchor: int | None = None,
    ) -> None:
        """The last two are for a policy made elsewhere. The anchor is otherwise the torso."""
        self._body, kinematics = perception.body, perception.body.kinematics
        if kinematics.dof_count != len(kinematics.jointed):
            raise InputError(
                f"senses: onboard is for a robot whose joints are all hinges, such as g1, and "
                f"'{kinematics.character.name}' has ball joints. Leave it out."
            )
        self._anchor = anchor_of(kinematics) if anchor is None else anchor
        self._ahead_s = perception.step_s * np.array(steps_ahead)
        self._ahead_at = perception.reference.lookup_of(self._bake)

    def __call__(self, seen: Percept) -> Sensed:
        state, ahead = seen.state, self._ahead_at(seen.phase, seen.command)
        assert seen.cue.last_targets is not None
        # The reference faces as the character does, less the error.
        own = rotations.divide(state.quat[0], seen.reference.root_quat) * _TWIST
        heading = rotations.multiply(own, rotations.from_rotvec(-seen.facing_error * _UP))
        anchors = rotations.multiply(heading, ahead["anchor_quat"])
        return Sensed(
            anchor_quat=state.quat[self._anchor],
            joint_pos=self._body.coordinates(state.joint_quat),
            joint_vel=state.joint_vel,
            root_spin=rotations.unrotate(state.quat[0], state.spin[0]),
            last_targets=seen.cue.last_targets,
            future_anchor_quat=anchors / rotations.length(anchors).unsqueeze(1),
            future_joint_pos=ahead["joint_pos"],
            future_joint_vel=ahead["joint_vel"],
        )

    def _bake(self, motion: Motion) -> dict[str, Array]:
        """Each [frames, K, ...], in the reference's own frame."""
        now_s, frame_s = np.arange(motion.frame_count) / motion.fps, 1.0 / motion.fps
        times_s = np.add.outer(now_s, self._ahead_s)
        root_pos, root_quat, joint_pos = motion.sample(times_s.ravel())
        before, after = (motion.sample(times_s.ravel() + way * frame_s)[2] for way in (-1, 1))
        anchors = self._body.kinematics.forward(root_pos, root_quat, joint_pos)[1][:, self._anchor]
        unturn = quat.from_yaw(-motion.cycle_turn_rad * now_s / motion.seconds)
        anchors = quat.multiply(unturn[:, None], anchors.reshape(*times_s.shape, 4))
        return {
            "anchor_quat": np.stack([quat.continuous(each) for each in anchors.swapaxes(0, 1)], 1),
            "joint_pos": joint_pos.reshape(*times_s.shape, -1),
            "joint_vel": ((after - before) * (0.5 * motion.fps)).reshape(*times_s.shape, -1),
        }
