import json
import subprocess

import numpy as np
import pytest
import torch

from animation.errors import InputError
from trainer.config.behavior import BehaviorSettings
from trainer.scenes.brain import Layout, at_scene_scale, layout_of
from trainer.scenes.demos import read_demo, read_demos
from trainer.scenes.learner import SceneLearner

REAL_LOADER = """
import json, pathlib, sys, types
# The package's own start-up takes seconds, and the loader needs none of it.
sys.modules["mlagents.trainers.trajectory"] = types.SimpleNamespace(ObsUtil=None)
from mlagents.trainers.demo_loader import load_demonstration

found = {}
for file in pathlib.Path(sys.argv[1]).glob("*.demo"):
    spec, pairs, _ = load_demonstration(str(file))
    records = [
        {
            "done": pair.agent_info.done,
            "seen": list(pair.agent_info.observations[-1].float_data.data),
            "action": [*pair.action_info.continuous_actions, *pair.action_info.discrete_actions]
            or list(pair.action_info.vector_actions_deprecated),
        }
        for pair in pairs
    ]
    shapes = [sensor.shape for sensor in spec.observation_specs]
    found[file.name] = [shapes, spec.action_spec[0], list(spec.action_spec[1]), records]
print(json.dumps(found))
"""
# How many records later than its observation an action is stored.
LAGS = {"Expert3DBall.demo": 0, "ExpertBasic.demo": 0, "test.demo": 1, "testhybridvis.demo": 1}


@pytest.fixture
def folder(data_dir):
    return data_dir / "mlagents" / "demos"


def test_every_sample_reads_as_with_the_real_loader(folder, stock_python):
    command = [stock_python, "-c", REAL_LOADER, folder]
    real = json.loads(subprocess.run(command, check=True, stdout=subprocess.PIPE).stdout)
    demos = read_demos(folder)
    assert {demo.path.name for demo in demos} == set(LAGS)
    for demo in demos:
        shapes, continuous, branches, records = real[demo.path.name]
        assert [list(sensor.shape) for sensor in demo.spec.observations] == shapes
        assert demo.spec.continuous_size == continuous
        assert list(demo.spec.discrete_branches) == branches
        steps = [step for step, record in enumerate(records[:-1]) if not record["done"]]
        lag = LAGS[demo.path.name]
        assert demo.observations[-1].tolist() == [records[step]["seen"] for step in steps]
        assert demo.actions.tolist() == [records[step + lag]["action"] for step in steps]


@pytest.mark.parametrize("name", ["Expert3DBall.demo", "test.demo"])
def test_an_action_is_paired_with_the_observation_that_it_answered(folder, name):
    """In 3DBall the first action turns the platform about z, which is the first observation."""
    demo = read_demo(folder / name)
    turns, actions = np.diff(demo.observations[0][:, 0]), demo.actions[:, 0]

    def agreement(turns, actions):
        return np.mean(np.sign(turns) == np.sign(actions))

    paired = agreement(turns, actions[:-1])
    assert paired > max(agreement(turns, actions[1:]), agreement(turns[1:], actions[:-2]))


def test_a_cut_file_is_refused_unless_it_was_never_closed(folder, tmp_path):
    content, file = (folder / "test.demo").read_bytes(), tmp_path / "cut.demo"
    for damaged in (b"", b"not a demo", content[:5000]):
        file.write_bytes(damaged)
        with pytest.raises(InputError, match=r"cut\.demo is cut off"):
            read_demo(file)
    file.write_bytes(b"\x02\x08\x01".ljust(33, b"\0") + content[33:5000])
    actions = read_demo(file).actions
    assert len(actions) > 50
    assert np.array_equal(actions, read_demo(folder / "test.demo").actions[: len(actions)])


def cloning_learner(demo, layout=None, **cloning):
    behavior = BehaviorSettings(
        hyperparameters={"batch_size": 64, "learning_rate": 3e-3},
        network_settings={"hidden_units": 64},
        behavioral_cloning={"demo_path": "given", "num_epoch": 60, **cloning},
    )
    layout = layout or layout_of(demo.spec, behavior.network_settings, "")
    return SceneLearner("Clone", layout, behavior, [demo], 0, print)


def test_a_clone_acts_at_the_experts_strength(folder):
    demo = read_demo(folder / "Expert3DBall.demo")
    learner = cloning_learner(demo)
    learner.cloner.update(0, learner.generator)
    sent = at_scene_scale(learner.brain.policy.network(torch.tensor(demo.observations[0])))
    sent = sent.detach().numpy()
    assert (sent * demo.actions).sum() / (sent * sent).sum() == pytest.approx(1.0, abs=0.25)
    # The expert is noisy, so the yardstick is the best linear fit.
    linear_error = np.linalg.lstsq(demo.observations[0], demo.actions)[1].sum()
    assert np.square(sent - demo.actions).sum() < linear_error


def test_a_clone_makes_the_experts_choices_until_it_fades(folder):
    demo = read_demo(folder / "ExpertBasic.demo")
    learner = cloning_learner(demo, steps=100)
    assert learner.cloner.update(100, learner.generator) == {}
    learner.cloner.update(50, learner.generator)
    inputs = torch.tensor(np.hstack([*demo.observations, demo.forbidden]))
    chosen = learner.brain.policy.network(inputs).argmax(1).numpy()
    assert np.mean(chosen == demo.actions[:, 0]) > 0.9


def test_a_recording_of_another_scene_is_refused(folder):
    with pytest.raises(InputError, match=r"observation sizes \[8\] in place of \[9\]"):
        cloning_learner(read_demo(folder / "test.demo"), Layout((9,), 2, (), (64, 64), False))
