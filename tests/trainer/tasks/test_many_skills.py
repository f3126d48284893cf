"""The selector, and composites of separate runs."""

import json
import math

import numpy as np
import onnx
import pytest
import torch

from animation.errors import InputError
from tests.made_skills import shipped, tiny_config, tiny_run, world_of
from tests.trainer.brain.test_export import PORTABLE
from trainer.brain.composite import CompositeBrain
from trainer.cli.main import main
from trainer.composing import compose
from trainer.evaluation.brain_file import BrainFile
from trainer.evaluation.episodes import run_episodes
from trainer.training.run import train


def test_the_selector_finishes_each_skill_and_then_does_the_one_asked_for():
    file = shipped("selector")
    played = run_episodes(file.skill, lambda w: file(w.inputs, w.memory), 12, 7.0, 1, "mujoco", 0)
    clip, asked, alive = played.command[..., 0], played.goals[..., 0], played.alive[:, 1:]
    begins = (played.phase[:, 1:] == 0) & alive
    assert (clip[:, 0] == asked[:, 0]).all() and (clip[:, 1:] == asked[:, 1:])[begins].all()
    assert (clip.diff(dim=1) == 0)[~begins].all() and played.phase[:, :-1][begins].min() > 0.9
    assert len(clip[:, 1:][begins].unique()) == 4
    assert (played.attempts > 0).sum() == begins.sum()


def run_of(folder, name, *changes):
    brief = "max_steps=256", "episode_seconds=0.5", "env_settings.no_view=true"
    train(tiny_config(folder, *brief, *changes, run_id=name), last_exam=False)
    return folder / name


@pytest.fixture(scope="module")
def runs(tmp_path_factory):
    folder = tmp_path_factory.mktemp("skills")
    changes = {
        "calm": ("motions=[{file: stand, speed: 4}]",),
        "strong": ("motions=[{file: stand, speed: 5}]", "strength=2", "foresight=true"),
        "walker": ("motions=[{file: walk, speed: 4}]", "timing=adaptive"),
    }
    return [run_of(folder, name, *c) for name, c in changes.items()]


@pytest.fixture(scope="module")
def composite(runs, tmp_path_factory):
    path = tmp_path_factory.mktemp("composite") / "all.onnx"
    assert main(["compose", *map(str, runs), "-o", str(path)]) == 0
    return path


def test_a_composite_is_one_portable_file_that_names_its_skills(composite):
    assert {node.op_type for node in onnx.load(composite).graph.node} <= PORTABLE
    (goal,) = json.loads(composite.with_name("character.json").read_text())["goals"]
    assert goal["choices"] == ["any", "calm", "strong", "walker"]


def test_within_a_skill_a_composite_acts_as_that_skills_own_brain(runs, composite):
    file = BrainFile(composite)
    world = world_of(file.skill, 8, anywhere=True)
    world.memory[:, 0] *= 0.6
    for index, run in enumerate(runs):
        world.memory[:, 3] = index
        targets, memory = file(world.inputs, world.memory)
        own = BrainFile(run / "Balancer.onnx")(world.inputs[:, :-1], world.memory[:, :3])
        torch.testing.assert_close((targets, memory[:, :3]), own, rtol=0, atol=1e-5)
        assert (memory[:, 3] == index).all()


def test_at_its_end_a_skill_is_followed_by_any_other_or_by_the_one_asked_for(composite):
    file = BrainFile(composite)
    world = world_of(file.skill, 60, anywhere=True)
    world.memory[:, 0], world.memory[:, 3] = 0.99, torch.arange(60) % 3
    world.inputs[:, -1] = 0.0
    following = file(world.inputs, world.memory)[1]
    pairs = set(zip(world.memory[:, 3].tolist(), following[:, 3].tolist(), strict=True))
    assert pairs == {(a, b) for a in range(3) for b in range(3) if a != b}
    assert (following[:, 0] == 0).all()
    world.inputs[:, -1] = 2.0
    assert (file(world.inputs, world.memory)[1][:, 3] == 1).all()
    assert (file(world.inputs, 0 * world.memory)[1][:, 3] == 1).all()  # also as the first


def test_skills_are_drawn_with_boltzmanns_odds():
    expert = torch.nn.Module()
    expert.brain = type("Brain", (), {"target_size": 1})
    brain = CompositeBrain([expert] * 4, None, torch.ones(4), temperature=0.3)
    values, dice = torch.tensor([0.5, 0.9, -0.1, 0.7]), torch.linspace(0, 1, 5001)[:-1]
    drawn = brain.draw(values[:, None], torch.tensor([0.0, 1, 0, 0])[:, None], dice)
    odds = np.array([math.exp(0.5 / 0.3), 0, math.exp(-0.1 / 0.3), math.exp(0.7 / 0.3)])
    np.testing.assert_allclose(np.bincount(drawn.int()) / 5000, odds / odds.sum(), atol=1e-3)


def test_runs_that_cannot_be_joined_are_refused_and_nothing_is_written(runs, composite, tmp_path):
    loose = run_of(tmp_path, "loose", "damping=0.5")
    both = run_of(tmp_path, "both", "motions=[stand,stand]")
    for given, words in [
        (runs[:1], "two or more"),
        ([runs[0], loose], "same character, height_m, damping"),
        ([runs[0], both], "one --clip"),
    ]:
        with pytest.raises(InputError, match=words):
            compose(given, tmp_path / "no.onnx", 0.3)
    assert not (tmp_path / "no.onnx").exists()
    with pytest.raises(InputError, match="is a composite"):
        tiny_run(tmp_path, initialize_from=str(composite))
