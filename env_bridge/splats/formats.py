"""Which reader takes which file."""

from pathlib import Path

import numpy as np

from animation import catalogue
from animation.errors import InputError
from env_bridge.splats.cloud import Splats
from env_bridge.splats.dot_splat import read_dot_splat
from env_bridge.splats.options import Up
from env_bridge.splats.ply import read_ply
from env_bridge.splats.sog import META, read_sog_folder, read_sog_zip
from env_bridge.splats.spz import read_spz

READERS = {
    ".ply": read_ply,
    ".splat": read_dot_splat,
    ".spz": read_spz,
    ".sog": read_sog_zip,
    ".zip": read_sog_zip,
    ".json": read_sog_folder,
}


def find_capture(name: str) -> Path:
    """The file that `name` means. A SOG of the catalogue is fetched with all its images."""
    path = Path(name).expanduser()
    if path.is_dir():
        path /= META
    if path.is_file():
        return path
    listed = name.replace("\\", "/").rstrip("/")
    for each in filter(catalogue.in_catalogue, (listed, f"{listed}/{META}")):
        return _with_its_folder(each) if each.endswith(META) else catalogue.find_data(each)
    raise InputError(
        f"{path} does not exist. Name a scene, a splat, or the sample, splat/playbot/meta.json."
    )


def _with_its_folder(meta: str) -> Path:
    for name in catalogue.entries():
        if name.startswith(meta.removesuffix(META)) and "shN" not in name:  # harmonics go unread
            catalogue.find_data(name)
    return catalogue.find_data(meta)


def read_splats(path: Path) -> Splats:
    """In the file's own units and axes."""
    if (reader := READERS.get(path.suffix.lower())) is None:
        raise InputError(
            f"{path} is not a kind of splat that can be read. Convert it to .ply, .splat, .spz "
            "or .sog."
        )
    try:
        with np.errstate(all="ignore"):  # what overflows is refused afterwards
            return reader(path)
    except InputError as error:
        raise InputError(f"{path} cannot be read: {error}") from None


def usual_up(path: Path) -> Up:
    return "y" if path.suffix.lower() == ".spz" else "-y"
