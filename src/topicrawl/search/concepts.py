"""What a query asks about: for each of its words, the terms that say the same or nearly so, and what it weighs."""

from dataclasses import dataclass

import numpy as np
from tantivy import Query

from topicrawl.search.forms import Form
from topicrawl.search.matching import Matching
from topicrawl.search.meaning import vector_of, word_vector
from topicrawl.search.terms import name_term
from topicrawl.search.view import View, any_of, passages_with
from topicrawl.text.glossary import is_english_word, is_read_as_english, is_whole_word, language_of_words
from topicrawl.text.words import paired_words

_MAX_CONCEPTS, _MAX_WITH_RELATED = 24, 8  # The rarest are taken.
_SOUGHT_RELATED, _MIN_SOUGHT_COSINE = 4, 0.45
_OF_A_PAIR = 0.6  # Of characters, from a word in a script without spaces.
_USUAL_LENGTH = 10.0  # Of a telling word's vector.


@dataclass(frozen=True, slots=True)
class Concept:
    exact: dict[str, float]
    """Terms, each with its worth up to 1."""
    related: dict[str, float]
    """Terms with their cosines, the closest first."""
    rarity: float
    meaningfulness: float
    """About 1 for a telling word, and less for such as "everything"."""
    is_technical: bool = False
    is_foreign: bool = False
    """It is not English, so its vector is the glossary's, which is rougher."""


class Concepts:
    def __init__(self, view: View, matching: Matching) -> None:
        self._view = view
        self.language = language_of_words(matching.typed)
        exact = {word: _terms_of(forms) for word, forms in matching.forms.items()}
        rarities = {word: view.passage_rarity(next(iter(found), word)) for word, found in exact.items()}
        rarest = sorted(exact, key=lambda word: -rarities[word])[:_MAX_CONCEPTS]
        read_as = {word: _read_as(view, word, matching.forms[word]) for word in rarest}
        meant = [word for word in rarest if _may_be_meant(read_as[word], matching.forms[word])]
        self.all: list[Concept] = []
        """In the order of the query, and then its technical words."""
        weights = {}
        for word in filter(rarest.__contains__, exact):
            related = view.thesaurus.related(read_as[word], self.language) if word in meant[:_MAX_WITH_RELATED] else {}
            # A word that the index lacks, or nearly so, is as rare as its translation.
            rarity = min(
                [rarities[word], *(view.passage_rarity(term) / cosine**2 for term, cosine in [*related.items()][:3])]
            )
            vector = word_vector(read_as[word], self.language)
            length = float(np.linalg.norm(vector)) if word in meant and vector is not None else _USUAL_LENGTH
            if exact[word] or related:
                is_foreign = not is_read_as_english(read_as[word], self.language)
                meaningfulness = min(1.5, length / _USUAL_LENGTH)
                self.all.append(Concept(exact[word], related, rarity, meaningfulness, is_foreign=is_foreign))
            if word in meant:
                weights[read_as[word]] = rarity**0.5
        self.all += [Concept({whole: 1.0}, {}, view.passage_rarity(whole), 1.0, True) for whole in matching.technical]
        self.vector = vector_of(weights, self.language)

    def query(self) -> Query:
        """Of passages. A plain sum of terms, in which tantivy can skip most of a large index."""
        boosts: dict[str, float] = {}
        for concept in self.all:
            related = [pair for pair in concept.related.items() if pair[1] >= _MIN_SOUGHT_COSINE][:_SOUGHT_RELATED]
            for term, worth in ({term: cosine**2 for term, cosine in related} | concept.exact).items():
                # One that is rarer than the word itself gains nothing by that.
                boost = worth * min(1.0, concept.rarity / self._view.passage_rarity(term))
                boosts[term] = max(boosts.get(term, 0.0), boost)
            if concept.exact and (concept.is_technical or len(self.all) <= 3):
                boosts[name_term(next(iter(concept.exact)))] = 0.5
        return any_of(Query.boost_query(passages_with(term), boost) for term, boost in boosts.items())

    def shown_terms(self, min_cosine: float) -> set[str]:
        """To highlight."""
        related = {term for concept in self.all for term, cosine in concept.related.items() if cosine >= min_cosine}
        return related.union(*(concept.exact for concept in self.all))


def _terms_of(forms: list[Form]) -> dict[str, float]:
    found: dict[str, float] = {}
    for form in forms:
        found.setdefault(form.term, form.weight)
        for pair in paired_words(form.term) if form.is_in_pairs else ():
            found.setdefault(pair, form.weight * _OF_A_PAIR)
    return found


def _read_as(view: View, word: str, forms: list[Form]) -> str:
    """Outside Latin script, all inflections and romanisations of a word mean what the index's plainest form means."""
    if not forms or forms[0].term.isascii() or is_english_word(word):
        return word
    return view.metadata.word_of_term(forms[0].term) or word


def _may_be_meant(word: str, forms: list[Form]) -> bool:
    """As what its vector says. That of a romanised word or a slip would only add noise."""
    is_known = not word.isascii() or is_english_word(word) or is_whole_word(word)
    return is_known or any(form.term.isascii() for form in forms) or (not forms and len(word) > 7)
