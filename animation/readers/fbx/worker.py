"""The process that parses an FBX file. Its one argument is the folder that holds its request."""

import gc
import json
import os
import sys
from contextlib import suppress
from dataclasses import replace
from pathlib import Path

from animation.errors import InputError
from animation.readers.fbx.animation import sample_take
from animation.readers.fbx.meshes import read_meshes
from animation.readers.fbx.native import load
from animation.readers.fbx.nodes import read_scene
from animation.readers.fbx.parcel import pack
from animation.readers.model import SourceModel
from animation.readers.scene.rigid import pick_take, to_clip, to_model
from animation.readers.source import SourceClip


def read_clip(path: Path, wanted: str | None, ball: str | None) -> SourceClip:
    native = load(path, with_meshes=False)
    scene = read_scene(path, native)
    picked = pick_take(scene, wanted, ball)
    tracks, times_s, warnings = sample_take(native, scene, picked)
    # The parser's copy of the keys is several times the size of the clip.
    native.free()
    clip = to_clip(scene, picked, tracks, times_s)
    return replace(clip, warnings=clip.warnings + warnings)


def read_takes(path: Path, wanted: list[str]) -> tuple[SourceClip, ...]:
    native = load(path, with_meshes=False)
    scene, clips = read_scene(path, native), []
    for name in wanted:
        with suppress(InputError):
            picked = pick_take(scene, name)
            tracks, times_s, _ = sample_take(native, scene, picked)
            clips.append(to_clip(scene, picked, tracks, times_s))
    return tuple(clips)


def read_model(path: Path) -> SourceModel:
    native = load(path, with_meshes=True)
    return to_model(read_scene(path, native), read_meshes(path, native))


def main(folder: Path) -> None:
    request = json.loads((folder / "request.json").read_text())
    path = Path(request["path"])
    try:
        if request["wanted"] == "clip":
            pack(folder, read_clip(path, request["take"], request["ball"]))
        elif request["wanted"] == "takes":
            pack(folder, read_takes(path, request["takes"]))
        else:
            pack(folder, read_model(path))
    except InputError as error:
        pack(folder, str(error))


if __name__ == "__main__":
    # See `native.held`: ufbx's objects survive neither the collector nor an orderly exit.
    gc.disable()
    try:
        main(Path(sys.argv[1]))
    except Exception as error:
        print(repr(error), flush=True)
        os._exit(1)
    os._exit(0)
