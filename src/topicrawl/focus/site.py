"""The pages of one site, and the ways in which they are each other's neighbours. Authors sort pages by subject."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import pairwise
from typing import Any

import numpy as np
from rapidfuzz.distance import Prefix
from scipy.sparse import csr_array

from topicrawl.focus.evidence import Evidence, Floats
from topicrawl.focus.link_features import section_of

Matrix = Any

_MENU_SHARE, _MIN_FOR_MENUS = 0.5, 6  # What this share of a site's pages link to is in its menu.
_LIST_REACH, _URL_REACH = 3, 4  # How many pages on each side are near, in a list of links and in the order of URLs.
_ALIKE, _TELLING_STEMS, _MAX_PAGES_A_STEM = 8, 30, 300
_ROWS_AT_ONCE = 500
_MIN_CHAPTER = 3
_MAX_DENSE_PAGES = 100


@dataclass(frozen=True, slots=True)
class Ties:
    """Weights between pages, as a product of two matrices, since a long list ties all its pages to each other."""

    left: Matrix
    right: Matrix | None
    own: Floats
    """The product's diagonal, which does not count."""

    @classmethod
    def direct(cls, weights: Matrix) -> "Ties":
        return cls(_dense_if_small(weights), None, weights.diagonal())

    @classmethod
    def through(cls, groups: Matrix, weights: Floats) -> "Ties":
        """Between the pages of each group. `groups` has a row for each."""
        groups = _dense_if_small(groups)
        return cls(
            groups.T * weights if isinstance(groups, np.ndarray) else csr_array(groups.T * weights),
            groups,
            (groups * groups).T @ weights,
        )

    def sums(self, values: Floats) -> Floats:
        """For each page, the weighted sum of its neighbours' rows."""
        gathered = values if self.right is None else self.right @ values
        return np.asarray(self.left @ gathered - self.own[:, None] * values)


def _dense_if_small(matrix: Matrix) -> Matrix:
    """A crawl of the web meets mostly small sites, and there a sparse product's time is all overhead."""
    return matrix.toarray() if matrix.shape[1] <= _MAX_DENSE_PAGES else matrix


