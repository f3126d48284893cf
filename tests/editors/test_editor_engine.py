"""The editor as an engine, against the embedded one, and each way in which an editor can fail."""

import contextlib
import json

import pytest
import torch

from animation.characters.kinematics import Kinematics
from animation.characters.loading import load_character
from animation.errors import InputError
from env_bridge.editor import editor as editor_module
from env_bridge.editor.editor import Editor
from env_bridge.editor.presence import EditorOptions
from env_bridge.engine import EngineLostError, GaveUpError, StartState
from env_bridge.engines import make_engine
from tests.made_skills import stool
from tests.stand_ins.editor_process import free_port
from trainer.bundled import EXPORTS
from trainer.cli.main import main
from trainer.evaluation.scoring import score_brain

HUMANOID = load_character("humanoid")
BOTH = pytest.mark.parametrize("name", ["unity", "unreal"])


@contextlib.contextmanager
def listening(name, timeout_s=120):
    with Editor(name, EditorOptions("Walker", port=0, timeout_s=timeout_s)) as editor:
        editor.said = []
        editor.say = editor.said.append
        yield editor


def random_start(character, count, seed):
    """Leaning, moving and just above the ground."""
    kinematics, generator = Kinematics(character), torch.Generator().manual_seed(seed)
    root = 0.2 * torch.randn(count, 13, generator=generator)
    root[:, 2], root[:, 3] = kinematics.standing_root_height_m + 0.05, 2.0
    root[:, 3:7] /= root[:, 3:7].norm(dim=1, keepdim=True)
    joints = 0.15 * torch.randn(2, count, kinematics.dof_count, generator=generator)
    return StartState(root, *joints)


def started(editor, count=3):
    engine = make_engine(editor, HUMANOID, count, 30, 60)
    engine.place(torch.arange(count), random_start(HUMANOID, count, seed=0))
    engine.read()
    return engine


def coast(engine, steps):
    for _ in range(steps):
        engine.step(torch.zeros(engine.count, 28), torch.zeros(engine.count, 3))
        state = engine.read()
    return state


def history(source, character):
    """Through steps with pushes, and a place and a vary for some characters in their midst."""
    engine, some = make_engine(source, character, 5, 30, 60), torch.tensor([1, 4])
    engine.place(torch.arange(5), random_start(character, 5, seed=1))
    states = [engine.read()]
    for step in range(9):
        wish = random_start(character, 5, seed=10 + step)
        if step == 2:
            engine.vary(some, torch.tensor([0.5, 1.2]), torch.tensor([0.2, 0.7]))
        engine.step(wish.joint_pos, 100.0 * wish.root[:, 7:10])
        if step == 5:
            engine.place(some, random_start(character, 2, seed=2))
        states.append(engine.read())
    return [torch.stack([getattr(s, field) for s in states]) for field in ("bodies", "on_ground")]


@BOTH
def test_states_and_placements_equal_the_embedded_engines(stand_in, name):
    for character in (HUMANOID, stool()):
        with listening(name) as editor:
            stand_in.play(name, editor.port, keeps_time=False)
            bodies, on_ground = history(editor, character)
        stand_in.report()
        expected_bodies, expected_on_ground = history("mujoco", character)
        torch.testing.assert_close(bodies, expected_bodies, atol=1e-3, rtol=0)
        assert on_ground.any() and torch.equal(on_ground, expected_on_ground)


@BOTH
def test_the_shipped_walk_walks_and_a_score_cut_short_starts_again(stand_in, name, capsys):
    port, episodes = free_port(), ["--episodes", "4", "--seconds", "5"]
    stand_in.play(name, port, fault="stop", at_step=9)
    stand_in.play(name, port)
    link = ["--engine", name, "--editor-port", str(port), "--timeout-wait", "120"]
    assert main(["eval", str(EXPORTS / "walk"), *episodes, *link, "--json"]) == 0
    printed = capsys.readouterr()
    scorecard, embedded = json.loads(printed.out), score_brain(EXPORTS / "walk/brain.onnx", 4, 5.0)
    assert (scorecard["engine"], scorecard["survival"]) == (name, 1.0)
    assert scorecard["pose_error_cm"] == pytest.approx(embedded["pose_error_cm"], rel=0.1)
    assert printed.err.count("Press Play") == 2 and "will start again" in printed.err
    assert stand_in.report()["steps"] == 9 < stand_in.report()["steps"]


