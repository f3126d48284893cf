"""Settings of MuJoCo's that hold for the whole process."""

import contextlib
import ctypes
import logging
from pathlib import Path

import mujoco

_FILES = ("libmujoco.so*", "libmujoco*.dylib", "mujoco.dll")


def quieten_mujoco() -> None:
    # Left alone, MuJoCo prints each warning and appends it to a file in the current folder.
    mujoco.set_mju_user_warning(logging.getLogger(__name__).debug)
    _stop_profiling()


def _stop_profiling() -> None:
    """The Python package times each stage of each step, which takes 4% of a humanoid's.

    `set_mjcb_time(None)` only puts its own clock back, so the C variable is cleared instead.
    Where that cannot be found, the physics is the same and a little slower.
    """
    folder = Path(mujoco.__file__).parent
    for file in (file for pattern in _FILES for file in folder.glob(pattern)):
        with contextlib.suppress(OSError, ValueError):
            ctypes.c_void_p.in_dll(ctypes.CDLL(str(file)), "mjcb_time").value = None
