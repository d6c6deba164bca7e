"""Turns a query into queries of the index: what matches, and what counts towards a match's score."""

from collections import defaultdict
from dataclasses import dataclass
from itertools import pairwise

from tantivy import Query

from topicrawl.search import terms
from topicrawl.search.fields import BODY, SCHEMA, TAGS, TITLE, title_term
from topicrawl.search.filters import DATE_RELATIONS, OF_EVERY_PAGE, filter_query, is_known
from topicrawl.search.queries import Asked, Part, without_stop_words
from topicrawl.search.view import View, all_of, any_of, narrowed, tagged
from topicrawl.text.embeddings import Vector, embed, whole_words
from topicrawl.text.glossary import is_whole_word, language_of_words
from topicrawl.text.korean import unstemmed_forms
from topicrawl.text.romanisation import romanise
from topicrawl.text.words import is_unspaced, paired_words

_OTHER_SCRIPT = 0.5  # The worth of a word in another script, where the index also has the word as it was typed.
_PAIR = 0.25  # Of two words that stand together as in the query. Small, as Cranfield's questions gain little.
_MAX_PAIRS = 16
_MIN_RARITY = 1.0  # A pair of words that a third of all pages have says little, and in a large index costs most.


@dataclass(frozen=True, slots=True)
class _Form:
    """A term that a word of the query may stand for."""

    term: str
    weight: float
    language: str | None = None
    """If it is the word's stem in that language only."""
    is_in_pairs: bool = False
    """It is sought inside longer words, as its pairs of characters in a row."""


