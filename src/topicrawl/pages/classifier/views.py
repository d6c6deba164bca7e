"""Both views of a page, and the sparse matrices by which the network passes messages between its blocks."""

from dataclasses import dataclass
from functools import cache

import numpy as np

from topicrawl.pages.classifier.arrays import MAX_DENSE_CELLS, Floats, Matrix, ones_at, sparse, sums_before
from topicrawl.pages.classifier.lexical import LexicalView, lexical_view
from topicrawl.pages.classifier.structure import Structure
from topicrawl.pages.classifier.stylistic import StylisticView, stylistic_view
from topicrawl.pages.declarations import Declarations
from topicrawl.pages.layout import Layout

_NEIGHBOURS, _FADING = 6, 0.6
_MAX_DENSE_BLOCKS = int(MAX_DENSE_CELLS**0.5)


@dataclass(frozen=True, slots=True)
class Routes:
    up: Matrix
    """Sums over each group's blocks."""
    down: Matrix
    """Sums over each block's groups."""
    home: Matrix
    """Picks each block's smallest group."""
    to_kind: Matrix
    from_kind: Matrix
    kind_weights: Floats
    """Together, these give the mean over the blocks that are marked up alike."""
    earlier: Matrix
    later: Matrix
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
    return Views(stylistic, lexical, _routes(stylistic.structure, lexical.sizes))


def _routes(structure: Structure, sizes: Floats) -> Routes:
    count, firsts, kinds = len(sizes), structure.firsts, structure.kinds
    lengths, each, alike = structure.ends - firsts, np.arange(count), np.bincount(kinds)
    bounds = sums_before(lengths)
    members = np.arange(bounds[-1]) + (firsts - bounds[:-1]).repeat(lengths)
    up = ones_at(np.arange(len(firsts)).repeat(lengths), members, (len(firsts), count))
    home, from_kind = ones_at(each, structure.homes, (count, len(firsts))), ones_at(each, kinds, (count, len(alike)))
    earlier = _dense_neighbours()[:count, :count] if count <= _MAX_DENSE_BLOCKS else _neighbours(count)
    weights, kind_weights = np.sqrt(sizes + 4)[:, None], np.reciprocal(alike, dtype=np.float32)[:, None]
    return Routes(up, up.T, home, from_kind.T, from_kind, kind_weights, earlier, earlier.T, weights, 1 / (up @ weights))


def _neighbours(count: int) -> Matrix:
    places = np.arange(count)[:, None] - np.arange(1, _NEIGHBOURS + 1)
    values = (places >= 0) * (1 - _FADING) * _FADING ** np.arange(_NEIGHBOURS)
    return sparse(values.ravel(), np.maximum(0, places).ravel(), np.arange(count + 1) * _NEIGHBOURS, count)


@cache
def _dense_neighbours() -> Matrix:
    return _neighbours(_MAX_DENSE_BLOCKS).toarray()
