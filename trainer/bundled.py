"""The recipes, brains and editor code that ship with Footwork."""

from pathlib import Path

_PACKAGE = Path(__file__).resolve().parent
# setup.py copies these folders into the wheel's package; a checkout has them at its top.
_ROOT = _PACKAGE / "_bundled" if (_PACKAGE / "_bundled").is_dir() else _PACKAGE.parent

CONFIGS = _ROOT / "configs"
EXPORTS = _ROOT / "exports"
UNITY_PACKAGE = _ROOT / "unity_project" / "Packages" / "com.footwork.character"
UNREAL_PLUGIN = _ROOT / "unreal_project" / "Plugins" / "Footwork"
# What Unreal builds within a plugin. setup.py and MANIFEST.in leave them out too.
BUILD_FOLDERS = ("Binaries", "Intermediate")


def bundled_copy(path: Path) -> Path | None:
    """What ships under a name such as `configs/walk.yaml` or `exports/walk`, if anything."""
    if path.parts[:1] not in ((CONFIGS.name,), (EXPORTS.name,)) or ".." in path.parts:
        return None
    return _ROOT / path if (_ROOT / path).exists() else None
