"""What can be known of the glue and the project's files without Unreal."""

import configparser
import json
import re
import tomllib

import pytest

from tests.unreal_project.building import (
    CORE,
    HERE,
    PLUGIN,
    PROJECT,
    REPOSITORY,
    compile_together,
)

SOURCES = sorted(
    file
    for root in (PROJECT, PLUGIN)
    for file in (root / "Source").rglob("*")
    if file.suffix in (".h", ".cpp")
)
CARDS = sorted(REPOSITORY.glob("exports/*/character.json"))
REFLECTED = [file for file in SOURCES if "UCLASS(" in file.read_text(encoding="utf-8")]


def includes(file):
    return re.findall(r'^#include "(.+)"', file.read_text(encoding="utf-8"), re.MULTILINE)


def test_the_glue_compiles_against_the_stubs(tmp_path):
    own = {file.name for file in SOURCES}
    for name in {name for file in SOURCES for name in includes(file)}:
        if name.split("/")[-1] not in own:
            (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
            (tmp_path / name).write_text('#include "UnrealEngine.h"\n')
    for header in REFLECTED:
        base = re.search(r"^class .+ : public (\w+)$", header.read_text("utf-8"), re.MULTILINE)[1]
        generated = f"#undef GENERATED_SUPER\n#define GENERATED_SUPER {base}\n"
        (tmp_path / f"{header.stem}.generated.h").write_text(generated)
    # The glue comes first, so that the core too is compiled under Unreal's macros.
    units = sorted((f for f in SOURCES if f.suffix == ".cpp"), key=lambda f: f.parent == CORE)
    folders = (tmp_path, HERE / "stubs", CORE.parents[1] / "Public")
    compile_together(units, tmp_path, "-fsyntax-only", *(f"-I{folder}" for folder in folders))


def test_the_core_includes_nothing_of_the_engine():
    for file in CORE.iterdir():
        assert all(name.startswith("FootworkCore/") for name in includes(file)), file


def test_reflected_headers_keep_the_header_tools_rules():
    assert len(REFLECTED) > 3
    for header in REFLECTED:
        assert includes(header)[-1] == f"{header.stem}.generated.h"
        for line in header.read_text(encoding="utf-8").splitlines():
            if re.search(r"U(PROPERTY|FUNCTION)\(.*(Blueprint|Anywhere)", line):
                assert "Category" in line, (header.name, line)


def test_no_two_sources_share_a_name():
    assert len({file.name.lower() for file in SOURCES}) == len(SOURCES)


def test_every_declared_module_has_rules_and_an_entry_point():
    for described in (PROJECT / "FootworkProject.uproject", PLUGIN / "Footwork.uplugin"):
        description = json.loads(described.read_text(encoding="utf-8"))
        assert description["FileVersion"] == 3
        folders = {path.name: path for path in described.parent.glob("Source/*") if path.is_dir()}
        assert set(folders) == {module["Name"] for module in description["Modules"]}
        for name, folder in folders.items():
            assert f"class {name} : ModuleRules" in (folder / f"{name}.Build.cs").read_text()
            code = "".join(file.read_text(encoding="utf-8") for file in folder.rglob("*.cpp"))
            assert len(re.findall(rf"IMPLEMENT_\w*MODULE\(\w+, {name}\b", code)) == 1


def test_the_plugin_has_the_trainers_version():
    version = tomllib.loads((REPOSITORY / "pyproject.toml").read_text())["project"]["version"]
    assert json.loads((PLUGIN / "Footwork.uplugin").read_text())["VersionName"] == version
    assert f'PluginVersion = "{version}"' in (CORE / "Wire.h").read_text()


@pytest.mark.parametrize("file", CARDS, ids=lambda file: file.parent.name)
def test_the_projects_physics_suits_each_shipped_brain(file):
    settings = configparser.ConfigParser()
    settings.read(PROJECT / "Config" / "DefaultEngine.ini")
    physics = settings["/Script/Engine.PhysicsSettings"]
    card = json.loads(file.read_text("utf-8"))
    assert physics.getboolean("bTickPhysicsAsync")
    steps_per_s = round(1 / physics.getfloat("AsyncFixedTimeStepSize"))
    # A ball brain's sample sets its own, shorter step, which would double the cost of all others.
    assert steps_per_s * (2 if "free_ball" in card else 1) == card["physics_hz"]
    assert round(physics.getfloat("DefaultGravityZ")) == round(-100 * card["gravity_m_s2"])
