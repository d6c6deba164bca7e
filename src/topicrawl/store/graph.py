"""Reads the graph of a crawl's most relevant pages, for the distiller."""

import sqlite3
from collections.abc import Iterable

import numpy as np

from topicrawl.focus.distiller import Graph
from topicrawl.urls.scope import site_of

GraphPage = tuple[int, float, str]
"""Its id, its relevance and its site."""


def read_graph(db: sqlite3.Connection, most: int, elsewhere: Iterable[GraphPage] = ()) -> Graph:
    """The kept pages, or the best of them, and as many of the others. A link to an alias counts for its page.

    `elsewhere` are other shards' pages, whose links into this one are stored here.
    """
    half = "SELECT id, relevance, host FROM pages WHERE relevance {} 0.5 ORDER BY relevance DESC LIMIT ?"
    rows = [row for sign in (">=", "<") for row in db.execute(half.format(sign), [most // 2])]
    among = "IN (SELECT value FROM json_each(?))"
    hosts = db.execute(f"SELECT id, name FROM hosts WHERE id {among}", [str([row[2] for row in rows])])
    sites = {host: site_of(f"http://{name}/") for host, name in hosts}
    pages = sorted([*((url_id, relevance, sites[host]) for url_id, relevance, host in rows), *elsewhere])
    ids = [page[0] for page in pages]
    numbers: dict[str, int] = {}
    packed = dict(db.execute(f"SELECT source, targets FROM links WHERE source {among}", [str(ids)]))
    lists = [packed.get(url_id, b"") for url_id in ids]
    targets = np.frombuffer(b"".join(lists), "<i8").copy()
    aliases = np.array(sorted(db.execute(f"SELECT id, target FROM urls WHERE target {among}", [str(ids)])), np.int64)
    if len(aliases):
        is_alias = np.isin(targets, aliases[:, 0])
        targets[is_alias] = aliases[aliases[:, 0].searchsorted(targets[is_alias]), 1]
    return Graph(
        np.array(ids, np.int64),
        np.array([page[1] for page in pages], float),
        np.array([numbers.setdefault(page[2], len(numbers)) for page in pages], np.int64),
        np.arange(len(ids)).repeat([len(packed_ids) // 8 for packed_ids in lists]),
        targets,
    )
