"""Runs that are killed, run out of disk, or meet a rival, beside one that does not."""

import errno
import json
import shutil
import signal
from dataclasses import replace
from types import SimpleNamespace

import pytest
import torch

from animation.errors import InputError
from tests.failing_disk import FailingDisk
from tests.made_skills import skill, tiny_config
from trainer.runs.checkpoints import CheckpointStore
from trainer.runs.curves import read_curves
from trainer.runs.folder import open_run
from trainer.training import loop, news, pretraining, run
from trainer.training.learner import Learner

# Five updates. The checkpoint after the second falls between two points of the curves.
SETTINGS = (
    *("hyperparameters={buffer_size: 32, batch_size: 32}", "episode_seconds=0.5"),
    *("max_steps=224", "summary_freq=96", "checkpoint_interval=64", "exam_interval=160"),
    *("pretrain={steps: 4}", "env_settings.no_view=true"),
)


class KilledError(BaseException):
    pass


@pytest.fixture(scope="module", autouse=True)
def quickly():
    """Cloning records 64 samples, and the motions and the export are not made again and again."""
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(pretraining, "_RECORDED_SAMPLES", 64)
        patch.setattr(run, "to_onnx", lambda *_: b"")
        patch.setattr(run, "load_skill", lambda own, _: skill().with_settings(**dict(own)))
        yield


def train(results, *assignments, **flags):
    config = tiny_config(results, *SETTINGS, *assignments, **flags)
    return run.train(config, last_exam=False, report=False)


def store(results):
    return CheckpointStore(results / "ppo/Balancer", "Balancer")


@pytest.fixture(scope="module")
def unbroken(tmp_path_factory):
    train(results := tmp_path_factory.mktemp("unbroken"))
    return results


def assert_is_unbroken(results, unbroken):
    ours, theirs = (store(each).latest() for each in (results, unbroken))
    torch.testing.assert_close(ours.tensors, theirs.tensors, rtol=0, atol=0)
    ours, theirs = (read_curves(each / "ppo/Balancer") for each in (results, unbroken))
    assert list(theirs["Reward/balance"]) == [96, 192, 224]
    assert ours == theirs
    assert store(results).best().step == store(unbroken).best().step


def before(monkeypatch, owner, name, act):
    """`act` is given the call's arguments first."""
    call = getattr(owner, name)
    monkeypatch.setattr(owner, name, lambda *given, **named: act(*given) or call(*given, **named))


def test_kills_between_two_points_and_before_the_last_exam_change_nothing(unbroken, tmp_path):
    def kill_at(step):
        def kill(own, *_):
            if getattr(own, "_learner", own).steps == step:
                raise KilledError

        return kill

    for owner, name, step in ((Learner, "improve", 128), (loop.TrainingLoop, "_examine", 224)):
        with pytest.MonkeyPatch.context() as patch, pytest.raises(KilledError):
            before(patch, owner, name, kill_at(step))
            train(tmp_path, resume=step > 128)
    train(tmp_path, resume=True)
    assert_is_unbroken(tmp_path, unbroken)
    assert list(read_curves(tmp_path / "ppo/Balancer")["Exam/survival"]) == [160, 224]


def test_a_run_that_was_stopped_while_cloning_clones_again(unbroken, tmp_path):
    with pytest.MonkeyPatch.context() as patch:
        before(patch, loop, "pretrain", lambda *_: signal.raise_signal(signal.SIGINT))
        assert train(tmp_path)["ended_by"] == "interrupted"
    train(tmp_path, resume=True)
    assert_is_unbroken(tmp_path, unbroken)


def test_training_outlasts_a_full_disk_and_resumes_after_a_read_only_one(
    unbroken, tmp_path, capsys
):
    def mishaps(learner):
        disk.error = {64: errno.ENOSPC, 96: errno.ENOSPC, 192: errno.EROFS}.get(learner.steps)

    with pytest.MonkeyPatch.context() as patch, pytest.raises(OSError, match="Read-only"):
        disk = FailingDisk(patch, tmp_path)
        before(patch, Learner, "improve", mishaps)
        train(tmp_path)
    said = capsys.readouterr().out
    assert said.count("Warning: cannot save") == 2 and said.count("has caught up") == 1
    assert "No space left" in said and "Not all was saved" in said
    assert "max_steps is reached" not in said
    assert store(tmp_path).latest().step == 192
    train(tmp_path, resume=True)
    assert_is_unbroken(tmp_path, unbroken)


def test_no_rival_gets_in_between_reading_a_checkpoint_and_training_on(
    unbroken, tmp_path, monkeypatch
):
    def rival(*_):
        with open_run(tiny_config(tmp_path, force=True)):
            pass

    shutil.copytree(unbroken / "ppo", tmp_path / "ppo")
    before(monkeypatch, run, "stored_skill", rival)
    with pytest.raises(InputError, match="training right now"):
        train(tmp_path, resume=True)
    assert_is_unbroken(tmp_path, unbroken)


def test_steps_pass_32_bits(unbroken, tmp_path, capsys):
    shutil.copytree(unbroken / "ppo", tmp_path / "ppo")
    last, end = store(tmp_path).latest(), 2**32 + 32
    for name in ("brain/normaliser.count", "practice_episodes/clock", "policy_optimiser/steps"):
        last.tensors[name].fill_(2**31)
    store(tmp_path).save(replace(last, step=2**32 - 32), best=True)
    run.train(tiny_config(tmp_path, *SETTINGS, f"max_steps={end}", resume=True))

    now, folder = store(tmp_path).latest(), tmp_path / "ppo"
    assert now.step == end and store(tmp_path).files()[-1].stem == f"Balancer-{end}"
    assert now.tensors["brain/normaliser.count"].unique().tolist() == [2**31 + 64]
    assert now.tensors["practice_episodes/clock"] == 2**31 + 16
    assert now.tensors["policy_optimiser/steps"] >= 2**31
    summary = json.loads((folder / "summary.json").read_text())
    assert summary["samples"] == end and summary["exam"]["survival"] == 1.0
    assert max(read_curves(folder / "Balancer")["Reward/balance"]) == end
    assert f"{end:,}" in capsys.readouterr().out
    assert f"{end:,}" in (folder / "report.html").read_text("utf-8")


def test_the_live_views_points_stay_few_and_keep_their_means():
    learner = SimpleNamespace(
        skill=skill(),
        behavior=tiny_config("results").behaviors["Balancer"],
        brain=torch.nn.Identity(),
        steps=2**31,
    )
    told = news.News(learner)
    for update in range(1, 3001):
        learner.steps = 2**31 + update
        told.publish(
            {"Reward/pose": update / 3000} | ({"Exam/survival": 0.5} if update == 9 else {})
        )
    assert 100 <= len(told.points) <= 400 and told.points[-1] == (2**31 + 3000, {"Reward/pose": 1})
    for step, figures in told.points:
        assert figures["Reward/pose"] == pytest.approx((step - 2**31) / 3000, abs=0.01)
    assert told.points[0][1]["Exam/survival"] == 0.5
