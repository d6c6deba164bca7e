"""Focused crawls of real documentation sites, served on loopback and counted from the server's log.

The sites are Debian packages, fetched on first use. The labels are derived from each site's table of contents,
model-checked. A topic has pages that are `on` it and pages that may go `either` way; all others are off it.
Each topic gets twice as many fetches as it has pages, and ten more. A dead link is a fetch; a redirect is not.

  found           share of the on-topic pages fetched within the budget
  breadth_first   the same for a simulated breadth-first crawl
  keep_precision  on-topic share of the exported pages, leaving out the either-way ones; 0 if there are none
  keep_recall     share of all on-topic pages that were exported, fetched or not
  f1              of those two

With --whole the crawl has no budget, so that the keep figures are those of judging alone.
With --marks N a user then answers the crawl's least certain page N times, and says yes to an either-way page:

  taught_f1       f1 after those marks
  worse           share of the topics whose f1 they lowered by more than .05

The last line has the means over all topics, and as en_* and other_* those over English sites and the others.
--extremes crawls 60 pages for each of the topics that fit none of a site or all of it, and gives the share kept:

  stray, all

The shipped judge is trained on these sites. With --left-out, each is judged by a model that has not seen it.
"""

import argparse
import html
import json
import re
import shutil
import subprocess
import sys
import tempfile
import threading
from collections import deque
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from fnmatch import fnmatchcase
from functools import cache
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from statistics import fmean
from urllib.parse import unquote, urljoin, urlsplit

from common import Row, f1, judged_without, verdict

import topicrawl

LINK = re.compile(r"""<a\s[^>]*?\bhref\s*=\s*["']([^"'#]*)""", re.IGNORECASE)
REFRESH = re.compile(r"""<meta http-equiv="refresh" content="0; *url=([^"#]*)""", re.IGNORECASE)
WIDE_OPEN = 100_000
PACKAGES = Path.home() / ".cache/topicrawl-sites"


def unpack(package: str, folder: Path) -> Path:
    """The package's HTML files, fetched if they are not in the folder yet."""
    target = folder / package
    if not target.is_dir():
        if not (shutil.which("apt-get") and shutil.which("dpkg-deb")):
            sys.exit(f"apt-get and dpkg-deb are needed, or unpack Debian 12's {package} into {target}")
        folder.mkdir(parents=True, exist_ok=True)
        print(f"fetching {package}", file=sys.stderr, flush=True)
        with tempfile.TemporaryDirectory(dir=folder) as work:
            command = ["apt-get", "download", package]
            done = subprocess.run(command, cwd=work, capture_output=True, text=True, check=False)
            if done.returncode:
                sys.exit(f"{done.stderr}\ncould not fetch {package}; try `apt-get update`")
            files = Path(work, "files")
            subprocess.run(["dpkg-deb", "-x", next(Path(work).glob("*.deb")), files], check=True)
            for path in list(files.rglob("*")):
                if path.suffix != ".html" and not path.is_dir():
                    path.unlink()
            files.rename(target)
    return target


class Site:
    """The HTML files under a folder, by their paths from it."""

    def __init__(self, root: Path) -> None:
        files = sorted(path for path in root.rglob("*.html") if path.is_file())
        self.pages = {path.relative_to(root).as_posix(): path.read_bytes() for path in files}
        self.redirects = {
            path: self.path(urljoin(f"/{path}", match[1]))
            for path, body in self.pages.items()
            if len(body) < 4000 and (match := REFRESH.search(body.decode(errors="replace")))
        }

    @staticmethod
    def path(url: str) -> str:
        path = unquote(urlsplit(url).path) or "/"
        return (f"{path}index.html" if path.endswith("/") else path).removeprefix("/")

    def matching(self, patterns: list[str]) -> set[str]:
        paths = self.pages.keys() - self.redirects.keys()
        return {path for path in paths for pattern in patterns if fnmatchcase(path, pattern)}

    def texts(self, paths: Iterable[str]) -> set[bytes]:
        """Pages are compared by their bytes, so that a file with two names is one page."""
        return {self.pages[path] for path in paths if path in self.pages}

    def breadth_first(self, start: str) -> Iterator[str]:
        """Links in the order of the page, live or dead, but only those that look like pages."""
        queue, seen = deque([start]), {start}
        while queue:
            yield (here := queue.popleft())
            for href in LINK.findall(self.pages.get(here, b"").decode(errors="replace")):
                if re.match(r"\s*(\w[\w+.-]*:|//)", href):
                    continue
                path = self.path(urljoin(f"/{here}", html.unescape(href.strip())))
                path = self.redirects.get(path, path)
                if path.endswith(".html") and path not in seen:
                    seen.add(path)
                    queue.append(path)


@contextmanager
def serve(site: Site) -> Iterator[tuple[str, list[str]]]:
    """Yields the origin and the live log of requests, dead links included."""
    log: list[str] = []

    class Handler(BaseHTTPRequestHandler):
        protocol_version = "HTTP/1.1"
        disable_nagle_algorithm = True

        def do_GET(self) -> None:
            path = site.path(self.path)
            body = site.pages.get(path, b"")
            log.append(path)
            self.send_response(200 if body else 404)
            self.send_header("Content-Type", "text/html")
            self.send_header("Content-Length", str(len(body)))
            self.end_headers()
            self.wfile.write(body)

        def log_message(self, *_: object) -> None:
            pass

    class Server(ThreadingHTTPServer):
        request_queue_size = 128

        def handle_error(self, *_: object) -> None:
            """A crawl that has reached its budget may hang up."""

    with Server(("127.0.0.1", 0), Handler) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        try:
            yield f"http://127.0.0.1:{server.server_port}", log
        finally:
            server.shutdown()


