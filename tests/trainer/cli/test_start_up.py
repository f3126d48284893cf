"""Start-up leaves the cycle collector as it found it."""

import gc

import pytest

from trainer.cli.start_up import importing


def test_garbage_is_collected_again_after_a_failed_import_and_none_is_kept():
    frozen = gc.get_freeze_count()
    with pytest.raises(ImportError), importing():
        assert not gc.isenabled()
        import no_such_module  # noqa: F401
    assert gc.isenabled() and gc.get_freeze_count() <= frozen
