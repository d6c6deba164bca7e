"""What a crawl's guesses cost: distinct pages lost, and junk kept.

Generated sites of each kind in `lossy_sites.py` are crawled with every default. Debian's manuals and applications are
crawled twice, the second time with no URL rules and exact duplicates only, and a page of that crawl is lost unless the
first has kept its URL, or a page with its title and all its lines. The applications need the packages that
`applications.py` names.

  lost_generated, lost_manuals, lost_applications   share of the distinct pages that were not kept
  lost_short       the same, of short real pages that were written to be mistaken for walls and soft 404s
  copies_kept      share of the URLs that repeat a page, and were kept
  walls_kept       share of the URLs with a wall or a soft 404 that were kept, where each stands at four
  lone_walls_kept  the same, where each is met once
"""

import random
import tempfile
from collections import Counter
from pathlib import Path
from urllib.parse import unquote

import applications
import lossy_sites
from common import parser, serve, verdict
from sites import PACKAGES, Site, unpack

import topicrawl
from topicrawl.pages.volatile import without_volatile

MANUALS = {
    "postgresql-doc-15": "usr/share/doc/postgresql-doc-15/html",
    "apache2-doc": "usr/share/doc/apache2-doc/manual/en",
    "tomcat10-docs": "usr/share/tomcat10-docs/docs",
    "gimp-help-de": "usr/share/gimp/2.0/help/de",
    "geographiclib-doc": "usr/share/doc/geographiclib/html",
}
BUDGET = 8000


def crawl(url: str, **options: object) -> tuple[list[topicrawl.StoredPage], int]:
    """The kept pages, and the number of fetches."""
    with tempfile.TemporaryDirectory() as out:
        topicrawl.crawl(url, out=out, delay=0, max_pages=BUDGET, render="never", **options)
        with topicrawl.open(out) as corpus:
            return list(corpus.pages()), corpus.status().fetched


def generated(kind, seed: int) -> Counter[str]:
    kind(site := lossy_sites.Site(random.Random(f"{kind.__name__} {seed}")))
    site.with_front_page()
    with serve({path: page.encode() for path, page in site.pages.items()}, []) as origin:
        paths = [unquote(page.url).removeprefix(origin) for page in crawl(origin)[0]]
    kept = [site.truth[path] for path in paths]
    real = [truth for truth in site.truth.values() if truth is not None]
    found = Counter(pages=len(set(real)), lost=len(set(real) - set(kept)), copies=len(real) - len(set(real)))
    found.update(walls=len(site.truth) - len(real), walls_kept=kept.count(None))
    found.update(copies_kept=len(kept) - kept.count(None) - len(set(kept) - {None}))
    return found


def _is_within(text: str, other: str) -> bool:
    return all(line in other for line in text.split("\n"))


def compared(name: str, url: str, show: int) -> Counter[str]:
    pages, fetches = crawl(url)
    kept: dict[str, list[str]] = {}
    for page in pages:
        kept.setdefault(page.title, []).append(without_volatile(page.text))
    complete, all_fetches = crawl(url, url_rules=False, dedup="exact")
    everything = {(page.title, without_volatile(page.text)): page.url for page in complete}
    urls = {page.url for page in pages}
    lost = [
        address
        for (title, text), address in everything.items()
        if address not in urls and not any(_is_within(text, other) for other in kept.get(title, ()))
    ]
    counts = f"{len(everything):5} pages, lost {len(lost):3}, with {fetches} fetches for {all_fetches}"
    print(f"{name:18} {counts}", *lost[:show], sep="\n    ", flush=True)
    return Counter(pages=len(everything), lost=len(lost))


def main() -> None:
    cli = parser(__doc__, None)
    cli.add_argument("--seeds", type=int, nargs=2, default=[0, 6], metavar=("FIRST", "END"))
    cli.add_argument("--only", nargs="*", help="names of kinds, manuals or applications")
    cli.add_argument("--show", type=int, default=0, metavar="N", help="lost URLs to print for each")
    args = cli.parse_args()
    totals = {
        name: Counter() for name in ("generated", "short_pages", "walls", "lone_walls", "manuals", "applications")
    }

    def is_chosen(name: str) -> bool:
        return not args.only or name in args.only

    for kind in (kind for kind in lossy_sites.VARIED + lossy_sites.FIXED if is_chosen(kind.__name__)):
        seeds = range(*args.seeds) if kind in lossy_sites.VARIED else [0]
        found = sum((generated(kind, seed) for seed in seeds), Counter())
        print(f"{kind.__name__:18}", *(f"{name} {count}" for name, count in found.items()), sep="  ", flush=True)
        totals.get(kind.__name__, totals["generated"]).update(found)
    for package in filter(is_chosen, MANUALS):
        pages = Site(unpack(package, PACKAGES) / MANUALS[package]).pages
        with serve({f"/{path}": page for path, page in pages.items()}, []) as origin:
            totals["manuals"] += compared(package, f"{origin}/index.html", args.show)
    for name in filter(is_chosen, applications.ALL):
        with tempfile.TemporaryDirectory() as home, applications.ALL[name](Path(home)) as url:
            totals["applications"] += compared(name, url, args.show)
    shares = {
        "lost_generated": ("generated", "lost", "pages"),
        "lost_manuals": ("manuals", "lost", "pages"),
        "lost_applications": ("applications", "lost", "pages"),
        "lost_short": ("short_pages", "lost", "pages"),
        "copies_kept": ("generated", "copies_kept", "copies"),
        "walls_kept": ("walls", "walls_kept", "walls"),
        "lone_walls_kept": ("lone_walls", "walls_kept", "walls"),
    }
    measured = {name: (totals[of][part], totals[of][whole]) for name, (of, part, whole) in shares.items()}
    figures = {name: part / whole for name, (part, whole) in measured.items() if whole}
    verdict(figures, args.want)


if __name__ == "__main__":
    main()
