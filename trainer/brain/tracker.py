"""A brain for a real robot. All that it goes by is in `Sensed`: no position, speed or contact."""

from typing import Literal

import numpy as np
import torch
from torch import Tensor

from animation.characters.kinematics import Kinematics
from trainer.brain import rotations
from trainer.brain.brain import ACTION_SCALE_RAD, Brain
from trainer.brain.features import Feature
from trainer.brain.onboard import Sensed, Sensors, anchor_of
from trainer.brain.perception import Percept, Perception
from trainer.brain.rotations import column, constant

_UP, _TWIST = column([0, 0, 1]), column([1, 0, 0, 1])
_STANDS_WITHIN_M = 0.01  # of the lowest foot


class _Chains:
    """Forward kinematics along C chains of hinges that are equally long, from the root."""

    def __init__(self, kinematics: Kinematics, ends: list[int]) -> None:
        bodies = np.array([kinematics.chain(end) for end in ends], dtype=int).T  # [links, C]
        self._offsets_m = column(kinematics.offsets_m[bodies])
        self._rest = column(kinematics.rest_quat[bodies])
        self._shape = (*bodies.shape, 3)
        self._to_rotvecs = constant(kinematics.dof_axes[:, bodies.ravel()]).flatten(1).T

    def __call__(self, joint_pos: Tensor) -> tuple[Tensor, Tensor]:
        """From [P, D, N], the ends' places [P, C, 3, N] and rotations [P, C, 4, N]."""
        rotvecs = (self._to_rotvecs @ joint_pos).unflatten(1, self._shape)
        links = rotations.multiply(self._rest, rotations.from_rotvec(rotvecs))
        place, turn = self._offsets_m[0] + 0.0 * rotvecs[:, 0], links[:, 0]
        for link in range(1, self._shape[0]):
            place = place + rotations.rotate(turn, self._offsets_m[link])
            turn = rotations.multiply(turn, links[:, link])
        return place, turn


class Tracker(Brain):
    """Without a ball to see, `targets` is all of it. The rest feeds it from a simulation."""

    _sensed: tuple[Percept, Sensed] | None  # the latest, which features and targets both need

    def __init__(
        self,
        perception: Perception,
        layer_sizes: list[int],
        actions: Literal["residual", "absolute"],
        generator: torch.Generator,
    ) -> None:
        kinematics, sensors = perception.body.kinematics, Sensors(perception)
        view = _View(kinematics, perception.step_s)
        terms = {"onboard": Feature(lambda seen, _: view(self.sense(seen)))}
        terms |= perception.steering.features()
        self._sensors, self._sensed = sensors, None
        super().__init__(perception, layer_sizes, actions, generator, terms)
        self._view = view
        self._stiffness, self._damping, self._limit_nm = map(
            column,
            (kinematics.stiffness_nm_rad, kinematics.damping_nms_rad, kinematics.torque_limit_nm),
        )
        self._beyond_next_s = self._lead_s - perception.step_s

    def sense(self, seen: Percept) -> Sensed:
        if self._sensed is None or self._sensed[0] is not seen:
            self._sensed = seen, self._sensors(seen)
        return self._sensed[1]

    def targets(self, sensed: Sensed) -> Tensor:
        """[D, N]"""
        return self._targets_for(sensed, self.actor(self.normaliser(self._view(sensed).T)))

    def respond(self, seen: Percept, action: Tensor) -> tuple[Tensor, Tensor]:
        targets = self._targets_for(self.sense(seen), action).T
        return targets, torch.cat([seen.next_memory, targets], dim=1)

    def _targets_for(self, sensed: Sensed, action: Tensor) -> Tensor:
        """A robot's drives are soft, so a target may lie beyond its joint's range."""
        wish = action.T * ACTION_SCALE_RAD
        if self._residual:
            wish = wish + sensed.future_joint_pos[0]
            wish = wish + self._beyond_next_s * sensed.future_joint_vel[0]
        slack = sensed.joint_pos + self._damping * sensed.joint_vel / self._stiffness
        reach = self._limit_nm / self._stiffness
        return torch.minimum(torch.maximum(wish, slack - reach), slack + reach)


class _View:
    """The network's inputs. The legs' kinematics give it the body's speed, from the lower foot."""

    def __init__(self, kinematics: Kinematics, step_s: float) -> None:
        anchor, self._step_s = anchor_of(kinematics), step_s
        self._waist = _Chains(kinematics, [anchor]) if anchor else None
        self._legs = _Chains(kinematics, kinematics.feet)

    def __call__(self, sensed: Sensed) -> Tensor:
        """[size, N]"""
        step_s, coming, anchors = self._step_s, sensed.future_joint_pos, sensed.future_anchor_quat
        wanted = coming[0] - step_s * sensed.future_joint_vel[0]
        wanted_anchor = rotations.multiply(anchors[0], rotations.between(anchors[1], anchors[0]))
        # Four poses: its own and the reference's, now and a step later.
        own_later = sensed.joint_pos + step_s * sensed.joint_vel
        joints = torch.stack([sensed.joint_pos, wanted, coming[0], own_later])
        roots = torch.stack([sensed.anchor_quat, wanted_anchor, anchors[0]])
        if self._waist:
            roots = rotations.divide(roots, self._waist(joints[:3])[1][:, 0])
        spun = rotations.multiply(roots[0], rotations.from_rotvec(step_s * sensed.root_spin))

        # Both are turned to face the way that the reference's root does.
        turn = rotations.divide(roots[0], roots[1])
        twist, heading = _unit(turn * _TWIST), _unit(roots[1] * _TWIST)
        own_heading = rotations.multiply(twist, heading)
        headings = torch.stack([own_heading, heading, heading, own_heading])
        roots = rotations.between(headings, torch.cat([roots, spun.unsqueeze(0)]))
        places, soles = self._legs(joints)
        places = rotations.rotate(roots.unsqueeze(1), places)
        speeds = (places[3] - places[0]) / step_s, (places[2] - places[1]) / step_s
        slopes = rotations.unrotate(rotations.multiply(roots[:2].unsqueeze(1), soles[:2]), _UP)
        stands = torch.softmax(-places[:2, :, 2:] / _STANDS_WITHIN_M, dim=1)
        place_error, speed_error = places[0] - places[1], speeds[0] - speeds[1]
        wanted_spin = rotations.to_rotvec(rotations.between(roots[1], roots[2])) / step_s
        has_begun = (sensed.last_targets.abs().sum(dim=0) > 0.0).float()
        parts = [
            rotations.to_rotvec(rotations.divide(roots[0], roots[1]))[:2],
            torch.tanh(2.0 * rotations.to_rotvec(twist)[2:]),
            sensed.root_spin - wanted_spin,
            sensed.joint_pos - wanted,
            sensed.joint_vel - sensed.future_joint_vel[0],
            has_begun * (sensed.last_targets - sensed.joint_pos),
            *(each.flatten(0, 1) for each in (place_error, speed_error, places[1], speeds[1])),
            (stands[0] * place_error).sum(dim=0),
            (stands[0] * speed_error).sum(dim=0),
            stands.flatten(0, 2),
            slopes[:, :, :2].flatten(0, 2),
            wanted_spin,
            wanted,
            (coming[2:] - wanted).flatten(0, 1),
            rotations.to_rotvec(rotations.between(wanted_anchor, anchors[2:])).flatten(0, 1),
        ]
        return torch.cat(parts)


def _unit(quat: Tensor) -> Tensor:
    return quat / rotations.length(quat)
