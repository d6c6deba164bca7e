"""Reads the graph of a crawl's most relevant pages, for the distiller."""

import sqlite3

import numpy as np

from topicrawl.focus.distiller import Graph
from topicrawl.urls.scope import site_of


def read_graph(db: sqlite3.Connection, most: int) -> Graph:
    """The kept pages, or the best of them, and as many of the others. A link to an alias counts for its page."""
    half = "SELECT id, relevance, host FROM pages WHERE relevance {} 0.5 ORDER BY relevance DESC LIMIT ?"
    pages = sorted(row for sign in (">=", "<") for row in db.execute(half.format(sign), [most // 2]))
    ids = [row[0] for row in pages]
    among = "IN (SELECT value FROM json_each(?))"
    hosts = db.execute(f"SELECT id, name FROM hosts WHERE id {among}", [str([row[2] for row in pages])])
    numbers: dict[str, int] = {}
    sites = {host: numbers.setdefault(site_of(f"http://{name}/"), len(numbers)) for host, name in hosts}
    packed = dict(db.execute(f"SELECT source, targets FROM links WHERE source {among}", [str(ids)]))
    lists = [packed.get(url_id, b"") for url_id in ids]
    targets = np.frombuffer(b"".join(lists), "<i8").copy()
    aliases = np.array(sorted(db.execute(f"SELECT id, target FROM urls WHERE target {among}", [str(ids)])), np.int64)
    if len(aliases):
        is_alias = np.isin(targets, aliases[:, 0])
        targets[is_alias] = aliases[aliases[:, 0].searchsorted(targets[is_alias]), 1]
    return Graph(
        np.array(ids, np.int64),
        np.array([row[1] for row in pages], float),
        np.array([sites[row[2]] for row in pages], np.int64),
        np.arange(len(ids)).repeat([len(packed_ids) // 8 for packed_ids in lists]),
        targets,
    )
