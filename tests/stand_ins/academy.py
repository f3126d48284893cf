"""An editor's end of the link, built on the real `mlagents_envs` messages.

It runs under the stock Python (3.10), and imports nothing of Footwork.
"""

import socket
import struct
import time
import uuid
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field

import grpc
from mlagents_envs.communicator_objects import command_pb2, observation_pb2
from mlagents_envs.communicator_objects.unity_message_pb2 import UnityMessageProto
from mlagents_envs.communicator_objects.unity_to_external_pb2_grpc import UnityToExternalProtoStub

OK, CLOSING = 200, 400
_LENGTH = struct.Struct("<I")


class TrainerGoneError(Exception):
    """The trainer closed the link, asked to quit or died. An editor leaves Play."""


@dataclass
class Reply:
    """An editor handles these in their order: side messages, the reset, then the actions."""

    side_messages: list[tuple[uuid.UUID, bytes]]
    reset: bool
    # By behaviour and agent id: continuous and discrete. An agent that is absent gets zeros.
    actions: dict[tuple[str, int], tuple[list[float], list[int]]] = field(default_factory=dict)


class Academy:
    """Call `connect`. Then, at each step, `record` the agents that ask, and `exchange`."""

    def __init__(self, port: int, transport: str = "grpc") -> None:
        self._port, self._transport = port, transport
        self._message = UnityMessageProto()
        self._undeclared: dict[str, tuple[int, Sequence[int]]] = {}
        self._keys: set[str] = set()
        self.seed = self.num_areas = 0

    def connect(self, patience_s: float = 60.0, version: str = "1.5.0") -> Reply:
        """Calls 1 and 2. Unlike Unity it dials until the trainer listens."""
        self._dial(patience_s)
        hello = UnityMessageProto()
        hello.header.status = OK
        about = hello.unity_output.rl_initialization_output
        about.name, about.communication_version = "AcademySingleton", version
        about.package_version = "3.0.0"
        for capability in about.capabilities.DESCRIPTOR.fields:
            setattr(about.capabilities, capability.name, True)
        welcome = self._call(hello).unity_input.rl_initialization_input
        if not welcome.HasField("capabilities") or not welcome.communication_version:
            raise TrainerGoneError("the first reply lacks capabilities or a version")
        self.seed, self.num_areas = welcome.seed, welcome.num_areas
        header_only = UnityMessageProto()
        header_only.header.status = OK
        return self._read(self._call(header_only), {})

    def declare(self, behavior: str, continuous: int = 0, branches: Sequence[int] = ()) -> None:
        """`behavior` includes its team. It is announced beside its first record."""
        self._undeclared[behavior] = (continuous, branches)

    def record(
        self,
        behavior: str,
        agent_id: int,
        observations: Mapping[str, Sequence[float]],
        reward: float = 0.0,
        done: bool = False,
        interrupted: bool = False,
        forbidden: Sequence[bool] = (),
        shapes: Mapping[str, Sequence[int]] | None = None,
        variable_length: bool = False,
    ) -> None:
        """`observations` are flat and by sensor name; `shapes` is for those that are no vector."""
        output = self._message.unity_output
        self._keys.add(behavior)
        if behavior in self._undeclared:
            continuous, branches = self._undeclared.pop(behavior)
            brain = output.rl_initialization_output.brain_parameters.add()
            brain.brain_name, brain.is_training = behavior, True
            brain.action_spec.num_continuous_actions = continuous
            brain.action_spec.num_discrete_actions = len(branches)
            brain.action_spec.discrete_branch_sizes.extend(branches)
        agent = output.rl_output.agentInfos[behavior].value.add(
            id=agent_id, reward=reward, done=done, max_step_reached=interrupted
        )
        agent.action_mask.extend(forbidden)
        for name in sorted(observations):
            shape = (shapes or {}).get(name, [len(observations[name])])
            sensor = agent.observations.add(name=name, compression_type=observation_pb2.NONE)
            sensor.shape.extend(shape)
            varies = variable_length and len(shape) == 2
            sensor.dimension_properties.extend([4, 1] if varies else [1] * len(shape))
            sensor.float_data.data.extend(observations[name])

    def tell(self, channel: uuid.UUID, payload: bytes) -> None:
        """Queues a side message. It waits for the next exchange."""
        frame = channel.bytes_le + struct.pack("<i", len(payload)) + payload
        self._message.unity_output.rl_output.side_channel += frame

    @property
    def has_records(self) -> bool:
        """Unity exchanges only if it has."""
        return bool(self._message.unity_output.rl_output.agentInfos)

    def take_request(self) -> UnityMessageProto:
        """All that was recorded and told since the last one."""
        message, self._message = self._message, UnityMessageProto()
        message.header.status = OK
        message.unity_output.rl_output.SetInParent()
        return message

    def exchange(self) -> Reply:
        message = self.take_request()
        output = message.unity_output.rl_output
        # Unity lists every behaviour that it has ever sent, with or without records.
        deciding = {
            key: [agent.id for agent in output.agentInfos[key].value if not agent.done]
            for key in self._keys
        }
        return self._read(self._call(message), deciding)

    def stop(self) -> None:
        """What the Stop button does."""
        goodbye = UnityMessageProto()
        goodbye.header.status = CLOSING
        try:
            self._call(goodbye)
        except TrainerGoneError:
            pass
        finally:
            self._connection.close()

    def _dial(self, patience_s: float) -> None:
        give_up_at = time.monotonic() + patience_s
        while True:
            try:
                self._connection = socket.create_connection(("127.0.0.1", self._port))
                break
            except ConnectionRefusedError:
                if time.monotonic() > give_up_at:
                    raise TrainerGoneError(f"nothing listens on port {self._port}") from None
                time.sleep(0.05)
        if self._transport == "tcp":
            self._connection.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
            self._stream = self._connection.makefile("rb")
        else:
            self._connection.close()
            options = [("grpc.enable_http_proxy", 0)]
            self._connection = grpc.insecure_channel(f"127.0.0.1:{self._port}", options)
            # What answered may have been the trainer trying the port, just before gRPC takes it.
            grpc.channel_ready_future(self._connection).result(patience_s)
            self._exchange = UnityToExternalProtoStub(_TakingBytes(self._connection)).Exchange

    def _call(self, message: UnityMessageProto) -> UnityMessageProto:
        return self.send(message.SerializeToString())

    def send(self, content: bytes) -> UnityMessageProto:
        """Takes a serialised request, and returns the answer unread."""
        try:
            if self._transport == "tcp":
                self._connection.sendall(_LENGTH.pack(len(content)) + content)
                (length,) = _LENGTH.unpack(self._stream.read(_LENGTH.size))
                answer = UnityMessageProto.FromString(self._stream.read(length))
            else:
                answer = self._exchange(content)
        except (grpc.RpcError, OSError, struct.error) as error:
            raise TrainerGoneError(str(error)) from None
        if answer.header.status != OK:
            raise TrainerGoneError(f"status {answer.header.status}")
        return answer

    def _read(self, answer: UnityMessageProto, deciding: dict[str, list[int]]) -> Reply:
        order = answer.unity_input.rl_input
        if not answer.unity_input.HasField("rl_input") or order.command == command_pb2.QUIT:
            raise TrainerGoneError("asked to quit")
        reply = Reply(_frames(order.side_channel), order.command == command_pb2.RESET)
        for key, listed in order.agent_actions.items():
            # As in Unity, an unknown key or a short list throws.
            for index, agent_id in enumerate(deciding[key] if listed.value else ()):
                action = listed.value[index]
                chosen = list(action.continuous_actions), list(action.discrete_actions)
                reply.actions[key, agent_id] = chosen
        return reply


class _TakingBytes:
    """A channel on which the real stub takes requests that are already serialised."""

    def __init__(self, channel: grpc.Channel) -> None:
        self._channel = channel

    def unary_unary(self, method, request_serializer, response_deserializer):
        return self._channel.unary_unary(method, None, response_deserializer)


def _frames(data: bytes) -> list[tuple[uuid.UUID, bytes]]:
    frames, offset = [], 0
    while offset < len(data):
        (length,) = struct.unpack_from("<i", data, offset + 16)
        channel = uuid.UUID(bytes_le=data[offset : offset + 16])
        frames.append((channel, data[offset + 20 : offset + 20 + length]))
        offset += 20 + length
    return frames
