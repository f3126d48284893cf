"""A character inside the sample splat, in the viewer."""

import argparse

import numpy as np
import pytest
from scipy.ndimage import gaussian_filter

from animation.filming.lens import Lens
from animation.filming.splatting import Splatting
from animation.geometry import quaternions as quat
from env_bridge.splats import drawing
from env_bridge.splats.options import SceneSource
from tests.browser import chromium, open_tab  # noqa: F401
from tests.trainer.viewer.watcher import Watcher, wait_until
from trainer.cli import play
from trainer.config.skill import SkillSettings
from trainer.tasks.skill import load_skill
from trainer.viewer.brain_view import BrainView
from trainer.viewer.playground import Playground

SAMPLE = "splat/playbot/meta.json"


def test_the_robot_stands_on_the_sample_splats_ground(
    open_tab,  # noqa: F811
    show,
    data_dir,
    data_offline,
    monkeypatch,
):
    monkeypatch.setattr(drawing, "MOST_DRAWN", 12_000)  # Chromium draws without a GPU here
    source = SceneSource(file=str(data_dir / SAMPLE), size_m=6.0, collision="heightfield")
    skill = load_skill(SkillSettings(character="g1", motions=["stand"], scene=source))
    playground = Playground(skill, None, 1, seed=0)
    # Away from the origin, so that the stage has to move the place as it does the robot.
    shift_m = np.array([0.9, -1.2, 0.0])
    shift_m[2] = np.diff(skill.scene.heights_m(np.array([np.zeros(3), shift_m])))[0]
    playground.frame.bodies[..., :3] += shift_m
    view, link = show(lambda server: BrainView(server, "g1", playground, None), 0.0, frames_hz=4)
    view.stage.focus_m = focus_m = playground.frame.bodies[0, :, :3].mean(axis=0)
    focus_m[2] = skill.scene.heights_m(focus_m)
    view._ghost.value, view._contacts.value = "Hidden", False
    assert len(view._scenery.capture._splats.centers) == 12_000

    # Left to itself, a slow page draws fewer pixels, and its camera then counts in those.
    # viser gives a splat's corners two coordinates, of which three.js complains once.
    tab = open_tab(f"{link}?fixedDpr=1", 720, 300, known_error="computeBoundingSphere")
    tab.page.add_style_tag(content=".mantine-Notification-root { display: none }")
    tab.page.get_by_label("Rods", exact=True).wait_for(state="attached")
    (client,) = view.stage.server.get_clients().values()

    def through_its_camera():
        camera = client.camera
        back = quat.unit(camera.position - camera.look_at)
        right = quat.unit(np.cross([0, 0, 1.0], back))
        axes, size_px = np.array([right, np.cross(back, right), back]), (camera.image_width, 300)
        return Lens(focus_m + camera.position, axes, 150 / np.tan(camera.fov / 2), size_px)

    def agrees_with_the_film():
        """Two renderers that share no code: where the film's shows the place, so does the page."""
        pixels, lens = tab.pixels(), through_its_camera()
        rgb, clear, _ = film = Splatting(lens, gaussians, 0.1).blend()
        pixels, width = pixels[:, : lens.size_px[0]], lens.size_px[0]
        is_place = (clear < 0.02) & (np.abs(np.arange(width) - width / 2) > 60)
        both = [gaussian_filter(p.astype(float), (1, 1, 0))[is_place] for p in (pixels, rgb)]
        difference = np.abs(both[0] - both[1]).mean() if is_place.mean() > 0.2 else np.inf
        print(f"Off by {difference:.1f}, {width} pixels wide, looking at {client.camera.look_at}")
        return difference < 4 and (pixels, lens, film)

    gaussians = drawing.as_drawn(skill.scene.splats)
    pixels, lens, film = wait_until(agrees_with_the_film)

    # Its orange right leg ends where the ground under that foot is seen, and there is soil below.
    foot_m = playground.frame.bodies[0, skill.kinematics.names.index("right_ankle_roll_link"), :3]
    under_m = np.array([*foot_m[:2], skill.scene.heights_m(foot_m)])
    column, row = lens.pixels(lens.seen(under_m)).astype(int)
    red, green, blue = np.moveaxis(pixels[:, column - 8 : column + 9], -1, 0)
    leg = np.flatnonzero(((red > blue + 70) & (red > green + 35)).any(axis=1))
    assert 0 <= leg[-1] - row <= 7  # the toe is nearer, and so lower
    assert np.isin(np.arange(row - 70, row - 10), leg).mean() > 0.8
    assert pixels[row + 8 : row + 20, column - 20 : column + 20].mean() < 100
    assert film.depth_m[row, column] == pytest.approx(-lens.seen(under_m)[2], abs=0.2)  # 6 cm up

    # The pelvis shades the ground, away from the sun.
    pelvis_m, sun = playground.frame.bodies[0, 0, :3], np.array([4, -1.5, 6])
    shaded_m = pelvis_m - sun * (pelvis_m - focus_m)[2] / sun[2]
    column, row = lens.pixels(lens.seen(shaded_m)).astype(int)
    patch = np.s_[row - 1 : row + 2, column - 2 : column + 3]
    assert pixels[patch].mean() / film.rgb[patch].mean() < 0.9

    def is_rod(pixels):
        return np.minimum(pixels[..., 0] - 60, pixels[..., 2] - 30) > pixels[..., 1]

    assert is_rod(pixels).sum() < 10
    tab.page.get_by_label("Rods", exact=True).dispatch_event("click")
    wait_until(lambda: is_rod(tab.pixels()).sum() > 100)


def test_an_animation_plays_in_a_scene(show, data_dir):
    play.add_play(parser := argparse.ArgumentParser())
    flags = ["walk", "--scene", str(data_dir / SAMPLE), "--scene-size", "6"]
    view, link = show(play._open_clip(parser.parse_args(flags)))
    with Watcher(link) as tab:
        tab.control("Rods")
        wait_until(lambda: view._capture._splats.position[0] < -1.0)  # it has walked on


def test_a_crowd_on_a_height_field_is_not_set_apart(walk, data_dir):
    source = SceneSource(file=str(data_dir / SAMPLE), size_m=6.0, collision="heightfield")
    skill = walk.skill.in_scene(None, scene=source)
    land = Playground(skill, None, 3, seed=0).land
    points_m = np.array([[1.0, -2.0, 0.0], [1.0, 2.0, 0.0]])
    assert land.course is None and not land.origins_m.any()
    assert land.levels_m(points_m) == pytest.approx(skill.scene.heights_m(points_m), abs=1e-5)
