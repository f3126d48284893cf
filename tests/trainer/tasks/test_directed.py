"""Each task's verdicts, against the same criterion worked out again from the record."""

import math
from dataclasses import replace
from types import SimpleNamespace

import numpy as np
import pytest
import torch

from animation.characters.mass import GRAVITY_M_S2
from animation.errors import InputError
from animation.geometry import quaternions as quat
from animation.motions.motion import MotionTable
from tests.made_skills import shipped, skill, world_of
from trainer.bundled import EXPORTS
from trainer.config.skill import SkillSettings
from trainer.evaluation.episodes import run_episodes
from trainer.evaluation.scoring import score_brain
from trainer.tasks.rewards import Choice, Rewards
from trainer.tasks.skill import load_skill
from trainer.tasks.stage import build_stage, terrain_of


def play(name, count, seconds, meddle=lambda inputs: inputs, **changes):
    """`meddle` may change what the brain is told, so that some attempts fail."""
    file = shipped(name)
    own = replace(file.skill, settings=file.skill.settings.model_copy(update=changes))

    def act(world):
        return file(meddle(world.inputs.clone()), world.memory)

    return run_episodes(own, act, count, seconds, 3, "mujoco", 0.0)


def misaimed(inputs):
    """Tells some that the goal is elsewhere."""
    inputs[:, -3] -= torch.linspace(0.0, 0.4, len(inputs))
    return inputs


def centres(name, played):
    kinematics = shipped(name).skill.kinematics
    arms = quat.rotate(played.body_quat.double().numpy(), kinematics.mass_centres_m)
    return played.body_pos.numpy() + arms, kinematics


def closest_m(path, goal):
    """[E], for a path [E, T, 3] that is straight between its steps."""
    shares = np.linspace(0, 1, 40)[:, None, None, None]
    points = path[:, :-1] + shares * np.diff(path, axis=1)
    return np.linalg.norm(points - goal[:, None], axis=-1).min(axis=(0, 2))


def test_a_heading_is_met_within_20_degrees_and_at_four_fifths_of_the_speed():
    def misled(inputs):
        turn = quat.from_yaw(np.linspace(0.0, 0.6, 12))
        inputs[:12, -4:-1] = torch.tensor(quat.rotate(turn, inputs[:12, -4:-1].numpy())).float()
        inputs[12:, -1] *= torch.linspace(0.6, 1.0, 12)
        return inputs

    played = play("heading", 24, 6.0, misled)
    points, kinematics = centres("heading", played)
    centre = kinematics.masses_kg @ points / kinematics.masses_kg.sum()
    velocity = (centre[:, -1, :2] - centre[:, -16, :2]) / 0.5
    way, asked = played.goals[:, -1, :2].numpy(), played.goals[:, -1, 3].numpy()
    along = (velocity * way).sum(axis=1)
    off_deg = np.degrees(np.arccos(np.clip(along / np.linalg.norm(velocity, axis=1), -1, 1)))
    clear = (abs(off_deg - 20) > 1) & (abs(along / asked - 0.8) > 0.02)
    clear &= played.alive[:, -1].numpy()
    expected = np.where((off_deg < 20) & (along > 0.8 * asked), 1, -1)
    assert (played.attempts.sum(dim=1).numpy() == expected)[clear].all()
    assert set(expected[:12]) == set(expected[12:]) == {1, -1}


def test_a_strike_counts_if_the_hand_passes_within_20_cm_of_a_goal_of_the_papers():
    played = play("strike", 24, 1.15, misaimed)
    points, kinematics = centres("strike", played)
    goal = played.goals[:, 0].numpy()
    miss_m = closest_m(points[:, :, kinematics.names.index("right_hand")], goal)
    assert ((played.attempts.sum(dim=1).numpy() > 0) == (miss_m <= 0.2)).all()
    assert miss_m.min() < 0.1 and miss_m.max() > 0.2
    assert ((np.hypot(*goal[:, :2].T) > 0.6) & (np.hypot(*goal[:, :2].T) < 0.8)).all()
    assert (abs(np.arctan2(goal[:, 1], goal[:, 0])) < 1).all()
    assert ((goal[:, 2] > 0.8) & (goal[:, 2] < 1.25)).all()


def test_a_thrown_ball_leaves_with_the_hands_speed_and_falls_freely_to_its_goal():
    played = play("throw", 16, 1.65, misaimed)
    ball, goal = played.props[:, :, 0].double().numpy(), played.goals[:, 0].numpy()
    miss_m = closest_m(ball[..., :3], goal)
    assert ((played.attempts.sum(dim=1).numpy() > 0) == (miss_m <= 0.2)).all()
    assert miss_m.min() < 0.15 and miss_m.max() > 0.2

    last = int(played.command[0, :, -1].sum()) - 1
    hand = played.body_pos[:, :, 14].numpy()
    assert np.linalg.norm(ball[:, : last + 1, :3] - hand[:, : last + 1], axis=2).max() < 0.1
    carried_m_s = 15 * (ball[:, last + 1, :3] - ball[:, last - 1, :3])
    np.testing.assert_allclose(ball[:, last, 7:10], carried_m_s, atol=0.8)
    change = ball[:, last + 9, 7:10] - ball[:, last, 7:10]
    np.testing.assert_allclose(change, np.tile([0, 0, -0.3 * GRAVITY_M_S2], (16, 1)), atol=0.01)


