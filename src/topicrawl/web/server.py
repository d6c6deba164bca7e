"""Listens, and runs the app until it is told to stop."""

import errno
import os
import socket
from contextlib import suppress

import uvicorn

from topicrawl.errors import InputError
from topicrawl.web.app import app_for
from topicrawl.web.served import Shelf

USUAL_PORT = 8765


def listen(host: str, port: int | None) -> socket.socket:
    if not host.strip():
        raise InputError("--host is empty. Give an address, such as 127.0.0.1, or 0.0.0.0 for all of them.")
    family = socket.AF_INET6 if ":" in host else socket.AF_INET
    try:
        return socket.create_server((host.strip("[]"), USUAL_PORT if port is None else port), family=family)
    except (OSError, TypeError, ValueError) as error:
        number = getattr(error, "errno", None) or 0
        if port is None and number == errno.EADDRINUSE:
            return listen(host, 0)
        cause = os.strerror(number) if number > 0 else "no such address"
        raise InputError(
            f"Cannot listen on {host}, port {port or USUAL_PORT}: {cause}. Give another --host or --port."
        ) from error


def address_of(listening: socket.socket) -> str:
    host, port = listening.getsockname()[:2]
    host = {"0.0.0.0": "127.0.0.1", "::": "::1"}.get(host, host)
    return f"http://[{host}]:{port}/" if ":" in host else f"http://{host}:{port}/"


def server_for(shelf: Shelf) -> uvicorn.Server:
    """There is no access log, as it would be a log of queries."""
    config = uvicorn.Config(
        app_for(shelf),
        log_level="error",
        access_log=False,
        server_header=False,
        ws="none",
        timeout_graceful_shutdown=5,
    )
    return uvicorn.Server(config)


def run(shelf: Shelf, listening: socket.socket) -> None:
    with suppress(KeyboardInterrupt):
        server_for(shelf).run([listening])
