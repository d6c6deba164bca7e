"""Writes the text of one block as Markdown, with its links, images, code, emphasis and formulas."""

import re
from collections.abc import Callable

from topicrawl.pages.blocks import join_lines, tidy
from topicrawl.pages.layout import (
    BOLD,
    CODE,
    FORMULA,
    ITALIC,
    LINE_BREAK,
    LOWERED,
    RAISED,
    STRUCK,
    Attributes,
    Block,
    Span,
)
from topicrawl.pages.writing.escaping import code_span, escape, escape_around_tex, formula, link_target
from topicrawl.pages.writing.images import address_of

_MAYBE_SYNTAX = re.compile(r"[\\`*\[\]<~_&$]")
_SPACE = f" \n\t\r\f\xa0\u2002\u2003\u2009\u202f\u3000{LINE_BREAK}"
_BETWEEN_PARTS = "\r"  # Only a character reference puts it in a page's text.
_EMPHASIS = (BOLD, ITALIC)
_MAX_ALT_CHARACTERS = 1000

Resolver = Callable[[str], str | None]


class InlineWriter:
    def __init__(self, resolve: Resolver, has_tex: Callable[[], bool]) -> None:
        """`resolve` gives the address to write for an href, if it has one."""
        self._resolve, self._has_tex = resolve, has_tex
        self._targets: dict[str, str] = {}

    def write(self, block: Block, without: str | None = None) -> str:
        """`without` is a mark that the whole block will have, or the href of a link that is not wanted."""
        if not block.spans and not block.images:
            return self._escaped([block.text], block.text)[0] if block.has_text else ""
        parts, pieces = block.parts, self._escaped(block.parts, block.text)
        for place, image in block.images.items():
            pieces[place] = self._image(image)
        marked, code = [], []
        for span in block.spans:
            if span.mark == CODE:
                code.append(span)
            elif span.mark != without if span.href is None else span.href != without and self._target(span.href):
                marked.append(span)
        inside_code = _write_code(parts, pieces, code, marked) if code else ()
        has_bold = without == BOLD or any(span.mark == BOLD for span in marked)
        for span in marked:
            first, end = span.first, span.end
            if inside_code and span.mark in _EMPHASIS and (first in inside_code or end in inside_code):
                continue
            inner = "".join((parts if span.mark == FORMULA else pieces)[first:end])
            if core := inner.strip(_SPACE):
                before, _, after = inner.partition(core)
                # Between two signs a mark may also close one, as in ***class* Path(*\*parts*)**.
                is_between_signs = not (before or core[0].isalnum()) and _character_before(pieces, first).strip()
                if span.mark == ITALIC and has_bold and is_between_signs:
                    continue
                written = before + self._marked(span, core, before, after, pieces) + after
                pieces[first:end] = [written] + [""] * (end - first - 1)
        return join_lines("".join(pieces))

    def _escaped(self, parts: list[str], text: str) -> list[str]:
        if not _MAYBE_SYNTAX.search(text):
            return parts.copy()
        if ("$" in text or "\\" in text) and self._has_tex():
            return list(map(escape_around_tex, parts))
        together = escape(_BETWEEN_PARTS.join(parts)).split(_BETWEEN_PARTS)  # Far quicker than one by one.
        return together if len(together) == len(parts) else list(map(escape, parts))

    def _target(self, href: str) -> str:
        if href not in self._targets:
            self._targets[href] = link_target(self._resolve(href) or "")
        return self._targets[href]

    def _image(self, image: Attributes) -> str:
        target = self._target(address_of(image) or "")
        return f"![{escape(tidy(image.get('alt') or '')[:_MAX_ALT_CHARACTERS])}]({target})" if target else ""

    def _marked(self, span: Span, text: str, before: str, after: str, pieces: list[str]) -> str:
        """`before` and `after` are the spaces around the text that are inside the span."""
        mark = span.mark
        if span.href is not None:
            if not before:
                _keep_from_becoming_image(pieces, span.first)
            return f"[{text}]({self._targets[span.href]})"
        if mark == FORMULA:
            return formula(text)
        if mark in (RAISED, LOWERED):
            return f"<{mark}>{text}</{mark}>"
        # Markdown sees no mark between punctuation inside it and a letter outside.
        fails_to_open = not (before or text[0].isalnum()) and _character_before(pieces, span.first).isalnum()
        fails_to_close = not (after or text[-1].isalnum()) and "".join(pieces[span.end : span.end + 20])[:1].isalnum()
        if fails_to_open or fails_to_close:
            return f"<del>{text}</del>" if mark == STRUCK else text
        return f"{mark}{text}{mark}"


def _write_code(parts: list[str], pieces: list[str], code: list[Span], marked: list[Span]) -> set[int]:
    """Markdown has no markup inside code, so code is cut where a link or the like starts or ends in it.

    Gives the places that are inside a run of code.
    """
    cuts: set[int] = set()
    for span in marked:
        if span.mark not in _EMPHASIS and "".join(pieces[span.first : span.end]).strip(_SPACE):
            cuts.update((span.first, span.end))
    runs: list[list[int]] = []
    inside: set[int] = set()
    for span in code:
        for place in range(span.first, span.end):
            if parts[place] == LINE_BREAK or (pieces[place] and not parts[place]):  # The latter is an image.
                continue
            if runs and place not in cuts and not any(pieces[runs[-1][1] : place]):
                inside.update(range(runs[-1][1], place + 1))
                runs[-1][1] = place + 1
            else:
                runs.append([place, place + 1])
    for first, end in runs:
        inner = "".join(parts[first:end])
        if core := inner.strip(_SPACE):
            before, _, after = inner.partition(core)
            pieces[first:end] = [before + code_span(core) + after] + [""] * (end - first - 1)
    return inside


def _keep_from_becoming_image(pieces: list[str], place: int) -> None:
    """As a link would after an exclamation mark."""
    while place and not pieces[place - 1]:
        place -= 1
    if place and pieces[place - 1].endswith("!"):
        pieces[place - 1] = pieces[place - 1][:-1] + r"\!"


def _character_before(pieces: list[str], place: int) -> str:
    return "".join(pieces[max(0, place - 20) : place])[-1:]
