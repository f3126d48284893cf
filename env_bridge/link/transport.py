"""What carries an editor's calls to the trainer, as bytes."""

import errno
import socket
from abc import ABC, abstractmethod
from dataclasses import dataclass, field
from queue import SimpleQueue

from animation.errors import InputError

MOST_MESSAGE_BYTES = 64 * 2**20
CLOSED = "its connection closed without a Stop, so it crashed or was killed"
_PICKING_ATTEMPTS = 8
_NO_IPV6 = (errno.EADDRNOTAVAIL, errno.EAFNOSUPPORT, errno.EPROTONOSUPPORT)


class PortBusy(InputError):  # noqa: N818
    def __init__(self, port: int) -> None:
        super().__init__(
            f"Port {port} is busy: another trainer or program is listening there. "
            "Stop that one, or move a built player's port with --base-port."
        )
        self.port = port


@dataclass
class Call:
    """One request. Its sender stands still until something is put into `reply`."""

    peer: str  # the same for all calls over one connection
    payload: bytes
    fault: str | None = None  # why there is no payload
    reply: SimpleQueue[bytes] = field(default_factory=SimpleQueue)


class Transport(ABC):
    """Listens on loopback from the moment it is made."""

    port: int
    most_reply_bytes = MOST_MESSAGE_BYTES

    def __init__(self) -> None:
        self.calls: SimpleQueue[Call] = SimpleQueue()

    @abstractmethod
    def is_connected(self, peer: str) -> bool: ...

    @abstractmethod
    def close(self) -> None:
        """Delivers the replies already given, and frees the port."""


def oversized(size: int) -> str:
    return (
        f"it sent an oversized message: {size:,} bytes, where {MOST_MESSAGE_BYTES:,} is the most. "
        "Use fewer agents or smaller observations"
    )


def listen_on_loopbacks(port: int) -> list[socket.socket]:
    """IPv4, and IPv6 where the machine has it, since "localhost" may mean either."""
    for _ in range(1 if port else _PICKING_ATTEMPTS):
        listeners: list[socket.socket] = []
        try:
            listeners.append(socket.create_server(("127.0.0.1", port)))
            address = ("::1", listeners[0].getsockname()[1])
            listeners.append(socket.create_server(address, family=socket.AF_INET6))
        except OSError as error:
            if not (listeners and error.errno in _NO_IPV6):
                for listener in listeners:
                    listener.close()
                if error.errno not in (errno.EADDRINUSE, errno.EACCES):
                    raise
                continue
        return listeners
    raise PortBusy(port)
