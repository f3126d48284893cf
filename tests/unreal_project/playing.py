"""What goes into the host's command `play`, and what comes out. Units and axes are Unreal's."""

import json
import shutil
from itertools import islice

import numpy as np

# 900 km from the origin, where a float would be off by centimetres, and 2 km up.
FAR_AWAY = [9e7, -5e7, 2e5]
STEPS_PER_S = 60
TO_UNREAL = np.array([100, -100, 100])


def path_cm(played, kind="root"):
    return np.array([line[0] for line in played[kind]])


def at_least(count, outcomes):
    """Whether so many are true. It stops there, so a good brain costs few tries."""
    return len(list(islice(filter(None, outcomes), count))) == count


def card_of(brain):
    return json.loads((brain / "character.json").read_text(encoding="utf-8"))


def changed(brain, folder, change):
    card = card_of(brain)
    change(card)
    # With a byte-order mark and CRLF, as Notepad would leave it.
    text = json.dumps(card, indent=1)
    (folder / "character.json").write_text(text, encoding="utf-8-sig", newline="\r\n")
    shutil.copy(brain / "brain.onnx", folder)
    return folder


def span_of(spans, name):
    span = next(each for each in spans if each["name"] == name)
    return slice(span["offset"], span["offset"] + span["size"])


def stick(at, x, y=0.0):
    return {"at": at, "goal": "direction", "direction": [x, y, 0]}


def on_course(course, folder, *loose):
    """The options that put a course of the trainer's, and nothing else, under the character."""
    blocks = [
        {
            "pose": [*block.centre_m * TO_UNREAL, *block.rotation * np.array([1, -1, 1, -1])],
            "size": [100 * side for side in block.size_m],
        }
        for block in course.blocks
    ]
    file = folder / "blocks.json"
    file.write_text(json.dumps([*blocks, *loose], default=float))
    return {"blocks": file, "floor_depth": 1e5}
