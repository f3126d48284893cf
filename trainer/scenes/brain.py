"""A behaviour's brain, from raw observations to actions, and its ONNX file."""

import json
from dataclasses import asdict, dataclass
from typing import Any, Self

import onnx
import torch
from torch import Tensor, nn

from animation.errors import InputError
from env_bridge.link.records import BehaviorSpec
from trainer.brain import export
from trainer.config.behavior import NetworkSettings
from trainer.learning.mixed_policy import MixedPolicy
from trainer.learning.networks import Normaliser

FORMAT_VERSION = 1
# ML-Agents learns a continuous action within this many of the scene's units of -1 to 1.
ACTION_RANGE = 3.0


@dataclass(frozen=True)
class Layout:
    """All that decides the shapes of a brain's weights."""

    sensors: tuple[int, ...]
    continuous: int
    branches: tuple[int, ...]
    layer_sizes: tuple[int, ...]
    normalize: bool

    def as_json(self) -> dict[str, Any]:
        return asdict(self)

    @classmethod
    def from_json(cls, data: dict[str, Any]) -> Self:
        sensors, branches, layer_sizes = (
            tuple(map(int, data[name])) for name in ("sensors", "branches", "layer_sizes")
        )
        return cls(sensors, int(data["continuous"]), branches, layer_sizes, bool(data["normalize"]))

    def differences(self, other: "Layout") -> str:
        """Such as "observation sizes [8] in place of [9]"."""
        words = {
            "sensors": "observation sizes",
            "continuous": "continuous actions",
            "branches": "discrete branches",
            "layer_sizes": "hidden_units",
            "normalize": "normalize",
        }
        ours, theirs = self.as_json(), other.as_json()
        return ", ".join(
            f"{words[name]} {json.dumps(value)} in place of {json.dumps(theirs[name])}"
            for name, value in ours.items()
            if value != theirs[name]
        )


def layout_of(spec: BehaviorSpec, network: NetworkSettings, owner: str) -> Layout:
    """Refuses what Footwork's networks cannot take. `owner` starts that message."""
    for index, sensor in enumerate(spec.observations):
        if len(sensor.shape) != 1:
            kind = "a camera or grid" if len(sensor.shape) == 3 else "a variable-length"
            raise InputError(
                f"{owner} has {kind} sensor, '{sensor.name or index}' of shape "
                f"{list(sensor.shape)}. Footwork does not support that; train with --stock."
            )
    sensors = tuple(sensor.shape[0] for sensor in spec.observations)
    if not sum(sensors) or not (spec.continuous_size or spec.discrete_branches):
        lacking = "actions" if sum(sensors) else "observations"
        raise InputError(f"{owner} has no {lacking}. Set their size in Behavior Parameters.")
    if 0 in spec.discrete_branches:
        raise InputError(f"{owner} has a branch of size 0. Set its size in Behavior Parameters.")
    sizes = tuple(network.layer_sizes())
    return Layout(sensors, spec.continuous_size, spec.discrete_branches, sizes, network.normalize)


class SceneBrain(nn.Module):
    def __init__(self, layout: Layout, generator: torch.Generator) -> None:
        super().__init__()
        self.layout = layout
        features = sum(layout.sensors)
        self.normaliser = Normaliser(features)
        self.policy = MixedPolicy(
            features, list(layout.layer_sizes), layout.continuous, layout.branches, generator
        )

    def features(self, observations: Tensor) -> Tensor:
        """Takes every sensor's values end to end."""
        return self.normaliser(observations) if self.layout.normalize else observations


def at_scene_scale(continuous: Tensor) -> Tensor:
    return continuous.clamp(-ACTION_RANGE, ACTION_RANGE) / ACTION_RANGE


class _Contract(nn.Module):
    def __init__(self, brain: SceneBrain) -> None:
        super().__init__()
        self.brain = brain

    def forward(self, *inputs: Tensor) -> tuple[Tensor, ...]:
        layout, policy = self.brain.layout, self.brain.policy
        features = self.brain.features(torch.cat(inputs[: len(layout.sensors)], 1))
        if layout.branches:  # in a brain's mask, 1 means allowed
            features = torch.cat([features, 1.0 - inputs[-1]], 1)
        output = policy.network(features)
        actions = []
        if layout.continuous:
            means = policy.means(output)
            drawn = means + policy.deviations() * torch.randn_like(means)
            actions += [at_scene_scale(drawn), at_scene_scale(means)]
        if branches := policy.logits(output):
            actions.append(torch.cat([each.softmax(1).multinomial(1) for each in branches], 1))
            actions.append(torch.cat([each.argmax(1, keepdim=True) for each in branches], 1))
        return tuple(actions)


def to_onnx(brain: SceneBrain) -> bytes:
    layout = brain.layout
    examples = {f"obs_{index}": torch.zeros(2, size) for index, size in enumerate(layout.sensors)}
    constants: dict[str, Any] = {"memory_size": [0]}
    kinds: dict[str, tuple[int, list[int]]] = {}
    if layout.continuous:
        constants[export.CONTINUOUS_SIZE] = [layout.continuous]
        kinds["continuous"] = (export.FLOAT, [layout.continuous])
    if layout.branches:
        examples["action_masks"] = torch.ones(2, sum(layout.branches))
        constants["discrete_action_output_shape"] = [layout.branches]
        kinds["discrete"] = (onnx.TensorProto.INT64, [len(layout.branches)])
    outputs = {
        f"{way}{kind}_actions": declared
        for kind, declared in kinds.items()
        for way in ("", "deterministic_")
    }
    model = export.trace(_Contract(brain), examples, list(outputs))
    about = {
        "format_version": FORMAT_VERSION,
        "layout": layout.as_json(),
        # The exporter folds these into a constant with no name.
        "log_deviation": brain.policy.noise["log_deviation"].tolist(),
    }
    return export.in_contract(model, constants, outputs, {export.SCENE_KEY: json.dumps(about)})
