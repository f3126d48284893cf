"""PlayCanvas's SOG, versions 1 and 2: meta.json and WebP images, in a folder or zipped."""

import io
import json
import warnings
import zipfile
import zlib
from collections.abc import Callable
from pathlib import Path, PurePosixPath, PureWindowsPath
from typing import Any

import numpy as np
from PIL import Image
from scipy.special import expit

from animation.errors import InputError
from env_bridge.splats.cloud import (
    CUT_OFF,
    Splats,
    check_count,
    colours_from_harmonics,
    from_smallest_three,
)

META = "meta.json"
_SPARE_BYTES = 1 << 20
_FIRST_TAG = 252
# Gives a file's content by name. It is refused if it is longer than the number of bytes given.
_Read = Callable[[str, int], bytes]


def read_sog_folder(meta: Path) -> Splats:
    def read(name: str, most_bytes: int) -> bytes:
        if not (path := meta.parent / name).is_file():
            raise _missing(name)
        _check_size(name, path.stat().st_size, most_bytes)
        return path.read_bytes()

    return _read(read, meta.name)


def read_sog_zip(path: Path) -> Splats:
    try:
        with zipfile.ZipFile(path) as archive:
            members = {PurePosixPath(each.filename): each for each in archive.infolist()}
            metas = [name for name in members if name.name == META]
            folder = min(metas, key=lambda name: len(name.parts), default=PurePosixPath()).parent

            def read(name: str, most_bytes: int) -> bytes:
                if (member := members.get(folder / name)) is None:
                    raise _missing(name)
                # Other methods cannot be stopped part of the way through a block.
                if member.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED):
                    raise InputError(f"its {name} is packed in an unusual way. Unzip it first.")
                most_bytes = min(most_bytes, _SPARE_BYTES + 20 * path.stat().st_size)
                _check_size(name, member.file_size, most_bytes)
                with archive.open(member) as file:
                    return file.read(member.file_size)

            return _read(read, META)
    except (zipfile.BadZipFile, zlib.error, EOFError, RuntimeError, ValueError, OSError):
        raise InputError(CUT_OFF) from None


def _read(read: _Read, meta_name: str) -> Splats:
    try:
        meta = json.loads(read(meta_name, _SPARE_BYTES))
    except (ValueError, RecursionError):
        raise InputError(f"{meta_name} is not valid JSON, so {CUT_OFF}") from None
    if not isinstance(meta, dict) or "means" not in meta:
        raise InputError(f"it is not a SOG's {META}. Of levels of detail, name one level's own.")
    if (version := meta.get("version", 1)) not in (1, 2):
        raise InputError(
            f"it is SOG version {version}, and only 1 and 2 are known. Convert it to .ply."
        )
    try:
        return _decode(read, meta, version)
    except (LookupError, TypeError, ValueError, OverflowError) as error:
        raise InputError(
            f"{meta_name} lacks an entry or has a wrong one ({error}). Export it again."
        ) from None


def _decode(read: _Read, meta: dict[str, Any], version: int) -> Splats:
    count = int(meta["count"] if version == 2 else meta["means"]["shape"][0])
    check_count(count, count)
    names = [meta["means"]["files"][index] for index in range(2)]
    names += [meta[key]["files"][0] for key in ("quats", "scales", "sh0")]
    if outside := [name for name in names if PureWindowsPath(name).name != name]:
        raise InputError(f"it names '{outside[0]}', and its images must lie beside {META}.")
    contents = [read(name, _SPARE_BYTES + 8 * count) for name in names]
    check_count(count, sum(map(len, contents)))
    low, high, quats, scales, first = (
        _pixels(name, content, count) for name, content in zip(names, contents, strict=True)
    )
    logs = _between(meta["means"], (high[:, :3] * np.float32(256) + low[:, :3]) / 65535)
    tag = quats[:, 3].astype(int) - _FIRST_TAG
    rotations = from_smallest_three(quats[:, :3] / np.float32(127.5) - 1, tag.clip(0))
    rotations[tag < 0] = 0.0
    if version == 2:
        log_scales = np.array(meta["scales"]["codebook"], np.float32)[scales[:, :3]]
        harmonics = np.array(meta["sh0"]["codebook"], np.float32)[first[:, :3]]
        opacities = first[:, 3] / np.float32(255)
    else:
        log_scales = _between(meta["scales"], scales[:, :3] / np.float32(255))
        both = _between(meta["sh0"], first / np.float32(255))
        harmonics, opacities = both[:, :3], expit(both[:, 3])
    return Splats.checked(
        positions=np.sign(logs) * np.expm1(np.abs(logs)),
        rotations=rotations,
        scales=np.exp(log_scales).reshape(count, 3),
        colours=colours_from_harmonics(harmonics).reshape(count, 3),
        opacities=opacities,
    )


def _between(ends: dict[str, Any], share: np.ndarray) -> np.ndarray:
    low, high = (
        np.array(ends[key], np.float32).reshape(share.shape[1]) for key in ("mins", "maxs")
    )
    return low + share * (high - low)


def _pixels(name: str, content: bytes, count: int) -> np.ndarray:
    """[count, 4]."""
    try:
        with (
            warnings.catch_warnings(action="ignore", category=Image.DecompressionBombWarning),
            Image.open(io.BytesIO(content), formats=["WEBP", "PNG"]) as image,
        ):
            if not count <= image.width * image.height <= 4 * count + _SPARE_BYTES:
                raise InputError(
                    f"its {name} has {image.width} x {image.height} pixels for {count:,} splats. "
                    "Export it again."
                )
            return np.asarray(image.convert("RGBA")).reshape(-1, 4)[:count]
    except (OSError, SyntaxError, Image.DecompressionBombError):
        raise InputError(f"its {name} is not a whole image, so {CUT_OFF}") from None


def _missing(name: str) -> InputError:
    return InputError(f"it lacks {name}. Keep a SOG's {META} and all its images together.")


def _check_size(name: str, size_bytes: int, most_bytes: int) -> None:
    if size_bytes > most_bytes:
        raise InputError(f"its {name} would take {size_bytes:,} bytes, far too many, so {CUT_OFF}")
