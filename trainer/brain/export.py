"""Traces a brain into one ONNX file that keeps to ML-Agents' model contract."""

import io
import warnings

import onnx
import torch
from torch import Tensor, nn

from trainer.brain.brain import Brain

OPSET = 15
IR_VERSION = 8
INPUT, MEMORY_IN, MEMORY_OUT = "obs_0", "recurrent_in", "recurrent_out"
TARGETS = "deterministic_continuous_actions"
# Both of ML-Agents' action outputs are the mean, so a character never shakes in a game.
_SAMPLED_TARGETS = "continuous_actions"
_CONTRACT_VERSION = 3


class _Contract(nn.Module):
    def __init__(self, brain: Brain) -> None:
        super().__init__()
        self.brain = brain

    def forward(self, inputs: Tensor, memory: Tensor) -> tuple[Tensor, Tensor]:
        targets, next_memory = self.brain(inputs, memory.flatten(1))
        return targets, next_memory.unsqueeze(1)


def to_onnx(brain: Brain, metadata: dict[str, str]) -> bytes:
    inputs, memory = brain.blank_inputs(2)
    traced = io.BytesIO()
    with warnings.catch_warnings(), torch.no_grad():
        # Only torch's older exporter writes opset 15, and it warns of its age.
        warnings.simplefilter("ignore", DeprecationWarning)
        warnings.simplefilter("ignore", FutureWarning)
        torch.onnx.export(
            _Contract(brain),
            (inputs, memory.unsqueeze(1)),
            traced,  # type: ignore[arg-type]
            dynamo=False,
            opset_version=OPSET,
            input_names=[INPUT, MEMORY_IN],
            output_names=[TARGETS, MEMORY_OUT],
            dynamic_axes={name: {0: "batch"} for name in (INPUT, MEMORY_IN, TARGETS, MEMORY_OUT)},
        )
    model = onnx.load_from_string(traced.getvalue())
    graph, helper = model.graph, onnx.helper

    def declare(name: str, shape: list[int | str]) -> None:
        graph.output.append(helper.make_tensor_value_info(name, onnx.TensorProto.FLOAT, shape))

    del graph.output[:]
    graph.node.append(helper.make_node("Identity", [TARGETS], [_SAMPLED_TARGETS]))
    constants = {
        "version_number": _CONTRACT_VERSION,
        "memory_size": memory.shape[1],
        "continuous_action_output_shape": brain.action_size,
    }
    for name, value in constants.items():
        stored = helper.make_tensor(f"{name}.value", onnx.TensorProto.FLOAT, [1], [float(value)])
        graph.initializer.append(stored)
        graph.node.append(helper.make_node("Identity", [stored.name], [name]))
        declare(name, [1])
    declare(_SAMPLED_TARGETS, ["batch", brain.action_size])
    declare(TARGETS, ["batch", brain.action_size])
    declare(MEMORY_OUT, ["batch", 1, memory.shape[1]])
    model.ir_version, model.producer_name, model.producer_version = IR_VERSION, "footwork", ""
    helper.set_model_props(model, metadata)
    onnx.checker.check_model(model)
    return bytes(model.SerializeToString())
