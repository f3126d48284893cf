"""A football in the way of a brain that cannot see it."""

import functools
from dataclasses import replace

import numpy as np
import pytest
import torch

from animation.characters.description import Sphere
from animation.errors import InputError
from animation.measures.rolling import measure_roll
from animation.measures.solids import solids_from
from env_bridge.court import football_prop
from env_bridge.embedded.engine import MujocoEngine
from tests.made_skills import shipped, skill, stool, world_of
from trainer.bundled import CONFIGS
from trainer.config.loading import load_config
from trainer.config.skill import SkillSettings
from trainer.config.skill_tasks import Football
from trainer.evaluation.brain_file import BrainFile
from trainer.evaluation.episodes import run_episodes
from trainer.evaluation.figures import all_figures
from trainer.evaluation.recording import write_record
from trainer.reporting.scorecard import details
from trainer.reporting.trial import Trial
from trainer.runs.locating import find_brain
from trainer.tasks.stage import props_of
from trainer.viewer.address import LOOPBACK, listen
from trainer.viewer.brain_view import BrainView
from trainer.viewer.playground import Playground
from trainer.viewer.server import serving

# Folders of exports/. A name that is added here gets every test that takes a `brain`.
BRAINS = ("walk", "g1_walk")
R = 0.109


def with_football(own, **keys):
    return replace(own, settings=own.settings.model_copy(update={"football": Football(**keys)}))


@functools.cache
def play(brain, football):
    """The episodes, the skill, and the brain's actions [E, T, D]."""
    file, actions = BrainFile(find_brain(f"exports/{brain}")), []
    own = file.skill.with_football(football)

    def act(world):
        targets, memory = file(world.inputs, world.memory)
        actions.append(targets)
        return targets, memory

    played = run_episodes(own, act, 6, 12.0 if brain == "walk" else 8.0, 0, "mujoco", 0.0)
    return played, own, torch.stack(actions, dim=1).numpy()


@pytest.mark.parametrize("brain", BRAINS)
def test_its_actions_are_the_same_until_it_touches_the_ball_and_differ_after(brain, data_offline):
    played, own, actions = play(brain, True)
    _, plain, unaware = play(brain, False)
    assert own.perception.input_layout == plain.perception.input_layout
    moves = played.props[:, :, -1, 7:9].norm(dim=2).numpy() > 1e-4
    assert moves.any(axis=1).sum() >= 4
    for episode in np.flatnonzero(moves.any(axis=1)):
        touch, hz = moves[episode].argmax(), own.settings.control_hz
        apart_rad = np.abs(actions[episode, : touch + hz] - unaware[episode, : touch + hz])
        assert touch > hz / 2
        # Not to the bit: one solver has both, and rounds otherwise.
        assert apart_rad[:touch].max() < 1e-4
        assert apart_rad[touch:].max() > 3e-3


@pytest.mark.parametrize("brain", BRAINS)
def test_a_foot_meets_it_it_slows_and_stops_and_the_walker_walks_on(brain, tmp_path, data_offline):
    played, own, _ = play(brain, True)
    figures = all_figures(played, own)["football"]
    assert figures["met"] > 0.6 and figures["stops"] >= 0.5 and figures["walks_on"] >= 0.75
    assert 0.4 <= figures["slowing_m_s2"] <= 1.0
    facts = details(Trial(own, played, "scoring"))
    assert "slows at 0." in facts["The ball"] and " to 1" in facts["Bob and sway"]
    write_record(played, own, tmp_path / "record.npz")
    assert np.load(tmp_path / "record.npz")["ball_pos"][:, 0, 2] == pytest.approx(R)


def test_a_walker_that_falls_has_not_walked_on():
    played, own, _ = play("walk", True)
    fallen = replace(played, fell=torch.ones_like(played.fell))
    assert all_figures(fallen, own, gaits=1)["football"]["walks_on"] == 0.0


def test_it_lies_on_a_clips_path_and_in_practice_only_if_asked():
    own = with_football(skill(), ahead_m=2.0, left_m=0.3)
    ball = world_of(own, 2).props[:, 0]
    np.testing.assert_allclose(ball[:, :3], [[2.0, 0.3, R]] * 2, atol=0.06)
    assert props_of(own, scoring=False) == ()
    world = world_of(with_football(skill(), in_practice=True), 2, scoring=False, anywhere=True)
    assert world.props[:, 0, 0].numpy() == pytest.approx(1.5, abs=0.06)


def test_a_character_that_stays_in_place_has_it_straight_ahead():
    world = world_of(shipped("throw").skill.with_football(True), 1)
    np.testing.assert_allclose(world.props[0, 1, :3], [1.5, 0.0, R], atol=0.06)


