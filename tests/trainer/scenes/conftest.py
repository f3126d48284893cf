import contextlib
import json
import socket
import subprocess
import threading
from pathlib import Path

import pytest

from tests.stand_ins.scene_player import SCRIPT
from trainer.cli.main import learn


def _free_port(count=2):
    """The first of `count` in a row."""
    while True:
        with contextlib.ExitStack() as stack, contextlib.suppress(OSError, OverflowError):
            first = stack.enter_context(socket.create_server(("127.0.0.1", 0))).getsockname()[1]
            for port in range(first + 1, first + count):
                stack.enter_context(socket.create_server(("127.0.0.1", port)))
            return first


class Studio:
    """A designer's folder, with a trainer and a stand-in editor."""

    def __init__(self, stock_python, capsys):
        self.stock_python, self._capsys = stock_python, capsys
        self.run, self.output = Path("results/ppo"), ""

    def train(self, config, *flags, plays=()):
        """Presses Play once for each of `plays`, the editor's arguments. Returns the status."""
        port, editors, is_over = str(_free_port()), [], threading.Event()

        def play():
            for arguments in plays:
                if not is_over.is_set():
                    command = [
                        self.stock_python,
                        SCRIPT,
                        "--mlagents-port",
                        port,
                        *arguments.split(),
                    ]
                    editors.append(subprocess.Popen([*command, "-logFile", "editor.log"]))
                    editors[-1].wait()

        if isinstance(config, str):
            Path("scene.yaml").write_text(config)
            config = "scene.yaml"
        settings = ["--editor-port", port, "--base-port", port, "--seed", "1", "--minutes", "5"]
        designer = threading.Thread(target=play)
        designer.start()
        try:
            return learn([*([str(config)] if config else []), *settings, *map(str, flags)])
        finally:
            is_over.set()
            for editor in editors:
                editor.kill()
            designer.join()
            self.output = "".join(self._capsys.readouterr())

    def summary(self):
        return json.loads((self.run / "summary.json").read_text())

    def heard(self, key, log="editor.log"):
        entries = map(json.loads, Path(log).read_text().splitlines())
        return [entry for entry in entries if key in entry]


@pytest.fixture
def studio(stock_python, tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    return Studio(stock_python, capsys)
