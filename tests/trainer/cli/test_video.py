import json

import av
import numpy as np
import pytest
from PIL import Image, ImageSequence

from animation.filming.film import Film
from trainer.cli.main import main
from trainer.evaluation.brain_file import BrainFile
from trainer.evaluation.filming import play_take, usual_seconds
from trainer.runs.locating import find_brain


def film(capsys, brain, file, flags):
    assert main(["video", f"exports/{brain}", "-o", str(file), "--json", *flags.split()]) == 0
    return json.loads(capsys.readouterr().out)


def is_limb(frame):
    """Orange or blue, which the ground and the yellow of a goal are not."""
    red, green, blue = np.moveaxis(np.asarray(frame, int), -1, 0)
    return ((red > blue + 70) & (red > 1.55 * green)) | (blue > red + 70)


def test_a_film_in_a_scene_has_its_soil_and_rods_only_if_asked(tmp_path, capsys, data_dir):
    def frame(name, *more):
        file, flags = tmp_path / name, "--seconds=0.1 --fps=10 --size=192x108 --scene-size=12"
        scene = data_dir / "splat/playbot/meta.json"
        assert main(["video", "walk", f"-o={file}", f"--scene={scene}", *flags.split(), *more]) == 0
        with Image.open(file) as picture:
            return np.asarray(picture.convert("RGB"), int)

    def rod_pixels(rgb):
        return (np.minimum(rgb[..., 0] - 50, rgb[..., 2] - 25) > rgb[..., 1]).sum()

    bare, with_rods = frame("a.gif"), frame("b.gif", "--rods")
    assert is_limb(bare).sum() > 100 and np.median(bare[-20:]) < 130
    assert rod_pixels(bare) < 5 and rod_pixels(with_rods) > 30
    assert main(["video", "walk", "-o", str(tmp_path / "c.gif"), "--rods"]) == 2
    assert "--scene" in capsys.readouterr().err


def test_an_mp4_shows_the_walk_that_eval_records(tmp_path, capsys):
    flags, file, record = "--seconds 2 --seed 11", tmp_path / "new/ü 100%.MP4", tmp_path / "a.npz"
    result = film(capsys, "walk", file, f"{flags} --size 319x180 --fps 10 --view side")
    with av.open(file) as video:
        times_s, frames = zip(*((f.time, f.to_image()) for f in video.decode()), strict=True)
    assert times_s == pytest.approx(np.arange(20) / 10) and frames[0].size == (320, 180)
    assert result["frames"] == 20 and "320x180" in result["warnings"][0]
    for frame in frames:
        rows, columns = np.nonzero(is_limb(frame))
        assert 20 < rows.min() < 60 and 140 < rows.max() < 175
        assert 110 < columns.min() < columns.max() < 210

    # The tiles, laid out from where the walker was recorded, are where the film has them.
    assert main(["eval", "exports/walk", "--episodes=1", f"--record={record}", *flags.split()]) == 0
    root_m, brain = np.load(record)["body_pos"][0, ::3, 0], BrainFile(find_brain("exports/walk"))
    assert np.linalg.norm(root_m[-1] - root_m[0]) > 1.0
    camera = Film(
        brain.skill.character, play_take(brain, 0, 2, 11, 0), (320, 180), 10, "side"
    ).camera
    middles = np.indices((14, 14)).reshape(2, -1).T - 7
    for index, frame in enumerate(frames):
        lens = camera.lens(3 * index)
        assert lens.pixels(lens.seen(root_m[index]))[0] == pytest.approx(160, abs=15)
        seen_m = lens.seen(np.pad(0.5 * middles + 0.25, [(0, 0), (0, 1)]))
        column, row = lens.pixels(seen_m).astype(int).T
        clear = (seen_m[:, 2] < 0) & (row > 135) & (row < 180) & (column > 205) & (column < 320)
        red, _, blue = np.asarray(frame, int)[row[clear], column[clear]].T
        is_dark = middles[clear].sum(axis=1) % 2 == 0
        assert np.array_equal((red < 214)[blue > red], is_dark[blue > red]) and clear.sum() > 3


def test_a_gif_shows_a_fall_and_the_command_says_so(tmp_path, capsys):
    file = tmp_path / "a.gif"
    file.write_text("old")
    result = film(capsys, "balance", file, "--push 900 --size 161x91 --fps 6 --ghost --force")
    assert result["shoves_at_s"][0] < result["fell_at_s"] < 6
    assert f"fell after {result['fell_at_s']:.2f} s" in result["warnings"][0]
    with Image.open(file) as gif:
        read = [(f.convert("RGB"), f.info["duration"]) for f in ImageSequence.Iterator(gif)]
    assert len(read) == result["frames"] and read[0][0].size == (161, 91)
    assert sum(ms for _, ms in read) / 1000 == pytest.approx(result["fell_at_s"] + 1.5, abs=0.13)
    for frame, _ in read:
        limbs = is_limb(frame)
        assert limbs.any() and not (limbs[[0, -1]].any() or limbs[:, [0, -1]].any())
    assert [entry.name for entry in tmp_path.iterdir()] == ["a.gif"]


def test_the_usual_length_leaves_time_for_goals_and_shoves():
    walk, balance = (BrainFile(find_brain(f"exports/{name}")).skill for name in ("walk", "balance"))
    assert usual_seconds(walk, 0, 0.0) == usual_seconds(balance, 0, 50.0) == 12.0
    assert 6.0 <= usual_seconds(balance, 0, 0.0) < 12.0


@pytest.mark.parametrize(
    ("flags", "advice"),
    [
        ("", "--force"),
        ("-o a.avi", ".mp4 or .gif"),
        ("--force --size 640", "1280x720"),
        ("--force --size 0x100", "from 64 to 3840"),
        ("--force --speed 0", "from 0.02"),
        ("--force --fps 60", "Lower --fps"),
        ("--force --clip wlak", "walk"),
    ],
)
def test_bad_input_is_refused_and_nothing_is_lost(tmp_path, capsys, flags, advice):
    (file := tmp_path / "a.gif").write_text("old")
    assert main(["video", "exports/walk", "-o", str(file), *flags.split()]) == 2
    assert advice in capsys.readouterr().err
    assert file.read_text() == "old" and list(tmp_path.iterdir()) == [file]


@pytest.mark.parametrize("name", ["a.gif", "a.mp4"])
def test_an_interrupted_film_leaves_the_old_file(tmp_path, monkeypatch, name):
    draw = Film.frames

    def interrupted(self, indices, threads):
        yield from draw(self, indices, threads)
        if isinstance(indices, range):
            raise KeyboardInterrupt

    monkeypatch.setattr(Film, "frames", interrupted)
    (file := tmp_path / name).write_text("old")
    flags = ["--force", "--seconds=0.1", "--size=64x64"]
    assert main(["video", "exports/balance", "-o", str(file), *flags]) == 1
    assert file.read_text() == "old" and list(tmp_path.iterdir()) == [file]
