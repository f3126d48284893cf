import dataclasses
import functools

import numpy as np
import pytest
import torch

from animation.errors import InputError
from animation.geometry import quaternions as quat
from animation.measures.kick import ball_spot_m, fastest_low_foot, inside_of_foot_m
from animation.motions.halting import brought_to_a_stand
from tests.animation.made_clips import KINEMATICS, dofs, standing
from tests.made_skills import world_of
from trainer.brain.baking import holds_last_pose
from trainer.config.skill import SkillSettings
from trainer.config.skill_responses import Response
from trainer.tasks.kick import STANDING_S, Kick
from trainer.tasks.responses import Channel, Objective
from trainer.tasks.skill import load_skill

RIGHT, LEFT = (KINEMATICS.names.index(f"{side}_foot") for side in ("right", "left"))


@functools.cache
def kicker():
    wishes = {"speed_m_s": {"target": 5.0, "scale": 5.0}}
    block = {"both_feet": True, "moved_m": 0.0}
    return load_skill(
        SkillSettings(task="kick", motions=["kick"], kick=block, responses=wishes, strength=2)
    )


def swinging(to_rad=0.9):
    """A straight right leg swings evenly through the vertical, at the eleventh of 21 frames."""
    take = standing(21)
    take.joint_pos[:, dofs("right_thigh")[1]] = np.linspace(to_rad, -to_rad, 21)
    return dataclasses.replace(take, loops=False)


def test_the_kick_is_where_the_foot_sweeps_fastest_and_the_ball_lies_at_its_toe():
    take = swinging()
    foot, moment_s = fastest_low_foot(KINEMATICS, take, KINEMATICS.feet, 0.05)
    assert foot == RIGHT and moment_s * take.fps == pytest.approx(10, abs=1)
    (box,), ankle_m = KINEMATICS.character.bodies[RIGHT].shapes, KINEMATICS.rest_pose()[0][RIGHT]
    toe_m, top_m = ankle_m[0] + box.centre_m[0] + box.size_m[0] / 2, box.size_m[2]
    spot_m = ball_spot_m(KINEMATICS, take, RIGHT, 10 / take.fps, 0.11) - take.root_pos[10, :2]
    beyond_m = np.sqrt(0.11**2 - (0.11 - top_m) ** 2)
    assert spot_m == pytest.approx([toe_m + beyond_m, ankle_m[1] + box.centre_m[1]], abs=0.005)
    for foot, inwards in ((RIGHT, 1), (LEFT, -1)):
        assert inside_of_foot_m(KINEMATICS, foot)[1] == pytest.approx(inwards * box.size_m[1] / 2)


def test_a_motion_with_no_kick_or_a_foot_over_the_ball_is_refused():
    with pytest.raises(InputError, match="shows no kick"):
        fastest_low_foot(KINEMATICS, swinging(0.05), KINEMATICS.feet, 0.05)
    with pytest.raises(InputError, match="passes over"):
        ball_spot_m(KINEMATICS, swinging(1.4), RIGHT, 19 / swinging().fps, 0.11)


def test_a_kick_that_ends_on_one_leg_is_brought_to_a_stand_without_sliding_that_foot():
    take = swinging()
    halted = brought_to_a_stand(KINEMATICS, take)
    assert not holds_last_pose(take, KINEMATICS) and holds_last_pose(halted, KINEMATICS)
    assert np.array_equal(halted.joint_pos[:21], take.joint_pos)
    body_pos, body_quat = KINEMATICS.forward(halted.root_pos, halted.root_quat, halted.joint_pos)
    assert np.abs(KINEMATICS.clearance(body_pos[-1], body_quat[-1])[[LEFT, RIGHT]]).max() < 0.003
    assert np.ptp(body_pos[20:, LEFT], axis=0).max() < 0.005
    assert body_pos[-1, LEFT, 1] - body_pos[-1, RIGHT, 1] > 0.15
    assert quat.rotate(body_quat[-1, RIGHT], np.array([0.0, 0.0, 1.0]))[2] > 0.999


def strike(world, bodies, sides):
    """Tells the task of a made strike, mirrored by `sides`, and then of the ball's leaving."""
    patch_m = torch.tensor(world.task.settings.kick.patch_m)
    rows = [
        [body, patch_m[0] + 0.03, side * patch_m[1], patch_m[2], 1, 0, 0, 6, -2 * side, 1.5]
        for body, side in zip(bodies, sides, strict=True)
    ]
    world.ball_strike = torch.tensor(rows).T.float()
    world.task.after_look(world)
    world.ball_strike[0] = -1.0
    world.props[:, 0, 7:] = torch.tensor([[4.0, 0.0, 3.0, 0.0, 0.0, 9.0 * s] for s in sides])
    world.task.after_look(world)


