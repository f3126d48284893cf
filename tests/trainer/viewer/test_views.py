"""The views and their server, through the protocol that a tab speaks."""

import dataclasses
import http.client
import json
import signal
import subprocess
import sys
import time
from concurrent.futures import Future

import numpy as np
import pytest
import viser
from websockets.exceptions import InvalidStatus

from animation.authored import review_authored
from animation.characters.loading import load_character
from animation.clip_options import ClipOptions
from animation.clips import retarget_clip
from tests.made_skills import skill
from tests.trainer.viewer.watcher import CAMERA, Watcher, wait_until
from trainer.brain.steering import Goal, Steering
from trainer.cli.main import main
from trainer.tasks.imitate import Imitate
from trainer.viewer.address import LOOPBACK, listen
from trainer.viewer.brain_view import BrainView
from trainer.viewer.clip_view import ClipView
from trainer.viewer.playground import Playground


def test_keys_steer_by_the_camera_and_the_panel_runs_the_clock(show, walker):
    _, link = show(lambda server: BrainView(server, "walk", walker, None))
    with Watcher(link) as tab:
        tab.orbit()
        tab.hold("KeyA")  # this tab looks along +X, so its left is +Y
        wait_until(lambda: walker.bodies[0, 0, 1] > 1.5)
        assert not tab.control("Automatic")["value"]
    wait_until(lambda: walker.goal("goal")[1] - walker.bodies[0, 0, 1] < 1.5)  # the key is let go

    with Watcher(link) as tab:
        tab.hold("Space")
        tab.control("Play")
        paused_s = walker.seconds
        tab.set("Time", "Step")
        tab.set("Speed", 0.5)
        wait_until(lambda: walker.goal("speed") == 0.5)
        assert walker.seconds == pytest.approx(paused_s + 1 / 30)
        tab.set("Characters", "5")
        wait_until(lambda: len(walker.frame.bodies) == 5 and tab.control("Automatic")["value"])


def test_a_tab_that_reports_its_camera_while_it_is_aimed_still_looks_at_the_character(
    show, walker, monkeypatch
):
    chest_m = [0.0, 0.0, 0.48 * walker.figure.kinematics.height_m]
    position, opened = viser.CameraHandle.position, Future()

    def move_and_hear_from_the_tab(camera, position_m):
        position.fset(camera, position_m)
        opened.result(60.0).send(CAMERA | {"look_at": chest_m})
        time.sleep(0.3)  # for the report to arrive, if it can

    monkeypatch.setattr(viser.CameraHandle, "position", position.setter(move_and_hear_from_the_tab))
    _, link = show(lambda server: BrainView(server, "walk", walker, None))
    with Watcher(link) as tab:
        opened.set_result(tab)
        assert wait_until(lambda: tab.aimed_at_m) == pytest.approx(chest_m)


def test_controls_come_from_the_declared_goals_alone(show, monkeypatch):
    class Juggling(Steering):
        goals = (
            Goal(name="aim", kind="position", description=""),
            Goal(name="catch_at", kind="position", description=""),
            Goal(name="toss_height", kind="number", description="", low=-1.0, high=3.0),
            Goal(name="mood", kind="number", description=""),
            Goal(name="trick", kind="choice", description="", choices=("flip", "flip", "spin")),
        )

    monkeypatch.setattr(Imitate, "make_steering", lambda *_: Juggling())
    monkeypatch.setattr(Imitate, "start", lambda task, ids, *_: task.state["goals"][:0, ids])
    playground = Playground(
        dataclasses.replace(skill()),
        lambda world: (world.seen.reference.joint_target.T, world.seen.next_memory),
        1,
        0,
    )
    _, link = show(lambda server: BrainView(server, "juggler", playground, None), frame_s=0.03)
    with Watcher(link) as tab:
        slider = tab.control("Toss height")
        assert (slider["min"], slider["max"]) == (-1.0, 3.0)
        tab.set("Mood", -7.5)
        tab.set("Trick", tab.control("Trick")["options"][1])
        tab.set("A click sets", "catch_at")
        tab.set("Input", json.dumps([0, "click", 1.0, 1.0]))
        tab.hold("KeyE")
        wait_until(lambda: slider["value"] > 2.98 and playground.world.inputs[0, -3] == 3.0)
        told = playground.world.inputs[0, -9:]
        assert told[:3].tolist() == [0, 0, 0] and told[4] < -0.5 and told[5] == 0.0
        np.testing.assert_allclose(told[6:], [3.0, -7.5, 1.0])
        tab.hold("Digit3")
        wait_until(lambda: "spin" in tab.control("Trick")["value"])


