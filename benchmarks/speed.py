"""CPU time a page for a whole crawl of real manuals, beside Scrapy with trafilatura in the same run.

Give it folders of HTML, such as Debian's postgresql-doc-15 and debian-handbook (en-US). Scrapy only fetches, follows
links and extracts text; topicrawl runs with a topic and everything that is on by default, then answers one search.
Start-up and every descendant process count for both. Linux only.

  cpu_ratio, wall_ratio   Scrapy's time a page over ours
  ms, peer_ms             CPU time a page

With --open-web, give the folder of wcxb.jsonl.xz instead. Its pages are served under one index, and neither crawler
follows their own links or runs their scripts.

Needs scrapy and trafilatura in this interpreter, or in the one named by --peer-python.
"""

import ctypes
import os
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path

from common import parser, read_jsonl, run_topicrawl, serve, verdict

PR_SET_CHILD_SUBREAPER = 36
# A topic, and a query.
OF_MANUALS, OF_OPEN_WEB = ("databases and system administration", "backup"), ("technology and business", "software")
SPIDER = """
import json, sys, scrapy, trafilatura
from scrapy.crawler import CrawlerProcess
from scrapy.linkextractors import LinkExtractor

origin, out = sys.argv[1], open(sys.argv[2], "w")
links = LinkExtractor(allow="^" + origin + sys.argv[3])

class Manuals(scrapy.Spider):
    name, start_urls, allowed_domains = "manuals", [origin + "/"], ["127.0.0.1"]

    def parse(self, response):
        print(json.dumps([response.url, trafilatura.extract(response.text)]), file=out)
        yield from response.follow_all(links.extract_links(response))

process = CrawlerProcess(dict(
    TELNETCONSOLE_ENABLED=False, REMOTE_CONTROL_ENABLED=False, COOKIES_ENABLED=False, HTTPPROXY_ENABLED=False,
    METAREFRESH_ENABLED=False, ROBOTSTXT_OBEY=True,
    LOG_LEVEL="ERROR", CONCURRENT_REQUESTS_PER_DOMAIN=16,
))
process.crawl(Manuals)
process.start()
"""


def children_cpu() -> float:
    """CPU seconds of all descendants, once the last has ended."""
    with suppress(ChildProcessError):
        while True:
            os.wait()
    times = os.times()
    return times.children_user + times.children_system


def crawl_and_search(origin: str, out: str, topic: str, query: str, flags: list[str]) -> None:
    run_topicrawl("crawl", f"{origin}/", "--out", out, "--topic", topic, "--delay", 0, "--max-pages", 100_000, *flags)
    if not run_topicrawl("search", out, query, "--json").strip():
        sys.exit("the crawl's index found nothing")


def timed(crawl: Callable[[], object], log: list[str], pages: int) -> tuple[float, float]:
    """CPU and wall milliseconds a page."""
    log.clear()
    cpu, wall = children_cpu(), time.perf_counter()
    crawl()
    fetched = len(set(log))
    if fetched < 0.95 * pages:
        sys.exit(f"only {fetched} of {pages} pages were fetched")
    return 1000 * (children_cpu() - cpu) / fetched, 1000 * (time.perf_counter() - wall) / fetched


def manuals(folders: list[Path]) -> dict[str, bytes]:
    site = {f"/{n}/{f.name}": f.read_bytes() for n, folder in enumerate(folders) for f in folder.glob("*.html")}
    return site | {"/": "".join(f'<a href="/{n}/index.html">manual</a>' for n in range(len(folders))).encode()}


def open_web(data: Path) -> dict[str, bytes]:
    site = {f"/saved/{n}.html": row["html"].encode() for n, row in enumerate(read_jsonl(data / "wcxb.jsonl.xz"))}
    return site | {"/": "".join(f'<li><a href="{path}">page</a>' for path in site).encode()}


def main() -> None:
    cli = parser(__doc__, "a manual's HTML files")
    cli.add_argument("others", type=Path, nargs="*", help="further such folders")
    cli.add_argument("--peer-python", default=sys.executable)
    cli.add_argument("--open-web", action="store_true")
    args = cli.parse_args()
    ctypes.CDLL(None).prctl(PR_SET_CHILD_SUBREAPER, 1, 0, 0, 0)  # Orphaned workers become ours, and are counted.
    site, log = open_web(args.data) if args.open_web else manuals([args.data, *args.others]), []
    followed = r"/saved/\d+\.html$" if args.open_web else "/"
    flags = ["--include", f"re:{followed}", "--render", "never"] * args.open_web
    subject = OF_OPEN_WEB if args.open_web else OF_MANUALS
    with tempfile.TemporaryDirectory() as folder, serve(site, log) as origin:
        ours = timed(lambda: crawl_and_search(origin, f"{folder}/crawl", *subject, flags), log, len(site))
        spider = [args.peer_python, "-c", SPIDER, origin, f"{folder}/peer.jsonl", followed]
        peer = timed(lambda: subprocess.run(spider, check=True), log, len(site))
    print(len(site), "pages")
    figures = {"cpu_ratio": peer[0] / ours[0], "wall_ratio": peer[1] / ours[1], "ms": ours[0], "peer_ms": peer[0]}
    verdict(figures, args.want)


if __name__ == "__main__":
    main()
