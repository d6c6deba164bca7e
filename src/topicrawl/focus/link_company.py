"""What the pages around a link say of it. Once a chapter proves right, its other pages should come next."""

import numpy as np

from topicrawl.focus.distiller import Graph

_REACH = 5  # Links on each side, in a page's list of them.
_USUAL = 0.25  # A neighbour that is less relevant than this speaks against a link.
_MENU_SHARE, _MIN_FOR_MENUS = 0.7, 10


Company = tuple[float, float, float]
"""A link's `siblings`, `beside` and `vouched`, as `LinkFeatures` has them."""


def company_of_links(graph: Graph, most: int) -> dict[int, Company]:
    """By id, for so many of the URLs outside the graph that have the best."""
    ids, targets, cited = np.unique(graph.targets, return_inverse=True, return_counts=True)
    places = np.minimum(graph.ids.searchsorted(ids), max(0, len(graph.ids) - 1))
    is_read = graph.ids[places] == ids
    is_plain = cited[targets] <= max(_MIN_FOR_MENUS, _MENU_SHARE * len(graph.ids))
    sources, targets = graph.sources[is_plain], targets[is_plain]
    known = is_read[targets].astype(float)
    relevance = known * graph.relevance[places[targets]]

    def by_source(values: np.ndarray | None) -> np.ndarray:
        return np.asarray(np.bincount(sources, values, len(graph.ids))[sources])

    def by_target(values: np.ndarray) -> np.ndarray:
        return np.bincount(targets, values, len(ids))

    share = 1 / by_source(None)
    siblings = by_target(share * by_source(relevance) / (by_source(known) + 1)) / (by_target(share) + 0.01)
    vouched = np.log1p(by_target(graph.relevance[sources] * np.sqrt(share)))
    near, leaning = np.zeros(len(targets)), np.zeros(len(targets))
    for step in range(1, _REACH + 1):
        weight = (sources[:-step] == sources[step:]) / step
        for here, there in (slice(step, None), slice(-step)), (slice(-step), slice(step, None)):
            near[here] += weight * known[there]
            leaning[here] += weight * (relevance[there] - _USUAL * known[there])
    beside = by_target(leaning) / (by_target(near) + 0.5)
    unread = np.flatnonzero(~is_read)
    best = unread[np.argsort(-(siblings + beside + vouched)[unread], kind="stable")[:most]]
    rows = zip(siblings[best].tolist(), beside[best].tolist(), vouched[best].tolist(), strict=True)
    return dict(zip(ids[best].tolist(), rows, strict=True))
