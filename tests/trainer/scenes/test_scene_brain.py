import numpy as np
import onnx
import onnxruntime
import pytest
import torch

from trainer.scenes.brain import Layout, SceneBrain, to_onnx

# Those of ML-Agents' own exports, and Relu.
KNOWN_TO_UNITY = set(
    "Add ArgMax Clip Concat Constant Div Exp Gemm Identity Log Mul Multinomial RandomNormalLike "  # noqa: SIM905
    "Relu Slice Softmax Sub".split()
)
CONSTANTS = (
    "version_number",
    "memory_size",
    "continuous_action_output_shape",
    "discrete_action_output_shape",
)


def make_brain(sensors, continuous, branches, normalize=True):
    layout = Layout(sensors, continuous, branches, (16, 16), normalize)
    return SceneBrain(layout, torch.Generator().manual_seed(0))


def interface(model):
    """Every input's and output's type and shape after the batch, and the constants' values."""
    stored = {each.name: onnx.numpy_helper.to_array(each) for each in model.graph.initializer}
    found = {}
    for value in (*model.graph.input, *model.graph.output):
        tensor = value.type.tensor_type
        found[value.name] = tensor.elem_type, [axis.dim_value for axis in tensor.shape.dim]
    for node in model.graph.node:
        if node.output[0] in CONSTANTS:
            found[node.output[0]] += (stored[node.input[0]].tolist(),)
    return found


@pytest.mark.parametrize(
    ("sample", "sizes"),
    [
        ("3DBall", ((8,), 2, ())),
        ("Walker", ((243,), 39, ())),
        ("Basic", ((20,), 0, (3,))),
        ("hybrid0vis8vec_2c_2_3d_v2_0", ((8,), 2, (2, 3))),
    ],
)
def test_the_interface_is_that_of_unitys_samples(data_dir, sample, sizes):
    model = onnx.load_from_string(to_onnx(make_brain(*sizes)))
    ours, theirs = interface(model), interface(onnx.load(data_dir / f"mlagents/onnx/{sample}.onnx"))
    if "hybrid" in sample:  # it has memory that it does not use, and is older than these outputs
        del theirs["recurrent_in"], theirs["recurrent_out"]
        for name in ("continuous_actions", "discrete_actions"):
            theirs[f"deterministic_{name}"] = theirs[name]
    assert ours == theirs
    assert {node.op_type for node in model.graph.node} <= KNOWN_TO_UNITY
    assert model.opset_import[0].version <= 15


@pytest.mark.parametrize("normalize", [True, False])
def test_the_file_acts_as_the_trainer_does(normalize):
    brain, dice = make_brain((3, 2), 2, (2, 3), normalize), torch.Generator().manual_seed(1)
    observations = 4 + 9 * torch.randn(4000, 5, generator=dice)
    brain.normaliser.update(observations[:100] / 4)
    brain.policy.noise["log_deviation"].data = torch.tensor([-1.0, -2.0])
    brain.policy.network[0].layers[-1].weight.data *= 20
    allowed = torch.ones(4000, 5)
    allowed[::2, 3] = 0
    output = brain.policy.network(
        torch.cat([brain.features(observations), 1 - allowed], 1)
    ).detach()

    session = onnxruntime.InferenceSession(to_onnx(brain))
    feed = {"obs_0": observations[:, :3], "obs_1": observations[:, 3:], "action_masks": allowed}
    values = session.run(None, {name: each.numpy().copy() for name, each in feed.items()})
    got = dict(zip((each.name for each in session.get_outputs()), values, strict=True))
    means = np.clip(output[:, :2].numpy(), -3, 3) / 3
    np.testing.assert_allclose(got["deterministic_continuous_actions"], means, atol=1e-4)
    noise = (got["continuous_actions"] - means)[(np.abs(means) < 0.5).all(axis=1)]
    np.testing.assert_allclose(noise.std(axis=0), np.exp([-1, -2]) / 3, rtol=0.25)
    choices = got["deterministic_discrete_actions"]
    assert choices[:, 1].tolist() == output[:, 4:].argmax(1).tolist()
    assert 1 not in got["discrete_actions"][::2, 1]
    shares = np.bincount(got["discrete_actions"][:, 1], minlength=3) / 4000
    np.testing.assert_allclose(shares, output[:, 4:].softmax(1).mean(0), atol=0.04)
