"""Tells one install of Footwork from another, since a version number stays while code changes."""

import functools
import hashlib
from importlib.metadata import version
from pathlib import Path

PACKAGES_ROOT = Path(__file__).resolve().parents[2]
_PACKAGES = ("animation", "env_bridge", "trainer")


@functools.cache
def edition(root: Path = PACKAGES_ROOT) -> str:
    """In words. It is the same for a checkout, on any system, and for the wheel made from it."""
    folders = [mark.parent for name in _PACKAGES for mark in (root / name).rglob("__init__.py")]
    files = [file.relative_to(root).as_posix() for each in folders for file in each.glob("*.py")]
    digest = hashlib.sha256()
    for name in sorted(files):
        digest.update(name.encode() + (root / name).read_bytes().replace(b"\r\n", b"\n"))
    code = digest.hexdigest()[:8]
    return f"Footwork {version('footwork')} (code {code}) with MuJoCo {version('mujoco')}"
