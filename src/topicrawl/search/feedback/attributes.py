"""Suggests attributes for a page by their content value and their querying value (Ruiz, Hristidis and Ipeirotis)."""

import math
from collections import defaultdict
from collections.abc import Mapping
from dataclasses import dataclass

from tantivy import Query

from topicrawl.pages.facts import kinds
from topicrawl.search import terms
from topicrawl.search.fields import BODY, SCHEMA
from topicrawl.search.filters import OF_EVERY_PAGE
from topicrawl.search.view import View
from topicrawl.store.stored_pages import StoredPage
from topicrawl.text.words import paired_words

_NAMED = 3.0  # In log odds, by judgement: the page has the attribute's name, or a value that it has elsewhere.
_UNSEEN_PRIOR = 0.05
_MIN_CHANCE = 0.3
_MAX_VALUES = 200
_KIND_OF = {"price": kinds.MONEY, "phone": kinds.PHONE, "email": kinds.EMAIL, "rating": kinds.RATING}
_NEVER = OF_EVERY_PAGE | {"title", "description"}


@dataclass(frozen=True, slots=True)
class AttributeSuggestion:
    name: str
    text: str | None
    """A value that the page seems to give."""
    chance: float
    """That the page has such an attribute, going by its words."""
    asked: int
    """How many searches have filtered by it."""


def suggest_attributes(
    view: View, page: StoredPage, workload: Mapping[str, int], count: int
) -> list[AttributeSuggestion]:
    """Those that it lacks, by the product of that chance and their smoothed share of the workload."""
    having, total = view.tags(terms.name_tag("")), view.searcher.num_docs
    lacking = (having.keys() | workload.keys()) - {own.name for own in page.annotations} - _NEVER
    odds = _content_odds(view, page, having)
    text = f"_{'_'.join(paired_words(f'{page.title} {page.text}'))}_"
    found = []
    for name in sorted(lacking, key=lambda own: (-workload.get(own, 0), -odds.get(own, 0), own))[:50]:
        prior = (having[name] + 0.5) / (total + 1) if name in having else _UNSEEN_PRIOR
        value = _value_in(view, page, name, text)
        evidence = odds.get(name, 0) + _NAMED * ((f"_{name}_" in text) + bool(value))
        chance = 1 / (1 + (1 - prior) / prior * math.exp(-evidence))
        if chance >= _MIN_CHANCE and evidence > 0:
            found.append(AttributeSuggestion(name, value, round(chance, 3), workload.get(name, 0)))
    return sorted(found, key=lambda own: -own.chance * (own.asked + 1))[:count]


def _content_odds(view: View, page: StoredPage, having: dict[str, int]) -> dict[str, float]:
    """Naive Bayes over the page's keywords. They go together, so their sum is damped."""
    keys = {terms.term_of(word, page.language) for keyword in page.keywords for word in keyword.split()}
    total, odds = view.searcher.num_docs, defaultdict[str, float](float)
    for key in keys:
        if (others := view.pages_with(key) - 1) < 1:
            continue
        both = view.tags(terms.name_tag(""), Query.term_query(SCHEMA, BODY, key, "basic"))
        usual = others / (total + 1)
        for name, count in having.items():
            with_it = (both.get(name, 0) + usual) / (count + 1)
            without = (max(0, others - both.get(name, 0)) + usual) / (max(0, total - count - 1) + 1)
            odds[name] += math.log(with_it / without) / math.sqrt(len(keys))
    return dict(odds)


def _value_in(view: View, page: StoredPage, name: str, text: str) -> str | None:
    if name in _KIND_OF:
        lines = ((line, kinds.things_in(line, (_KIND_OF[name],))) for line in page.text.splitlines())
        return next((line[start:end] for line, things in lines for start, end, _ in things), None)
    known = view.tags(terms.value_tag(name, ""), most=_MAX_VALUES)
    value = max(
        (own for own in known if len(own) > 3 and not own[0].isdigit() and f"_{own}_" in text), key=len, default=""
    )
    at = page.text.lower().find(spaced := value.replace("_", " "))
    return (page.text[at : at + len(spaced)] if at >= 0 else spaced) or None
