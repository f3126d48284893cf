"""An editor's characters behind the engine interface."""

import time
from dataclasses import replace

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor

from animation.characters.description import Character
from animation.characters.kinematics import Kinematics
from animation.geometry import quaternions as quat
from env_bridge.editor import protocol
from env_bridge.editor.editor import Editor
from env_bridge.engine import (
    BODY_STATE_SIZE,
    Engine,
    EngineLostError,
    Prop,
    StartState,
    WorldState,
)
from env_bridge.link.records import SideMessage
from env_bridge.ragdoll import describe_ragdoll

# A body beyond these has blown up: 100 km, a unit quaternion's part, 500 m/s and 500 rad/s.
_LIMITS = np.repeat(np.array([1e5, 1.1, 500.0, 500.0], dtype=np.float32), [3, 4, 3, 3])
_BALL_LIMITS = np.append(_LIMITS, np.full(3, 1e7, dtype=np.float32))  # and its forces, in newtons
_POSE_SIZE = 7
_LEAST_LARGEST_PART = 0.4  # of a rotation: a unit quaternion has a part of at least 0.5


class EditorEngine(Engine):
    """`step`, `vary` and placing only queue; `read` makes the one exchange of a control step.

    An editor cannot report without stepping, so a `place` that follows no `step` moves the other
    characters on by one step. It holds one engine's characters at a time: the first `read` of
    another engine removes these. `props` must pass `court.is_court`.
    """

    def __init__(
        self,
        editor: Editor,
        character: Character,
        count: int,
        control_hz: int,
        physics_hz: int,
        props: tuple[Prop, ...] = (),
    ) -> None:
        super().__init__(character, count, control_hz, physics_hz)
        self._editor, self.props = editor, props
        self._ball = next((index for index, prop in enumerate(props) if prop.ball), None)
        # [N, P, 13]. A hoop stays where it is put, so the editor does not report it.
        self._placed_props = np.zeros((count, len(props), BODY_STATE_SIZE), dtype=np.float32)
        for index, prop in enumerate(props):
            self._placed_props[:, index, :_POSE_SIZE] = *prop.position_m, *quat.IDENTITY
        self._ragdoll = describe_ragdoll(character, control_hz, physics_hz)
        kinematics = Kinematics(character)
        self._names = kinematics.names
        self._no_actions = np.zeros((count, kinematics.dof_count + 3), dtype=np.float32)
        root_m = np.array([0.0, 0.0, kinematics.standing_root_height_m])
        rest = kinematics.forward(root_m, quat.IDENTITY, np.zeros(kinematics.dof_count))
        self._at_rest = np.concatenate([*rest, np.zeros((len(self._names), 6))], axis=1)
        self._generation = -1
        self._actions: NDArray[np.float32] | None = None
        self._messages: list[SideMessage] = []
        self._goals: NDArray[np.float32] | None = None
        self._shown_goals = np.full((count, 3), np.nan, dtype=np.float32)
        self._state: WorldState | None = None  # None while something is queued

    @property
    def ready(self) -> bool:
        return self._editor.holds(self._generation)

    def place(self, ids: Tensor, state: StartState) -> None:
        self._queue(protocol.PLACE, ids, state.root, state.joint_pos, state.joint_vel)
        self._state = None

    def place_prop(self, ids: Tensor, prop: int, state: Tensor) -> None:
        if not len(ids):
            return
        if self.props[prop].hoop:
            pose = state[:, :_POSE_SIZE].clone()
            pose[:, 3:] /= pose[:, 3:].norm(dim=1, keepdim=True)
            self._placed_props[ids.numpy(), prop, :_POSE_SIZE] = pose.numpy()
            self._queue(protocol.PLACE_HOOP, ids, pose)
        else:
            self._queue(protocol.PLACE_BALL, ids, state)
        self._state = None

    def vary(self, ids: Tensor, gain_scale: Tensor, friction: Tensor) -> None:
        self._queue(protocol.VARY, ids, gain_scale[:, None], friction[:, None])

    def show_goals(self, positions: Tensor) -> None:
        self._goals = positions.numpy().copy()

    def step(self, joint_targets: Tensor, root_force_n: Tensor) -> None:
        self.read()
        self._actions = torch.cat([joint_targets, root_force_n], dim=1).numpy()
        self._state = None

    def read(self) -> WorldState:
        if self._state is None:
            actions, self._actions = self._actions, None
            messages, self._messages = self._messages, []
            if not self.ready:
                if actions is not None:
                    raise EngineLostError("The editor no longer holds these characters.")
                self._set_up()
                messages += self._placed_hoops()
            began = time.perf_counter()
            observed = self._editor.step(
                self._no_actions if actions is None else actions, messages + self._moved_markers()
            )
            self._state = self._unpack(observed, time.perf_counter() - began)
            return self._state
        return replace(self._state, stepping_seconds=0.0)

    def _set_up(self) -> None:
        state_size = len(self._names) * (BODY_STATE_SIZE + 1)
        state_size += 0 if self._ball is None else protocol.BALL_FLOATS
        sizes = protocol.HEADER_FLOATS + state_size, self._no_actions.shape[1]
        self._generation = self._editor.set_up(self._ragdoll, self.count, *sizes, self.props)
        self._shown_goals[:] = np.nan

    def _queue(self, kind: int, ids: Tensor, *columns: Tensor) -> None:
        values = torch.cat(columns, dim=1).numpy()
        self._messages.append(protocol.for_characters(kind, ids.numpy(), values))

    def _placed_hoops(self) -> list[SideMessage]:
        """A setup forgets where they were put."""
        ids, poses = np.arange(self.count), self._placed_props[..., :_POSE_SIZE]
        hoops = (index for index, prop in enumerate(self.props) if prop.hoop)
        return [protocol.for_characters(protocol.PLACE_HOOP, ids, poses[:, at]) for at in hoops]

    def _moved_markers(self) -> list[SideMessage]:
        if self._goals is None:
            return []
        moved = np.flatnonzero((self._goals != self._shown_goals).any(axis=1))
        self._shown_goals[moved] = self._goals[moved]
        message = protocol.for_characters(protocol.MARKERS, moved, self._goals[moved])
        return [message] if len(moved) else []

    def _unpack(self, observed: NDArray[np.float32], seconds: float) -> WorldState:
        ends = len(self._names) * np.array([BODY_STATE_SIZE, BODY_STATE_SIZE + 1])
        bodies, contacts, ball = np.split(observed, ends, axis=1)
        bodies = bodies.reshape(self.count, -1, BODY_STATE_SIZE)
        blew_up = self._unsound(bodies, _LIMITS, [f"the body '{name}'" for name in self._names])
        props = force_n = None
        if self._ball is not None:
            blew_up |= self._unsound(ball[:, None], _BALL_LIMITS, ["the ball"])
            states = self._placed_props.copy()
            states[~blew_up, self._ball] = ball[~blew_up, :BODY_STATE_SIZE]
            props = torch.from_numpy(states)
            force_n = torch.from_numpy(np.where(blew_up[:, None], 0, ball[:, BODY_STATE_SIZE:]))
        bodies[blew_up] = self._at_rest
        on_ground = torch.from_numpy((contacts > 0.5) & ~blew_up[:, None])
        # Stored with the characters last, as the tasks work along whole rows.
        stored = torch.from_numpy(np.ascontiguousarray(bodies.transpose(1, 2, 0))).permute(2, 0, 1)
        return WorldState(stored, on_ground, torch.from_numpy(blew_up), seconds, props, force_n)

    def _unsound(
        self, states: NDArray[np.float32], limits: NDArray[np.float32], names: list[str]
    ) -> NDArray[np.bool_]:
        """[N]: whether any of a character's `states` [N, K, F] is beyond `limits` [F]."""
        beyond = ~np.all(np.abs(states) < limits, axis=2)
        beyond |= np.all(np.abs(states[..., 3:_POSE_SIZE]) < _LEAST_LARGEST_PART, axis=2)
        if beyond.any():
            index, part = np.argwhere(beyond)[0]
            cause = "an impossible state" if np.isfinite(states[index, part]).all() else "NaN"
            self._editor.say_once(
                f"{self._editor.kind.title} reported {cause} for {names[part]} of character "
                f"{index}. Such an episode ends there and is counted; the rest go on.",
                topic="blow-up",
            )
        return np.asarray(beyond.any(axis=1))
