"""The trainer's end of the link to one editor or built player."""

import math
import time
from collections.abc import Callable, Mapping, Sequence
from queue import Empty
from typing import Any, Literal, Self

from google.protobuf.message import DecodeError

from env_bridge.link import messages, wire
from env_bridge.link.records import Actions, AgentRecords, BehaviorSpec, Request, SideMessage
from env_bridge.link.side_channels import pack_frames, read_frames
from env_bridge.link.tcp_transport import TcpTransport
from env_bridge.link.transport import CLOSED, Call, PortBusy, Transport

__all__ = [
    "Actions",
    "AgentRecords",
    "BehaviorSpec",
    "EditorGone",
    "EditorSilent",
    "Link",
    "PortBusy",
    "Request",
    "WaitStopped",
]

UNITY_EDITOR_PORT, UNREAL_EDITOR_PORT = 5004, 5003
_POLL_S, _PULSE_S, _SILENCE_S = 0.05, 0.5, 10.0
_MOST_BEHAVIORS, _MOST_RECORDS = 1024, 2**18
_SILENT = (
    "The editor is connected, but no agent asks for decisions. Check that it is not paused, and "
    "that each agent has a Decision Requester and the Behavior Type 'Default'."
)


class EditorGone(Exception):  # noqa: N818
    """The link has ended, and `wait_for_editor` works again."""

    def __init__(self, cause: str, stopped: bool = False) -> None:
        super().__init__(f"The editor left: {cause}.")
        self.cause = cause
        self.stopped = stopped  # by Stop, as against a fault


class EditorSilent(Exception):  # noqa: N818
    """No request came in time. The link stands, and `receive` may be called again."""


class WaitStopped(Exception):  # noqa: N818
    """`should_stop` ended a wait for a request. The link stands."""


def never() -> bool:
    return False


