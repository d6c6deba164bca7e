"""How the kept pages have changed, and what the latest refresh has found."""

import sqlite3
from collections import Counter
from dataclasses import dataclass, field

from topicrawl.errors import InputError
from topicrawl.store.changes import ChangeKind, PageChange, last_page_change, page_changes_since
from topicrawl.store.reasons import Ending
from topicrawl.store.state import CrawlState
from topicrawl.store.stored_pages import StoredPage, page_id, read_pages


@dataclass(frozen=True, slots=True)
class Change:
    kind: ChangeKind
    """One of added, changed (in its text or title) and removed."""
    id: str
    """As the page has, or had, in exports."""
    url: str
    page: StoredPage | None = field(default=None, compare=False, repr=False)
    """As it is now; None if it has gone."""
    cursor: int = field(default=0, compare=False)
    """Given as `since`, it leaves out this change and all before it."""


@dataclass(frozen=True, slots=True)
class Refreshed:
    ending: Ending
    checked: int
    """Known URLs that were asked for again, and answered."""
    failed: int
    """Those that gave no usable answer, or are part of an outage. They stay as they were."""
    left: int
    """Those that were not asked for, as the budget or the time ran out, or their hosts are paused."""
    added: int
    changed: int
    removed: int
    problem: str | None
    """With the first URL that failed."""
    outages: tuple[str, ...] = ()
    """Each way in which much of a site has changed at once, in words. Those pages stay as they were."""
    is_nearly_confirmed: bool = False
    """The next refresh will accept an outage, if it finds the same."""
    confirmed: tuple[str, ...] = ()
    """The outages that this refresh has accepted, as the third in a row to find them."""


def outage_advice(found: Refreshed) -> str:
    warning = ": the next refresh that finds the same will accept it" if found.is_nearly_confirmed else ""
    return f"Refresh again when the site is back{warning}. If the change is meant, add --accept-outage."


def logged_changes(db: sqlite3.Connection, since: int | None, limit: int | None = None) -> list[PageChange]:
    """With no cursor: the net difference from when the latest refresh began."""
    if limit is not None and limit < 1:
        raise InputError(f"The limit must be 1 or more, not {limit}.")
    cursor = check_cursor(db, since)
    if since is not None:
        return page_changes_since(db, cursor, limit)
    return [change for change in page_changes_since(db, cursor) if not change.is_undone][:limit]


def check_cursor(db: sqlite3.Connection, since: int | None) -> int:
    """Returns it, or with None the one at which the latest refresh began."""
    if since is None:
        if not (refresh := CrawlState(db).refresh):
            raise InputError(
                "This crawl has not been refreshed, so it has no changes. Run `topicrawl refresh` first, or give "
                "--since 0 for all that it has kept."
            )
        return refresh.cursor
    if isinstance(since, bool) or not isinstance(since, int):
        raise InputError(f"{since!r} is no cursor: a cursor is a whole number.")
    if not 0 <= since <= last_page_change(db):
        raise InputError(
            f"{since!r} is no cursor of this crawl, whose latest is {last_page_change(db)}. Give that of the last "
            "change that you have taken in, or 0 for all."
        )
    return since


def read_changes(db: sqlite3.Connection, since: int | None, limit: int | None = None) -> list[Change]:
    logged = logged_changes(db, since, limit)
    pages = {page.id: page for page in read_pages(db, only=[change.url_id for change in logged])}
    return [
        Change(change.kind, page_id(change.key), change.url, pages.get(page_id(change.key)), change.number)
        for change in logged
    ]


def read_refreshed(db: sqlite3.Connection) -> Refreshed:
    state = CrawlState(db)
    refresh = state.refresh
    assert refresh
    kinds = Counter(change.kind for change in logged_changes(db, None))
    return Refreshed(
        ending=state.ending,
        checked=refresh.checked,
        failed=refresh.failed,
        left=refresh.left,
        added=kinds["added"],
        changed=kinds["changed"],
        removed=kinds["removed"],
        problem=refresh.problem,
        outages=tuple(refresh.outages),
        is_nearly_confirmed=refresh.is_nearly_confirmed,
        confirmed=tuple(refresh.confirmed),
    )
