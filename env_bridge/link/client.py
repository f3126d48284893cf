"""The editor's end of the link, for one behaviour with continuous actions and vector sensors."""

import contextlib
from collections.abc import Callable, Sequence
from typing import Any, NamedTuple, Self

import numpy as np
from google.protobuf.message import DecodeError

from animation.errors import InputError
from env_bridge.link import messages, wire
from env_bridge.link.grpc_transport import grpc
from env_bridge.link.records import AgentRecords, BehaviorSpec, SideMessage
from env_bridge.link.side_channels import pack_frames, read_frames
from env_bridge.link.transport import MOST_MESSAGE_BYTES

_POLL_S, _FAREWELL_S = 0.1, 1.0
_OPTIONS = (
    ("grpc.enable_http_proxy", 0),
    ("grpc.initial_reconnect_backoff_ms", 100),
    ("grpc.max_reconnect_backoff_ms", 500),
    ("grpc.max_receive_message_length", MOST_MESSAGE_BYTES),
    ("grpc.use_local_subchannel_pool", 1),  # a connection of its own, by which it is known
)


class TrainerGone(Exception):  # noqa: N818
    """The trainer closed the link or died, or `should_stop` ended a wait for it."""


class Orders(NamedTuple):
    reset: bool
    actions: np.ndarray | None  # [records that were not done, continuous_size]; None is zeros
    side_messages: list[SideMessage]


class Client:
    """Dials a trainer on loopback, over gRPC. `key` is "<name>?team=<id>"."""

    def __init__(
        self, port: int, key: str, spec: BehaviorSpec, should_stop: Callable[[], bool]
    ) -> None:
        self._key, self._spec, self._should_stop = key, spec, should_stop
        self._channel = grpc.insecure_channel(f"127.0.0.1:{port}", _OPTIONS)
        self._method = self._channel.unary_unary(f"/{messages.SERVICE}/{messages.METHOD}")
        self._is_described = self._owes_farewell = False

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *error: object) -> None:
        if self._owes_farewell:
            with contextlib.suppress(grpc.RpcError):
                self._method(messages.farewell(), timeout=_FAREWELL_S)
        self._channel.close()

    def connect(self) -> tuple[int, Orders]:
        """Waits for a trainer to listen. Returns its seed and its first orders."""
        greeting = {
            "name": "Footwork",
            "communication_version": messages.COMMUNICATION_VERSION,
            "package_version": messages.PACKAGE_VERSION,
            "capabilities": messages.CAPABILITIES,
        }
        first = messages.ShallowMessage(unity_output={"rl_initialization_output": greeting})
        terms = self._call(first, wait_for_ready=True).rl_initialization_input
        if not messages.versions_agree(terms.communication_version):
            raise InputError(
                f"The trainer speaks version {terms.communication_version} of ML-Agents' protocol, "
                f"and Footwork speaks {messages.COMMUNICATION_VERSION}. Use mlagents 1.1.0."
            )
        return terms.seed, self._read_orders(self._call(messages.ShallowMessage()), 0)

    def exchange(self, records: AgentRecords, side_messages: Sequence[SideMessage] = ()) -> Orders:
        request = messages.ShallowMessage()
        output = request.unity_output
        if not self._is_described:
            self._is_described = True
            output.rl_initialization_output.brain_parameters.add(
                brain_name=self._key,
                is_training=True,
                action_spec={"num_continuous_actions": self._spec.continuous_size},
            )
        output.rl_output.side_channel = pack_frames(side_messages)
        wire.write_records(records, self._spec, output.rl_output.agentInfos[self._key].value)
        return self._read_orders(self._call(request), int((~records.done).sum()))

    def _read_orders(self, reply: Any, awaited: int) -> Orders:
        orders = reply.rl_input
        if orders.command == messages.QUIT:
            self._owes_farewell = False
            raise TrainerGone("The trainer has finished.")
        rows = [action.continuous_actions[:] for action in orders.agent_actions[self._key].value]
        size = self._spec.continuous_size
        if rows and (len(rows) != awaited or set(map(len, rows)) != {size}):
            raise InputError(f"The trainer must send {awaited} actions of {size} numbers each.")
        actions = np.array(rows, np.float32) if rows else None
        try:
            side_messages = read_frames(orders.side_channel)
        except ValueError as error:
            raise _garbled(error) from None
        return Orders(orders.command == messages.RESET, actions, side_messages)

    def _call(self, request: Any, wait_for_ready: bool = False) -> Any:
        if self._should_stop():
            raise TrainerGone("Stopped.")
        request.header.status = messages.CARRY_ON
        future = self._method.future(request.SerializeToString(), wait_for_ready=wait_for_ready)
        while True:
            try:
                reply = messages.UnityMessageProto.FromString(future.result(_POLL_S))
                break
            except DecodeError:
                raise _garbled("it is cut off, or is not one of ML-Agents'") from None
            except grpc.FutureTimeoutError:
                if self._should_stop():
                    future.cancel()
                    raise TrainerGone("Stopped.") from None
            except grpc.RpcError as error:
                self._owes_farewell = False
                if error.code() == grpc.StatusCode.RESOURCE_EXHAUSTED:
                    raise InputError(
                        f"The trainer refuses a message of {request.ByteSize():,} bytes as "
                        "oversized. Serve fewer --characters."
                    ) from None
                raise TrainerGone("The trainer has closed the connection.") from None
        self._owes_farewell = reply.header.status == messages.CARRY_ON
        if not self._owes_farewell:
            raise TrainerGone(reply.header.message or "The trainer has finished.")
        return reply.unity_input


def _garbled(cause: object) -> InputError:
    return InputError(
        f"The trainer's reply cannot be read: {cause}. Check that mlagents 1.1.0 has that port."
    )
