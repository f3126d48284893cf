"""A Python module as a program that `--env` can launch, and a port for it."""

import os
import sys
from pathlib import Path

from env_bridge.link.transport import listen_on_loopbacks

ROOT = Path(__file__).resolve().parents[1]


def as_program(folder: Path, module: str) -> Path:
    if os.name == "nt":
        program = folder / "game.cmd"
        program.write_text(f'@set "PYTHONPATH={ROOT}"\n@"{sys.executable}" -m {module} %*\n')
    else:
        program = folder / "game"
        command = f'PYTHONPATH="{ROOT}" exec "{sys.executable}" -m {module} "$@"'
        program.write_text(f"#!/bin/sh\n{command}\n")
        program.chmod(0o755)
    return program


def free_port() -> int:
    listeners = listen_on_loopbacks(0)
    port = listeners[0].getsockname()[1]
    for listener in listeners:
        listener.close()
    return port
