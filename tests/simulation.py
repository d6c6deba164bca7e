"""The real engine and folder, on a made-up network and a clock that jumps. An hour's crawl takes milliseconds."""

import asyncio
import selectors
import time
from contextlib import closing, suppress
from dataclasses import dataclass
from functools import partial

from web import HANG_UP, Pages, Reply

import topicrawl
from topicrawl.config.run_config import make_run_config
from topicrawl.corpus.changes import read_refreshed
from topicrawl.engine.background import Control
from topicrawl.engine.runs import run_crawl, run_refresh
from topicrawl.engine.session import Run
from topicrawl.executor.local import LocalExecutor
from topicrawl.executor.reader_pool import ReaderPool
from topicrawl.executor.reader_process import run_job
from topicrawl.net.messages import ErrorKind, Failure, Response
from topicrawl.pages.classifier.model import built_in_model
from topicrawl.store.folder import Folder
from topicrawl.urls.parsing import hostname_of, origin_of

LATENCY = 0.01


@dataclass
class Hit:
    url: str
    path: str
    headers: dict
    at: float
    ended_at: float


class FakeSite(Pages):
    """As `web.Site`, with no socket."""

    def __init__(self, origin):
        super().__init__()
        self.origin, self.url, self.host = origin, f"{origin}/", origin.partition("//")[2]
        self.instead = None
        """If set, the reply to all but robots.txt."""

    @property
    def gaps(self):
        """From the end of each request to the start of the next."""
        return [round(later.at - earlier.ended_at, 4) for earlier, later in self.with_earlier()]

    def reply_to(self, hit):
        is_replaced = self.instead is not None and hit.path != "/robots.txt" and not self.is_probe(hit)
        reply = self.instead if is_replaced else self.get(hit.path, self.otherwise)
        reply = reply(hit) if callable(reply) else reply
        return Reply(reply) if isinstance(reply, str) else reply


class World:
    def __init__(self, out):
        self.out = out
        self.now = time.time()
        self.sites = {}
        self.addresses = {}

    def site(self, name="a.test", scheme="http"):
        return self.sites.setdefault(f"{scheme}://{name}", FakeSite(f"{scheme}://{name}"))

    def crawl(self, urls=(), *, kill_after=None, **options):
        self._run(run_crawl, {"urls": urls, **options}, kill_after)
        return topicrawl.open(self.out).status()

    def refresh(self, *, kill_after=None, max_pages=None, accept_outage=False, **options):
        self.now += 3600
        self._run(partial(run_refresh, max_pages=max_pages, accepts_outages=accept_outage), options, kill_after)
        with Folder(self.out).snapshot() as db:
            return read_refreshed(db)

    def kept(self):
        """Each kept page's text, by its URL."""
        return {page.url: page.text for page in topicrawl.open(self.out).pages()}

    def reason(self, url):
        return topicrawl.open(self.out).explain(url).reason

    async def address_of(self, url):
        return self.addresses.get(hostname_of(url))

    async def fetch(self, request):
        if (site := self.sites.get(origin_of(request.url))) is None:
            return Failure(ErrorKind.HOST, "its name was not found in the DNS")
        hit = Hit(
            request.url, request.url.removeprefix(site.origin), request.headers | request.secrets, self.now, self.now
        )
        site.note(hit)
        reply = site.reply_to(hit)
        seconds = LATENCY + (0 if reply is HANG_UP else reply.seconds)
        try:
            await asyncio.sleep(seconds)
        finally:
            hit.ended_at = self.now
        if reply is HANG_UP:
            return Failure(ErrorKind.NETWORK, "the server closed the connection")
        headers = [(name.lower(), str(value)) for name, value in {"Content-Type": reply.type, **reply.headers}.items()]
        head = "\r\n".join([f"HTTP/1.1 {reply.status} ", *map(": ".join, headers)]).encode()
        body = reply.body.encode() if isinstance(reply.body, str) else reply.body
        return Response(request.url, reply.status, headers, body, "", head, b"GET /", hit.at, seconds)

    async def close(self):
        pass

    def _run(self, work, options, kill_after):
        """A task that is cancelled commits nothing more, as a process that is killed."""

        async def run_until_killed():
            with suppress(TimeoutError):
                await asyncio.wait_for(work(run), kill_after)

        def make_executor(config):
            return LocalExecutor(self, _InstantReaders(config.readers))

        config = make_run_config({"out": self.out, "render": "never", **options})
        run = Run(Folder(self.out), config, Control(), lambda: self.now, make_executor)
        with closing(_JumpingLoop(self)) as loop:
            loop.run_until_complete(run_until_killed())


class _InstantReaders(ReaderPool):
    async def _run(self, job):
        return run_job(job, built_in_model(), self._options)


class _JumpingLoop(asyncio.SelectorEventLoop):
    """Where it would sleep, it moves the world's clock on."""

    def __init__(self, world):
        class Selector(selectors.SelectSelector):
            def select(self, timeout):
                assert timeout is not None, "the engine waits for something that will never come"
                world.now += max(timeout, 1e-6)
                return []

        super().__init__(Selector())
        self._world, self._started_at = world, world.now

    def time(self):
        return self._world.now - self._started_at
