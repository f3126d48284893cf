"""The real `mlagents-learn`, kept on loopback: `python launcher.py CONFIG [FLAGS]`.

ML-Agents would listen on every network interface, for anyone. This file runs in its Python 3.10,
and imports nothing of Footwork.
"""

import _thread
import contextlib
import os
import signal
import threading
import time
from pathlib import Path
from typing import Any

import grpc
from mlagents_envs.environment import UnityEnvironment

_make_server = grpc.server


def _loopback_server(*given: Any, **named: Any) -> Any:
    server = _make_server(*given, **{**named, "options": [("grpc.so_reuseport", 0)]})
    add_port = server.add_insecure_port

    def add_loopback_ports(address: str) -> int:
        port = add_port(f"127.0.0.1:{address.rpartition(':')[2]}")
        with contextlib.suppress(RuntimeError):  # a machine without IPv6
            add_port(f"[::1]:{port}")
        return port

    server.add_insecure_port = add_loopback_ports
    return server


def _interrupt_once_deleted(file: Path) -> None:
    """Windows has no signal by which Footwork could ask this process to save and stop."""
    parent = os.getppid()
    while file.exists() and os.getppid() == parent:
        time.sleep(0.2)
    if os.name == "nt":
        _thread.interrupt_main()
    else:
        os.killpg(0, signal.SIGINT)


# At the top level, because the workers that listen import this file anew on Windows and macOS.
grpc.server = _loopback_server
if _port := os.environ.get("FOOTWORK_STOCK_PORT"):
    UnityEnvironment.DEFAULT_EDITOR_PORT = int(_port)

if __name__ == "__main__":
    from mlagents.trainers import learn

    if _lease := os.environ.get("FOOTWORK_STOCK_LEASE"):
        # Footwork has checked the run's folder, and made it to hold its lock.
        _check = learn.validate_existing_directories
        learn.validate_existing_directories = lambda run, resume, _, *rest: _check(
            run, resume, True, *rest
        )
        signal.signal(signal.SIGINT, signal.default_int_handler)  # a background job ignores it
        threading.Thread(target=_interrupt_once_deleted, args=[Path(_lease)], daemon=True).start()
    learn.main()
