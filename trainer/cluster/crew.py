"""Keeps a worker in each of some places: starts it, waits for it, and replaces it."""

import time
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any

from animation.errors import InputError
from trainer.cluster.remote import Cluster, LostError, Remote

START_S = 180.0
_POLL_S = 0.1
# A worker has hung once it has taken this long, and this many times as long as is usual.
_LEAST_PATIENCE_S, _PATIENCE_FACTOR = 30.0, 10.0
_FIRST_PATIENCE_S = 600.0  # while nothing is usual yet
_MOST_FAILURES = 3  # in a row, with no answer between them


@dataclass(eq=False)
class Place:
    number: int  # from 1
    characters: int
    remote: Remote | None = None  # None once the place is given up
    machine: str | None = None  # None while its worker starts
    failures: int = 0


class Crew:
    def __init__(
        self, cluster: Cluster, shares: Sequence[int], hire: Callable[[Place], Remote]
    ) -> None:
        self._cluster, self._hire = cluster, hire
        self.say: Callable[[str], None] = print
        self.should_stop: Callable[[], bool] = lambda: False
        self.places = [Place(number, share) for number, share in enumerate(shares, 1)]
        self._usual_s: float | None = None  # for a unit of work
        for place in self.places:
            place.remote = hire(place)

    @property
    def present(self) -> list[Place]:
        return [place for place in self.places if place.machine]

    def await_start(self) -> None:
        """Until as many have started as there is room for. One that is refused ends the run."""
        expected = max(1, min(len(self.places), self._cluster.free_cores))
        deadline = time.monotonic() + START_S
        while len(self.present) < expected and self._starting and time.monotonic() < deadline:
            self._cluster.wait([each.remote for each in self._starting if each.remote], _POLL_S)
            self.admit(at_the_start=True)
        if not self.present:
            raise InputError(
                "No worker could be started. Check with 'ray status' that the cluster has a free "
                "core, or leave out --workers and --ray-address."
            )

    def admit(self, at_the_start: bool = False) -> None:
        """Takes on those that have started, and waits for none."""
        for place in self._starting:
            assert place.remote is not None
            try:
                place.machine = place.remote.answer()
            except (LostError, InputError) as error:
                if at_the_start and isinstance(error, InputError):
                    raise
                self._replace(place, str(error))
            if place.machine and not at_the_start:
                self.say(f"Worker {place.number} has joined, on {place.machine}.")

    def ask(self, method: str, arguments: dict[Place, tuple[Any, ...]], work: int) -> list[Any]:
        """The answers that came, in the order of `arguments`. `work` scales how long they take."""
        waiting = {place: place.remote for place in arguments if place.remote}
        for place, remote in waiting.items():
            remote.ask(method, *arguments[place])
        answers: dict[Place, Any] = {}
        waited_s, usual_s = 0.0, self._usual_s
        while waiting and not (waited_s and self.should_stop()):
            began = time.monotonic()
            self._cluster.wait(list(waiting.values()), _POLL_S)
            # Time in which this machine slept is no worker's fault.
            waited_s += min(max(time.monotonic() - began, 1e-9), 10 * _POLL_S)
            for place, remote in list(waiting.items()):
                try:
                    if (answer := remote.answer()) is not None:
                        answers[place], place.failures = answer, 0
                        usual_s = self._usual_s = waited_s / work
                    elif waited_s > _patience_s(usual_s, work):
                        raise LostError(f"it has not answered for {waited_s:.0f} s")
                    else:
                        continue
                except (LostError, InputError) as error:
                    self._replace(place, str(error))
                del waiting[place]
        return [answers[place] for place in arguments if place in answers]

    def dismiss(self) -> None:
        for place in self.places:
            if place.remote:
                place.remote.end()
            place.remote = place.machine = None

    @property
    def _starting(self) -> list[Place]:
        return [place for place in self.places if place.remote and not place.machine]

    def _replace(self, place: Place, cause: str) -> None:
        assert place.remote is not None
        place.remote.end()
        who = f"Worker {place.number}" + (f" on {place.machine}" if place.machine else "")
        place.machine, place.failures = None, place.failures + 1
        place.remote = self._hire(place) if place.failures < _MOST_FAILURES else None
        then = (
            "Another is starting" if place.remote else f"After {place.failures}, none replaces it"
        )
        self.say(f"{who} is lost: {cause.rstrip('.')}. {then}.")


def _patience_s(usual_s: float | None, work: int) -> float:
    if usual_s is None:
        return _FIRST_PATIENCE_S
    return max(_LEAST_PATIENCE_S, _PATIENCE_FACTOR * usual_s * work)
