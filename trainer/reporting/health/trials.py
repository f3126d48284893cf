"""Checks that run native code. As a program, it runs those named, and prints a line for each."""

import contextlib
import dataclasses
import functools
import importlib
import json
import sys
import tempfile
from collections.abc import Callable, Iterator
from importlib.metadata import version
from pathlib import Path
from typing import TYPE_CHECKING

from trainer.reporting.health.finding import REINSTALL, Finding, guarded

if TYPE_CHECKING:
    from trainer.tasks.skill import Skill

MARK = "finding: "
_MODULES = {"grpcio": "grpc", "pillow": "PIL.Image", "protobuf": "google.protobuf.message"}
_STEPS, _MOST_SAG_M, _MOST_DIFFERENCE_RAD = 10, 0.05, 1e-3
_TWO_BONES = """; FBX 7.4.0 project file
FBXHeaderExtension: {
    FBXVersion: 7400
}
Objects: {
    Model: 1, "Model::hip", "LimbNode" {
    }
    Model: 2, "Model::knee", "LimbNode" {
        Properties70: {
            P: "Lcl Translation", "Lcl Translation", "", "A", 0, -40, 0
        }
    }
    NodeAttribute: 3, "NodeAttribute::", "LimbNode" {
    }
    NodeAttribute: 4, "NodeAttribute::", "LimbNode" {
    }
}
Connections: {
    C: "OO", 1, 0
    C: "OO", 2, 1
    C: "OO", 3, 1
    C: "OO", 4, 2
}
"""


def bfloat16() -> Iterator[Finding]:
    from trainer.learning.ppo import has_fast_bfloat16

    lacking = "not on this processor, so learning uses float32, which is slower"
    yield Finding("bfloat16", "ok", "in use" if has_fast_bfloat16() else lacking)


def fbx_reader() -> Iterator[Finding]:
    from animation.errors import InputError
    from animation.readers.fbx.reader import read_fbx_model

    with tempfile.TemporaryDirectory() as folder:
        (file := Path(folder) / "trial.fbx").write_text(_TWO_BONES)
        try:
            joints = len(read_fbx_model(file).skeleton.names)
        except InputError as error:
            way_out = "Reinstall the package ufbx, or export clips as glTF or BVH."
            yield Finding(
                "FBX reader", "warning", str(error).replace(str(file), "A trial file"), way_out
            )
        else:
            yield Finding("FBX reader", "ok", f"read {joints} joints, in a process of its own")


def physics() -> Iterator[Finding]:
    from trainer.evaluation.episodes import run_episodes
    from trainer.tasks.world import World

    def stand(world: World) -> tuple:
        return world.seen.reference.joint_target.T, world.seen.next_memory

    skill = _standing()
    played = run_episodes(skill, stand, 2, _STEPS / skill.settings.control_hz, 0, "mujoco", 0.0)
    heights_m = played.body_pos[:, :, 0, 2]
    stood = played.alive.all() and (heights_m - heights_m[:, :1]).abs().max() < _MOST_SAG_M
    if stood and played.foot_down[:, -1].any():
        yield Finding("Physics", "ok", f"the humanoid stood for {_STEPS} steps")
    else:
        yield Finding("Physics", "problem", "the humanoid could not stand", REINSTALL)


def export() -> Iterator[Finding]:
    import torch

    from env_bridge.engines import make_engine
    from trainer.brain.brain import Brain
    from trainer.evaluation import brain_file
    from trainer.tasks.world import World

    skill, generator = _standing(), torch.Generator().manual_seed(0)
    settings = skill.settings
    brain = Brain(skill.perception, [32, 32], settings.actions, generator)
    for weights in brain.actor.parameters():  # a blank network does next to nothing
        weights.data.normal_(0.0, 0.05, generator=generator)
    file = brain_file.BrainFile(Path("trial.onnx"), brain_file.brain_bytes(brain, skill))
    engine = make_engine("mujoco", skill.character, 4, settings.control_hz, settings.physics_hz)
    world = World(skill, engine, 0, 0.0, scoring=True)
    world.start(torch.arange(engine.count), anywhere=True)
    world.look()
    with torch.no_grad():
        apart = float((file(world.inputs, world.memory)[0] - brain.act(world.seen)[0]).abs().max())
    found = f"ONNX Runtime and torch differ by {apart:.1g} rad"
    if apart < _MOST_DIFFERENCE_RAD:
        yield Finding("Export", "ok", found)
    else:
        yield Finding("Export", "problem", found, REINSTALL)


TRIALS: dict[str, Callable[[], Iterator[Finding]]] = {
    "bfloat16": bfloat16,
    "FBX reader": fbx_reader,
    "Physics": physics,
    "Export": export,
}


def way_out(name: str) -> str:
    """For a trial, or else for a package that does not load."""
    if name in TRIALS:
        return f"Mend any package above first. Failing that: {REINSTALL}"
    return (
        "If it lacks a DLL, install Microsoft's Visual C++ Redistributable. Otherwise run: "
        f"python -m pip install --force-reinstall --no-deps {name}=={version(name)}"
    )


def _loads(package: str) -> Iterator[Finding]:
    importlib.import_module(_MODULES.get(package, package))
    yield Finding(package, "ok", "loads")


@functools.cache
def _standing() -> "Skill":
    from trainer.config.skill import SkillSettings
    from trainer.tasks.skill import load_skill

    return load_skill(SkillSettings(motions=["stand"]))


if __name__ == "__main__":
    for name in sys.argv[1:]:
        with contextlib.redirect_stdout(sys.stderr):
            check = TRIALS.get(name) or functools.partial(_loads, name)
            (finding,) = guarded(name, check, way_out(name))
        print(f"\n{MARK}{json.dumps(dataclasses.asdict(finding))}", flush=True)
