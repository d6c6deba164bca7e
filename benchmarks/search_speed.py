"""Query time on a large folder, in milliseconds, from `corpus.search` to ten hits with snippets.

The pages are written straight into a crawl's tables. Each joins passages of three real articles, and has a date, links
and annotations. Words for queries are drawn as they occur in the pages, so common ones are common in queries too. Every
query is new, and every second one also counts facets.

  p50, p95   over all queries
  index      CPU time to index a page
  first      the first search of a new process, with its start
  megabytes  peak memory, with the index's mapped files, and with the indexing if this run did it
"""

import random
import resource
import tempfile
import time
from collections import defaultdict
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path
from statistics import median, quantiles

from common import parser, read_jsonl, read_tsv, run_topicrawl, serve, verdict

import topicrawl
from topicrawl.focus.features import page_features
from topicrawl.focus.topic import Judgement
from topicrawl.frontier.states import UrlStates
from topicrawl.pages.facts.annotations import Annotation
from topicrawl.pages.fingerprints import fingerprint
from topicrawl.pages.rights import Rights
from topicrawl.store.folder import Folder
from topicrawl.store.pages import Content, PageTable
from topicrawl.store.reasons import Reason
from topicrawl.store.urls import UrlTable, key_for
from topicrawl.text.romanisation import romanise

HOSTS, PASSAGE_WORDS, QUERIES_A_KIND = 500, 250, 150
FETCHED = """INSERT INTO fetches (id, status, fetched_at, known_since, checked_at, changes)
    VALUES (?, 200, '2026-01-01T00:00:00Z', 0, 0, 0)"""
Article = tuple[str, list[str], str | None]


def read_articles(data: Path) -> list[Article]:
    pages = (topicrawl.extract(row["html"]) for path in data.glob("pages/wcxb*.xz") for row in read_jsonl(path))
    hindi = " ".join(row["hi"] for row in read_tsv(data / "text/tico19_health.tsv.xz")).split()
    articles = [(page.title, page.text.split(), "en") for page in pages if page.language == "en"]
    articles += [(" ".join(hindi[n : n + 6]), hindi[n : n + 600], "hi") for n in range(0, len(hindi), 600)]
    return [article for article in articles if len(article[1]) > 100]


def fill(out: Path, articles: list[Article], count: int) -> None:
    with serve({"/": b"<p>The start of it all."}, []) as origin:
        topicrawl.crawl(origin, out=out, delay=0)
    chance, mark, by_language = random.Random(0), fingerprint("", "a", ["a"]), defaultdict(list)
    rights = Rights(may_keep=True, may_follow=True, license=None, opt_outs=())
    for article in articles:
        by_language[article[2]].append(article)
    with Folder(out).write() as db:
        urls, pages = UrlTable(db), PageTable(db)
        db.executemany("INSERT INTO hosts (id, name) VALUES (?, ?)", [(n + 9, f"s{n}.test") for n in range(HOSTS)])
        for n in range(count):
            title, _, language = first = chance.choice(articles)
            parts = [own[1] for own in (first, *chance.choices(by_language[language], k=2))]
            starts = [chance.randrange(max(1, len(own) - PASSAGE_WORDS)) for own in parts]
            text = "\n".join(" ".join(own[at : at + PASSAGE_WORDS]) for own, at in zip(parts, starts, strict=True))
            url = f"http://s{n % HOSTS}.test/{n}"
            entry = urls.new(key_for(url), url, is_listing=False, depth=1, parent=1)
            entry.host = n % HOSTS + 9
            facts = {
                "price": f"₹{chance.randrange(50_000)}",
                "brand": f"Brand {chance.randrange(200)}",
                "code": f"c{n}x",
            }
            notes = [Annotation(name, value, "table") for name, value in facts.items()] * (n % 2)
            date = f"{chance.randrange(2005, 2026)}-{chance.randrange(1, 13):02}-15"
            content = Content(title, text, text, b"", None, date, language, None, rights, mark, True, notes)
            pages.add(entry, content, Judgement(chance.uniform(0.5, 1)), page_features(title, text, language).vector)
            UrlStates(urls).move(entry, Reason.FETCHING)
            UrlStates(urls).move(entry, Reason.KEPT)
            urls.set_links(entry.id, [1 + int(count * chance.random() ** 3) for _ in range(15)])
            db.execute(FETCHED, [entry.id])
            if n % 1000 == 999:
                db.execute("COMMIT")
                db.execute("BEGIN")
        urls.save_tally()
        db.execute("COMMIT")


def queries(articles: list[Article]) -> list[tuple[str, str]]:
    chance = random.Random(1)

    def some(count: int, language: str = "en", *, in_a_row: bool = False) -> str:
        found = chance.choice([own for own in articles if own[2] == language])[1]
        found = [word for word in found if word.isalpha() or language == "hi"]
        at = chance.randrange(max(1, len(found) - count))
        return " ".join(found[at : at + count] if in_a_row else chance.choices(found or ["a"], k=count))

    def slip() -> str:
        word = max(some(5).split(), key=len)
        return f"{some(1)} {word[:2]}{word[3:4]}{word[2:3]}{word[4:]}"

    kinds = {
        "1 to 3 words": lambda: some(chance.randint(1, 3)),
        "4 to 12 words": lambda: some(chance.randint(4, 12), in_a_row=True),
        "a title": lambda: chance.choice(articles)[0],
        "a phrase": lambda: f'"{some(chance.randint(2, 3), in_a_row=True)}" {some(1)}',
        "filters": lambda: f"{some(2)} price<{chance.randrange(50_000)} after:2015 -site:s1.test",
        "a slip": slip,
        "Hindi": lambda: some(3, "hi"),
        "romanised": lambda: romanise(some(3, "hi")),
    }
    return [(kind, make()) for _ in range(QUERIES_A_KIND) for kind, make in kinds.items()]


def prepare(data: Path, out: Path, pages: int) -> list[tuple[str, str]]:
    articles = read_articles(data)
    if not out.exists():
        fill(out, articles, pages)
    return queries(articles)


def main() -> None:
    arguments = parser(__doc__, "data, with pages and text in it")
    arguments.add_argument("--pages", type=int, default=100_000)
    arguments.add_argument("--keep", type=Path, help="a folder for the crawl, which a later run uses again")
    args = arguments.parse_args()
    times, figures = defaultdict(list), {}
    with tempfile.TemporaryDirectory() as scratch:
        out = args.keep or Path(scratch, "crawl")
        with ProcessPoolExecutor(1) as pool:  # So that its memory is not taken for the search's.
            asked = pool.submit(prepare, args.data, out, args.pages).result()
        with topicrawl.open(out) as corpus:
            start = time.process_time()
            pages = corpus.search("*").total
            figures["index"] = 1000 * (time.process_time() - start) / pages
            for n, (kind, query) in enumerate(asked):
                start = time.perf_counter()
                corpus.search(query, facets=n // 8 % 2 == 1)
                times[kind].append(1000 * (time.perf_counter() - start))
        figures["megabytes"] = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1024
        start = time.perf_counter()
        run_topicrawl("search", out, "water")
        figures["first"] = 1000 * (time.perf_counter() - start)
    for kind, own in times.items():
        print(f"{kind:14} median {median(own):5.1f}  p95 {quantiles(own, n=20)[-1]:5.1f}  most {max(own):6.1f}")
    every = [own for kind in times.values() for own in kind]
    verdict({"pages": pages, "p50": median(every), "p95": quantiles(every, n=20)[-1], **figures}, args.want)


if __name__ == "__main__":
    main()
