"""What can be told of the PhysX engine without ovphysx. benchmarks/physx.py checks the rest."""

import ast
import itertools
import math
import re
import sys

import numpy as np
import pytest
from scipy.spatial.transform import Rotation

from animation.characters.description import Character
from animation.characters.loading import load_character
from animation.errors import InputError
from env_bridge.engines import make_engine
from env_bridge.physx.scene import UNITY_PACKAGE_SOLVER, scene_text
from env_bridge.ragdoll import describe_ragdoll
from trainer import bundled
from trainer.cli.main import main

RAGDOLL = describe_ragdoll(load_character("humanoid"), 30, 60)
NAMES = [body.name for body in RAGDOLL.character.bodies]


def parse(text):
    """Each prim's kind and attributes, by its path."""
    prims, open_names = {}, []
    for line in text.splitlines():
        if opening := re.fullmatch(r'(?:def|class) (\w+) "(\w+)" \(', line):
            open_names.append(opening[2])
            prims["/" + "/".join(open_names)] = {"kind": opening[1]}
        elif line == "}":
            open_names.pop()
        elif open_names and " = " in line:
            name, value = line.split(" = ")
            value = re.sub("[<>]", '"', value).replace("false", "0").replace("true", "1")
            prims["/" + "/".join(open_names)][name.split()[-1]] = ast.literal_eval(value)
    assert not open_names
    return prims


PRIMS = parse(scene_text(RAGDOLL, 3, UNITY_PACKAGE_SOLVER))


def part(kind, body_name, within=""):
    return PRIMS[f"/Ragdoll/{kind}{NAMES.index(body_name)}{within}"]


def x_axis(quaternion):
    return Rotation.from_quat(quaternion, scalar_first=True).apply([1.0, 0.0, 0.0])


def test_the_solver_is_the_one_that_the_unity_package_sets():
    source = (bundled.UNITY_PACKAGE / "Core" / "SolverSettings.cs").read_text(encoding="utf-8")
    unity = {
        name: float(value) for name, value in re.findall(r"const \w+ (\w+) = ([\d.]+)", source)
    }
    root, physics = part("body", "pelvis"), PRIMS["/World/physics"]
    assert physics["physxScene:solverType"] == ("PGS", "TGS")[int(unity["SolverType"])]
    assert root["physxArticulation:solverPositionIterationCount"] == unity["PositionIterations"]
    assert root["physxArticulation:solverVelocityIterationCount"] == unity["VelocityIterations"]
    most_deg_s = pytest.approx(math.degrees(unity["MaxSpinRadS"]))
    assert root["physxRigidBody:maxAngularVelocity"] == most_deg_s
    assert part("joint", "head")["physxJointAxis:rotZ:maxJointVelocity"] == most_deg_s


def test_joints_have_their_axes_limits_and_gains_per_degree():
    knee, hip = part("joint", "left_shin"), part("joint", "left_thigh")
    for side in "01":
        np.testing.assert_allclose(x_axis(knee[f"physics:localRot{side}"]), [0, 1, 0], atol=1e-6)
    assert knee["physics:localPos0"] == (0, 0, -0.43)
    assert (knee["physics:lowerLimit"], knee["physics:upperLimit"]) == (-5, 150)
    assert knee["drive:angular:physics:stiffness"] == pytest.approx(840 / 57.29578)
    assert (hip["limit:rotY:physics:low"], hip["limit:rotY:physics:high"]) == (-125, 35)
    assert hip["limit:transZ:physics:low"] > hip["limit:transZ:physics:high"]  # locked
    assert hip["drive:rotZ:physics:damping"] == pytest.approx(84 / 57.29578)
    assert part("joint", "left_hand")["kind"] == "PhysicsFixedJoint"


def test_shapes_and_masses_are_the_descriptions():
    shin = part("body", "left_shin", "/shape0")
    half = x_axis(shin["xformOp:orient"]) * shin["height"] / 2
    ends = np.add(shin["xformOp:translate"], [-half, half])
    np.testing.assert_allclose(ends, [[0, 0, -0.04], [0, 0, -0.36]], atol=1e-6)
    foot = part("body", "left_foot", "/shape0")
    assert [foot["size"] * side for side in foot["xformOp:scale"]] == [0.24, 0.095, 0.06]
    assert sum(part("body", name)["physics:mass"] for name in NAMES) == pytest.approx(70.0)


def test_only_the_ragdolls_pairs_collide_and_no_two_characters():
    ignored = {
        frozenset((index, int(other.removeprefix("/Ragdoll/body"))))
        for index, name in enumerate(NAMES)
        for other in part("body", name).get("physics:filteredPairs", [])
    }
    pairs = set(map(frozenset, itertools.combinations(range(len(NAMES)), 2)))
    assert pairs - ignored == set(map(frozenset, RAGDOLL.colliding_pairs))
    assert PRIMS["/World/physics"]["physxScene:invertCollisionGroupFilter"]
    group = PRIMS["/World/group2"]
    assert group["collection:colliders:includes"] == "/World/character2"
    assert group["physics:filteredGroups"] == ["/World/group2", "/World/groundGroup"]


def test_limbs_grip_the_ground_and_not_each_other():
    limb, ground = (
        PRIMS[prim["material:binding:physics"]]
        for prim in (part("body", "left_foot", "/shape0"), PRIMS["/World/ground"])
    )
    assert {each["physxMaterial:frictionCombineMode"] for each in (limb, ground)} == {"multiply"}
    for friction in ("physics:staticFriction", "physics:dynamicFriction"):
        assert limb[friction] * ground[friction] == pytest.approx(1.0)
        assert limb[friction] ** 2 < 1e-5


def test_without_ovphysx_the_way_out_is_named(monkeypatch, capsys):
    monkeypatch.setitem(sys.modules, "ovphysx", None)
    assert main(["eval", "exports/walk", "--engine", "physx"]) == 2
    assert 'pip install -e ".[physx]"' in capsys.readouterr().err


def test_a_character_too_large_for_unity_is_refused():
    described = RAGDOLL.character.model_dump()
    hand = described["bodies"][-1]
    described["bodies"] += tuple(hand | {"name": f"finger{index}"} for index in range(50))
    with pytest.raises(InputError, match="65 bodies"):
        make_engine("physx", Character.model_validate(described), 1, 30, 60)
