"""Writes the text of one block as Markdown, with its links, images, code, emphasis and formulas."""

import re
from collections.abc import Callable
from dataclasses import dataclass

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
_CORE = re.compile(r"[^\s\x00](?:.*[^\s\x00])?", re.DOTALL)  # Without the spaces and line breaks around it.
_EMPHASIS = (BOLD, ITALIC)
_MAX_ALT_CHARACTERS = 1000

Resolver = Callable[[str], str | None]


@dataclass(frozen=True, slots=True)
class InlineWriter:
    resolve: Resolver
    """Gives the address to write for an href, if it has one."""
    has_tex: bool

    def write(self, block: Block, without: str | None = None) -> str:
        """`without` is a mark that the whole block will have, or the href of a link that is not wanted."""
        escaped = escape_around_tex if self.has_tex else escape
        if not block.spans and not block.images:
            return escaped(block.text) if block.has_text else ""
        parts = block.parts
        pieces = list(map(escaped, parts)) if _MAYBE_SYNTAX.search(block.text) else parts.copy()
        for place, image in block.images.items():
            pieces[place] = self._image(image)
        spans = [span for span in block.spans if self._is_wanted(span, pieces, without)]
        inside_code = _write_code(parts, pieces, spans)
        for span in spans:
            if span.mark == CODE or (span.mark in _EMPHASIS and (span.first in inside_code or span.end in inside_code)):
                continue
            inner = "".join((parts if span.mark == FORMULA else pieces)[span.first : span.end])
            if core := _CORE.search(inner):
                marked = self._marked(span, core, pieces)
                _put(pieces, span.first, span.end, inner[: core.start()] + marked + inner[core.end() :])
                if span.href is not None and core.start() == 0:
                    _keep_from_becoming_image(pieces, span.first)
        return join_lines("".join(pieces))

    def _is_wanted(self, span: Span, pieces: list[str], without: str | None) -> bool:
        if span.href is None:
            return span.mark != without and span.first < span.end
        return span.href != without and bool(
            self.resolve(span.href) and _CORE.search("".join(pieces[span.first : span.end]))
        )

    def _image(self, image: Attributes) -> str:
        address = address_of(image)
        url = self.resolve(address) if address else None
        alt = escape(tidy(image.get("alt") or "")[:_MAX_ALT_CHARACTERS])
        return f"![{alt}]({link_target(url)})" if url else ""

    def _marked(self, span: Span, core: re.Match[str], pieces: list[str]) -> str:
        text, mark = core[0], span.mark
        if span.href is not None:
            return f"[{text}]({link_target(self.resolve(span.href) or '')})"
        if mark == FORMULA:
            return formula(text)
        if mark in (RAISED, LOWERED):
            return f"<{mark}>{text}</{mark}>"
        # Markdown sees no mark between punctuation inside it and a letter outside.
        before = "" if core.start() else _last_character(pieces, span.first)
        after = "" if core.end() < len(core.string) else _first_character(pieces, span.end)
        if (before.isalnum() and not text[0].isalnum()) or (after.isalnum() and not text[-1].isalnum()):
            return f"<del>{text}</del>" if mark == STRUCK else text
        return f"{mark}{text}{mark}"


def _write_code(parts: list[str], pieces: list[str], spans: list[Span]) -> set[int]:
    """Markdown has no markup inside code, so code is cut where a link or the like starts or ends in it.

    Gives the places that are inside a run of code.
    """
    in_code = {place for span in spans if span.mark == CODE for place in range(span.first, span.end)}
    if not in_code:
        return in_code
    in_code = {place for place in in_code if parts[place] != LINE_BREAK and (parts[place] or not pieces[place])}
    cutting = (span for span in spans if span.mark not in (CODE, *_EMPHASIS))
    cuts = {
        place for span in cutting if "".join(pieces[span.first : span.end]).strip() for place in (span.first, span.end)
    }
    inside = {place for place in in_code if place - 1 in in_code and place not in cuts}
    for first in in_code - inside:
        end = first + 1
        while end in inside:
            end += 1
        code = "".join(parts[first:end])
        if core := tidy(code):
            _put(
                pieces,
                first,
                end,
                code[: len(code) - len(code.lstrip())] + code_span(core) + code[len(code.rstrip()) :],
            )
    return inside


def _put(pieces: list[str], first: int, end: int, text: str) -> None:
    pieces[first:end] = [text] + [""] * (end - first - 1)


def _keep_from_becoming_image(pieces: list[str], place: int) -> None:
    if pieces[place].startswith("["):
        for earlier in reversed(range(place)):
            if pieces[earlier]:
                if pieces[earlier].endswith("!"):
                    pieces[earlier] = pieces[earlier][:-1] + r"\!"
                return


def _last_character(pieces: list[str], place: int) -> str:
    return "".join(pieces[max(0, place - 20) : place])[-1:]


def _first_character(pieces: list[str], place: int) -> str:
    return "".join(pieces[place : place + 20])[:1]
