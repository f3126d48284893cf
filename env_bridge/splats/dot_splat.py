"""antimatter15's .splat: 32 bytes a splat, and no header."""

from pathlib import Path

import numpy as np

from animation.errors import InputError
from env_bridge.splats.cloud import CUT_OFF, Splats, check_count

_ROW = np.dtype([("position", "<f4", 3), ("scale", "<f4", 3), ("rgba", "u1", 4), ("wxyz", "u1", 4)])


def read_dot_splat(path: Path) -> Splats:
    file_bytes = path.stat().st_size
    count, rest = divmod(file_bytes, _ROW.itemsize)
    if rest:
        raise InputError(f"its length is not a multiple of {_ROW.itemsize} bytes, so {CUT_OFF}")
    check_count(count, file_bytes)
    rows = np.fromfile(path, _ROW)
    if (rows["scale"] < 0.0).any():
        raise InputError("it has negative sizes, so it is damaged or no .splat. Export it again.")
    rgba = rows["rgba"] / np.float32(255)
    return Splats.checked(
        positions=rows["position"],
        rotations=rows["wxyz"] / np.float32(127.5) - 1,
        scales=rows["scale"],
        colours=rgba[:, :3],
        opacities=rgba[:, 3],
    )
