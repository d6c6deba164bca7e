"""The coordinator's ceiling: results are replayed into it, with no fetching and no reading. Linux only.

Each page has the text of a real one, and 60 links to 1,000 hosts, of which 15 are new. The crawl has a topic and all
its defaults, apart from the gap. Times are CPU time, after a warm-up.

  pages_s    pages a second
  mb         the peak of memory, without mapped files
  status_s, resume_s, search_s   wall time of those commands on the folder, with their start
"""

import asyncio
import math
import os
import pickle
import random
import re
import subprocess
import sys
import tempfile
import time
from contextlib import ExitStack
from dataclasses import replace
from itertools import cycle, islice
from pathlib import Path

from common import megabytes, parser, read_jsonl, run_topicrawl, verdict

from topicrawl.config.run_config import make_run_config
from topicrawl.engine.background import Control
from topicrawl.engine.runs import run_crawl
from topicrawl.engine.session import Run
from topicrawl.executor.jobs import ReadJob
from topicrawl.executor.local import LocalExecutor
from topicrawl.frontier.politeness import Hosts
from topicrawl.net.messages import HttpRequest, Response
from topicrawl.pages.classifier.model import built_in_model
from topicrawl.pages.fingerprints import fingerprint
from topicrawl.pipeline.parsed import Outlink, Parsed, ParsedPage
from topicrawl.pipeline.read import read_and_pack
from topicrawl.pipeline.responses import ReadOptions, triage
from topicrawl.store.folder import Folder
from topicrawl.store.priorities import Tier
from topicrawl.store.tables import Tables
from topicrawl.store.urls import key_for

HOSTS, LINKS, NEW_LINKS, WARM_UP, SAMPLE = 1000, 60, 15, 1000, 150
OPTIONS = ReadOptions("topicrawl")
ORDER = {"topic": "health and medicine", "scope": "web", "delay": 0, "render": "never"}


def response(url: str, body: bytes) -> Response:
    return Response(url, 200, [("content-type", "text/html")], body, "", b"HTTP/1.1 200 OK", b"GET /", time.time(), 0.0)


def results(data: Path, count: int, *spools: Path) -> None:
    """Dealt out to files, so that they take no memory."""
    bodies = [row["html"].encode() for row in read_jsonl(data / "wcxb.jsonl.xz")[:SAMPLE]]
    real = [
        (own, read_and_pack(built_in_model(), response("http://a.invalid/", own), OPTIONS, False)) for own in bodies
    ]
    real = [(body, own) for body, own in real if isinstance(own, ParsedPage) and own.content.text]
    anchors = [link for _, own in real for link in own.links if link.anchor]
    chance, links = random.Random(0), []
    with ExitStack() as stack:
        files = [stack.enter_context(spool.open("wb")) for spool in spools]
        for file in islice(cycle(files), count):
            (body, own), host = chance.choice(real), chance.randrange(HOSTS)
            for like in chance.choices(anchors, k=NEW_LINKS):
                slug = "-".join(re.findall("[a-z]+", like.anchor.lower())[:5])
                target = host if chance.random() < 0.8 else chance.randrange(HOSTS)
                url = f"http://h{target}.invalid/a/{slug}-{len(links)}"
                links.append(Outlink(url, key_for(url), like.anchor, like.label, context=like.context))
            words = [str(chance.random()) for _ in range(60)]
            phrases = {chance.getrandbits(32): 5 for _ in own.signatures.phrases}
            signatures = replace(own.signatures, wording=chance.getrandbits(60), phrases=phrases)
            content = replace(own.content, fingerprint=fingerprint("", own.content.text, words))
            found = list(
                {link.key: link for link in links[-NEW_LINKS:] + chance.choices(links, k=LINKS - NEW_LINKS)}.values()
            )
            pickle.dump((body, replace(own, content=content, signatures=signatures, links=found, list_sign=None)), file)


