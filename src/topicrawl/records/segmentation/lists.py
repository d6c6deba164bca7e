"""Finds a page's lists and ranks them, so that the results come before the menus."""

from collections import defaultdict
from dataclasses import dataclass, replace

from topicrawl.records.segmentation.cutting import Pattern, Span, find_spans, fitted, heads_in, learn_pattern
from topicrawl.records.segmentation.pieces import Pieces
from topicrawl.records.segmentation.scoring import is_content, score_of
from topicrawl.records.segmentation.tree import Node
from topicrawl.text.words import STOP_WORDS, paired_words

_MAX_TRIED = 30
_MAX_HEADS = 24  # Ways to cut one element. It bounds the work on a page whose every piece is different.
_MIN_CHARACTERS = 20
_MIN_FOR_WIDER = 0.6  # Of the best score, for a cut that has all the best one's records and more.


@dataclass(frozen=True, slots=True)
class FoundList:
    pattern: Pattern
    spans: list[Span]
    score: float
    is_content: bool = False


def find_lists(pieces: Pieces, query: str | None = None) -> list[FoundList]:
    """The best first. No two overlap."""
    terms = frozenset(paired_words(query or "")) - STOP_WORDS
    totals: dict[str, float] = defaultdict(float)
    seeds: dict[str, FoundList] = {}
    for parent in (parent for parents in pieces.tree.levels.values() for parent in parents):
        if len(parent.children) > 1 and pieces.characters(parent.first, parent.end) > _MIN_CHARACTERS:
            for found in _lists_in(parent, pieces, terms):
                totals[head := found.pattern.head] += found.score
                if head not in seeds or seeds[head].score < found.score:
                    seeds[head] = found
    tried = [
        _extended(seeds[head], pieces, terms)
        for head in sorted(sorted(totals), key=totals.__getitem__, reverse=True)[:_MAX_TRIED]
    ]
    chosen: list[FoundList] = []
    taken: set[int] = set()
    for found in sorted(tried, key=lambda own: -own.score):
        if taken.isdisjoint(own := {n for span in found.spans for n in range(span.first, span.end)}):
            chosen.append(replace(found, is_content=is_content(found.pattern, found.spans, found.score, pieces, terms)))
            taken |= own
    return sorted(chosen, key=lambda own: not own.is_content)


def _lists_in(parent: Node, pieces: Pieces, terms: frozenset[str]) -> list[FoundList]:
    if len(row := pieces.of(parent)) < 2:
        return []
    heads: dict[tuple[int, ...], str] = {}
    for trait, places in sorted(heads_in(parent, row).items(), key=lambda item: _generality(item[0])):
        if len(places) > 1:
            heads.setdefault(tuple(places), trait)
    commonest = sorted(heads, key=len, reverse=True)[:_MAX_HEADS]
    cuts = [learn_pattern(parent, row, heads[places], list(places)) for places in commonest]
    scored = [FoundList(*cut, score) for cut in cuts if (score := score_of(*cut, pieces, terms))]
    if not scored:
        return []
    scored.sort(key=lambda own: (-own.score, _generality(own.pattern.head)))
    # Records that lack a part make a list less even, but they are in it all the same.
    widest = best = scored[0]
    for other in scored[1:]:
        if other.score >= _MIN_FOR_WIDER * best.score and _is_wider(other.spans, widest.spans):
            widest = other
    return scored[:3] if widest is best else [replace(widest, score=best.score)]


def _is_wider(spans: list[Span], others: list[Span]) -> bool:
    has_all = {span.first for span in spans} > {span.first for span in others}
    is_whole = sum(span.characters for span in spans) > 0.97 * sum(span.characters for span in others)
    return has_all and is_whole and {span.pieces[0].tag for span in spans} == {others[0].pieces[0].tag}


def _generality(trait: str) -> tuple[int, bool, int, str]:
    """Of traits that mark the same pieces, the plainest is the likeliest to hold on other pages."""
    return trait.count("/"), " " in trait, len(trait), trait


def _extended(seed: FoundList, pieces: Pieces, terms: frozenset[str]) -> FoundList:
    if len(pieces.tree.levels[seed.pattern.path]) == 1:
        return seed
    spans = find_spans(seed.pattern, pieces)
    pattern = fitted(seed.pattern, spans)
    return max(seed, FoundList(pattern, spans, score_of(pattern, spans, pieces, terms)), key=lambda own: own.score)
