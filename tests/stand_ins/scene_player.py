"""Wraps scene_editor.py, or another script, as a program that `--env` can launch."""

import os
import shlex
from pathlib import Path

SCRIPT = Path(__file__).with_name("scene_editor.py")
CONFIG = Path(__file__).with_name("scenes.yaml")


def build_player(folder: Path, stock_python: Path, script: Path = SCRIPT) -> Path:
    folder.mkdir(parents=True, exist_ok=True)
    if os.name == "nt":
        player, text = folder / "scene.bat", f'@"{stock_python}" "{script}" %*\n'
    else:
        command = shlex.join([str(stock_python), str(script)])
        player, text = folder / "scene.x86_64", f'#!/bin/sh\nexec {command} "$@"\n'
    player.write_text(text)
    player.chmod(0o755)
    return player
