"""The process behind a run's live view. `live.py` starts it, and feeds its standard input."""

import contextlib
import json
import os
import queue
import sys
import threading
import time
from pathlib import Path
from typing import IO

import psutil
import safetensors.torch
import torch

from env_bridge.cores import usable_cores
from env_bridge.splats.options import SceneSource
from trainer.runs.skins import find_skin
from trainer.tasks.rewards import Rewards
from trainer.tasks.storing import skill_from_text
from trainer.viewer.brain_view import BrainView
from trainer.viewer.curves import Curves, Point
from trainer.viewer.live import read_packet, take_over
from trainer.viewer.playground import Playground
from trainer.viewer.server import serving

_FRAMES_HZ, _LONGEST_FRAME_S = 20.0, 0.1  # past which it slows down rather than jump
_SHARE_OF_CORES = 0.1
_UNWATCHED_S = 60.0  # then it leaves the computer to the training, until another tab opens
_NICENESS = 5  # at 10, a busy computer leaves it two frames a second


def main() -> None:
    torch.set_num_threads(1)
    packets: queue.SimpleQueue[bytes] = queue.SimpleQueue()
    pipe = os.fdopen(os.dup(sys.stdin.fileno()), "rb")  # Python's exit waits for its own stdin
    threading.Thread(target=_read_until_the_run_ends, args=[pipe, packets], daemon=True).start()

    setup = json.loads(packets.get())
    skill = skill_from_text(setup["skill"])
    if scene := setup.get("scene"):
        skill = skill.in_scene(None, scene=SceneSource(**scene))
    brain = skill.make_brain(setup["layer_sizes"])
    playground = Playground(
        skill, lambda world: brain.act(world.seen), count=1, seed=0, automatic=True
    )
    path = Path(setup["brain"])
    title, skin = f"{path.parent.name}/{path.stem}", find_skin(path, skill.character)
    points: list[Point] = []

    # After the start, which someone is waiting for; before viser's threads, which inherit it.
    with contextlib.suppress(psutil.AccessDenied):  # it is lower already
        psutil.Process().nice(getattr(psutil, "BELOW_NORMAL_PRIORITY_CLASS", _NICENESS))
    with serving(take_over(setup["listener"])) as server:
        view = BrainView(server, title, playground, skin)
        curves = Curves(server, Rewards(skill).names, setup["max_steps"])
        watched_at = time.monotonic()

        def draw(elapsed_s: float) -> None:
            nonlocal watched_at
            watched_at, weights = time.monotonic(), None
            while not points or packets.qsize() >= 2:
                points[:] = json.loads(packets.get())
                weights = packets.get()
            if weights:
                brain.load_state_dict(safetensors.torch.load(weights))
                curves.show(points)
            view.draw(min(elapsed_s, _LONGEST_FRAME_S))

        def is_deserted() -> bool:
            return time.monotonic() - watched_at > _UNWATCHED_S

        view.stage.run(draw, is_deserted, _FRAMES_HZ, _SHARE_OF_CORES * usable_cores())


def _read_until_the_run_ends(pipe: IO[bytes], packets: "queue.SimpleQueue[bytes]") -> None:
    with contextlib.suppress(EOFError, OSError):
        while True:
            packets.put(read_packet(pipe))
    os._exit(0)
