"""Crawl generated sites whose links carry session ids, tracking parameters or mirrors, under random names.

  saved   share of the duplicate URLs that were linked to and not fetched, on the worst site
  lost    share of the pages never fetched, on the worst site

With --million, it instead feeds `UrlRules` a million URLs of one host, a third of them duplicates.

  time_ratio, memory_ratio   CPU time a URL and peak memory at the end, over those after 200,000 URLs
"""

import argparse
import random
import re
import resource
import string
import tempfile
import time
from collections.abc import Iterator, Mapping

from common import serve, verdict

import topicrawl

PAGES, LINKS = 500, 6
KINDS = {
    "session id in the query": ["/p?id={n}&{name}={session}"],
    "session id as a folder": ["/{session}/p/{n}"],
    "session id after the name": ["/p/{n}.html;{name}={session}"],
    "tracking parameters": ["/p/{n}", "/p/{n}?{name}={word}", "/p/{n}?{name}={word}&{other}={session}"],
    "mirror folders": ["/p/{n}", "/{name}/p/{n}", "/{other}/p/{n}"],
}


class GeneratedSite(Mapping[str, bytes]):
    def __init__(self, forms: list[str], seed: str) -> None:
        self.chance, self.forms, self.linked = random.Random(seed), forms, set()
        self.words = ["".join(self.chance.choices(string.ascii_lowercase, k=6)) for _ in range(3000)]

    def link(self, n: int) -> str:
        session, word = f"{self.chance.getrandbits(64):016x}", self.chance.choice(self.words[:20])
        path = self.chance.choice(self.forms).format(
            n=n, name=self.words[-1], other=self.words[-2], session=session, word=word
        )
        self.linked.add(path)
        return path

    def __getitem__(self, path: str) -> bytes:
        n = page_at(path)
        own = random.Random(n)
        targets = [(n + 1) % PAGES, *own.sample(range(PAGES), LINKS - 1)]
        links = "".join(f'<li><a href="{self.link(to)}">{self.words[to]}</a>' for to in targets)
        text = " ".join(own.choices(self.words, k=150))
        return f"<title>{self.words[n]}</title><main><p>{text}</p></main><ul>{links}</ul>".encode()

    def __iter__(self) -> Iterator[str]:
        return iter(self.linked)

    def __len__(self) -> int:
        return len(self.linked)


def page_at(path: str) -> int:
    if match := re.search(r"/p(?:/|\?id=)(\d+)", path):
        return int(match[1])
    raise KeyError(path)


def crawls() -> dict[str, float]:
    saved, lost = [], []
    for kind, forms in KINDS.items():
        site, log = GeneratedSite(forms, kind), []
        with serve(site, log) as origin, tempfile.TemporaryDirectory() as out:
            status = topicrawl.crawl(origin + site.link(0), out=out, delay=0, max_pages=10 * PAGES)
        found = len(set(map(page_at, log)))
        saved.append(1 - (len(log) - found) / (len(site.linked) - PAGES))
        lost.append(1 - found / PAGES)
        print(f"{kind:28} {len(log):5} fetches  saved {saved[-1]:.3f}  lost {lost[-1]:.4f}  {status.ending}")
    return {"saved": min(saved), "lost": max(lost)}


def million() -> dict[str, float]:
    rules, chance, steps = topicrawl.UrlRules(), random.Random(0), []
    for step in range(10):
        start = time.process_time()
        for count in range(step * 100_000, (step + 1) * 100_000):
            n = count if count % 3 else max(1, count - 3 * chance.randrange(1000) - 1)
            url = f"https://example.org/s{n % 50}/item?id={n}&sid={chance.getrandbits(64):x}"
            if rules.duplicate_of(url) is None:
                rules.observe(url, n)
        steps.append((10 * (time.process_time() - start), resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1024))
        print(f"{(step + 1) * 100_000:9,} URLs  {steps[-1][0]:4.0f} us a URL  {steps[-1][1]:4.0f} MB")
    return {"time_ratio": steps[-1][0] / steps[1][0], "memory_ratio": steps[-1][1] / steps[1][1]}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--million", action="store_true")
    parser.add_argument("--want", nargs="*", default=[], help="targets such as 'saved>=0.9'")
    args = parser.parse_args()
    verdict(million() if args.million else crawls(), args.want)


if __name__ == "__main__":
    main()
