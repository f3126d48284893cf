"""Compiles C# with the SDK's compiler alone, so with no NuGet, and talks to the harness."""

import json
import os
import subprocess
from pathlib import Path

import numpy as np
import onnxruntime

HERE = Path(__file__).parent
REPOSITORY = HERE.parents[1]
EXPORTS = REPOSITORY / "exports"
WALK, FLIP = EXPORTS / "walk", EXPORTS / "backflip"
_ENVIRONMENT = {"DOTNET_SYSTEM_GLOBALIZATION_INVARIANT": "1", "DOTNET_EnableDiagnostics": "0"}


class RefusedError(Exception):
    """The core threw a FootworkException."""


class Compiler:
    """C# 9 against .NET Standard 2.1, as in Unity 6, with warnings as errors."""

    def __init__(self, dotnet: Path, folder: Path):
        self.dotnet, self._folder = dotnet, folder
        self._compiler = max(dotnet.parent.glob("sdk/*/Roslyn/bincore/csc.dll"))

    def library(self, name, sources, references=(), defines=()):
        standard = max(self.dotnet.parent.glob("packs/NETStandard.Library.Ref/*/ref/*"))
        options = ["-target:library", *(f"-define:{define}" for define in defines)]
        return self._compile(name, sources, [standard / "netstandard.dll", *references], options)

    def program(self, name, sources, references):
        runtime = max(self.dotnet.parent.glob("packs/Microsoft.NETCore.App.Ref/*/ref/*"))
        framework = {"name": "Microsoft.NETCore.App", "version": f"{runtime.name[3:]}.0"}
        config = json.dumps({"runtimeOptions": {"framework": framework}})
        (self._folder / f"{name}.runtimeconfig.json").write_text(config)
        return self._compile(name, sources, [*runtime.glob("*.dll"), *references], ["-target:exe"])

    def _compile(self, name, sources, references, options):
        output, listing = self._folder / f"{name}.dll", self._folder / f"{name}.rsp"
        lines = ["-nologo", "-nostdlib", "-langversion:9", "-warnaserror", "-warn:4", *options]
        lines += [f'-out:"{output}"', *(f'-r:"{path}"' for path in references)]
        listing.write_text("\n".join([*lines, *(f'"{path}"' for path in sources)]))
        command = [self.dotnet, self._compiler, "-noconfig", f"@{listing}"]
        done = subprocess.run(
            command, capture_output=True, text=True, env=os.environ | _ENVIRONMENT
        )
        assert done.returncode == 0, done.stdout + done.stderr
        return output


class Core:
    """The core in a process of its own: `core.Run(...)` calls `Commands.Run`.

    It calls back for physics, which `world_kind` supplies, and for ONNX Runtime.
    """

    def __init__(self, dotnet, harness, world_kind):
        pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "encoding": "utf-8"}
        self._process = subprocess.Popen([dotnet, harness], env=os.environ | _ENVIRONMENT, **pipes)
        self.world_kind, self.worlds, self.network_inputs = world_kind, [], []
        self.network = network_of(WALK)

    def close(self):
        self._process.kill()
        self._process.communicate()

    def __getattr__(self, command):
        return lambda *arguments: self._run(command, arguments)

    def make_world(self, origin):
        self.worlds.append(self.world_kind(np.array(origin)))
        return len(self.worlds) - 1

    def run_network(self, inputs, memory):
        self.network_inputs.append((inputs, memory))
        return self.network(inputs, memory)

    def _run(self, command, arguments):
        self._send([command, *arguments])
        while "call" in (message := json.loads(self._process.stdout.readline())):
            target = self if message["world"] < 0 else self.worlds[message["world"]]
            answer = getattr(target, message["call"])(*message["args"])
            if message.get("answer"):
                self._send(answer)
        assert "crashed" not in message, message["crashed"]
        if "refused" in message:
            raise RefusedError(message["refused"])
        return message["result"]

    def _send(self, value):
        text = json.dumps(value, default=lambda array: array.tolist())
        self._process.stdin.write(text.replace("NaN", '"NaN"') + "\n")
        self._process.stdin.flush()


def network_of(folder):
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = 1
    sessions = []

    def run(inputs, memory):
        if not sessions:
            sessions.append(onnxruntime.InferenceSession(folder / "brain.onnx", options))
        feed = {"obs_0": np.float32([inputs]), "recurrent_in": np.float32([[memory]])}
        outputs = sessions[0].run(["deterministic_continuous_actions", "recurrent_out"], feed)
        return [output.ravel() for output in outputs]

    return run