def test_the_hand_bears_the_weight_of_the_ball_that_it_holds(monkeypatch):
    file, forces = shipped("throw"), []
    world = world_of(file.skill, 1)
    world.task.state["goals"][0] = 50.0  # out of reach, so it waits
    monkeypatch.setattr(world.engine, "push", lambda ids, bodies, force, at: forces.append(force))
    for _ in range(30):
        world.look()
        world.task.state["fresh"][:] = False
        world.step(*file(world.inputs, world.memory))
    assert world.seen.phase == 0.0
    weight_n = torch.cat(forces[10:]).mean(dim=0).tolist()
    assert weight_n == pytest.approx([0, 0, -0.145 * GRAVITY_M_S2], abs=0.05)


def test_a_record_has_the_goal_and_the_ball(tmp_path):
    score_brain(EXPORTS / "throw" / "brain.onnx", 2, 0.2, record=tmp_path / "r.npz")
    record = np.load(tmp_path / "r.npz")
    assert {record[k].shape for k in ("goal", "ball_pos", "ball_vel", "ball_spin")} == {(2, 6, 3)}


def test_a_course_is_crossed_at_15_m_and_lost_by_a_fall_or_by_the_clock():
    def blinded(inputs):
        inputs[:4, 199:] = 0.0  # these see no beam
        return inputs

    played = play("terrain_beam", 10, 9.0, blinded)
    far_m, result = played.body_pos[:, -1, 0, 0], played.attempts.sum(dim=1)
    assert (played.attempts.count_nonzero(dim=1) == 1).all()
    assert ((result > 0) == (far_m >= 15.0)).all() and far_m.max() < 15.2
    assert played.fell[:4, -1].all() and (result[4:] > 0).sum() >= 5
    assert (play("terrain_beam", 2, 1.0).attempts.sum(dim=1) == -1).all()


def test_scoring_never_meets_a_course_of_practice_and_keeps_to_the_difficulty():
    own = shipped("terrain_gaps").skill
    practice, scored = (terrain_of(own, 20, 5, scoring) for scoring in (False, True))
    assert not {course.blocks for course in practice.courses} & {c.blocks for c in scored.courses}
    x = torch.arange(0.005, 15, 0.01)[:, None].expand(-1, 20)
    holes = (scored.heights(torch.arange(20), x, 0 * x) < -1).T.numpy()
    runs = [len(run) for row in holes for run in "".join(np.where(row, "_", " ")).split()]
    assert 13 <= max(runs) <= 16  # centimetres: half of the paper's 0.3 m


def test_a_blind_brain_on_terrain_gets_its_heights_from_the_ground_under_it():
    own = shipped("terrain_stairs").skill
    own = replace(own, settings=own.settings.model_copy(update={"heightmap": None}))
    world = world_of(own, 16, anywhere=True)
    assert world.floor_m.max() > 0.5 and world.seen.height_error.abs().max() < 0.2


def test_terrain_and_a_ball_need_the_embedded_engine():
    for name in ("terrain_gaps", "throw"):
        with pytest.raises(InputError, match="--engine mujoco"):
            build_stage(shipped(name).skill, "physx", 1, 0, True)


@pytest.mark.parametrize("gap_at_m", np.linspace(5.0, 6.1, 6))
def test_planned_steps_straddle_a_gap_wherever_it_lies(gap_at_m):
    """The reference alone, played on a point that moves at the commanded speed."""
    perception = shipped("terrain_mixed").skill.perception
    grid, steering, reference = perception.heightmap, perception.steering, perception.reference
    x, phase, command, footfalls = 0.0, torch.zeros(1), torch.tensor([[2.9], [0.0]]), []
    facing, goals = torch.tensor([[1.0], [0.0]]), torch.tensor([[1.0], [0.0], [0.0], [2.9]])
    was_down = torch.ones(2, dtype=torch.bool)
    while x < 8.0:
        state = SimpleNamespace(
            pos=torch.tensor([[[x], [0.0], [0.9]]]),
            quat=torch.tensor([[[1.0], [0.0], [0.0], [0.0]]]),
            centre_vel=torch.tensor([[command[0, 0]], [0.0], [0.0]]),
        )
        heights = -5.0 * (np.abs(x + grid.grid_m[0] - gap_at_m) < 0.25)
        ground = grid.read(torch.tensor(heights).float()[:, None], state, facing)
        cue = SimpleNamespace(
            goals=goals, state=state, facing=facing, phase=phase, last=command, ground=ground
        )
        command = steering.steer(cue)[1]
        pose = reference.at(phase, command)
        soles = x + 0.055 + pose.body_pos[perception.body.feet, 0, 0]
        down = pose.planted[:, 0] > 0.5
        footfalls += soles[down & ~was_down].tolist()
        was_down = down
        x, phase = x + command[0, 0].item() / 30, perception.phase_after(phase, pose, 1.0)
    assert np.abs(np.array(footfalls) - gap_at_m).min() > 0.25  # by chance, half would be


