"""Turns a query into queries of the index of pages: what matches, and what counts towards a match's score."""

from collections import defaultdict
from itertools import pairwise

from tantivy import Query

from topicrawl.search import terms
from topicrawl.search.fields import BODY, SCHEMA, TAGS, TITLE, title_term
from topicrawl.search.filters import DATE_RELATIONS, OF_EVERY_PAGE, filter_problem, filter_query, is_known
from topicrawl.search.forms import Form, Forms
from topicrawl.search.queries import Asked, Part, without_stop_words
from topicrawl.search.view import View, all_of, any_of, narrowed, passages_with, tagged
from topicrawl.text.technical import endings_of, hump_parts, technical_words

_PAIR = 0.25  # Of two words that stand together as in the query. Small, as Cranfield's questions gain little.
_MAX_PAIRS = 16
_MIN_RARITY = 1.0  # A pair of words that a third of all pages have says little, and in a large index costs most.


class Matching:
    def __init__(self, view: View, asked: Asked) -> None:
        self._view, self._lookup = view, Forms(view)
        self.required: list[Query] = []
        self.excluded: list[Query] = []
        self.filters: list[str] = []
        """Like the exclusions, as they were typed."""
        self.exclusions: list[str] = []
        self.problems: list[str] = []
        self.unknown: list[str] = []
        """Attributes that were asked for, and that nothing has."""
        self.has_records = False
        """Records are hits only where an attribute is asked for."""
        self.sought: list[Part] = []
        choices: dict[str, list[Query]] = defaultdict(list)
        for part in asked.parts:
            self._take(self._as_option(part, asked) or part, choices)
        self.required += map(any_of, choices.values())
        self.typed = [word for part in self.sought for word in self._words_of(part)]
        self.forms = {word: self._lookup.of(word) for word in without_stop_words(self.typed)}
        """Of each word that counts."""
        wholes = (self._known_ending(whole) for part in self.sought for whole in part.technical)
        self.technical = list(dict.fromkeys(filter(None, wholes)))
        """Those that the index has."""
        every = [*self.forms.values(), *([Form(whole, 1.0)] for whole in self.technical)]
        self._queries = list(map(self._lookup.query_of, {forms[0].term: forms for forms in every if forms}.values()))

    @property
    def has_words(self) -> bool:
        return bool(self.sought)

    @property
    def is_one_name(self) -> bool:
        """Whether it is just a technical word that the index has, and no mere pair of words with a hyphen."""
        return len(self.sought) == 1 and any(whole != "-".join(self.typed) for whole in self.technical)

    @property
    def missing_words(self) -> list[str]:
        return [word for word, forms in self.forms.items() if not forms]

    @property
    def hides_records(self) -> bool:
        return not self.has_records and self._view.pages_with(terms.RECORD, TAGS) > 0

    def matches(self, *, with_records: bool = False) -> Query:
        return self.allowed(any_of(self._queries) if self.has_words else Query.all_query(), with_records=with_records)

    def allowed(self, query: Query, *, with_records: bool = False) -> Query:
        hides = self.hides_records and not with_records
        return narrowed(query, self.required, [*self.excluded, tagged(terms.RECORD)] if hides else self.excluded)

    def score(self) -> Query:
        """BM25 of the words and of their pairs. It matches everything, and is for a few candidates."""
        pairs = [(self.forms.get(one), self.forms.get(other)) for one, other in pairwise(self.typed)]
        stems = [[a[0].term, b[0].term] for a, b in pairs if a and b]
        telling = [own for own in stems if max(map(self._view.rarity, own)) > _MIN_RARITY or self._view.is_small]
        phrases = [Query.phrase_query(SCHEMA, BODY, list(own)) for own in telling[:_MAX_PAIRS]]
        nothing = Query.const_score_query(Query.all_query(), 0.0)
        return any_of([nothing, *self._queries, *(Query.boost_query(own, _PAIR) for own in phrases)])

    def all_words(self) -> Query | None:
        """None where it would set no page apart, as with `title`."""
        return all_of(self._queries) if len(self._queries) > 1 else None

    def title(self) -> Query | None:
        term = title_term(self.typed)
        return Query.term_query(SCHEMA, TITLE, term, "basic") if self._view.pages_with(term, TITLE) else None

    def _take(self, part: Part, choices: dict[str, list[Query]]) -> None:
        if part.name and (problem := filter_problem(self._view, part)):
            self.problems.append(problem)
            return
        query = filter_query(self._view, part) if part.name else None
        if part.is_excluded:
            self.excluded.append(query or self._exactly(part))
            self.exclusions.append(part.typed)
        elif query is None:
            self.sought.append(part)
            self.required += [self._exactly(part)] if part.is_required else []
        else:
            # site:a site:b means either, and price>1 price<9 both.
            is_choice = part.relation in ":=" and part.name not in DATE_RELATIONS
            (choices[part.name] if is_choice else self.required).append(query)
            self.filters.append(part.typed)
            self.has_records |= part.name not in OF_EVERY_PAGE
            self.unknown += [] if is_known(self._view, part.name) else [part.name]

    def _as_option(self, part: Part, asked: Asked) -> Part | None:
        """In `find -name`, if a passage has just that option and another word of the query."""
        if not part.is_excluded or (part.name and is_known(self._view, part.name)):
            return None
        option = next(iter(technical_words(part.typed)), "")
        if not (option.startswith("-") and part.typed.lower().startswith(option)):
            return None
        others = [word for other in asked.parts if not (other.is_excluded or other.name) for word in other.words]
        company = [any_of(passages_with(terms.term_of(word)) for word in without_stop_words(others))] if others else []
        if not self._view.best_passages(all_of([passages_with(option), *company]), 1):
            return None
        return Part(part.typed, part.words, (option,), is_required=False, is_excluded=False)

    def _exactly(self, part: Part) -> Query:
        """A technical word is sought whole, unless it only has hyphens, for which others write spaces."""
        bare = part.typed.removeprefix("-" if part.is_excluded else "+").strip('"“”„')
        whole = next((whole for whole in part.technical if whole.lower() == bare.lower()), None)
        if not part.words or (whole and whole != "-".join(part.words) and self._view.pages_with(whole)):
            return Query.term_query(SCHEMA, BODY, whole or part.technical[0], "freq")
        return self._lookup.phrase(part.words)

    def _words_of(self, part: Part) -> list[str]:
        """A name in camelCase that no page has is sought by its parts."""
        humps = hump_parts(part.typed)
        return humps if humps and len(part.words) == 1 and not self._lookup.of(part.words[0]) else list(part.words)

    def _known_ending(self, whole: str) -> str | None:
        """A page may know pathlib.Path.glob only as Path.glob."""
        return next((name for name in [whole, *endings_of(whole)[:-1]] if self._view.pages_with(name)), None)
