"""Hubs and authorities, with links weighted by relevance, after Chakrabarti, van den Berg and Dom."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csr_array

_AUTHORITY_THRESHOLD = 0.5  # Of relevance. A popular page off the topic would draw the hubs to itself.
_ROUNDS = 8
_SAME_SITE = 0.05
_MIN_SITES = 3  # That link to other sites' pages, for links between sites to be worth going by.
_MENU_SHARE, _MIN_FOR_MENUS = 0.8, 20  # What this share of a site's pages link to is in its menu.


@dataclass(frozen=True, slots=True)
class Graph:
    """Judged pages, and all of their links."""

    ids: NDArray[np.int64]
    """Sorted."""
    relevance: NDArray[Any]
    sites: NDArray[Any]
    """A number for each page's site."""
    sources: NDArray[Any]
    """For each link, its page's place in `ids`."""
    targets: NDArray[np.int64]
    """For each link, the id of its URL, which may not have been fetched."""


def distil(graph: Graph) -> tuple[NDArray[Any], NDArray[Any]]:
    """Each page's hub and authority score, where the best is 1."""
    count, relevance = len(graph.ids), graph.relevance
    places = np.minimum(graph.ids.searchsorted(graph.targets), max(0, count - 1))
    counts = (graph.ids[places] == graph.targets) & (relevance[places] >= _AUTHORITY_THRESHOLD)
    sources, targets = graph.sources[counts], places[counts]
    links = csr_array((_weights(graph.sites, sources, targets), (sources, targets)), shape=(count, count))
    # A page with very many links would be a hub for any topic.
    breadth = np.sqrt(np.bincount(graph.sources, minlength=count) + 1)
    hubs, authorities = np.ones(count), np.zeros(count)
    for _ in range(_ROUNDS):
        # An index page is a good hub though it says little itself, so it keeps part of its vote.
        authorities = _scaled(relevance * (links.T @ (hubs * (0.2 + 0.8 * relevance))))
        hubs = _scaled(links @ (authorities * relevance) / breadth)
    return hubs, authorities


def endorsements(graph: Graph, hubs: NDArray[Any], most: int) -> dict[int, float]:
    """For the URLs outside the graph that the best hubs link to: the log of one more than those hubs' scores."""
    is_open = ~np.isin(graph.targets, graph.ids)
    ids, places = np.unique(graph.targets[is_open], return_inverse=True)
    scores = np.log1p(np.bincount(places, hubs[graph.sources[is_open]], len(ids)))
    best = np.argsort(-scores, kind="stable")[:most]
    return {url_id: score for url_id, score in zip(ids[best].tolist(), scores[best].tolist(), strict=True) if score}


def _weights(sites: NDArray[Any], sources: NDArray[Any], targets: NDArray[Any]) -> NDArray[Any]:
    is_inner = sites[sources] == sites[targets]
    _, pairs, votes = np.unique(sites[sources] * len(sites) + targets, return_inverse=True, return_counts=True)
    if len(np.unique(sites[sources[~is_inner]])) >= _MIN_SITES:
        # A site has one vote for a page, however many of its own pages cast it (Bharat and Henzinger).
        return np.asarray(np.where(is_inner, _SAME_SITE, 1.0) / votes[pairs])
    sizes = np.bincount(sites)[sites[sources]]
    return np.asarray(np.where((sizes >= _MIN_FOR_MENUS) & (votes[pairs] > _MENU_SHARE * sizes), 1 / sizes, 1.0))


def _scaled(scores: NDArray[Any]) -> NDArray[Any]:
    return np.asarray(scores / (scores.max(initial=0) or 1))
