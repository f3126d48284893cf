from pathlib import Path

import pytest

from tests.unreal_project.building import Host


@pytest.fixture(scope="session")
def host(native_prefix: Path, tmp_path_factory: pytest.TempPathFactory) -> Host:
    return Host.build(native_prefix, tmp_path_factory.mktemp("unreal_host"))
