import errno
import os
from pathlib import Path

import pytest

from animation.files.atomic import write_atomically


def test_a_full_disk_leaves_the_old_file_and_nothing_else(tmp_path, monkeypatch):
    file = tmp_path / "new" / "brain.onnx"
    write_atomically(file, b"old")

    def full(descriptor):
        raise OSError(errno.ENOSPC, "No space left on device")

    monkeypatch.setattr(os, "fsync", full)
    with pytest.raises(OSError, match=r"brain\.onnx") as raised:
        write_atomically(file, b"new")
    assert raised.value.errno == errno.ENOSPC
    assert list(file.parent.iterdir()) == [file]
    assert file.read_bytes() == b"old"


def test_a_file_that_is_held_open_briefly_is_still_replaced(tmp_path, monkeypatch):
    replace, refusals = Path.replace, [PermissionError()] * 2

    def held_open(source, target):
        if refusals:
            raise refusals.pop()
        replace(source, target)

    (tmp_path / "file").write_bytes(b"old")
    monkeypatch.setattr(Path, "replace", held_open)
    write_atomically(tmp_path / "file", b"new")
    assert (tmp_path / "file").read_bytes() == b"new"
