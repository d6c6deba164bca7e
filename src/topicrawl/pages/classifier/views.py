"""Both views of a page, and the sparse matrices by which the network passes messages between its blocks."""

from dataclasses import dataclass
from functools import lru_cache

import numpy as np

from topicrawl.pages.blocks import Layout
from topicrawl.pages.classifier.arrays import Floats, Sparse, sparse
from topicrawl.pages.classifier.lexical import LexicalView, lexical_view
from topicrawl.pages.classifier.stylistic import StylisticView, stylistic_view
from topicrawl.pages.declarations import Declarations

_NEIGHBOURS, _FADING = 6, 0.6
_MOST_CACHED_BLOCKS = 1000


@dataclass(frozen=True, slots=True)
class Routes:
    up: Sparse
    """Sums over each group's blocks."""
    down: Sparse
    """Sums over each block's groups."""
    home: Sparse
    """Picks each block's smallest group."""
    to_kind: Sparse
    from_kind: Sparse
    """One after the other, these give the mean over the blocks that are marked up alike."""
    earlier: Sparse
    later: Sparse
    """Fading means over a block's neighbours."""
    weights: Floats
    """A column of how much each block counts in a mean."""
    group_weights: Floats
    """A column of the inverse sums of those."""


@dataclass(frozen=True, slots=True)
class Views:
    stylistic: StylisticView
    lexical: LexicalView
    routes: Routes


def views_of(layout: Layout, declared: Declarations) -> Views:
    """The page must have a block."""
    lexical = lexical_view(layout, declared)
    stylistic = stylistic_view(layout, declared, lexical.sizes, lexical.link_shares)
    return Views(stylistic, lexical, _routes(stylistic, lexical.sizes))


def _routes(view: StylisticView, sizes: Floats) -> Routes:
    count, lengths = len(sizes), view.ends - view.firsts
    bounds, each = np.concatenate([[0], lengths.cumsum()]), np.arange(count + 1)
    members = np.arange(bounds[-1]) + np.repeat(view.firsts - bounds[:-1], lengths)
    up = sparse(np.ones(len(members), np.float32), members, bounds, count)
    alike = np.bincount(view.kinds)
    from_kind = sparse(alike[view.kinds] ** -0.5, view.kinds, each, len(alike))
    earlier, later = (_neighbours if count <= _MOST_CACHED_BLOCKS else _neighbours.__wrapped__)(count)
    weights = np.sqrt(sizes + 4, dtype=np.float32)[:, None]
    home = sparse(np.ones(count, np.float32), view.homes, each, len(lengths))
    return Routes(up, up.T, home, from_kind.T, from_kind, earlier, later, weights, 1 / (up @ weights))


@lru_cache(maxsize=500)
def _neighbours(count: int) -> tuple[Sparse, Sparse]:
    places = np.arange(count)[:, None] - np.arange(1, _NEIGHBOURS + 1)
    values = (places >= 0) * (1 - _FADING) * _FADING ** np.arange(_NEIGHBOURS)
    earlier = sparse(values.ravel(), places.clip(0).ravel(), np.arange(count + 1) * _NEIGHBOURS, count)
    return earlier, earlier.T
