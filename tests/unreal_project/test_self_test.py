"""The in-editor self-test, in an engine that is right and in engines that are wrong."""

import json

import pytest

from tests.unreal_project.building import WALK
from tests.unreal_project.probe import RECORDING, record


def failures(host, **faults):
    [(passed, lines)] = host.run("selftest", brain=WALK, recording=RECORDING, **faults)["report"]
    named = {line[4:].split(":")[0] for line in lines if line.startswith("OFF")}
    assert bool(passed) == (not named)
    return named, lines


def test_the_recording_is_what_the_trainers_engine_does():
    stored, fresh = json.loads(RECORDING.read_text()), record()
    assert stored["ragdoll"]["character"] == fresh["ragdoll"]["character"]
    for old, new in zip(stored["trials"], fresh["trials"], strict=True):
        assert old == new | {"recorded": pytest.approx(new["recorded"], abs=1e-3)}


def test_a_right_engine_passes(host):
    named, lines = failures(host, origin=[1e6, 2e6, 2e4])
    assert not named
    assert len(lines) == 6 and lines[-1].startswith("ok  walk: 20 s")


@pytest.mark.parametrize(
    ("fault", "expected"),
    [
        ({"gain": 1.5}, {"ball drive", "hinge drive"}),
        ({"gravity": 0.01}, {"gravity and units", "mass and force"}),
        ({"spin_sign": -1}, {"axes"}),
        ({"mass": 1.3}, {"mass and force"}),
        ({"step_s": 1 / 30}, {"time step"}),
    ],
)
def test_it_names_what_is_off(host, fault, expected):
    assert failures(host, **fault)[0] - {"walk"} == expected


def test_a_fall_fails_the_walk(host):
    assert "it fell on its" in failures(host, gain=0.02)[1][-1]
