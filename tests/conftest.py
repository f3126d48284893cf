import os
from pathlib import Path

import pytest


@pytest.fixture(scope="session")
def data_dir() -> Path:
    """The folder of third-party data sets, such as cmu_bvh and deepmimic."""
    beside_repository = Path(__file__).resolve().parents[2] / "shared" / "data"
    folder = Path(os.environ.get("FOOTWORK_DATA") or beside_repository).resolve()
    if not folder.is_dir():
        pytest.skip(f"no data sets in {folder}; set FOOTWORK_DATA to the folder that holds them")
    return folder
