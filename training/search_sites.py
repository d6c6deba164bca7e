"""The manuals that search is trained on, each crawled whole on loopback. Their index pages are not served."""

import json
from pathlib import Path

from common import serve
from sites import PACKAGES, Site, unpack

import topicrawl

SITES = json.loads(Path(__file__).with_name("search_sites.json").read_text())
_NEVER_SERVED = ["*genindex*", "*modindex*", "search.html"]


def files_of(spec):
    return Site(unpack(spec["package"], PACKAGES) / spec["root"])


def crawled(spec, work):
    """The folder of its crawl, which is made only once."""
    if not (out := work / spec["id"]).exists():
        site = files_of(spec)
        paths = site.matching(spec["pages"]) - site.matching(
            [*spec["indexes"], *spec.get("hidden", []), *_NEVER_SERVED]
        )
        with serve({f"/{path}": site.pages[path] for path in paths}, []) as origin:
            urls = [f"{origin}/{path}" for path in sorted(paths)]
            topicrawl.crawl(urls, out=out, delay=0, max_depth=0, max_pages=len(urls))
    return out
