"""An object in another process, which is asked one thing at a time and may be lost at any."""

from collections.abc import Callable, Sequence
from typing import Any, Protocol


class LostError(Exception):
    """Its process or its machine has gone, or it failed. The message says which."""


class Remote(Protocol):
    def ask(self, method: str, *arguments: Any) -> None:
        """The method must not return None."""

    def answer(self) -> Any:
        """None until it has come. Raises `LostError`, or the `InputError` that was raised there."""

    def end(self) -> None:
        """At once, whatever it is doing."""


class Cluster(Protocol):
    free_cores: int  # when it was joined
    threads: int  # for each `Remote`

    def host(self, make: Callable[..., Any], *arguments: Any) -> Remote:
        """Calls `make` on a free core. The first answer is the name of the machine."""

    def shared(self, content: bytes) -> Any:
        """An argument that stands for `content`, which then travels once to each machine."""

    def wait(self, remotes: Sequence[Remote], seconds: float) -> None:
        """Until all have answered, at the most."""
