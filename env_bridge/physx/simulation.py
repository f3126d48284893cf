"""Starts `ovphysx` on the CPU, and moves arrays in and out of it. Nothing else imports it."""

import functools
import importlib.util
import logging
import os
import warnings
import weakref
from pathlib import Path
from typing import Any

import numpy as np

from animation.errors import InputError
from env_bridge.cores import usable_cores

_PACKAGES = ("ovphysx", "ovstage", "physx_usd_schemas")
_UNUSED_SCHEMA = "Newton USD schema"  # ovphysx warns that it is not installed


def require_ovphysx() -> None:
    if not all(map(importlib.util.find_spec, _PACKAGES)):
        raise InputError(
            "The engine 'physx' needs NVIDIA's ovphysx, which is not installed. Add it with "
            "'pip install -e \".[physx]\"' in a checkout of Footwork. It "
            "takes over 1 GB, has NVIDIA's own licence, and runs on Windows and Linux only."
        )


class Column:
    """One quantity of every articulation, as `values` [N, ...], in metres and radians.

    These are ovphysx's tensor bindings. It deprecates them, but their successor hands out an array
    for each joint of each character, and so needs a loop over them at every step.
    """

    def __init__(self, binding: Any) -> None:
        self.binding = binding
        self.values = np.zeros(binding.shape, dtype=np.float32)

    def read(self) -> np.ndarray:
        self.binding.read(self.values)
        return self.values

    def write(self, rows: np.ndarray | None = None) -> None:
        self.binding.write(self.values, None if rows is None else rows.astype(np.int32))


class Simulation:
    """A scene in USD text, and the articulations in it whose roots are at `root_paths`."""

    def __init__(self, scene_text: str, root_paths: list[str]) -> None:
        require_ovphysx()
        self._ovphysx, ovstage, _ = _start()
        self._root_paths = root_paths
        self._physx = self._ovphysx.PhysX()
        stage = ovstage.Stage("footwork")
        self._bindings: list[Any] = []
        # At exit, ovphysx takes down what is left by itself.
        weakref.finalize(self, _destroy, self._physx, stage, self._bindings).atexit = False
        everything = ovstage.PopulationDomain.ALL
        ovstage.population.open_usd_from_string(stage, scene_text, ordinal=1, domains=everything)
        stage.advance_write_floor(ordinal=1).wait()
        self._physx.wait_task(self._physx.attach_ovstage(stage, read_ordinal=1))
        self._physx.warmup()

    def column(self, tensor_type: str) -> Column:
        kind = self._ovphysx.TensorType[tensor_type]
        with warnings.catch_warnings():
            warnings.simplefilter("ignore", DeprecationWarning)
            binding = self._physx.create_tensor_binding(
                prim_paths=self._root_paths, tensor_type=kind, raise_if_empty=True
            )
        self._bindings.append(binding)
        return Column(binding)

    def step(self, seconds: float) -> None:
        self._physx.step_sync(seconds)

    def update_links(self) -> None:
        """Moves the links to where the roots and joints that were written put them."""
        self._physx.update_articulations_kinematic()


@functools.cache
def _start() -> tuple[Any, Any, Any]:
    """The two modules, and an idle instance: with the last one, ovphysx would shut down."""
    os.environ["OMNI_TELEMETRY_DISABLE_ANONYMOUS_DATA"] = "1"
    # Its file client would otherwise run any program called `hub`, taking it for NVIDIA's cache.
    os.environ["OMNICLIENT_HUB_MODE"] = "disabled"
    import ovphysx
    import ovstage

    keys = ovphysx.types.GlobalConfigKey
    ovphysx.set_global_config(keys.CPU_ONLY, True)
    # Workers spin while they wait, which a small machine cannot spare. With 0, the caller works.
    ovphysx.set_global_config(keys.NUM_THREADS, usable_cores() if usable_cores() > 2 else 0)
    # Left alone, it logs to standard output, which --json keeps for its result.
    ovphysx.set_global_config(keys.DEFAULT_LOG_OUTPUT, False)
    idle = ovphysx.PhysX()
    ovphysx.enable_python_logging()
    logging.getLogger("ovphysx").addFilter(lambda record: _UNUSED_SCHEMA not in record.getMessage())
    # Found without an import, which would need another build of USD.
    schemas = importlib.util.find_spec("physx_usd_schemas")
    assert schemas and schemas.origin
    folders = sorted(Path(schemas.origin).parent.glob("*/resources"))
    ovstage.population.register_usd_schemas(list(map(str, folders)))
    return ovphysx, ovstage, idle


def _destroy(physx: Any, stage: Any, bindings: list[Any]) -> None:
    for binding in bindings:
        binding.destroy()
    if physx.is_stage_attached(stage):
        physx.wait_task(physx.detach_ovstage())
    physx.destroy()
    stage.destroy()
