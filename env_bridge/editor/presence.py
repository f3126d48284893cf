"""Gets an editor or a built player onto the link, and again whenever it has left."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path

from animation.errors import InputError
from env_bridge.editor.protocol import EditorKind
from env_bridge.engine import EngineLostError, GaveUpError
from env_bridge.link.link import Link, PortBusy
from env_bridge.link.player import Player, PlayerFailed, RestartLimits
from env_bridge.link.records import SideMessage


@dataclass(frozen=True)
class PlayerOptions:
    executable: Path
    log_folder: Path
    arguments: Sequence[str]
    no_graphics: bool
    limits: RestartLimits


@dataclass(frozen=True)
class EditorOptions:
    behavior: str = "Footwork"
    port: int | None = None  # None: the editor's own; 0: any free one
    timeout_s: float | None = None  # for Play, and for each request
    watching: bool = False  # in real time, with nobody waiting for it
    configuration: Sequence[SideMessage] = ()  # of ML-Agents' engine-configuration channel
    player: PlayerOptions | None = None


class Presence:
    """Listens from the moment it is made. A player is launched only when first waited for."""

    def __init__(
        self, kind: EditorKind, options: EditorOptions, say: Callable[[str], None]
    ) -> None:
        self._kind, self._options, self._say = kind, options, say
        port = kind.port if options.port is None else options.port
        try:
            self.link = Link(kind.transport, port, notify=say)
        except PortBusy:
            flag = "--base-port" if options.player else "--editor-port"
            raise InputError(
                f"Port {port} is busy, so {kind.title} cannot connect. Stop the other run or "
                f"program that has it, or choose another with {flag}."
            ) from None
        self._player = None
        if built := options.player:
            self._player = Player(
                built.executable,
                self.link,
                built.log_folder,
                env_args=built.arguments,
                no_graphics=built.no_graphics,
                limits=built.limits,
            )

    def wait(self, should_stop: Callable[[], bool]) -> None:
        """Raises an EngineLostError with nothing to say if `should_stop`, or else GaveUpError."""
        timeout_s, title = self._options.timeout_s, self._kind.title
        if should_stop():
            raise EngineLostError()
        if self._player:
            try:
                connected = self._player.restart(timeout_s, should_stop)
            except PlayerFailed as failure:
                raise GaveUpError(str(failure)) from None
        else:
            if not self._options.watching:
                self._say(f"Listening on port {self.link.port}. Press Play in {title}.")
            connected = self.link.wait_for_editor(timeout_s, should_stop)
        if connected:
            return
        if should_stop():
            raise EngineLostError()
        hint = f"Open a scene with a Footwork training field in {title}, and press Play."
        raise GaveUpError(
            f"Nobody connected to port {self.link.port} within {timeout_s:g} s (--timeout-wait). "
            f"{self.link.refusal or hint}"
        )

    def close(self) -> None:
        (self._player or self.link).close()