def test_either_foot_measures_the_same_kick_and_only_the_right_one_is_paid_once():
    world = world_of(kicker(), 4)
    strike(world, [RIGHT, LEFT, LEFT, RIGHT - 1], [1, -1, 1, -1])
    state, haste = world.task.state, torch.ones(4)
    wanted = {"patch_m": 0.03, "slip_m_s": 2.5, "alignment": 0.8, "spin_rad_s": 9.0}
    wanted |= {"speed_m_s": 5.0, "loft_rad": np.arctan(0.75), "bearing_rad": 0.0}
    assert list(wanted) == list(Kick.channels)
    for row in (0, 1):
        assert state["responses"][:, row].tolist() == pytest.approx([*wanted.values()], abs=1e-5)
    assert state["reliable"].tolist() == [1, 1, 0, 0] and state["responses"][:, 2:].isnan().all()
    assert (world.task.goal_reward(world.seen, haste) > 2.0).tolist() == [True, True, False, False]
    world.task.advance(world.seen, world.fell, torch.tensor(9.0), world.dice)
    world.task.after_look(world)
    assert world.task.goal_reward(world.seen, haste).max() <= 1.0


def test_success_needs_the_correct_foot_and_two_seconds_of_standing():
    world, steps = world_of(kicker(), 4), round(STANDING_S * kicker().settings.control_hz)
    strike(world, [RIGHT, LEFT, LEFT, LEFT], [1, -1, 1, -1])
    verdicts = []
    for step in range(steps + 3):
        fell = torch.tensor([False, step >= steps - 2, False, False])
        left_s = torch.tensor([9.0, 9.0, 9.0, float(step < steps - 2)])
        verdicts.append(world.task.advance(world.seen, fell, left_s, world.dice))
    verdicts = torch.stack(verdicts)
    assert verdicts.sum(dim=0).tolist() == [1, -1, -1, -1] and not verdicts[:steps, 0].any()


def test_a_ball_on_its_spot_is_seen_there_and_a_moved_one_by_how_far():
    world = world_of(kicker(), 2)
    steering = world.task.steering
    assert steering.astray_m(world.seen).abs().max() < 0.01
    moved = world.props[:, 0].clone()
    moved[:, :2] += torch.tensor([0.04, -0.03])
    world.engine.place_prop(torch.arange(2), 0, moved)
    world.look()
    assert (
        steering.astray_m(world.seen)[:2].T.tolist() == [pytest.approx([0.04, -0.03], abs=0.01)] * 2
    )
    assert world.task.state["responded"].all() and not world.task.state["reliable"].any()


def test_a_bell_peaks_on_its_target_a_rise_levels_off_and_the_unmeasured_earn_nothing():
    channels = {"a": Channel("", 0.5), "b": Channel("", 2.0, rises=True)}
    wishes = {
        "a": Response(target=1.0, scale=0.2, weight=2.0, within=0.1),
        "b": Response(target=6.0, scale=3.0, within=1.0),
    }
    objective = Objective(channels, wishes)
    responses = torch.tensor([[1.0, 1.2, torch.nan], [-3.0, 3.0, 60.0]])
    assert objective.reward(responses).tolist() == pytest.approx([2.0, 1.0 + np.exp(-1), 1.0])
    assert objective.shortfall(responses)[:, :2].tolist() == [pytest.approx([0, 0.2]), [4.0, 1.0]]
    with pytest.raises(InputError, match="does not measure 'c'"):
        Objective(channels, {"c": wishes["a"]})


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        ({"kick": {"foot": "right_fot"}}, "right_foot"),
        ({"kick": {"moment_s": 40}}, "the motion's end"),
        ({"motions": ["kick", "kick"]}, "one motion"),
        ({"motions": ["walk"]}, "loop: false"),
        ({"ball": {"lift": 3}}, r"kick\.ball"),
    ],
)
def test_a_recipe_that_cannot_kick_says_why(change, cause):
    with pytest.raises((InputError, ValueError), match=cause):
        load_skill(SkillSettings(**{"task": "kick", "motions": ["kick"]} | change))


def test_a_ball_with_no_lift_stays_so_when_its_recipe_is_stored():
    stored = SkillSettings(task="kick", kick={"ball": {"lift": 0}}).model_dump(mode="json")
    ball = SkillSettings.model_validate(stored).free_ball
    assert (ball.lift, ball.drag) == (0.0, 1.0)
