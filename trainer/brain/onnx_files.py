"""Opens an ONNX file that may be anyone's, so that ONNX Runtime is left no other file to read."""

from collections.abc import Iterator
from pathlib import Path

import onnx
import onnxruntime
from google.protobuf.message import Message

from animation.errors import InputError


def tensors_in(message: Message) -> Iterator[onnx.TensorProto]:
    """Wherever they are: in nodes, branches, functions and sparse tensors too."""
    if isinstance(message, onnx.TensorProto):
        yield message
        return
    for field, value in message.ListFields():
        if field.message_type:
            for child in [value] if isinstance(value, Message) else value:
                yield from tensors_in(child)


def check_is_a_plain_brain(model: onnx.ModelProto, path: Path) -> None:
    """Footwork's own are one file, and one list of standard operators, which always ends."""
    if any(each.data_location or each.external_data for each in tensors_in(model)):
        raise InputError(
            f"{path} points at data in other files; a brain is one file. "
            "Write it again with 'footwork export RUN'."
        )
    nodes = model.graph.node
    nests = any(each.HasField("g") or each.graphs for node in nodes for each in node.attribute)
    if nests or model.functions or any(node.domain for node in nodes):
        raise InputError(
            f"{path} has loops, branches or operators of its own, which no brain has. "
            "Write it again with 'footwork export RUN'."
        )


def open_session(content: bytes) -> onnxruntime.InferenceSession:
    options = onnxruntime.SessionOptions()
    # The physics has the cores, and ONNX Runtime's idle threads would spin on them.
    options.intra_op_num_threads = 1
    options.log_severity_level = 4
    # Left to guess, it might read the bytes in another format than the one that was checked.
    options.add_session_config_entry("session.load_model_format", "ONNX")
    return onnxruntime.InferenceSession(content, options, ["CPUExecutionProvider"])
