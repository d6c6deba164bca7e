"""Counts the ways to narrow a search, and picks those that divide its results well and that users ask for."""

import math
from collections import defaultdict
from collections.abc import Mapping
from decimal import Decimal

from topicrawl.search import terms
from topicrawl.search.facet_values import BAND, YEAR, parts_of
from topicrawl.search.fields import GROUPS, VALUES
from topicrawl.search.hits import Facet, FacetValue
from topicrawl.search.matching import Matching
from topicrawl.search.queries import filter_text
from topicrawl.search.view import View, among, any_of

_MAX_FACETS, _MAX_VALUES, _RANGES = 6, 6, 4
_COUNTED = 300
_MIN_WORTH = 0.02


def facets_of(view: View, matching: Matching, also: list[int], workload: Mapping[str, int]) -> tuple[Facet, ...]:
    """Of the matches and the hits numbered in `also`. `workload` is how often each attribute has been asked for."""
    rated = []
    # Records count for attributes, as a filter on one brings them in.
    passes = [([GROUPS], False), ([VALUES], True)] if matching.hides_records else [([GROUPS, VALUES], True)]
    for fields, with_records in passes:
        matches = matching.matches(with_records=with_records)
        found, total = view.counted(any_of([matches, among(also)]) if also else matches, fields, _COUNTED)
        counts: dict[tuple[str, str], dict[str, int]] = defaultdict(dict)
        for value, count in found.items():
            name, kind, text = parts_of(value)
            counts[name, kind][text] = count
        for (name, kind), own in counts.items():
            values = _ranges(name, own) if kind == BAND else _choices(name, kind, own, total)
            demand = 1 + math.log1p(workload.get(name, 0))
            rated.append((_division(values, total, is_asked=name in workload) * demand, Facet(name, values)))
    best: dict[str, Facet] = {}
    for worth, facet in sorted(rated, key=lambda pair: (-pair[0], pair[1].name)):
        if worth >= _MIN_WORTH:
            best.setdefault(facet.name, facet)
    return tuple(best.values())[:_MAX_FACETS]


def _division(values: tuple[FacetValue, ...], total: int, *, is_asked: bool) -> float:
    """The chance that a value sets two results apart. One that only a single result has is a name, not a group."""
    return sum(own.count * (total - own.count) / total**2 for own in values if own.count > 1 or is_asked or total < 5)


def _choices(name: str, kind: str, counts: dict[str, int], total: int) -> tuple[FacetValue, ...]:
    same: dict[str, list[str]] = defaultdict(list)
    for text in counts:
        same[terms.value_tag(name, text)].append(text)
    merged = {texts[0]: count for texts in same.values() if (count := sum(map(counts.__getitem__, texts))) < total}
    chosen = sorted(merged, key=lambda text: (-merged[text], text))[:_MAX_VALUES]
    relation = ":" if kind == YEAR or name in (terms.SITE, terms.LANGUAGE) else "="
    ordered = sorted(chosen, reverse=True) if kind == YEAR else chosen
    return tuple(FacetValue(text, merged[text], filter_text(name, relation, text)) for text in ordered)


def _ranges(name: str, counts: dict[str, int]) -> tuple[FacetValue, ...]:
    """Of about equal size."""
    starts: list[Decimal] = []
    sizes: list[int] = []
    for text in sorted(counts, key=Decimal):
        if not sizes or sizes[-1] + counts[text] / 2 > sum(counts.values()) / _RANGES:
            starts.append(Decimal(text))
            sizes.append(0)
        sizes[-1] += counts[text]
    if len(sizes) < 2:
        return ()
    values = [FacetValue(f"< {starts[1]:,f}", sizes[0], f"{name}<{starts[1]:f}")]
    for low, high, size in zip(starts[1:], starts[2:], sizes[1:], strict=False):
        values.append(FacetValue(f"{low:,f} – {high:,f}", size, f"{name}>={low:f} {name}<{high:f}"))
    return (*values, FacetValue(f"≥ {starts[-1]:,f}", sizes[-1], f"{name}>={starts[-1]:f}"))
