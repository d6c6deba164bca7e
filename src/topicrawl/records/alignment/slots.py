"""Aligns the units of records into slots, by content, type, presentation, tag path and neighbours."""

import re
from collections import Counter
from dataclasses import dataclass, field
from functools import lru_cache
from typing import NamedTuple

from topicrawl.pages.facts import kinds
from topicrawl.records.alignment.units import Unit

_EDGE_WORD = re.compile(r"[^\s\d.,:]+|[\d.,:]+")
_MAX_SHAPES = 4
MAX_UNITS = 80  # Of a record. Aligning takes their square.
_MIN_LIKENESS = 0.5
# Set by hand, and checked against the yardstick's errors.
_TAGS, _NAMES, _STYLE, _KIND, _CONTENT = 0.25, 0.2, 0.12, 0.25, 0.18
_NUMERIC = frozenset([kinds.NUMBER, kinds.MONEY, kinds.SIZE, kinds.PERCENT, kinds.RATING])
_TEMPORAL = frozenset([kinds.DATE, kinds.TIME])


class Shape(NamedTuple):
    """All that a unit is aligned by."""

    place: str
    style: str
    kind: str
    label: str
    size: int
    """The number of bits of its length."""
    edges: str
    """Its first and last word, where the list has them often."""


@dataclass(slots=True)
class Slot:
    """A column of units."""

    shapes: list[Shape]
    share: float = 1.0
    separators: list[str] = field(default_factory=list)
    """Marks, or kinds in angle brackets, at which its units are split further."""
    parts: list["Slot"] = field(default_factory=list)


Row = list[Unit | None]


def common_words(records: list[list[Unit]]) -> list[str]:
    counts = Counter(word for units in records for word in {word for unit in units for word in _edges(unit)})
    return sorted(word for word, count in counts.items() if word and count >= max(2, 0.15 * len(records)))


def learn_slots(records: list[list[Unit]], common: frozenset[str]) -> list[Slot]:
    """Each kind of record in turn, the commonest first, is aligned to the slots so far and adds those that it lacks."""
    rows = Counter(tuple(_shape(unit, common) for unit in units[:MAX_UNITS]) for units in records)
    lengths = Counter(len(units) for units in records)
    slots: list[Slot] = []
    tallies: list[Counter[Shape]] = []
    for row, count in sorted(rows.items(), key=lambda item: (-lengths[len(item[0])], -len(item[0]), -item[1])):
        matches = _match(row, slots)
        for n in reversed(range(len(row))):
            if (at := matches[n]) is None:
                if len(slots) >= 2 * MAX_UNITS:
                    continue
                at = next((later for later in matches[n:] if later is not None), len(slots))
                slots.insert(at, Slot([]))
                tallies.insert(at, Counter())
                matches[n:] = [at, *(later if later is None else later + 1 for later in matches[n + 1 :])]
            tallies[at][row[n]] += count
            slots[at].shapes = [shape for shape, _ in tallies[at].most_common(_MAX_SHAPES)]
            slots[at].share = round(tallies[at].total() / len(records), 2)
    return slots


def align(units: list[Unit], slots: list[Slot], common: frozenset[str]) -> Row:
    row: Row = [None] * len(slots)
    for unit, at in zip(units, _match(tuple(_shape(unit, common) for unit in units[:MAX_UNITS]), slots), strict=False):
        if at is not None:
            row[at] = unit
    return row


def _edges(unit: Unit) -> tuple[str, str]:
    if unit.kind != kinds.TEXT or len(unit.text) > 60:
        return "", ""
    found = _EDGE_WORD.findall(unit.text.casefold()) or [""]
    first, last = ("0" if word[:1].isdigit() else word.removesuffix("s") for word in (found[0], found[-1]))
    return first, last


def _shape(unit: Unit, common: frozenset[str]) -> Shape:
    edges = " ".join(word if word in common else "" for word in _edges(unit))
    size = len(unit.text).bit_length() if unit.kind == kinds.TEXT else 0
    return Shape(unit.place, unit.style, unit.kind, unit.label, size, edges)


def _match(shapes: tuple[Shape, ...], slots: list[Slot]) -> list[int | None]:
    """For each unit its slot, so that the order is kept and the sum of likenesses is greatest."""
    best = [[0.0] * (len(slots) + 1)]
    for shape in shapes:
        above, row = best[-1], [0.0]
        for n, slot in enumerate(slots):
            gain = _gain(shape, *slot.shapes)
            row.append(max(row[n], above[n + 1], above[n] + gain + 0.08 * slot.share if gain > 0 else 0))
        best.append(row)
    matches: list[int | None] = [None] * len(shapes)
    unit, slot_number = len(shapes), len(slots)
    while unit and slot_number:
        if best[unit][slot_number] == best[unit][slot_number - 1]:
            slot_number -= 1
        elif best[unit][slot_number] == best[unit - 1][slot_number]:
            unit -= 1
        else:
            unit, slot_number = unit - 1, slot_number - 1
            matches[unit] = slot_number
    return matches


@lru_cache(maxsize=50_000)
def _gain(shape: Shape, *others: Shape) -> float:
    return max(_likeness(shape, other) - 0.02 * n for n, other in enumerate(others)) - _MIN_LIKENESS


def _likeness(one: Shape, other: Shape) -> float:
    if (one.kind == kinds.IMAGE) != (other.kind == kinds.IMAGE) or (
        one.label and other.label and one.label != other.label
    ):
        return 0
    tags, names, is_same_cell = _compare_places(one.place, other.place)
    if is_same_cell is False:
        return 0
    pair = {one.kind, other.kind}
    kind = 1 if len(pair) == 1 else 0.6 if pair <= _NUMERIC or pair <= _TEMPORAL else 0
    styles = set(one.style.split()) ^ set(other.style.split())
    style = -2 if "s" in styles else 1 / (1 + len(styles))  # A struck price is not the price.
    content = (
        max(0, 1 - abs(one.size - other.size) / 4) if one.edges == other.edges == " " else _compare_edges(one, other)
    )
    likeness = _TAGS * tags + _NAMES * names + _STYLE * style + _KIND * kind + _CONTENT * content
    return likeness + (0.3 if one.label and other.label else -0.15 if one.label != other.label else 0)


def _compare_edges(one: Shape, other: Shape) -> float:
    pairs = zip(one.edges.split(" "), other.edges.split(" "), strict=True)
    same = sum(1 if a == b != "" else -0.5 if a and b else 0 for a, b in pairs)
    return 0.5 * same + 0.7 * max(0, 1 - abs(one.size - other.size) / 4)


@lru_cache(maxsize=20_000)
def _compare_places(one: str, other: str) -> tuple[float, float, bool | None]:
    if one == other:
        return 1, 1, None
    steps = [[step.partition(".") for step in place.split("/")[1:]] for place in (one, other)]
    cells = [next((tag for tag, _, _ in own[:3] if tag.startswith("td[")), None) for own in steps]
    tags = [Counter(tag for tag, _, _ in own) for own in steps]
    names = [[name for _, _, name in own if name] for own in steps]
    shared_tags = (tags[0] & tags[1]).total() / (tags[0] | tags[1]).total()
    if not names[0] and not names[1]:
        shared_names = shared_tags
    else:
        shared_names = len({*names[0]} & {*names[1]}) / len({*names[0], *names[1]})
        shared_names = (shared_names + (names[0][-1:] == names[1][-1:])) / 2
    return shared_tags**2, shared_names * 1.5 - 0.6, cells[0] == cells[1] if all(cells) else None