class Matching:
    def __init__(self, view: View, asked: Asked) -> None:
        self._view = view
        self.required: list[Query] = []
        self.excluded: list[Query] = []
        self.unknown: list[str] = []
        """Attributes that were asked for, and that nothing has."""
        self.has_records = False
        """Records are hits only where an attribute is asked for."""
        self._typed: list[str] = []
        choices: dict[str, list[Query]] = defaultdict(list)
        for part in asked.parts:
            self._take(part, choices)
        self.required += map(any_of, choices.values())
        self._forms = {word: self._forms_of(word) for word in without_stop_words(self._typed)}
        distinct = {forms[0].term: forms for forms in self._forms.values() if forms}
        self._queries = [self._query_of(forms) for forms in distinct.values()]

    @property
    def has_words(self) -> bool:
        return bool(self._forms)

    @property
    def terms(self) -> set[str]:
        return {form.term for forms in self._forms.values() for form in forms}

    @property
    def missing_words(self) -> list[str]:
        return [word for word, forms in self._forms.items() if not forms]

    @property
    def hides_records(self) -> bool:
        return not self.has_records and self._view.pages_with(terms.RECORD, TAGS) > 0

    def matches(self, *, with_records: bool = False) -> Query:
        return self.allowed(any_of(self._queries) if self.has_words else Query.all_query(), with_records=with_records)

    def allowed(self, query: Query, *, with_records: bool = False) -> Query:
        hides = self.hides_records and not with_records
        return narrowed(query, self.required, [*self.excluded, *[tagged(terms.RECORD)] * hides])

    def score(self) -> Query:
        """BM25 of the words and of their pairs. It matches everything, and is for a few candidates."""
        pairs = [(self._forms.get(one), self._forms.get(other)) for one, other in pairwise(self._typed)]
        stems = [[a[0].term, b[0].term] for a, b in pairs if a and b]
        telling = [own for own in stems if max(map(self._view.rarity, own)) > _MIN_RARITY or self._view.is_small]
        phrases = [Query.phrase_query(SCHEMA, BODY, list(own)) for own in telling[:_MAX_PAIRS]]
        nothing = Query.const_score_query(Query.all_query(), 0.0)
        return any_of([nothing, *self._queries, *(Query.boost_query(own, _PAIR) for own in phrases)])

    def all_words(self) -> Query | None:
        """None where it would set no page apart, as with `title`."""
        return all_of(self._queries) if len(self._queries) > 1 else None

    def title(self) -> Query | None:
        term = title_term(self._typed)
        return Query.term_query(SCHEMA, TITLE, term, "basic") if self._view.pages_with(term, TITLE) else None

    def meaning(self, *, is_last_resort: bool = False) -> Vector:
        """A romanised word or a slip would only add noise, so an unknown word counts only as a last resort."""
        meant = [word for word in self._forms if self._view.pages_with(terms.term_of(word)) or _may_be_meant(word)]
        meant += [word for word in self.missing_words if is_last_resort and not self._view.vocabulary.corrections(word)]
        return embed(dict.fromkeys(meant, 1.0), language_of_words(self._typed))

    def _take(self, part: Part, choices: dict[str, list[Query]]) -> None:
        query = filter_query(self._view, part) if part.name else None
        if query is None:
            self._typed += () if part.is_excluded else part.words
            if part.is_required or part.is_excluded:
                (self.excluded if part.is_excluded else self.required).append(self._phrase(part.words))
        elif part.is_excluded:
            self.excluded.append(query)
        else:
            # site:a site:b means either, and price>1 price<9 both.
            is_choice = part.relation in ":=" and part.name not in DATE_RELATIONS
            (choices[part.name] if is_choice else self.required).append(query)
            self.has_records |= part.name not in OF_EVERY_PAGE
            self.unknown += [] if is_known(self._view, part.name) else [part.name]

    def _phrase(self, found: tuple[str, ...]) -> Query:
        if len(found) == 1:
            return self._query_of(self._forms_as_typed(found[0]))
        spelt = [self._as_indexed(word) for word in found]
        stemmed = {tuple(terms.term_of(word, own) for word in spelt) for own in [None, *self._view.languages]}
        phrases = [Query.phrase_query(SCHEMA, BODY, list(own)) for own in stemmed]
        return any_of([*phrases, _in_pairs("".join(found))] if all(map(is_unspaced, found)) else phrases)

    def _forms_as_typed(self, word: str) -> list[_Form]:
        """In a compound or with a particle too. Other spellings count only if the index lacks this one."""
        is_joined = is_unspaced(word) or unstemmed_forms(word)
        return self._forms_of(word) if is_joined else self._stems(word) or self._forms_of(word)

    def _as_indexed(self, word: str) -> str:
        return word if self._stems(word) else next(iter(self._view.vocabulary.originals(word, may_differ=True)), word)

    def _stems(self, word: str, weight: float = 1.0) -> list[_Form]:
        usual = terms.term_of(word)
        forms = [_Form(usual, weight)]
        forms += [
            _Form(own, weight, code) for code in self._view.languages if (own := terms.term_of(word, code)) != usual
        ]
        return [form for form in forms if self._view.pages_with(form.term)]

    def _forms_of(self, word: str) -> list[_Form]:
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
            forms.append(_Form(word, worth, is_in_pairs=True))
        return list({(form.term, form.language, form.is_in_pairs): form for form in reversed(forms)}.values())[::-1]

    def _query_of(self, forms: list[_Form]) -> Query:
        """A form that is rarer than the likeliest gains nothing by that."""
        options = []
        for form in forms:
            query = _in_pairs(form.term) if form.is_in_pairs else Query.term_query(SCHEMA, BODY, form.term, "freq")
            weight = form.weight * min(1.0, self._view.rarity(forms[0].term) / self._view.rarity(form.term))
            query = narrowed(query, [tagged(terms.language_tag(form.language))] if form.language else [])
            options.append(query if weight == 1 else Query.boost_query(query, weight))
        return options[0] if len(options) == 1 else Query.disjunction_max_query(options)


def _may_be_meant(word: str) -> bool:
    return not word.isascii() or word in whole_words() or is_whole_word(word)


def _in_pairs(text: str) -> Query:
    pairs = paired_words(text)
    if len(pairs) == 1:
        return Query.term_query(SCHEMA, BODY, pairs[0], "freq")
    # A phrase scores the sum of its terms' rarities, and this one stands for a single word.
    return Query.boost_query(Query.phrase_query(SCHEMA, BODY, list(pairs)), 1 / len(pairs))
