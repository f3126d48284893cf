import errno
import io
import os
import sys
import time
from pathlib import Path
from types import SimpleNamespace

import pytest

from tests.failing_disk import FailingDisk
from trainer.runs import backlog
from trainer.runs.checkpoints import Checkpoint, CheckpointStore
from trainer.runs.interrupts import Interrupts


@pytest.fixture
def disk(monkeypatch, tmp_path):
    return FailingDisk(monkeypatch, tmp_path)


@pytest.fixture
def store(tmp_path):
    return CheckpointStore(tmp_path, "Walker", keep=5)


def backlog_of(store):
    own = backlog.Backlog()
    own.flushes = [store.flush]
    return own


@pytest.mark.parametrize("error", [errno.ENOSPC, errno.EROFS, errno.EACCES])
def test_the_best_and_the_newest_wait_for_the_disk(store, disk, tmp_path, capsys, error):
    own = backlog_of(store)
    for step in (1, 2, 3, 4):
        store.hold(Checkpoint(step, {}, {}), best=step <= 2)
        own.write()
        disk.error = error
    assert (store.best().step, store.latest().step) == (1, 1)
    (warning,) = capsys.readouterr().out.splitlines()
    assert "cannot save" in warning and "Walker-best.safetensors" in warning
    disk.error = None
    own.write()
    assert (store.best().step, store.latest().step) == (2, 4)
    assert {file.stem for file in tmp_path.iterdir()} == {"Walker-1", "Walker-4", "Walker-best"}


@pytest.mark.parametrize("gives_up", [False, True])
def test_at_a_terminal_the_end_waits_for_the_disk_or_ctrl_c(store, disk, monkeypatch, gives_up):
    def wait(_):
        waits.append(interrupts.requested)
        if len(waits) == 3:
            interrupts.requested, disk.error = gives_up, gives_up and disk.error

    waits, interrupts, disk.error = [], Interrupts(), errno.ENOSPC
    interrupts.requested = True  # the Ctrl+C that ended the training
    monkeypatch.setattr(backlog, "_is_attended", lambda: True)
    monkeypatch.setattr(time, "sleep", wait)
    store.hold(Checkpoint(9, {}, {}))
    if gives_up:
        with pytest.raises(OSError, match="No space"):
            backlog_of(store).finish(store.latest, interrupts)
    else:
        assert backlog_of(store).finish(store.latest, interrupts).step == 9
    assert waits == [False] * 3


def test_nobody_is_waited_for_at_a_null_device_that_says_it_is_a_terminal(monkeypatch):
    with Path(os.devnull).open("w") as null:
        as_on_windows = SimpleNamespace(isatty=lambda: True, fileno=null.fileno)
        monkeypatch.setattr(sys, "stdin", as_on_windows)
        monkeypatch.setattr(sys, "stdout", as_on_windows)
        assert not backlog._is_attended()
        monkeypatch.setattr(os, "get_terminal_size", lambda _: (80, 24))
        assert backlog._is_attended()


def test_a_log_that_is_full_for_a_while_loses_only_its_lines(monkeypatch):
    class Log(io.StringIO):
        def write(self, text):
            if "lost" in text:
                raise OSError(errno.ENOSPC, "full")
            return super().write(text)

    monkeypatch.setattr(sys, "stdout", log := Log())
    with backlog.printing_what_fits():
        print("lost", flush=True)
        print("kept", flush=True)
    assert log.getvalue().split() == ["kept"]


def test_a_program_with_no_console_may_still_print(monkeypatch):
    monkeypatch.setattr(sys, "stdout", None)
    with backlog.printing_what_fits():
        print("unseen", flush=True)
        assert sys.stdout is None
