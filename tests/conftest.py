import os
import shutil
from pathlib import Path

import platformdirs
import pytest

from tests.outside_tools import NATIVE
from trainer.stock import environment

# Begun late, one of these would leave the other workers idle. The live view's tests mostly wait,
# so they go beside the training in test_exports.py, which can use every core.
SLOWEST_FILES = (
    "tests/test_exports.py",
    "tests/trainer/viewer/test_live.py",
    "tests/trainer/training/test_run.py",
    "tests/test_packaging.py",
    "tests/trainer/viewer/test_in_browser.py",
)


def pytest_configure():
    """Tests run side by side, and torch's idle threads would spin on each other's cores."""
    os.environ.setdefault("OMP_NUM_THREADS", "1")


@pytest.hookimpl(tryfirst=True)
def pytest_collection_modifyitems(items):
    """Tests that share a costly fixture, such as a build or a browser, run in one process."""
    for item in items:
        builds = item.path.parent.name in ("unity_project", "unreal_project")
        group = item.path.parent.name if builds else item.nodeid.partition("::")[0]
        item.add_marker(pytest.mark.xdist_group(group))
    items.sort(key=_turn)


def _turn(item):
    """The slowest files go first, and the quick tests of animation/ fill the gaps at the end."""
    file = item.nodeid.partition("::")[0]
    if file in SLOWEST_FILES:
        return SLOWEST_FILES.index(file)
    return len(SLOWEST_FILES) + file.startswith("tests/animation/")


@pytest.fixture(scope="session")
def data_dir() -> Path:
    """The folder of third-party data sets, such as cmu_bvh and deepmimic."""
    beside_repository = Path(__file__).resolve().parents[2] / "shared" / "data"
    folder = Path(os.environ.get("FOOTWORK_DATA") or beside_repository).resolve()
    if not folder.is_dir():
        pytest.skip(f"no data sets in {folder}; set FOOTWORK_DATA to the folder that holds them")
    return folder


@pytest.fixture
def data_offline(data_dir, tmp_path, monkeypatch) -> Path:
    """Catalogue names mean the files of `data_dir`, and the cache, which is returned, is empty."""
    monkeypatch.setenv("FOOTWORK_DATA", str(data_dir))
    monkeypatch.setattr(platformdirs, "user_cache_path", lambda _: tmp_path / "cache")
    return tmp_path / "cache"


@pytest.fixture(scope="session")
def stock_python() -> Path:
    """The Python 3.10 that has the real mlagents and mlagents_envs 1.1.0."""
    return environment.stock_python() or pytest.skip("run 'footwork setup-stock' for ML-Agents")


@pytest.fixture(scope="session")
def native_prefix() -> Path:
    """The conda environment with dotnet, and ONNX Runtime's headers and library."""
    if not NATIVE.is_installed():
        pytest.skip(
            "dotnet and ONNX Runtime for C++ are missing: run 'python -m tests.outside_tools'"
        )
    return NATIVE.folder


@pytest.fixture(scope="session")
def dotnet(native_prefix: Path) -> Path:
    places = ("lib/dotnet/dotnet", "dotnet/dotnet.exe")
    return next(file for place in places if (file := native_prefix / place).is_file())


@pytest.fixture(scope="session")
def blender() -> str:
    return shutil.which("blender") or pytest.skip("Blender is missing: put it on the PATH")


@pytest.fixture(scope="session")
def assimp() -> str:
    return shutil.which("assimp") or pytest.skip("assimp is missing: put it on the PATH")
