"""Compiles the plugin's core as Unreal does, and the program that hosts it."""

import json
import subprocess
from collections import defaultdict
from dataclasses import dataclass
from pathlib import Path

import mujoco

HERE = Path(__file__).resolve().parent
REPOSITORY = HERE.parents[1]
PROJECT = REPOSITORY / "unreal_project"
PLUGIN = PROJECT / "Plugins" / "Footwork"
CORE = PLUGIN / "Source" / "Footwork" / "Private" / "FootworkCore"
WALK, BALANCE = REPOSITORY / "exports" / "walk", REPOSITORY / "exports" / "balance"
FLIP, HERO = REPOSITORY / "exports" / "backflip", REPOSITORY / "exports" / "hero"
MIXED, THROW = REPOSITORY / "exports" / "terrain_mixed", REPOSITORY / "exports" / "throw"
DRIBBLE = REPOSITORY / "exports" / "dribble"
_FLAGS = ["-std=c++20", "-fno-exceptions", "-fno-rtti", "-Wall", "-Wextra", "-Wshadow", "-Werror"]


def compile_together(sources: list[Path], folder: Path, *flags: str) -> None:
    """As one translation unit, like a unity build, so that clashing private names show."""
    unit = folder / "Unity.cpp"
    unit.write_text("".join(f'#include "{source.as_posix()}"\n' for source in sources))
    command = ["g++", *_FLAGS, f"-I{CORE.parent}", str(unit), *flags]
    done = subprocess.run(command, capture_output=True, text=True)
    assert done.returncode == 0, done.stderr[:8000]


@dataclass(frozen=True)
class Host:
    """The program of host/Main.cpp."""

    program: Path

    @staticmethod
    def build(native_prefix: Path, folder: Path, optimise: str = "-O0") -> "Host":
        physics, onnx_folder = Path(mujoco.__file__).parent, native_prefix / "lib"
        onnx_headers = next((native_prefix / "include").rglob("onnxruntime_c_api.h")).parent
        compile_together(
            [*sorted(CORE.glob("*.cpp")), HERE / "host" / "Main.cpp"],
            folder,
            *(optimise, "-D_GLIBCXX_ASSERTIONS", "-o", str(folder / "host")),
            *("-isystem", str(physics / "include"), "-isystem", str(onnx_headers)),
            *(str(next(physics.glob("libmujoco.so*"))), str(onnx_folder / "libonnxruntime.so")),
            # ONNX Runtime needs the newer C++ library that lies beside it.
            f"-Wl,--allow-shlib-undefined,--disable-new-dtags,-rpath,{physics}:{onnx_folder}",
        )
        return Host(folder / "host")

    def start(self, command: str, **options: object) -> subprocess.Popen[str]:
        arguments = [self.program, command, json.dumps(options, default=str)]
        pipe = subprocess.PIPE
        return subprocess.Popen(arguments, stdout=pipe, stderr=pipe, text=True, env={})

    def run(self, command: str, **options: object) -> dict[str, list]:
        return printed_by(self.start(command, **options))

    def refusal(self, command: str, **options: object) -> str:
        return refusal_of(self.start(command, **options))


def printed_by(process: subprocess.Popen[str]) -> dict[str, list]:
    """The host's lines, by their kind."""
    output, errors = process.communicate(timeout=120)
    assert process.returncode == 0, errors
    lines = defaultdict(list)
    for kind, *values in map(json.loads, output.splitlines()):
        lines[kind].append(values)
    return lines


def refusal_of(process: subprocess.Popen[str]) -> str:
    errors = process.communicate(timeout=120)[1]
    assert process.returncode == 2, errors
    return errors
