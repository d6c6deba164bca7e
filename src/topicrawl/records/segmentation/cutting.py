"""Cuts rows of pieces into records: each starts at a piece with a certain trait, and looks like the others."""

import math
from collections import Counter
from dataclasses import dataclass, field, replace
from itertools import chain, pairwise, repeat
from statistics import median

from topicrawl.records.segmentation.pieces import Piece, Pieces
from topicrawl.records.segmentation.tree import Node

AFTER_GAP = " after a gap of "
_COMMON = 0.4  # The share of records that makes a trait, or having several pieces, the list's habit.
_MIN_LIKENESS = 0.62  # Times the median. The first and last are more often headers and pagers, so they need more.
_MIN_EDGE_LIKENESS = 0.75
_NEARLY_ALL, _MIN_CORE_TRAITS = 0.8, 6


@dataclass(slots=True, eq=False)
class Span:
    """The pieces of one record."""

    parent: Node
    pieces: list[Piece]
    traits: frozenset[str] = field(init=False)
    characters: int = field(init=False)

    def __post_init__(self) -> None:
        self.traits, self.characters = self.pieces[0].traits, self.pieces[0].characters
        for piece in self.pieces[1:]:
            self.characters += piece.characters
        if len(self.pieces) > 1:
            self.traits = self.traits.union(*[piece.traits for piece in self.pieces[1:]])

    @property
    def first(self) -> int:
        return self.pieces[0].first

    @property
    def end(self) -> int:
        return self.pieces[-1].end


@dataclass(frozen=True, slots=True)
class Pattern:
    """What the records of a list have in common. Traits start with `path`."""

    path: str
    """Of the elements that hold records."""
    around: list[str]
    """The class names and ids of those elements and the ones around them."""
    head: str
    """The trait of a record's first piece."""
    followers: list[str]
    """The traits that its further pieces often have."""
    length: int
    """The most pieces that a record commonly has."""
    widest_gap: int
    shares: dict[str, float]
    """For each trait, the share of records that have it."""
    usual_likeness: float
    characters: float

    def likeness(self, span: Span) -> float:
        return _cosine(span, self.shares, math.hypot(*self.shares.values()))

    def moved_to(self, path: str) -> "Pattern":
        def moved(trait: str) -> str:
            return path + trait[len(self.path) :]

        shares = {moved(trait): share for trait, share in self.shares.items()}
        return replace(self, path=path, head=moved(self.head), followers=[*map(moved, self.followers)], shares=shares)


def heads_in(parent: Node, pieces: list[Piece]) -> dict[str, list[int]]:
    """For each trait, the places of the pieces that have it."""
    places: dict[str, list[int]] = {}
    for n, piece in enumerate(pieces):
        for trait in piece.traits:
            places.setdefault(trait, []).append(n)
        for width in range(1, 4 if n == 0 else piece.gap + 1):
            places.setdefault(f"{parent.path}/{piece.tag}{AFTER_GAP}{width}", []).append(n)
    return places


def learn_pattern(parent: Node, pieces: list[Piece], head: str, places: list[int]) -> tuple[Pattern, list[Span]]:
    runs = [pieces[start:end] for start, end in pairwise(places)]
    counts = Counter(trait for run in runs for trait in set(chain.from_iterable(p.traits for p in run[1:])))
    followers = sorted(trait for trait, count in counts.items() if count >= _COMMON * len(runs))
    usual = (3 * len(runs)) // 4 if len(runs) > 3 else (len(runs) - 1) // 2 + (len(runs) == 2)
    length = sorted(map(len, runs))[usual] if followers else 1
    widest = sorted(max((piece.gap for piece in run[1:]), default=0) for run in runs)[usual]
    draft = Pattern(parent.path, names_around(parent), head, followers, length, widest, {}, 0, 0)
    spans = _cut(draft, parent, pieces, places)
    spans = _alike(fitted(draft, spans), spans)
    return fitted(draft, spans), spans


