"""Reports of real runs, read as text and in a browser."""

import base64
import html
import json
import re
import shutil
import signal
from pathlib import Path

import numpy as np
import pytest
from tensorboard.backend.event_processing.event_accumulator import EventAccumulator

from animation.characters.loading import load_character
from animation.characters.skin import Skin
from tests.browser import chromium, open_tab  # noqa: F401
from tests.made_skills import stool, tiny_config, tiny_run
from trainer.cli.main import main
from trainer.config.loading import load_config
from trainer.evaluation.scoring import score_brain
from trainer.reporting import writing
from trainer.reporting.replay import simplified
from trainer.runs.curves import Curves, read_curves
from trainer.runs.folder import RunFolder, open_run
from trainer.runs.skins import write_skin
from trainer.training.learner import Learner

HOSTILE = '</script><img src="x" onerror="window.hacked=1">{{7*7}}'
RUN_ID = "a&amp;b '{{7+7}}"


def text_of(run):
    page = (run / "report.html").read_text("utf-8")
    page = re.sub(r"<(script|style).*?</\1>", "", page, flags=re.DOTALL)
    return " ".join(html.unescape(re.sub(r"<[^>]*>", " ", page)).split())


def replay_of(run):
    page = (run / "report.html").read_text("utf-8")
    return json.loads(re.search(r'application/json">(.*?)</script>', page)[1])


def unpacked(array):
    return np.frombuffer(base64.b64decode(array["data"]), array["kind"]) * array["scale"]


@pytest.fixture(scope="module")
def fallen(tmp_path_factory, data_dir):
    """An untrained humanoid with hostile names, on a captured walk in a secret folder."""
    folder = tmp_path_factory.mktemp("secret")
    described = load_character("humanoid").model_dump_json()
    for name in ("left_foot", "humanoid"):
        described = described.replace(f'"{name}"', json.dumps(name + HOSTILE))
    (folder / "body.json").write_text(described)
    clip = shutil.copy(data_dir / "cmu_bvh" / "07_01.bvh", folder / "&lt;b&gt;.bvh")
    flags = {"character": str(folder / "body.json"), "clip": [str(clip)], "run_id": RUN_ID}
    settings = ("max_steps=256", "episode_seconds=3", "strength=0.3")
    return tiny_run(folder, *settings, recipe="imitate", no_view=True, **flags)


def test_a_run_ends_with_a_report_of_its_exam_that_names_no_folder(fallen, capsys):
    summary, run = fallen
    text = text_of(run)
    assert "Not ready It survives 0 of 100 episodes" in text and "the run's last exam" in text
    assert f"Pose error {summary['exam']['pose_error_cm']:.1f} cm" in text
    assert "secret" not in (run / "report.html").read_text("utf-8")
    assert (run / "report.html").stat().st_size < 1e6
    assert main(["clip", str(run.parent / "&lt;b&gt;.bvh"), "--json"]) == 0
    first, last = json.loads(capsys.readouterr().out)["frames_used"]
    frames = list(map(int, re.findall(r"frame (\d+) \(", text)))
    assert frames and first <= min(frames) <= max(frames) <= last


def test_the_command_scores_and_plays_the_episodes_of_eval(fallen, tmp_path, capsys):
    run = Path(shutil.copytree(fallen[1], tmp_path / "copy"))
    assert main(["report", str(run), "--episodes", "1", "--json"]) == 0
    assert json.loads(capsys.readouterr().out) == {"file": (run / "report.html").as_posix()}
    scorecard = score_brain(run / "Imitator.onnx", episodes=1, record=tmp_path / "record.npz")
    assert f"Foot slip {scorecard['foot_slip_cm_s']:.1f} cm/s" in text_of(run)
    (episode,) = replay_of(run)["episodes"]
    frames = episode["frames"]
    pos = unpacked(episode["places"]).reshape(frames, 2, -1, 3)[:, 0]
    pos[..., :2] += unpacked(episode["track"]).reshape(frames, 1, -1)[..., :2]
    with np.load(tmp_path / "record.npz") as record:
        assert frames == record["alive"].sum() + 1
        np.testing.assert_allclose(pos, record["body_pos"][0, :frames], atol=1e-4)
    assert main(["report", str(tmp_path)]) == 2


