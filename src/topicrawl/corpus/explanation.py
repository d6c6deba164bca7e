"""The story of one URL in a crawl."""

import sqlite3
from dataclasses import dataclass

from topicrawl.corpus.status import paused_hosts
from topicrawl.errors import InputError
from topicrawl.focus.link_model import SIGNALS, first_weights, signals_of
from topicrawl.store.archive import archive_name
from topicrawl.store.folder import State
from topicrawl.store.reasons import Reason
from topicrawl.store.urls import Entry, Role, UrlTable, key_for
from topicrawl.urls.parsing import host_of, parse_typed

_MOST_STEPS = 100


@dataclass(frozen=True, slots=True)
class Explanation:
    url: str
    reason: Reason
    detail: str | None
    target: str | None
    """The URL that this one redirects to or is a duplicate of."""
    depth: int
    path: tuple[str, ...]
    """The shortest known way here, from a start page or a sitemap."""
    anchor: str | None
    score: float | None
    """Its place in the frontier, where higher goes first."""
    rank: int | None
    """Among its host's waiting links, if it is one."""
    signals: dict[str, float]
    """What each signal adds to the score, by the link model's latest weights, the greatest first."""
    parents: int
    """Pages that linked to it before it was fetched."""
    on_topic_parents: int
    status: int | None
    """The HTTP status."""
    fetched_at: str | None
    archived_at: tuple[str, int] | None
    """The file in `archive/`, and the offset of the response in it."""
    title: str | None
    relevance: float | None
    min_relevance: float
    node: str | None
    grounds: str | None
    """For its relevance, in words."""
    aliases: tuple[str, ...]
    """URLs that redirect to this one or are duplicates of it."""


def explain(db: sqlite3.Connection, typed: str) -> Explanation:
    urls = UrlTable(db)
    entry = find_entry(urls, typed)
    path = [entry]
    while (parent := path[-1].parent) is not None and len(path) < _MOST_STEPS:
        path.append(urls.get(parent))
    query = "SELECT status, fetched_at, archive_file, archive_offset FROM fetches WHERE id = ?"
    status, fetched_at, file, offset = db.execute(query, [entry.id]).fetchone() or [None] * 4
    query = "SELECT title, relevance, node, grounds FROM pages WHERE id = ?"
    title, relevance, node, grounds = db.execute(query, [entry.id]).fetchone() or [None] * 4
    query = "SELECT count(*) + 1 FROM urls WHERE reason = 'waiting' AND host = ? AND is_listing = 0 AND score > ?"
    rank = db.execute(query, [entry.host, entry.score]).fetchone()[0] if entry.reason == Reason.WAITING else None
    state = State(db)
    detail = entry.detail
    if entry.reason in (Reason.WAITING, Reason.FETCHING):
        detail = paused_hosts(db, host_of(entry.url)).get(host_of(entry.url), detail)
    return Explanation(
        url=entry.url,
        reason=Reason(entry.reason),
        detail=detail,
        target=urls.get(entry.target).url if entry.target else None,
        depth=entry.depth,
        path=tuple(step.url for step in reversed(path[1:])),
        anchor=entry.evidence.anchor or None,
        score=round(entry.score, 4) if entry.host and entry.role == Role.LINK else None,
        rank=rank,
        signals=_signals(entry, state.get("link_weights") or first_weights()),
        parents=entry.evidence.parents,
        on_topic_parents=entry.evidence.on_topic_parents,
        status=status,
        fetched_at=fetched_at,
        archived_at=(archive_name(file), offset) if file else None,
        title=title,
        relevance=relevance,
        min_relevance=state.get("settings")["min_relevance"],
        node=node,
        grounds=grounds,
        aliases=tuple(alias.url for alias in urls.pointing_at(entry.id)),
    )


def _signals(entry: Entry, weights: list[float]) -> dict[str, float]:
    if entry.role != Role.LINK or entry.evidence.margin is None:
        return {}
    parts = zip(SIGNALS, weights, signals_of(entry.evidence), strict=True)
    found = {name: part for name, weight, value in parts if (part := round(weight * value, 2))}
    return dict(sorted(found.items(), key=lambda item: -item[1]))


def find_entry(urls: UrlTable, typed: str) -> Entry:
    typed = typed.encode(errors="replace").decode()
    if entry := urls.find(key_for(typed)):  # Links that are no URLs are stored as they were written.
        return entry
    url = parse_typed(typed)
    for spelling in [url] if "://" in typed else [url, url.replace("https:", "http:", 1)]:
        if entry := urls.find(key_for(spelling)) or urls.find(key_for(spelling, is_listing=True)):
            return entry
    raise InputError(f"The crawl has not met {url}: no page that it fetched links there. Check the spelling.")
