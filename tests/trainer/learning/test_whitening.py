import copy

import numpy as np
import pytest
import scipy.linalg
import torch

from trainer.learning.mixed_policy import MixedPolicy
from trainer.learning.networks import perceptron
from trainer.learning.optimiser import Optimiser
from trainer.learning.whitening import Whitening


def correlated(count, size, generator):
    """Columns that share one large movement, and each have a small one of their own."""
    shared = torch.randn(count, 1, generator=generator)
    return 1.0 + shared + 0.2 * torch.randn(count, size, generator=generator)


def root_by_scipy(inputs):
    rows = np.hstack([inputs.double().numpy(), np.ones((len(inputs), 1))])
    damped = rows.T @ rows / np.square(rows).sum(axis=0).mean() + 0.05 * np.eye(rows.shape[1])
    return torch.tensor(np.linalg.inv(scipy.linalg.sqrtm(damped))).float()


def test_whitened_steps_are_adams_on_a_layer_whose_inputs_were_whitened(generator):
    inputs, wanted = correlated(64, 5, generator), torch.randn(64, 3, generator=generator)
    ours, root = perceptron(5, [], 3, generator, 1.0), root_by_scipy(inputs)
    white_inputs = torch.cat([inputs, torch.ones(64, 1)], dim=1) @ root
    theirs = torch.cat([ours[0].weight, ours[0].bias[:, None]], dim=1).detach() @ root.inverse()
    optimiser, adam = Optimiser(ours), torch.optim.Adam([theirs.requires_grad_()], 0.01)
    whitening = Whitening(ours, lambda: ours(inputs))
    for _ in range(20):
        slope = optimiser.slope_of((ours(inputs) - wanted).square().mean())
        optimiser.follow(slope, 0.01, whitening)
        adam.zero_grad()
        (white_inputs @ theirs.T - wanted).square().mean().backward()
        torch.nn.utils.clip_grad_norm_(theirs, 1.0)
        adam.step()
    torch.testing.assert_close(ours(inputs), white_inputs @ theirs.T, atol=1e-3, rtol=0.0)


def test_what_hides_in_small_differences_is_learned_sooner(generator):
    inputs = correlated(256, 12, generator)
    wanted, start = 3.0 * (inputs[:, :1] - inputs[:, 1:2]), perceptron(12, [32], 1, generator, 0.1)

    def error_left(whitens):
        network = copy.deepcopy(start)
        optimiser = Optimiser(network)
        for _ in range(40):
            whitening = Whitening(network, lambda: network(inputs)) if whitens else None
            loss = (network(inputs) - wanted).square().mean()
            optimiser.follow(optimiser.slope_of(loss), 0.003, whitening)
        return loss.item()

    assert error_left(True) < 0.2 * error_left(False)


def test_a_tied_network_stays_symmetric_though_it_is_whitened_on_lopsided_data(tied):
    network, optimiser, inputs, outputs, seen = tied
    for _ in range(150):
        slope = optimiser.slope_of((network(seen) - torch.tensor([1.0, 0.0])).square().mean())
        optimiser.follow(slope, 0.005, Whitening(network, lambda: network(seen)))
    torch.testing.assert_close(network(inputs(seen)), outputs(network(seen)))
    np.testing.assert_allclose(network(seen).detach().mean(0), [1.0, 0.0], atol=0.05)


def changed_by_whitening(module, run_batch, generator):
    named = dict(module.named_parameters())
    sizes = [each.numel() for each in named.values()]
    vector = torch.randn(sum(sizes), generator=generator)
    differences = (Whitening(module, run_batch)(vector) - vector).split(sizes)
    assert all(each.isfinite().all() for each in differences)
    assert not any(layer._forward_pre_hooks for layer in module.modules())
    return {name for name, each in zip(named, differences, strict=True) if each.any()}


def layers(*names):
    return {f"{name}.{part}" for name in names for part in ("weight", "bias")}


def test_only_plain_layers_are_whitened_however_deep_they_lie(generator):
    inputs = correlated(50, 52, generator)
    mapped = perceptron(52, [8], 2, generator, 1.0, map_shape=(7, 7))
    changed = changed_by_whitening(mapped, lambda: mapped(inputs), generator)
    assert changed == layers("0.summary", "2")
    mixed = MixedPolicy(50, [8], 1, [2], generator)
    changed = changed_by_whitening(mixed, lambda: mixed.network(inputs), generator)
    assert changed == layers("network.0.layers.0", "network.0.layers.2")


@pytest.mark.parametrize(
    ("value", "is_whitened"),
    [(0.0, True), (1e15, True), (1e30, False), (torch.inf, False), (torch.nan, False)],
)
@pytest.mark.parametrize("count", [1, 40])
def test_inputs_that_never_vary_or_are_not_numbers_do_no_harm(generator, value, is_whitened, count):
    network, inputs = perceptron(6, [], 2, generator, 1.0), torch.full([count, 6], value)
    changed = changed_by_whitening(network, lambda: network(inputs), generator)
    assert changed == (layers("0") if is_whitened else set())
