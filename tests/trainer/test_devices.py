"""Training away from the CPU: on torch's `meta` device, and on a pretend GPU that has values."""

import contextlib
from concurrent.futures import ThreadPoolExecutor

import pytest
import torch

from env_bridge.engines import ENGINES
from tests.made_skills import shipped, tiny_config
from tests.stand_ins import gpu
from trainer.brain.export import to_onnx
from trainer.brain.rotations import constant
from trainer.devices import placement_on, replayed
from trainer.evaluation.brain_file import BrainFile
from trainer.tasks.dice import Dice
from trainer.training.learner import Learner
from trainer.training.run import train

ELSEWHERE = gpu.DEVICE
SMALL = ("hyperparameters.buffer_size=32", "hyperparameters.batch_size=32", "time_horizon=4")


def test_a_whole_brain_runs_elsewhere_and_its_skill_still_exports():
    skill = shipped("backflip").skill.with_settings()
    with placement_on(ELSEWHERE):
        brain = skill.make_brain([8])
        targets, memory = brain(*skill.perception.blank_inputs(3))
    assert targets.is_meta and memory.is_meta and targets.shape == (3, brain.target_size)
    with pytest.raises(RuntimeError, match="device"):
        brain(*(each.to(ELSEWHERE) for each in skill.perception.blank_inputs(3)))
    assert to_onnx(skill.make_brain([8]), {})


def test_a_constant_is_copied_once_and_cannot_be_changed():
    table = constant(range(100))
    with placement_on(ELSEWHERE):
        assert table.contiguous() is table.contiguous()
        assert constant([1, 2]).contiguous() is constant([1, 2]).contiguous()
        assert constant([1, 2]).contiguous() is not constant([1, 3]).contiguous()
        with pytest.raises(RuntimeError, match="is a constant here"):
            table += 1.0
        with pytest.raises(RuntimeError, match="is a constant here"):
            table[0] = 1.0


def test_dice_keep_their_state_on_the_cpu_and_move_it_on():
    dice = Dice(0)
    before = dice.generator.get_state()
    with placement_on(ELSEWHERE):
        assert dice.normal(1.0, 5).is_meta
    assert not torch.equal(dice.generator.get_state(), before)


def test_other_threads_and_the_cpu_are_left_alone():
    with placement_on(ELSEWHERE), ThreadPoolExecutor(1) as thread:
        made = thread.submit(torch.zeros, 1).result()
    assert made.is_cpu
    with placement_on(torch.device("cpu")):
        assert replayed(torch.sin) is torch.sin


@pytest.fixture
def pretend_gpu(monkeypatch):
    """`--engine warp` is then the embedded engine, on a device that is not the CPU."""
    monkeypatch.setitem(ENGINES, "warp", gpu.EngineThere)
    monkeypatch.setattr("trainer.devices._HAS_GRAPHS", ELSEWHERE.type)
    monkeypatch.setattr("trainer.learning.ppo.has_fast_bfloat16", lambda: False)
    monkeypatch.setattr(torch.cuda, "CUDAGraph", gpu.Graph)
    monkeypatch.setattr(torch.cuda, "graph", gpu.Graph.capture)
    monkeypatch.setattr(torch._C, "DisableTorchFunction", contextlib.nullcontext)
    return gpu.Rules()


@pytest.mark.parametrize("recipe", ["walk", "backflip"])
def test_graphs_learn_just_what_plain_calls_do(recipe, pretend_gpu, monkeypatch, tmp_path):
    (behavior,) = tiny_config(tmp_path, *SMALL, recipe=recipe).behaviors.values()
    skill, learned = shipped(recipe).skill, []
    for has_graphs in (ELSEWHERE.type, "none"):
        monkeypatch.setattr("trainer.devices._HAS_GRAPHS", has_graphs)
        before = gpu.Graph.replays
        with pretend_gpu:
            learner = Learner(skill, behavior, 0, "warp")
            figures = [learner.improve() for _ in range(2)]
        assert (gpu.Graph.replays > before) == (has_graphs != "none")
        assert all(gpu.is_there(each.values) for each in learner.ppo.optimisers.values())
        learned.append([figures, [each.values for each in learner.ppo.optimisers.values()]])
    torch.testing.assert_close(*learned, atol=1e-3, rtol=1e-3)


def test_a_run_elsewhere_is_examined_exported_and_resumed_anywhere(
    pretend_gpu, monkeypatch, tmp_path
):
    monkeypatch.setattr("trainer.training.pretraining._RECORDED_SAMPLES", 32)
    settings = (*SMALL, "pretrain={steps: 2}", "episode_seconds=0.5", "rewards.style=0.2")
    for steps, engine in ((64, "warp"), (96, "warp"), (128, "mujoco")):
        config = tiny_config(
            tmp_path, *settings, f"max_steps={steps}", engine=engine, resume=steps > 64
        )
        with pretend_gpu if engine == "warp" else contextlib.nullcontext():
            assert train(config, last_exam=False, report=False)["samples"] == steps
        brain = BrainFile(config.checkpoint_settings.run_path / "Balancer.onnx")
        assert brain.skill.settings.engine == engine or steps == 96
