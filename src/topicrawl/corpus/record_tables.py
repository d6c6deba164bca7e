"""Filters and sorts records, as a table on a screen does."""

import re
import unicodedata
from collections.abc import Callable, Sequence

from topicrawl.errors import InputError
from topicrawl.pages.facts import kinds
from topicrawl.pages.facts.values import TYPED, value_of
from topicrawl.records.tables import Column, Record
from topicrawl.search.terms import amount_of

_CONDITION = re.compile(r"([^:<>]+)(:|>=|<=)(.*)", re.DOTALL)
_ACCENTS = re.compile("[\u0300-\u036f\u093c]")  # With the nukta. The vowel signs of Indic scripts are no accents.
_MAX_CHARACTERS = 200


def selected(
    records: Sequence[Record], columns: dict[str, Column], having: str, where: Sequence[str], sort: str
) -> list[Record]:
    """`columns` are by every name that they answer to. `having` is a phrase, to be found in any one cell."""
    tests = [_test_for(condition, columns) for condition in where]
    if phrase := _folded(having[:_MAX_CHARACTERS]):
        shown = {column.name for column in columns.values() if column.type not in ("link", "image")}
        tests.append(lambda record: any(phrase in _folded(record.fields[name]) for name in shown))
    found = [record for record in records if all(test(record) for test in tests)]
    column = columns.get(sort.removeprefix("-"))
    return _sorted(found, column, is_descending=sort.startswith("-")) if column else found


def parts_of(condition: str) -> tuple[str, str, str]:
    """Its column, its relation and its value."""
    if not (match := _CONDITION.fullmatch(condition[: 2 * _MAX_CHARACTERS])):
        raise InputError(
            f"{condition[:80]} is no filter. Write a column and a phrase, as in status:sold, or price<=500."
        )
    return match[1].strip(), match[2], match[3].strip()


def _test_for(condition: str, columns: dict[str, Column]) -> Callable[[Record], bool]:
    name, relation, text = parts_of(condition)
    if (column := columns.get(name)) is None:
        raise InputError(f"The list has no column {name}. Take that filter away.")
    if relation == ":":
        phrase = _folded(text)
        return lambda record: phrase in _folded(record.fields[column.name])
    kind = kinds.DATE if column.type == kinds.DATE else "number"
    if kind == kinds.DATE and re.fullmatch(r"\d{4}", text):
        text += "-01-01" if relation == ">=" else "-12-31"
    if (bound := amount_of(value_of(text, kind, month_first=column.month_first))) is None:
        raise InputError(f"{text} is no number or date. Give one like 500 or 2024-07-01.")

    def is_within(record: Record) -> bool:
        amount = _amount(record, column, kind)
        return amount is not None and (amount >= bound if relation == ">=" else amount <= bound)

    return is_within


def _sorted(records: list[Record], column: Column, *, is_descending: bool) -> list[Record]:
    """Either way, amounts come first, then texts, and then the empty cells."""
    groups: tuple[list[tuple[float, str, Record]], ...] = [], [], []
    for record in records:
        amount, text = _amount(record, column, column.type), _folded(record.fields[column.name])
        groups[0 if amount is not None else 1 if text else 2].append((amount or 0.0, text, record))
    return [row[2] for rows in groups for row in sorted(rows, key=lambda row: row[:2], reverse=is_descending)]


def _amount(record: Record, column: Column, otherwise: str) -> float | None:
    kind = column.type if column.type in TYPED else otherwise
    return amount_of(value_of(record.fields[column.name], kind, month_first=column.month_first))


def _folded(text: str) -> str:
    bare = text if text.isascii() else _ACCENTS.sub("", unicodedata.normalize("NFKD", text))
    return " ".join(bare.casefold().split())
