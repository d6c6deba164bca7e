"""The lexical view: what each block says, wherever it stands."""

from dataclasses import dataclass, replace

import numpy as np

from topicrawl.pages.classifier.arrays import Bags, Floats, indices, log, numbered, side_by_side, sums_before
from topicrawl.pages.declarations import Declarations
from topicrawl.pages.layout import Layout
from topicrawl.text.scanning import Indices, Kind, Scan, scan

_UNSPACED_LETTERS = 2.5  # About as many Latin letters say as much as one Chinese character.
_TALLY_SLOTS = 2**14
_CASE_FEATURES = 3  # The first ones.
_LINK_KINDS = {"#": 1, "j": 1, "": 1, "h": 2, "m": 3, "t": 3}  # Roughly, by the href's first character.
_COUNTED = [kind for kind in Kind if kind not in (Kind.SPACE, Kind.LOWER, Kind.UPPER, Kind.UNSPACED)]


@dataclass(frozen=True, slots=True)
class LexicalView:
    features: Floats
    stems: Bags
    sizes: Floats
    """Each block's length in Latin letters, or what equals that; 0 for images and fields."""
    link_shares: Floats

    def in_unknown_script(self) -> "LexicalView":
        """The page as it would look in a script without case, of which the model knows no word."""
        features = self.features.copy()
        features[:, :_CASE_FEATURES] = 0
        return replace(self, features=features, stems=Bags(self.stems.stems[:0], self.stems.bounds * 0))


def lexical_view(layout: Layout, declared: Declarations) -> LexicalView:
    blocks, count = layout.blocks, len(layout.blocks)
    texts = [block.text for block in blocks]
    headline = " ".join([declared.title, *declared.metas("og:title")[:1]])
    found = scan([*texts, headline, " ".join(declared.metas("description", "og:description")[:1])])
    ends, spans = found.ends[:count], found.sizes + 1
    cells = (np.arange(count + 2) * len(Kind)).repeat(spans) + found.kinds
    kinds = np.bincount(cells, minlength=(count + 2) * len(Kind)).reshape(-1, len(Kind))[:count].T.astype(np.float32)
    characters = spans[:count].astype(np.float32)
    has_text = np.array([block.has_text for block in blocks])
    sizes = characters + (_UNSPACED_LETTERS - 1) * kinds[Kind.UNSPACED]
    linked, links = indices([block.link_characters for block in blocks]), _link_kinds(layout)
    link_shares = np.where(has_text, np.minimum(1, linked / np.maximum(1, characters - 1)), links.any(axis=0))
    link_shares = link_shares.astype(np.float32)
    last, words, same_text = found.kinds[ends - 1], _Words(found, count), numbered(texts)[1]
    is_repeat = np.zeros(count, bool)
    is_repeat[1:] = same_text[1:] <= np.maximum.accumulate(same_text)[:-1]
    features = side_by_side(
        kinds[Kind.UPPER] / characters,
        words.share(found.kinds[found.starts] == Kind.UPPER.value),
        found.kinds[ends + 1 - spans[:count]] == Kind.UPPER.value,
        log(sizes),
        np.minimum(sizes, 40) / 40,
        np.minimum(sizes, 200) / 200,
        log(sizes * (1 - link_shares)),
        link_shares,
        link_shares > 0.8,
        *log(links),
        *(2 * log(kinds[_COUNTED])),
        kinds[Kind.DIGIT] / characters,
        kinds[: Kind.LOWER].sum(axis=0) / characters,
        last == Kind.STOP.value,
        last == Kind.COLON.value,
        last >= Kind.LOWER.value,
        (last == Kind.ELLIPSIS.value) | ((last == Kind.STOP.value) & (found.kinds[ends - 2] == Kind.STOP.value)),
        *words.overlap_with(count),
        *words.overlap_with(count + 1),
        words.familiarity((sizes > 80) & (link_shares < 0.5)),
        log(np.bincount(same_text)[same_text] - 1) * 2,
        is_repeat,
        has_text,
    )
    return LexicalView(
        features, Bags(found.stems[: found.bounds[count]], found.bounds[:-2]), sizes * has_text, link_shares
    )


def _link_kinds(layout: Layout) -> Indices:
    """For each block, its links within the site, to nowhere, to a named host, and to a person."""
    count, kind = len(layout.blocks), _LINK_KINDS.get
    cells = [4 * anchor.block + kind(anchor.href[:1], 0) for anchor in layout.anchors]
    return np.bincount(indices(cells), minlength=4 * count)[: 4 * count].reshape(-1, 4).T


class _Words:
    def __init__(self, found: Scan, blocks: int) -> None:
        self._bounds, self._blocks = found.bounds, blocks
        self._counts = found.bounds[1:] - found.bounds[:-1]
        self._scales = 1 / np.maximum(1, self._counts[:blocks], dtype=np.float32)
        self._slots = found.stems.astype(np.intp) & (_TALLY_SLOTS - 1)

    def share(self, values: np.ndarray) -> Floats:
        """The mean over each block's words."""
        sums = sums_before(values)[self._bounds[: self._blocks + 1]]
        return np.asarray((sums[1:] - sums[:-1]) * self._scales)

    def overlap_with(self, text: int) -> tuple[Floats, Floats]:
        """The share of each block's words that are in a text, and about the share of the text's that are in it."""
        present = np.zeros(_TALLY_SLOTS, bool)
        present[self._slots[self._bounds[text] : self._bounds[text + 1]]] = True
        share = self.share(present[self._slots])
        return share, share * np.minimum(1, self._counts[: self._blocks] / max(1, int(np.count_nonzero(present))))

    def familiarity(self, is_prose: np.ndarray) -> Floats:
        """The share of each block's words that the page's prose uses again."""
        in_prose, slots = is_prose.repeat(self._counts[: self._blocks]), self._slots[: self._bounds[self._blocks]]
        return self.share(np.bincount(slots[in_prose], minlength=_TALLY_SLOTS)[slots] > in_prose)