def test_a_clip_shows_its_warnings_and_its_source_and_can_be_scrubbed(show, data_dir):
    character = skill().character
    clip = retarget_clip(data_dir / "cmu_bvh/07_01.bvh", character, ClipOptions())
    view, link = show(lambda server: ClipView(server, "07_01", character, clip, None))
    with Watcher(link) as tab:
        wait_until(lambda: view.time_s > clip.motion.seconds)
        assert "set-up pose" in tab.html()
        tab.set("Side by side", False)
        tab.set("Time, s", 0.5)
        tab.control("Play")
        tab.hold("ArrowLeft")
        frame = round(0.5 * clip.motion.fps) - 1
        wait_until(lambda: view.time_s == pytest.approx(frame / clip.motion.fps))
        _, parents, source_m = clip.source_pose()
        expected = source_m[frame, [parent for parent in parents if parent >= 0]]
        bones = view.stage.server.scene.get_handle_by_name("/source")
        wait_until(
            lambda: np.allclose(bones.batched_positions, view.stage.staged(expected), atol=1e-3)
        )


def test_a_built_in_motion_plays_with_no_source_beside_it(show):
    character = skill().character
    clip = review_authored("walk", character, ClipOptions(speed=2))
    view, link = show(lambda server: ClipView(server, "walk", character, clip, None))
    with Watcher(link) as tab:
        wait_until(lambda: view.time_s > clip.motion.seconds)
        assert "would run" in tab.html() and "Frames used" not in tab.html()


def test_a_motion_with_a_ball_shows_it(show):
    character = load_character("player")
    clip = review_authored("dribble", character, ClipOptions())
    view, link = show(lambda server: ClipView(server, "dribble", character, clip, None))
    with Watcher(link) as tab:
        tab.set("Time, s", 0.2)
        expected = clip.motion.ball.position_m[round(0.2 * clip.motion.fps)][None]
        ball = view.stage.server.scene.get_handle_by_name("/ball")
        wait_until(
            lambda: np.allclose(ball.batched_positions, view.stage.staged(expected), 0, 0.03)
        )


def test_only_our_own_page_is_served(show, walker):
    _, link = show(lambda server: BrainView(server, "walk", walker, None))
    for origin in ("http://elsewhere.invalid", "http://127.0.0.1:1", "null", "http://["):
        with pytest.raises(InvalidStatus, match="403"):
            Watcher(link, origin=origin)
    for host, status in (("localhost:9000", 200), ("elsewhere.invalid", 403)):
        connection = http.client.HTTPConnection(link.removeprefix("http://"))
        connection.request("GET", "/", headers={"Host": host})
        assert connection.getresponse().status == status
        connection.close()


def test_a_busy_port_gives_way_to_the_next():
    with listen(LOOPBACK, 0) as first, listen(LOOPBACK, port := first.getsockname()[1]) as second:
        host, taken = second.getsockname()
        assert host == "127.0.0.1" and port < taken < port + 100


@pytest.mark.parametrize(
    ("words", "message"),
    [
        ("exports/wlak", "Did you mean 'exports/walk'"),
        ("missing.bvh", "missing.bvh"),
        ("broken.onnx", "damaged"),
        ("notes.pdf", "not a kind of animation"),
        ("exports/walk --take Run", "--take is for an animation"),
        ("missing.bvh --characters 5", "--characters is for a brain"),
        ("stand --characters 5", "stand is an animation"),
        ("walk --set mirror=true", "built-in motion 'walk' takes only 'speed'"),
        (f"exports/walk --host {'é' * 70}", "cannot listen"),
    ],
)
def test_bad_input_exits_2(words, message, tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    for name in ("broken.onnx", "notes.pdf"):
        (tmp_path / name).write_text("text")
    assert main(["play", "--port", "0", "--no-browser", *words.split()]) == 2
    assert message in capsys.readouterr().err


@pytest.mark.skipif(sys.platform == "win32", reason="Ctrl+C cannot be sent to one process")
def test_the_command_serves_until_ctrl_c_and_prints_one_object():
    words = "-m trainer play exports/balance --port 0 --no-browser --json --characters 3"
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "text": True}
    with subprocess.Popen([sys.executable, *words.split()], **pipes) as process:
        try:
            (link,) = (word for word in process.stderr.readline().split() if "http" in word)
            with Watcher(link) as tab:
                assert tab.control("Characters")["value"] == "3"
                process.send_signal(signal.SIGINT)
                printed, errors = process.communicate(timeout=120)
        finally:
            process.kill()
    assert (process.returncode, errors, json.loads(printed)["link"]) == (0, "", link)
