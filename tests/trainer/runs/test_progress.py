import io
import sys
from types import SimpleNamespace

import pytest

from trainer.runs import progress as progress_module
from trainer.runs.progress import Progress


@pytest.fixture(autouse=True)
def clock(monkeypatch):
    clock = SimpleNamespace(now=0.0, monotonic=lambda: clock.now)
    monkeypatch.setattr(progress_module, "time", clock)
    for name in ("FORCE_COLOR", "TTY_COMPATIBLE", "TTY_INTERACTIVE"):
        monkeypatch.delenv(name, raising=False)
    return clock


def test_a_log_gets_an_occasional_plain_line_and_the_last(capsys, clock):
    with Progress("Walker", 100_000, 0, None) as progress:
        for second in range(1, 16):
            clock.now = second
            progress.update(second * 1000, 1000.0, None if second < 5 else 0.5)
    assert capsys.readouterr().out.splitlines() == [
        "Walker: 1,000 steps, 1,000/s, no survival yet, up to 1:39 left",
        "Walker: 11,000 steps, 1,000/s, survival 50%, up to 1:29 left",
        "Walker: 15,000 steps, 1,000/s, survival 50%, up to 1:25 left",
    ]


def test_a_deadline_shortens_the_time_left(capsys, clock):
    with Progress("Walker", 10**9, 0, 60.0) as progress:
        clock.now = 15.0
        progress.update(1000, 1000.0, 1.0)
    assert "0:45 left" in capsys.readouterr().out


@pytest.mark.parametrize("is_terminal", [True, False])
def test_any_text_is_shown_as_typed_on_a_windows_code_page(monkeypatch, is_terminal):
    class Screen(io.TextIOWrapper):
        def isatty(self):
            return is_terminal

    screen = Screen(io.BytesIO(), encoding="cp1252")
    monkeypatch.setenv("TERM", "xterm")
    monkeypatch.setenv("COLUMNS", "100")
    monkeypatch.setattr(sys, "stdout", screen)
    with Progress("[/b]歩", 100, 0, None) as progress:
        progress.say("[red]Zoë :smile: 歩")
        progress.update(50, 10.0, 0.25)
    screen.flush()
    shown = screen.buffer.getvalue().decode("cp1252")
    for expected in ("[red]Zoë :smile: ?", "[/b]?", "survival 25%"):
        assert expected in shown
    assert ("-----" in shown) == is_terminal