def teach(out: Path, site: Site, accepted: set[bytes], marks: int) -> set[str]:
    """The paths that are kept after the marks."""
    topicrawl.teach(out, lambda page: site.pages[site.path(page.url)] in accepted, marks)
    with topicrawl.open(out) as corpus:
        return {site.path(page.url) for page in corpus.pages()}


def measure(topic: Row, site: Site, args: argparse.Namespace) -> dict[str, float]:
    if missing := [pattern for pattern in topic["on"] if not site.matching([pattern])]:
        sys.exit(f"{topic['id']}: this version of {topic['package']} has no {missing[0]}")
    on = site.texts(site.matching(topic["on"]))
    either = site.texts(site.matching(topic["either"])) - on
    budget = WIDE_OPEN if args.whole else 2 * len(on) + 10
    with serve(site) as (origin, log), tempfile.TemporaryDirectory() as folder:
        out = (args.save or Path(folder)) / topic["id"]
        options = {"topic": topic["phrase"], "max_pages": budget, "delay": 0, "focus": args.focus}
        topicrawl.crawl(f"{origin}/{topic['start']}", out=out, **options)
        with topicrawl.open(out) as corpus:
            exported = {site.path(page.url) for page in corpus.pages()}
        taught = site.texts(teach(out, site, on | either, args.marks)) - either if args.marks else set()
    fetched = [path for path in dict.fromkeys(log) if path in site.pages and path not in site.redirects]
    if len(fetched) > budget:
        sys.exit(f"{topic['id']}: {len(fetched)} pages fetched on a budget of {budget}")
    kept = site.texts(exported) - either
    figures = {"found": len(site.texts(fetched) & on) / len(on)}
    if not args.whole:
        baseline = [path for path, _ in zip(site.breadth_first(topic["start"]), range(budget), strict=False)]
        figures["breadth_first"] = len(site.texts(baseline) & on) / len(on)
    right = len(kept & on)
    figures |= {
        "keep_precision": right / len(kept) if kept else 0.0,
        "keep_recall": right / len(on),
        "f1": f1(right, len(kept), len(on)),
    }
    if args.marks:
        figures["taught_f1"] = f1(len(taught & on), len(taught), len(on))
        figures["worse"] = float(figures["taught_f1"] < figures["f1"] - 0.05)
    return figures


def show(name: str, figures: dict[str, float]) -> None:
    print(f"{name:22}", "  ".join(f"{key} {value:.3f}" for key, value in figures.items()), flush=True)


def share_kept(topic: Row, site: Site) -> float:
    with serve(site) as (origin, log), tempfile.TemporaryDirectory() as out:
        status = topicrawl.crawl(f"{origin}/{topic['start']}", out=out, topic=topic["phrase"], max_pages=60, delay=0)
    return status.kept / len(site.texts(set(log) - site.redirects.keys()))


def main() -> None:
    cli = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    cli.add_argument("--want", nargs="*", default=[], help="targets such as 'f1>=0.9'")
    cli.add_argument("--only", action="append", metavar="ID", help="a topic, or a pattern such as 'git-*'; may repeat")
    cli.add_argument("--whole", action="store_true", help="crawl all of each site")
    cli.add_argument("--marks", type=int, default=0, help="pages to mark after the crawl")
    cli.add_argument("--extremes", action="store_true")
    cli.add_argument("--focus")
    cli.add_argument("--left-out", type=Path, metavar="CACHE", help="the folder that training/judge.py has filled")
    cli.add_argument("--save", type=Path, help="folder to leave each crawl in")
    args = cli.parse_args()
    load = cache(lambda package, root: Site(unpack(package, PACKAGES) / root))
    topics = json.loads(Path(__file__).with_name("extremes.json" if args.extremes else "sites.json").read_bytes())
    if args.extremes:
        shares: dict[str, list[float]] = {"stray": [], "all": []}
        for topic in topics:
            with judged_without(topic["package"], args.left_out):
                share = share_kept(topic, load(topic["package"], topic["root"]))
            shares["all" if topic["fits"] == "all" else "stray"].append(share)
            print(f"{topic['package']:26} fits {topic['fits']:4} kept {share:.2f}  {topic['phrase']}", flush=True)
        verdict({name: fmean(values) for name, values in shares.items()}, args.want)
        return
    groups: dict[str, list[dict[str, float]]] = {"": [], "en_": [], "other_": []}
    for topic in topics:
        if any(fnmatchcase(topic["id"], pattern) for pattern in args.only or ["*"]):
            with judged_without(topic["package"], args.left_out):
                figures = measure(topic, load(topic["package"], topic["root"]), args)
            show(topic["id"], figures)
            groups[""].append(figures)
            groups["en_" if topic["language"] == "en" else "other_"].append(figures)
    means = {}
    for (prefix, rows), name in zip(groups.items(), ["all", "English", "other"], strict=True):
        if rows:
            mean = {key: fmean(row[key] for row in rows) for key in rows[0]}
            show(f"{name} ({len(rows)})", mean)
            means |= {prefix + key: value for key, value in mean.items()}
    verdict(means, args.want)


if __name__ == "__main__":
    main()
