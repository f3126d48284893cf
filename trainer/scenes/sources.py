"""Where the agents live: in the editor, or in built players that are started again if they die."""

import contextlib
from collections.abc import Callable, Iterator

from animation.errors import InputError
from env_bridge.link.link import UNITY_EDITOR_PORT, EditorGone, EditorSilent, Link
from env_bridge.link.player import Player, RestartLimits, find_executable
from env_bridge.link.records import Request
from trainer.config.settings import RunConfig

_LAST_PORT = 65535


class Source:
    """One link, and the player at its other end. With no player, that is the editor."""

    def __init__(self, worker: int, link: Link, player: Player | None, timeout_s: float | None):
        self.worker, self.link, self._player, self._timeout_s = worker, link, player, timeout_s
        self._is_launched = self._has_sent_agents = False

    def launch(self) -> None:
        if self._player and not self._is_launched:
            self._player.launch()
            self._is_launched = True

    def connect(self, should_stop: Callable[[], bool]) -> bool:
        """True once the scene awaits its first reply, false if `should_stop`."""
        self._has_sent_agents = False
        if self._player:
            self.launch()
            return self._player.connect(self._timeout_s, should_stop)
        print(f"Listening on port {self.link.port}. Press Play in the Unity editor.", flush=True)
        if self.link.wait_for_editor(self._timeout_s, should_stop):
            print("The editor is connected.", flush=True)
            return True
        if should_stop():
            return False
        hint = self.link.refusal or (
            "Press Play once the trainer listens, in a scene with an agent of the Behavior Type "
            "'Default'."
        )
        raise InputError(f"Nobody connected within {self._timeout_s:g} s (--timeout-wait). {hint}")

    def receive(self, should_stop: Callable[[], bool]) -> Request | None:
        """None if the scene has gone, and `connect` is due. May raise WaitStopped."""
        try:
            request = self.link.receive(self._timeout_s, should_stop)
        except EditorSilent as silence:
            if not (self._player and self._has_sent_agents):
                raise InputError(f"{silence} Gave up after --timeout-wait.") from None
            self.link.dismiss()
            cause = f"it was silent for {self._timeout_s:g} s (--timeout-wait)"
        except EditorGone as gone:
            cause = gone.cause
        else:
            self._has_sent_agents |= bool(request.agents)
            return request
        self._is_launched = False
        who = f"Player {self.worker}" if self._player else "The editor"
        print(f"{who} left: {cause}. No training is lost.", flush=True)
        return None


@contextlib.contextmanager
def open_sources(config: RunConfig) -> Iterator[list[Source]]:
    """Listens, but launches nothing and writes nothing."""
    env, window = config.env_settings, config.engine_settings
    if not env.env_path and (env.num_envs > 1 or env.env_args):
        raise InputError("--num-envs and --env-args are for a built player. Name one with --env.")
    if env.base_port + env.num_envs - 1 > _LAST_PORT:
        raise InputError(f"{env.num_envs} players need ports beyond 65535. Lower --base-port.")
    executable = find_executable(env.env_path) if env.env_path else None
    limits = RestartLimits(
        env.max_lifetime_restarts, env.restarts_rate_limit_n, env.restarts_rate_limit_period_s
    )
    editor_port = UNITY_EDITOR_PORT if env.editor_port is None else env.editor_port
    logs = config.checkpoint_settings.run_path / "run_logs"
    with contextlib.ExitStack() as stack:
        sources = []
        for worker in range(env.num_envs):
            port = env.base_port + worker if executable else editor_port
            link, player = Link("grpc", port, env.seed + worker, env.num_areas), None
            if executable:
                unseen = window.no_graphics or (window.no_graphics_monitor and worker > 0)
                player = Player(executable, link, logs, worker, env.env_args or (), unseen, limits)
            stack.callback((player or link).close)
            sources.append(Source(worker, link, player, env.timeout_wait))
        yield sources
