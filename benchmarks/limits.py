"""How the time and memory to read a response grow with its size. Linux only.

Each kind is read at a large but ordinary size, and at ten times that, in a process of its own.

  time, memory   the worst growth of any kind; 10 is linear
  beyond_s       the longest CPU time, and beyond_mb the most memory, to refuse a body that is beyond a limit
"""

import argparse
import gzip
import multiprocessing
import random
import sys
import time
from collections.abc import Callable
from pathlib import Path

from common import verdict

from topicrawl.net.messages import Response
from topicrawl.pages.classifier.model import built_in_model
from topicrawl.pipeline.parsed import ReadFailure
from topicrawl.pipeline.read import read
from topicrawl.pipeline.responses import ReadOptions
from topicrawl.text.embeddings import whole_words

sys.path.append(str(Path(__file__).parent.parent / "tests"))
from pdfs import pdf

WORDS, HTML = sorted(word for word in whole_words() if word.isascii() and word.isalpha()), "text/html"
_chance = random.Random(0)


def some(count: int) -> str:
    return " ".join(_chance.choices(WORDS, k=count))


def each(count: int, make: Callable[[int], str]) -> str:
    return "".join(map(make, range(count)))


KINDS: dict[str, tuple[str, Callable[[int], str | bytes]]] = {
    "paragraphs": (HTML, lambda n: each(1000 * n, lambda _: f"<p>{some(50)}.")),
    "one long line": (HTML, lambda n: f"<p>{some(50_000 * n)}"),
    "links": (HTML, lambda n: each(4000 * n, lambda k: f'<li><a href="/{k}">{some(3)}</a>')),
    "links in a paragraph": (HTML, lambda n: each(2000 * n, lambda k: f'{some(6)} <a href="/{k}">{some(2)}</a>')),
    "table cells": (HTML, lambda n: "<table>" + each(1000 * n, lambda k: f"<tr><td>{some(2)}<td>{k}<td>{some(5)}")),
    "nesting": (HTML, lambda n: each(5000 * n, lambda _: f"<div><b>{some(2)}")),
    "a script": (HTML, lambda n: f"<script>{'a<b;' * 400_000 * n}</script><p>{some(50)}"),
    "attributes": (HTML, lambda n: f"<p {each(490 * n, lambda k: f'a{k}=b ')}>{some(50)}"),
    "meta tags": (HTML, lambda n: each(2000 * n, lambda k: f'<meta name=author content="{some(2)}">') + some(50)),
    "sitemap": ("text/xml", lambda n: "<urlset>" + each(5000 * n, lambda k: f"<url><loc>/{k}</loc></url>")),
    "plain text": ("text/plain", lambda n: each(1000 * n, lambda _: f"{some(50)}\n\n")),
    "PDF": ("application/pdf", lambda n: pdf(*([(11, some(10)) for _ in range(50)] for _ in range(40 * n)))),
}
BEYOND = {
    "attributes": lambda: f"<p {each(500_000, lambda k: f'a{k}=b ')}>".encode(),
    "a gzip bomb": lambda: gzip.compress(b"<p>a" * 250_000_000, 1),
    "tags": lambda: b"<p>a" * 4_000_000,
}


def megabytes(field: str) -> float:
    (line,) = [own for own in Path("/proc/self/status").read_text().splitlines() if own.startswith(field)]
    return int(line.split()[1]) / 1024


def cost(media_type: str, body: bytes) -> tuple[float, float, bool]:
    """Seconds, megabytes, and whether it was refused."""

    def reading(own: bytes, kind: str) -> object:
        headers = [("content-type", kind), ("content-encoding", "gzip")]
        response = Response("https://a.invalid/a", 200, headers, own, "", b"", b"", 0, 0)
        return read(built_in_model(), response, ReadOptions("topicrawl"), is_listing=False)

    for warm_up in f"<p>{some(50)}".encode(), pdf([(11, "A line.")]):
        reading(warm_up, HTML)
    Path("/proc/self/clear_refs").write_text("5")
    before, start = megabytes("VmRSS"), time.process_time()
    is_refused = isinstance(reading(body, media_type), ReadFailure)
    return time.process_time() - start, megabytes("VmHWM") - before, is_refused


def main() -> None:
    arguments = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    arguments.add_argument("--want", nargs="*", default=[])
    args, times, memories = arguments.parse_args(), [], []
    with multiprocessing.get_context("spawn").Pool(1, maxtasksperchild=1) as pool:
        for name, (media_type, make) in KINDS.items():
            bodies = [own.encode() if isinstance(own := make(n), str) else own for n in (1, 10)]
            small, large = (pool.apply(cost, (media_type, body)) for body in bodies)
            print(f"{name:21} {len(bodies[1]) / 1e6:4.1f} MB: {small[0]:.2f} to {large[0]:.2f} s, ", end="")
            print(f"{small[1]:.0f} to {large[1]:.0f} MB", "(refused)" * large[2])
            times.append(large[0] / max(small[0], 0.02))  # Less than these cannot be measured.
            memories.append(large[1] / max(small[1], 5))
        beyond = [pool.apply(cost, (HTML, make())) for make in BEYOND.values()]
    assert all(own[2] for own in beyond)
    figures = {"beyond_s": max(own[0] for own in beyond), "beyond_mb": max(own[1] for own in beyond)}
    verdict({"time": max(times), "memory": max(memories), **figures}, args.want)


if __name__ == "__main__":
    main()
