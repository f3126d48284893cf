"""Python, the packages, and the programs around Footwork."""

import importlib.util
import platform
import shutil
import sys
import sysconfig
import tomllib
from collections.abc import Iterator
from importlib import metadata
from pathlib import Path
from typing import TYPE_CHECKING

from trainer import bundled
from trainer.reporting.health.finding import REINSTALL, Finding

if TYPE_CHECKING:
    from packaging.requirements import Requirement

_LEARN = "mlagents-learn"


def declared() -> tuple[str, list["Requirement"]]:
    """The range of Pythons, and the packages that this computer needs."""
    from packaging.requirements import Requirement

    # A checkout may have moved on since it was installed.
    if (file := bundled.CONFIGS.with_name("pyproject.toml")).is_file():
        project = tomllib.loads(file.read_text(encoding="utf-8"))["project"]
        pythons, texts = project["requires-python"], project["dependencies"]
    else:
        pythons = metadata.metadata("footwork")["Requires-Python"]
        texts = metadata.requires("footwork") or []
    needs = map(Requirement, texts)
    return pythons, [need for need in needs if not need.marker or need.marker.evaluate()]


def python(wanted: str) -> Iterator[Finding]:
    from packaging.specifiers import SpecifierSet

    version, bits = ".".join(map(str, sys.version_info[:3])), sys.maxsize.bit_length() + 1
    found = f"{version}, {bits}-bit, on {platform.system()}, at {sys.executable}"
    if version in SpecifierSet(wanted) and bits == 64:
        yield Finding("Python", "ok", found)
    else:
        yield Finding("Python", "problem", found, f"Install a 64-bit Python {wanted}. {REINSTALL}")


def package(need: "Requirement") -> Finding:
    way_out = f'Run: python -m pip install "{need.name}{need.specifier}"'
    try:
        version = metadata.version(need.name)
    except metadata.PackageNotFoundError:
        return Finding(need.name, "problem", "not installed", way_out)
    if need.specifier.contains(version, prereleases=True):
        return Finding(need.name, "ok", f"{version} (needs {need.specifier})")
    return Finding(need.name, "problem", f"{version}, but {need.specifier} is needed", way_out)


def learn_command() -> Iterator[Finding]:
    activate = "Activate Footwork's environment, or type 'footwork train', which is the same."
    if not (found := shutil.which(_LEARN)):
        yield Finding(_LEARN, "warning", "not on the PATH", activate)
        return
    # On Windows the script is inside a launcher, uncompressed.
    script, folder = Path(found).read_bytes(), Path(found).resolve().parent
    schemes = (sysconfig.get_default_scheme(), sysconfig.get_preferred_scheme("user"))
    is_here = folder in {Path(sysconfig.get_path("scripts", each)).resolve() for each in schemes}
    if b"mlagents.trainers" in script:
        if is_here:
            activate = f"Installing mlagents replaced it. {REINSTALL}"
        yield Finding(_LEARN, "problem", f"{found} is ML-Agents' own, not Footwork's", activate)
    elif is_here:
        yield Finding(_LEARN, "ok", f"{found} is Footwork's")
    else:
        yield Finding(_LEARN, "warning", f"{found} is not of this install", activate)


def optional_tools() -> Iterator[Finding]:
    from trainer.stock.environment import stock_python

    physx = importlib.util.find_spec("ovphysx") and "installed"
    warp = importlib.util.find_spec("mujoco_warp") and "installed"
    ray = importlib.util.find_spec("ray") and "installed"
    for name, found, purpose in (
        ("ML-Agents", stock_python(), "For --stock, run 'footwork setup-stock'."),
        ("PhysX", physx, "For --engine physx, install Footwork's extra 'physx'."),
        ("MuJoCo Warp", warp, "For --engine warp, install Footwork's extra 'gpu'."),
        ("Ray", ray, "For --workers, install Footwork's extra 'cluster'."),
        ("Blender", shutil.which("blender"), "It is handy for editing and converting clips."),
    ):
        yield Finding(name, "ok", str(found or f"optional, and not found. {purpose}"))
