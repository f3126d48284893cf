"""A run's side of its live view: a listening socket, and a process of its own once a tab opens."""

import contextlib
import json
import select
import socket
import subprocess
import sys
import threading
from collections.abc import Callable
from pathlib import Path
from typing import IO, Any, Self

import safetensors.torch

from animation.errors import InputError
from trainer.tasks.storing import skill_to_text
from trainer.training.news import News
from trainer.viewer.address import LOOPBACK, link_to, listen

_NEWS_PERIOD_S = 1.0
_LENGTH_BYTES = 8
# The view must run this copy of Footwork, and nothing that lies in the user's folder.
_PROGRAM = (
    f"import sys; sys.path.insert(0, {str(Path(__file__).resolve().parents[2])!r}); "
    "from trainer.viewer.training_view import main; main()"
)


class LiveView:
    """Inside `with`, a thread sleeps until a browser calls. Nothing that follows can reach the run.

    The view's process ends when its input does, so it never outlives the run. `brain` is where
    the run will write its brain, which names the view and has the skin beside it.
    """

    def __init__(self, news: News, brain: Path, port: int, say: Callable[[str], None]) -> None:
        self._news, self._brain, self._port, self._say = news, brain, port, say
        self._closing, self._lock = threading.Event(), threading.Lock()
        self._thread = threading.Thread(target=self._serve, daemon=True)
        self.process: subprocess.Popen[bytes] | None = None
        self.link: str | None = None

    def __enter__(self) -> Self:
        self._wake, self._woken = socket.socketpair()
        self._listener = self._listen()
        self._thread.start()
        return self

    def __exit__(self, *exception: object) -> None:
        with self._lock:
            self._closing.set()
            if self.process:
                self.process.kill()
        self._wake.close()
        self._thread.join()
        self._woken.close()

    def _listen(self) -> socket.socket | None:
        try:
            listener = listen(LOOPBACK, self._port)
        except InputError as error:
            self._say(f"Warning: {error} Training goes on without it.")
            return None
        if link_to(listener) != self.link:
            self.link, self._port = link_to(listener), listener.getsockname()[1]
            self._say(f"Watch it learn: {self.link}")
        return listener

    def _serve(self) -> None:
        while listener := self._listener:
            with listener:
                select.select([listener, self._woken], [], [])
                with contextlib.suppress(OSError):  # the view has gone, and its pipe with it
                    self._show(listener)
            if self._closing.is_set():
                return
            # A new socket turns away whoever a failed view left waiting, so it is not retried.
            self._listener = self._listen()
            if self.process and self.process.returncode:
                self._say("The view stopped. Training goes on; open the link again to watch.")

    def _show(self, listener: socket.socket) -> None:
        with self._lock:
            if self._closing.is_set():
                return
            process = self.process = _start(listener)
        with process:
            assert process.stdin
            news = self._news
            setup = {
                "listener": _hand_over(listener, process.pid),
                "brain": str(self._brain.resolve()),
                "skill": skill_to_text(news.skill),
                "scene": (scene := news.skill.settings.scene) and scene.model_dump(),
                "layer_sizes": news.layer_sizes,
                "max_steps": news.max_steps,
            }
            write_packet(process.stdin, json.dumps(setup).encode())
            while process.poll() is None and not self._closing.is_set():
                write_packet(process.stdin, json.dumps(news.points).encode())
                write_packet(process.stdin, safetensors.torch.save(news.weights))
                self._closing.wait(_NEWS_PERIOD_S)


def write_packet(pipe: IO[bytes], content: bytes) -> None:
    pipe.write(len(content).to_bytes(_LENGTH_BYTES, "little") + content)
    pipe.flush()


def read_packet(pipe: IO[bytes]) -> bytes:
    """Raises EOFError once the writer has gone."""
    length = int.from_bytes(pipe.read(_LENGTH_BYTES), "little")
    if not length or len(content := pipe.read(length)) < length:
        raise EOFError
    return content


def _start(listener: socket.socket) -> "subprocess.Popen[bytes]":
    """In a group of its own, since Ctrl+C is for the run."""
    options: dict[str, Any]
    if sys.platform == "win32":
        options = {"creationflags": subprocess.CREATE_NEW_PROCESS_GROUP}
    else:
        # Not a session, against which Linux would no longer weigh its low priority.
        options = {"process_group": 0, "pass_fds": [listener.fileno()]}
    command = [sys.executable, "-P", "-c", _PROGRAM]
    return subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.DEVNULL, **options)


def _hand_over(listener: socket.socket, process_id: int) -> int | str:
    if sys.platform == "win32":
        return listener.share(process_id).hex()
    return listener.fileno()


def take_over(handed: Any) -> socket.socket:
    """In the view's process, the socket that the run handed over."""
    if sys.platform == "win32":
        return socket.fromshare(bytes.fromhex(handed))
    return socket.socket(fileno=handed)
