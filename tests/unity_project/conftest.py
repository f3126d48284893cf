import json

import pytest

from tests.unity_project.csharp import EXPORTS, HERE, WALK, Compiler, Core, network_of
from tests.unity_project.worlds import SimulatedWorld
from unity_project.tools.write_meta_files import PACKAGE


@pytest.fixture(scope="session")
def compiler(dotnet, tmp_path_factory):
    return Compiler(dotnet, tmp_path_factory.mktemp("csharp"))


@pytest.fixture(scope="session")
def core_library(compiler):
    return compiler.library("Footwork.Core", (PACKAGE / "Core").rglob("*.cs"))


@pytest.fixture(scope="session")
def running_core(compiler, core_library):
    harness = compiler.program("Harness", (HERE / "harness").glob("*.cs"), [core_library])
    core = Core(compiler.dotnet, harness, SimulatedWorld)
    yield core
    core.close()


@pytest.fixture
def core(running_core):
    network = running_core.network
    running_core.world_kind, running_core.worlds, running_core.network_inputs = (
        SimulatedWorld,
        [],
        [],
    )
    yield running_core
    running_core.network = network


@pytest.fixture
def shipped(core):
    """Makes a character with a brain of exports/, and gives its card."""

    def make(name, ground):
        text = (EXPORTS / name / "character.json").read_text("utf-8")
        core.network = network_of(EXPORTS / name)
        core.NewCharacter(text, ground)
        return json.loads(text)

    return make


@pytest.fixture
def card():
    return json.loads((WALK / "character.json").read_bytes())
