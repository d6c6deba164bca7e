"""Splits a record into data units, by the grammar of its list."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from functools import cached_property

from topicrawl.pages.facts import kinds
from topicrawl.records.alignment.places import Places
from topicrawl.records.segmentation.cutting import Span
from topicrawl.records.segmentation.tree import IMAGE, NOTE, TEXT, Node, text_of

HIGHLIGHT = re.compile(
    r"highl|hil[ai]|(?<![a-z])(?:hl|hit|match|term|query)(?![a-z])|search-?(?:match|word|term)", re.I
)
_EMPHASIS = re.compile(r"\b(?:b|i|u|tt|mark|color)\b")
_HAS_CONTENT = re.compile(r"[^\W_]|[★✓✔✗✘]")
_IN_HEADING = re.compile(r"/h[1-6](?![^./])")
_EDGES = " ,;|·•»›–—\u200b\u200e\u200f"
_BRACKETS = {"(": ")", "[": "]"}
_SOURCES = ("data-src", "data-original", "data-lazy-src", "src", "data-srcset", "srcset")


@dataclass(slots=True)
class Unit:
    """One value of a record, or one image."""

    text: str
    place: str
    style: str
    leaf: Node
    """Its first, or the first that is not highlighted."""
    kind: str = kinds.TEXT
    label: str = ""
    """The words before it that name it."""
    is_label_apart: bool = False
    """Whether those are a unit of their own, rather than a part of its text node."""
    is_whole: bool = False

    @property
    def is_heading(self) -> bool:
        return bool(_IN_HEADING.search(self.place))

    @property
    def href(self) -> str:
        return ((self.leaf.link and self.leaf.link.attributes["href"]) or "").strip()


@dataclass(frozen=True)
class Grammar:
    """What a list's records show about their units. A look is a place with a style."""

    wholes: list[str] = field(default_factory=list)
    """The places whose content is one unit, however it is marked up inside."""
    blends: dict[str, bool] = field(default_factory=dict)
    """For a look, whether it only stresses words of the text around it."""
    labels: list[str] = field(default_factory=list)
    repeats: list[str] = field(default_factory=list)
    """The looks whose neighbouring units are one, as tags are."""

    @cached_property
    def label_pattern(self) -> re.Pattern[str] | None:
        marked = sorted((label for label in self.labels if label.endswith(":")), key=len, reverse=True)
        return re.compile(rf"(?<!\w)({'|'.join(map(re.escape, marked))})(?!//)") if marked else None


class Splitter:
    """For the records of one page."""

    def __init__(self, leaves: list[Node]) -> None:
        self.leaves, self.places = leaves, Places()

    def look(self, leaf: Node, span: Span) -> str:
        return f"{self.places.of(leaf.parent, span.parent)}|{leaf.style}"

    def units(self, span: Span, grammar: Grammar) -> list[Unit]:
        units: list[Unit] = []
        for unit in _labelled(self.runs(span, grammar), grammar):
            last = units[-1] if units else None
            if unit.kind == kinds.IMAGE and any(
                own.kind == unit.kind and own.place == unit.place for own in units[-8:]
            ):
                continue  # Of a gallery, the first picture is enough.
            if last and is_repeat(last, unit) and f"{unit.place}|{unit.style}" in grammar.repeats:
                last.text += f"{', ' if unit.leaf.link else ' '}{unit.text}"
                last.is_whole = True
            else:
                units.append(unit)
        return units

    def runs(self, span: Span, grammar: Grammar) -> list[Unit]:
        """The stretches of text that belong together, with labels and punctuation still in them."""
        runs: list[tuple[Unit, list[Node]]] = []
        host: Node | None
        images, last_host, last_blends = [], None, False
        for leaf in self.leaves[span.first : span.end]:
            place = self.places.of(leaf.parent, span.parent)
            if whole := next((own for own in grammar.wholes if f"{place}/".startswith(f"{own}/")), None):
                host = leaf.lineage(span.parent)[-whole.count("/")]
                if host is last_host and runs[-1][0].is_whole:
                    runs[-1][1].append(leaf)
                elif leaf.tag == TEXT:
                    plain = replace(leaf, parent=host, link=host.link)
                    runs.append((Unit("", whole, "", plain, is_whole=True), [leaf]))
                    last_host = host
            elif leaf.tag != TEXT:
                images += [(leaf.first, unit) for unit in _unseen(leaf, place)]
            else:
                host, blends = _host(leaf, grammar.blends.get(f"{place}|{leaf.style}"))
                unit = Unit("", self.places.of(host, span.parent), leaf.style, leaf)
                last = runs[-1][1][-1] if runs and not runs[-1][0].is_whole else None
                if (
                    last
                    and last.line == leaf.line
                    and host is last_host
                    and _may_blend(last, last_blends, leaf, blends)
                ):
                    plainer = min(runs[-1][0], unit, key=lambda own: (own.leaf.parent is not host, len(own.style)))
                    runs[-1] = plainer, runs[-1][1]
                    runs[-1][1].append(leaf)
                else:
                    runs.append((unit, [leaf]))
                last_host, last_blends = host, blends
        for unit, leaves in runs:
            unit.text = text_of(leaves)
        placed = [(unit.leaf.first, unit) for unit in _with_whole_prices([unit for unit, _ in runs])]
        return [unit for _, unit in sorted(placed + images, key=lambda pair: pair[0])]


