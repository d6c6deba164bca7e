"""Each host's template and its view of blocks, worked out from its stored pages."""

import sqlite3
from functools import lru_cache

from topicrawl.pages.outline import Outline
from topicrawl.pages.site_reading import Body, as_site_reads
from topicrawl.pages.site_view import SiteView, learn_site
from topicrawl.pages.template import template_of

_SAMPLE_PAGES = 100


class Templates:
    """The sample is the pages with the lowest keys: as good as random, and the same in whatever order they came."""

    def __init__(self, db: sqlite3.Connection) -> None:
        self._db = db
        self._cached = lru_cache(maxsize=2000)(self._load)
        self._view_of = lru_cache(maxsize=500)(self._learn)

    def of(self, host: int, pages: int = 0) -> frozenset[int]:
        """During a crawl, give the host's number of `pages`: the answer is worked out anew whenever that doubles."""
        return self._cached(host, pages.bit_length())

    def read(self, host: int, body: Body) -> tuple[str, str]:
        """The text and the Markdown of one of the host's pages, as they are given out."""
        return as_site_reads(body, self.of(host), self._view_of(host))

    def _learn(self, host: int) -> SiteView:
        query = "SELECT outline FROM pages WHERE host = ? ORDER BY key LIMIT ?"
        return learn_site([Outline.unpack(data) for (data,) in self._db.execute(query, [host, _SAMPLE_PAGES]) if data])

    def _load(self, host: int, _age: int) -> frozenset[int]:
        rows = self._db.execute("SELECT pieces FROM pages WHERE host = ? ORDER BY key LIMIT ?", [host, _SAMPLE_PAGES])
        return template_of([pieces for (pieces,) in rows])
