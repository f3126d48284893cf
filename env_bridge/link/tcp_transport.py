"""Messages over plain TCP, each behind its length as a little-endian uint32."""

import contextlib
import itertools
import select
import socket
import struct
import threading

from env_bridge.link.transport import (
    MOST_MESSAGE_BYTES,
    Call,
    Transport,
    listen_on_loopbacks,
    oversized,
)

_LENGTH = struct.Struct("<I")
_POLL_S, _LAST_REPLY_S = 0.05, 1.0


class TcpTransport(Transport):
    def __init__(self, port: int) -> None:
        super().__init__()
        self._listeners = listen_on_loopbacks(port)
        self.port = self._listeners[0].getsockname()[1]
        self._connections: dict[str, tuple[socket.socket, threading.Thread]] = {}
        self._closing = threading.Event()
        self._acceptor = threading.Thread(target=self._accept, daemon=True)
        self._acceptor.start()

    def is_connected(self, peer: str) -> bool:
        return peer in self._connections

    def close(self) -> None:
        self._closing.set()
        self._acceptor.join()
        for listener in self._listeners:
            listener.close()
        for connection, thread in list(self._connections.values()):
            with contextlib.suppress(OSError):
                connection.shutdown(socket.SHUT_RD)
            thread.join(_LAST_REPLY_S)
            connection.close()

    def _accept(self) -> None:
        peers = map(str, itertools.count())
        while not self._closing.is_set():
            for listener in select.select(self._listeners, [], [], _POLL_S)[0]:
                with contextlib.suppress(OSError):
                    connection, _ = listener.accept()
                    connection.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
                    peer = next(peers)
                    thread = threading.Thread(target=self._serve, args=(peer,), daemon=True)
                    self._connections[peer] = connection, thread
                    thread.start()

    def _serve(self, peer: str) -> None:
        connection, _ = self._connections[peer]
        with connection, contextlib.suppress(OSError):
            while (call := _read_call(connection, peer)) and not self._closing.is_set():
                self.calls.put(call)
                reply = call.reply.get()
                connection.sendall(_LENGTH.pack(len(reply)) + reply)
                if call.fault:
                    break
        del self._connections[peer]


def _read_call(connection: socket.socket, peer: str) -> Call | None:
    head = _read(connection, _LENGTH.size)
    if not head:
        return None
    if len(head) < _LENGTH.size:
        return Call(peer, b"", "its message was cut off within the length that begins it")
    (size,) = _LENGTH.unpack(head)
    if size > MOST_MESSAGE_BYTES:
        return Call(peer, b"", oversized(size))
    payload = _read(connection, size)
    if len(payload) < size:
        return Call(peer, b"", f"its message was cut off after {len(payload):,} of {size:,} bytes")
    return Call(peer, payload)


def _read(connection: socket.socket, size: int) -> bytes:
    """Fewer than `size` bytes if the connection ends first."""
    pieces = []
    with contextlib.suppress(ConnectionError):
        while size and (piece := connection.recv(min(size, 2**20))):
            pieces.append(piece)
            size -= len(piece)
    return b"".join(pieces)
