"""How many more pages on topic a larger budget would likely bring."""

import numpy as np

from topicrawl.focus.signals import probabilities
from topicrawl.store.reasons import Reason
from topicrawl.store.urls import Role, UrlTable

_RECENT_SHARE, _MIN_RECENT, _MAX_RECENT = 0.25, 10, 500


def likely_more(urls: UrlTable, fetched: int) -> int:
    """In as many fetches again: the best links' chances, corrected by how the latest links' came true."""
    recent = urls.latest(min(_MAX_RECENT, max(_MIN_RECENT, round(_RECENT_SHARE * fetched))))
    recent = [record for record in recent if record.role == Role.LINK]
    expected = float(probabilities(np.array([record.score for record in recent])).sum())
    kept = sum(record.reason == Reason.KEPT for record in recent)
    chances = probabilities(np.array(urls.best_scores(fetched))) * (kept + 0.1) / (expected + 0.5)
    return round(float(np.minimum(1, chances).sum()))
