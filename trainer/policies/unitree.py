"""Runs a policy as the deployment code of unitree_rl_lab and unitree_rl_mjlab does."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from animation.files.tree import Key, Tree
from animation.files.validation import validate
from animation.geometry import quaternions as quat
from animation.geometry.quaternions import Array
from trainer.policies.adapter import Adapter, History, Readings
from trainer.policies.network import Network
from trainer.policies.robot import Drives, robot_with
from trainer.policies.unitree_config import Deploy, Group, Params, Term, read_groups

_DOWN = np.array([0.0, 0.0, -1.0])
_STANDING_BELOW = 0.1


@dataclass(frozen=True)
class _Moment:
    """Joints are in the policy's order."""

    now: Readings
    seconds: Array  # [N]
    default_joint_pos: Array  # [D]
    last_action: Array  # [N, A], as the network gave it


def _anchor_error(moment: _Moment, _: Params) -> Array:
    """The reference's torso in the robot's: its matrix's first two columns, row by row."""
    turn = quat.multiply(quat.inverse(moment.now.anchor_quat), moment.now.wanted_anchor_quat[:, 0])
    return quat.to_matrix(turn)[:, :, :2].reshape(-1, 6)


def _gait_phase(moment: _Moment, params: Params) -> Array:
    assert params.period is not None
    angle = 2.0 * np.pi * moment.seconds / params.period
    return np.stack([np.sin(angle), np.cos(angle)], axis=1)


def _gait_phase_on_the_move(moment: _Moment, params: Params) -> Array:
    moves = np.linalg.norm(moment.now.velocity_command, axis=1) >= _STANDING_BELOW
    return _gait_phase(moment, params) * moves[:, None]


def _chosen(values: Array, params: Params) -> Array:
    return values[:, params.asset_cfg.joint_ids or slice(None)]


# Each gives [N, size].
TERMS: dict[str, Callable[[_Moment, Params], Array]] = {
    "base_ang_vel": lambda m, _: m.now.root_spin,
    "projected_gravity": lambda m, _: quat.rotate(quat.inverse(m.now.root_quat), _DOWN),
    "joint_pos": lambda m, params: _chosen(m.now.joint_pos, params),
    "joint_pos_rel": lambda m, params: _chosen(m.now.joint_pos - m.default_joint_pos, params),
    "joint_vel_rel": lambda m, params: _chosen(m.now.joint_vel, params),
    "last_action": lambda m, _: m.last_action,
    "velocity_commands": lambda m, _: m.now.velocity_command,
    "keyboard_velocity_commands": lambda m, _: m.now.velocity_command,
    "gait_phase": _gait_phase,
    "gait_phase_my": _gait_phase_on_the_move,
    "motion_command": lambda m, _: np.hstack(
        [m.now.wanted_joint_pos[:, 0], m.now.wanted_joint_vel[:, 0]]
    ),
    "motion_joint_pos": lambda m, _: m.now.wanted_joint_pos[:, 0],
    "motion_joint_vel": lambda m, _: m.now.wanted_joint_vel[:, 0],
    "motion_anchor_ori_b": _anchor_error,
}


class _Observation:
    """One term, clipped and scaled, with its past."""

    def __init__(self, name: str, term: Term, scale: Array, scale_first: bool) -> None:
        self.name, self._params = name, term.params or Params()
        self._scale, self._scale_first = scale, scale_first
        self._bounds = term.clip or (-np.inf, np.inf)
        self.length = max(term.history_length, 1)
        self.size, self._history = len(scale) * self.length, History(self.length)

    def __call__(self, moment: _Moment) -> Array:
        """[N, length, size], oldest first. At the start, the past is as the present."""
        values = TERMS[self.name](moment, self._params)
        if self._scale_first:
            values = (values * self._scale).clip(*self._bounds)
        else:
            values = values.clip(*self._bounds) * self._scale
        self._history.restart(moment.now.steps, values)
        return self._history.add(values)