@pytest.mark.parametrize(("control_hz", "physics_hz"), [(30, 60), (50, 200), (50, 1000)])
def test_it_rolls_to_a_stop_on_grass_at_any_rate(control_hz, physics_hz):
    """Rolling, sliding and lofted. A shell that slides keeps 3/5 of its speed."""
    engine = MujocoEngine(stool(), 3, control_hz, physics_hz, (football_prop(Football().ball),))
    balls = torch.tensor([[9.0, 0.0, R, 1.0] + [0.0] * 9] * 3)
    balls[:, 7], balls[0, 11], balls[2, 9] = torch.tensor([1.2, 2.0, 2.0]), 1.2 / R, 1.0
    engine.place_prop(torch.arange(3), 0, balls)
    track, targets = [balls], torch.zeros(3, engine._qvel_of_dof.size)
    for _ in range(round(2.6 * control_hz)):
        engine.step(targets, torch.zeros(3, 3))
        track.append(engine.read().props[:, 0])
    states = torch.stack(track, dim=1).double().numpy()
    assert states[0, -1, 0] - 9.0 == pytest.approx(1.2**2 / (2 * 0.7), rel=0.04)
    assert np.abs(states[:, -1, 7:]).max() < 0.01
    for each in states:
        roll = measure_roll(1 / control_hz, R, each[:, :3], each[:, 10:], toe_at(0.0, len(each)))
        assert roll.slowing_m_s2 == pytest.approx(0.7, rel=0.04)


def toe_at(x_m, frames):
    """A second body's sphere, of 5 cm."""
    solids = solids_from([[], [Sphere(radius_m=0.05)]])
    return solids.posed(
        np.tile([x_m, 0, R], (frames, 2, 1)), np.tile([1.0, 0, 0, 0], (frames, 2, 1))
    )


@pytest.mark.parametrize(("slowing", "stops"), [(0.5, True), (1.3, True), (0.1, False)])
def test_the_slowing_is_that_of_the_path_and_leaves_out_the_skid(slowing, stops):
    since_s = np.arange(250) * 0.02 - 1.0
    rolling_m_s = (1.5 - slowing * since_s).clip(0.0) * (since_s > 0.0)
    skid_m_s = (1.0 - 4.0 * since_s).clip(0.0) * (since_s > 0.0)
    x_m = np.cumsum(rolling_m_s + skid_m_s) * 0.02
    path_m, spin = (
        np.outer(x_m, [1, 0, 0]) + np.array([0, 0, R]),
        np.outer(rolling_m_s, [0, 1 / R, 0]),
    )
    roll = measure_roll(0.02, R, path_m, spin, toe_at(-R - 0.05, 250))
    assert (roll.struck_at.tolist(), roll.struck_by.tolist(), roll.stops) == ([51], [1], stops)
    assert roll.slowing_m_s2 == pytest.approx(slowing, rel=0.02)
    assert not len(measure_roll(0.02, R, path_m, spin, toe_at(-1.0, 250)).struck_at)


def test_the_garden_is_the_g1s_walk_in_a_scene_with_a_football():
    walk, garden = (
        next(iter(load_config(CONFIGS / f"g1_{name}.yaml").behaviors.values()))
        for name in ("walk", "garden")
    )
    added = {"scene", "football", "target", "exam_interval"}
    assert garden.skill.model_dump(exclude=added) == walk.skill.model_dump(exclude=added)
    assert garden.network_settings == walk.network_settings and garden.skill.scene
    assert (garden.skill.football.mass_kg, garden.skill.football.radius_m) == (0.43, R)


def test_the_viewer_draws_it_with_no_ghost_of_its_own():
    file = shipped("walk")
    own = file.skill.with_football(True)
    playground = Playground(own, lambda world: file(world.inputs, world.memory), 1, seed=0)
    with listen(LOOPBACK, 0) as listener, serving(listener) as server:
        BrainView(server, "walk", playground, None).draw(0.1)
    assert np.hypot(*playground.frame.props[0, 0, :2]) == pytest.approx(1.5, abs=0.01)
    shapes, colours = playground.props[0].drawn
    patches = [c for s, c in zip(shapes, colours, strict=True) if isinstance(s, Sphere)][1:]
    assert len(patches) == 12 and np.max(patches) < 50 and min(colours[0]) > 230


def test_it_is_refused_where_it_cannot_roll():
    for keys, why in (({"terrain": "slopes"}, "level ground"), ({"task": "basketball"}, "its own")):
        with pytest.raises(ValueError, match=why):
            SkillSettings(football=True, **keys)
    with pytest.raises(InputError, match="Leave out --football"):
        shipped("terrain_stairs").skill.with_football(True)
