"""How much a file may hold. All are far above real use: beyond them it is taken to be damaged."""

from pathlib import Path

from animation.errors import InputError

MAX_FILE_BYTES = 2**30
MAX_NODES = 100_000
MAX_DEPTH = 500
MAX_JOINTS = 2000
MAX_SECONDS = 3600.0
MAX_FPS = 2000.0
MAX_JOINT_FRAMES = 30_000_000
MAX_TENSOR_BYTES = 2**27
MAX_MESHES = 5000
MAX_VERTICES = 5_000_000
MAX_TRIANGLES = 10_000_000
MAX_TEXTURE_PIXELS = 8192**2
MAX_MAGNITUDE = 1e9
# What the native FBX parser may use.
MAX_FBX_MEMORY_BYTES = 4 * 2**30
FBX_SECONDS = 60.0
FBX_SECONDS_PER_MB = 2.0


def check_limit(path: Path, amount: float, limit: float, what: str) -> None:
    if amount > limit:
        raise InputError(
            f"{path} has {amount:,.0f} {what}, and the limit is {limit:,.0f}. "
            "Export less of it, or, if it should not be so large, export it again."
        )