def fitted(pattern: Pattern, spans: list[Span]) -> Pattern:
    counts = Counter(chain.from_iterable(span.traits for span in spans))
    shares = {trait: count / len(spans) for trait, count in counts.items() if count > 1}
    norm = math.hypot(*shares.values())
    usual = median([_cosine(span, shares, norm) for span in spans] or [0])
    return replace(
        pattern, shares=shares, usual_likeness=usual, characters=median([s.characters for s in spans] or [0])
    )


def find_spans(pattern: Pattern, pieces: Pieces) -> list[Span]:
    """The records in all elements at the pattern's path, as in the rows of a grid or the sections of a directory."""
    groups = []
    for parent in pieces.tree.levels.get(pattern.path, ()):
        row = pieces.of(parent)
        places = heads_in(parent, row).get(pattern.head, [])
        if spans := _alike(pattern, _cut(pattern, parent, row, places)):
            groups.append((_kinship(pattern, parent, spans), spans))
    best = max((kinship for kinship, _ in groups), default=0)
    return [span for kinship, spans in groups if kinship >= max(0.4, 0.75 * best) for span in spans]


def names_around(parent: Node) -> list[str]:
    lineage = parent.lineage()
    names = {name for node in lineage for name in node.classes()}
    names |= {f"#{own}" for node in lineage if (own := node.attributes.get("id")) and not any(map(str.isdigit, own))}
    return sorted(names)


def _kinship(pattern: Pattern, parent: Node, spans: list[Span]) -> float:
    own, known = set(names_around(parent)), set(pattern.around)
    placed = (len(own & known) + 1) / (len(own | known) + 1)
    likeness = min(1.0, median(map(pattern.likeness, spans)) / (pattern.usual_likeness or 1))
    size = (median(span.characters for span in spans) + 1) / (pattern.characters + 1)
    return float(likeness * placed**0.7 * min(1.0, 2 * size, 6 / size))


def _cut(pattern: Pattern, parent: Node, pieces: list[Piece], places: list[int]) -> list[Span]:
    spans, followers = [], set(pattern.followers)
    for start, end in pairwise([*places, len(pieces)]):
        run = pieces[start:end]
        if len(run) > 1 and (end == len(pieces) or not followers or len(run) > pattern.length):
            most = pattern.length if end == len(pieces) or not followers else 4 * pattern.length
            run = run[: next((n for n in range(1, len(run)) if not _follows(pattern, followers, run, n, most)), None)]
        if any(piece.characters for piece in run):
            spans.append(Span(parent, run))
    return spans


def _follows(pattern: Pattern, followers: set[str], run: list[Piece], n: int, most: int) -> bool:
    piece = run[n]
    if piece.tag == "dd" and run[0].tag == "dt":
        return True
    if piece.tag == run[0].tag == "line" and piece.gap < min(run[0].gap, 2):
        return True
    is_usual = f"{pattern.path}/{piece.tag}" in followers and len(piece.traits & followers) > 1
    return n < most and is_usual and piece.gap <= max(pattern.widest_gap, 1)


def _alike(pattern: Pattern, spans: list[Span]) -> list[Span]:
    """A span passes by being like the usual record, or by having all that nearly every record has."""
    norm = math.hypot(*pattern.shares.values())
    core = {trait for trait, share in pattern.shares.items() if share >= _NEARLY_ALL}
    scored = [
        (
            1
            if len(core) >= _MIN_CORE_TRAITS and core <= span.traits
            else _cosine(span, pattern.shares, norm) / (pattern.usual_likeness or 1),
            span,
        )
        for span in spans
    ]
    scored = [(likeness, span) for likeness, span in scored if likeness >= _MIN_LIKENESS]
    usual = min(1.0, median([likeness for likeness, _ in scored] or [1]))  # Less when the site has changed a little.
    for edge in 0, -1:
        if scored and scored[edge][0] < _MIN_EDGE_LIKENESS * usual:
            del scored[edge]
    return [span for _, span in scored]


def _cosine(span: Span, shares: dict[str, float], norm: float) -> float:
    return sum(map(shares.get, span.traits, repeat(0.0))) / ((math.sqrt(len(span.traits)) * norm) or 1)
