"""Each host's template, worked out from its stored pages."""

import sqlite3
from functools import lru_cache

from topicrawl.pages.template import template_of

_SAMPLE_PAGES = 100


class Templates:
    """The sample is the pages with the lowest keys: as good as random, and the same in whatever order they came."""

    def __init__(self, db: sqlite3.Connection) -> None:
        self._db = db
        self._cached = lru_cache(maxsize=2000)(self._load)

    def of(self, host: int, pages: int = 0) -> frozenset[int]:
        """During a crawl, give the host's number of `pages`: the answer is worked out anew whenever that doubles."""
        return self._cached(host, pages.bit_length())

    def _load(self, host: int, _age: int) -> frozenset[int]:
        rows = self._db.execute("SELECT pieces FROM pages WHERE host = ? ORDER BY key LIMIT ?", [host, _SAMPLE_PAGES])
        return template_of([pieces for (pieces,) in rows])
