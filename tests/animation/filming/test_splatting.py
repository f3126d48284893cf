"""The splat renderer, against formulas."""

import numpy as np
import pytest

from animation.drawing.camera import camera_at
from animation.drawing.gaussians import gaussians_from
from animation.drawing.scenery import Scenery
from animation.filming import splatting
from animation.filming.film import Film
from animation.filming.lens import Lens, Window
from animation.filming.splatting import Splatting
from animation.filming.take import Take
from tests.animation.filming.test_film import HUMANOID, poses

NO_TURN = [1.0, 0, 0, 0]
# Down the Z axis, so X is to the right and Y up. Its sides are no whole numbers of tiles.
LENS = Lens(np.zeros(3), np.eye(3), 100.0, (61, 45))
X, Y = np.arange(61) - 30.0, 22.0 - np.arange(45)[:, None]  # pixels from the middle


def gaussians(centre_m, scale_m, rgb, opacity, rotation=NO_TURN, most=10**6):
    count = len(centre_m)
    parts = zip((centre_m, scale_m, rotation, rgb), (3, 3, 4, 3), strict=True)
    arrays = (np.broadcast_to(np.array(part, float), (count, size)) for part, size in parts)
    return gaussians_from(*arrays, np.broadcast_to(opacity, count), most)


def lawn(side_m, count, **options):
    """Green discs that lie at height 0."""
    steps_m = np.linspace(-0.5 * side_m, 0.5 * side_m, count)
    centre_m = np.stack(np.meshgrid(steps_m, steps_m, 0.0), axis=-1).reshape(-1, 3)
    return gaussians(centre_m, [side_m / count] * 2 + [1e-4], [0, 0.6, 0], 0.9, **options)


def test_a_turned_gaussian_is_the_ellipse_of_the_formula():
    half = np.radians(30) / 2
    turn = [np.cos(half), 0, 0, np.sin(half)]
    one = gaussians([[0, 0, -2]], [0.16, 0.04, 0.3], [1, 0.4, 0], 0.8, turn)
    rgb, clear, depth_m = Splatting(LENS, one, 0.1).blend()
    along, across = X * np.sqrt(0.75) + Y * 0.5, Y * np.sqrt(0.75) - X * 0.5
    alpha = 0.8 * np.exp(-0.5 * (along**2 / (8**2 + 0.3) + across**2 / (2**2 + 0.3)))
    assert 1 - clear == pytest.approx(alpha, abs=1 / 255)
    assert rgb == pytest.approx(alpha[..., None] * [255, 102, 0], abs=1)
    assert depth_m[alpha > 0.1] == pytest.approx(2, abs=1e-4)


def test_off_the_axis_a_needle_along_it_points_at_the_middle():
    needle = gaussians([[0.4, 0.2, -2]], [1e-5, 1e-5, 0.2], [1, 1, 1], 0.9)
    clear = Splatting(LENS, needle, 0.1).blend().clear
    # It is at (20, 10) pixels, and a tenth of its depth moves it a tenth of that.
    x, y = X - 20, Y - 10
    along, across = (2 * x + y) / np.sqrt(5), (x - 2 * y) / np.sqrt(5)
    alpha = 0.9 * np.exp(-0.5 * (along**2 / (5 + 0.3) + across**2 / 0.3))
    assert 1 - clear == pytest.approx(alpha, abs=1 / 255)


def test_the_nearer_goes_over_the_further_and_what_is_behind_the_eye_is_not_seen():
    colours = [[0, 0, 1], [0, 1, 0], [1, 0, 0]]
    three = gaussians([[0, 0, -3], [0, 0, 1], [0, 0, -2]], 0.1, colours, [0.8, 0.9, 0.6])
    seen = Splatting(LENS, three, 0.1)
    rgb, clear, _ = seen.blend()
    assert rgb[22, 30] == pytest.approx([255 * 0.6, 0, 255 * 0.4 * 0.8], abs=0.01)
    assert clear[22, 30] == pytest.approx(0.4 * 0.2, abs=1e-5)
    for depth_m, red, left in ((1.9, 0, 1), (2.5, 153, 0.4), (0, 0, 1)):
        rgb, clear = seen.veil(Window(27, 21, 33, 24), np.full((3, 6), depth_m, np.float32))
        assert [*rgb[1, 3], clear[1, 3]] == pytest.approx([red, 0, 0, left], abs=0.01)
    assert Splatting(LENS, three, 5.0).blend().clear.min() == 1


