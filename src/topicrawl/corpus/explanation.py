"""The story of one URL in a crawl."""

import sqlite3
from dataclasses import dataclass

from topicrawl.corpus.status import paused_hosts
from topicrawl.errors import InputError
from topicrawl.focus.link_model import SIGNALS, first_weights, signals_of
from topicrawl.store.archive import archive_label
from topicrawl.store.reasons import Reason
from topicrawl.store.reports import Reports
from topicrawl.store.state import CrawlState
from topicrawl.store.urls import Role, UrlRecord, UrlTable, key_for
from topicrawl.urls.parsing import host_of, parse_typed

_MAX_STEPS = 100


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
    """The file in `archive/`, or a shard's by its path from the crawl's folder, and the response's offset in it."""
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
    record = find_record(urls, typed)
    path = [record]
    while (parent := path[-1].parent) is not None and len(path) < _MAX_STEPS:
        path.append(urls.get(parent))
    fetch, page = Reports(db).fetch_facts(record.id), Reports(db).page_facts(record.id)
    rank = urls.rank_of(record) if record.reason == Reason.WAITING else None
    state = CrawlState(db)
    detail = record.detail
    if record.reason in (Reason.WAITING, Reason.FETCHING):
        detail = paused_hosts(db, host_of(record.url)).get(host_of(record.url), detail)
    return Explanation(
        url=record.url,
        reason=Reason(record.reason),
        detail=detail,
        target=urls.get(record.target).url if record.target else None,
        depth=record.depth,
        path=tuple(step.url for step in reversed(path[1:])),
        anchor=record.features.anchor or None,
        score=round(record.score, 4) if record.host and record.role == Role.LINK else None,
        rank=rank,
        signals=_signals(record, state.link_weights or first_weights()),
        parents=record.features.parents,
        on_topic_parents=record.features.on_topic_parents,
        status=fetch.status,
        fetched_at=fetch.fetched_at,
        archived_at=(archive_label(fetch.archive_file), fetch.archive_offset) if fetch.archive_file else None,
        title=page.title,
        relevance=page.relevance,
        min_relevance=state.min_relevance,
        node=page.node,
        grounds=page.grounds,
        aliases=tuple(alias.url for alias in urls.pointing_at(record.id)),
    )


def _signals(record: UrlRecord, weights: list[float]) -> dict[str, float]:
    if record.role != Role.LINK or record.features.margin is None:
        return {}
    parts = zip(SIGNALS, weights, signals_of(record.url, record.features), strict=True)
    found = {name: part for name, weight, value in parts if (part := round(weight * value, 2))}
    return dict(sorted(found.items(), key=lambda item: -item[1]))


def find_record(urls: UrlTable, typed: str) -> UrlRecord:
    typed = typed.encode(errors="replace").decode()
    if record := urls.find(key_for(typed)):  # Links that are no URLs are stored as they were written.
        return record
    url = parse_typed(typed)
    for spelling in [url] if "://" in typed else [url, url.replace("https:", "http:", 1)]:
        if record := urls.find(key_for(spelling)) or urls.find(key_for(spelling, is_listing=True)):
            return record
    raise InputError(f"The crawl has not met {url}: no page that it fetched links there. Check the spelling.")
