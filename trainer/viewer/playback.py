"""Pausing, stepping and slowing down, in the same way for a brain and for a clip."""

from collections.abc import Callable

import viser

from trainer.viewer.stage import Stage

_PAUSE_KEYS, _STEP_KEY = {"Space", "KeyP"}, "KeyN"
KEYS = [*_PAUSE_KEYS, _STEP_KEY]
KEY_HELP = [("Space, P", "Pause"), ("N", "Step")]


class Playback:
    def __init__(self, stage: Stage, step: Callable[[], None]) -> None:
        gui, self._step = stage.server.gui, step
        self.is_paused = False
        self._pause = gui.add_button("Pause", icon=viser.Icon.PLAYER_PAUSE_FILLED)
        self._pause.on_click(stage.later(lambda _: self.pause(not self.is_paused)))
        self._rate = gui.add_slider(
            "Time scale", 0.05, 1.0, 0.05, 1.0, marks=(), hint="Slow motion. 1 is real time."
        )

    @property
    def rate(self) -> float:
        return 0.0 if self.is_paused else float(self._rate.value)

    def pause(self, is_paused: bool = True) -> None:
        self.is_paused, icons = is_paused, viser.Icon
        self._pause.label = "Play" if is_paused else "Pause"
        self._pause.icon = icons.PLAYER_PLAY_FILLED if is_paused else icons.PLAYER_PAUSE_FILLED

    def step(self) -> None:
        self.pause()
        self._step()

    def press(self, keys: set[str]) -> None:
        if _PAUSE_KEYS & keys:
            self.pause(not self.is_paused)
        if _STEP_KEY in keys:
            self.step()