class Unitree(Adapter):
    format_name = "unitree"

    def __init__(self, tree: Tree, config: Path, network: Network) -> None:
        self._tree, self._network = tree, network
        deploy, groups = validate(tree, Deploy), read_groups(tree)
        motors, count = deploy.joint_ids_map, len(deploy.joint_ids_map)
        self.character, self.control_hz = robot_with(motors), round(1.0 / deploy.step_dt)
        self._joints = np.searchsorted(sorted(motors), motors)  # the character's, of the policy's
        self.drives = Drives(self._gains(deploy, "stiffness"), self._gains(deploy, "damping"))
        if not self.drives.stiffness_nm_rad.all():
            self._refuse(("stiffness",), "must be above 0 for every motor of joint_ids_map.")
        self._default = self._sized(("default_joint_pos",), deploy.default_joint_pos, count, 0.0)
        self.default_joint_pos = self._default[np.argsort(self._joints)]

        action, key = deploy.actions["JointPositionAction"], ("actions", "JointPositionAction")
        self._driven = self._joints[self._ids((*key, "joint_ids"), action.joint_ids)]
        size = len(self._driven)
        self._scale = self._sized((*key, "scale"), action.scale, size, 1.0)
        self._offset = self._sized((*key, "offset"), action.offset, size, 0.0)
        low, high = np.transpose(action.clip).tolist() if action.clip else (None, None)
        self._low = self._sized((*key, "clip"), low, size, -np.inf)
        self._high = self._sized((*key, "clip"), high, size, np.inf)
        self._actions = History(1)

        # The switch is one for all groups, wherever it is written.
        self._by_moment = any(g.get("use_gym_history") is True for _, g in groups.values())
        self._groups = {name: self._observations(*group) for name, group in groups.items()}
        names = {term.name for terms in self._groups.values() for term in terms}
        self.tracks = any(name.startswith("motion_") for name in names)
        self.ranges = ((0.0, 0.0),) * 3
        if any(name.endswith("velocity_commands") for name in names):
            if not (deploy.commands and deploy.commands.base_velocity):
                self._refuse(("commands", "base_velocity"), "is missing. Give its ranges.")
            self.ranges = tuple(dict(deploy.commands.base_velocity.ranges).values())
        sizes = {name: sum(term.size for term in terms) for name, terms in self._groups.items()}
        self._output = network.output_names[0]
        network.check(sizes, {self._output: size}, config)

    def targets(self, readings: Readings) -> Array:
        last = self._actions.restart(readings.steps, np.zeros(len(self._driven)))[:, 0]
        moment, count = self._moment(readings, last), len(readings.steps)
        inputs = {}
        for name, terms in self._groups.items():
            parts = [term(moment) for term in terms]
            if not self._by_moment:
                parts = [part.reshape(count, 1, -1) for part in parts]
            inputs[name] = np.concatenate(parts, axis=2).reshape(count, -1)
        action = self._network(inputs, [self._output])[self._output]
        self._actions.add(action)
        targets = np.tile(self.default_joint_pos, (count, 1))
        targets[:, self._driven] = (action * self._scale + self._offset).clip(self._low, self._high)
        return targets

    def _moment(self, readings: Readings, last_action: Array) -> _Moment:
        by_joint = ("joint_pos", "joint_vel", "wanted_joint_pos", "wanted_joint_vel")
        now = replace(readings, **{n: getattr(readings, n)[..., self._joints] for n in by_joint})
        return _Moment(now, readings.steps / self.control_hz, self._default, last_action)

    def _observations(self, key: Key, group: Group) -> list[_Observation]:
        blank = self._moment(Readings.blank(len(self._joints), 1), 0.0 * self._scale[None])
        terms, scale_first = [], False
        for name, term in group.items():
            here = (*key, name)
            if name in ("scale_first", "use_gym_history"):
                if not isinstance(term, bool):
                    self._refuse(here, "must be true or false.")
                scale_first = term if name == "scale_first" else scale_first
                continue
            if name not in TERMS:
                hint = f"Footwork can supply: {', '.join(TERMS)}."
                self._refuse(here, f"the observation term '{name}' is not known. {hint}")
            if isinstance(term, bool):
                self._refuse(here, "must be a block, with params, clip, scale and history_length.")
            params = term.params or Params()
            self._ids((*here, "params", "asset_cfg", "joint_ids"), params.asset_cfg.joint_ids)
            if name.startswith("gait_phase") and params.period is None:
                self._refuse((*here, "params", "period"), "is missing. Give it in seconds.")
            size = TERMS[name](blank, params).shape[1]
            scale = self._sized((*here, "scale"), term.scale, size, 1.0)
            terms.append(_Observation(name, term, scale, scale_first))
        if not terms:
            self._refuse(key, "has no observation terms.")
        if self._by_moment and len({term.length for term in terms}) > 1:
            self._refuse(key, "with use_gym_history, all terms need the same history_length.")
        return terms

    def _gains(self, deploy: Deploy, key: str) -> Array:
        """[D]. The list for 23 joints may skip the missing motors, or keep their places."""
        gains, motors = getattr(deploy, key), sorted(deploy.joint_ids_map)
        if len(gains) > motors[-1]:
            return np.array(gains)[motors]
        return self._sized((key,), gains, len(motors), 0.0)

    def _sized(
        self, key: Key, values: list[float] | float | None, size: int, default: float
    ) -> Array:
        if isinstance(values, list) and len(values) != size:
            self._refuse(key, f"must have {size} entries, not {len(values)}.")
        return np.full(size, default if values is None else values, float)

    def _ids(self, key: Key, ids: list[int] | None) -> NDArray[np.int_]:
        count = len(self._joints)
        if ids and (len(set(ids)) < len(ids) or not set(ids) <= set(range(count))):
            self._refuse(key, f"must be different numbers from 0 to {count - 1}.")
        return np.array(ids or range(count))
