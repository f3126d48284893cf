"""Courses against DeepMimic's dimensions, and look-ups against MuJoCo's rays on the true blocks."""

import mujoco
import numpy as np
import pytest
import torch

from animation.errors import InputError
from env_bridge.terrain.courses import KINDS, make_course
from env_bridge.terrain.terrain import BOTTOMLESS_M, Terrain

FIRST = torch.tensor([0])
ALONG_M = np.arange(-2.995, 22.0, 0.01)


def terrain_of(kind, difficulty=1.0, count=30, **options):
    rng = np.random.default_rng(1)
    return Terrain([make_course(kind, difficulty, rng, **options) for _ in range(count)])


def profiles(terrain, x=ALONG_M):
    """[courses, len(x)], along y = 0."""
    course = torch.arange(len(terrain.courses))
    x = torch.tensor(x, dtype=torch.float32)[:, None].expand(-1, len(course))
    return terrain.heights(course, x, torch.zeros_like(x)).T.numpy()


def stretches(profile):
    """The length and the height of each level stretch but the last, which is cut short."""
    starts = np.r_[0, np.flatnonzero(np.abs(np.diff(profile)) > 1e-5) + 1]
    return np.diff(starts) / 100, profile[starts[:-1]]


def assert_spans(values, low, high):
    slack = 0.15 * (high - low)
    assert low - 1e-4 <= min(values) <= low + slack
    assert high - slack <= max(values) <= high + 1e-4


def ray_caster(course):
    spec = mujoco.MjSpec()
    for block in course.blocks:
        size = np.array(block.size_m) / 2
        box = mujoco.mjtGeom.mjGEOM_BOX
        spec.worldbody.add_geom(type=box, pos=block.centre_m, size=size, quat=block.rotation)
    model = spec.compile()
    data = mujoco.MjData(model)
    mujoco.mj_forward(model, data)

    def cast(x, y):
        distance = mujoco.mj_ray(model, data, [x, y, 50.0], [0, 0, -1.0], None, 1, -1, None)
        return BOTTOMLESS_M if distance < 0 else 50.0 - distance

    return cast


@pytest.mark.parametrize("difficulty", [0.4, 1.0])
def test_heights_are_what_a_ray_hits(difficulty):
    rng = np.random.default_rng(0)
    terrain = Terrain([make_course(kind, difficulty, rng) for kind in KINDS])
    course = torch.arange(len(KINDS))
    x = torch.tensor(rng.uniform([-5, -5, -5, -5, -140], [30, 30, 30, 30, 140], (800, 5))).float()
    middle = torch.stack([terrain.middle(course, row)[0] for row in x])
    y = middle + torch.tensor(rng.uniform(-1, 1, (800, 5)) * [12, 12, 0.6, 12, 140]).float()
    heights = terrain.heights(course, x, y)
    for index, kind in enumerate(KINDS):
        cast = ray_caster(terrain.courses[index])
        for px, py, height in torch.stack([x, y, heights])[..., index].T.tolist():
            near = [0.0, -0.004, 0.004] if kind == "beam" else [0.0]
            if kind != "beam" or -2.9 < px < 21.5:
                assert min(abs(cast(px, py + dy) - height) for dy in near) < 0.002, (kind, px)
        assert 0.2 < (heights[:, index] > BOTTOMLESS_M).float().mean() < 0.95


@pytest.mark.parametrize("kind", KINDS)
def test_a_course_starts_level_and_is_flat_at_difficulty_zero(kind):
    assert np.abs(profiles(terrain_of(kind, count=8))[:, ALONG_M < 2.0]).max() < 1e-6
    flat = terrain_of(kind, 0.0, count=1)
    assert flat.level(FIRST, torch.tensor(ALONG_M)[:, None]).abs().max() < 1e-6
    assert kind == "beam" or len(flat.courses[0].blocks) == 1


