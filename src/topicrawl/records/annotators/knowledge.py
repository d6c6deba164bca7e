"""The common knowledge annotator: what a column is by the form of its values, and by its part in a record."""

import re
from collections.abc import Iterator
from itertools import pairwise
from statistics import fmean

from topicrawl.pages.facts import kinds
from topicrawl.pages.facts.values import Money, value_of
from topicrawl.records.alignment.columns import Draft
from topicrawl.records.alignment.units import Unit
from topicrawl.records.annotators.gazetteer import kind_of_place
from topicrawl.records.annotators.votes import Setting, Vote
from topicrawl.records.tables import RANK

_OF_KIND, _OF_PLACE, _OF_TITLE, _OF_PERSON, _OF_DESCRIPTION = 0.7, 0.6, 0.7, 0.6, 0.6
_LABELS = {kind: kind for kind in (kinds.DATE, kinds.TIME, kinds.RATING, kinds.SIZE, kinds.PHONE, kinds.EMAIL)}
_LABELS |= {kinds.MONEY: "price", kinds.URL: "url"}
_PROFILE = re.compile(r"(?:^|[/?&_=-])(?:authors?|users?|members?|profiles?|memberlist|people|u)[/=.?]", re.I)
_SECTION = re.compile(r"(?:^|/)(categor(?:y|ies)|tags?|brands?)/", re.I)
_SECTION_LABELS = {"c": "category", "t": "tags", "b": "brand"}
_MIN_DESCRIPTION = 55


def from_knowledge(setting: Setting) -> Iterator[Vote]:
    title = title_of(setting)
    for draft in setting.texts:
        if draft is title:
            yield Vote(draft, "title", _OF_TITLE, "it is the most prominent text that differs between records")
        elif draft.kind == kinds.MONEY and draft.mostly(_is_struck):
            yield Vote(draft, "old_price", _OF_KIND + 0.1, "it is a price that is struck out")
        elif draft.kind == kinds.MONEY and any(_is_above(draft, other) for other in setting.texts):
            yield Vote(draft, "old_price", _OF_KIND + 0.05, "only some records have it, and it is above their price")
        elif draft.kind == kinds.NUMBER and (counted := _what_it_counts(draft)):
            yield Vote(draft, counted, _OF_PERSON, f"it links to each record's {counted}")
        elif draft.kind in _LABELS:
            yield Vote(
                draft,
                _LABELS[draft.kind],
                _OF_KIND,
                f"its values have the form of a {_LABELS[draft.kind]}",
            )
        elif draft.kind == kinds.NUMBER and _counts_up(draft):
            yield Vote(draft, RANK, _OF_KIND, "its values count up")
        elif draft.kind == kinds.NUMBER and all(re.fullmatch(r"(?:1[5-9]|20)\d\d", own) for own in draft.values):
            yield Vote(draft, "year", _OF_PLACE, "its values have the form of years")
        elif all(kinds.kind_of(f"1 {own}") == kinds.DATE for own in draft.values):
            yield Vote(draft, "month", _OF_KIND, "its values are names of months")
        elif draft.kind == kinds.TEXT:
            yield from _of_text(draft)


def _of_text(draft: Draft) -> Iterator[Vote]:
    places = [kind_of_place(value) for value in draft.values]
    if fmean(map(bool, places)) >= 0.6:
        label = max(sorted({*places} - {""}), key=places.count)
        yield Vote(draft, label, _OF_PLACE, "its values are known places, or have the form of addresses")
    elif draft.length < 40 and draft.mostly(_leads_to_person):
        yield Vote(draft, "author", _OF_PERSON, "it links to people's pages")
    elif draft.mostly(lambda unit: _SECTION.search(unit.href)) and (match := _SECTION.search(draft.units[0].href)):
        yield Vote(draft, _SECTION_LABELS[match[1][0].lower()], _OF_PERSON, f"it links to pages under {match[0]}")
    elif draft.length >= _MIN_DESCRIPTION and draft.variety > 0.3:
        yield Vote(draft, "description", _OF_DESCRIPTION, "it is running text")


def title_of(setting: Setting) -> Draft | None:
    pictured = {unit.href for draft in setting.drafts if draft.kind == kinds.IMAGE for unit in draft.units} - {""}

    has_posts = any(draft.length > 100 for draft in setting.texts)

    def prominence(draft: Draft) -> float:
        targets = len({unit.href for unit in draft.units if not unit.href.startswith("#")} - {""}) / len(draft.units)
        marks = 1.5 * draft.mostly(lambda unit: unit.is_heading)
        marks += 1.5 * targets + 0.4 * draft.mostly(lambda unit: "b" in unit.style.split())
        marks += 0.5 * draft.mostly(lambda unit: unit.href in pictured)
        marks += 0.8 * draft.mostly(lambda unit: re.search("title|name", unit.leaf.name, re.I))
        marks -= (5 if has_posts else 1.5) * draft.mostly(_leads_to_person) + 0.7 * draft.mostly(
            lambda unit: unit.label
        )
        size = min(1, draft.length / 20) if draft.length < 130 else -0.8
        return (marks + size + 0.6 / (1 + texts.index(draft))) * draft.share * min(1, 0.3 + draft.variety)

    texts = [draft for draft in setting.texts if draft.kind == kinds.TEXT and not draft.source.suffix]
    best = max(texts, key=prominence, default=None)
    return best if best and prominence(best) > 0.8 else None


def _leads_to_person(unit: Unit) -> bool:
    link = unit.leaf.link
    return link is not None and ("author" in (link.attributes.get("rel") or "") or bool(_PROFILE.search(unit.href)))


def _is_struck(unit: Unit) -> bool:
    styles = (node.attributes.get("style") or "" for node in unit.leaf.lineage()[:3])
    return "s" in unit.style.split() or any("line-through" in style for style in styles)


def _is_above(draft: Draft, price: Draft) -> bool:
    if (
        price.kind != kinds.MONEY
        or not draft.share < 0.95 <= price.share
        or abs(draft.source.cell - price.source.cell) > 2
    ):
        return False
    prices = dict(zip(price.rows, price.values, strict=True))
    pairs = [
        [value_of(text, kinds.MONEY) for text in (own, prices.get(n, ""))]
        for n, own in zip(draft.rows, draft.values, strict=True)
    ]
    return all(isinstance(old, Money) and isinstance(new, Money) and old.amount > new.amount for old, new in pairs)


def _what_it_counts(draft: Draft) -> str:
    ends = {re.split("[/#]", unit.href.rstrip("/"))[-1] for unit in draft.units}
    return end.lower() if len(ends) == 1 and (end := ends.pop()).isalpha() else ""


def _counts_up(draft: Draft) -> bool:
    numbers = [int(own) for value in draft.values if (own := value.strip("#.")).isdecimal()]
    return len(numbers) > 2 and fmean(later == earlier + 1 for earlier, later in pairwise(numbers)) > 0.7
