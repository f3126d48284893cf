"""Picks the reader for an animation file."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import suppress
from functools import partial
from pathlib import Path

from animation.errors import InputError
from animation.readers.ballplay import read_ballplay
from animation.readers.bvh import read_bvh
from animation.readers.deepmimic import read_deepmimic
from animation.readers.fbx.reader import read_fbx_clip, read_fbx_model, read_fbx_takes
from animation.readers.g1_csv import read_g1_csv
from animation.readers.gltf.reader import read_gltf_clip, read_gltf_model, read_gltf_takes
from animation.readers.model import SourceModel
from animation.readers.opening import recognise
from animation.readers.source import SourceClip

Reader = Callable[[Path, str | None, str | None], SourceClip]  # of a path, a take and a ball


def _one_take(read: Callable[[Path, str | None], SourceClip]) -> Reader:
    """A reader for a format that holds one animation, which goes by the file's name."""

    def read_take(path: Path, take: str | None, ball: str | None) -> SourceClip:
        clip = read(path, ball)
        if take not in (None, path.stem):
            raise InputError(
                f"{path} has no take named '{take}'. It holds one animation, '{path.stem}', "
                "so leave the take out."
            )
        return clip

    return read_take


def _no_nodes(read: Callable[[Path], SourceClip]) -> Reader:
    """A reader for a format of a fixed layout. A ball that it has needs no name."""

    def read_layout(path: Path, ball: str | None) -> SourceClip:
        clip = read(path)
        if ball is not None and clip.ball is None:
            raise InputError(
                f"{path} is of a format that holds no ball. Leave `ball` out, or export the "
                "animation and the ball as FBX, glTF or BVH."
            )
        return clip

    return _one_take(read_layout)


READERS: dict[str, Reader] = {
    ".bvh": _one_take(read_bvh),
    ".json": _no_nodes(read_deepmimic),
    ".txt": _no_nodes(read_deepmimic),
    ".fbx": read_fbx_clip,
    ".glb": read_gltf_clip,
    ".gltf": read_gltf_clip,
    ".pt": _no_nodes(read_ballplay),
    ".csv": _no_nodes(read_g1_csv),
}

# The formats that can hold meshes and several takes.
MODEL_READERS: dict[str, Callable[[Path], SourceModel]] = {
    ".fbx": read_fbx_model,
    ".glb": read_gltf_model,
    ".gltf": read_gltf_model,
}
_TAKES_READERS: dict[str, Callable[[Path, Sequence[str]], Iterable[SourceClip]]] = {
    ".fbx": read_fbx_takes,
    ".glb": read_gltf_takes,
    ".gltf": read_gltf_takes,
}


def read_model(path: Path) -> SourceModel:
    """The skeleton in `path`, with its meshes and the names of its takes."""
    if reader := MODEL_READERS.get(path.suffix.lower()):
        _check_format(path)
        return reader(path)
    clip = read_clip(path)
    return SourceModel(path, clip.skeleton, (), (path.stem,), clip.metres_per_unit, clip.up)


def read_clip(
    path: Path,
    take: str | None = None,
    ball: str | None = None,
    quaternions: str | None = None,
    fps: float | None = None,
) -> SourceClip:
    """The animation in `path`, by the reader for its extension.

    The node named `ball` becomes the clip's ball, and is no part of its skeleton. Only a CSV
    file needs the order of its `quaternions` and its `fps`. The others state theirs.
    """
    _check_format(path)
    if path.suffix.lower() == ".csv":
        return _no_nodes(partial(read_g1_csv, quaternions=quaternions, fps=fps))(path, take, ball)
    if quaternions or fps:
        raise InputError(f"{path} is no CSV file, so leave 'quaternions' and 'fps' out.")
    return READERS[path.suffix.lower()](path, take, ball)


def read_takes(model: SourceModel, takes: Sequence[str]) -> Iterator[SourceClip]:
    """Those of the model's `takes` that can be read, from one parse of its file."""
    if not takes:
        return
    with suppress(InputError):
        reader = _TAKES_READERS.get(model.path.suffix.lower())
        yield from reader(model.path, takes) if reader else [read_clip(model.path)]


def _check_format(path: Path) -> None:
    suffix, (kind, extensions) = path.suffix.lower(), recognise(path)
    rename = f"holds {kind}. Rename it to end in {extensions[0]}." if extensions else None
    if suffix not in READERS:
        way_out = f"It {rename}" if rename else "Export the animation as FBX, glTF or BVH."
        raise InputError(
            f"{path} is not a kind of animation file that Footwork reads ({', '.join(READERS)}). "
            f"{way_out}"
        )
    if rename and suffix not in extensions:
        raise InputError(f"{path} {rename}")
