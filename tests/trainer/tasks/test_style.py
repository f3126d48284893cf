"""The style reward: that nothing but the motion gives a character away, and that runs resume."""

import functools
from dataclasses import replace

import numpy as np
import pytest
import torch

from animation.errors import InputError
from animation.geometry import quaternions as quat
from tests.made_skills import shipped, skill, tiny_config, world_of
from trainer.brain.steering import Cue
from trainer.config.skill import SkillSettings
from trainer.learning.discriminator import SAMPLES_PER_STEP
from trainer.runs.checkpoints import CheckpointStore
from trainer.tasks.dice import Dice
from trainer.tasks.skill import load_skill
from trainer.tasks.style import Style, Transitions
from trainer.training.learner import Learner
from trainer.training.saving import Record, make_checkpoint, restore

STEP_S, INSTANT_S = 1 / 30, 1e-4


@functools.cache
def dribbler():
    return load_skill(SkillSettings(character="player", task="basketball", motions=["dribble"]))


def seen_at(own, index, command, times_s, yaw_rad, ball_off_m=0.0):
    """Motion `index` as an engine would report it, turned and moved. Nothing baked is used."""
    motion, count, turn = own.table.motions[index], len(times_s), quat.from_yaw(yaw_rad)

    def placed(at_s):
        pos, rotation = own.kinematics.forward(*motion.sample(at_s))
        pos = quat.rotate(turn[:, None], pos) + np.array([3.0, -7.0, 0.0])
        return pos, quat.multiply(turn[:, None], rotation)

    (pos, rotation), early, late = (placed(times_s + s) for s in (0.0, -INSTANT_S, INSTANT_S))
    spin = quat.to_rotvec(quat.multiply(late[1], quat.inverse(early[1])))
    rates = [each / (2 * INSTANT_S) for each in (late[0] - early[0], spin)]
    bodies = torch.tensor(np.concatenate([pos, rotation, *rates], axis=2)).float().permute(1, 2, 0)
    phase = times_s / motion.seconds
    phase = phase % 1.0 if motion.loops else phase.clip(max=1.0)
    ball = None
    if motion.ball:
        frames = np.linspace(0.0, 1.0, motion.frame_count)
        offsets = (motion.ball.position_m - motion.root_pos).T
        offset = np.stack([np.interp(phase, frames, each) for each in offsets], axis=1)
        ball = torch.zeros(15, count)
        ball[:3] = torch.tensor(pos[:, 0] + quat.rotate(turn, offset + ball_off_m)).T
    perception, phase = own.perception, torch.tensor(phase).float()
    command = torch.tensor([*command, 0.0, 0.0])[: len(perception.command_names), None]
    command, goals = command.repeat(1, count), torch.zeros(4, count)
    cue = Cue(goals, perception.body.read(bodies), goals[:2], phase, command, None, ball)
    return perception.compare(cue, phase, command)


def played(own, count, index=0, command=(), pace=1.0, **changes):
    """The moments before and after `count` steps, from all over a motion."""
    random, motion = np.random.default_rng(0), own.table.motions[index]
    times_s = random.uniform(0.0, motion.seconds - STEP_S * (not motion.loops), count)
    yaw_rad = random.uniform(-np.pi, np.pi, count)
    steps_s = (0.0, pace * STEP_S)
    return [seen_at(own, index, command, times_s + s, yaw_rad, **changes) for s in steps_s]


def unlikeness(own, before, after):
    """Each column's RMS difference from the reference's own step, in its deviations."""
    transitions = Transitions(own)
    real = transitions.real(before.phase, before.command)
    error = transitions.simulated(before, after) - real
    return error.square().mean(dim=0).sqrt() / (real.var(dim=0) + 1e-3).sqrt()


def test_a_walk_played_exactly_cannot_be_told_from_the_clip_but_a_hurried_one_can():
    def reward(pace):
        style, steps = Style(skill(), seed=0), played(skill(), SAMPLES_PER_STEP, pace=pace)
        transitions = Transitions(skill()).simulated(*steps)
        for _ in range(60):
            style.discriminator.show(transitions)
        return style.judge(*steps, torch.zeros(SAMPLES_PER_STEP, dtype=torch.bool)).mean()

    assert reward(1.0) == pytest.approx(0.75, abs=0.02)
    assert reward(1.5) < 0.65


def test_turns_moves_and_flips_played_exactly_are_described_as_the_reference_is():
    hero, flipper = shipped("hero").skill, shipped("backflip").skill
    (speeds, turns), last_cell = hero.table.axes, hero.table.grid_size - 1
    cases = [(flipper, 0, ()), (hero, last_cell, (speeds.high, turns.high))]
    cases += [(hero, last_cell + k, (0.0, 0.0, k)) for k in range(1, len(hero.table.moves) + 1)]
    for own, index, command in cases:
        assert unlikeness(own, *played(own, 200, index, command)).max() < 0.25, index


