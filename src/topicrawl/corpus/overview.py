"""What a crawl has met and learnt, for watching it."""

import sqlite3
from collections.abc import Callable
from dataclasses import dataclass

from topicrawl.corpus.hubs import RankedPage, best_pages
from topicrawl.corpus.report import BEST, distance_section, harvest_section, history_of
from topicrawl.corpus.url_rules import rules_of_crawl
from topicrawl.store.reports import Reports
from topicrawl.urls.rules.wording import UrlRule

_LISTED, _MAX_HOSTS, _MAX_RULES = 8, 20, 30


@dataclass(frozen=True, slots=True)
class HostSummary:
    name: str
    fetched: int
    kept: int
    waiting: int
    problem: str | None


@dataclass(frozen=True, slots=True)
class FetchSummary:
    url: str
    title: str | None
    reason: str


@dataclass(frozen=True, slots=True)
class Overview:
    hosts: list[HostSummary]
    """Those with the most pages."""
    latest: list[FetchSummary]
    hubs: list[RankedPage]
    authorities: list[RankedPage]
    rules: list[UrlRule]
    plots: list[str]
    """Sections of the report, as HTML."""


def read_overview(db: sqlite3.Connection, say: Callable[[str], str] = str) -> Overview:
    best = best_pages(db, BEST)
    hubs, authorities = best.hubs, best.authorities
    return Overview(
        hosts=[HostSummary(*row) for row in Reports(db).largest_hosts(_MAX_HOSTS)],
        latest=[FetchSummary(*row) for row in Reports(db).latest_fetches(_LISTED)],
        hubs=hubs[:_LISTED],
        authorities=authorities[:_LISTED],
        rules=sorted(rules_of_crawl(db).rules(), key=lambda rule: -rule.saved)[:_MAX_RULES],
        plots=[harvest_section(history_of(db), say), distance_section(authorities, say)],
    )
