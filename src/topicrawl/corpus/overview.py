"""What a crawl has met and learnt, for watching it."""

import sqlite3
from dataclasses import dataclass

from topicrawl.corpus.hubs import RankedPage, best_pages
from topicrawl.corpus.report import BEST, distance_section, harvest_section, history_of
from topicrawl.corpus.url_rules import rules_of_crawl
from topicrawl.urls.rules.wording import UrlRule

_LISTED, _MOST_HOSTS, _MOST_RULES = 8, 20, 30
_HOSTS = """
    SELECT name, pages,
        (SELECT count(*) FROM pages CROSS JOIN urls USING (id) WHERE pages.host = own.id AND reason = 'kept'),
        (SELECT count(*) FROM urls WHERE reason = 'waiting' AND host = own.id), problem
    FROM (SELECT * FROM hosts WHERE pages > 0 ORDER BY pages DESC, id LIMIT ?) AS own
"""
_LATEST = """SELECT urls.url, title, reason FROM urls LEFT JOIN pages USING (id)
    WHERE turn IS NOT NULL AND reason != 'fetching' ORDER BY turn DESC LIMIT ?"""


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


def read_overview(db: sqlite3.Connection) -> Overview:
    best = best_pages(db, BEST)
    hubs, authorities = best.hubs, best.authorities
    return Overview(
        hosts=[HostSummary(*row) for row in db.execute(_HOSTS, [_MOST_HOSTS])],
        latest=[FetchSummary(*row) for row in db.execute(_LATEST, [_LISTED])],
        hubs=hubs[:_LISTED],
        authorities=authorities[:_LISTED],
        rules=sorted(rules_of_crawl(db).rules(), key=lambda rule: -rule.saved)[:_MOST_RULES],
        plots=[harvest_section(history_of(db)), distance_section(authorities)],
    )
