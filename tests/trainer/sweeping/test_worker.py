import subprocess
import sys

import psutil
import pytest

from env_bridge import cores
from tests.made_skills import TINY, tiny_config
from trainer.bundled import CONFIGS
from trainer.evaluation import scoring
from trainer.runs.checkpoints import Checkpoint, CheckpointStore
from trainer.runs.locating import find_brain, find_run
from trainer.sweeping import processes
from trainer.sweeping.ledger import Scoring
from trainer.sweeping.sweep import run_sweep
from trainer.sweeping.worker import Job, work
from trainer.training import run

WATCHER = """
import pathlib, signal, sys
from trainer.sweeping.worker import watch
signal.signal(signal.SIGTERM, lambda *_: sys.exit(7))
print(flush=True)
watch(int(sys.argv[1]), pathlib.Path(sys.argv[2]))
"""


def test_a_cell_is_an_ordinary_run_scored_as_eval_scores_it(tmp_path):
    options = {"seeds": 1, "episodes": 2, "push_newtons": 30.0, "results_dir": str(tmp_path)}
    result = run_sweep(CONFIGS / "balance.yaml", *TINY, vary=["strength=1.5"], jobs=64, **options)
    (cell,) = result["cells"]
    assert (cell["error"], cell["cores"], cell["summary"]["samples"]) == (None, 1, 1024)
    assert find_brain(str(find_run(f"ppo/{cell['name']}", tmp_path))) == cell["brain"]
    assert cell["scorecard"] == scoring.score_brain(cell["brain"], 2, push_newtons=30.0)
    assert cell["scorecard"]["strength"] == 1.5


@pytest.mark.parametrize(("cloning", "minutes"), [(False, 0.5), (True, 2.0)])
def test_a_half_done_run_gets_the_time_left_unless_it_was_still_cloning(
    tmp_path, monkeypatch, cloning, minutes
):
    config = tiny_config(tmp_path)
    (name,) = config.behaviors
    record = {"wall_seconds": 90.0, "cloning_was_cut_short": cloning}
    folder = config.checkpoint_settings.run_path / name
    CheckpointStore(folder, name).save(Checkpoint(5, {}, {"record": record}))
    given = []
    stopped = {"ended_by": "interrupted"}
    monkeypatch.setattr(run, "train", lambda *job, **_: given.extend(job) or stopped)
    assert work(Job(config, 2.0, True, Scoring()), 0.0) == {}
    assert (given[1], given[0].checkpoint_settings.force) == (minutes, False)


@pytest.mark.parametrize(("loses", "status"), [("lease", 7), ("parent", 1)])
def test_a_worker_saves_when_asked_and_does_not_outlive_the_sweep(tmp_path, loses, status):
    (lease := tmp_path / "lease").touch()
    with subprocess.Popen([sys.executable, "-c", "input()"], stdin=subprocess.PIPE) as parent:
        command = [sys.executable, "-c", WATCHER, str(parent.pid), str(lease)]
        with subprocess.Popen(command, stdout=subprocess.PIPE) as worker:
            worker.stdout.readline()
            lease.unlink() if loses == "lease" else parent.kill()
            try:
                assert worker.wait(30) == status
            finally:
                worker.kill()
                parent.kill()


@pytest.mark.parametrize(
    ("program", "error"), [("1 / 0", "ZeroDivisionError"), ("import os; os._exit(9)", "status 9")]
)
def test_a_crash_is_told_in_a_line(tmp_path, monkeypatch, program, error):
    monkeypatch.setattr(processes, "COMMAND", [sys.executable, "-c", program])
    config = tiny_config(tmp_path)
    config.checkpoint_settings.run_path.mkdir()
    process = processes.CellProcess(Job(config, None, True, Scoring()), [0], tmp_path)
    process._process.wait()
    assert error in process.outcome()["error"]
    process.close()


def test_cores_are_shared_equally_even_where_none_can_be_pinned(monkeypatch):
    monkeypatch.setattr(cores, "_kept_to", [])
    monkeypatch.delattr(psutil.Process, "cpu_affinity", raising=False)
    cores.keep_to([2, 3, 4, 6, 7])
    assert cores.usable_cores() == 5
    assert cores.share_out(2) == [[2, 3], [4, 6]]
    assert cores.share_out(9) == [[2], [3], [4], [6], [7]]
