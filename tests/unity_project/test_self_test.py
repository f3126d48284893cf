"""The in-editor self-test passes on sound physics, and names each kind of fault."""

import json

import numpy as np
import pytest

from tests.unity_project.worlds import SimulatedWorld
from unity_project.tools.record_self_test import RECORDED, record


class SpinInDegrees(SimulatedWorld):
    def write(self, root, joint_rad, joint_rad_s):
        super().write(root | {"SpinRadS": np.radians(root["SpinRadS"])}, joint_rad, joint_rad_s)


class VelocityOfTheOrigin(SimulatedWorld):
    def build(self, plan, collide):
        super().build(plan, collide)
        self.links[0]["CentreOfMass"] = [0, 0, 0]


class SwappedAxes(SimulatedWorld):
    def write(self, root, joint_rad, joint_rad_s):
        super().write(root, np.array(joint_rad)[[0, 2, 1, 3]], joint_rad_s)


class Weak(SimulatedWorld):
    def scale_drives(self, stiffness, damping):
        super().scale_drives(0.8 * stiffness, damping)


class Feeble(SimulatedWorld):
    def scale_drives(self, stiffness, damping):
        super().scale_drives(0.01 * stiffness, 0.01 * damping)


class Undamped(SimulatedWorld):
    def scale_drives(self, stiffness, damping):
        super().scale_drives(stiffness, 0.7 * damping)


class TargetsInRadians(SimulatedWorld):
    def set_targets(self, degrees):
        super().set_targets(np.radians(degrees))


class OnTheMoon(SimulatedWorld):
    def build(self, plan, collide):
        self.gravity_m_s2 = 1.6
        super().build(plan, collide)


def failures(core):
    findings = core.Trials(RECORDED.read_text())
    assert len(findings) == 8
    return {finding["Name"]: finding["Detail"] for finding in findings if not finding["Passed"]}


def test_the_recorded_values_are_the_embedded_engines():
    stored, fresh = json.loads(RECORDED.read_bytes()), json.loads(json.dumps(record()))
    assert stored["ragdoll"]["character"] == fresh["ragdoll"]["character"]
    for old, new in zip(stored["trials"], fresh["trials"], strict=True):
        np.testing.assert_allclose(old.pop("bodies"), new.pop("bodies"), atol=1e-4)
        assert old == new


def test_sound_physics_passes(core, card):
    assert failures(core) == {}
    walk = core.Walk(json.dumps(card))
    assert walk["Passed"] and walk["Detail"].startswith("20 s without a fall"), walk
    assert core.worlds[-1].data.time == pytest.approx(20)
    assert all(world.disposed for world in core.worlds)


@pytest.mark.parametrize(
    ("world_kind", "first_to_fail"),
    [
        (SpinInDegrees, "spin units"),
        (VelocityOfTheOrigin, "velocity"),
        (SwappedAxes, "joint axes"),
        (Weak, "drive stiffness"),
        (TargetsInRadians, "drive stiffness"),
        (Undamped, "drive damping"),
        (OnTheMoon, "gravity"),
    ],
)
def test_a_fault_is_named(core, world_kind, first_to_fail):
    core.world_kind = world_kind
    assert next(iter(failures(core))) == first_to_fail


def test_a_fall_fails_the_walk(core, card):
    core.world_kind = Feeble
    walk = core.Walk(json.dumps(card))
    assert not walk["Passed"] and "hit the ground after" in walk["Detail"]