class Replay:
    """Stands for both the fetcher and the readers."""

    def __init__(self, spool: Path) -> None:
        self._file = spool.open("rb")
        self._pages = {}
        self.times = []

    async def address_of(self, url: str) -> None:
        return None

    async def fetch(self, request: HttpRequest) -> Response:
        if request.url.endswith("/robots.txt"):
            return response(request.url, b"")
        if request.url.endswith(("/sitemap.xml", "/tdmrep.json")):
            return replace(response(request.url, b""), status=404)
        body, self._pages[request.url] = pickle.load(self._file)
        return response(request.url, body)

    async def read(self, job: ReadJob) -> Parsed | None:
        if job.response.status != 200:
            return triage(job.response, job.expected, OPTIONS)
        self.times.append(time.process_time())
        return self._pages.pop(job.response.url)

    async def close(self) -> None:
        self._file.close()


def crawl(out: Path, spool: Path, **options: object) -> Replay:
    replay, config = Replay(spool), make_run_config(options)
    asyncio.run(run_crawl(Run(Folder(out), config, Control(), make_executor=lambda _: LocalExecutor(replay, replay))))
    return replay


def fill(out: Path, spool: Path, count: int) -> None:
    """Waiting links that score under the replayed ones."""
    crawl(out, spool, urls="http://h0.invalid/", max_time=1e-9, **ORDER)
    with Folder(out).write() as db:
        tables = Tables(db)
        known = Hosts(tables.hosts, 0)
        hosts = [known.of(f"http://h{n}.invalid/") for n in range(HOSTS)]
        known.save()
        columns = [row[1] for row in db.execute("PRAGMA table_info(urls)")]
        own = {
            "id": "NULL",
            "key": "random()",
            "url": f"'http://h' || (n % {HOSTS}) || '.invalid/old/a-long-name-' || n",
        }
        own |= {"host": f"{hosts[0].id} + n % {HOSTS}", "score": "-9 + random() / 1e19", "role": "0", "depth": "3"}
        own |= {"anchor": "'a long name'", "parent": "1", "parents": "1", "tier": str(Tier.LINK.value)}
        numbers = "WITH RECURSIVE numbers (n) AS (SELECT 1 UNION ALL SELECT n + 1 FROM numbers LIMIT ?)"
        db.execute("PRAGMA cache_size = -2000000")
        values = ", ".join(own.get(name, name) for name in columns)
        db.execute(f"INSERT INTO urls {numbers} SELECT {values} FROM numbers, (SELECT * FROM urls LIMIT 1)", [count])
        tables.urls.tally["waiting"] += count
        tables.commit()


def measure(out: Path, spool: Path, pages: int) -> None:
    peak = []
    options = {"max_pages": pages, "max_time": math.inf, "on_progress": lambda _: peak.append(megabytes(os.getpid()))}
    times = crawl(out, spool, **options).times
    print((len(times) - WARM_UP) / (times[-1] - times[WARM_UP]), max(peak))


def seconds(*words: object) -> float:
    start = time.perf_counter()
    run_topicrawl(*words)
    return time.perf_counter() - start


def main() -> None:
    arguments = parser(__doc__, "pages")
    arguments.add_argument("--frontier", type=int, default=100_000, help="waiting URLs at the start")
    arguments.add_argument("--pages", type=int, default=5000)
    args = arguments.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        out, spool = Path(scratch, "crawl"), Path(scratch, "results")
        results(args.data, args.pages, spool)
        fill(out, spool, args.frontier)
        command = [sys.executable, __file__, "--replay", out, spool, str(args.pages)]
        pages_s, mb = map(float, subprocess.run(command, check=True, stdout=subprocess.PIPE).stdout.split())
        seconds("resume", out)  # The replay has left the index to it. The budget is spent, so nothing is fetched.
        times = {f"{words[0]}_s": seconds(*words) for words in (["status", out], ["resume", out], ["search", out, "a"])}
    verdict({"pages_s": pages_s, "mb": mb, **times}, args.want)


if __name__ == "__main__":
    if sys.argv[1:2] == ["--replay"]:
        measure(Path(sys.argv[2]), Path(sys.argv[3]), int(sys.argv[4]))
    else:
        main()
