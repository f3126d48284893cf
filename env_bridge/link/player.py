"""A built game, launched as ML-Agents launches it, and again when it dies."""

import contextlib
import os
import re
import subprocess
import sys
import time
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path

import psutil

from animation.errors import InputError
from env_bridge.link.link import Link, never

_EXIT_S = 5.0


class PlayerFailed(InputError):  # noqa: N818
    """The player does not connect, or has died more often than the limits allow."""


@dataclass(frozen=True)
class RestartLimits:
    """For each player. -1 is no limit."""

    max_lifetime_restarts: int = 10
    restarts_rate_limit_n: int = 1
    restarts_rate_limit_period_s: float = 60.0


def find_executable(env_path: str, platform: str = sys.platform) -> Path:
    """What `--env` means on this platform, with any platform's extension or none."""
    given = Path(env_path.strip()).expanduser().absolute()
    stem = Path(re.sub(r"\.(app|exe|x86_64|x86)$", "", str(given), flags=re.IGNORECASE))
    if platform == "win32":
        inside = (file for file in stem.glob("*.exe") if "UnityCrashHandler" not in file.name)
        candidates = [Path(f"{stem}.exe"), *sorted(inside)]
    elif platform == "darwin":
        programs = Path(f"{stem}.app", "Contents", "MacOS")
        candidates = [programs / stem.name, *sorted(programs.glob("*"))]
    else:
        candidates = [Path(f"{stem}.x86_64"), Path(f"{stem}.x86"), stem]
    for candidate in (*candidates, given):
        if candidate.is_file():
            return candidate
    raise InputError(
        f"--env {env_path}: there is no built player there (looked for {candidates[0]}). "
        "Give the path of a build for this system, or leave --env out to train in the editor."
    )


class Player:
    """One process, which dials `link`. Worker i's link has the base port + i and the seed + i."""

    def __init__(
        self,
        executable: Path,
        link: Link,
        log_folder: Path,
        worker: int = 0,
        env_args: Sequence[str] = (),
        no_graphics: bool = False,
        limits: RestartLimits | None = None,
    ) -> None:
        self.link = link
        self._name = f"The player {executable.name}"
        self._log = log_folder.absolute() / f"Player-{worker}.log"
        has_own_log = any(argument.lower() == "-logfile" for argument in env_args)
        self._command = [
            str(executable),
            *(["-nographics", "-batchmode"] if no_graphics else []),
            *("--mlagents-port", str(link.port)),
            *([] if has_own_log else ["-logFile", str(self._log)]),
            *env_args,
        ]
        self._see_log = "See its log." if has_own_log else f"See {self._log}."
        self._limits = limits or RestartLimits()
        self._restarts_s: list[float] = []
        self._process: subprocess.Popen[bytes] | None = None

    def launch(self) -> None:
        """Returns at once, so that several can load together. A second time is a restart."""
        if self._process:
            self._end_process(patience_s=0.0)
            self._count_restart()
        self._log.parent.mkdir(parents=True, exist_ok=True)
        try:
            # In a group of its own, so that Ctrl+C reaches only the trainer, which saves first.
            self._process = subprocess.Popen(
                self._command,
                stdin=subprocess.DEVNULL,
                stdout=subprocess.DEVNULL,
                stderr=subprocess.DEVNULL,
                start_new_session=os.name != "nt",
                creationflags=getattr(subprocess, "CREATE_NEW_PROCESS_GROUP", 0),
            )
        except OSError as error:
            raise PlayerFailed(
                f"{self._name} cannot be started: {error.strerror}. Check that it was built for "
                "this system and may be executed (chmod +x)."
            ) from None

    def connect(
        self, timeout_s: float | None = None, should_stop: Callable[[], bool] = never
    ) -> bool:
        """After `launch`: True once it awaits its first reply, False if `should_stop`."""
        process = self._process
        assert process, "launch() comes first"
        if self.link.wait_for_editor(
            timeout_s, lambda: should_stop() or process.poll() is not None
        ):
            return True
        if should_stop():
            return False
        if process.poll() is None:
            problem = f"did not connect within {timeout_s:g} s (--timeout-wait)"
        else:
            problem = f"exited with status {process.returncode} before it connected"
        hint = self.link.refusal or "Its first scene needs an agent of the Behavior Type 'Default'."
        raise PlayerFailed(f"{self._name} {problem}. {hint} {self._see_log}")

    def restart(
        self, timeout_s: float | None = None, should_stop: Callable[[], bool] = never
    ) -> bool:
        """For a player that is gone or silent. Returns as `connect` does."""
        self.launch()
        return self.connect(timeout_s, should_stop)

    def close(self) -> None:
        """Closes the link too."""
        was_connected = self.link.is_connected
        self.link.close()
        if self._process:
            self._end_process(patience_s=_EXIT_S if was_connected else 0.0)

    def _end_process(self, patience_s: float) -> None:
        assert self._process
        self.link.dismiss()
        try:
            self._process.wait(patience_s)
        except subprocess.TimeoutExpired:
            # A launcher script's children are the game.
            with contextlib.suppress(psutil.Error):
                for child in psutil.Process(self._process.pid).children(recursive=True):
                    child.kill()
            self._process.kill()
            self._process.wait()

    def _count_restart(self) -> None:
        limits, now_s = self._limits, time.monotonic()
        period_s = limits.restarts_rate_limit_period_s
        recent = sum(now_s - then_s < period_s for then_s in self._restarts_s)
        if 0 <= limits.max_lifetime_restarts <= len(self._restarts_s):
            passed = f"--max-lifetime-restarts {limits.max_lifetime_restarts}"
        elif 0 <= limits.restarts_rate_limit_n <= recent:
            passed = f"--restarts-rate-limit-n {limits.restarts_rate_limit_n} in {period_s:g} s"
        else:
            self._restarts_s.append(now_s)
            return
        raise PlayerFailed(
            f"{self._name} has failed more often than {passed} allows. {self._see_log} "
            "Carry on with --resume."
        )
