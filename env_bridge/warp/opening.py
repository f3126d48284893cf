"""Finds Warp and its device. This module loads without the extra `gpu`, and the others do not."""

import functools
import sys

import torch

from animation.characters.description import Character
from animation.errors import InputError
from env_bridge.engine import Engine


def make_warp_engine(character: Character, count: int, control_hz: int, physics_hz: int) -> Engine:
    try:
        import mujoco_warp  # noqa: F401
    except ImportError as error:
        raise InputError(
            f"The engine 'warp' needs MuJoCo Warp ({error}). In Footwork's folder, run: "
            'pip install -e ".[gpu]"'
        ) from None
    from env_bridge.warp.engine import WarpEngine

    return WarpEngine(character, count, control_hz, physics_hz, find_device())


@functools.cache
def find_device() -> torch.device:
    """The first CUDA device that both Warp and torch can use, or else the CPU."""
    import warp as wp

    wp.config.log_level = max(wp.config.log_level, wp.LOG_WARNING)
    wp.init()
    if wp.is_cuda_available() and torch.cuda.is_available():
        device, news = torch.device("cuda", 0), f"Warp runs on the {torch.cuda.get_device_name(0)}."
    else:
        reason = "There is no CUDA device"
        if wp.is_cuda_available():
            reason = "This build of torch cannot use the GPU (see pytorch.org for one that can)"
        device = torch.device("cpu")
        news = f"{reason}, so Warp runs on one CPU core. --engine mujoco is much faster."
    # Not on stdout, where a scorecard may be going.
    print(news, "Its first run with a character compiles for a minute or two.", file=sys.stderr)
    return device
