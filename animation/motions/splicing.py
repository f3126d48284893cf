"""Plays an action with the upper body while the legs carry on with a gait."""

import numpy as np

from animation.characters.kinematics import Kinematics
from animation.errors import InputError
from animation.geometry import quaternions as quat
from animation.geometry.quaternions import Array
from animation.motions.motion import Motion
from animation.motions.signals import smoothstep
from animation.retarget.chains import solve_chain

_EASE_IN, _EASE_OUT = 0.2, 0.35  # shares of the whole


def with_upper_body(kinematics: Kinematics, gait: Motion, action: Motion, cycles: int) -> Motion:
    """A loop of `cycles` of `gait`, whose trunk, head and arms ease into `action` and out again.

    The action is retimed to last as long, so its moments keep their share of the whole. The root
    and the legs are the gait's, and the back takes on the turns of the action's root.
    """
    if not gait.loops:
        raise InputError(f"'{action.name}' cannot ride on '{gait.name}', which is not a loop.")
    if cycles < 1:
        raise InputError(f"'{action.name}' needs 1 or more cycles of '{gait.name}', not {cycles}.")
    phases = np.linspace(0.0, 1.0, cycles * (gait.frame_count - 1) + 1)
    root_pos, root_quat, joint_pos = gait.sample(phases * cycles * gait.seconds)
    _, acted_quat, acted = action.sample(phases * action.seconds)

    lower = {body for foot in kinematics.feet for body in kinematics.chain(foot)}
    if back := [body for body in _trunk(kinematics) if body not in lower]:
        # The gait's steady carriage, turned as the action's root turns from its first frame.
        carriage = _steady(root_quat, cycles * gait.cycle_turn_rad * phases)
        wanted = quat.multiply(carriage, quat.multiply(quat.inverse(acted_quat[0]), acted_quat))
        top_quat = kinematics.forward(root_pos, wanted, acted)[1][:, back[-1]]
        pos, rot = kinematics.forward(root_pos, root_quat, joint_pos)
        base = pos[:, kinematics.parents[back[0]]], rot[:, kinematics.parents[back[0]]]
        acted = solve_chain(kinematics, back, base, acted, None, top_quat)

    share = smoothstep(phases, 0.0, _EASE_IN) * smoothstep(phases, 1.0, 1.0 - _EASE_OUT)
    is_upper = ~np.isin(kinematics.dof_body, list(lower))
    joint_pos += share[:, None] * is_upper * (acted - joint_pos)
    name = f"{gait.name}_{action.name}"
    return Motion(name, gait.fps, root_pos, quat.continuous(root_quat), joint_pos, loops=True)


def _trunk(kinematics: Kinematics) -> list[int]:
    """The bodies that carry the head and all of the hands."""
    chains = [kinematics.chain(end) for end in (*kinematics.hands, kinematics.head) if end]
    shared = [body for body in next(iter(chains), []) if all(body in chain for chain in chains)]
    return [body for body in shared if body != kinematics.head]


def _steady(root_quat: Array, turned_rad: Array) -> Array:
    """[F, 4]: the rotations without their sway, for a gait that has turned by `turned_rad` [F]."""
    straight = quat.continuous(quat.multiply(quat.from_yaw(-turned_rad), root_quat))
    return quat.multiply(quat.from_yaw(turned_rad), quat.unit(straight[:-1].mean(axis=0)))
