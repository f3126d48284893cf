import gzip
import zipfile
from dataclasses import replace

import numpy as np
import pytest
from scipy.spatial.transform import Rotation

from animation.errors import InputError
from env_bridge.splats.formats import find_capture, read_splats
from tests import made_splats as made

SPLATS = made.splats_at(made.yard(600))


def read(tmp_path, name, content):
    (tmp_path / name).write_bytes(content)
    return read_splats(tmp_path / name)


def turns(splats):
    return Rotation.from_quat(splats.rotations, scalar_first=True)


@pytest.mark.parametrize("name", made.WRITERS)
def test_each_format_gives_back_what_was_written(tmp_path, name):
    found = read(tmp_path, name, made.WRITERS[name](SPLATS))
    assert found.positions == pytest.approx(SPLATS.positions, abs=0.005)
    assert found.scales == pytest.approx(SPLATS.scales, rel=0.035)
    assert found.colours == pytest.approx(SPLATS.colours, abs=0.005)
    assert found.opacities == pytest.approx(SPLATS.opacities, abs=0.005)
    # Early .spz derives w, which is coarse where w is small.
    errors_rad = (turns(found) * turns(SPLATS).inv()).magnitude()
    assert errors_rad.max() < (0.25 if name in ("v1.spz", "v2.spz") else 0.03)


def test_the_sample_is_as_its_source_describes_it(data_offline):
    splats = read_splats(find_capture("splat/playbot/meta.json"))
    assert len(splats) == 125_000
    assert splats.positions[:, 1].min() == pytest.approx(-1.08, abs=0.005)
    assert np.mean(np.abs(splats.positions[:, 1]) < 0.1) == pytest.approx(0.8, abs=0.05)


def test_a_sog_may_be_a_folder_or_a_zipped_folder(tmp_path):
    files = made.sog_files(SPLATS)
    for name, content in files.items():
        (tmp_path / name).write_bytes(content)
    assert len(read_splats(find_capture(str(tmp_path)))) == len(SPLATS)
    nested = made.zipped({f"yard/{name}": x for name, x in files.items()}, zipfile.ZIP_DEFLATED)
    assert len(read(tmp_path, "yard.zip", nested)) == len(SPLATS)
    (tmp_path / "quats.webp").unlink()
    with pytest.raises(InputError, match=r"lacks quats\.webp"):
        read_splats(tmp_path / "meta.json")


def test_moving_splats_turns_and_scales_their_shapes():
    turn = Rotation.from_rotvec([0.3, -1.0, 0.5])
    moved = SPLATS.moved(np.ones(3), turn.as_quat(scalar_first=True), 2.0)
    axes = (turn * turns(SPLATS)).as_matrix() * 2.0 * SPLATS.scales[:, None]
    assert moved.covariances() == pytest.approx(axes @ axes.mT, abs=1e-7)
    assert moved.positions == pytest.approx(2.0 * turn.apply(SPLATS.positions - 1.0), abs=1e-5)


@pytest.mark.parametrize("name", made.WRITERS)
def test_a_cut_off_file_is_refused(tmp_path, name):
    content = made.WRITERS[name](SPLATS)
    for length in (0, 3, 17, 41, len(content) // 2 + 1, len(content) - 29):
        with pytest.raises(InputError, match=f"{name} cannot be read"):
            read(tmp_path, name, content[:length])


@pytest.mark.parametrize("name", made.WRITERS)
def test_a_damaged_file_is_read_or_refused(tmp_path, name):
    whole, rng = made.WRITERS[name](SPLATS[:60]), np.random.default_rng(0)
    for _ in range(40):
        content = bytearray(whole)
        content[rng.integers(-400, 400)] = rng.integers(256)
        try:
            found = read(tmp_path, name, content)
        except InputError:
            continue
        assert all(np.isfinite(values).all() for values in found.arrays().values())


def with_value(part, value):
    values = getattr(SPLATS, part).copy()
    values[7] = value
    return replace(SPLATS, **{part: values})


def sog(**changes):
    return made.zipped(made.sog_files(SPLATS, **changes))


BAD = {
    "points.ply": (
        lambda: made.ply_bytes({"vertex": dict(zip("xyz", SPLATS.positions.T, strict=True))}),
        "point cloud or a mesh, not a Gaussian splat",
    ),
    "later.ply": (lambda: made.ply(SPLATS).replace(b" 1.0", b" 2.0", 1), "version 2.0"),
    "later.spz": (lambda: made.spz(SPLATS, 5), "version 5"),
    "later.sog": (lambda: made.zipped({"meta.json": b'{"version": 3, "means": {}}'}), "version 3"),
    "nan.ply": (lambda: made.ply(with_value("positions", np.nan)), "positions .* splat 7"),
    "nan_opacity.ply": (lambda: made.ply(with_value("opacities", np.nan)), "opacities are not"),
    "inf.splat": (lambda: made.dot_splat(with_value("scales", np.inf)), "scales are not finite"),
    "billions.ply": (
        lambda: made.ply(SPLATS).replace(b"vertex 600", b"vertex 4000000000"),
        "claims 4,000,000,000",
    ),
    "billions.spz": (lambda: made.spz(SPLATS, 4, 4 * 10**9), "claims 4,000,000,000"),
    "billions.sog": (lambda: sog(count=4 * 10**9), "claims 4,000,000,000"),
    "millions.spz": (lambda: made.spz(SPLATS, 3, 4 * 10**7), "claims 40,000,000 splats in only"),
    "millions.sog": (lambda: sog(count=4 * 10**7), "claims 40,000,000 splats in only"),
    "bomb.spz": (lambda: made.spz(SPLATS) + gzip.compress(bytes(2**21)) * 999, "far more than"),
    "bomb.sog": (
        lambda: made.zipped(
            made.sog_files(SPLATS) | {"low.webp": bytes(2**22)}, zipfile.ZIP_DEFLATED
        ),
        "low.webp would take 4,194,304 bytes",
    ),
    "outside.sog": (lambda: sog(quats={"files": ["../quats.webp"]}), "must lie beside"),
    "other.json": (lambda: b"[1]", "not a SOG"),
    "mesh.obj": (lambda: b"v 0 0 0", "not a kind of splat"),
}


@pytest.mark.parametrize("name", BAD)
def test_bad_input_is_refused_with_its_cause(tmp_path, name):
    content, words = BAD[name]
    with pytest.raises(InputError, match=words):
        read(tmp_path, name, content())
