from dataclasses import replace
from types import SimpleNamespace

import numpy as np
import pytest
import torch

from animation.errors import InputError
from env_bridge.engines import make_engine
from tests.made_skills import skill
from trainer.config.skill import SkillSettings
from trainer.tasks import judging
from trainer.tasks.dice import Dice
from trainer.tasks.disturbances import Pushes
from trainer.tasks.ending import Ending
from trainer.tasks.practice import RESTART_PERIOD, Outcome, Practice
from trainer.tasks.rewards import Choice
from trainer.tasks.skill import load_skill, with_room_for

STEP_S = 1 / 30


def practice_of(own=None, count=32, **settings):
    own = own or skill()
    own = replace(own, settings=SkillSettings(**own.settings.model_dump() | settings))
    return Practice(own, make_engine("mujoco", own.character, count, 30, 60), seed=0)


def coast(practice, steps):
    """Plays the reference with no policy."""
    world = practice.world
    still = torch.zeros(world.engine.count, 28)
    return [
        practice.step(world.seen.reference.joint_target.T, world.seen.next_memory, still)
        for _ in range(steps)
    ]


@pytest.mark.parametrize("control_hz", [30, 50, 24])
def test_scoring_pushes_give_their_impulse_every_four_seconds(control_hz):
    pushes, dice = Pushes(150.0, 200, control_hz, scoring=True), Dice(0)
    pushes.start(torch.arange(200), dice)
    force = torch.stack([pushes.advance(dice).T for _ in range(20 * control_hz + 1)], dim=1)
    size = force.norm(dim=2)
    assert size.max().item() == pytest.approx(150.0) and not force[..., 2].any()
    np.testing.assert_allclose(size.sum(dim=1) / control_hz, 5 * 150.0 * 0.2, rtol=1e-4)
    onsets = ((size[0, 1:] > 0) & (size[0, :-1] == 0)).nonzero()[:, 0]
    assert onsets.diff().tolist() == [4 * control_hz] * 4
    assert force.sum(dim=(0, 1)).norm() < 0.1 * size.sum()  # no favourite direction


def test_steering_alone_reaches_a_goal_at_any_bearing_in_time_and_stops():
    steering = skill("chase").perception.steering
    bearing = torch.linspace(-np.pi, np.pi, 25)  # includes dead ahead and dead behind
    goals = torch.stack([3 * bearing.cos(), 3 * bearing.sin(), 0 * bearing, 0 * bearing + 1.2])
    goals[1, 0] = 0.0
    state = SimpleNamespace(pos=torch.zeros(1, 3, 25), centre_vel=torch.zeros(3, 25))
    heading, command = torch.zeros(25), torch.zeros(2, 25)
    for _ in range(round((3 / 0.8 + 4) / STEP_S)):
        facing = torch.stack([heading.cos(), heading.sin()])
        command = steering.command(goals, state, facing, command)
        state.centre_vel[:2] = facing * command[0]
        state.pos[0] += state.centre_vel * STEP_S
        heading += command[1] * STEP_S
    assert (goals[:3] - state.pos[0]).norm(dim=0).max() < 0.4
    assert not command.any()


def test_scored_goals_are_three_to_eight_metres_away_with_their_time_allowance():
    task = skill("chase").make_task(2000, scoring=True)
    assert not task.start(torch.arange(2000), False, Dice(0)).any()
    goals = task.state["goals"][:2].T
    distance = goals.norm(dim=1)
    assert 3.0 <= distance.min() < 3.1 and 7.9 < distance.max() <= 8.0
    assert np.histogram(goals[:, 1].atan2(goals[:, 0]), bins=8)[0].min() > 200
    torch.testing.assert_close(task.state["goal_seconds_left"], distance / 0.8 + 4.0)


def test_an_attempt_succeeds_on_arrival_and_fails_when_late_or_fallen():
    chase = skill("chase")
    seen = practice_of(chase, count=6).world.seen
    task = chase.make_task(6, scoring=True)
    task.start(torch.arange(6), False, Dice(0))
    task.state["goals"][:2] = seen.state.pos[0, :2]
    task.state["goals"][0] += torch.tensor([0.49, 0.51, 0.51, 0.49, 3.0, 0.49])
    task.state["goal_seconds_left"] = torch.tensor([5.0, 5.0, 0.01, 5.0, 5.0, 11.0])
    fell = torch.tensor([False, False, False, True, True, False])
    # The last had until after the episode's end, so it could not have been late: no credit.
    assert task.advance(seen, fell, torch.tensor(10.0), Dice(1)).tolist() == [1, 0, -1, -1, -1, 0]
    assert (task.state["goals"][:2, [0, 2, 5]].norm(dim=0) > 2.9).all()