@pytest.mark.parametrize(("scale", "crowded"), [(1.0, False), (0.5, True)])
def test_mixed_obstacles(scale, crowded):
    gaps, walls, steps, flats, firsts = [], [], [], [], []
    for profile in profiles(terrain_of("mixed", scale, 100, crowded=crowded)):
        lengths, heights = stretches(profile)
        firsts.append(lengths[0] - 3.0)
        for before, length, height in zip(
            zip(lengths, heights, strict=True), lengths[1:], heights[1:], strict=False
        ):
            if height == BOTTOMLESS_M:
                gaps.append(length)
            elif length == 0.2:
                walls.append(height - before[1])
            else:
                flats.append(length)
                steps += [height - before[1]] if before[0] > 2.0 else []
    assert_spans(gaps, 0.2 * scale, 1.0 * scale)
    assert_spans(walls, 0.25 * scale, 0.4 * scale)
    assert_spans(steps, -0.35 * scale, 0.35 * scale)
    assert_spans(flats, *((2.5, 4.5) if crowded else (5.0, 8.0)))
    assert_spans(firsts, 2.0, 7.0)
    assert 0.7 < len(gaps) / len(walls) < 1.4


def test_dense_gaps():
    found = [stretches(profile)[0] for profile in profiles(terrain_of("gaps"))]
    assert_spans(np.concatenate([lengths[1::2] for lengths in found]), 0.1, 0.3)
    solid = np.concatenate([lengths[2::2] for lengths in found])
    assert_spans(solid[solid < 0.7], 0.2, 0.4)
    assert_spans(solid[solid > 0.7], 1.0, 2.0)
    groups = np.concatenate([np.diff(np.flatnonzero(lengths[::2] > 0.7)) for lengths in found])
    assert set(groups) == {1, 2, 3, 4}


def test_stairs():
    found = [stretches(profile) for profile in profiles(terrain_of("stairs"))]
    assert_spans(np.concatenate([np.diff(heights) for _, heights in found]), 0.01, 0.2)
    treads = np.concatenate([lengths[1:] for lengths, _ in found])
    assert_spans(treads[treads != 0.28], 1.0, 2.0)
    flights = np.concatenate([np.diff(np.flatnonzero(lengths > 0.5)) for lengths, _ in found])
    assert set(flights) == set(range(4, 11))


@pytest.mark.parametrize(("difficulty", "width_m"), [(1.0, 0.4), (0.5, 0.6)])
def test_the_beam_is_whole_and_as_wide_as_stated_about_its_middle(difficulty, width_m):
    terrain, x = terrain_of("beam", difficulty, 20), torch.linspace(-2, 21, 1000).repeat(20)
    course = torch.arange(20).repeat_interleave(1000)
    y, yaw = terrain.middle(course, x)
    for share, height in ((0.93, 0.0), (1.1, BOTTOMLESS_M)):
        left_m = torch.tensor([[-0.5], [0.5]]) * share * width_m
        heights = terrain.heights(course, x - left_m * yaw.sin(), y + left_m * yaw.cos())
        assert (heights == height).all()
    assert 30.0 < yaw.abs().max().rad2deg() < 36.5


def test_slopes_are_joined_and_as_steep_as_stated():
    heights = profiles(terrain_of("slopes", 0.5, 6), np.arange(-129.995, 130.0, 0.1))
    degrees = np.degrees(np.arctan(np.abs(np.diff(heights)) / 0.1))
    assert degrees.max() < 10.01 and np.abs(heights).max() <= 3.0
    assert 0.7 < (degrees > 9.99).mean() < 0.85 and 0.15 < (degrees < 0.01).mean() < 0.3


def test_the_level_bridges_gaps():
    terrain = terrain_of("mixed")
    heights, x = profiles(terrain), torch.tensor(ALONG_M)[:, None].expand(-1, 30)
    level = terrain.level(torch.arange(30), x).T.numpy()
    solid = heights > BOTTOMLESS_M
    np.testing.assert_array_equal(level[solid], heights[solid])
    assert not solid.all() and not np.diff(level)[~solid[:, 1:]].any()


@pytest.mark.parametrize(("kind", "room"), [("mixed", 1.0), ("gaps", 0.5)])
def test_starts_are_spread_out_and_have_room(kind, room):
    terrain, course = terrain_of(kind), torch.arange(30).repeat(100)
    x = terrain.start_x(course, torch.linspace(0, 1, 3000))
    around = x + room * torch.linspace(-0.59, 1.19, 60)[:, None]
    heights = terrain.heights(course, around, torch.zeros_like(around))
    assert (heights == heights[0]).all() and heights.min() > BOTTOMLESS_M
    assert x.min() >= 0.0 and x.max() <= 15.0 and x.histc(5, 0, 15).min() > 300


def test_bad_requests_show_the_way_out():
    with pytest.raises(InputError, match="stairs"):
        terrain_of("stair")
    with pytest.raises(InputError, match="from 0 to 1"):
        terrain_of("beam", 1.5)
