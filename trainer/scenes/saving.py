"""A behaviour's checkpoints, its brain file, and starting from another's."""

from pathlib import Path
from typing import Any

import onnx
import torch
from google.protobuf.message import DecodeError
from pydantic import BaseModel, NonNegativeInt
from torch import Tensor

from animation.errors import InputError, blaming_the_input
from animation.files.atomic import write_atomically
from animation.files.plain_json import from_json
from trainer.brain import export
from trainer.brain.onnx_files import check_is_a_plain_brain
from trainer.brain.stored_layers import check_numbers, widths_of
from trainer.config.settings import CONFIGURATION_FILE
from trainer.runs.checkpoints import Checkpoint, CheckpointStore
from trainer.runs.folder import RunFolder
from trainer.runs.locating import find_brain
from trainer.runs.vetting import reads_a_checkpoint, update_alike
from trainer.scenes.brain import FORMAT_VERSION, Layout, SceneBrain, to_onnx
from trainer.scenes.learner import SceneLearner

# A blank critic would steer a policy that already works in random directions.
_CRITIC_CATCH_UP_UPDATES = 2
# How many samples a brain file's input statistics count for, so that they shift gently.
_STATISTICS_WEIGHT = 200_000
_SCENE = "scene"


class _OfTheRun(BaseModel, strict=True):
    wall_seconds: float = 0.0
    cpu_seconds: float = 0.0
    training_seconds: float = 0.0
    lessons: dict[str, NonNegativeInt] = {}


class _Counters(BaseModel, strict=True):
    """What a resumed run takes from a checkpoint's state as it is."""

    run: _OfTheRun
    adaptive_rate: float
    critic_only_updates: int
    dropped_records: int
    recent_rewards: list[float]
    best_score: float | None


def is_of_a_scene(checkpoint: Checkpoint) -> bool:
    return _SCENE in checkpoint.state


@reads_a_checkpoint
def stored_layout(checkpoint: Checkpoint) -> Layout:
    layout = Layout.from_json(checkpoint.state[_SCENE])
    outputs = (layout.continuous, *layout.branches)
    declared = [sum(layout.sensors), *layout.layer_sizes, sum(outputs)]
    widths = widths_of(checkpoint.group("brain"), "policy.network.0.layers.")
    if declared != widths or min(*layout.sensors, *outputs) < 0:
        raise ValueError("its sizes are not those of its weights")
    return layout


def make_checkpoint(learner: SceneLearner, of_the_run: dict[str, Any]) -> Checkpoint:
    """`of_the_run` is what the behaviours share, such as the lessons."""
    groups = {
        "brain": learner.brain.state_dict(),
        "critic": learner.ppo.critic.state_dict(),
        "learner": {"generator": learner.generator.get_state()},
        **{f"{name}_optimiser": each.state for name, each in learner.optimisers.items()},
    }
    state = {
        _SCENE: learner.brain.layout.as_json(),
        "run": of_the_run,
        "adaptive_rate": learner.ppo.adaptive_rate,
        "critic_only_updates": learner.critic_only_updates,
        "dropped_records": learner.dropped_records,
        "recent_rewards": list(learner.recent_rewards),
        "best_score": learner.best_score,
    }
    tensors = {f"{g}/{name}": x for g, group in groups.items() for name, x in group.items()}
    return Checkpoint(learner.steps, tensors, state)


@reads_a_checkpoint
def restore(learner: SceneLearner, checkpoint: Checkpoint) -> None:
    _Counters.model_validate(state := checkpoint.state)
    _load_networks(learner, checkpoint)
    learner.generator.set_state(checkpoint.group("learner")["generator"])
    for name, optimiser in learner.optimisers.items():
        update_alike(optimiser.state, checkpoint.group(f"{name}_optimiser"))
    learner.steps, learner.ppo.adaptive_rate = checkpoint.step, state["adaptive_rate"]
    learner.critic_only_updates = state["critic_only_updates"]
    learner.dropped_records, learner.best_score = state["dropped_records"], state["best_score"]
    learner.recent_rewards.extend(state["recent_rewards"])


@reads_a_checkpoint
def write_brain(checkpoint: Checkpoint, path: Path) -> None:
    brain = SceneBrain(stored_layout(checkpoint), torch.Generator())
    brain.load_state_dict(checkpoint.group("brain"))
    write_atomically(path, to_onnx(brain))


def find_start(text: str, results_dir: Path) -> Path:
    """The run's folder, or else the .onnx file, that `--initialize-from` names."""
    runs = (Path(text).expanduser(), results_dir / text)
    found = next((run for run in runs if (run / CONFIGURATION_FILE).is_file()), None)
    return found or find_brain(text, results_dir)


def warm_start(learner: SceneLearner, source: Path) -> None:
    """From a run, the latest actor and critic of the behaviour's name. From a file, its actor."""
    name = learner.name
    if source.is_file():
        layout, weights = _read_brain(source)
        _check_fit(learner, layout, source)
        policy, needed = learner.brain.policy, learner.brain.policy.state_dict(prefix="policy.")
        if layout.normalize:
            needed |= {
                f"normaliser.{key}": learner.brain.normaliser.mean for key in ("mean", "scale")
            }
        if any(key not in weights or weights[key].shape != needed[key].shape for key in needed):
            raise InputError(f"{source} is damaged. Write it again with 'footwork export RUN'.")
        policy.load_state_dict({key: weights[f"policy.{key}"] for key in policy.state_dict()})
        if layout.normalize:
            mean, scale = weights["normaliser.mean"], weights["normaliser.scale"]
            learner.brain.normaliser.adopt(slice(None), mean, scale, _STATISTICS_WEIGHT)
        learner.critic_only_updates = _CRITIC_CATCH_UP_UPDATES
        return
    checkpoint = CheckpointStore(RunFolder(source).behavior_dir(name), name).latest()
    if checkpoint is None or not is_of_a_scene(checkpoint):
        raise InputError(
            f"The run in {source} has no checkpoint that Footwork trained in a scene for the "
            f"behaviour '{name}'. Name another run, or one of its .onnx files."
        )
    _check_fit(learner, stored_layout(checkpoint), source)
    _load_networks(learner, checkpoint)


def _check_fit(learner: SceneLearner, layout: Layout, source: Path) -> None:
    if differences := layout.differences(learner.brain.layout):
        raise InputError(
            f"{source} does not fit the behaviour '{learner.name}': it has {differences}. "
            "Match it in the scene and the config, or leave out --initialize-from."
        )


@reads_a_checkpoint
def _load_networks(learner: SceneLearner, checkpoint: Checkpoint) -> None:
    learner.brain.load_state_dict(checkpoint.group("brain"))
    learner.ppo.critic.load_state_dict(checkpoint.group("critic"))


def _read_brain(path: Path) -> tuple[Layout, dict[str, Tensor]]:
    foreign = (
        f"{path} is not a brain that Footwork trained in an ML-Agents scene. Name one that "
        "is, or carry on a run of ML-Agents' own trainer with --stock."
    )
    try:
        model = onnx.load_from_string(path.read_bytes())
    except DecodeError:
        raise InputError(foreign) from None
    with blaming_the_input(foreign):
        about = from_json({e.key: e.value for e in model.metadata_props}[export.SCENE_KEY])
        if about["format_version"] > FORMAT_VERSION:
            raise InputError(f"{path} comes from a newer Footwork. Upgrade Footwork.")
        check_is_a_plain_brain(model, path)
        noise = {"policy.noise.log_deviation": torch.tensor(about["log_deviation"])}
        check_numbers(weights := export.stored_weights(model) | noise)
        return Layout.from_json(about["layout"]), weights