class Link:
    """Listens on loopback at once. For one thread at a time.

    `notify` is told of what needs no answer from the caller, such as an editor turned away.
    """

    def __init__(
        self,
        transport: Literal["grpc", "tcp"] | Transport,
        port: int,
        seed: int = 0,
        num_areas: int = 1,
        notify: Callable[[str], None] = print,
    ) -> None:
        self._transport = _open(transport, port) if isinstance(transport, str) else transport
        self.port = self._transport.port
        self.specs: dict[str, BehaviorSpec] = {}  # of this editor; may grow with any request
        self.refusal: str | None = None  # why an editor was last turned away
        self._seed, self._num_areas, self._notify = seed, num_areas, notify
        self._peer: str | None = None
        self._open_call: Call | None = None
        self._next_editor: Call | None = None
        self._last_heard_s = self._last_pulse_s = time.monotonic()
        self._is_ready = self._is_old = self._has_told_of_silence = False
        self._reply_bytes = 0
        self._brains: dict[str, Any] = {}
        self._awaited: dict[str, int] = {}
        self._early_messages: list[SideMessage] = []

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *error: object) -> None:
        self.close()

    @property
    def is_connected(self) -> bool:
        return self._is_ready

    def wait_for_editor(
        self, timeout_s: float | None = None, should_stop: Callable[[], bool] = never
    ) -> bool:
        """True once an editor awaits its first reply, which should reset it.

        False if nobody connected in time, or `should_stop`. A timeout of 0 polls.
        """
        deadline_s = _deadline(timeout_s)
        while not self._is_ready:
            try:
                if (message := self._next_message(deadline_s, should_stop)) is None:
                    return False
                self._early_messages = self._read_request(message).side_messages
                self._is_ready = True
            except EditorGone as gone:
                self.refusal = str(gone)
                self._notify(self.refusal)
        return True

    def exchange(
        self,
        actions: Mapping[str, Actions],
        side_messages: Sequence[SideMessage] = (),
        reset: bool = False,
        timeout_s: float | None = None,
        should_stop: Callable[[], bool] = never,
    ) -> Request:
        self.send(actions, side_messages, reset)
        return self.receive(timeout_s, should_stop)

    def send(
        self,
        actions: Mapping[str, Actions],
        side_messages: Sequence[SideMessage] = (),
        reset: bool = False,
    ) -> None:
        """Answers the last request, without waiting. A behaviour left out gets zero actions."""
        if self._open_call is None:
            raise RuntimeError("no request awaits a reply")
        reply = messages.ShallowMessage(header={"status": messages.CARRY_ON})
        orders = reply.unity_input.rl_input
        orders.command = messages.RESET if reset else messages.STEP
        orders.side_channel = pack_frames(side_messages)
        for key, chosen in actions.items():
            if packed := wire.pack_actions(chosen, self._awaited.get(key, 0), self._is_old):
                orders.agent_actions[key] = packed
        self._answer(reply.SerializeToString())

    def receive(
        self, timeout_s: float | None = None, should_stop: Callable[[], bool] = never
    ) -> Request:
        """Raises EditorGone, EditorSilent after `timeout_s`, or WaitStopped."""
        if not self._is_ready or self._open_call:
            raise RuntimeError("no reply has been sent")
        deadline_s = _deadline(timeout_s)
        if (message := self._next_message(deadline_s, should_stop)) is None:
            raise EditorSilent(_SILENT) if time.monotonic() >= deadline_s else WaitStopped()
        return self._read_request(message)

    def dismiss(self, reason: str = "") -> None:
        """Makes the editor leave Play, or the player exit, and goes on listening."""
        if self._open_call:
            self._answer(messages.farewell(reason))
        self._peer, self._is_ready = None, False

    def close(self) -> None:
        if self._peer and not self._open_call:  # a farewell can only be a reply
            deadline_s = _deadline(_PULSE_S)
            while (call := self._take_call(deadline_s - time.monotonic())) is not None:
                call.reply.put(messages.farewell())
                if call.peer == self._peer:
                    break
        self.dismiss()
        while call := self._take_call(0.0):
            call.reply.put(messages.farewell())
        self._transport.close()

    def _next_message(self, deadline_s: float, should_stop: Callable[[], bool]) -> Any:
        """The editor's next request, or None. Deals with every other caller meanwhile."""
        while True:
            if call := self._take_call(min(_POLL_S, deadline_s - time.monotonic())):
                if (message := self._admit(call)) is not None:
                    return message
            elif self._peer:
                self._check_pulse()
            if (not call and time.monotonic() >= deadline_s) or should_stop():
                return None

    def _take_call(self, wait_s: float) -> Call | None:
        call, self._next_editor = self._next_editor, None
        try:
            return call or self._transport.calls.get(timeout=max(wait_s, 0.0))
        except Empty:
            return None

    def _admit(self, call: Call) -> Any:
        """The message, if it is the editor's next request."""
        message = messages.ShallowMessage()
        try:
            message.ParseFromString(call.payload)
        except DecodeError:
            call.fault = "its message is cut off, or is not one of ML-Agents'"
        greeting = message.unity_output.rl_initialization_output
        is_leaving = message.header.status != messages.CARRY_ON
        is_greeting = greeting.communication_version and not (
            message.unity_output.HasField("rl_output") or call.fault or is_leaving
        )
        if is_greeting:
            self._greet(call, greeting)
        elif call.peer == self._peer:
            self._open_call = call
            if call.fault or not is_leaving:
                self._reply_bytes = 0  # it got through
            if call.fault:
                raise self._gone(call.fault)
            if is_leaving:
                raise self._gone(message.header.message or "Play was stopped", stopped=True)
            return message
        elif call.fault:
            self._turn_away(call, f"A caller on port {self.port} was turned away: {call.fault}.")
        else:
            call.reply.put(messages.farewell())
        return None

    def _greet(self, call: Call, greeting: Any) -> None:
        if self._peer is not None:
            if call.peer != self._peer and self._stays_connected(self._peer):
                reason = f"A second editor was turned away: port {self.port} already has one."
                return self._turn_away(call, reason)
            self._next_editor = call
            raise self._gone(
                "Play began again without a Stop" if call.peer == self._peer else CLOSED
            )
        if not messages.versions_agree(greeting.communication_version):
            return self._turn_away(
                call,
                f"The editor was turned away: its package {greeting.package_version} speaks "
                f"version {greeting.communication_version} of ML-Agents' protocol, and Footwork "
                f"speaks {messages.COMMUNICATION_VERSION}. Use com.unity.ml-agents 3.0.0, or the "
                "plugin that came with this Footwork.",
            )
        self._peer, self._open_call, self.refusal = call.peer, call, None
        self._is_old = not greeting.capabilities.hybridActions
        self._has_told_of_silence = False
        self.specs, self._early_messages = {}, []
        self._brains = {brain.brain_name: brain for brain in greeting.brain_parameters}
        return self._answer(messages.welcome(self._seed, self._num_areas))

    def _stays_connected(self, peer: str) -> bool:
        """The close of a killed editor's connection may come just after its successor's call."""
        deadline_s = _deadline(_PULSE_S)
        while self._transport.is_connected(peer):
            if time.monotonic() >= deadline_s:
                return True
            time.sleep(_POLL_S)
        return False

    def _check_pulse(self) -> None:
        now_s = time.monotonic()
        if now_s - self._last_pulse_s < _PULSE_S:
            return
        self._last_pulse_s = now_s
        if not self._transport.is_connected(self._peer or "") and self._transport.calls.empty():
            raise self._gone(CLOSED)
        if now_s - self._last_heard_s > _SILENCE_S and not self._has_told_of_silence:
            self._has_told_of_silence = True
            self._notify(_SILENT)

    def _read_request(self, message: Any) -> Request:
        output = message.unity_output
        for brain in output.rl_initialization_output.brain_parameters:
            self._brains[brain.brain_name] = brain
        listed = sorted(output.rl_output.agentInfos.items())
        infos = {key: each.value for key, each in listed if each.value}
        try:
            if len(self._brains) > _MOST_BEHAVIORS:
                raise ValueError(f"it has over {_MOST_BEHAVIORS:,} behaviours")
            if sum(map(len, infos.values())) > _MOST_RECORDS:
                raise ValueError(f"it has over {_MOST_RECORDS:,} agents")
            side_messages = self._early_messages + read_frames(output.rl_output.side_channel)
            wire.check_room((len(each), self._spec_of(key, each[0])) for key, each in infos.items())
        except ValueError as error:
            raise self._gone(str(error)) from None
        agents = {key: self._read_behavior(key, each) for key, each in infos.items()}
        self._early_messages = []
        self._awaited = {key: int((~records.done).sum()) for key, records in agents.items()}
        return Request(agents, side_messages)

    def _spec_of(self, key: str, info: Any) -> BehaviorSpec:
        if key not in self.specs:
            if key not in self._brains:
                raise self._unreadable(key, "its actions were never described")
            try:
                sensors = map(messages.ObservationProto.FromString, info.observations)
                self.specs[key] = wire.read_spec(self._brains[key], list(sensors))
            except (ValueError, DecodeError) as error:
                raise self._unreadable(key, error) from None
        return self.specs[key]

    def _read_behavior(self, key: str, infos: Sequence[Any]) -> AgentRecords:
        try:
            return wire.read_records(infos, self.specs[key])
        except (ValueError, DecodeError) as error:
            raise self._unreadable(key, error) from None

    def _unreadable(self, key: str, cause: object) -> EditorGone:
        return self._gone(f"the behaviour '{key}' cannot be read, since {cause}")

    def _answer(self, reply: bytes) -> None:
        assert self._open_call
        self._open_call.reply.put(reply)
        self._open_call, self._reply_bytes = None, len(reply)
        self._last_heard_s = self._last_pulse_s = time.monotonic()

    def _turn_away(self, call: Call, reason: str) -> None:
        call.reply.put(messages.farewell(reason))
        self.refusal = reason
        self._notify(reason)

    def _gone(self, cause: str, stopped: bool = False) -> EditorGone:
        if self._reply_bytes > (most := self._transport.most_reply_bytes):
            cause, stopped = (
                f"it was sent an oversized reply: {self._reply_bytes:,} bytes, where {most:,} is "
                "the most that it takes. Use fewer agents",
                False,
            )
        self.dismiss("" if stopped else cause)
        return EditorGone(cause, stopped)


def _open(transport: str, port: int) -> Transport:
    if transport == "tcp":
        return TcpTransport(port)
    from env_bridge.link.grpc_transport import GrpcTransport  # gRPC takes a while to load

    return GrpcTransport(port)


def _deadline(timeout_s: float | None) -> float:
    return math.inf if timeout_s is None else time.monotonic() + timeout_s
