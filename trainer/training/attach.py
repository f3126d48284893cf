"""Lets an editor watch an embedded run: Play shows the newest policy, in real time."""

import threading
from collections.abc import Callable
from functools import cached_property
from typing import Self

import torch

from animation.errors import InputError
from env_bridge.editor.editor import Editor
from env_bridge.editor.presence import EditorOptions
from env_bridge.editor.protocol import EDITORS
from env_bridge.engine import EngineLostError
from env_bridge.engines import make_engine
from trainer.tasks.skill import Skill
from trainer.tasks.stage import props_of
from trainer.tasks.world import World
from trainer.training.news import News

_CHARACTERS = 4


class Attachments:
    """Inside `with`, a thread for each kind of editor waits for Play.

    The threads share nothing with the training but its `news`.
    `unity_port` moves Unity's port, and Unreal's with it; 0 picks free ones.
    """

    def __init__(
        self, news: News, behavior: str, unity_port: int | None, say: Callable[[str], None]
    ) -> None:
        self._news, self._behavior, self._say = news, behavior, say
        self._unity_port = unity_port
        self._closing = threading.Event()
        self._threads: list[threading.Thread] = []
        self.ports: dict[str, int] = {}

    def __enter__(self) -> Self:
        for name, kind in EDITORS.items():
            port = self._unity_port and self._unity_port + kind.port - EDITORS["unity"].port
            try:
                editor = Editor(name, EditorOptions(self._behavior, port, watching=True))
            except InputError:
                self._say(
                    f"Warning: port {port or kind.port} is busy, so {kind.title} cannot attach to "
                    "this run. Another run may have it. Training goes on."
                )
                continue
            editor.say, editor.should_stop = self._say, self._closing.is_set
            self.ports[name] = editor.port
            self._threads.append(threading.Thread(target=self._serve, args=[editor], daemon=True))
            self._threads[-1].start()
        if self.ports:
            where = (f"{EDITORS[name].title} (port {port})" for name, port in self.ports.items())
            self._say(f"To watch, press Play in {' or '.join(where)} at any time.")
        return self

    def __exit__(self, *exception: object) -> None:
        self._closing.set()
        for thread in self._threads:
            thread.join()

    def _serve(self, editor: Editor) -> None:
        with editor:
            while not self._closing.is_set():
                try:
                    editor.wait_for_play()
                    self._show(editor)
                except EngineLostError as lost:
                    if str(lost):
                        self._say(str(lost))

    @cached_property
    def _skill(self) -> Skill:
        """Made once: baking its reference at every Play would cost time and memory."""
        own = self._news.skill.with_football(False)
        settings = own.settings.model_copy(update={"loose_props": 0, "scene": None})
        return Skill(settings, own.character, own.table)

    @torch.no_grad()
    def _show(self, editor: Editor) -> None:
        """Mean actions, no pushes, and the goals that scoring sets."""
        news, skill, settings = self._news, self._skill, self._skill.settings
        brain = skill.make_brain(news.layer_sizes)
        # An editor builds a free ball and a hoop. Other skills can be watched without their props.
        court = tuple(prop for prop in props_of(skill) if prop.ball or prop.hoop)
        rates = settings.control_hz, settings.physics_hz
        engine = make_engine(editor, skill.character, _CHARACTERS, *rates, court)
        world = World(skill, engine, seed=0, push_newtons=0.0, scoring=True)
        over = torch.ones(_CHARACTERS, dtype=torch.bool)
        seconds_left, loaded = torch.zeros(_CHARACTERS), None
        while not self._closing.is_set():
            if over.any():
                world.start(over.nonzero()[:, 0], anywhere=False)
                seconds_left[over] = settings.episode_seconds
            world.look()
            if loaded is not news.weights:
                brain.load_state_dict(loaded := news.weights)
            seconds_left -= 1.0 / settings.control_hz
            world.task.advance(world.seen, world.fell, seconds_left, world.dice)
            world.step(*brain.act(world.seen))
            over = world.fell | world.clip_ended | (seconds_left <= 0.0)
