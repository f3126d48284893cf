"""The recipes and brains that ship with Footwork."""

from pathlib import Path

_PACKAGE = Path(__file__).resolve().parent
# setup.py copies both folders into the wheel's package; a checkout has them at its top.
_ROOT = _PACKAGE / "_bundled" if (_PACKAGE / "_bundled").is_dir() else _PACKAGE.parent

CONFIGS = _ROOT / "configs"
EXPORTS = _ROOT / "exports"


def bundled_copy(path: Path) -> Path | None:
    """What ships under a name such as `configs/walk.yaml` or `exports/walk`, if anything."""
    if path.parts[:1] not in ((CONFIGS.name,), (EXPORTS.name,)) or ".." in path.parts:
        return None
    return _ROOT / path if (_ROOT / path).exists() else None
