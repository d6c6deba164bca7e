"""Crawls a site that has been read before, with the real engine and no network."""

import asyncio
import tempfile

from judge_sites import WIKI, path_of, url_of

from topicrawl.config.run_config import make_run_config
from topicrawl.engine.background import Control
from topicrawl.engine.runs import run_crawl
from topicrawl.engine.session import Run
from topicrawl.executor.local import LocalExecutor
from topicrawl.executor.reader_pool import ReaderPool
from topicrawl.net.messages import Response
from topicrawl.pipeline.records import RecordsJob
from topicrawl.store.folder import Folder

_MAX_WIKI_PAGES = 110


class Replayed(ReaderPool):
    """A site's server, and readers that know its pages already."""

    def __init__(self, web, config):
        super().__init__(config)
        self._web, self.log = web, []

    async def fetch(self, request):
        is_there = (path := path_of(request.url)) in self._web.parsed
        self.log += [path] if is_there else []
        head, headers = b"HTTP/1.1 200 OK", [("content-type", "text/html")]
        return Response(request.url, 200 if is_there else 404, headers, b"<html>", "", head, b"GET /", 0, 0)

    async def _run(self, job):
        return None if isinstance(job, RecordsJob) else self._web.parsed[path_of(job.response.url)]


def budget_for(web, labels):
    """As in the benchmarks."""
    count = int(web.mask(labels.on).sum())
    return min(count, _MAX_WIKI_PAGES) + 3 if web.name == WIKI else 2 * count + 10


def crawl(web, topic, budget):
    """Returns the paths that were fetched, in order."""

    def make_executor(config):
        servers.append(Replayed(web, config.readers))
        return LocalExecutor(servers[0], servers[0])

    servers = []
    with tempfile.TemporaryDirectory() as out:
        options = {"urls": list(map(url_of, web.starts)), "topic": topic, "max_pages": budget, "delay": 0, "out": out}
        asyncio.run(run_crawl(Run(Folder(out), make_run_config(options), Control(), None, make_executor)))
    return servers[0].log
