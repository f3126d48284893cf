"""How a run is going: a bar on a terminal, and an occasional line in a log."""

import math
import time
from typing import Self

from rich.console import Console
from rich.live import Live
from rich.progress_bar import ProgressBar
from rich.table import Table
from rich.text import Text

_BAR_INTERVAL_S = 0.25
_LINE_INTERVAL_S = 10.0
_BAR_WIDTH = 16


class Progress:
    """`deadline_s` is the time that the run has left, in seconds from now.

    `score` is the name and the format of the figure that `update` is given.
    """

    def __init__(
        self,
        behavior: str,
        max_steps: int,
        start_step: int = 0,
        deadline_s: float | None = None,
        score: tuple[str, str] = ("survival", ".0%"),
    ) -> None:
        self._console = Console(markup=False, emoji=False, highlight=False)
        self._behavior = behavior
        self._score = score
        self._max_steps = max_steps
        self._started_at = time.monotonic()
        self._allowed_s = math.inf if deadline_s is None else max(deadline_s, 1e-9)
        self._shown_at = -math.inf
        self._figures: tuple[int, float, float | None] = (start_step, 0.0, None)
        self._is_stale = False
        self._live = (
            Live(console=self._console, auto_refresh=False)
            if self._console.is_interactive
            else None
        )

    def __enter__(self) -> Self:
        if self._live:
            self._live.start()
            self._show()
        return self

    def __exit__(self, *exception: object) -> None:
        if self._is_stale:
            self._show()
        if self._live:
            self._live.stop()

    def update(self, step: int, samples_per_second: float, score: float | None) -> None:
        """Cheap enough to call at every step. `score` is None until it has been measured."""
        self._figures = (step, samples_per_second, score)
        self._is_stale = True
        interval_s = _BAR_INTERVAL_S if self._live else _LINE_INTERVAL_S
        if time.monotonic() - self._shown_at >= interval_s:
            self._show()

    def say(self, text: str) -> None:
        """Prints a line that stays, above the bar."""
        self._console.print(self._printable(text), soft_wrap=True)

    def _show(self) -> None:
        self._shown_at, self._is_stale = time.monotonic(), False
        (step, speed, score), (name, style) = self._figures, self._score
        elapsed_s = self._shown_at - self._started_at
        steps_left_s = (self._max_steps - step) / speed if speed > 0 else math.inf
        left_s = max(0.0, min(steps_left_s, self._allowed_s - elapsed_s))
        figures = [f"{step:,} steps"]
        if speed > 0:
            figures.append(f"{speed:,.0f}/s")
        figures.append(f"no {name} yet" if score is None else f"{name} {score:{style}}")
        if math.isfinite(left_s):
            # A run that meets its target ends sooner.
            figures.append(f"up to {_clock(left_s)} left")
        if not self._live:
            self.say(f"{self._behavior}: {', '.join(figures)}")
            return
        done = max(step / self._max_steps, elapsed_s / self._allowed_s)
        row = Table.grid(padding=(0, 1))
        row.add_row(
            self._printable(self._behavior),
            ProgressBar(total=1.0, completed=done, width=_BAR_WIDTH),
            Text(", ".join(figures)),
        )
        self._live.update(row, refresh=True)

    def _printable(self, text: str) -> Text:
        encoding = self._console.encoding
        return Text(text.encode(encoding, errors="replace").decode(encoding))


def _clock(seconds: float) -> str:
    minutes, seconds = divmod(round(seconds), 60)
    hours, minutes = divmod(minutes, 60)
    return f"{hours}:{minutes:02}:{seconds:02}" if hours else f"{minutes}:{seconds:02}"
