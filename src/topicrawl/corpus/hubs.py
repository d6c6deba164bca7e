"""A crawl's best hubs and authorities."""

import sqlite3
from dataclasses import dataclass
from itertools import islice
from typing import Any

import numpy as np
from numpy.typing import NDArray

from topicrawl.focus.distiller import distil
from topicrawl.store.graph import read_graph

_MOST_PAGES = 100_000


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
    graph = read_graph(db, _MOST_PAGES)

    def best(scores: NDArray[Any]) -> list[RankedPage]:
        query = """SELECT url, title, ?, relevance, depth FROM pages CROSS JOIN urls USING (id)
            WHERE id = ? AND reason != 'removed'"""
        places = (place for place in np.argsort(-scores, kind="stable") if scores[place] > 0)
        rows = (row for n in places for row in db.execute(query, [round(float(scores[n]), 4), int(graph.ids[n])]))
        return [RankedPage(*row) for row in islice(rows, max(0, count))]

    hubs, authorities = distil(graph)
    return Hubs(best(hubs), best(authorities))
