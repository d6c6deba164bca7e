"""One topic of a crawl, and what a page shows of it.

Pages off a topic have little in common, so closeness alone says little. The topic, with the taxonomy's leaves that it
covers, also competes for the page with all other leaves and with the counter-examples.
"""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from functools import lru_cache

import numpy as np

from topicrawl.focus.covering import cover_of
from topicrawl.focus.evidence import Facts
from topicrawl.focus.examples import Example, common_stems
from topicrawl.focus.features import NameFeatures, PageFeatures
from topicrawl.focus.taxonomy import SHARPNESS, Taxonomy
from topicrawl.focus.terms import term_of, terms_of
from topicrawl.text.embeddings import Vector, unit, zeros
from topicrawl.text.glossary import MIN_SOUND
from topicrawl.text.romanisation import loose_key
from topicrawl.text.words import stem

# These shape the evidence, which the judge's weights are then fitted to.
_WIDENING = 0.7  # How far the topic moves toward the leaves that it covers.
_NOTHING = 0.33  # The cosine of a further rival, which takes the pages that are far from every leaf.
_EXEMPLAR_HANDICAP = 0.1  # Any two pages are more alike than a page and a few words.
_NEAR, _NEAR_GAIN = 0.75, 2.0  # But one that is nearer than this to an example should share its fate.
_ENOUGH_EXAMPLES = 3
_SHOWN_TERMS = 8


@dataclass(frozen=True, slots=True)
class Definition:
    name: str | None
    """The description, or the node's path; None if there are only examples."""
    text: str
    """The words to match."""
    vector: Vector
    members: Vector | None = None
    """For a node: 1 for each leaf under it, and 0 for the others of its taxonomy."""
    exclusions: tuple[str, ...] = ()
    """Descriptions of what is left out of it."""


class Subject:
    def __init__(
        self,
        definition: Definition,
        taxonomies: Sequence[Taxonomy],
        examples: Sequence[Example] = (),
        against: Sequence[Example] = (),
    ) -> None:
        self.name, self.members, self.exclusions = definition.name, definition.members, definition.exclusions
        known = [example.vector for example in examples if example.vector.any()]
        self.shown = min(1.0, len(known) / _ENOUGH_EXAMPLES) if definition.vector.any() else float(bool(known))
        """How far examples define it, from 0 to 1."""
        self.core = unit(definition.vector + self.shown * unit(sum(known, zeros())))
        self.cover = _cover(definition, self.core, taxonomies)
        self._leaves = np.vstack([taxonomy.leaf_vectors for taxonomy in taxonomies])
        self.vector = unit(self.core + _WIDENING * self.cover.max() * unit(self.cover**2 @ self._leaves))
        # The first few examples define the topic together. Those that follow mend its edges one by one.
        exemplars = known[_ENOUGH_EXAMPLES:] if len(known) > _ENOUGH_EXAMPLES else known if against else []
        self._further = np.array([self.vector, *exemplars, *(example.vector for example in against)])
        self._own = np.concatenate([self.cover, np.arange(len(self._further)) <= len(exemplars)])
        self.terms = terms_of(definition.text) or [
            term_of(name, examples[0].language) for name in common_stems(examples, against)[:_SHOWN_TERMS]
        ]
        self._terms_in = lru_cache(maxsize=50_000)(self._find_terms_in)
        self._hints_in = lru_cache(maxsize=50_000)(self._find_hints_in)
        keys = ["" if term.word.isascii() else loose_key(term.word) for term in self.terms]
        self._sounds = [key if len(key) >= MIN_SOUND else None for key in keys]

    def facts(self, pages: Sequence[PageFeatures], closeness: Vector) -> Facts:
        """`closeness` is each page's to each leaf."""
        vectors, names = np.array([page.vector for page in pages]), np.array([page.name_vector for page in pages])
        return Facts.of(
            np.array(list(map(self._term_counts, pages)), np.float32),
            length=[math.log1p(page.length) for page in pages],
            link_density=[page.link_density for page in pages],
            is_glossed=[page.english is not page.stems and page.language != "en" for page in pages],
            closeness=vectors @ self.core,
            wide_closeness=vectors @ self.vector,
            margin=self._margins(closeness, vectors, _NOTHING),
            best_leaf=closeness.max(axis=1),
            name_closeness=names @ self.vector,
            name_margin=self.margins(names),
        )

    def margins(self, vectors: Vector) -> Vector:
        """For each row, how much closer it is to the topic than to its rivals; 0 if either has no vector."""
        margins = self._margins(vectors @ self._leaves.T, vectors, 0.0)
        return np.asarray(margins * (vectors.any(axis=1) & self.vector.any()))

    def terms_in(self, name: NameFeatures) -> list[float]:
        """How much a link's name has of each term, romanised or not, from 0 to 1."""
        found = [float(key in name.sounds) for key in self._sounds]
        for hints in map(self._hints_in, name.stems):
            for place, strength in hints:
                found[place] = max(found[place], strength)
        return found

    def _term_counts(self, page: PageFeatures) -> list[tuple[float, ...]]:
        english, rows = page.english, []
        in_compounds = [0.0] * len(self.terms)
        for name in filter(self._terms_in, page.stems):
            for place in self._terms_in(name):
                in_compounds[place] += page.stems[name]
        named = {place for name in page.title_stems | page.url_stems for place in self._terms_in(name)}
        for place, term in enumerate(self.terms):
            meant = sum(share * english.get(name, 0) for name, share in term.english.items())
            related = sum(term.related[name] * english[name] for name in sorted(term.related.keys() & english.keys()))
            places = page.title_stems, page.opening_stems, page.url_stems
            count = max(meant, page.stems.get(stem(term.word, page.language), 0))
            found = [term.is_among(stems, page.language) for stems in places]
            rows.append((count, related, in_compounds[place], *found, place in named))
        return rows

    def _find_terms_in(self, name: str) -> list[int]:
        return [place for place, term in enumerate(self.terms) if term.is_part(name)]

    def _find_hints_in(self, name: str) -> list[tuple[int, float]]:
        """The places of the terms that a stem speaks for, and how strongly."""
        strengths = [
            1.0 if term.is_among(frozenset([name])) or term.is_part(name) else term.related.get(name, 0.0) ** 2
            for term in self.terms
        ]
        return [(place, strength) for place, strength in enumerate(strengths) if strength]

    def _margins(self, closeness: Vector, vectors: Vector, nothing: float) -> Vector:
        further = vectors @ self._further.T
        further[:, 1:] += _NEAR_GAIN * np.maximum(0, further[:, 1:] - _NEAR) - _EXEMPLAR_HANDICAP
        odds = np.exp(SHARPNESS * np.hstack([closeness, further]))
        rivals = odds @ (1 - self._own) + math.exp(SHARPNESS * nothing)
        return np.asarray(np.log(odds @ self._own / rivals) / SHARPNESS)


def _cover(definition: Definition, core: Vector, taxonomies: Sequence[Taxonomy]) -> Vector:
    """A chosen node has just its own leaves in the first taxonomy, and in another those that are like them."""
    if definition.members is None:
        return np.concatenate([cover_of(taxonomy, definition.text, core[None]) for taxonomy in taxonomies])
    own = np.vstack([core, taxonomies[0].leaf_vectors[definition.members == 1]])
    return np.concatenate([definition.members, *(cover_of(taxonomy, "", own) for taxonomy in taxonomies[1:])])
