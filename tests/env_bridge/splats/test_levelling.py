import mujoco
import numpy as np
import pytest
from scipy.spatial.transform import Rotation

from animation.errors import InputError
from env_bridge.embedded.field_ground import add_field
from env_bridge.splats.formats import find_capture, read_splats
from env_bridge.splats.options import SceneOptions
from env_bridge.splats.scene import level, open_scene, write_scene
from env_bridge.terrain.height_field import HeightField
from tests import made_splats as made

YARD = made.yard()


def levelled(points, **options):
    return level("yard", made.splats_at(points), SceneOptions(**options))


def test_the_sample_tilted_further_is_levelled_to_the_same_result(data_offline):
    sample = read_splats(find_capture("splat/playbot/meta.json"))
    first = level("sample", sample).splats.positions[::50]
    for degrees, axis in ((1.8, [1, 0, 0]), (15.0, [-0.6, 0, 0.8])):
        turn = Rotation.from_rotvec(degrees * np.array(axis), degrees=True)
        scene = level("tilted", sample.moved(np.ones(3), turn.as_quat(scalar_first=True)))
        again = scene.splats.positions[::50]
        left, _ = Rotation.align_vectors(first - first.mean(0), again - again.mean(0))
        assert np.degrees(left.magnitude()) < 0.2
        assert np.abs(again - first).max() < 0.005
        assert scene.tilt_deg == pytest.approx(degrees, abs=0.2)


@pytest.mark.parametrize("unit_m", [0.001, 1.0, 40.0])
def test_the_lawn_is_found_in_any_units_and_not_the_table(unit_m):
    tilted = Rotation.from_euler("y", 12, degrees=True).apply(YARD) + np.array([30, -20, 7])
    scene = levelled(made.y_down(tilted) / unit_m, known_length=(2.0 / unit_m, 2.0))
    assert scene.tilt_deg == pytest.approx(12.0, abs=0.05)
    assert np.abs(scene.splats.positions - YARD).max() < 0.05
    assert scene.splats.positions[:, 2] == pytest.approx(YARD[:, 2], abs=0.005)


def test_size_start_and_facing():
    scene = levelled(YARD, up="z", size_m=20.0, start_m=(2.0, -4.0), facing_deg=90.0)
    x, y, z = (2.0 * YARD - [2.0, -4.0, 0.0]).T
    assert np.abs(scene.splats.positions - np.column_stack([y, -x, z])).max() < 0.15
    assert scene.ground_size_m == pytest.approx((20.0, 16.0), abs=0.1)


def test_an_upside_down_capture_is_righted_unless_up_is_given():
    upside_down = made.y_down(YARD) * [-1, -1, 1]
    scene = levelled(upside_down)
    assert scene.up == "y"
    assert scene.splats.positions[:, 2] == pytest.approx(YARD[:, 2], abs=0.005)
    assert levelled(upside_down, up="-y").up == "-y"


def test_a_capture_on_its_side_is_refused_with_the_axis_to_give():
    with pytest.raises(InputError, match="--up=z"):
        levelled(YARD[YARD[:, 1] < 3.9])


def test_what_has_no_ground_is_refused():
    blob = np.random.default_rng(0).normal(size=(3000, 3))
    shell = blob / np.linalg.norm(blob, axis=1, keepdims=True)
    for points in (blob, shell, blob * [1, 0.001, 0.001], 0.0 * blob, blob[:5]):
        with pytest.raises(InputError, match="No ground was found"):
            levelled(points)


def test_a_height_field_follows_the_lawn_and_survives_its_file(tmp_path):
    def lawn(x, y):
        return 0.15 * np.cos(1.3 * x) * np.cos(0.8 * y) + 0.05 * np.sin(2.0 * y)

    points = made.yard(30_000, lawn)
    write_scene(levelled(points, up="z", collision="heightfield"), tmp_path / "lawn.scene")
    for options in (SceneOptions(), SceneOptions(size_m=15.0, facing_deg=30.0)):
        scene = open_scene(tmp_path / "lawn.scene", options)
        on_lawn = scene.splats.positions[:12_000][(np.abs(points[:12_000, :2]) < 3.6).all(axis=1)]
        assert on_lawn[:, 2].std() > 0.06
        assert np.abs(scene.heights_m(on_lawn) - on_lawn[:, 2]).max() < 0.05
        assert scene.heights_m(np.array([40.0, 0.0, 0.0])) == 0.0


def test_a_scene_file_that_is_newer_or_cut_off_is_refused(tmp_path):
    write_scene(levelled(YARD, up="z"), file := tmp_path / "yard.scene")
    whole = file.read_bytes()
    for content, words in (
        (whole.replace(b'"footwork_scene":"1"', b'"footwork_scene":"2"'), "version 2"),
        (whole[:-9], "cut off"),
        (b"", "cut off"),
    ):
        file.write_bytes(content)
        with pytest.raises(InputError, match=words):
            open_scene(file)


def test_looked_up_heights_are_those_that_mujocos_rays_hit():
    rng = np.random.default_rng(0)
    field = HeightField(np.pad(rng.uniform(-0.3, 0.2, (4, 7)), 1), (-1.0, 0.5), 0.5)
    add_field(spec := mujoco.MjSpec(), field)
    mujoco.mj_forward(model := spec.compile(), data := mujoco.MjData(model))
    points, down = rng.uniform([-2, -1, 1], [4, 4, 1], (300, 3)), np.array([0.0, 0.0, -1.0])
    hits = [1.0 - mujoco.mj_ray(model, data, p, down, None, 1, -1, None) for p in points]
    assert field.at(points[:, 0], points[:, 1]) == pytest.approx(hits, abs=1e-5)
