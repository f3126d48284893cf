"""Spread rollouts, over a stand-in for the cluster. test_on_ray.py has the real one."""

import functools
import importlib.util
import pickle
import socket
import sys

import pytest
import torch

from animation.errors import InputError
from env_bridge import cores
from env_bridge.engine import EngineLostError
from env_bridge.splats.options import SceneSource
from tests import made_splats
from tests.made_skills import skill, tiny_config
from tests.stand_ins.cluster import StandInCluster
from trainer.bundled import CONFIGS
from trainer.cli.main import main
from trainer.cluster import crew, gathering
from trainer.cluster.edition import edition
from trainer.cluster.packing import PackedSkill
from trainer.cluster.request import Workers
from trainer.config.skill import Randomisation
from trainer.config.skill_responses import Response
from trainer.learning import ppo
from trainer.tasks.imitate import Imitate
from trainer.tasks.responses import Channel, Objective
from trainer.tasks.storing import as_stored
from trainer.training.learner import Learner
from trainer.training.run import train
from trainer.training.saving import Record


@pytest.fixture
def cluster(monkeypatch):
    cluster = StandInCluster()
    monkeypatch.setattr(gathering, "connected", cluster.connected)
    monkeypatch.setattr(crew, "time", cluster)
    monkeypatch.setattr(cores, "_kept_to", [])
    return cluster


@functools.cache
def stander():
    return as_stored(skill(motion="stand"))


def spread(cluster, own=None, workers=2):
    """A learner of 32 characters, and its gatherer."""
    (behavior,) = tiny_config("unused").behaviors.values()
    learner = Learner(own or stander(), behavior, 1)
    learner.record, learner.said = Record(), []
    gatherer = gathering.SpreadGatherer(learner, learner.record, cluster, workers)
    gatherer.crew.say = learner.said.append
    gatherer.crew.await_start()
    learner.gatherer = gatherer
    return learner, functools.partial(gatherer.gather, 4, learner.generator)


def practices(cluster):
    return [remote.resident._learner.practice for remote in cluster.remotes]


@pytest.mark.parametrize(("here", "there"), [(False, False), (False, True), (True, False)])
def test_workers_act_by_the_learners_newest_weights_in_any_precision(
    cluster, monkeypatch, here, there
):
    precisions = iter([here])
    monkeypatch.setattr(ppo, "has_fast_bfloat16", lambda: next(precisions, there))
    learner, gather = spread(cluster, workers=3)
    for weights in learner.policy.parameters():
        weights.data += 0.05 * torch.randn(weights.shape, generator=learner.generator)
    learner.brain.normaliser.mean += 0.25
    rollout, size = gather(), len(learner.brain.normaliser.mean)
    assert rollout.actions.shape[:2] == (4, 32)
    assert (rollout.inputs.dtype, rollout.moments.count) == (learner.ppo.input_dtype, 128)
    inputs, actions = rollout.inputs[:-1, :, :size].flatten(0, 1), rollout.actions.flatten(0, 1)
    own = learner.policy.log_probability(learner.ppo.outputs(inputs), actions)
    assert (own - rollout.log_probabilities.flatten()).abs().mean() < (
        0.05 if here or there else 1e-4
    )
    drift = inputs.float().mean(dim=0) + 0.25 - rollout.moments.mean
    assert drift.abs().median() < 0.01
    # Shares of 11, 11 and 10, none a copy of another.
    assert not torch.equal(rollout.inputs[0, 0], rollout.inputs[0, 11])


@pytest.mark.parametrize(("fate", "cause"), [("dead", "was killed"), ("hung", "for 30 s")])
def test_a_lost_worker_costs_one_batch_and_is_replaced(cluster, fate, cause):
    learner, gather = spread(cluster)
    gather()
    cluster.remotes[1].fate, cluster.is_full = fate, True
    shapes = [gather().actions.shape[:2], gather().actions.shape[:2]]
    cluster.is_full = False
    assert [*shapes, gather().actions.shape[:2]] == [(4, 16), (8, 16), (4, 32)]
    assert [remote.has_ended for remote in cluster.remotes] == [False, True, False]
    assert cause in learner.said[0] and "has joined" in learner.said[1]


def test_with_no_worker_left_the_run_saves_and_gathers_at_home(cluster):
    learner, gather = spread(cluster)
    for remote in cluster.remotes:
        remote.fate, cluster.is_full = "dead", True
    with pytest.raises(EngineLostError, match="No worker is left"):
        learner.improve()
    assert learner.steps == 0
    assert gather().actions.shape[:2] == (4, 32)


def test_a_place_whose_workers_keep_dying_is_given_up(cluster):
    learner, gather = spread(cluster)
    for _ in range(5):
        cluster.remotes[-1].fate = "dead"
        gather()
    assert len(cluster.remotes) == 4 and "none replaces it" in learner.said[-1]


def test_a_stop_does_not_wait_for_a_hung_worker(cluster):
    learner, gather = spread(cluster)
    cluster.remotes[0].fate, began_s = "hung", cluster.now_s
    learner.gatherer.report_to(print, lambda: cluster.now_s > began_s + 1.0, float("inf"))
    with pytest.raises(EngineLostError):
        gather()
    assert cluster.now_s < began_s + 2.0


def test_a_cluster_with_no_room_is_refused(cluster):
    cluster.is_full = True
    with pytest.raises(InputError, match="No worker could be started"):
        spread(cluster)


