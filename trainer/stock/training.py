"""`--stock`: a run of the real ML-Agents."""

import contextlib
import math
import os
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import psutil
from ruamel.yaml import YAML

from animation.errors import InputError
from animation.files.tree import Tree
from env_bridge.link.link import UNITY_EDITOR_PORT
from env_bridge.link.player import find_executable
from env_bridge.link.transport import listen_on_loopbacks
from trainer.config.stock import check_for_stock
from trainer.runs.folder import Reservation, check_run
from trainer.runs.interrupts import Interrupts
from trainer.stock.environment import stock_python, stock_variables

LAUNCHER = Path(__file__).with_name("launcher.py")
_POLL_S = 0.1


def train_with_stock(tree: Tree, minutes: float | None = None) -> dict[str, Any]:
    """`tree` is from `merged_tree`. A skill is served to ML-Agents from this process."""
    config, data = check_for_stock(tree)
    check_run(config)
    if not (python := stock_python()):
        raise InputError("The real ML-Agents is not installed yet. Run 'footwork setup-stock'.")
    settings, ragdolls = config.env_settings, None
    if config.has_skill:
        from trainer.serving.ragdolls import Ragdolls

        ragdolls = Ragdolls.from_config(tree)
    port = settings.base_port if ragdolls or settings.env_path else UNITY_EDITOR_PORT
    if settings.env_path:
        find_executable(settings.env_path)
    for worker in range(settings.num_envs):
        for listener in listen_on_loopbacks(port + worker):
            listener.close()

    stop_at = math.inf if minutes is None else time.monotonic() + 60.0 * minutes
    with (
        _held(Reservation(config)),
        Interrupts() as interrupts,
        _launched(python, data, port) as (process, lease),
    ):

        def has_ended() -> bool:
            if interrupts.requested or time.monotonic() >= stop_at:
                lease.unlink(missing_ok=True)
            return process.poll() is not None

        if ragdolls:
            from trainer.serving.serve import serve

            serve(ragdolls, port, has_ended)
        while not has_ended():
            time.sleep(_POLL_S)
        was_stopped = not lease.exists()
    if process.returncode and not was_stopped:
        raise ChildProcessError("ML-Agents failed; its messages above say why")
    run = config.checkpoint_settings.run_path
    return {"trainer": "stock", "run": run, "models": sorted(run.glob("*.onnx"))}


@contextlib.contextmanager
def _held(reservation: Reservation) -> Iterator[None]:
    """ML-Agents has no lock of its own."""
    with reservation:
        reservation.hold()
        yield


@contextlib.contextmanager
def _launched(
    python: Path, data: dict[str, Any], port: int
) -> Iterator[tuple["subprocess.Popen[bytes]", Path]]:
    """The process, and a file whose deletion makes it save and stop."""
    with tempfile.TemporaryDirectory(prefix="footwork-") as folder:
        file, lease = Path(folder, "config.yaml"), Path(folder, "lease")
        yaml = YAML(typ="safe", pure=True)
        # ML-Agents reads YAML 1.1, in the system's code page.
        yaml.version, yaml.allow_unicode = (1, 1), False
        yaml.dump(data, file)
        lease.touch()
        told = {"FOOTWORK_STOCK_PORT": str(port), "FOOTWORK_STOCK_LEASE": str(lease)}
        sys.stdout.flush()
        process = subprocess.Popen(
            [
                str(python),
                "-I",
                "-u",
                "-Wignore:pkg_resources is deprecated",
                str(LAUNCHER),
                str(file),
            ],
            env=stock_variables() | told,
            stdin=subprocess.DEVNULL,
            stdout=2 if sys.stdout is sys.stderr else None,  # as under --json
            start_new_session=os.name != "nt",
            creationflags=getattr(subprocess, "CREATE_NEW_PROCESS_GROUP", 0),
        )
        try:
            yield process, lease
        finally:
            if process.poll() is None:
                with contextlib.suppress(psutil.Error):
                    for child in psutil.Process(process.pid).children(recursive=True):
                        child.kill()
                process.kill()
                process.wait()
