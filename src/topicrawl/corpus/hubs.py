"""A crawl's best hubs and authorities."""

import sqlite3
from dataclasses import dataclass
from itertools import islice
from typing import Any

import numpy as np
from numpy.typing import NDArray

from topicrawl.focus.distiller import distil
from topicrawl.store.graph import read_graph
from topicrawl.store.reasons import Reason
from topicrawl.store.reports import Reports
from topicrawl.store.urls import UrlTable

_MAX_PAGES = 100_000


@dataclass(frozen=True, slots=True)
class RankedPage:
    url: str
    title: str
    score: float
    """The best has 1."""
    relevance: float
    depth: int
    """Links away from a start page."""


@dataclass(frozen=True, slots=True)
class Hubs:
    hubs: list[RankedPage]
    authorities: list[RankedPage]


def best_pages(db: sqlite3.Connection, count: int) -> Hubs:
    graph, urls = read_graph(db, _MAX_PAGES), UrlTable(db)

    def best(scores: NDArray[Any]) -> list[RankedPage]:
        places = (place for place in np.argsort(-scores, kind="stable") if scores[place] > 0)
        pages = (ranked(int(graph.ids[place]), round(float(scores[place]), 4)) for place in places)
        return list(islice(filter(None, pages), max(0, count)))

    def ranked(url_id: int, score: float) -> RankedPage | None:
        record, facts = urls.get(url_id), Reports(db).page_facts(url_id)
        if record.reason == Reason.REMOVED:
            return None
        return RankedPage(record.url, facts.title or "", score, facts.relevance or 0.0, record.depth)

    hubs, authorities = distil(graph)
    return Hubs(best(hubs), best(authorities))
