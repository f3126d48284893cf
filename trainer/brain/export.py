"""Traces a brain into one ONNX file that keeps to ML-Agents' model contract."""

import io
import warnings
from collections.abc import Mapping

import numpy as np
import onnx
import torch
from numpy.typing import ArrayLike
from torch import Tensor, nn

from trainer.brain.brain import Exportable

OPSET = 15
IR_VERSION = 8
INPUT, MEMORY_IN, MEMORY_OUT = "obs_0", "recurrent_in", "recurrent_out"
TARGETS = "deterministic_continuous_actions"
# Both of ML-Agents' action outputs are the mean, so a character never shakes in a game.
_SAMPLED_TARGETS = "continuous_actions"
CONTINUOUS_SIZE = "continuous_action_output_shape"
FLOAT = onnx.TensorProto.FLOAT
# In the metadata of a brain that was trained in an ML-Agents scene, which has no character.
SCENE_KEY = "footwork.scene"
_CONTRACT_VERSION = 3
_WEIGHTS_PREFIX = "brain."


class _Contract(nn.Module):
    def __init__(self, brain: Exportable) -> None:
        super().__init__()
        self.brain = brain

    def forward(self, inputs: Tensor, memory: Tensor) -> tuple[Tensor, Tensor]:
        targets, next_memory = self.brain(inputs, memory.flatten(1))
        return targets, next_memory.unsqueeze(1)


def to_onnx(brain: Exportable, metadata: dict[str, str]) -> bytes:
    inputs, memory = brain.perception.blank_inputs(2)
    examples = {INPUT: inputs, MEMORY_IN: memory.unsqueeze(1)}
    model = trace(_Contract(brain), examples, [TARGETS, MEMORY_OUT])
    model.graph.node.append(onnx.helper.make_node("Identity", [TARGETS], [_SAMPLED_TARGETS]))
    constants = {"memory_size": [memory.shape[1]], CONTINUOUS_SIZE: [brain.target_size]}
    outputs = {
        _SAMPLED_TARGETS: (FLOAT, [brain.target_size]),
        TARGETS: (FLOAT, [brain.target_size]),
        MEMORY_OUT: (FLOAT, [1, memory.shape[1]]),
    }
    return in_contract(model, constants, outputs, metadata)


def trace(module: nn.Module, examples: dict[str, Tensor], outputs: list[str]) -> onnx.ModelProto:
    """`examples` are the inputs, by name. Every input and output starts with the batch."""
    traced = io.BytesIO()
    with warnings.catch_warnings(), torch.no_grad():
        # Only torch's older exporter writes opset 15, and it warns of its age.
        warnings.simplefilter("ignore", DeprecationWarning)
        warnings.simplefilter("ignore", FutureWarning)
        torch.onnx.export(
            module,
            tuple(examples.values()),
            traced,  # type: ignore[arg-type]
            dynamo=False,
            opset_version=OPSET,
            input_names=list(examples),
            output_names=outputs,
            dynamic_axes={name: {0: "batch"} for name in (*examples, *outputs)},
        )
    return onnx.load_from_string(traced.getvalue())


def in_contract(
    model: onnx.ModelProto,
    constants: Mapping[str, ArrayLike],
    outputs: Mapping[str, tuple[int, list[int]]],
    metadata: dict[str, str],
) -> bytes:
    """Declares ML-Agents' constants, and `outputs`: each a type, and a shape less the batch."""
    graph, helper = model.graph, onnx.helper
    del graph.output[:]
    for name, value in {"version_number": [_CONTRACT_VERSION], **constants}.items():
        stored = onnx.numpy_helper.from_array(np.array(value, np.float32), f"{name}.value")
        graph.initializer.append(stored)
        graph.node.append(helper.make_node("Identity", [stored.name], [name]))
        graph.output.append(helper.make_tensor_value_info(name, FLOAT, list(stored.dims)))
    for name, (kind, shape) in outputs.items():
        graph.output.append(helper.make_tensor_value_info(name, kind, ["batch", *shape]))
    model.ir_version, model.producer_name, model.producer_version = IR_VERSION, "footwork", ""
    helper.set_model_props(model, metadata)
    onnx.checker.check_model(model)
    return bytes(model.SerializeToString())


def stored_weights(model: onnx.ModelProto) -> dict[str, Tensor]:
    """Those of the traced module's `brain`, named as in its `state_dict`."""
    graph = model.graph
    stored = {t.name: torch.tensor(onnx.numpy_helper.to_array(t)) for t in graph.initializer}
    # The exporter stores equal tensors once, and names the copies through Identity nodes.
    for node in graph.node:
        if node.op_type == "Identity" and node.input[0] in stored:
            stored[node.output[0]] = stored[node.input[0]]
    return {
        name.removeprefix(_WEIGHTS_PREFIX): tensor
        for name, tensor in stored.items()
        if name.startswith(_WEIGHTS_PREFIX)
    }
