"""The project's files, and that all of its C# compiles."""

import json
import re
import shutil
import tomllib

import pytest
from ruamel.yaml import YAML

from env_bridge.editor import protocol
from env_bridge.physx.scene import UNITY_PACKAGE_SOLVER
from tests.unity_project.csharp import HERE, REPOSITORY
from unity_project.tools.write_meta_files import PACKAGE, write_meta_files

ASSEMBLIES = {
    (fields := json.loads(path.read_bytes()))["name"]: (path.parent, fields)
    for path in PACKAGE.rglob("*.asmdef")
}
# The assembly that an asmdef must refer to, for each namespace outside the engine's own.
HOME_OF = {
    "Footwork.Core": "Footwork.Core",
    "Unity.InferenceEngine": "Unity.InferenceEngine",
    "Unity.MLAgents": "Unity.ML-Agents",
    "UnityEngine.InputSystem": "Unity.InputSystem",
}


def sources(*names):
    return [file for name in names for file in ASSEMBLIES[name][0].rglob("*.cs")]


def stubs(*names):
    return [file for name in names for file in (HERE / "stubs").glob(f"{name}*.cs")]


def files_of(folder):
    return {p.relative_to(folder): p.read_bytes() for p in folder.rglob("*") if p.is_file()}


def test_each_assembly_compiles_with_every_optional_package(compiler, core_library):
    built = [core_library, compiler.library("Unity", stubs("Unity"))]
    for name in ("Footwork.Runtime", "Footwork.Training", "Footwork.Editor"):
        defines = [rule["define"] for rule in ASSEMBLIES[name][1]["versionDefines"]]
        built.append(
            compiler.library(name, sources(name), built, [*defines, "ENABLE_INPUT_SYSTEM"])
        )


def test_a_game_compiles_with_the_inference_engine_alone(compiler, core_library):
    engine = stubs("UnityEngine", "UnityEditor", "Unity.InferenceEngine")
    built = [core_library, compiler.library("BareUnity", engine)]
    examples = re.findall(
        r"```csharp\n(.*?)```", (REPOSITORY / "docs/unity.md").read_text("utf-8"), re.S
    )
    example = core_library.with_name("Example.cs")
    example.write_text("".join(examples))
    assert examples
    compiler.library("Game", [*sources("Footwork.Runtime", "Footwork.Editor"), example], built)


@pytest.mark.parametrize("name", sorted(ASSEMBLIES))
def test_an_assembly_refers_to_what_it_uses(name):
    fields = ASSEMBLIES[name][1]
    text = "".join(file.read_text("utf-8") for file in sources(name))
    used = {home for space, home in HOME_OF.items() if f"using {space}" in text}
    assert used <= set(fields["references"]) <= {*ASSEMBLIES, *HOME_OF.values()}
    assert ("UnityEditor" in text) == (fields.get("includePlatforms") == ["Editor"])
    assert ("using UnityEngine" in text) != fields.get("noEngineReferences", False)
    if "Unity.ML-Agents" in fields["references"]:
        assert fields["defineConstraints"] == [rule["define"] for rule in fields["versionDefines"]]


def test_every_script_is_in_an_assembly_and_named_after_its_component():
    assert sorted(sources(*ASSEMBLIES)) == sorted(PACKAGE.rglob("*.cs"))
    component = r"class (\w+) : (?:MonoBehaviour|Agent|SensorComponent)"
    for file in PACKAGE.rglob("*.cs"):
        assert re.findall(component, file.read_text("utf-8")) in ([], [file.stem])


def test_every_asset_has_a_meta_file_with_a_guid_of_its_own():
    assets = [path for path in PACKAGE.rglob("[!.]*") if path.suffix != ".meta"]
    metas = sorted(PACKAGE.rglob("*.meta"))
    assert metas == sorted(path.with_name(f"{path.name}.meta") for path in assets), (
        "run unity_project/tools/write_meta_files.py"
    )
    read = [YAML(typ="base").load(meta) for meta in metas]
    assert len({re.fullmatch("[0-9a-f]{32}", fields["guid"])[0] for fields in read}) == len(assets)
    assert ["folderAsset" in each for each in read] == [m.with_suffix("").is_dir() for m in metas]


def test_writing_meta_files_keeps_the_guid_of_a_moved_asset(tmp_path):
    copy = shutil.copytree(PACKAGE, tmp_path / PACKAGE.name)
    for suffix in ("", ".meta"):
        (copy / f"Runtime/World.cs{suffix}").rename(copy / f"Core/World.cs{suffix}")
    expected = files_of(copy)
    (copy / "Runtime/Shapes.cs.meta").unlink()
    (copy / "Runtime/Gone.cs.meta").touch()
    write_meta_files(copy)
    assert files_of(copy) == expected


def test_the_project_has_ml_agents_and_the_package_does_not():
    project = PACKAGE.parents[1]
    needs = json.loads((PACKAGE / "package.json").read_bytes())["dependencies"]
    has = json.loads((project / "Packages/manifest.json").read_bytes())["dependencies"]
    assert "com.unity.ml-agents" in has.keys() - needs.keys()
    assert "com.unity.ai.inference" in needs
    version = YAML(typ="base").load(project / "ProjectSettings/ProjectVersion.txt")
    assert re.fullmatch(r"6000\.\d+\.\d+f\d", version["m_EditorVersion"])


def test_constants_agree_with_the_trainers(core):
    version = tomllib.loads((REPOSITORY / "pyproject.toml").read_text())["project"]["version"]
    assert json.loads((PACKAGE / "package.json").read_bytes())["version"] == version
    assert core.Constants() == {
        "Version": protocol.VERSION,
        "PackageVersion": version,
        "ChannelId": str(protocol.CHANNEL),
        "SolverType": ["PGS", "TGS"].index(UNITY_PACKAGE_SOLVER.kind),
        "PositionIterations": UNITY_PACKAGE_SOLVER.position_iterations,
        "VelocityIterations": UNITY_PACKAGE_SOLVER.velocity_iterations,
    }
