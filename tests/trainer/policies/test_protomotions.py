import json

import numpy as np
import pytest
import torch

from animation.errors import InputError
from animation.files.parsing import read_tree
from tests.made_policies import linear_policy, picking, readings
from trainer.cli.main import main
from trainer.config.skill import Clip, SkillSettings
from trainer.evaluation.brain_file import write_brain
from trainer.evaluation.episodes import run_episodes
from trainer.policies.policy import Policy, open_adapter
from trainer.tasks.skill import load_skill

# Where these inputs start, when NVIDIA's are laid end to end.
DOF_POS, LAST_TARGETS, FUTURE_ROT = 4, 65, 94


@pytest.fixture(scope="module")
def nvidias_text(data_dir):
    return json.dumps(read_tree(data_dir / "g1_motions/unified_pipeline.yaml").plain())


@pytest.fixture
def nvidias(nvidias_text):
    return json.loads(nvidias_text)


def adapter(folder, config, columns=()):
    """Its first targets are those `columns` of its inputs."""
    shapes = {each["name"]: each["shape"] for each in config["policy_inputs"]}
    weights = picking(sum(np.prod(shape) for shape in shapes.values()), columns)
    file = linear_policy(folder / "p.onnx", shapes, weights, "joint_pos_targets")
    (folder / "p.yaml").write_text(json.dumps(config))
    return open_adapter(file, folder / "p.yaml")


def test_rotations_are_x_y_z_w(tmp_path, nvidias):
    made = adapter(tmp_path, nvidias, [*range(4), *range(FUTURE_ROT + 4, FUTURE_ROT + 8)])
    coming = np.arange(16).reshape(4, 4)
    now = readings(frames=4, anchor_quat=[9, 1, 2, 3], wanted_anchor_quat=coming)
    assert made.targets(now)[0, :8].tolist() == [1, 2, 3, 9, 5, 6, 7, 4]
    assert (made.character, made.control_hz, made.steps_ahead) == ("g1", 50, (1, 2, 4, 8))


@pytest.mark.parametrize(
    ("entry", "control", "expected"),
    [
        ({}, {}, [[1, 2, 8], [0, 1, 2]]),
        ({"steps_back": [2], "fill_before_available": [7] * 29}, {}, [[1, 2, 8], [7, 7, 1]]),
        ({}, {"pd_target_max_accel": 0.5}, [[1, 2, 3.5], [0, 1, 2]]),
        ({}, {"action_ema_alpha": 0.5}, [[1, 1.5, 4.75], [0, 0.5, 1.25]]),
    ],
)
def test_targets_are_fed_back_and_filtered(tmp_path, nvidias, entry, control, expected):
    nvidias["policy_inputs"][4] |= entry
    nvidias["control"] |= control
    made = adapter(tmp_path, nvidias, [DOF_POS, LAST_TARGETS])
    for _ in range(2):
        moments = (readings(n, frames=4, joint_pos=[q] * 29) for n, q in enumerate([1, 2, 8]))
        assert np.transpose([made.targets(now)[0, :2] for now in moments]).tolist() == expected


def test_an_unknown_input_is_refused_by_name(tmp_path, nvidias):
    nvidias["policy_inputs"][3]["key"] = "current.anchor_pos"
    with pytest.raises(InputError, match=r"input 'current\.anchor_pos' is not known"):
        adapter(tmp_path, nvidias)


def test_an_exported_tracker_gives_the_brains_own_targets(data_offline, tmp_path, nvidias):
    clip = Clip(file="g1_motions/output_walk.csv", start_s=1.0, end_s=2.0, loop=False)
    rates = {"control_hz": 50, "physics_hz": 200}
    skill = load_skill(SkillSettings(character="g1", motions=[clip], senses="onboard", **rates))
    brain = skill.make_brain([16], torch.Generator().manual_seed(1))
    with torch.no_grad():
        brain.actor[-1].weight *= 10.0  # so that every input shows in the targets
        brain.normaliser.update(
            0.2
            + torch.randn(
                64, brain.feature_layout["onboard"], generator=torch.Generator().manual_seed(2)
            )
        )
    write_brain(brain, skill, tmp_path / "brain.onnx")
    assert main(["export", str(tmp_path / "brain.onnx"), "--protomotions", str(tmp_path)]) == 0

    files = tmp_path / "unified_pipeline.onnx", tmp_path / "unified_pipeline.yaml"
    written = read_tree(files[1]).plain()
    for key in ("type", "dt", "robot", "policy_outputs", "timing", "motion"):
        assert written[key] == nvidias[key]
    for ours, theirs in zip(written["policy_inputs"], nvidias["policy_inputs"], strict=True):
        assert theirs.items() <= ours.items()
    assert written["control"]["stiffness"] == pytest.approx(nvidias["control"]["stiffness"])

    with pytest.raises(InputError, match="Give it a motion"):
        Policy(*files)
    policy, errors = Policy(*files, clip), []

    def both(world):
        targets, memory = policy.control(world)
        errors.append((targets - brain(world.inputs, world.memory)[0]).abs().max())
        return targets, memory

    episodes = run_episodes(policy.skill, both, 2, 0.3, 0, "mujoco", 0.0)
    assert len(errors) == 15
    assert max(errors) < 1e-3
    assert policy.figures(episodes, policy.skill)["pose_error_cm"] > 0.0


def test_only_a_g1_tracker_is_exported(tmp_path, capsys):
    assert main(["export", "exports/walk", "--protomotions", str(tmp_path)]) == 2
    assert "is not a tracker for the G1" in capsys.readouterr().err