class Site:
    def __init__(
        self, urls: Sequence[str], evidence: Sequence[Evidence], links: Sequence[Floats], waiting: int
    ) -> None:
        """The URLs are sorted. A page's links are the places of their targets in order, with -1 for any other page.

        `waiting` is how many more pages the site is known to have.
        """
        self.urls, self.evidence, self.size, self.waiting = urls, evidence, len(urls), waiting
        self.vectors = np.array([page.vector for page in evidence], np.float32)
        self._centre = self.vectors.sum(axis=0) / (self.size + 1)
        self.centred = _unit_rows(self.vectors - self._centre)
        self._stems, self._pages_with = np.unique(
            np.concatenate([page.bag["stem"] for page in evidence]), return_counts=True
        )
        self.bags = self._bags_of(evidence)
        sources = np.arange(self.size).repeat(list(map(len, links)))
        targets = np.concatenate(links).astype(np.intp)
        is_known = (targets >= 0) & (targets != sources)
        self.cited = np.bincount(targets[is_known], minlength=self.size)
        in_menu = is_known & (self.cited[targets] > max(_MIN_FOR_MENUS, _MENU_SHARE * self.size))
        self._sources, self._targets = sources[~in_menu], np.where(is_known, targets, -1)[~in_menu]
        self.citing = np.bincount(self._sources, minlength=self.size)
        self.links = self._matrix(self._sources, self._targets, np.ones(len(self._sources))).minimum(1)

    @cached_property
    def ties(self) -> dict[str, Ties]:
        breadth, fame = 1 / np.maximum(1, self.citing), 1 / np.maximum(1, self.cited)
        mutual = csr_array(self.links * self.links.T)
        spread = csr_array(self.links * np.sqrt(breadth)[:, None] * np.sqrt(fame))
        _, folders = np.unique(list(map(section_of, self.urls)), return_inverse=True)
        in_folders = csr_array((np.ones(self.size), (folders, np.arange(self.size))))
        return {
            "listed": Ties.through(self.links, breadth**2),
            "mutual": Ties.direct(mutual),
            "chapter": Ties.through(mutual, 1 / np.maximum(1, mutual.sum(axis=1))),
            "parents": Ties.direct(csr_array(spread.T)),
            "children": Ties.direct(spread),
            "in_order": Ties.direct(self._near_in_lists()),
            "folder": Ties.through(in_folders, np.ones(in_folders.shape[0])),
            "named_alike": Ties.direct(self._near_by_url()),
            "worded_alike": Ties.direct(self._near_by_words()),
        }

    def likeness(self, others: Sequence[Evidence]) -> tuple[Floats, Floats]:
        """Of each of its pages to each of these, which may be of other sites: in words, and in meaning."""
        vectors = np.array([page.vector for page in others], np.float32)
        return (self.bags @ self._bags_of(others).T).toarray(), self.centred @ _unit_rows(vectors - self._centre).T

    def chapters(self) -> Floats:
        """For each page, the place of the shortest hub that lists it and that it links back to; or else -1."""
        mutual = (self.links * self.links.T).tocoo()
        sizes = np.bincount(mutual.row, minlength=self.size)
        is_hub = (sizes[mutual.row] > _MIN_CHAPTER) & (sizes[mutual.row] > sizes[mutual.col])
        hubs, pages = mutual.row[is_hub], mutual.col[is_hub]
        order = np.argsort(-sizes[hubs], kind="stable")
        found = np.full(self.size, -1)
        found[pages[order]] = hubs[order]
        return found

    def _bags_of(self, pages: Sequence[Evidence]) -> Matrix:
        """Unit rows of the stems' counts, weighted by how rare each is on the site."""
        entries = np.concatenate([page.bag for page in pages])
        rows = np.arange(len(pages)).repeat([len(page.bag) for page in pages])
        is_known = np.isin(entries["stem"], self._stems)
        columns = self._stems.searchsorted(entries["stem"][is_known])
        pages_with = np.ones(len(entries))
        pages_with[is_known] = self._pages_with[columns]
        weights = np.log1p(entries["count"].astype(np.float32)) * np.log((self.size + 2) / pages_with)
        weights /= np.sqrt(np.bincount(rows, weights**2, len(pages)))[rows]
        return csr_array((weights[is_known], (rows[is_known], columns)), shape=(len(pages), len(self._stems) or 1))

    def _matrix(self, rows: Floats, columns: Floats, weights: Floats) -> Matrix:
        kept = (rows >= 0) & (columns >= 0) & (rows != columns)
        return csr_array((weights[kept], (rows[kept], columns[kept])), shape=(self.size, self.size))

    def _both_ways(self, steps: list[tuple[Floats, Floats, Floats]]) -> Matrix:
        matrix = self._matrix(*map(np.concatenate, zip(*steps, strict=True)))
        return csr_array(matrix + matrix.T)

    def _near_in_lists(self) -> Matrix:
        sources, targets = self._sources, self._targets
        steps = [
            (targets[:-step], targets[step:], (sources[:-step] == sources[step:]) / step)
            for step in range(1, _LIST_REACH + 1)
        ]
        return self._both_ways(steps).sqrt()  # A list that is on many pages says little more than it does once.

    def _near_by_url(self) -> Matrix:
        """By the letters that the last parts of two URLs start with alike."""
        shared = np.array([Prefix.similarity(*pair) for pair in pairwise(self.urls)])
        starts = np.array([url.rstrip("/").rfind("/") + 1 for url in self.urls])
        places, steps, common = np.arange(self.size), [], shared
        for step in range(1, _URL_REACH + 1):
            letters = np.clip(common - starts[: len(common)], 0, 12)
            steps.append((places[:-step], places[step:], (letters / 12) ** 2))
            common = np.minimum(common[:-1], shared[step:])
        return self._both_ways(steps)

    def _near_by_words(self) -> Matrix:
        """Each page's nearest, by its most telling stems. A stem that very many pages have would only cost time."""
        telling = _largest(self.bags, _TELLING_STEMS)
        is_rare = np.bincount(telling.indices, minlength=telling.shape[1]) <= _MAX_PAGES_A_STEM
        telling = csr_array(telling * is_rare)
        telling.eliminate_zeros()
        across, found = csr_array(telling.T), []
        for start in range(0, self.size, _ROWS_AT_ONCE):
            near = _largest(telling[start : start + _ROWS_AT_ONCE] @ across, _ALIKE + 1).tocoo()
            found.append((near.row + start, near.col, near.data**2))
        return self._both_ways(found)


def _largest(matrix: Matrix, count: int) -> Matrix:
    """With only so many entries in each row, all of which are from 0 to 1."""
    rows = np.arange(matrix.shape[0]).repeat(np.diff(matrix.indptr))
    order = np.argsort(2 * rows - matrix.data, kind="stable")
    kept = order[np.arange(len(rows)) - matrix.indptr[rows] < count]
    return csr_array((matrix.data[kept], (rows[kept], matrix.indices[kept])), shape=matrix.shape)


def _unit_rows(rows: Floats) -> Floats:
    return np.asarray(rows / np.maximum(1e-6, np.linalg.norm(rows, axis=1, keepdims=True)))
