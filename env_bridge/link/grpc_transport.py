"""ML-Agents' gRPC service, with the messages left as bytes."""

import functools
import os
import threading
from collections.abc import Callable
from concurrent.futures import Future, ThreadPoolExecutor
from queue import SimpleQueue
from typing import Any

import psutil

from env_bridge.link.messages import METHOD, SERVICE
from env_bridge.link.transport import (
    MOST_MESSAGE_BYTES,
    Call,
    PortBusy,
    Transport,
    listen_on_loopbacks,
    oversized,
)

# gRPC reads these as it loads. Otherwise it chatters whenever a player is launched.
os.environ.setdefault("GRPC_VERBOSITY", "ERROR")
os.environ.setdefault("GRPC_ENABLE_FORK_SUPPORT", "0")
import grpc

_LAST_REPLY_S = 1.0
_OPTIONS = (
    ("grpc.so_reuseport", 0),  # or two trainers would share a port, and each get some of the calls
    # Above the link's limit, since gRPC's own refusal never reaches the trainer.
    ("grpc.max_receive_message_length", 2 * MOST_MESSAGE_BYTES),
    ("grpc.compression_enabled_algorithms_bitset", 1),  # none: a small message stays small
)


class GrpcTransport(Transport):
    most_reply_bytes = 4 * 2**20  # the default of gRPC's clients, which Unity keeps

    def __init__(self, port: int) -> None:
        super().__init__()
        # gRPC does not say why it cannot bind, so plain sockets try first.
        listeners = listen_on_loopbacks(port)
        hosts = [listener.getsockname()[0] for listener in listeners]
        self.port = listeners[0].getsockname()[1]
        for listener in listeners:
            listener.close()
        methods = {METHOD: grpc.unary_unary_rpc_method_handler(self._exchange)}
        handler = grpc.method_handlers_generic_handler(SERVICE, methods)
        self._threads = _DaemonThreads()
        self._server = grpc.server(self._threads, [handler], options=_OPTIONS)
        try:
            for host in hosts:
                name = f"[{host}]" if ":" in host else host
                self._server.add_insecure_port(f"{name}:{self.port}")
        except RuntimeError:
            raise PortBusy(self.port) from None
        self._server.start()

    def is_connected(self, peer: str) -> bool:
        """gRPC reports nothing between calls, so this asks the system about our own sockets."""
        ends = (self.port, int(peer.rpartition(":")[2]))
        try:
            connections = psutil.Process().net_connections("tcp")
        except (psutil.Error, OSError):
            return True
        return any(
            connection.status == psutil.CONN_ESTABLISHED
            and (connection.laddr.port, connection.raddr.port) == ends
            for connection in connections
        )

    def close(self) -> None:
        self._server.stop(_LAST_REPLY_S).wait()
        self._threads.shutdown()

    def _exchange(self, payload: bytes, context: grpc.ServicerContext) -> bytes:
        call = Call(context.peer(), payload)
        if len(payload) > MOST_MESSAGE_BYTES:
            call.payload, call.fault = b"", oversized(len(payload))
        if not context.add_callback(lambda: call.reply.put(b"")):  # frees this thread
            return b""
        self.calls.put(call)
        return call.reply.get()


class _DaemonThreads(ThreadPoolExecutor):
    """A pool's own threads would keep Python from exiting while a call is unanswered.

    A thread serves one call after another, since starting one costs a third as much as the call.
    """

    def __init__(self) -> None:
        super().__init__()
        self._jobs: SimpleQueue[tuple[Future[Any], Callable[[], Any]] | None] = SimpleQueue()
        self._idle = threading.Semaphore(0)

    def submit(self, work: Callable[..., Any], /, *given: Any, **named: Any) -> Future[Any]:
        future: Future[Any] = Future()
        self._jobs.put((future, functools.partial(work, *given, **named)))
        if not self._idle.acquire(blocking=False):
            threading.Thread(target=self._serve, daemon=True).start()
        return future

    def shutdown(self, wait: bool = True, *, cancel_futures: bool = False) -> None:
        self._jobs.put(None)

    def _serve(self) -> None:
        while job := self._jobs.get():
            future, work = job
            future.set_result(work())
            self._idle.release()
        self._jobs.put(None)  # for the next thread
