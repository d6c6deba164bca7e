"""One topic of a crawl, as a class among the taxonomy's leaves.

Pages off a topic have little in common, so a page is not measured against a threshold of closeness. The topic, with the
leaves that it covers, competes for the page with all other leaves and with the counter-examples.
"""

import math
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from topicrawl.focus.covering import ALTERNATIVES, cover_of
from topicrawl.focus.examples import Example, common_stems
from topicrawl.focus.features import NameFeatures, PageFeatures, Term, terms_of
from topicrawl.focus.taxonomy import SHARPNESS, Taxonomy
from topicrawl.text.embeddings import Vector, unit, zeros
from topicrawl.text.glossary import MIN_SOUND
from topicrawl.text.romanisation import loose_key
from topicrawl.text.words import stem

# All were set on 38 tuning topics of the Wikispeedia web, wide and narrow, which are not the benchmark's twelve.
_WIDENING = 0.7
_NOTHING = 0.33  # The cosine of a further rival, which takes the pages that are far from every leaf.
# Log odds: of the margin, of the word match, and with nothing else.
_MARGIN, _WORDS = 9.6, 1.85
_BIAS, _SHORT_TEXT_BIAS, _EXAMPLES_BIAS, _EXAMPLES_ALONE_BIAS = -0.4, 0.8, -0.6, 0.4
_COVER_BIAS, _WIDTH_BIAS, _WIDEST = -2.1, 1.37, 5  # A topic that covers just one leaf is often only a part of it.
_LACK, _LONGEST_PHRASE = -1.2, 3  # By reading what is kept of Debian's manuals.
# Where words have no vectors, as with numbers, they decide alone: this word match puts a page on topic.
_WORDS_ALONE_THRESHOLD, _WORDS_ALONE = 0.42, 10.0
_EXEMPLAR_HANDICAP = 0.1  # Any two pages are more alike than a page and a few words.
_NEAR, _NEAR_GAIN = 0.75, 2.0  # But one that is nearer than this to a marked page should share its fate.
_ENOUGH_EXAMPLES = 3
_WORD_WORTH = 0.12  # In a link's name, beside a romanised word, which may have no vector to speak for it.


@dataclass(frozen=True, slots=True)
class Definition:
    name: str | None
    """The description, or the node's path; None if there are only examples."""
    text: str
    """The words to match."""
    vector: Vector
    members: Vector | None = None
    """For a node: 1 for each leaf under it, and 0 for the others of its taxonomy."""


class Subject:
    def __init__(
        self,
        definition: Definition,
        taxonomies: Sequence[Taxonomy],
        examples: Sequence[Example],
        against: Sequence[Example],
    ) -> None:
        self.name, self.members = definition.name, definition.members
        known = [example.vector for example in examples if example.vector @ example.vector > 0.5]
        shown = min(1.0, len(known) / _ENOUGH_EXAMPLES) if definition.vector.any() else float(bool(known))
        core = unit(definition.vector + shown * unit(sum(known, zeros())))
        self._cover = _cover(definition, core, taxonomies)
        leaves = np.vstack([taxonomy.leaf_vectors for taxonomy in taxonomies])
        self.vector = unit(core + _WIDENING * self._cover.max() * unit(self._cover**2 @ leaves))
        self._leaves = leaves
        # The first few examples define the topic together. Those that follow mend its edges one by one.
        exemplars = known[_ENOUGH_EXAMPLES:] if len(known) > _ENOUGH_EXAMPLES else known if against else []
        self._further = np.array([self.vector, *exemplars, *(example.vector for example in against)])
        is_own = np.arange(len(self._further)) <= len(exemplars)
        self._own = np.concatenate([self._cover, is_own])
        self._rival = 1 - self._own
        self._terms = terms_of(definition.text)
        self._shown_terms = [Term(name, {name: 1.0}) for name in common_stems(examples, against)]
        keys = (loose_key(term.word) for term in self._terms if not term.word.isascii())
        self._sounds = frozenset(key for key in keys if len(key) >= MIN_SOUND)
        self._bias = _BIAS + (_EXAMPLES_BIAS * shown if definition.name else _EXAMPLES_ALONE_BIAS)
        # A phrase such as "mail servers" names something finer than any leaf, and a page must have all of its words.
        is_phrase = 1 < len(self._terms) <= _LONGEST_PHRASE and not ALTERNATIVES.search(definition.text)
        self._lack = _LACK * is_phrase * (1 - self._cover.max()) * (1 - shown)
        if definition.members is None:
            self._bias += _SHORT_TEXT_BIAS * (1 - shown) / (len(self._terms) or 1)
            self._bias += _COVER_BIAS * self._cover.max() + _WIDTH_BIAS * math.log1p(min(_WIDEST, self._cover.sum()))

    def log_odds(self, page: PageFeatures, closeness: Vector) -> float:
        """Of the page being on topic. `closeness` is the page's to each leaf."""
        if not self.vector.any() or not closeness.any():
            return _WORDS_ALONE * (max(page.match(self._terms), page.match(self._shown_terms)) - _WORDS_ALONE_THRESHOLD)
        margin = float(self._margins(closeness[None], page.vector[None], _NOTHING)[0])
        is_lacking = len(self.words_on(page)) < len(self._terms)
        return float(_MARGIN * margin + self._bias + _WORDS * page.match(self._terms) + self._lack * is_lacking)

    def margins(self, vectors: Vector) -> Vector:
        """For each row, how much closer it is to the topic than to its rivals; 0 if either has no vector."""
        margins = self._margins(vectors @ self._leaves.T, vectors, 0.0)
        return np.asarray(margins * (vectors.any(axis=1) & self.vector.any()))

    def words_in(self, name: NameFeatures) -> float:
        """How much a link's name has of the topic's words, romanised or not."""
        found = sum(stem(term.word) in name.stems or not name.stems.isdisjoint(term.english) for term in self._terms)
        return math.sqrt(len(name.sounds & self._sounds)) + _WORD_WORTH * math.sqrt(found)

    def words_on(self, page: PageFeatures) -> list[str]:
        return [term.word for term in self._terms if page.count(term) or page.is_titled(term)]

    def rival(self, closeness: Vector) -> int:
        """The leaf that competes most for a page."""
        return int(np.where(self._cover < 0.5, closeness, -1).argmax())

    def _margins(self, closeness: Vector, vectors: Vector, nothing: float) -> Vector:
        further = vectors @ self._further.T
        further[:, 1:] += _NEAR_GAIN * np.maximum(0, further[:, 1:] - _NEAR) - _EXEMPLAR_HANDICAP
        odds = np.exp(SHARPNESS * np.hstack([closeness, further]))
        return np.asarray(np.log((odds @ self._own) / (odds @ self._rival + math.exp(SHARPNESS * nothing))) / SHARPNESS)


def _cover(definition: Definition, core: Vector, taxonomies: Sequence[Taxonomy]) -> Vector:
    """A chosen node has just its own leaves in the first taxonomy, and in another those that are like them."""
    if definition.members is None:
        return np.concatenate([cover_of(taxonomy, definition.text, core[None]) for taxonomy in taxonomies])
    own = np.vstack([core, taxonomies[0].leaf_vectors[definition.members == 1]])
    return np.concatenate([definition.members, *(cover_of(taxonomy, "", own) for taxonomy in taxonomies[1:])])