def test_starts_cover_the_clip_only_with_reference_state_init():
    assert practice_of().world.seen.phase.std() > 0.2
    assert not practice_of(reference_state_init=False).world.seen.phase.any()


def test_a_fall_ends_the_episode_and_a_new_one_soon_starts():
    steps = Outcome.stack(coast(practice_of(), 90))
    assert steps.failed.any(dim=0).float().mean() > 0.8
    assert steps.idle[1:][steps.failed[:-1]].all() and not (steps.failed & steps.idle).any()
    assert not steps.idle.unfold(0, RESTART_PERIOD + 1, 1).all(dim=-1).any()
    assert not steps.reward[steps.failed].any()
    assert (steps.episode_steps[1:][steps.idle[:-1] & ~steps.idle[1:]] == 1).all()


def test_lagging_behind_the_reference_ends_the_episode():
    seen, ending, lag_m_s = practice_of(count=2).world.seen, Ending(skill()), torch.zeros(2)
    seen.centre_vel_error[:] = seen.reference.centre_vel * torch.tensor([-0.1, -0.6])
    lost = [ending.lost(seen, lag_m_s := ending.lag_m_s(seen, lag_m_s)).tolist() for _ in range(90)]
    assert lost[5] == [False, False] and lost[-1] == [False, True]


def test_without_early_termination_only_time_ends_an_episode():
    practice = practice_of(early_termination=False, episode_seconds=4.0)
    outcomes = coast(practice, 121)
    assert not any(outcome.failed.any() for outcome in outcomes)
    assert torch.stack([outcome.timed_out for outcome in outcomes]).any(dim=0).all()


def test_randomisation_can_be_switched_off():
    varied, plain = practice_of(), practice_of(randomisation=False)
    assert varied.privileged()[:, :2].std(dim=0).min() > 0.05
    for _ in range(130):
        coast(plain, 1)
        assert not plain.privileged()[:, :4].any()


def test_a_blow_up_is_counted_and_leaves_everything_finite():
    practice = practice_of(count=4)
    targets = practice.world.seen.reference.joint_target.T.clone()
    targets[2] = torch.nan
    outcome = practice.step(targets, practice.world.seen.next_memory, torch.zeros(4, 28))
    assert outcome.failed.tolist() == [False, False, True, False] and practice.blow_ups == 1
    assert outcome.terms.isfinite().all() and practice.world.inputs.isfinite().all()
    assert coast(practice, 1)[0].idle.tolist() == [False, False, True, False]


def test_every_reward_is_high_on_the_reference_and_lower_off_it():
    practice = practice_of(rewards={"balance": 0.1}, early_termination=False)
    steady = Choice(torch.zeros(28, 32), torch.ones(32))
    on = practice.rewards(practice.world, steady)[1].mean(dim=1)
    for _ in range(25):
        noise = practice.world.dice.normal(0.5, 32, 28)
        seen = practice.world.seen
        off = practice.step(seen.reference.joint_target.T + noise, seen.next_memory, noise).terms
    assert len(practice.rewards.names) == 9
    assert (on > 0.5).all() and (off.mean(dim=0) < on - 0.15)[:-1].all()
    practice.world.on_ground[:] = True
    practice.world.seen.state.vel[:, 0] += 1.0
    assert practice.rewards.grip(practice.world, steady).mean() < 0.1


@pytest.mark.parametrize("combine", ["sum", "product"])
def test_rewards_combine_by_their_weights_and_zero_switches_one_off(combine):
    practice = practice_of(
        rewards={"imitation": 3, "balance": 1, "goal": 0, "smoothness": 0, "grip": 0},
        imitation={"pose": 2, "velocity": 0, "hands_and_feet": 0, "centre_of_mass": 0, "root": 0},
        combine_rewards=combine,
    )
    outcome = coast(practice, 5)[-1]
    pose, balance = outcome.terms.T
    assert practice.rewards.names == ["pose", "balance"]
    expected = 0.75 * pose + 0.25 * balance if combine == "sum" else pose**0.75 * balance**0.25
    torch.testing.assert_close(outcome.reward, expected)


