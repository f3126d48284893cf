"""What gameplay code does with a character: the real brain in a simulated world, or a script."""

import json
from itertools import pairwise

import numpy as np
import pytest
from scipy.spatial.transform import Rotation

from tests.made_dragon import write_standing_dragon
from tests.unity_project.csharp import FLIP, RefusedError, network_of
from tests.unity_project.worlds import ScriptedWorld

GROUND, STEP_S = np.array([700.0, -40.0, 300.0]), 1 / 60


@pytest.fixture
def walker(core, card):
    core.NewCharacter(json.dumps(card), GROUND)
    core.Enter(GROUND, np.radians(90))
    return core


def kinds(events):
    return [event[0] for event in events]


def root_offset(core):
    return core.Poses(1)[0]["Position"] - GROUND


def test_walks_to_a_goal_and_tells_of_each_step(walker):
    assert walker.Run(120, STEP_S) == []
    assert np.hypot(*root_offset(walker)[[0, 2]]) < 0.2  # with no goal, it stays put
    walker.SetPosition("goal", GROUND + np.array([4, 0, 0]))
    events = walker.Run(480, STEP_S)
    assert kinds(events).count("reached") == 1 and "fell" not in kinds(events)
    assert np.hypot(*(root_offset(walker) - [4, 0, 0])[[0, 2]]) < 0.5
    steps = events[: kinds(events).index("reached")]
    feet = [step[1] for step in steps]
    assert 5 <= len(feet) <= 10 and all(a != b for a, b in pairwise(feet))
    # Facing Unity's +X, left is +Z.
    left, right = ([s[2][2] for s in steps if s[1] == f] for f in ("left_foot", "right_foot"))
    assert np.mean(left) > np.mean(right)


@pytest.mark.parametrize(("command", "value"), [("SetLimp", True), ("SetStrength", 0.02)])
def test_a_limp_or_feeble_character_falls_once_and_respawns(walker, command, value):
    getattr(walker, command)(value)
    assert kinds(walker.Run(180, STEP_S)).count("fell") == 1
    assert root_offset(walker)[1] < 0.6
    assert bool(walker.network_inputs) == (command == "SetStrength")
    walker.SetStrength(1)
    walker.Enter(GROUND, 0)
    assert "fell" not in kinds(walker.Run(120, STEP_S))
    assert root_offset(walker)[1] > 0.85


def test_the_shipped_backflip_turns_over_and_lands_at_the_walks_physics_rate(core, card):
    flip = (FLIP / "character.json").read_text("utf-8")
    assert json.loads(flip)["physics_hz"] == card["physics_hz"]  # or the sample leaves it out
    core.network = network_of(FLIP)
    core.NewCharacter(flip, GROUND)
    core.Enter(GROUND, np.radians(90))
    events, ups = [], []
    for _ in range(96):
        events += core.Run(3, STEP_S)
        ups.append(Rotation.from_quat(core.Poses(1)[0]["Rotation"]).apply([0, 1, 0])[1])
    assert set(kinds(events)) == {"footstep"}
    assert np.count_nonzero(np.diff(np.sign(ups))) >= 4


def test_a_dragon_of_32_bodies_stands_on_its_four_feet(core, tmp_path):
    core.network = network_of(write_standing_dragon(tmp_path))
    core.NewCharacter((tmp_path / "character.json").read_text("utf-8"), GROUND)
    core.Enter(GROUND, 1)
    start_m = root_offset(core)
    assert core.Run(60, STEP_S) == []
    np.testing.assert_allclose(root_offset(core), start_m, atol=0.08)
    assert sum(body["OnGround"] for body in core.Poses(1)) == 4


def test_the_heading_holds_through_a_somersault_with_a_wobble(walker):
    facing = Rotation.from_euler("y", 70, degrees=True)
    heading = facing.as_quat()
    for pitch_deg in range(0, -361, -10):
        root = facing * Rotation.from_euler("XZ", [pitch_deg, 3], degrees=True)
        heading = walker.Heading({"Rotation": root.as_quat()}, heading)
        assert np.degrees((Rotation.from_quat(heading) * facing.inv()).magnitude()) < 3.5
    turned = Rotation.from_euler("y", -20, degrees=True).as_quat()
    np.testing.assert_allclose(walker.Heading({"Rotation": turned}, heading), turned, atol=1e-9)


def test_leaving_physics_removes_the_ragdoll_and_entering_builds_another(walker):
    walker.Leave()
    assert walker.worlds[0].disposed
    walker.Enter(GROUND, 0)
    assert walker.worlds[0].builds == 2 and walker.Run(30, STEP_S) == []


def test_drawing_goes_smoothly_between_physics_steps(walker):
    walker.SetLimp(True)
    walker.Run(20, STEP_S)
    before, half, after = (np.array(walker.Poses(s)[0]["Position"]) for s in (0, 0.5, 1))
    assert np.linalg.norm(after - before) > 0.005
    np.testing.assert_allclose(half, (before + after) / 2, atol=1e-9)


@pytest.fixture
def puppet(core, card):
    """Holds its start pose for some steps, with the named bodies on the ground."""
    core.world_kind, core.network = ScriptedWorld, lambda inputs, memory: [np.zeros(28), memory]
    core.NewCharacter(json.dumps(card), GROUND)
    core.Enter(GROUND, 0)
    names, poses = [body["name"] for body in card["character"]["bodies"]], core.Poses(1)

    def hold(steps, *grounded):
        links = [pose | {"OnGround": n in grounded} for n, pose in zip(names, poses, strict=True)]
        core.worlds[0].links = links
        return [event[:2] for event in core.Run(steps, STEP_S)]

    return hold


