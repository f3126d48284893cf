"""Checks before a file is parsed, and the side files that it may name."""

import os
import re
from pathlib import Path, PureWindowsPath

from animation.errors import InputError
from animation.files.text import read_bytes
from animation.readers.limits import MAX_FILE_BYTES, check_limit

_OPENING_BYTES = 512
# How each kind of file opens, with its extensions or with the way out.
_FORMATS = (
    (rb"Kaydara FBX Binary|\s*; FBX \d|\s*FBXHeaderExtension", "FBX", (".fbx",)),
    (rb"glTF", "binary glTF", (".glb", ".gltf")),
    (rb'\s*\{\s*"(asset|accessors|extensionsUsed)"', "glTF", (".gltf", ".glb")),
    (rb"(?i)\s*HIERARCHY", "BVH", (".bvh",)),
)
_NO_ANIMATION = (
    (rb"version https://git-lfs", "a Git LFS pointer", "Run 'git lfs pull' to get the real file."),
    (rb"(?i)\s*<(!doctype html|html)", "a web page", "Download the file itself, not its page."),
    (rb"PK\x03\x04", "a zip archive", "Unpack it, and name the file inside."),
    (rb"BLENDER", "a Blender project", "Open it in Blender, and export it as glTF."),
)


def recognise(path: Path) -> tuple[str, tuple[str, ...]]:
    """The format that the file's first bytes show, and its extensions, or nothing.

    Refuses a file that is missing, empty or too large, or is plainly no animation.
    """
    try:
        if path.exists() and not path.is_dir() and not path.is_file():
            raise InputError(f"{path} is not an ordinary file. Name an animation file.")
        check_limit(path, path.stat().st_size, MAX_FILE_BYTES, "bytes")
        with path.open("rb") as file:
            opening = file.read(_OPENING_BYTES)
    except OSError:
        opening = b""
    opening = (opening or read_bytes(path)).removeprefix(b"\xef\xbb\xbf")
    if opening.startswith(b"PK") and path.suffix.lower() == ".pt":
        return "", ()  # PyTorch saves zip archives
    for pattern, kind, way_out in _NO_ANIMATION:
        if re.match(pattern, opening):
            raise InputError(f"{path} is {kind}, not an animation. {way_out}")
    for pattern, kind, extensions in _FORMATS:
        if re.match(pattern, opening):
            return kind, extensions
    return "", ()


def side_file(path: Path, name: str) -> Path | None:
    """Where `name` leads from the folder of `path`, or None if that is outside the folder."""
    if ":" in name or "\0" in name or PureWindowsPath(name).anchor:
        return None
    relative = Path(os.path.normpath(name.replace("\\", "/")))
    if ".." in relative.parts:
        return None
    try:
        folder = path.parent.resolve()
        target = (folder / relative).resolve()
    except (OSError, RuntimeError, ValueError):
        return None
    return target if target.is_relative_to(folder) else None


def read_side_file(target: Path) -> bytes | None:
    """The content of an ordinary file within the size limit, or None."""
    try:
        if target.is_file() and target.stat().st_size <= MAX_FILE_BYTES:
            return target.read_bytes()
    except OSError:
        pass
    return None
