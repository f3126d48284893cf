import json
import subprocess
from pathlib import Path

import pytest

from animation.errors import InputError
from trainer.config.loading import config_as_yaml, load_config
from trainer.scenes.curriculum import Curriculum

REAL_CHANNEL = """
import json
from mlagents_envs.side_channel.environment_parameters_channel import EnvironmentParametersChannel

channel = EnvironmentParametersChannel()
channel.set_float_parameter("a", 2.5)
channel.set_uniform_sampler_parameters("b", 0.5, 10, 8)
channel.set_gaussian_sampler_parameters("c", 3, 1, 99)
channel.set_multirangeuniform_sampler_parameters("d", [(1, 2), (5, 7)], 10)
print(json.dumps([message.hex() for message in channel.message_queue]))
"""
SAMPLERS = """
  a: 2.5
  b: {sampler_type: uniform, sampler_parameters: {min_value: 0.5, max_value: 10}}
  c: {sampler_type: gaussian, sampler_parameters: {mean: 3, seed: 99}}
  d: {sampler_type: multirangeuniform, sampler_parameters: {intervals: [[1, 2], [5, 7]]}}
"""


@pytest.fixture
def load(tmp_path):
    def load(parameters):
        file = tmp_path / "a.yaml"
        file.write_text(f"behaviors:\n  Ball: {{}}\nenvironment_parameters:\n{parameters}")
        config = load_config(file)
        Path(file).write_text(config_as_yaml(config))
        return Curriculum(load_config(file).environment_parameters, seed=7)

    return load


def lessons(criteria):
    lesson = f"{{name: early, value: 1, completion_criteria: {{behavior: Ball, {criteria}}}}}"
    return f"  mass: {{curriculum: [{lesson}, {lesson}, {{name: last, value: 2}}]}}"


def test_samplers_are_sent_as_the_real_channel_sends_them(load, stock_python):
    real = subprocess.run([stock_python, "-c", REAL_CHANNEL], check=True, stdout=subprocess.PIPE)
    assert [payload.hex() for _, payload in load(SAMPLERS).messages()] == json.loads(real.stdout)


def test_a_lesson_needs_enough_episodes_strictly_above_the_threshold(load):
    curriculum = load(lessons("threshold: 1, min_lesson_length: 2, signal_smoothing: false"))
    assert curriculum.advance("Other", 0.0, [9, 9]) == ([], False)
    moved = [bool(curriculum.advance("Ball", 0.0, [reward])[0]) for reward in (2, 0, 3, 9, 9, 9, 9)]
    assert moved == [False, False, True, False, True, False, False]


def test_smoothing_holds_a_lesson_back(load):
    curriculum = load(lessons("threshold: 0.9, require_reset: true"))
    assert curriculum.advance("Ball", 0.0, [1.0]) == ([], False)  # 0.75
    assert curriculum.advance("Ball", 0.0, [1.0]) == (["mass"], True)  # 0.9375


def test_progress_ends_a_lesson(load):
    curriculum = load(lessons("measure: progress, threshold: 0.5"))
    assert [curriculum.advance("Ball", share, [])[0] for share in (0.5, 0.6)] == [[], ["mass"]]


@pytest.mark.parametrize(
    ("parameters", "message"),
    [
        ("  a: heavy", "must be a number"),
        ("  a: {sampler_type: uniform}", "give a number, sampler_type with"),
        ("  a: {sampler_type: uniform, sampler_parameters: {mean: 1}}", "takes max_value and min"),
        ("  a: {sampler_type: uniform, sampler_parameters: {min_value: 2}}", "the lower first"),
        ("  a: {curriculum: [{name: x, value: 1}, {name: y, value: 2}]}", "'x' needs completion"),
        (lessons("threshold: 1").replace("Ball", "Bal"), "Did you mean 'Ball'"),
        (lessons("measure: progress, threshold: 2"), "from 0 to 1"),
    ],
)
def test_a_faulty_parameter_is_named(load, parameters, message):
    with pytest.raises(InputError, match=f"line 4.*{message}"):
        load(parameters)