def test_real_steps_come_from_every_part_of_the_table(monkeypatch):
    monkeypatch.setattr(Transitions, "real", lambda _, phase, command: (phase, command))
    hero, selector = shipped("hero").skill, shipped("selector").skill
    _, (*places, move) = Transitions(hero).draw(4000, Dice(0))
    for axis, place in zip(hero.table.axes, places, strict=True):
        assert [place.min(), place.max()] == pytest.approx([axis.low, axis.high], abs=0.02)
    moves = len(hero.table.moves)
    assert move.long().bincount() / 4000 == pytest.approx([0.5] + [0.5 / moves] * moves, abs=0.03)
    _, (clip,) = Transitions(selector).draw(500, Dice(0))
    assert clip.unique().tolist() == list(range(len(selector.table.motions)))


def test_stairs_look_like_level_ground():
    own = shipped("terrain_stairs").skill
    world, transitions = world_of(own, 64, scoring=False, anywhere=True), Transitions(own)
    seen = world.seen
    # The reference as it is fitted to the steps, and as it is on the level.
    level = own.perception.reference.at(seen.phase, seen.command)

    def described(frame, footing):
        state = replace(seen.state, pos=frame.body_pos, joint_quat=frame.joint_quat)
        state = replace(state, centre_pos=frame.centre_pos, centre_vel=frame.centre_vel)
        ahead = torch.tensor([[1.0], [0.0]]).expand(2, 64)
        posed = replace(seen, state=state, reference=frame, footing=footing, facing=ahead)
        return transitions.simulated(posed, posed)

    flat = described(level, None)
    assert (described(seen.reference, None) - flat).abs().max() > 0.3
    torch.testing.assert_close(described(seen.reference, seen.footing), flat, atol=1e-4, rtol=0)
    # The root's height is from the stair that it is on.
    assert (seen.state.pos[0, 2] - level.root_height).abs().max() > 1.0
    assert (transitions.simulated(seen, seen) - flat).abs().mean(dim=0).max() < 0.5


def test_the_ball_is_part_of_a_step():
    own = dribbler()
    assert unlikeness(own, *played(own, 300, 1, (0.0,))).max() < 0.25
    assert unlikeness(own, *played(own, 300, 1, (0.0,), ball_off_m=0.2)).max() > 1.0


def learner_for(tmp_path, *changes):
    (behavior,) = tiny_config(tmp_path, *changes, recipe="balance").behaviors.values()
    own = replace(skill(), settings=behavior.skill)
    vars(own)["perception"] = skill().perception
    return Learner(own, behavior, seed=3)


def saved(learner, folder):
    store = CheckpointStore(folder, "Stylish")
    store.save(make_checkpoint(learner, Record()))
    return store.latest()


def test_a_run_with_style_alone_logs_it_and_carries_on_bit_for_bit(tmp_path):
    changes = ("rewards.imitation=0", "rewards.style=1", "combine_rewards=product")
    first, second = learner_for(tmp_path, *changes), learner_for(tmp_path, *changes)
    for _ in range(4):
        first.improve()
    checkpoint = saved(first, tmp_path)
    assert checkpoint.tensors["discriminator/kept"] and len(checkpoint.tensors["discriminator/new"])
    restore(second, checkpoint)
    figures = {}
    for _ in range(4):
        figures |= (latest := first.improve())
        assert second.improve() == latest
    assert 0.0 < figures["Reward/style"] < 1.0 and "Reward/pose" not in figures
    assert figures["Style/Clip Score"] > figures["Style/Policy Score"]
    ours, theirs = (make_checkpoint(each, Record()).tensors for each in (first, second))
    torch.testing.assert_close(ours, theirs, rtol=0, atol=0)


def test_style_can_be_switched_on_resized_and_switched_off_in_a_run(tmp_path, capsys):
    learner = learner_for(tmp_path)
    assert learner.practice.style is None
    on = "rewards.style=0.5"
    for changes in ([on], [on, "style.hidden_units=[8]"], []):
        checkpoint, learner = saved(learner, tmp_path), learner_for(tmp_path, *changes)
        restore(learner, checkpoint)
        assert ("a new one starts" in capsys.readouterr().out) == bool(changes)
        assert ("Reward/style" in learner.improve()) == bool(changes)
    assert not saved(learner, tmp_path).group("discriminator")


@pytest.mark.parametrize(
    ("assignment", "message"),
    [
        ("rewards.style=-1", "rewards.style"),
        ("style.hidden_units=[]", "style.hidden_units"),
        ("style.hidden_units=[64,0]", "style.hidden_units"),
        ("style.learning_rate=0", "style.learning_rate"),
        ("style.gradient_penality=1", "gradient_penalty"),
        ("skill.style=0.5", "rewards.style"),
        ("skill.style=true", "rewards.style"),
    ],
)
def test_bad_settings_are_refused_by_name(tmp_path, assignment, message):
    with pytest.raises(InputError, match=message):
        tiny_config(tmp_path, assignment)
