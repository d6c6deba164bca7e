"""Serves the sample sites on loopback, each on a port of its own."""

import threading
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from http import HTTPStatus
from http.server import BaseHTTPRequestHandler
from socketserver import ThreadingTCPServer

from topicrawl.demo.sites import SITES, Resource, build_sites


class _Server(ThreadingTCPServer):
    daemon_threads = True
    request_queue_size = 64
    resources: dict[str, Resource]

    def handle_error(self, *_: object) -> None:
        """A crawler that is stopped hangs up in mid-answer, which is no news."""


class _Handler(BaseHTTPRequestHandler):
    server: _Server

    def do_GET(self) -> None:
        resource = self.server.resources.get(self.path)
        if resource is None:
            self.send_error(HTTPStatus.NOT_FOUND)
            return
        body = resource.body.encode()
        self.send_response(HTTPStatus.MOVED_PERMANENTLY if resource.location else HTTPStatus.OK)
        if resource.location:
            self.send_header("Location", resource.location)
        self.send_header("Content-Type", f"{resource.media_type}; charset=utf-8")
        self.send_header("Content-Length", str(len(body)))
        self.end_headers()
        self.wfile.write(body)

    def log_message(self, *_: object) -> None:
        pass


@contextmanager
def serve_sample_web() -> Iterator[dict[str, str]]:
    """Yields the origin of each site."""
    with ExitStack() as stack:
        servers = {name: stack.enter_context(_Server(("127.0.0.1", 0), _Handler)) for name in SITES}
        origins = {name: f"http://127.0.0.1:{server.server_address[1]}" for name, server in servers.items()}
        for name, resources in build_sites(origins).items():
            servers[name].resources = resources
            threading.Thread(target=servers[name].serve_forever, args=[0.05], daemon=True).start()
            stack.callback(servers[name].shutdown)
        yield origins