def test_a_flickering_contact_is_no_footstep_and_no_second_fall(puppet):
    assert puppet(10, "left_foot") + puppet(2) + puppet(1, "left_foot") == []
    assert puppet(3, "left_foot", "right_foot") == [["footstep", "right_foot"]]
    assert puppet(1, "left_hand") + puppet(30) + puppet(1, "head") == [["fell", "left_hand"]]
    assert puppet(70) + puppet(1, "head") == [["fell", "head"]]


def test_a_goal_is_reached_once_until_it_moves(core, puppet):
    def go(x, height=0):
        core.SetPosition("goal", GROUND + np.array([x, height, 0]))
        return len(puppet(2))

    told = [go(0.6), go(0.4, 9), go(0.45), go(0.6), go(0.3), go(3), go(0.4), go(-0.4)]
    assert told == [0, 1, 0, 0, 0, 0, 1, 1]


def test_a_hit_goes_to_the_nearest_body_and_strength_to_the_drives(core, card, puppet):
    point = GROUND + np.array([0.05, 1.7, 0])
    core.Hit([0, 0, 20], point)
    [(body, impulse, where)] = core.worlds[0].calls["add_impulse"]
    assert (card["character"]["bodies"][body]["name"], impulse) == ("head", [0, 0, 20])
    np.testing.assert_allclose(where, point)
    core.SetStrength(0.5)
    puppet(1)
    assert core.worlds[0].calls["scale_drives"][-1] == (0.5, 0.5)
    with pytest.raises(RefusedError, match="Strength must be 0 or more"):
        core.SetStrength(-1)


class Skeleton:
    """A mesh's bones in a T-pose, each with axes of its own, facing Unity's -X."""

    def __init__(self, core, card):
        self.links = core.Plan(json.dumps(card))["Links"]
        self.names = [link["Name"] for link in self.links]
        self.facing = Rotation.from_euler("y", -90, degrees=True)
        self._axes = Rotation.random(len(self.links), random_state=1)
        self._hips_m = card["standing_root_height_m"]

    def bones(self, shift=(0, 0, 0), **turns_deg):
        """`turns_deg` are rotation vectors from the ragdoll's rest pose, where arms hang down."""
        frames, bones = [], []
        for link, axes in zip(self.links, self._axes, strict=True):
            top = (GROUND + shift + [0, self._hips_m, 0], self.facing)
            position, rotation = frames[link["Parent"]] if frames else top
            turn = Rotation.from_rotvec(turns_deg.get(link["Name"], [0, 0, 0]), degrees=True)
            frames.append((position + rotation.apply(link["LocalPosition"]), rotation * turn))
            bones.append({"Position": frames[-1][0], "Rotation": (frames[-1][1] * axes).as_quat()})
        return bones


@pytest.fixture
def skeleton(walker, card):
    skeleton = Skeleton(walker, card)
    t_pose = skeleton.bones(left_upper_arm=[0, 0, -90], right_upper_arm=[0, 0, 90])
    bound = [name != "head" for name in skeleton.names]
    walker.BindSkin(bound, t_pose, GROUND, skeleton.facing.as_quat())
    return skeleton


def rotations(states):
    return Rotation.from_quat([state["Rotation"] for state in states])


def test_physics_starts_from_an_animations_pose_and_motion(walker, skeleton):
    pose = {"left_thigh": [-40, 10, 0], "right_upper_arm": [-20, 0, 30]}
    before = skeleton.bones([0.1, 0.5, 0], left_shin=[55, 0, 0], **pose)
    now = skeleton.bones([0, 0.5, 0], left_shin=[60, 0, 0], **pose)
    walker.EnterFromSkin(before, now, 0.1)
    bodies, shin = walker.Poses(1), skeleton.names.index("left_shin")
    for body, bone in zip(bodies, now, strict=True):
        np.testing.assert_allclose(body["Position"], bone["Position"], atol=1e-6)
    np.testing.assert_allclose(bodies[0]["Velocity"], [-1, 0, 0], atol=1e-6)
    assert np.degrees(np.linalg.norm(bodies[shin]["SpinRadS"])) == pytest.approx(50)

    # From any other pose, the mesh blends along the shortest turn to that one.
    other = skeleton.bones(left_shin=[10, 0, 0])
    gaps = [
        (rotations(walker.BlendSkin(other, share)).inv() * rotations(now)).magnitude()
        for share in (0, 0.25, 1)
    ]
    assert gaps[0].max() > 0.5
    np.testing.assert_allclose(gaps[1:], [0.75 * gaps[0], 0 * gaps[0]], atol=1e-6)
    np.testing.assert_allclose(walker.BlendSkin(other, 1)[0]["Position"], now[0]["Position"])


def test_an_impossible_pose_is_limited_and_lifted_out_of_the_ground(walker, skeleton, card):
    sunk = skeleton.bones([0, -0.2, 0], left_forearm=[90, 0, 0])  # an elbow bent backwards
    walker.EnterFromSkin(sunk, sunk, 0)
    assert root_offset(walker)[1] == pytest.approx(card["standing_root_height_m"])
    elbow = card["character"]["bodies"][skeleton.names.index("left_forearm")]["joint"]
    bent_deg = np.degrees(walker.worlds[0].data.joint("left_forearm").qpos[0])
    assert bent_deg == pytest.approx(elbow["range_deg"][0][1])
