"""Stands in for an open tab, without a browser: it takes every message, and draws nothing."""

import contextlib
import json
import threading
import time

import msgspec
import viser
import zstandard
from websockets.exceptions import ConnectionClosed
from websockets.sync.client import connect

CAMERA = {
    "type": "ViewerCameraMessage",
    "wxyz": [0.5, -0.5, 0.5, -0.5],  # looking along +X
    "position": [-4.0, 0.0, 1.0],
    "look_at": [0.0, 0.0, 1.0],
    "up_direction": [0.0, 0.0, 1.0],
    **{"fov": 0.7, "near": 0.1, "far": 100.0, "image_height": 450, "image_width": 800},
}


def wait_until(is_so, seconds=60.0):
    give_up_at = time.monotonic() + seconds
    while not (result := is_so()):
        assert time.monotonic() < give_up_at, f"{is_so.__name__} still gives {result!r}"
        time.sleep(0.02)
    return result


class Watcher:
    """`controls` has each control's latest properties. Unless it `reads`, it only counts."""

    def __init__(self, link, reads=True, origin=None):
        self.batches, self.controls, self._reads = 0, {}, reads
        self.aimed_at_m = None
        self._socket = connect(
            link.replace("http", "ws", 1),
            subprotocols=[f"viser-v{viser.__version__}"],
            origin=origin or link,
            open_timeout=120,
            max_size=None,
            proxy=None,
        )
        self.send(CAMERA)
        self._thread = threading.Thread(target=self._take_everything, daemon=True)
        self._thread.start()

    def __enter__(self):
        return self

    def __exit__(self, *exception):
        self._socket.close()

    @property
    def is_open(self):
        return self._thread.is_alive()

    def send(self, message):
        self._socket.send(msgspec.msgpack.encode(message))

    def orbit(self, **camera):
        """Once the view has aimed the camera, turns it back to `CAMERA`, with any changes."""
        wait_until(lambda: self.aimed_at_m)
        self.send(CAMERA | camera)

    def control(self, label):
        def found():
            return next((c for c in list(self.controls.values()) if c.get("label") == label), None)

        return wait_until(found)

    def set(self, label, value):
        control = self.control(label)
        control["value"] = value
        self.send(
            {"type": "GuiUpdateMessage", "uuid": control["uuid"], "updates": {"value": value}}
        )

    def hold(self, *codes):
        self.set("Input", json.dumps([time.monotonic_ns(), "keys", *codes]))

    def html(self):
        return "".join(control.get("content", "") for control in list(self.controls.values()))

    def _take_everything(self):
        with contextlib.suppress(ConnectionClosed):
            for batch in self._socket:
                self.batches += 1
                if self._reads:
                    self._read(batch)

    def _read(self, batch):
        size, packed = (int.from_bytes(batch[at : at + 8], "little") for at in (0, 8))
        content = zstandard.decompress(batch[16 : 16 + packed], size)
        for message in msgspec.msgpack.decode(content)["messages"]:
            if message["type"] == "SetCameraLookAtMessage" and not message.get("initial"):
                self.aimed_at_m = message["look_at"]
            elif message["type"] == "GuiUpdateMessage":
                self.controls.get(message["uuid"], {}).update(message["updates"])
            elif message["type"].startswith("Gui") and "props" in message:
                self.controls[message["uuid"]] = message | message["props"]
