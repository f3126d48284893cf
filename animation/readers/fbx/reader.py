"""Reads FBX in a process of its own, so that a native crash or hang is only an error."""

import importlib.util
import json
import os
import signal
import subprocess
import sys
import tempfile
import time
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import psutil

from animation.errors import InputError
from animation.readers.fbx.parcel import unpack
from animation.readers.limits import FBX_SECONDS, FBX_SECONDS_PER_MB, MAX_FBX_MEMORY_BYTES
from animation.readers.model import SourceModel
from animation.readers.source import SourceClip

# With -P, Python files in the working folder cannot stand in for modules.
_WORKER = (sys.executable, "-P", "-m", "animation.readers.fbx.worker")
_POLL_S = 0.05
_WAY_OUT = "Export it again, as FBX or as glTF."


def read_fbx_clip(path: Path, take: str | None, ball: str | None = None) -> SourceClip:
    return _ask_worker(path, {"wanted": "clip", "take": take, "ball": ball})


def read_fbx_takes(path: Path, takes: Sequence[str]) -> Sequence[SourceClip]:
    return _ask_worker(path, {"wanted": "takes", "takes": list(takes)})


def read_fbx_model(path: Path) -> SourceModel:
    return _ask_worker(path, {"wanted": "model"})


def _ask_worker(path: Path, request: dict[str, Any]) -> Any:
    if importlib.util.find_spec("ufbx") is None:
        raise InputError(
            f"{path} needs the package ufbx, which is not installed, and on Windows needs Python "
            "3.13 or older. Run 'pip install ufbx==0.0.5', or export the file as glTF."
        )
    packages = [str(Path(__file__).parents[3]), os.environ.get("PYTHONPATH", "")]
    with tempfile.TemporaryDirectory(prefix="footwork-", ignore_cleanup_errors=True) as name:
        folder = Path(name)
        (folder / "request.json").write_text(json.dumps(request | {"path": str(path)}))
        with (folder / "log.txt").open("wb") as log:
            worker = subprocess.Popen(
                [*_WORKER, name],
                stdin=subprocess.DEVNULL,
                stdout=log,
                stderr=log,
                env=os.environ | {"PYTHONPATH": os.pathsep.join(filter(None, packages))},
            )
        try:
            status = _watch(path, worker)
        finally:
            worker.kill()
            worker.wait()
        if status:
            printed = (folder / "log.txt").read_text(encoding="utf-8", errors="replace")
            raise InputError(
                f"{path} made the FBX parser crash ({_cause(status, printed)}), so it is "
                f"probably damaged. {_WAY_OUT}"
            )
        result = unpack(folder)
    if isinstance(result, str):
        raise InputError(result)
    return result


def _watch(path: Path, worker: subprocess.Popen) -> int:
    """The worker's exit status, if it keeps within its time and memory."""
    allowed_s = FBX_SECONDS + FBX_SECONDS_PER_MB * path.stat().st_size / 1e6
    deadline = time.monotonic() + allowed_s
    while True:
        try:
            return worker.wait(_POLL_S)
        except subprocess.TimeoutExpired:
            pass
        if time.monotonic() > deadline:
            excess, or_else = f"{allowed_s:.0f} s", " If the computer was very busy, try again."
        elif _memory_bytes(worker) > MAX_FBX_MEMORY_BYTES:
            excess, or_else = f"{MAX_FBX_MEMORY_BYTES / 2**30:.3g} GB of memory", ""
        else:
            continue
        raise InputError(
            f"{path} takes more than {excess} to read, so it is damaged or too large. "
            f"{_WAY_OUT}{or_else}"
        )


def _memory_bytes(worker: subprocess.Popen) -> int:
    # In a virtual environment on Windows, python.exe is a launcher with the real one as its child.
    try:
        process = psutil.Process(worker.pid)
        return sum(each.memory_info().rss for each in [process, *process.children()])
    except psutil.Error:
        return 0


def _cause(status: int, printed: str) -> str:
    if status < 0:
        return signal.strsignal(-status) or f"signal {-status}"
    return (printed.strip().splitlines() or [f"exit status {status:#x}"])[-1][:200]
