"""Which pages the user might mark as on or off the topic, and which ones their marks mean."""

import sqlite3
from collections.abc import Iterable, Mapping

from topicrawl.corpus.explanation import find_entry
from topicrawl.errors import InputError
from topicrawl.store.folder import State
from topicrawl.store.reasons import JUDGED, Reason
from topicrawl.store.urls import UrlTable

_MOST_HOPS = 20


def keys_to_mark(db: sqlite3.Connection, said: Mapping[bool | None, Iterable[str]]) -> dict[int, bool | None]:
    """A mark on an alias is one on its page."""
    urls, settings, marks = UrlTable(db), State(db).get("settings"), dict[int, bool | None]()
    for verdict, typed in [(verdict, url) for verdict, own in said.items() for url in own]:
        entry = find_entry(urls, typed)
        for _ in range(_MOST_HOPS):
            entry = urls.get(entry.target) if entry.target else entry
        if entry.reason not in JUDGED:
            raise InputError(
                f"{typed} is no page of the crawl: {Reason(entry.reason).meaning}. Mark one that was read."
            )
        if marks.setdefault(entry.key, verdict) != verdict:
            raise InputError(f"{typed} is marked in two ways. Leave one out.")
    if marks and not (settings["topics"] or settings["nodes"] or settings["examples"]):
        raise InputError("This crawl has no topic to retrain. Start one with a --topic or an --example.")
    return marks


def least_certain(db: sqlite3.Connection, count: int) -> list[str]:
    """The URLs of the pages nearest to the threshold."""
    threshold = State(db).get("settings")["min_relevance"]
    query = """
        SELECT url FROM pages CROSS JOIN urls USING (id)
        WHERE reason IN ('kept', 'off_topic') AND relevance NOT IN (0, 1) ORDER BY abs(relevance - ?), id LIMIT ?
    """
    return [url for (url,) in db.execute(query, [threshold, count])]
