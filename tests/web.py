"""A web on loopback that a test writes page by page, and whose log says what the crawler really did."""

import itertools
import random
import threading
import time
import urllib.error
import urllib.request
from collections.abc import Iterator
from dataclasses import dataclass, field
from http.server import BaseHTTPRequestHandler
from socketserver import ThreadingTCPServer

VOCABULARY = {
    "health": "fever doctor disease symptoms treatment hospital infection medicine patient vaccine virus".split(),
    "travel": "hotel beach tourist holiday resort sightseeing tour guests booking island vacation".split(),
    "cricket": "cricket batsman bowler wicket innings umpire stadium match captain runs pitch team".split(),
}
HANG_UP = object()
TDMREP = "/.well-known/tdmrep.json"


@dataclass
class Reply:
    body: str | bytes = ""
    status: int = 200
    headers: dict = field(default_factory=dict)
    type: str = "text/html; charset=utf-8"
    seconds: float = 0.0


@dataclass
class Hit:
    path: str
    headers: dict
    at: float


def prose(seed, about="health", length=120):
    """A text that no other seed gives."""
    chance = random.Random(str(seed))
    sentences = [" ".join(chance.choices(VOCABULARY[about], k=10)) for _ in range(length // 10)]
    return " ".join(f"The {sentence}." for sentence in sentences)


def html(seed, links=(), about="health", head="", text=None):
    """`links` are hrefs, or pairs of href and anchor text."""
    pairs = [(link, "more") if isinstance(link, str) else link for link in links]
    anchors = "".join(f'<li><a href="{href}">{anchor}</a>' for href, anchor in pairs)
    return f"<title>Page {seed}</title>{head}<main><p>{text or prose(seed, about)}</p></main><ul>{anchors}</ul>"


def redirect(to, status=302, **headers):
    return Reply(status=status, headers={"Location": to, **headers})


def in_turn(*replies):
    """The replies one after another, and the last for ever."""
    turns = itertools.chain(replies, itertools.repeat(replies[-1]))
    return lambda _hit: next(turns)


class Pages(dict):
    """What a site serves, by path, and the `log` of what it was asked."""

    def __init__(self):
        super().__init__()
        self.log = []
        self.all_hits = []
        """With the requests for files that every site is asked for, which `log` leaves out unless it has them."""
        self._earlier = {}
        self.otherwise = Reply("Not found", 404)

    def star(self, count, about="health"):
        """A front page that links to `count` others."""
        paths = [f"/{n}" for n in range(count)]
        self.update({path: html(self.host + path, about=about) for path in paths})
        self["/"] = html(self.host, paths, about)
        return self

    def note(self, hit):
        if self.all_hits:
            self._earlier[id(hit)] = self.all_hits[-1]
        self.all_hits.append(hit)
        if not self.is_probe(hit):
            self.log.append(hit)

    def is_probe(self, hit):
        return hit.path in (TDMREP, "/sitemap.xml") and hit.path not in self

    def with_earlier(self):
        """Each request of the log but the first, after the one just before it."""
        return [(self._earlier[id(hit)], hit) for hit in self.log[1:]]

    def robots(self, text):
        self["/robots.txt"] = Reply(text, type="text/plain")

    @property
    def paths(self):
        """The requests apart from those for robots.txt, in order."""
        return [hit.path for hit in self.log if hit.path != "/robots.txt"]


class Site(Pages):
    """Maps a path to HTML, a `Reply`, `HANG_UP`, the raw bytes of a response or an iterator of them, or a function from
    a `Hit` to one of those. So is `otherwise`.
    """

    def __init__(self, address, tls=None):
        super().__init__()
        self._address, self._tls = (address, 0), tls
        self.open()
        self.host = f"{address}:{self._address[1]}"
        self.origin = f"http{'s' * bool(tls)}://{self.host}"
        self.url = f"{self.origin}/"

    def open(self):
        """Also again, on the same port."""
        self._server, self.is_open = _Server(self._address, _Handler), True
        self._server.site, self._address = self, self._server.server_address
        if self._tls:
            self._server.socket = self._tls.wrap_socket(self._server.socket, server_side=True)
        threading.Thread(target=self._server.serve_forever, args=[0.02], daemon=True).start()

    def close(self):
        self.is_open = False
        self._server.shutdown()
        self._server.server_close()

    @property
    def gaps(self):
        return [later.at - earlier.at for earlier, later in self.with_earlier()]


class _Server(ThreadingTCPServer):
    daemon_threads = allow_reuse_address = True
    request_queue_size = 128

    def handle_error(self, *_):
        """Crawlers that are killed hang up."""


class _Handler(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True

    def do_GET(self):
        site, hit = self.server.site, Hit(self.path, dict(self.headers), time.monotonic())
        site.note(hit)
        reply = site.get(self.path, site.otherwise) if site.is_open else HANG_UP
        reply = reply(hit) if callable(reply) else reply
        if reply is HANG_UP or isinstance(reply, bytes | Iterator):
            self.close_connection = True
            self.wfile.writelines([] if reply is HANG_UP else [reply] if isinstance(reply, bytes) else reply)
            return
        reply = reply if isinstance(reply, Reply) else Reply(reply)
        body = reply.body.encode() if isinstance(reply.body, str) else reply.body
        time.sleep(reply.seconds)
        self.send_response(reply.status)
        for name, value in {"Content-Type": reply.type, "Content-Length": len(body), **reply.headers}.items():
            if value is not None:
                self.send_header(name, str(value))
        self.end_headers()
        self.wfile.write(body)

    def log_message(self, *_):
        pass


def fetch_with_urllib(request):
    """A fetcher, as a user would write one."""

    class NoRedirects(urllib.request.HTTPRedirectHandler):
        def redirect_request(self, *_):
            return None

    opener = urllib.request.build_opener(NoRedirects, urllib.request.ProxyHandler({}))
    try:
        response = opener.open(urllib.request.Request(request.url, headers=request.headers))
    except urllib.error.HTTPError as error:
        response = error
    with response:
        return response.status, response.headers, response.read()
