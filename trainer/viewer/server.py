"""Starts viser on a socket of ours, behind checks that it does not make itself."""

import asyncio
import contextlib
import functools
import io
import ipaddress
import socket
import threading
from collections.abc import Iterator
from http import HTTPStatus
from typing import Any
from unittest import mock
from urllib.parse import urlsplit

import viser
import websockets.asyncio.server
from websockets.http11 import Request, Response

# The page unpacks its own code, so it needs `eval`. It may fetch nothing but from here.
_POLICY = "default-src 'self' data: blob: 'unsafe-inline' 'unsafe-eval'; frame-ancestors 'none'"


@contextlib.contextmanager
def serving(listener: socket.socket) -> Iterator[viser.ViserServer]:
    built = threading.Event()
    serve = functools.partial(_serve, websockets.asyncio.server.serve, listener, built)
    # viser takes neither a socket nor a list of origins, and prints a banner with its own link.
    with (
        mock.patch.object(websockets.asyncio.server, "serve", serve),
        contextlib.redirect_stdout(io.StringIO()),
    ):
        server = viser.ViserServer(label="Footwork", verbose=False)
    built.set()
    try:
        yield server
    finally:
        with contextlib.redirect_stdout(io.StringIO()):
            server.stop()


def _serve(
    serve: Any,
    listener: socket.socket,
    built: threading.Event,
    handler: Any,
    *address: Any,
    **options: Any,
) -> Any:
    serve_file = options.pop("process_request")
    on_loopback = _is_loopback(listener.getsockname()[0])

    async def answer(connection: Any, request: Request) -> Response | None:
        # viser listens before it is whole, and would drop a tab that was already waiting.
        while not built.is_set():
            await asyncio.sleep(0.01)
        if not _is_from_our_page(request, on_loopback):
            return connection.respond(HTTPStatus.FORBIDDEN, "Open the link that Footwork printed.")
        if response := serve_file(connection, request):
            response.headers["Content-Security-Policy"] = _POLICY
        return response

    # A tab that the browser has put to sleep must not hold up the end.
    return serve(handler, sock=listener, process_request=answer, close_timeout=0.5, **options)


def _is_from_our_page(request: Request, on_loopback: bool) -> bool:
    """Any site may dial loopback from a browser, also under a name of its own that leads here."""
    host = ",".join(request.headers.get_all("Host"))
    try:
        if on_loopback and not _is_loopback(urlsplit(f"//{host}").hostname or ""):
            return False
        return all(urlsplit(site).netloc == host for site in request.headers.get_all("Origin"))
    except ValueError:
        return False


def _is_loopback(host: str) -> bool:
    try:
        return host == "localhost" or ipaddress.ip_address(host).is_loopback
    except ValueError:
        return False