def test_the_best_of_several_clips_is_the_most_that_any_one_of_them_would_give():
    settings = SkillSettings(
        task="heading", motions=["walk", "walk_left", "walk_right"], best_of_clips=True
    )
    own = load_skill(settings)
    plain = Rewards(skill())  # the same weights, against one reference
    world, choice = world_of(own, 30, anywhere=True), Choice(torch.zeros(1, 30), torch.ones(30))
    posed_in, seen, imitation = world.memory[:, 3], world.seen, []
    terms = Rewards(own)(world, choice)[1]
    assert (Rewards(own).best_imitation(world, choice)[1] == posed_in).all()
    weights = torch.tensor([0.2, 0.1, 0.3, 0.2, 0.2])
    for clip in range(3):
        world.seen = own.perception.compare(seen.cue, seen.phase, torch.full((1, 30), float(clip)))
        imitation.append(weights @ plain(world, choice)[1][:5])
    torch.testing.assert_close(weights @ terms[:5], torch.stack(imitation).amax(dim=0))
    way = world.task.state["goals"]
    assert (seen.command[0][way[1] > math.sin(0.3)] == 1).all()  # the left turn


@pytest.mark.parametrize(
    ("settings", "words"),
    [
        ({"task": "cross", "motions": ["stand"]}, "needs a course"),
        ({"task": "hero", "motions": ["stand"]}, "in this order"),
        ({"task": "select", "motions": ["stand"]}, "two or more"),
        ({"task": "composite", "motions": ["stand"]}, "footwork compose"),
        ({"task": "throw", "motions": ["stand", "stand"]}, "one motion"),
        ({"task": "strike", "motions": ["stand"], "strike": {"limbs": "rigth_hand"}}, "right_hand"),
        ({"task": "throw", "motions": ["stand"], "throw": {"release_s": 9}}, "lasts"),
        ({"task": "heading", "motions": ["walk"], "heading": {"speed_m_s": 3}}, "add a run"),
        ({"task": "heading", "motions": ["walk"], "best_of_clips": True}, "two or more"),
        ({"task": "heading", "motions": ["stand"] * 2, "best_of_clips": True}, "go and turn"),
    ],
)
def test_a_task_that_cannot_be_set_says_why(settings, words):
    with pytest.raises(InputError, match=words):
        load_skill(SkillSettings(**settings))


@pytest.mark.parametrize(
    ("settings", "words"),
    [
        ({"task": "chase", "best_of_clips": True}, "task: heading"),
        ({"task": "heading", "terrain": "mixed"}, "edge of the course"),
        ({"heightmap": {"step_m": 0.01, "side_m": 1}}, "ray cast"),
        ({"strike": {"height_m": [1.2, 0.8]}}, "low < high"),
    ],
)
def test_settings_that_do_not_go_together_are_refused(settings, words):
    with pytest.raises(ValueError, match=words):
        SkillSettings(**settings)


@pytest.mark.parametrize("speed", [1.0, 2.65, 3.3, 4.0])
def test_each_go_of_however_brief_a_strike_is_judged_once(speed):
    own = shipped("strike").skill
    motions = tuple(replace(each, fps=each.fps * speed) for each in own.table.motions[:1])
    strike = own.settings.strike.model_copy(update={"moment_s": 0.45 / speed})
    settings = own.settings.model_copy(update={"strike": strike})
    own = replace(own, table=MotionTable((), motions), settings=settings)
    world, verdicts, goes = world_of(own, 1), 0, 0
    for _ in range(80):  # the body is held still, and only the phase moves on
        before = world.seen.phase
        verdicts += int(
            world.task.advance(world.seen, torch.tensor([False]), None, world.dice) != 0
        )
        world.memory = world.seen.next_memory
        world.look()
        goes += int(world.seen.phase < before)
    assert goes >= 2 and verdicts - goes in (0, 1)


def test_a_change_of_skill_is_no_change_of_pace():
    pace = score_brain(EXPORTS / "selector" / "brain.onnx", 6, 4.0)["pace"]
    assert 0.7 <= pace["low"] < pace["high"] <= 1.4
