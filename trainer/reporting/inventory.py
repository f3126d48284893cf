"""What comes with Footwork: recipes, brains, characters, motions and data sets."""

import json
import os
from collections.abc import Callable
from itertools import takewhile
from pathlib import Path
from typing import Any

import platformdirs

from animation import catalogue, keyframes
from animation.characters.g1 import ROBOTS
from animation.files.text import read_text
from trainer import bundled

Item = dict[str, Any]
_MOTIONS = {
    "walk": "A walk cycle, for any character with two legs like a person's.",
    "stand": "A relaxed stance, for any character.",
    "walk_left": "The walk, curving to the left.",
    "walk_right": "The walk, curving to the right.",
    "run": "A run cycle, for any character with two legs like a person's.",
    "leap": "One long, high stride out of the run and back into it.",
    "dribble": "A jog with a ball that the right hand bounces, for the character player.",
    "dribble_left": "The dribble, curving to the left.",
    "dribble_right": "The dribble, curving to the right.",
}
_HEADLINE = ("episodes", "seconds", "survival", "success", "pose_error_cm", "foot_slip_cm_s")


def recipes() -> list[Item]:
    files = sorted(bundled.CONFIGS.glob("*.yaml"))
    return [{"name": f"configs/{file.name}", "about": _first_comment(file)} for file in files]


def brains() -> list[Item]:
    found = []
    for file in sorted(bundled.EXPORTS.glob("*/scorecard.json")):
        scorecard = json.loads(read_text(file))
        headline = {key: scorecard.get(key) for key in _HEADLINE}
        needs_data = not any(file.parent.glob("*.onnx"))
        found.append({"name": f"exports/{file.parent.name}", **headline, "needs_data": needs_data})
    return found


def characters() -> list[Item]:
    files = sorted(Path(catalogue.__file__).with_name("characters").glob("*.yaml"))
    described = {file.stem: _first_comment(file) for file in files} | ROBOTS
    return [{"name": name, "about": about} for name, about in described.items()]


def motions() -> list[Item]:
    keyed = {name: _first_comment(file) for name, file in keyframes.BUILT_IN_FILES.items()}
    return [{"name": name, "about": about} for name, about in (_MOTIONS | keyed).items()]


def data() -> list[Item]:
    sets: dict[str, Item] = {}
    for entry in catalogue.entries().values():
        name = entry.name.partition("/")[0]
        about = {"source": entry.source, "licence": entry.licence, "credit": entry.credit}
        files = sets.setdefault(name, {"name": name, **about, "files": {}})["files"]
        files[entry.name] = kept_copy(entry) is not None
    return list(sets.values())


def kept_copy(entry: catalogue.Entry) -> Path | None:
    """Where the entry's file is on this computer, if it is. Nothing is downloaded."""
    folders = [os.environ.get(catalogue.DATA_VARIABLE)]
    folders.append(str(platformdirs.user_cache_path("footwork") / "data"))
    places = (Path(folder).expanduser() / entry.name for folder in folders if folder)
    return next(filter(entry.is_at, places), None)


KINDS: dict[str, Callable[[], list[Item]]] = {
    kind.__name__: kind for kind in (recipes, brains, characters, motions, data)
}


def _first_comment(file: Path) -> str:
    """Its first line, or its first sentence where that runs on."""
    comments = takewhile(lambda line: line.startswith("#"), read_text(file).splitlines())
    first, *rest = [line.removeprefix("#").strip() for line in comments] or [""]
    if first.endswith("."):
        return first
    return "".join(" ".join([first, *rest, ""]).partition(". ")[:2]).strip()
