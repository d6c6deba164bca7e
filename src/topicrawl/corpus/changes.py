"""What the latest refresh has found."""

import sqlite3
from collections import Counter
from dataclasses import dataclass

from topicrawl.errors import InputError
from topicrawl.store.baseline import ChangeKind, differences
from topicrawl.store.folder import State
from topicrawl.store.reasons import Ending
from topicrawl.store.stored_pages import page_id


@dataclass(frozen=True, slots=True)
class Change:
    kind: ChangeKind
    id: str
    """As the page has, or had, in exports."""
    url: str


@dataclass(frozen=True, slots=True)
class Refreshed:
    ending: Ending
    checked: int
    """Known URLs that were asked for again, and answered."""
    failed: int
    """Those that gave no usable answer. They stay as they were."""
    left: int
    """Those that were not asked for, as the budget or the time ran out, or their hosts are paused."""
    added: int
    changed: int
    removed: int
    problem: str | None
    """With the first URL that failed."""


def read_changes(db: sqlite3.Connection) -> dict[int, Change]:
    """By the URL's id."""
    if not State(db).get("refresh"):
        raise InputError("This crawl has not been refreshed, so it has no changes. Run `topicrawl refresh` first.")
    found = {}
    for url_id, kind in differences(db).items():
        key, url = db.execute("SELECT key, url FROM urls WHERE id = ?", [url_id]).fetchone()
        found[url_id] = Change(kind, page_id(key), url)
    return found


def read_refreshed(db: sqlite3.Connection) -> Refreshed:
    state, kinds = State(db), Counter(differences(db).values())
    facts = state.get("refresh")
    counts = facts["checked"], facts["failed"], facts.get("left", 0)
    return Refreshed(
        Ending(state.get("ending")), *counts, kinds["added"], kinds["changed"], kinds["removed"], facts.get("problem")
    )
