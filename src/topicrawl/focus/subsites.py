"""Tells the separate sites on one host apart, such as the manuals of several products."""

from collections.abc import Sequence

import numpy as np

from topicrawl.focus.evidence import Floats

_MIN_PAGES = 8
_MAX_CROSSING = 0.1  # Links in or out, for each page. Folders of one site share at least a menu.


def subsites(urls: Sequence[str], links: Sequence[Floats]) -> list[Floats]:
    """The places of each one's pages. A top folder is one if its pages link to each other, and hardly to the rest."""
    paths = [url.partition("?")[0].split("/", 4)[3:] for url in urls]
    _, folders = np.unique([path[0] if len(path) > 1 else "" for path in paths], return_inverse=True)
    targets = np.concatenate(links).astype(np.intp)
    sources = folders.repeat(list(map(len, links)))[targets >= 0]
    targets = folders[targets[targets >= 0]]
    sizes, is_inner = np.bincount(folders), sources == targets
    inner = np.bincount(sources[is_inner], minlength=len(sizes))
    crossing = np.bincount(np.concatenate([sources[~is_inner], targets[~is_inner]]), minlength=len(sizes))
    is_apart = (sizes >= _MIN_PAGES) & (inner >= sizes) & (crossing <= 1 + _MAX_CROSSING * sizes)
    parts = np.where(is_apart[folders], folders, -1)
    return [np.flatnonzero(parts == part) for part in np.unique(parts)]


def links_within(places: Floats, links: Sequence[Floats]) -> list[Floats]:
    """Those of some of the pages, by their places among just those."""
    renumbered = np.full(len(links) + 1, -1)
    renumbered[places] = np.arange(len(places))
    return [renumbered[links[place]] for place in places]
