"""Takes from the links all that an earlier topic has made of them."""

import sqlite3

import numpy as np

_MIN_RELEVANCE = 0.05  # A page with less adds next to nothing to its links.


def forget_topic(db: sqlite3.Connection) -> None:
    """After the pages have been judged by the new one. The words around a link were not stored, so they are lost."""
    db.execute("""
        UPDATE urls SET subject = 0, best_parents_subject = 0, margin = NULL, context_sum = 0, best_context = 0,
            on_topic_parents = 0, relevance_sum = 0, best_parent = 0, hub = 0, siblings = 0, beside = 0, vouched = 0
    """)
    parents = "SELECT relevance, targets FROM pages JOIN links ON source = id WHERE relevance >= ?"
    add = """
        UPDATE urls SET on_topic_parents = on_topic_parents + (:relevance >= 0.5),
            relevance_sum = relevance_sum + :relevance, best_parent = max(best_parent, :relevance)
        WHERE id IN (SELECT value FROM json_each(:ids)) AND turn IS NULL
    """
    for relevance, targets in db.execute(parents, [_MIN_RELEVANCE]):
        db.execute(add, {"relevance": relevance, "ids": str(np.frombuffer(targets, "<i8").tolist())})