def test_a_crowd_of_them_blends_as_one_after_another(monkeypatch):
    monkeypatch.setattr(splatting, "_PAIRS_AT_ONCE", 500)
    monkeypatch.setattr(splatting, "_TILES_AT_ONCE", 7)
    dice = np.random.default_rng(0)
    centre_m = dice.uniform([-0.8, -0.6, -3], [0.8, 0.6, -2], (400, 3))
    sides_m, colours = dice.uniform(0.01, 0.2, (400, 2)), dice.integers(0, 256, (400, 3))
    opacity = dice.uniform(0, 0.95, 400)
    flat = gaussians(centre_m, np.pad(sides_m, [(0, 0), (0, 1)]), colours / 255, opacity)
    expected = np.zeros((45, 61, 3))
    for index in np.argsort(centre_m[:, 2]):
        zoom = 100 / -centre_m[index, 2]
        (x, y, _), (xx, yy) = zoom * centre_m[index], (zoom * sides_m[index]) ** 2 + 0.3
        alpha = opacity[index] * np.exp(-0.5 * ((X - x) ** 2 / xx + (Y - y) ** 2 / yy))
        expected += alpha[..., None] * (colours[index] - expected)
    errors = np.abs(Splatting(LENS, flat, 0.1).blend().rgb - expected)
    assert errors.max() < 3 and errors.mean() < 0.3


def test_a_flat_gaussian_has_the_depth_of_its_plane():
    axes = camera_at(np.zeros(3), 0.3, "three_quarter").axes
    lens = Lens(4 * axes[2], axes, 800.0, (61, 45))
    disc = gaussians([[0, 0, 0]], [0.1, 0.1, 1e-4], [1, 1, 1], 0.9)
    depth_m = Splatting(lens, disc, 0.1).blend().depth_m[17:28, 35]
    on_plane_m = lens.ground_depth_m(lens.slopes(lens.whole)[1])[17:28, 0]
    assert np.ptp(on_plane_m) > 0.15 and depth_m == pytest.approx(on_plane_m, abs=0.005)


def test_a_thinned_lawn_has_no_holes_and_is_no_thicker():
    thinned = lawn(2.0, 120, most=1500)
    assert len(thinned.opacity) == 1500 and thinned.covariance_m2[:, 2, 2].max() < 2e-8
    above = Lens(np.array([0, 0, 2.5]), np.eye(3), 100.0, (61, 45))
    assert Splatting(above, thinned, 0.1).blend().clear.mean() < 0.03


def test_on_film_a_character_stands_on_the_lawn_and_shades_it_and_a_veil_hides_its_share():
    def filmed(capture):
        take = Take(30, poses([0.0, 0, 0]), scenery=Scenery(capture=capture))
        film = Film(HUMANOID, take, (128, 128), 30)
        return np.asarray(film.frame(0), float), film.camera.lens(0)

    def is_limb(picture):
        return np.abs(picture[..., 0] - picture[..., 2]) > 60

    (bare, lens), (on_lawn, _) = filmed(None), filmed(lawn(8.0, 30))
    assert is_limb(bare).sum() > 300 and is_limb(on_lawn)[is_limb(bare)].mean() > 0.97
    soles = [np.flatnonzero(is_limb(picture).any(axis=1))[-1] for picture in (bare, on_lawn)]
    assert np.ptp(soles) <= 1
    greens = on_lawn[90:, :, 1][on_lawn[90:, :, 0] < 5]
    assert np.median(greens) == pytest.approx(153, abs=3) and (greens < 125).sum() > 20

    # So wide that it is even: before the character it takes half, and behind it nothing.
    inside = np.all([np.roll(is_limb(bare), s, a) for s in (-1, 1) for a in (0, 1)], axis=0)
    for beyond_m, share in ((-1.0, 0.5), (1.0, 1.0)):
        distance_m = beyond_m - lens.seen(np.array([0, 0, 0.9]))[2]
        smoke = gaussians([lens.eye_m - distance_m * lens.axes[2]], 50.0, [0, 0, 0], 0.5)
        assert np.median(filmed(smoke)[0][inside] / bare[inside]) == pytest.approx(share, abs=0.01)