def test_a_second_engine_takes_the_editor_over(stand_in):
    with listening("unity") as editor:
        stand_in.play("unity", editor.port, keeps_time=False)
        first, second = started(editor, 3), started(editor, 2)
        assert second.ready and not first.ready
        with pytest.raises(EngineLostError):
            coast(first, 1)
        second.show_goals(torch.tensor([[1.0, 2.0, 0.0], [3.0, 4.0, 0.0]]))
        assert coast(second, 1).bodies.shape == (2, 15, 13)
    report = stand_in.report()
    assert [setup["count"] for setup in report["setups"]] == [3, 2]
    assert report["markers"] == [[1, 2, 0], [3, 4, 0]]


@pytest.mark.parametrize(
    ("name", "fault", "message"),
    [
        ("unity", "stop", "Unity left: Play was stopped"),
        ("unreal", "stop", "Unreal left: Play was stopped"),
        ("unity", "no field", "connected, but no Footwork training field.*'3DBall'"),
        ("unity", "behaviour name", "behaviour name 'Walker'. It has agents of 'My Behavior'"),
        ("unreal", "protocol", "0.0.7 of the Footwork plugin .* protocol 99, .* speaks 1"),
        ("unity", "observation size", "have 211 observations .* has 212"),
        ("unity", "missing character", "reported 2 characters, where each of 3"),
        ("unreal", "cut off", "cut off"),
        ("unreal", "oversized", "oversized message: 1,073,741,824 bytes"),
    ],
)
def test_a_fault_is_named_and_play_works_again(stand_in, name, fault, message):
    with listening(name) as editor:
        stand_in.play(name, editor.port, fault=fault, at_step=3, keeps_time=False)
        with pytest.raises(EngineLostError, match=message) as lost:
            coast(started(editor), 5)
        assert not isinstance(lost.value, GaveUpError)
        stand_in.report()
        stand_in.play(name, editor.port, keeps_time=False)
        assert not coast(started(editor), 5).blew_up.any()
    stand_in.report()


def test_nan_ends_one_characters_episode(stand_in):
    with listening("unity") as editor:
        stand_in.play("unity", editor.port, fault="nan", at_step=3, keeps_time=False)
        state = coast(started(editor), 2)
    stand_in.report()
    assert state.blew_up.tolist() == [False, True, False] and state.bodies.isfinite().all()
    assert f"NaN for the body '{HUMANOID.bodies[3].name}' of character 1" in editor.said[-1]


def test_an_editors_own_problem_is_printed(stand_in):
    with listening("unreal") as editor:
        stand_in.play("unreal", editor.port, fault="problem")
        started(editor)
    stand_in.report()
    assert "Unreal says: The solver is PGS." in editor.said


def test_nobody_there_is_told_from_an_editor_that_is_silent(stand_in):
    with listening("unreal", timeout_s=0.05) as editor:
        with pytest.raises(GaveUpError, match=f"Nobody connected to port {editor.port}"):
            started(editor)
        with pytest.raises(InputError, match=f"Port {editor.port} is busy.*--editor-port"):
            Editor("unreal", EditorOptions(port=editor.port))
    with listening("unreal") as editor:
        stand_in.play("unreal", editor.port, fault="pause", at_step=2)
        engine = started(editor)
        editor._options = EditorOptions("Walker", timeout_s=0.2)
        with pytest.raises(GaveUpError, match="connected, but no agent asks for decisions"):
            coast(engine, 1)
    stand_in.unpause()
    stand_in.report()


def test_a_scene_with_nothing_in_it_is_pointed_out_while_waiting(stand_in, monkeypatch):
    monkeypatch.setattr(editor_module, "_SILENCE_S", 0.1)
    monkeypatch.setattr(editor_module, "_PATIENCE_S", 0.1)
    with listening("unreal") as editor, pytest.raises(EngineLostError, match=r"^$"):
        editor.should_stop = lambda: "no Footwork training field answers" in "".join(editor.said)
        stand_in.play("unreal", editor.port, fault="empty scene")
        started(editor)
    stand_in.unpause()
    stand_in.report()


def test_a_stop_ends_the_wait_for_a_paused_editor(stand_in, monkeypatch):
    monkeypatch.setattr(editor_module, "_PATIENCE_S", 0.1)
    with listening("unreal") as editor:
        stand_in.play("unreal", editor.port, fault="pause", at_step=2)
        engine = started(editor)
        editor.should_stop = lambda: True
        with pytest.raises(EngineLostError, match=r"^$"):
            coast(engine, 1)
    stand_in.unpause()
    stand_in.report()
