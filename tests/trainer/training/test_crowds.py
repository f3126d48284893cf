"""Two crowds that take turns give what one after the other would."""

import threading

import pytest
import torch

from tests.made_skills import acrobat, skill, tiny_config, tiny_run
from trainer.runs.checkpoints import CheckpointStore
from trainer.threads import SecondThread
from trainer.training.learner import Learner
from trainer.training.run import train

TWO = "hyperparameters.crowds=2"


@pytest.fixture(autouse=True)
def two_cores(monkeypatch):
    monkeypatch.setattr("trainer.training.crowds.usable_cores", lambda: 2)


def learner_of(own, tmp_path, *assignments):
    (behavior,) = tiny_config(tmp_path, TWO, *assignments).behaviors.values()
    return Learner(own, behavior, 3)


def test_a_resumed_run_on_two_cores_is_the_unbroken_one_on_one(tmp_path, monkeypatch):
    tiny_run(tmp_path / "a", TWO, "max_steps=512")
    summary, resumed = tiny_run(tmp_path / "a", TWO, resume=True)
    monkeypatch.setattr("trainer.training.crowds.usable_cores", lambda: 1)
    _, unbroken = tiny_run(tmp_path / "b", TWO)
    name = summary["brain"].removesuffix(".onnx")
    ours, theirs = (CheckpointStore(run / name, name).latest() for run in (resumed, unbroken))
    assert ours.step == 1024 and ours.group("second_practice_engine")
    torch.testing.assert_close(ours.tensors, theirs.tensors, rtol=0, atol=0, equal_nan=True)
    assert summary["engine_samples_per_second"] > summary["samples_per_second"]


def test_a_run_resumes_with_another_number_of_crowds(tmp_path):
    for crowds, steps in ((1, 256), (2, 512), (1, 768)):
        settings = f"hyperparameters.crowds={crowds}", f"max_steps={steps}"
        config = tiny_config(tmp_path, *settings, resume=steps > 256)
        assert train(config, last_exam=False, report=False)["samples"] == steps


def test_an_odd_number_of_characters_all_practise_and_no_two_alike(tmp_path):
    learner = learner_of(skill(), tmp_path, "hyperparameters.buffer_size=136")
    assert [crowd.world.engine.count for crowd in learner.crowds] == [9, 8]
    rollout = learner.gatherer.gather(8, learner.generator)
    assert rollout.actions.shape[:2] == (8, 17) and rollout.moments.count == 136
    assert len(rollout.inputs[0].unique(dim=0)) == len(rollout.actions[0].unique(dim=0)) == 17


def test_the_second_crowd_follows_the_firsts_objective_and_adds_to_its_counters(tmp_path):
    learner = learner_of(acrobat(), tmp_path)
    first, second = learner.crowds
    first.world.task.objective, second.blow_ups = object(), 5
    for crowd in learner.crowds:
        crowd._state["failures_per_s"] = torch.tensor(0.0)
    learner.gatherer.gather(1, learner.generator)
    assert second.world.task.objective is first.world.task.objective
    assert (first.blow_ups, second.blow_ups) == (5, 0)
    assert float(first.randomised) == pytest.approx(32 / 600_000)


def test_a_run_with_a_discriminator_keeps_to_one_crowd(tmp_path):
    styled = skill().with_settings(rewards=skill().settings.rewards.model_copy(update={"style": 1}))
    learner = learner_of(styled, tmp_path)
    assert [crowd.world.engine.count for crowd in learner.crowds] == [32]


@pytest.mark.parametrize("failing", [0, 1])
def test_a_fault_in_either_crowd_is_raised_and_holds_nothing_up(tmp_path, failing):
    learner = learner_of(skill(), tmp_path)
    learner.crowds[failing].world.engine.step = lambda *_: 1 / 0
    with pytest.raises(ZeroDivisionError):
        learner.improve()


def test_the_second_thread_is_always_the_same_one():
    second = SecondThread()
    pairs = {second.both(threading.current_thread, threading.current_thread) for _ in range(5)}
    ((here, there),) = pairs
    assert here is threading.current_thread() and there is not here
