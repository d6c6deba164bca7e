"""Lists, definitions, quotations and notes: the boxes that put a prefix on each line of Markdown."""

import re
from dataclasses import dataclass

from topicrawl.pages.layout import Block, Box, Layout
from topicrawl.pages.notes import kind_of_note

_MAX_NESTING = 12  # Deeper ones are written at this depth, so that the Markdown grows no faster than the page.
_CONTAINING = frozenset(["li", "dt", "dd", "blockquote"])
_LETTERED = re.compile(r"(lower|upper)-?(alpha|latin|roman)")
_ROMAN = list(zip([100, 90, 50, 40, 10, 9, 5, 4, 1], "c xc l xl x ix v iv i".split(), strict=True))


@dataclass(slots=True, eq=False)
class Container:
    marker: str
    """Opens its first line."""
    indent: str
    """Opens the others."""
    is_begun: bool = False

    @property
    def is_item(self) -> bool:
        return self.indent.isspace()


class Containers:
    """Takes a page's blocks in order."""

    def __init__(self, layout: Layout) -> None:
        self._layout = layout
        self.numbers = item_numbers(layout)
        self._around: dict[Box, tuple[Container, ...]] = {}
        self._terms: dict[Box | None, Container] = {}  # The latest in each definition list.
        self._notes: set[Container] = set()
        self._previous: tuple[Container, ...] | None = None
        self._began_item = False

    def place(self, box: Box, body: str) -> str:
        """The Markdown of what stands in a box, with its prefixes, and the line breaks that set it apart."""
        around, previous = self.around(box), self._previous
        if not around:
            self._previous, self._began_item = around, False
            return f"\n\n{body}"
        first = begun = rest = ""
        new = []
        for container in around:
            if container.is_begun:
                first = begun = rest = rest + container.indent
            else:
                first += container.marker.replace("\n", f"\n{rest}")
                rest += container.indent
                container.is_begun = True
                new.append(container)
        begins_item = bool(new) and new[0].is_item
        # Only a bullet or a list's first number can begin a list right under a line of text.
        is_sibling = previous is not None and len(previous) > len(around) - len(new)
        is_tight = begins_item and self._began_item and (is_sibling or new[0].marker[:2] in ("- ", "1."))
        self._previous, self._began_item = around, bool(new) and new[-1].is_item
        if new and "(" in new[-1].marker and body.startswith(("```", "|", "#")):  # These must open their line.
            first = f"{first.rstrip()}\n{rest.rstrip()}\n{rest}"
        gap = "\n" if is_tight else f"\n{begun.rstrip()}\n"
        if rest and "\n" in body:
            head, *lines = body.split("\n")
            body = "\n".join([head, *(rest + line if line else rest.rstrip() for line in lines)])
        return gap + first + body

    def would_repeat(self, block: Block) -> bool:
        """Whether the block only names the kind of the note that it opens, as the note's own marker does."""
        name = f"[!{block.text.rstrip(':!').upper()}]"
        return any(not container.is_begun and name in container.marker for container in self.around(block.box))

    def around(self, box: Box) -> tuple[Container, ...]:
        if (around := self._around.get(box)) is None:
            around = self.around(box.parent) if box.parent else ()
            may_contain = (box.attributes or box.tag in _CONTAINING) and len(around) < _MAX_NESTING
            if may_contain and (container := self._container(box, around)):
                around = (*around, container)
            self._around[box] = around
        return around

    def _container(self, box: Box, outer: tuple[Container, ...]) -> Container | None:
        if box.tag == "li":
            marker = marker_of(box, self.numbers)
            return Container(marker, " " * (marker.index(" ") + 1))
        if box.tag == "dt":
            self._terms[box.parent] = Container("- ", "  ")
        if box.tag in ("dt", "dd"):
            term = self._terms.get(box.parent)
            return term if term and (box.tag == "dt" or term.is_begun) else None
        if (kind := kind_of_note(box, self._layout.blocks)) and self._notes.isdisjoint(outer):
            self._notes.add(note := Container(f"> [!{kind.upper()}]\n> ", "> "))
            return note
        return Container("> ", "> ") if box.tag == "blockquote" else None


def item_numbers(layout: Layout) -> dict[Box, int]:
    """The number that a browser gives to each item of an ordered list."""
    lists: dict[Box, list[Box]] = {}
    for box in layout.boxes:
        if box.tag == "li" and box.parent and box.parent.tag == "ol":
            lists.setdefault(box.parent, []).append(box)
    numbers = {}
    for outer, items in lists.items():
        step = -1 if "reversed" in outer.attributes else 1
        number = _number(outer, "start", 1 if step > 0 else len(items))
        for item in items:
            numbers[item] = number = _number(item, "value", number)
            number = max(0, number + step)
    return numbers


def marker_of(item: Box, numbers: dict[Box, int]) -> str:
    """Markdown counts only in digits, so a letter or a Roman numeral follows a bullet."""
    if item not in numbers or item.parent is None:
        return "- "
    number, get = numbers[item], item.parent.attributes.get
    named = _LETTERED.search(f"{get('class')} {get('style')}")
    kind = get("type") or (named and ("i" if named[2] == "roman" else "a")) or "1"
    if kind in ("a", "A") and 1 <= number <= 26:
        label = chr(ord("a") + number - 1)
    elif kind in ("i", "I") and 1 <= number < 400:
        label = _roman(number)
    else:
        return f"{number}. "
    return f"- ({label.upper() if kind.isupper() or (named and named[1] == 'upper') else label}) "


def _number(box: Box, name: str, default: int) -> int:
    value = (box.attributes.get(name) or "").strip()
    return int(value) if value.isdecimal() and len(value) < 9 else default


def _roman(number: int) -> str:
    letters = ""
    for value, numeral in _ROMAN:
        times, number = divmod(number, value)
        letters += numeral * times
    return letters