def is_repeat(last: Unit, unit: Unit) -> bool:
    is_alike = last.place == unit.place and last.style == unit.style and last.kind == unit.kind == kinds.TEXT
    return is_alike and not unit.label


def is_emphasised(leaf: Node) -> bool:
    return bool(_EMPHASIS.search(leaf.style))


def trimmed(text: str) -> str:
    """Without the separators and brackets that only set it off from its neighbours."""
    text = text.strip(_EDGES).removeprefix("- ").removeprefix(": ").removesuffix(" -").removesuffix(" /")
    for opening, closing in _BRACKETS.items():
        if text.startswith(opening) and text.find(closing) in (-1, len(text) - 1):
            text = text[1:].removesuffix(closing)
        text = text.removesuffix(opening).removeprefix(closing)
        if text.endswith(closing) and opening not in text:
            text = text[:-1]
    text = text.strip(_EDGES).removeprefix("- ")
    return text if _HAS_CONTENT.search(text) else ""


def _host(leaf: Node, is_known_to_blend: bool | None) -> tuple[Node | None, bool]:
    """The element whose text a leaf is part of, and whether the leaf only stresses some of that."""
    parent = leaf.parent
    is_inline = parent is not None and not parent.is_block
    if parent and is_inline and (is_known_to_blend or HIGHLIGHT.search(parent.attributes.get("class") or "")):
        return (parent, True) if is_emphasised(leaf) and parent.end - parent.first > 1 else (parent.parent, True)
    return parent, is_emphasised(leaf) if is_known_to_blend is None else is_known_to_blend


def _may_blend(last: Node, last_blends: bool, leaf: Node, blends: bool) -> bool:
    if last_blends != blends:
        plain, stressed = (leaf, last) if last_blends else (last, leaf)
        return (
            set(plain.style.split()) <= set(stressed.style.split())
            or not is_emphasised(plain)
            or "color" in stressed.style
        )
    return blends or (not leaf.is_spaced and last.parent is leaf.parent and len(leaf.text) < 3)


def _unseen(leaf: Node, place: str) -> Iterator[Unit]:
    said = leaf.text or leaf.attributes.get("title") or ""
    if (kind := kinds.kind_of(said)) == kinds.RATING or (
        leaf.tag == NOTE and leaf.parent and "itemprop" in leaf.parent.attributes
    ):
        yield Unit(said, place, "", leaf, kind)
    elif leaf.tag == IMAGE:
        sources = (words[0].rstrip(",") for name in _SOURCES if (words := (leaf.attributes.get(name) or "").split()))
        yield Unit(next((own for own in sources if not own.startswith("data:")), ""), place, "", leaf, kinds.IMAGE)


def _with_whole_prices(units: list[Unit]) -> list[Unit]:
    """Shops set the sign, the whole part and the cents of a price in elements of their own."""
    joined: list[Unit] = []
    for unit in units:
        if joined and len(unit.text) < 12 and (last := joined[-1]).leaf.line == unit.leaf.line and len(last.text) < 20:
            is_cents = unit.text.isdigit() and len(unit.text) == 2 and last.text[-1].isdigit()
            text = last.text + ("." if is_cents else " " * unit.leaf.is_spaced) + unit.text
            is_fragment = last.text.lower() in kinds.CURRENCIES
            is_fragment |= unit.text.lower() in kinds.CURRENCIES and kinds.kind_of(last.text) == kinds.NUMBER
            is_fragment |= not unit.leaf.is_spaced and (unit.text[0] in ".," or last.text[-1] in ".,")
            is_fragment |= is_cents and not unit.leaf.is_spaced and not re.search(r"[.,]\d\d$", last.text)
            is_sum = kinds.kind_of(text.rstrip(".")) == kinds.MONEY
            if is_fragment and (is_sum or (unit.text[0] in ".," and kinds.kind_of(text) == kinds.NUMBER)):
                last.text = text
                continue
        joined.append(unit)
    return joined


def _labelled(runs: list[Unit], grammar: Grammar) -> Iterator[Unit]:
    label, pattern = "", grammar.label_pattern
    for run in runs:
        if run.leaf.tag != TEXT:
            yield run
            continue
        if trimmed(run.text) in grammar.labels:
            label = trimmed(run.text)
            continue
        is_open = pattern and ":" in run.text and not run.is_whole and (not run.leaf.link or run.leaf.link.is_block)
        for n, piece in enumerate(pattern.split(run.text) if pattern and is_open else [run.text]):
            if n % 2:
                label = piece
            elif text := trimmed(piece):
                yield Unit(text, run.place, run.style, run.leaf, kinds.kind_of(text), label, n == 0, run.is_whole)
                label = ""
