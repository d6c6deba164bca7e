"""The values that facets count, as the index holds them: a name, a kind and a text."""

import datetime
from decimal import ROUND_FLOOR, Decimal

from topicrawl.pages.facts.values import Value
from topicrawl.search.terms import DATE, LANGUAGE, SITE, TOPIC, amount_of

WORDS, YEAR, BAND = "w", "y", "b"
_LONGEST = 40
_NO_FACETS = frozenset([SITE, LANGUAGE, TOPIC, DATE, "title", "description", "summary", "keywords"])
_YEARS = range(1500, 2100)


def group_values(host: str, language: str | None, topic: str | None, node: str | None, date: str | None) -> list[str]:
    """Those that do not depend on annotations."""
    named = [(SITE, host.removeprefix("www.")), (LANGUAGE, language), (TOPIC, topic), (TOPIC, node)]
    return [f"{name}\t{WORDS}\t{text}" for name, text in named if text] + [f"{DATE}\t{YEAR}\t{date}"[:11]] * bool(date)


def attribute_value(name: str, text: str, typed: Value) -> str | None:
    """A number goes by its band, as 1,370 by 1,300 and 4.7 by 4.5. Facets join such bands into ranges."""
    if name in _NO_FACETS or len(text) > _LONGEST:
        return None
    if isinstance(typed, datetime.date):
        return f"{name}\t{YEAR}\t{typed.year}"
    if (amount := amount_of(typed)) is None or (text.isdigit() and amount in _YEARS and "year" in name):
        return f"{name}\t{WORDS}\t{text}" if any(map(str.isalnum, text)) else None
    exact = Decimal(repr(amount))
    step = Decimal(1 if exact.as_tuple().digits[0] == 1 else 5).scaleb(exact.adjusted() - 1)
    return f"{name}\t{BAND}\t{((exact / step).to_integral_value(ROUND_FLOOR) * step).normalize():f}"


def parts_of(value: str) -> tuple[str, str, str]:
    name, kind, text = value.split("\t", 2)
    return name, kind, text
