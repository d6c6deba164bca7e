"""The terms of the index that a word of a query may stand for: its stems, and its spellings in other scripts."""

from dataclasses import dataclass

from tantivy import Query

from topicrawl.search import terms
from topicrawl.search.fields import BODY, SCHEMA
from topicrawl.search.view import View, any_of, narrowed, tagged
from topicrawl.text.korean import unstemmed_forms
from topicrawl.text.romanisation import romanise
from topicrawl.text.words import is_unspaced, paired_words

_OTHER_SCRIPT = 0.5  # The worth of a word in another script, where the index also has the word as it was typed.


@dataclass(frozen=True, slots=True)
class Form:
    """A term that a word of the query may stand for."""

    term: str
    weight: float
    language: str | None = None
    """If it is the word's stem in that language only."""
    is_in_pairs: bool = False
    """It is sought inside longer words, as its pairs of characters in a row."""


class Forms:
    def __init__(self, view: View) -> None:
        self._view = view

    def phrase(self, found: tuple[str, ...]) -> Query:
        if len(found) == 1:
            return self.query_of(self._forms_as_typed(found[0]))
        spelt = [self._as_indexed(word) for word in found]
        stemmed = {tuple(terms.term_of(word, own) for word in spelt) for own in [None, *self._view.languages]}
        phrases = [Query.phrase_query(SCHEMA, BODY, list(own)) for own in stemmed]
        return any_of([*phrases, _in_pairs("".join(found))] if all(map(is_unspaced, found)) else phrases)

    def _forms_as_typed(self, word: str) -> list[Form]:
        """In a compound or with a particle too. Other spellings count only if the index lacks this one."""
        is_joined = is_unspaced(word) or unstemmed_forms(word)
        return self.of(word) if is_joined else self._stems(word) or self.of(word)

    def _as_indexed(self, word: str) -> str:
        return word if self._stems(word) else next(iter(self._view.vocabulary.originals(word, may_differ=True)), word)

    def _stems(self, word: str, weight: float = 1.0) -> list[Form]:
        usual = terms.term_of(word)
        forms = [Form(usual, weight)]
        forms += [
            Form(own, weight, code) for code in self._view.languages if (own := terms.term_of(word, code)) != usual
        ]
        return [form for form in forms if self._view.pages_with(form.term)]

    def of(self, word: str) -> list[Form]:
        """The likeliest first."""
        view, forms = self._view, self._stems(word)
        others = view.vocabulary.originals(word, may_differ=not forms)
        others |= {latin: 1.0} if (latin := romanise(word)) != word and latin else {}
        others |= dict.fromkeys(unstemmed_forms(word), 1.0)
        if len(word) == 1 and is_unspaced(word):
            others |= {pair: 1.0 for pair, _ in view.searcher.terms_with_prefix(BODY, word, limit=20)}
        worth = _OTHER_SCRIPT if forms else 1.0
        forms += [form for other, likeness in others.items() for form in self._stems(other, worth * likeness)]
        if len(word) > 2 and is_unspaced(word) and view.count(_in_pairs(word)):
            forms.append(Form(word, worth, is_in_pairs=True))
        return list({(form.term, form.language, form.is_in_pairs): form for form in reversed(forms)}.values())[::-1]

    def query_of(self, forms: list[Form]) -> Query:
        """A form that is rarer than the likeliest gains nothing by that."""
        options = []
        for form in forms:
            query = _in_pairs(form.term) if form.is_in_pairs else Query.term_query(SCHEMA, BODY, form.term, "freq")
            weight = form.weight * min(1.0, self._view.rarity(forms[0].term) / self._view.rarity(form.term))
            query = narrowed(query, [tagged(terms.language_tag(form.language))] if form.language else [])
            options.append(query if weight == 1 else Query.boost_query(query, weight))
        return options[0] if len(options) == 1 else Query.disjunction_max_query(options)


def _in_pairs(text: str) -> Query:
    pairs = paired_words(text)
    if len(pairs) == 1:
        return Query.term_query(SCHEMA, BODY, pairs[0], "freq")
    # A phrase scores the sum of its terms' rarities, and this one stands for a single word.
    return Query.boost_query(Query.phrase_query(SCHEMA, BODY, list(pairs)), 1 / len(pairs))
