"""Terrain and things in films and sheets, against geometry worked out by hand."""

import numpy as np
import pytest

from animation.characters.description import Sphere
from animation.drawing.camera import camera_at
from animation.drawing.cutaway import cut_out
from animation.drawing.scenery import Scenery, Thing, boxes
from animation.filming.film import Film
from animation.filming.floor import FINE
from animation.filming.lens import Lens
from animation.filming.take import Poses, Take
from animation.filming.terrain import draw_terrain
from animation.filming.tracing import RAYS
from tests.animation.filming.test_film import HUMANOID, is_coloured, poses

NO_TURN = np.array([1.0, 0, 0, 0])
# Level at 0 up to x = 0.5, a gap, and level at 0.25 from x = 1. Both reach behind any camera.
GAP = boxes(
    np.array([[-9.5, 0, -1], [11, 0, -0.75]]),
    np.array([[10.0, 50, 1], [10, 50, 1]]),
    np.tile(NO_TURN, (2, 1)),
)


def test_rays_meet_the_tops_and_the_far_side_of_a_gap():
    axes = camera_at(np.zeros(3), np.pi, "front").axes  # looking along +X
    lens = Lens(np.array([-1.0, 0, 1]), axes, 60.0, (80, 80))
    _, depth_m = draw_terrain(lens, GAP, 5.0, 1.7, [], FINE)
    for point_m in ([0.3, 0.2, 0], [1, -0.3, 0], [2, 0.5, 0.25]):
        seen_m = lens.seen(np.array(point_m))
        column, row = (RAYS * lens.pixels(seen_m)).astype(int)
        assert depth_m[row, column] == pytest.approx(-seen_m[2], rel=0.02)
    assert depth_m[0].min() > 1000


def test_a_sheets_cut_shows_the_gap_and_the_step():
    camera = camera_at(np.zeros(3), 0.0, "side")
    x_m, y_m = np.linspace(-1, 2, 301), np.linspace(1, -1, 401)
    z_m, upward = cut_out(GAP, camera, x_m, y_m, 0.7, 0.5)
    assert x_m[np.isinf(z_m).all(axis=0)][[0, -1]] == pytest.approx([0.5, 1.0], abs=0.011)
    middles_m = [y_m[upward[:, column] > 0.5].mean() for column in (50, 250)]
    assert middles_m == pytest.approx([0.0, 0.25 * np.cos(np.radians(11))], abs=0.01)
    points_m = np.array([[0, 0, 0.1], [0.8, 0, 0], [3, 0, 0.25]])
    assert Scenery(GAP).clearance_m(points_m) == pytest.approx([0.1, 0.2, 0.0])


def test_a_character_is_seen_alike_on_ground_of_any_height():
    def seen_at(level_m):
        walk = poses([1.0, 0, 0])
        slab = boxes(np.array([[0, 0, level_m - 1]]), np.array([[9.0, 9, 1]]), NO_TURN[None])
        lifted = Poses(walk.body_pos + np.array([0, 0, level_m]), walk.body_quat)
        take = Take(30, lifted, scenery=Scenery(slab, np.full(31, level_m)))
        return np.asarray(Film(HUMANOID, take, (96, 96), 30).frame(15), int)

    below, above = seen_at(-3.0), seen_at(2.0)
    assert is_coloured(below).sum() > 200 and (np.abs(below - above) > 12).mean() < 0.002


def test_a_framed_target_is_drawn_at_its_place_and_size():
    place_m = np.array([3.0, 0.0, 1.4])
    path = np.tile(place_m, (31, 1)), np.tile(NO_TURN, (31, 1))
    target = Thing([Sphere(radius_m=0.2)], (0, 255, 0), *path, is_framed=True)
    take = Take(30, poses([0.0, 0, 0]), scenery=Scenery(things=(target,)))
    film = Film(HUMANOID, take, (240, 136), 30, "side")
    red, green, _ = np.moveaxis(np.asarray(film.frame(0), int), -1, 0)
    rows, columns = np.nonzero(green > red + 90)
    lens = film.camera.lens(0)
    assert [columns.mean(), rows.mean()] == pytest.approx(lens.pixels(lens.seen(place_m)), abs=1)
    radius_px = 0.2 * lens.focal_px / -lens.seen(place_m)[2]
    assert len(rows) == pytest.approx(np.pi * radius_px**2, rel=0.15)


def test_a_thing_glides_but_not_to_where_it_is_put():
    pos = np.array([[0, 0, 0], [0.4, 0, 0], [5, 0, 0], [np.nan] * 3])
    ball = Thing([Sphere(radius_m=0.1)], (0, 0, 0), pos, np.tile(NO_TURN, (4, 1)))
    x_m = [ball.at(step).centre_m[0, 0] for step in (0.25, 1.4, 1.6, 2.4)]
    assert x_m == pytest.approx([0.1, 0.4, 5, 5]) and ball.at(2.6) is None
