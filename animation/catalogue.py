"""Third-party data sets: where each file comes from, on what terms, and where it is kept."""

import functools
import hashlib
import http.client
import json
import os
import urllib.request
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path

import platformdirs
from rich.console import Console
from rich.progress import BarColumn, DownloadColumn, Progress

from animation.errors import InputError, suggest
from animation.files.atomic import write_atomically

DATA_VARIABLE = "FOOTWORK_DATA"
_TIMEOUT_S = 30.0
_CHUNK_BYTES = 1 << 16


@dataclass(frozen=True)
class Entry:
    """One file of a set. Its name is the set's, a slash, and its path in the set."""

    name: str
    url: str
    sha256: str
    source: str
    licence: str
    credit: str

    def is_at(self, path: Path) -> bool:
        return path.is_file() and hashlib.sha256(path.read_bytes()).hexdigest() == self.sha256


@functools.cache
def entries() -> Mapping[str, Entry]:
    """Every file in the catalogue, by name."""
    sets = json.loads(Path(__file__).with_suffix(".json").read_text(encoding="utf-8"))["sets"]
    listed = [
        Entry(
            f"{set_name}/{name}",
            f"{origin['url']}/{file['path']}",
            file["sha256"],
            about["source"],
            about["licence"],
            about["credit"],
        )
        for set_name, about in sets.items()
        for origin in about["origins"]
        for name, file in origin["files"].items()
    ]
    return {entry.name: entry for entry in listed}


def in_catalogue(name: str) -> bool:
    """Whether `name`, such as "cmu_bvh/07_01.bvh", is listed. Either kind of slash will do."""
    return name.replace("\\", "/") in entries()


def find_data(name: str) -> Path:
    """The file of that name, downloaded if it is not yet on this computer."""
    if not in_catalogue(name):
        raise InputError(f"'{name}' is not in the data catalogue. {suggest(name, entries())}")
    return obtain(entries()[name.replace("\\", "/")], platformdirs.user_cache_path("footwork"))


def locate(name: str) -> Path:
    """The file that `name` means: one on disk, or failing that one in the catalogue."""
    return find_data(name) if in_catalogue(name) and not Path(name).is_file() else Path(name)


def obtain(entry: Entry, cache: Path) -> Path:
    """The entry's file in the folder that FOOTWORK_DATA names, or else in `cache`."""
    if folder := os.environ.get(DATA_VARIABLE):
        provided = Path(folder).expanduser() / entry.name
        if entry.is_at(provided):
            return provided
        if provided.exists():
            raise InputError(
                f"{provided} is not the catalogue's '{entry.name}': its SHA-256 differs. Delete "
                "it to have it downloaded, or give its whole path to use it as it is."
            )
    cached = cache / "data" / entry.name
    if not entry.is_at(cached):
        write_atomically(cached, _download(entry, cached))
    return cached


def _download(entry: Entry, destination: Path) -> bytes:
    console = Console(stderr=True, markup=False, highlight=False, soft_wrap=True)
    console.print(
        f"Downloading {entry.name}\n  Source:  {entry.source}\n"
        f"  Licence: {entry.licence}\n  Credit:  {entry.credit}"
    )
    way_out = (
        f"Try again, or save the file yourself as {destination}, or set {DATA_VARIABLE} to a "
        f"folder that holds {entry.name}."
    )
    content = bytearray()
    try:
        with (
            urllib.request.urlopen(entry.url, timeout=_TIMEOUT_S) as response,
            Progress(BarColumn(), DownloadColumn(), console=console) as progress,
        ):
            task = progress.add_task(entry.name, total=response.length)
            while chunk := response.read(_CHUNK_BYTES):
                content += chunk
                progress.advance(task, len(chunk))
    except (OSError, http.client.HTTPException) as error:
        raise InputError(f"{entry.url} could not be downloaded: {error}. {way_out}") from None
    if hashlib.sha256(content).hexdigest() != entry.sha256:
        raise InputError(f"{entry.url} arrived damaged: its SHA-256 differs. {way_out}")
    return bytes(content)
