"""Turns a filter such as site:example.org or price<500 into a query of the index."""

import calendar
import datetime
import math
import re
from contextlib import suppress

from tantivy import FieldType, Query

from topicrawl.errors import InputError
from topicrawl.pages.facts import kinds
from topicrawl.pages.facts.values import value_of
from topicrawl.search import terms
from topicrawl.search.fields import NUMBERS, SCHEMA, TAGS
from topicrawl.search.queries import Part
from topicrawl.search.view import View, all_of, any_of, tagged
from topicrawl.text.languages import code_of
from topicrawl.urls.parsing import parse_typed

_PERIOD = re.compile(r"(\d{4})(?:-(\d\d?)(?:-(\d\d?))?)?")
DATE_RELATIONS = {"after": ">=", "before": "<"}
"""As on the web's search engines, after:2024 starts with that year's first day."""
OF_EVERY_PAGE = frozenset([terms.SITE, terms.LANGUAGE, terms.TOPIC, terms.DATE, *DATE_RELATIONS])
_Span = tuple[float, float]


def filter_query(view: View, part: Part) -> Query | None:
    """None if it only looks like a filter, as error:timeout does where no page has an attribute error."""
    name, relation, value = part.name, part.relation, part.value
    if name in DATE_RELATIONS and relation == ":":
        name, relation = terms.DATE, DATE_RELATIONS[name]
    if relation not in ":=" or name == terms.DATE:
        return _comparison(name, relation, value)
    if name == terms.SITE:
        with suppress(InputError):
            value = parse_typed(value.lstrip("*.")).partition("://")[2].partition("?")[0]
        return tagged(terms.site_tag(value))
    if name == terms.LANGUAGE:
        return tagged(terms.language_tag(code_of(value) or ""))
    if not is_known(view, name):
        return None
    if value == "*":
        return tagged(terms.name_tag(name))
    as_text = [terms.value_tag(name, value)] if relation == "=" else terms.word_tags(name, value)
    as_amount = _comparison(name, "=", value)
    return any_of([all_of(map(tagged, as_text)), *[as_amount] * bool(as_amount)])  # type: ignore[list-item]


def filter_problem(view: View, part: Part) -> str | None:
    """A message, if it names a filter that there is, with a value that cannot be read."""
    if part.name == terms.LANGUAGE and part.relation in ":=" and not code_of(part.value):
        remedy = "Give a language's code or name, as in lang:hi"
    elif not is_known(view, part.name) or filter_query(view, part) is not None:
        return None
    elif part.name in (terms.DATE, *DATE_RELATIONS):
        remedy = f"Give a year, a month or a day, as in {part.name}:2024-07"
    else:
        remedy = f"Compare with a number or a date, as in {part.name}<500"
    return f"{part.typed} cannot be read, and was left out. {remedy}."


def is_known(view: View, name: str) -> bool:
    return name in OF_EVERY_PAGE or view.pages_with(terms.name_tag(name), TAGS) > 0


def _comparison(name: str, relation: str, value: str) -> Query | None:
    """A value such as 2024 may be meant as a number or as a year, so both are tried."""
    options = []
    for is_date, read in (False, _amounts), (True, _days):
        first, dots, last = value.partition("..")
        start, end = read(first), read(last if dots else first)
        if start and end and (is_date or name != terms.DATE):
            low, high, least, most = (
                terms.number_code(name, own, is_date=is_date) for own in (start[0], end[1], -math.inf, math.inf)
            )
            spans = {"<": (least, low - 1), "<=": (least, high), ">": (high + 1, most), ">=": (low, most)}
            options.append(Query.range_query(SCHEMA, NUMBERS, FieldType.Unsigned, *spans.get(relation, (low, high))))
    return any_of(options) if options else None


def _amounts(text: str) -> _Span | None:
    kind = kinds.kind_of(text)
    is_amount = kind in (kinds.NUMBER, kinds.MONEY, kinds.PERCENT)
    amount = terms.amount_of(value_of(text, kind)) if is_amount else None
    return None if amount is None else (amount, amount)


def _days(text: str) -> _Span | None:
    """The first and the last of a year, a month or a day."""
    if not (match := _PERIOD.fullmatch(text)):
        day = value_of(text, kinds.DATE) if kinds.kind_of(text) == kinds.DATE else None
        return (day.toordinal(), day.toordinal()) if isinstance(day, datetime.date) else None
    year, first_month, last_month = int(match[1]), int(match[2] or 1), int(match[2] or 12)
    try:
        last = datetime.date(year, last_month, int(match[3] or calendar.monthrange(year, last_month)[1]))
        return datetime.date(year, first_month, int(match[3] or 1)).toordinal(), last.toordinal()
    except ValueError:
        return None
