"""One HTML page on how well a crawl kept to its topic, with the plots of Chakrabarti, van den Berg and Dom."""

import sqlite3
from collections.abc import Callable, Sequence
from html import escape
from typing import NamedTuple

import numpy as np

from topicrawl.corpus import plots
from topicrawl.corpus.hubs import RankedPage, best_pages
from topicrawl.corpus.status import Status
from topicrawl.store.reports import Reports
from topicrawl.urls.parsing import host_of, readable

BEST, _LISTED = 100, 10
_HEAD = """<!doctype html><html lang="en"><meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<meta http-equiv="Content-Security-Policy" content="default-src 'none'; style-src 'unsafe-inline'">
<style>
:root { color-scheme: light dark; --0: #2b7bd6; --1: #d9730d }
body { font: 16px/1.5 system-ui, sans-serif; max-width: 44rem; margin: 2rem auto; padding: 0 1rem }
h2 { margin: 2.5rem 0 0 } figure { margin: 0 } svg text { fill: currentColor; font-size: 13px }
svg line { stroke: #8884 } rect { fill: var(--0) } polyline { fill: none; stroke: var(--c); stroke-width: 2 }
.s0 { --c: var(--0) } .s1 { --c: var(--1); stroke-dasharray: 6 3 }
span::before { content: ""; display: inline-block; width: 1.5em; margin: .3em .4em .3em 1em; border-top: 2px var(--c) }
span.s0::before { border-top-style: solid } span.s1::before { border-top-style: dashed }
table { border-collapse: collapse; width: 100% } td:first-child { overflow-wrap: anywhere }
th, td { padding: .2rem .5rem; border-bottom: 1px solid #8884; text-align: right }
tr > :first-child { text-align: left }
</style>"""


class Fetch(NamedTuple):
    key: int
    host: str
    is_kept: bool


def history_of(db: sqlite3.Connection) -> list[Fetch]:
    """The pages in the order in which they were asked for. A redirect counts as what it led to."""
    return [Fetch(key, host_of(url), is_kept) for key, url, is_kept in Reports(db).fetch_history()]


def report(db: sqlite3.Connection, status: Status, other: list[Fetch] | None) -> str:
    history, best = history_of(db), best_pages(db, BEST)
    hubs, authorities = best.hubs, best.authorities
    nodes = [[escape(node), f"{count:,}"] for node, count in Reports(db).kept_by_node(_LISTED)]
    parts = [
        f"{_HEAD}<title>Crawl report</title><h1>Crawl report</h1><p>Topic: {escape(status.topic)}.",
        f"It fetched {status.fetched:,} pages and kept {status.kept:,}, a harvest of {status.harvest_rate:.0%}.</p>",
        harvest_section(history),
        distance_section(authorities),
        _overlap(history, other),
        _table("Hubs", ["Page", "Score", "Relevance"], list(map(_row, hubs[:_LISTED]))),
        _table("Authorities", ["Page", "Score", "Relevance"], list(map(_row, authorities[:_LISTED]))),
        _table("What the kept pages are about", ["Best node", "Pages"], nodes),
    ]
    return "\n".join(parts) + "\n"


def harvest_section(history: list[Fetch], say: Callable[[str], str] = str) -> str:
    """`say` puts a text into the reader's language."""
    totals = np.cumsum([0, *(fetch.is_kept for fetch in history)])
    window, ends = min(100, max(10, len(history) // 100 * 10)), np.arange(1, len(history) + 1)
    recent = (totals[ends] - totals[np.maximum(0, ends - window)]) / np.minimum(ends, window)
    series = {say(f"Of the last {window}"): recent.tolist(), say("Of all so far"): (totals[1:] / ends).tolist()}
    about = "The share of the fetched pages that were kept. When it sinks for good, the topic has run dry."
    title = say("Harvest over time")
    return f"<h2>{title}</h2><p>{say(about)}</p>{plots.lines(series, title, say('Pages fetched'))}"


def distance_section(authorities: list[RankedPage], say: Callable[[str], str] = str) -> str:
    title = say("Distance of the best pages")
    if not authorities:
        return f"<h2>{title}</h2><p>{say('No page that was read links to one on the topic.')}</p>"
    counts = np.bincount([page.depth for page in authorities], minlength=4).tolist()
    about = f"How far the {len(authorities)} best authorities lie from the start pages, by the shortest way found."
    return f"<h2>{title}</h2><p>{say(about)}</p>{plots.bars(counts, title, say('Links from a start page'))}"


def _overlap(history: list[Fetch], other: list[Fetch] | None) -> str:
    title = "Overlap with a second crawl"
    if other is None:
        return (
            f"<h2>{title}</h2><p>Crawl the topic again from other start pages, and give that folder as --compare.</p>"
        )
    series = {}
    for name, field in ("Pages", "key"), ("Hosts", "host"):
        wanted = {getattr(fetch, field) for fetch in other if fetch.is_kept}
        missing, shares = set(wanted), []
        for fetch in history:
            missing.discard(getattr(fetch, field))
            shares.append(1 - len(missing) / len(wanted) if wanted else 0.0)
        series[name] = shares
    about = "The share of the other crawl's kept pages, and of their hosts, that this one had reached."
    about += " If it is high, the result does not depend on where a crawl starts."
    return f"<h2>{title}</h2><p>{about}</p>{plots.lines(series, title, 'Pages fetched')}"


def _row(page: RankedPage) -> list[str]:
    link = f'<a href="{escape(page.url)}" rel="noreferrer">{escape(page.title or readable(page.url))}</a>'
    return [link, f"{page.score:.2f}", f"{page.relevance:.2f}"]


def _table(title: str, header: Sequence[str], rows: list[list[str]]) -> str:
    """The cells are HTML."""
    body = "".join(f"<tr><td>{'<td>'.join(row)}" for row in rows)
    return f"<h2>{title}</h2><table><tr><th>{'<th>'.join(header)}{body}</table>" if rows else ""
