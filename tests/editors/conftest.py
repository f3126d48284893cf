import pytest

from tests.stand_ins.editor_process import EditorProcess


@pytest.fixture(scope="session")
def _editor_process(stock_python):
    with EditorProcess(stock_python) as process:
        yield process


@pytest.fixture
def stand_in(_editor_process):
    """One editor stays open for all tests, since it takes seconds to start."""
    yield _editor_process
    _editor_process.reopen_if_in_play()
