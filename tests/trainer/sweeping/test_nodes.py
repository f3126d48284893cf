"""A sweep's runs on other machines, with stand-ins for the cluster and the node's process."""

import pickle
import shutil

import pytest
import torch

from animation.errors import InputError
from tests import made_splats
from tests.made_skills import shipped, tiny_config
from tests.stand_ins.cluster import StandInCluster
from trainer.bundled import EXPORTS
from trainer.runs.folder import check_run
from trainer.sweeping import nodes
from trainer.sweeping.ledger import Scoring
from trainer.sweeping.luggage import Luggage
from trainer.sweeping.mirroring import Changes, Watch
from trainer.sweeping.worker import Job
from trainer.training import run


class Counting:
    """Each time that it is looked at, it saves the next checkpoint in place of its last."""

    def __init__(self, job, cores, lease):
        (name,) = job.config.behaviors
        self._folder, self._lease = job.config.checkpoint_settings.run_path / name, lease
        self._folder.mkdir(exist_ok=True)
        self.began_at = self._step = max((int(f.name) for f in self._folder.iterdir()), default=0)

    def outcome(self):
        (self._folder / str(self._step)).unlink(missing_ok=True)
        self._step += 1
        (self._folder / str(self._step)).touch()
        if not self._lease.exists():
            return {}
        return {"began_at": self.began_at} if self._step == 5 else None

    def close(self):
        pass


@pytest.fixture
def cell(tmp_path, monkeypatch):
    monkeypatch.setattr(nodes, "CellProcess", Counting)
    monkeypatch.setattr(nodes, "_NEWS_INTERVAL_S", 0.0)
    monkeypatch.setattr(Luggage, "of", lambda config: None)
    config, cluster = tiny_config(tmp_path), StandInCluster()
    (lease := tmp_path / "lease").touch()
    cell = nodes.RemoteCell(Job(config, None, True, Scoring()), cluster, lease)
    cell.remotes, cell.lease, cell.config = cluster.remotes, lease, config
    cell.saved = lambda: [file.name for file in config.checkpoint_settings.run_path.glob("*/*")]
    cell.end = lambda: next(end for _ in range(99) if (end := cell.outcome()) is not None)
    while cell.saved() != ["2"]:
        assert cell.outcome() is None
    yield cell
    cell.close()


@pytest.mark.parametrize("fate", ["dead", "hung"])
def test_a_run_whose_node_is_lost_resumes_from_what_had_come_back(cell, monkeypatch, fate):
    monkeypatch.setattr(nodes, "_SILENCE_S", -1.0)
    cell.remotes[0].fate = fate
    assert (cell.end(), cell.saved()) == ({"began_at": 2}, ["5"])
    assert cell.remotes[0].has_ended


def test_a_run_that_loses_every_node_fails(cell):
    while (outcome := cell.outcome()) is None:
        cell.remotes[-1].fate = "dead"
    assert "lost 3 times" in outcome["error"]


def test_a_stopped_run_saves_and_its_folder_is_locked_meanwhile(cell):
    with pytest.raises(InputError, match="training right now"):
        check_run(cell.config)
    cell.lease.unlink()
    assert (cell.end(), cell.saved()) == ({}, ["3"])


def test_only_changes_travel_and_curves_go_first(tmp_path):
    (tmp_path / "B").mkdir()
    for name in ("B/B-1.safetensors", "B/events.out.tfevents.1", ".lock", "configuration.yaml"):
        (tmp_path / name).write_text("a")
    watch = Watch(tmp_path, "B")
    assert list(watch.changes().written) == ["B/events.out.tfevents.1", "B/B-1.safetensors"]
    assert watch.changes() == Changes()


@pytest.mark.parametrize("name", ["../x", "B/../../x", "..\\x", "{outside}"])
def test_nothing_is_written_outside_the_run(tmp_path, name):
    with pytest.raises(ValueError, match="outside"):
        Changes({name.format(outside=tmp_path / "x"): b""}).apply_to(tmp_path / "run")
    assert not list(tmp_path.iterdir())


def test_a_scene_and_a_first_brain_reach_a_node_that_has_neither(tmp_path):
    (home := tmp_path / "home").mkdir()
    splats = made_splats.splats_at(made_splats.y_down(made_splats.yard()))
    (home / "yard.ply").write_bytes(made_splats.ply(splats))
    first = shutil.copy(EXPORTS / "balance" / "brain.onnx", home)
    config = tiny_config(tmp_path, scene=str(home / "yard.ply"), initialize_from=first)
    luggage = pickle.loads(pickle.dumps(Luggage.of(config)))
    shutil.rmtree(home)
    loaded, (behavior,) = luggage.unpack(config, tmp_path / "node"), config.behaviors.values()
    assert (loaded.skill.scene.name, len(loaded.skill.scene.splats)) == ("yard", len(splats))
    assert behavior.skill.scene == loaded.skill.settings.scene
    sent = (tmp_path / behavior.init_path).read_bytes()
    assert sent == (EXPORTS / "balance" / "brain.onnx").read_bytes()


def test_a_coach_finds_its_player_on_a_node(tmp_path, monkeypatch):
    player = shutil.copy(EXPORTS / "dribble" / "brain.onnx", tmp_path / "mine.onnx")
    config = tiny_config(
        tmp_path, f"coach={{skills_from: '{player}'}}", recipe="basketball_heading"
    )
    luggage = Luggage.of(config)
    player.unlink()
    monkeypatch.setattr(run, "to_onnx", lambda *_: None)
    (behavior,), loaded = config.behaviors.values(), luggage.unpack(config, tmp_path / "node")
    coach = run._prepare(config, behavior, None, "mujoco", loaded)[0].brain
    weights = shipped("dribble").weights()
    assert torch.equal(coach.player.actor[0].weight, weights["actor.0.weight"])