def test_in_a_browser_it_moves_and_names_stay_text(fallen, open_tab):  # noqa: F811
    tab = open_tab((fallen[1] / "report.html").as_uri(), 420, 640)
    page, box = tab.page, tab.page.locator("canvas").bounding_box()

    def orange():
        """Where the character's right side is, once the next frame is drawn."""
        page.evaluate("new Promise((done) => requestAnimationFrame(() => setTimeout(done)))")
        red, green, blue = tab.pixels()[int(box["y"]) : int(box["y"] + box["height"])].T
        return (red > green + 40) & (green > blue + 30)

    def scrub(share):
        move = "(s, x) => { s.value = x * s.max; s.dispatchEvent(new Event('input')); }"
        page.locator("#scrub").evaluate(move, share)
        return orange()

    page.locator("#clock", has_not_text="0.00").wait_for()  # it plays by itself
    standing, down = scrub(0.0), scrub(1.0)
    assert standing.sum() > 500 and (standing & down).sum() < 0.5 * standing.sum()
    assert page.inner_text("#event") == "Fell" and page.inner_text("#play") == "Play"
    page.mouse.move(100, box["y"] + 150)
    page.mouse.down()
    page.mouse.move(300, box["y"] + 150)
    assert (orange() & down).sum() < 0.5 * down.sum()

    words = page.inner_text("main")
    assert all(name in words for name in (RUN_ID, f"left_foot{HOSTILE}", "&lt;b&gt;"))
    assert page.evaluate("[window.hacked, document.images.length]") == [None, 0]
    assert page.evaluate("performance.getEntriesByType('resource').length") == 0
    assert page.evaluate("document.documentElement.scrollWidth") == 420

    page.add_init_script("HTMLCanvasElement.prototype.getContext = () => null")
    assert not page.is_visible("#unseen")
    page.reload()
    assert page.is_visible("#unseen") and not page.is_visible("#play")


def test_ctrl_c_gives_a_glance_at_four_feet_and_a_resume_the_whole_curves(
    tmp_path, monkeypatch, capsys
):
    (tmp_path / "stool.json").write_text(stool().model_dump_json())
    flags, improve = {"character": str(tmp_path / "stool.json"), "no_view": True}, Learner.improve
    with monkeypatch.context() as patch:
        patch.setattr(
            Learner, "improve", lambda own: signal.raise_signal(signal.SIGINT) or improve(own)
        )
        _, run = tiny_run(tmp_path, "summary_freq=256", **flags)
    assert str(run / "report.html") in capsys.readouterr().out.splitlines()[-1]
    assert "on 8 new episodes of up to 1 s" in text_of(run) and "On Ctrl+C" in text_of(run)
    assert (run / "report.html").read_text("utf-8").count('aria-label="Stances') % 4 == 0
    assert "fl_shin fr_shin bl_shin br_shin" in text_of(run) and replay_of(run)["skin"] is None

    corners, rigid = np.eye(3), np.tile([1.0, 0, 0, 0], (3, 1))
    bodies, colours = np.zeros((3, 4), np.int32), np.zeros((3, 3), np.uint8)
    write_skin(Skin(corners, np.int32([[0, 1, 2]]), bodies, rigid, colours), stool(), run)
    tiny_run(tmp_path, resume=True, no_view=True)
    line = re.findall(r'<polyline points="(.*?)"', (run / "report.html").read_text("utf-8"))[-1]
    assert [float(point.split(",")[0]) for point in line.split()] == [25, 50, 75, 100]
    np.testing.assert_allclose(unpacked(replay_of(run)["skin"]["vertices"]), corners.ravel())

    with open_run(tiny_config(tmp_path, force=True)):
        assert not (run / "report.html").exists()


