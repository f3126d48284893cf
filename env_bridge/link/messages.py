"""Classes for the messages of ml_agents.proto, named as ML-Agents names them."""

from pathlib import Path
from typing import Any

from google.protobuf import descriptor_pool, message_factory

from env_bridge.link.proto_file import parse_proto

COMMUNICATION_VERSION = "1.5.0"
PACKAGE_VERSION = "1.1.0"  # the release of ML-Agents whose side of the link this is
SERVICE, METHOD = "communicator_objects.UnityToExternalProto", "Exchange"
CARRY_ON, CLOSE = 200, 400
STEP, RESET, QUIT = range(3)
_LONGEST_REASON = 2000

_PROTO = Path(__file__).with_name("ml_agents.proto")


def _classes(text: str) -> dict[str, Any]:
    # A pool of our own cannot clash with the real package's, should a program import both.
    pool = descriptor_pool.DescriptorPool()
    pool.Add(parse_proto(_PROTO.name, text))
    kinds = pool.FindFileByName(_PROTO.name).message_types_by_name
    return {name: message_factory.GetMessageClass(kind) for name, kind in kinds.items()}


_TEXT = _PROTO.read_text(encoding="utf-8")
_CLASSES = _classes(_TEXT)
UnityMessageProto = _CLASSES["UnityMessageProto"]
AgentInfoProto = _CLASSES["AgentInfoProto"]
AgentActionProto = _CLASSES["AgentActionProto"]
ObservationProto = _CLASSES["ObservationProto"]
BrainParametersProto = _CLASSES["BrainParametersProto"]
DemonstrationMetaProto = _CLASSES["DemonstrationMetaProto"]
AgentInfoActionPairProto = _CLASSES["AgentInfoActionPairProto"]
ListAgentActionProto = _CLASSES["UnityRLInputProto"].ListAgentActionProto

# The same on the wire, but each observation and each list of actions stays bytes, for NumPy.
ShallowMessage = _classes(
    _TEXT.replace("repeated ObservationProto", "repeated bytes").replace(
        "map<string, ListAgentActionProto>", "map<string, bytes>"
    )
)["UnityMessageProto"]

CAPABILITIES = {
    "baseRLCapabilities": True,
    "concatenatedPngObservations": True,
    "compressedChannelMapping": True,
    "hybridActions": True,
    "variableLengthObservation": True,
    "multiAgentGroups": True,
}


def versions_agree(theirs: str) -> bool:
    return theirs.partition(".")[0] == COMMUNICATION_VERSION.partition(".")[0]


def farewell(reason: str = "") -> bytes:
    """The message with which either side ends the link."""
    # A reason may quote the other side, whose text need be neither short nor Unicode.
    reason = reason[:_LONGEST_REASON].encode(errors="replace").decode()
    return UnityMessageProto(header={"status": CLOSE, "message": reason}).SerializeToString()


def welcome(seed: int, num_areas: int) -> bytes:
    """The trainer's reply to an editor's first call."""
    terms = {
        "seed": seed % 2**31,
        "communication_version": COMMUNICATION_VERSION,
        "package_version": PACKAGE_VERSION,
        "capabilities": CAPABILITIES,
        "num_areas": num_areas,
    }
    return UnityMessageProto(
        header={"status": CARRY_ON}, unity_input={"rl_initialization_input": terms}
    ).SerializeToString()
