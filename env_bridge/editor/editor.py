"""The trainer's side of docs/editor-protocol.md: one link, which engines take turns on."""

import time
from collections.abc import Callable, Sequence
from typing import Self

import numpy as np
from numpy.typing import NDArray

from env_bridge.editor import protocol
from env_bridge.editor.court import features_for
from env_bridge.editor.presence import EditorOptions, Presence
from env_bridge.engine import EngineLostError, GaveUpError, Prop
from env_bridge.link.link import Actions, EditorGone, EditorSilent, Request, WaitStopped, never
from env_bridge.link.records import SideMessage, behavior_name
from env_bridge.ragdoll import Ragdoll

# Other agents of the scene may ask in between, but not this often.
_MOST_REQUESTS_WITHOUT_CHARACTERS = 100
# A stop lets an editor that is merely slow finish its step, so that the last exam can be sat.
_PATIENCE_S = 2.0
_SILENCE_S = 5.0


class Editor:
    """Whatever goes wrong raises EngineLostError, after which `set_up` waits for Play again.

    Set `say` to be told what happens, and `should_stop` to end a wait.
    """

    def __init__(self, name: str, options: EditorOptions) -> None:
        self.kind, self._options = protocol.EDITORS[name], options
        self.say: Callable[[str], None] = print
        self.should_stop: Callable[[], bool] = never
        self._presence = Presence(self.kind, options, lambda text: self.say(text))
        self._link = self._presence.link
        self.port = self._link.port
        self._key = f"{options.behavior}?team=0"
        self._generation = self._count = self._observation_size = self._action_size = 0
        self._is_set_up = self._has_greeted = False
        self._row_characters = np.zeros(0, dtype=int)  # of each record that awaits an action
        self._said: set[str] = set()
        self._needs: list[str] = []  # features, for the last setup
        self._features: list[object] | None = None  # that its hello lists

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        self._presence.close()

    @property
    def connected(self) -> bool:
        return self._link.is_connected

    def holds(self, generation: int) -> bool:
        """Whether the characters of that `set_up` are still there."""
        return self.connected and self._is_set_up and generation == self._generation

    def say_once(self, text: str, topic: str) -> None:
        """Once for each press of Play."""
        if topic not in self._said:
            self._said.add(topic)
            self.say(text)

    def wait_for_play(self) -> None:
        if not self.connected:
            self._is_set_up = self._has_greeted = False
            self._features = None
            self._said.clear()
            self._presence.wait(self.should_stop)

    def set_up(
        self,
        ragdoll: Ragdoll,
        count: int,
        observation_size: int,
        action_size: int,
        props: Sequence[Prop] = (),
    ) -> int:
        """Replaces the editor's characters, and gives each `props`. Returns their generation."""
        self.wait_for_play()
        options, is_first = self._options, not self._is_set_up
        self._generation += 1
        self._count, self._observation_size, self._action_size = (
            count,
            observation_size,
            action_size,
        )
        self._needs = features_for(props)
        setup = protocol.setup(
            self._generation, options.behavior, count, options.watching, ragdoll, props
        )
        self._link.send({}, [*options.configuration, setup] if is_first else [setup], is_first)
        self._observe()
        self._is_set_up = True
        if is_first:
            self.say(f"{self.kind.title} is {'attached' if options.watching else 'connected'}.")
        return self._generation

    def step(
        self, actions: NDArray[np.float32], messages: Sequence[SideMessage]
    ) -> NDArray[np.float32]:
        """Actions [N, D + 3] to observations [N, 14 B (+ 16)], in the characters' order."""
        self._link.send({self._key: Actions(actions[self._row_characters])}, messages)
        return self._observe()

    def _observe(self) -> NDArray[np.float32]:
        strangers: set[str] = set()
        for requests_so_far in range(_MOST_REQUESTS_WITHOUT_CHARACTERS):
            if requests_so_far:
                self._link.send({})
            request = self._receive()
            self._read_side_messages(request)
            self._check_features()
            if (observed := self._characters_in(request)) is not None:
                return observed
            strangers |= {f"'{behavior_name(key)}'" for key in request.agents if key != self._key}
        found = f" It has agents of {', '.join(sorted(strangers))}." if strangers else ""
        if not self._has_greeted:
            raise self._refusal(self._silence() + found)
        raise self._refusal(
            f"{self.kind.title} has no agents with the behaviour name '{self._options.behavior}'."
            f"{found} Leave the characters' behaviour name as the training field sets it."
        )

    def _receive(self) -> Request:
        began, timeout_s = time.monotonic(), self._options.timeout_s

        def should_stop() -> bool:
            waited_s = time.monotonic() - began
            if waited_s > _SILENCE_S and not self._has_greeted:
                self.say_once(self._silence(), topic="silence")
            return waited_s > _PATIENCE_S and self.should_stop()

        try:
            return self._link.receive(timeout_s, should_stop)
        except EditorGone as gone:
            raise EngineLostError(f"{self.kind.title} left: {gone.cause}.") from None
        except WaitStopped:
            self._link.dismiss()
            raise EngineLostError() from None
        except EditorSilent:
            self._link.dismiss()
            # A player that hangs is started again; an editor has a person, who set the limit.
            error = EngineLostError if self._options.player else GaveUpError
            raise error(f"{self._silence()} Waited {timeout_s:g} s (--timeout-wait).") from None

    def _silence(self) -> str:
        if self._has_greeted:
            return (
                f"{self.kind.title} is connected, but no agent asks for decisions. "
                "Check that it is not paused, and look for errors in its log."
            )
        return (
            f"{self.kind.title} is connected, but no Footwork training field answers. "
            f"Add one from the Footwork {self.kind.add_on} to the scene, and press Play again."
        )

    def _read_side_messages(self, request: Request) -> None:
        title, add_on = self.kind.title, self.kind.add_on
        for channel, payload in request.side_messages:
            try:
                kind, fields = (
                    protocol.from_editor(payload) if channel == protocol.CHANNEL else (0, {})
                )
            except ValueError as error:
                reason = f"{title} sent a garbled message ({error}). {self._reinstall()}"
                raise self._refusal(reason) from None
            if kind == protocol.PROBLEM:
                self.say(f"{title} says: {fields.get('message')}")
            elif kind == protocol.HELLO:
                self._has_greeted, self._features = True, fields.get("features", [])
                if fields.get("protocol") != protocol.VERSION:
                    raise self._refusal(
                        f"Version {fields.get('package_version')} of the Footwork {add_on} in "
                        f"{title} speaks protocol {fields.get('protocol')}, and this trainer "
                        f"speaks {protocol.VERSION}. {self._reinstall()}"
                    )

    def _check_features(self) -> None:
        if self._features is None:
            return
        if lacks := [feature for feature in self._needs if feature not in self._features]:
            raise self._refusal(
                f"This skill needs a {' and a '.join(lacks)}, which the Footwork "
                f"{self.kind.add_on} in {self.kind.title} is too old to build. {self._reinstall()}"
            )

    def _characters_in(self, request: Request) -> NDArray[np.float32] | None:
        """None if the request is from before the last setup, or only of other agents."""
        records = request.agents.get(self._key)
        if records is None or records.done.all():
            return None
        spec, title = self._link.specs[self._key], self.kind.title
        shapes = [sensor.shape for sensor in spec.observations]
        if shapes != [(self._observation_size,)] or spec.continuous_size != self._action_size:
            sizes = " + ".join(str(int(np.prod(shape))) for shape in shapes) or "no"
            raise self._refusal(
                f"{title}'s characters have {sizes} observations and {spec.continuous_size} "
                f"actions, where this ragdoll has {self._observation_size} and "
                f"{self._action_size}. Remove any other sensor from them. {self._reinstall()}"
            )
        rows = records.observations[0][~records.done]
        current = rows[:, 0] == self._generation
        if not current.any():
            return None
        order = np.flatnonzero(current)[np.argsort(rows[current, 1])]
        if not np.array_equal(rows[order, 1], np.arange(self._count)):
            raise self._refusal(
                f"{title} reported {len(order)} characters, where each of {self._count} must ask "
                "for a decision in the same step. Check that no script removes or disables one."
            )
        self._has_greeted = True
        self._row_characters = np.where(current, rows[:, 1], 0).astype(int)
        return rows[order, protocol.HEADER_FLOATS :]

    def _reinstall(self) -> str:
        flag = f"--{self.kind.title.lower()}"
        return f"'footwork export {flag} PROJECT' installs the {self.kind.add_on} that fits."

    def _refusal(self, reason: str) -> EngineLostError:
        """Makes the editor leave Play."""
        self._link.dismiss(reason)
        return EngineLostError(reason)