def test_several_clips_each_get_their_own_part(tmp_path):
    settings = ("max_steps=256", "motions=[walk, stand]", "episode_seconds=0.5")
    _, run = tiny_run(tmp_path, *settings, recipe="imitate", no_view=True)
    assert re.search(r"over all episodes\..* walk .*Pose error .* stand .*Pose error", text_of(run))
    walk, stand = (unpacked(each["track"])[-9] for each in replay_of(run)["episodes"][:2])
    assert walk > 0.3 > 0.1 > abs(stand)


def test_a_failing_report_costs_only_itself(tmp_path, monkeypatch, capsys):
    def fail(*_):
        (tmp_path / "ppo" / "report.html").write_text("of an earlier brain")
        raise ZeroDivisionError

    monkeypatch.setattr(writing, "render", fail)
    summary, run = tiny_run(tmp_path, "max_steps=256", "episode_seconds=0.5", no_view=True)
    assert (run / summary["brain"]).is_file() and not (run / "report.html").exists()
    assert capsys.readouterr().out.splitlines()[-1].startswith("There is no report")
    writing.end_with_report(RunFolder(run), lambda: signal.default_int_handler(signal.SIGINT, None))
    assert "no report (KeyboardInterrupt)" in capsys.readouterr().out


def test_a_scenes_report_has_its_curves_even_after_a_kill(tmp_path):
    (tmp_path / "scene.yaml").write_text("behaviors: {Ball: {max_steps: 20000}, Absent: {}}")
    with open_run(load_config(tmp_path / "scene.yaml", results_dir=str(tmp_path))) as run:
        curves = Curves(run.behavior_dir("Ball"))
        for step in range(1, 21):
            curves.write(1000 * step, {"Environment/Cumulative Reward": step, HOSTILE: 0.0})
        curves.close()
    assert main(["report", str(run.path)]) == 0
    text = text_of(run.path)
    assert "It was still improving" in text and "--resume --set max_steps=2000000" in text
    assert HOSTILE in text and "Absent" not in text
    assert "<script" not in (run.path / "report.html").read_text("utf-8")


def test_curves_read_as_in_tensorboard_after_a_kill_and_a_resume(tmp_path):
    for resumed_at, steps in ((0, (1, 2, 3, 4)), (2, (3, 5, 6))):
        curves = Curves(tmp_path, resumed_at)
        for step in steps:
            curves.write(step, {"a": step + 0.5 * resumed_at})
        curves.close()
    newest = max(tmp_path.iterdir())
    newest.write_bytes(newest.read_bytes()[:-9])
    theirs = {
        point.step: point.value for point in EventAccumulator(str(tmp_path)).Reload().Scalars("a")
    }
    assert read_curves(tmp_path) == {"a": theirs} == {"a": {1: 1, 2: 2, 3: 4, 5: 6}}


def test_a_heavy_skin_is_simplified_and_keeps_its_area():
    side = 120
    grid = np.arange(side * side).reshape(side, side)
    a, b, c, d = grid[:-1, :-1], grid[1:, :-1], grid[1:, 1:], grid[:-1, 1:]
    faces = np.r_[np.stack([a, b, c], -1), np.stack([a, c, d], -1)].reshape(-1, 3)
    points = np.stack([grid // side, grid % side, 0 * grid], -1).reshape(-1, 3) / (side - 1)
    rigid = np.tile([1.0, 0, 0, 0], (len(points), 1))
    kept, faces = simplified(Skin(points, faces, (0 * rigid).astype(np.int32), rigid, None), 2000)
    first, second, third = points[kept][faces].swapaxes(0, 1)
    assert 1000 < len(kept) <= 2000
    assert np.cross(second - first, third - first)[:, 2].sum() / 2 == pytest.approx(1.0, abs=0.05)