def test_counters_and_the_ramp_are_those_of_all_workers(cluster):
    learner, gather = spread(cluster, stander().with_settings(randomisation=Randomisation()))
    learner.practice.world.pushes.state["share"] = torch.tensor(0.5)
    for practice, blow_ups in zip(practices(cluster), (2, 3), strict=True):
        practice.ramps, practice.blow_ups = True, blow_ups
        practice._state["failures_per_s"] = torch.tensor(0.0)
    gather()
    gather()
    assert float(learner.practice.randomised) == pytest.approx(0.5 + 256 / 600_000, abs=2e-6)
    assert learner.practice.blow_ups == 5
    assert learner.practice.world.engine_seconds > 0.0 and learner.record.cpu_seconds > 0.0


def test_one_discriminator_learns_from_all_workers_and_rewards_for_them(cluster):
    rewards = stander().settings.rewards.model_copy(update={"style": 0.5})
    learner, _ = spread(cluster, stander().with_settings(rewards=rewards), workers=1)
    own, (theirs,) = learner.practice.style.discriminator, practices(cluster)
    learner.gatherer.gather(28, learner.generator)
    assert own.kept > 0 and theirs.style.discriminator.kept == 0
    samples = own.replay[:8].clone()
    learner.gatherer.gather(1, learner.generator)
    assert torch.equal(own.reward(samples), theirs.style.discriminator.reward(samples))


def test_an_edited_objective_reaches_the_workers(cluster, monkeypatch):
    monkeypatch.setattr(Imitate, "channels", {"speed": Channel("How fast.", 1.0)})
    learner, _ = spread(cluster, workers=1)
    task = learner.practice.world.task
    task.objective = Objective(task.channels, {"speed": Response(target=1, scale=1, weight=7)})
    learner.gatherer.gather(1, learner.generator)
    assert practices(cluster)[0].world.task.objective.weight.max() == 7.0


def test_a_captured_ground_travels_without_its_file(tmp_path):
    points = made_splats.y_down(made_splats.yard(lawn=lambda x, y: 0.02 * (x > 0)))
    (file := tmp_path / "yard.ply").write_bytes(made_splats.ply(made_splats.splats_at(points)))
    own = stander().with_settings(scene=SceneSource(file=str(file), collision="heightfield"))
    sent = pickle.dumps(PackedSkill.for_practice(own))
    file.unlink()
    scene = pickle.loads(sent).unpacked().scene
    assert (scene.field.heights_m == own.scene.field.heights_m).all() and len(scene.splats) == 1


def test_a_seed_fixes_what_workers_gather(cluster):
    first, second = (spread(cluster)[1]() for _ in range(2))
    assert torch.equal(first.inputs, second.inputs)


def test_a_run_with_workers_resumes_without(cluster, tmp_path):
    for steps, workers in ((256, Workers(2)), (512, None)):
        config = tiny_config(tmp_path, f"max_steps={steps}", no_view=True, resume=not workers)
        assert train(config, last_exam=False, report=False, workers=workers)["samples"] == steps
    assert [(len(each.asked), each.has_ended) for each in cluster.remotes] == [(1, True)] * 2


def test_each_worker_needs_a_character(cluster):
    learner, _ = spread(cluster, workers=1)
    with pytest.raises(InputError, match="32 characters, too few"):
        gathering.spread_out(learner, Record(), Workers(33)).__enter__()


@pytest.mark.parametrize(
    ("words", "message"),
    [
        ("train {balance} --workers 2 --engine warp", "on one GPU"),
        ("sweep {balance} --workers 2 --engine warp", "on one GPU"),
        ("train {balance} --workers 2 --engine unity", "cannot share unity"),
        ("train --workers 2", "ML-Agents scene"),
        ("train --workers 2 --stock", "--stock cannot"),
        ("train {balance} --workers 0", "from 1 to"),
        ("train {balance} --ray-address ray://127.0.0.1:10001", "HOST:PORT"),
        ("train {balance} --ray-address 127.0.0.1:65536", "HOST:PORT"),
        ("sweep {balance} --ray-address=", "HOST:PORT"),
        ("sweep {balance} --ray-address 127.0.0.1:{closed}", "Nothing answers"),
        ("sweep {balance} --workers 2 --jobs 2", "Leave out --jobs"),
    ],
)
def test_what_cannot_be_spread_is_refused_and_leaves_nothing(
    tmp_path, monkeypatch, capsys, words, message
):
    monkeypatch.chdir(tmp_path)
    with socket.socket() as closed:
        closed.bind(("127.0.0.1", 0))
        blanks = {"balance": CONFIGS / "balance.yaml", "closed": closed.getsockname()[1]}
        assert main([word.format(**blanks) for word in words.split()]) == 2
    assert message in capsys.readouterr().err
    assert not list(tmp_path.glob("results/*"))


def test_without_ray_it_says_how_to_get_it(monkeypatch):
    monkeypatch.setitem(sys.modules, "ray", None)
    assert importlib.util.find_spec("ray") is None
    with pytest.raises(InputError, match=r"pip install .*\[cluster\]"):
        Workers(2)


def test_an_edition_changes_with_the_code_and_not_with_line_endings(tmp_path):
    editions = []
    for name, code in (("a", b"x = 1\n"), ("b", b"x = 1\r\n"), ("c", b"x = 2\n")):
        (tmp_path / name / "trainer").mkdir(parents=True)
        (tmp_path / name / "trainer" / "__init__.py").write_bytes(code)
        editions.append(edition(tmp_path / name))
    assert editions[0] == editions[1] != editions[2]
