"""The real Ray: a private one, and then one cluster of two nodes. All of it stays on loopback."""

import ipaddress
import os
import secrets
import signal
import socket
import tempfile
import time
from pathlib import Path

import psutil
import pytest

from animation.errors import InputError
from tests.made_skills import TINY, skill, tiny_config
from trainer.bundled import CONFIGS
from trainer.cluster import connection, crew
from trainer.cluster.connection import (
    LOOPBACK,
    SYSTEM_CONFIG,
    connected,
    keeping_to_itself,
    node_options,
)
from trainer.cluster.gathering import spread_out
from trainer.cluster.request import Workers
from trainer.evaluation.scoring import score_brain
from trainer.sweeping.sweep import run_sweep
from trainer.training.learner import Learner
from trainer.training.saving import Record

GIVE_UP_S = 600.0


@pytest.fixture(scope="module", autouse=True)
def own_token_and_folder():
    # Not pytest's folder, whose path is too long for a socket's.
    with pytest.MonkeyPatch.context() as patch, tempfile.TemporaryDirectory() as folder:
        patch.setenv("RAY_AUTH_TOKEN", secrets.token_hex())
        patch.setenv("RAY_TMPDIR", folder)
        patch.setattr(crew, "START_S", GIVE_UP_S)
        patch.setattr(crew, "_LEAST_PATIENCE_S", GIVE_UP_S)
        yield Path(folder)


@pytest.fixture(scope="module")
def nodes():
    """Each has one core."""
    handler = signal.getsignal(signal.SIGTERM)
    with keeping_to_itself():
        from ray.cluster_utils import Cluster

        head = node_options() | {"_system_config": dict(SYSTEM_CONFIG)}
        cluster = Cluster(initialize_head=True, head_node_args=head)
        try:
            cluster.add_node(**node_options())
            yield cluster
        finally:
            cluster.shutdown()
            signal.signal(signal.SIGTERM, handler)


def answer_of(cluster, remote):
    deadline = time.monotonic() + GIVE_UP_S
    while (answer := remote.answer()) is None and time.monotonic() < deadline:
        cluster.wait([remote], 1.0)
    return answer


def is_loopback(text):
    address = ipaddress.ip_address(text)
    return (getattr(address, "ipv4_mapped", None) or address).is_loopback


def test_a_private_ray_keeps_to_loopback_and_leaves_nothing(own_token_and_folder):
    me, handler = psutil.Process(), signal.getsignal(signal.SIGTERM)
    others, earlier = set(me.children(recursive=True)), set(me.net_connections())
    with connected(Workers(1)) as cluster:
        assert answer_of(cluster, cluster.host(dict)) == socket.gethostname()
        started = set(me.children(recursive=True)) - others
        links = {link for each in (me, *started) for link in each.net_connections()} - earlier
        scripts = {Path(word).name for each in started for word in each.cmdline()[:3]}
    assert sum(link.status == psutil.CONN_LISTEN for link in links) >= 3
    assert all(is_loopback(end.ip) for link in links for end in (link.laddr, link.raddr) if end)
    # The dashboard's process is the one that asks the clouds' metadata addresses.
    assert "raylet" in scripts and "dashboard.py" not in scripts
    _, alive = psutil.wait_procs(started, 10.0)
    assert all(each.status() == psutil.STATUS_ZOMBIE for each in alive)
    assert not list(own_token_and_folder.glob("ray/session_2*"))
    assert signal.getsignal(signal.SIGTERM) == handler


def test_a_node_with_another_footwork_is_refused(nodes, monkeypatch):
    monkeypatch.setattr(connection, "edition", lambda: "Footwork 9")
    with (
        connected(Workers(1, nodes.address)) as cluster,
        pytest.raises(InputError, match=r"has Footwork 0.*this machine has Footwork 9"),
    ):
        answer_of(cluster, cluster.host(dict))


def test_a_port_that_is_not_a_clusters_is_refused(nodes):
    with socket.create_server((LOOPBACK, 0)) as silent, pytest.raises(InputError, match="No Ray"):
        connected(Workers(1, f"{LOOPBACK}:{silent.getsockname()[1]}")).__enter__()


def test_a_sweep_brings_its_runs_back_and_does_not_train_them_twice(nodes, tmp_path, capsys):
    def sweep():
        options = {"seeds": 2, "episodes": 2, "results_dir": str(tmp_path), "reports": False}
        workers = Workers(2, nodes.address)
        return run_sweep(CONFIGS / "balance.yaml", *TINY, workers=workers, **options)["cells"]

    cells = sweep()
    assert [(cell["error"], cell["summary"]["samples"]) for cell in cells] == [(None, 1024)] * 2
    assert cells[1]["scorecard"] == score_brain(cells[1]["brain"], 2) != cells[0]["scorecard"]
    assert list(cells[0]["run"].glob("*/*-1024.safetensors"))
    assert "max_steps is reached" in (cells[0]["run"] / "train.log").read_text()
    assert sweep() == cells and "0 of 2 runs to do" in capsys.readouterr().out


def test_a_killed_worker_and_a_lost_node_each_cost_one_batch(nodes):
    (behavior,) = tiny_config("unused").behaviors.values()
    learner, (second,) = Learner(skill(motion="stand"), behavior, 1), nodes.worker_nodes

    def samples():
        before = learner.steps
        learner.improve()
        return learner.steps - before

    def workers_of(node):
        raylet = psutil.Process(node.all_processes["raylet"][0].process.pid)
        return [each for each in raylet.children() if "ray::Host" in " ".join(each.cmdline())]

    with spread_out(learner, Record(), Workers(2, nodes.address)) as gatherer:
        assert samples() == 256
        (victim,), (survivor,) = workers_of(second), workers_of(nodes.head_node)
        os.kill(victim.pid, getattr(signal, "SIGKILL", signal.SIGTERM))
        assert [samples(), samples()] == [128, 256]
        gatherer.crew.await_start()
        assert samples() == 256 and workers_of(second) not in ([], [victim])
        nodes.remove_node(second, allow_graceful=False)
        lost = [256 - samples() for _ in range(4)]
        assert sum(lost) == 128 and len(gatherer.crew.present) == 1
    assert not psutil.wait_procs([survivor], GIVE_UP_S)[1]
