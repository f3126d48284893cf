"""Tiny ONNX policies, and robots' readings, for the tests of policies made elsewhere."""

import numpy as np
import onnx
from onnx import helper, numpy_helper

from trainer.policies.adapter import Readings


def linear_policy(path, shapes, weights, output="actions", **saving):
    """The inputs of `shapes`, flattened and joined, times `weights` [inputs, outputs]."""
    nodes = [helper.make_node("Flatten", [name], [f"flat_{name}"]) for name in shapes]
    nodes.append(helper.make_node("Concat", [f"flat_{name}" for name in shapes], ["all"], axis=1))
    nodes.append(helper.make_node("MatMul", ["all", "weights"], [output]))
    inputs = [
        helper.make_tensor_value_info(n, onnx.TensorProto.FLOAT, s) for n, s in shapes.items()
    ]
    outputs = [helper.make_tensor_value_info(output, onnx.TensorProto.FLOAT, None)]
    stored = [numpy_helper.from_array(np.asarray(weights, np.float32), "weights")]
    graph = helper.make_graph(nodes, "policy", inputs, outputs, stored)
    model = helper.make_model(graph, ir_version=8, opset_imports=[helper.make_opsetid("", 15)])
    onnx.save(model, path, **saving)
    return path


def picking(size, columns, outputs=29):
    """Weights that copy those `columns` of the input to the first outputs."""
    weights = np.zeros((size, outputs))
    weights[list(columns), range(len(columns))] = 1.0
    return weights


def readings(step=0, joints=29, frames=1, **values):
    """Of one robot. Each of `values` is given without the leading axis."""
    given = {name: np.array([value], float) for name, value in values.items()}
    return Readings(**vars(Readings.blank(joints, frames)) | given | {"steps": np.array([step])})
