import signal
from concurrent.futures import ThreadPoolExecutor

import pytest

from trainer.runs.interrupts import Interrupts


@pytest.mark.parametrize("first", [signal.SIGINT, signal.SIGTERM])
def test_the_first_signal_asks_and_a_second_ctrl_c_insists(first):
    before = signal.getsignal(first)
    with Interrupts() as interrupts:
        assert not interrupts.requested
        signal.raise_signal(first)
        assert interrupts.requested
        signal.raise_signal(signal.SIGTERM)
        with pytest.raises(KeyboardInterrupt):
            signal.raise_signal(signal.SIGINT)
    assert signal.getsignal(first) is before


def test_another_thread_leaves_the_handlers_alone():
    def handler_inside():
        with Interrupts():
            return signal.getsignal(signal.SIGINT)

    with ThreadPoolExecutor(1) as pool:
        assert pool.submit(handler_inside).result() is signal.getsignal(signal.SIGINT)
