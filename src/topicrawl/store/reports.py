"""The queries behind status, advice, explanations and reports. They only read."""

import sqlite3
import time
from typing import NamedTuple

from topicrawl.store.state import CrawlState

_KEPT = "pages CROSS JOIN urls USING (id) WHERE reason = 'kept'"
_SOON_SECONDS = 60


class PausedHost(NamedTuple):
    name: str
    problem: str | None
    crawl_delay: float


class Walls(NamedTuple):
    fetched: int
    """All of the host's pages."""
    commonest_kind: str
    share_for_pages: float
    """Those at a URL with no query, or at the end of a redirect. The others may be a wiki's own forms."""


class FetchFacts(NamedTuple):
    status: int | None = None
    fetched_at: str | None = None
    archive_file: int | None = None
    archive_offset: int = 0


class PageFacts(NamedTuple):
    title: str | None = None
    relevance: float | None = None
    node: str | None = None
    grounds: str | None = None


class Reports:
    def __init__(self, db: sqlite3.Connection) -> None:
        self._db = db

    def tally(self) -> dict[str, int]:
        return dict(self._db.execute("SELECT reason, count FROM tally"))

    def count_records(self) -> int:
        return int(self._db.execute("SELECT coalesce(max(id), 0) FROM records").fetchone()[0])

    def kept_by_topic(self) -> dict[str, int]:
        return dict(self._db.execute(f"SELECT topic, count(*) FROM {_KEPT} GROUP BY topic"))

    def kept_by_node(self, limit: int) -> list[tuple[str, int]]:
        query = f"SELECT node, count(*) FROM {_KEPT} AND node IS NOT NULL GROUP BY node ORDER BY 2 DESC, 1 LIMIT ?"
        return self._db.execute(query, [limit]).fetchall()

    def commonest_language(self) -> str | None:
        query = "SELECT language FROM pages GROUP BY 1 ORDER BY count(*) DESC LIMIT 1"
        row = self._db.execute(query).fetchone()
        return row[0] if row else None

    def an_example(self, reason: str) -> tuple[str, str | None]:
        """The URL and the detail of one."""
        url, detail = self._db.execute("SELECT url, detail FROM urls WHERE reason = ? LIMIT 1", [reason]).fetchone()
        return url, detail

    def walls_of(self, host: str) -> Walls:
        query = """
            WITH sample AS (
                SELECT id, url, detail FROM dropped CROSS JOIN urls USING (id)
                WHERE dropped.host = :host AND guess = 'wall' LIMIT 200
            )
            SELECT (SELECT pages FROM hosts WHERE name = :host),
                (SELECT detail FROM sample GROUP BY detail ORDER BY count(*) DESC LIMIT 1),
                avg(NOT instr(url, '?') OR EXISTS (SELECT 1 FROM urls WHERE target = sample.id AND reason = 'redirect'))
            FROM sample
        """
        return Walls(*self._db.execute(query, {"host": host}).fetchone())

    def most_relevant(self) -> tuple[str, float] | None:
        query = "SELECT url, relevance FROM pages JOIN urls USING (id) ORDER BY relevance DESC LIMIT 1"
        row: tuple[str, float] | None = self._db.execute(query).fetchone()
        return row

    def least_certain(self, limit: int) -> list[str]:
        """The URLs of the pages most worth asking about; and where that is not known, nearest to the threshold."""
        query = """
            SELECT url FROM pages CROSS JOIN urls USING (id) LEFT JOIN evidence USING (id)
            WHERE reason IN ('kept', 'off_topic') AND relevance NOT IN (0, 1)
            ORDER BY worth_asking DESC, abs(relevance - ?), url LIMIT ?
        """
        return [url for (url,) in self._db.execute(query, [CrawlState(self._db).min_relevance, limit])]

    def pages_by_host(self) -> list[tuple[str, int]]:
        return self._db.execute("SELECT name, pages FROM hosts WHERE pages").fetchall()

    def paused_hosts(self, only: str | None, limit: int) -> list[PausedHost]:
        """Those that still have URLs to fetch."""
        query = """
            SELECT name, problem, crawl_delay FROM hosts
            WHERE (problem IS NOT NULL OR not_before > :soon) AND name = coalesce(:only, name) AND (
                EXISTS (SELECT 1 FROM urls WHERE reason = 'waiting' AND host = hosts.id)
                OR id IN (SELECT host FROM urls WHERE reason = 'fetching') OR :has_recrawls
            )
            ORDER BY pages DESC, id LIMIT :limit
        """
        refresh = CrawlState(self._db).refresh
        values = {"has_recrawls": bool(refresh and refresh.left), "soon": time.time() + _SOON_SECONDS}
        return list(map(PausedHost._make, self._db.execute(query, values | {"only": only, "limit": limit})))

    def largest_hosts(self, limit: int) -> list[tuple[str, int, int, int, str | None]]:
        """Each with its pages fetched, kept and waiting, and its problem."""
        query = f"""
            SELECT name, pages, (SELECT count(*) FROM {_KEPT} AND pages.host = large.id),
                (SELECT count(*) FROM urls WHERE reason = 'waiting' AND host = large.id), problem
            FROM (SELECT * FROM hosts WHERE pages > 0 ORDER BY pages DESC, id LIMIT ?) AS large
        """
        return self._db.execute(query, [limit]).fetchall()

    def verdicts(self) -> list[tuple[str, int, str, float]]:
        """Each stored page's URL, id, reason and relevance, in the order of the URLs."""
        query = """SELECT url, urls.id, reason, relevance FROM pages INDEXED BY pages_by_relevance
            CROSS JOIN urls ON urls.id = pages.id ORDER BY url"""
        return self._db.execute(query).fetchall()

    def titles(self, url_ids: list[int]) -> dict[int, str]:
        query = "SELECT id, title FROM pages WHERE id IN (SELECT value FROM json_each(?))"
        return dict(self._db.execute(query, [str(url_ids)]))

    def latest_fetches(self, limit: int) -> list[tuple[str, str | None, str]]:
        """Each URL with its title and its reason."""
        query = """SELECT urls.url, title, reason FROM urls LEFT JOIN pages USING (id)
            WHERE turn IS NOT NULL AND reason != 'fetching' ORDER BY turn DESC LIMIT ?"""
        return self._db.execute(query, [limit]).fetchall()

    def fetch_history(self) -> list[tuple[int, str, bool]]:
        """Each page's key and URL and whether it is kept, in the order in which they were asked for."""
        query = """SELECT key, url, reason = 'kept' FROM urls WHERE turn IS NOT NULL
            AND reason NOT IN ('redirect', 'fetching') ORDER BY turn"""
        return self._db.execute(query).fetchall()

    def fetch_facts(self, url_id: int) -> FetchFacts:
        query = "SELECT status, fetched_at, archive_file, archive_offset FROM fetches WHERE id = ?"
        return FetchFacts(*self._db.execute(query, [url_id]).fetchone() or ())

    def page_facts(self, url_id: int) -> PageFacts:
        query = "SELECT title, relevance, node, grounds FROM pages WHERE id = ?"
        return PageFacts(*self._db.execute(query, [url_id]).fetchone() or ())