def test_a_foot_that_rolls_on_its_toe_does_not_slip_but_one_that_slides_does():
    stand = skill(motion="stand")
    seen, feet = practice_of(stand, count=1).world.seen, stand.kinematics.feet
    pitch = 0.5
    toe = np.array([0.175 * np.cos(pitch) - 0.075 * np.sin(pitch), 0, 0])
    toe[2] = -0.175 * np.sin(pitch) - 0.075 * np.cos(pitch)
    seen.state.quat[feet, :, 0] = torch.tensor([np.cos(pitch / 2), 0, np.sin(pitch / 2), 0]).float()
    seen.state.spin[feet, :, 0] = torch.tensor([0.0, 3.0, 0.0])
    seen.state.vel[feet, :, 0] = -torch.tensor(np.cross([0, 3, 0], toe)).float()
    seen.state.vel[feet[1], 1] += 0.25
    np.testing.assert_allclose(judging.FootSlip(stand.kinematics)(seen)[:, 0], [0, 0.25], atol=1e-3)


def test_a_fall_is_a_body_on_the_ground_that_should_be_clear_or_a_tilt_over_70_degrees():
    walk = skill()
    seen = practice_of(count=4).world.seen
    on_ground = torch.zeros(4, 15, dtype=torch.bool)
    on_ground[:, walk.kinematics.feet] = True
    on_ground[1, walk.kinematics.names.index("left_hand")] = True
    seen.tilt_error[0, 2:] = torch.tensor([69.0, 71.0]).deg2rad()
    seen.tilt_error[1, 2:] = 0.0
    assert judging.fallen(seen, on_ground.T).tolist() == [False, True, False, True]


def test_an_episode_fits_a_long_clip_unless_the_recipe_sets_its_length():
    walk = skill().table
    slow = replace(walk, motions=(replace(walk.motions[0], fps=1.0),))
    assert with_room_for(walk, SkillSettings()).episode_seconds == 20.0
    assert with_room_for(slow, SkillSettings()).episode_seconds == slow.motions[0].seconds + 1.0
    assert with_room_for(slow, SkillSettings(episode_seconds=5)).episode_seconds == 5.0


def test_a_shove_sets_a_standing_walker_stepping():
    steering = skill("chase").perception.steering
    state = SimpleNamespace(pos=torch.zeros(1, 3, 2), centre_vel=torch.zeros(3, 2))
    state.centre_vel[1] = torch.tensor([0.1, 0.4])
    facing, still = torch.tensor([[1.0, 1.0], [0.0, 0.0]]), torch.zeros(2, 2)
    speed, turn = steering.command(torch.zeros(4, 2), state, facing, still)
    assert speed[0] == 0.0 < speed[1] and not turn.any()


def test_strength_and_self_collision_reach_the_character():
    own = load_skill(SkillSettings(motions=["stand"], strength=2.0, self_collision=False))
    np.testing.assert_allclose(
        own.kinematics.torque_limit_nm, 2 * skill().kinematics.torque_limit_nm
    )
    assert skill().character.self_collision and not own.character.self_collision


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({}, "no motion to learn"),
        ({"motions": ["wlak"]}, "Did you mean 'walk'"),
        ({"motions": ["walk", "walk"], "task": "chase"}, "from one walk"),
        ({"motions": ["walk"], "task": "chase", "chase": {"speed_m_s": 3}}, "at most 1.60 m/s"),
    ],
)
def test_a_skill_that_cannot_be_made_says_why(settings, message):
    with pytest.raises(InputError, match=message):
        load_skill(SkillSettings(**settings))


def test_practice_holds_a_one_shots_last_pose_only_briefly():
    standing = skill(motion="stand")
    brief = replace(standing.table.motions[0], loops=False)
    one_shot = replace(standing, table=replace(standing.table, motions=(brief,)))
    practice = practice_of(one_shot, 8, early_termination=False, randomisation=False)
    outcome = Outcome.stack(coast(practice, 240))
    lengths_s = outcome.episode_steps[outcome.timed_out] * STEP_S
    assert len(lengths_s) >= 16 and lengths_s.max() < brief.seconds + 2.1
