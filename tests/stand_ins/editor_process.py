"""Opens the stand-in ragdoll editor in a process of its own, and presses its Play button."""

import json
import socket
import subprocess
import sys
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as listener:
        return listener.getsockname()[1]


def editor_command(stock_python):
    """To be run in `ROOT`."""
    return [sys.executable, "-m", "tests.stand_ins.ragdoll_editor", str(stock_python)]


class EditorProcess:
    def __init__(self, stock_python):
        self._stock_python = stock_python
        self._open()

    def __enter__(self):
        return self

    def __exit__(self, *exception):
        self._close()

    def play(self, engine, port, **fields):
        """Takes the fields of `ragdoll_editor.Play`. If it is in Play, this comes afterwards."""
        print(json.dumps({"engine": engine, "port": port, **fields}), file=self._process.stdin)
        self._process.stdin.flush()
        self._unreported += 1

    def unpause(self):
        print(file=self._process.stdin, flush=True)

    def report(self):
        """Waits until it leaves Play."""
        report = json.loads(self._process.stdout.readline())
        self._unreported -= 1
        return report

    def reopen_if_in_play(self):
        """For one that was killed, or left behind by a test that failed."""
        if self._unreported:
            self._close()
            self._open()

    def _open(self):
        pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "text": True}
        self._process = subprocess.Popen(editor_command(self._stock_python), cwd=ROOT, **pipes)
        self._unreported = 0

    def _close(self):
        self._process.kill()
        self._process.communicate()
