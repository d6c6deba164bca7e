"""The log of changes, which each follower reads with a cursor of its own.

`changes` names every URL and record that was touched in any way, which is what the search index needs. At each commit,
those whose kept page has come, changed or gone are entered in `page_changes`, for sinks, streams and exports.
"""

import sqlite3
from collections.abc import Iterable
from typing import Literal, NamedTuple

from topicrawl.store.state import CrawlState

ChangeKind = Literal["added", "changed", "removed"]

_LOG = """
    WITH touched AS MATERIALIZED (
        SELECT number, id,
            (SELECT content_hash || title FROM pages CROSS JOIN urls USING (id)
                WHERE pages.id = changes.id AND reason = 'kept') AS now,
            (SELECT version FROM page_changes WHERE id = changes.id ORDER BY page_changes.number DESC LIMIT 1) AS before
        FROM changes WHERE number > ? AND +id > 0
    )
    INSERT INTO page_changes
    SELECT NULL, id, CASE WHEN now IS NULL THEN 'removed' WHEN before IS NULL THEN 'added' ELSE 'changed' END, now
    FROM touched WHERE now IS NOT before ORDER BY number
"""
# Each page's latest entry, if that is after the cursor, with the version that the page had at the cursor.
_SINCE = """
    SELECT number, id, key, url, version, (
        SELECT version FROM page_changes WHERE id = latest.id AND number <= :since ORDER BY number DESC LIMIT 1
    )
    FROM page_changes AS latest CROSS JOIN urls USING (id)
    WHERE number > :since AND NOT EXISTS (SELECT 1 FROM page_changes WHERE id = latest.id AND number > latest.number)
    ORDER BY number LIMIT :limit
"""


class PageChange(NamedTuple):
    number: int
    url_id: int
    key: int
    url: str
    kind: ChangeKind
    is_undone: bool
    """The page is again as it was at the cursor."""


def note_changes(db: sqlite3.Connection, url_ids: Iterable[int]) -> None:
    db.executemany("INSERT OR REPLACE INTO changes VALUES (NULL, ?)", [(url_id,) for url_id in url_ids])


def last_change(db: sqlite3.Connection) -> int:
    return int(db.execute("SELECT coalesce(max(number), 0) FROM changes").fetchone()[0])


def changes_after(db: sqlite3.Connection, number: int, limit: int) -> dict[int, int]:
    """The URLs' ids, by the numbers of their latest changes, in order."""
    return dict(db.execute("SELECT number, id FROM changes WHERE number > ? ORDER BY number LIMIT ?", [number, limit]))


def count_changes_after(db: sqlite3.Connection, number: int) -> int:
    return int(db.execute("SELECT count(*) FROM changes WHERE number > ?", [number]).fetchone()[0])


def log_page_changes(db: sqlite3.Connection) -> None:
    """Just before a commit, so that what was done and undone within it leaves no entry."""
    state = CrawlState(db)
    if (last := last_change(db)) != state.logged_up_to:
        db.execute(_LOG, [state.logged_up_to])
        state.logged_up_to = last


def last_page_change(db: sqlite3.Connection) -> int:
    return int(db.execute("SELECT coalesce(max(number), 0) FROM page_changes").fetchone()[0])


def page_changes_since(db: sqlite3.Connection, cursor: int, limit: int | None = None) -> list[PageChange]:
    """One for each page, in the order of their latest changes."""
    found = []
    for number, url_id, key, url, now, before in db.execute(_SINCE, {"since": cursor, "limit": limit or -1}):
        kind: ChangeKind = "removed" if now is None else "added" if before is None else "changed"
        found.append(PageChange(number, url_id, key, url, kind, now == before))
    return found
