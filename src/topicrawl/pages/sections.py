"""Reads the sections of a page from the Markdown that was written for it."""

import html
import re
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from functools import cache
from typing import TYPE_CHECKING
from urllib.parse import quote

from topicrawl.pages.formats import HTML, PDF
from topicrawl.urls.parsing import ROUTE_MARKS

if TYPE_CHECKING:
    from markdown_it import MarkdownIt

_HEADING = re.compile(r"(?P<indent> *)(?:- |\d+\. )?(?P<level>#{1,6}) (?P<text>.*)")
_ANCHOR = re.compile(r'<a id="([^"]*)"></a>')
_ANCHOR_LINE = re.compile(rf" *(?:- |\d+\. )?{_ANCHOR.pattern}")
# A term that can be linked to, such as a function's signature, heads its definition.
_TERM = re.compile(rf"(?P<indent> *)- {_ANCHOR.pattern}(?P<text>\*\*.*)")
_FENCE = re.compile(r"(?:[ >]|- |\d+\. )*(`{3,})[^`]*")
_MAYBE_MARKUP = re.compile(r"[\\`*\[<~&]")
_SAFE_IN_FRAGMENT = "!$&'()*+,/:;=?@%"
_TERM_LEVEL = 7
_MAX_HEADING = 300  # Characters.


@dataclass(frozen=True, slots=True)
class Heading:
    text: str
    anchor: str
    """The fragment that opens the page at it, if it has one."""
    level: int
    indent: int = 0
    """It heads only the lines that are indented as far as this."""
    number: int = 1
    """Which of the page's headings with this text and no anchor it is, under the same anchor."""


@dataclass(slots=True)
class Section:
    path: tuple[Heading, ...]
    lead: str | None
    """Its heading's line; empty for a term, which is its first paragraph; None if it goes on after an inner one."""
    paragraphs: list[str] = field(default_factory=list)


def sections_of(markdown: str) -> Iterator[Section]:
    """In order, each up to the next heading of any level. A heading inside a note or a quotation opens none."""
    section, anchor = Section((), None), ""
    lines: list[str] = []
    seen: Counter[str] = Counter()
    for line, is_code in _lines(markdown):
        if not is_code and (match := _ANCHOR_LINE.fullmatch(line)):
            anchor = html.unescape(match[1])
            continue
        goes_on = is_code or not line or (bool(lines) and _is_further_term(line, section))
        following = None if goes_on else _section_at(line, section, anchor)
        if following and following.lead and not following.path[-1].anchor:
            seen[address := section_url("", following.path)] += 1
            following.path = (*following.path[:-1], replace(following.path[-1], number=seen[address]))
        if lines and (following or not (line or is_code)):
            section.paragraphs.append("\n".join(lines))
            lines = []
        if following:
            yield section
            section, anchor = following, ""
        if is_code or (line and not (following and following.lead)):
            lines.append(line if is_code else _ANCHOR.sub("", line))
    if lines:
        section.paragraphs.append("\n".join(lines))
    yield section


def _lines(markdown: str) -> Iterator[tuple[str, bool]]:
    """Each line, and whether it comes after the opening fence of a code block."""
    fence = ""
    for line in markdown.split("\n"):
        yield line, bool(fence)
        if "```" in line and (match := _FENCE.fullmatch(line)):
            fence = match[1] if not fence else "" if match[1] == fence else fence


def _is_further_term(line: str, current: Section) -> bool:
    """Several terms in a row share the definition after the last."""
    is_in_terms = current.lead == "" and not current.paragraphs
    return is_in_terms and line.startswith(f"{' ' * (current.path[-1].indent - 2)}- **")


def _section_at(line: str, current: Section, anchor: str) -> Section | None:
    """The section that begins with a line, if one does."""
    indent = len(line) - len(line.lstrip(" "))
    path = tuple(heading for heading in current.path if heading.indent <= indent)
    if match := _HEADING.fullmatch(line):
        level = len(match["level"]) + _TERM_LEVEL * bool(path and path[-1].indent)
        heading = Heading(plain_text(match["text"]), anchor, level, indent)
        above = [outer for outer in path if outer.level < level]
        return Section((*above, heading), f"{match['level']} {match['text']}")
    if match := _TERM.fullmatch(line):
        text = match["text"]
        text = f"{text.rstrip()}**" if text.endswith("  ") and not text.endswith("**  ") else text  # Its first line.
        return Section((*path, Heading(plain_text(text), html.unescape(match[2]), _TERM_LEVEL, indent + 2)), "")
    return None if path == current.path else Section(path, None)


def plain_text(markdown: str) -> str:
    """Of a heading."""
    if _MAYBE_MARKUP.search(markdown):
        tokens = _parser().parseInline(markdown[: 10 * _MAX_HEADING])[0].children or []
        markdown = "".join(
            "^" if token.content == "<sup>" else token.content
            for token in tokens
            if token.type in ("text", "code_inline") or token.content == "<sup>"
        )
    return " ".join(markdown.split())[:_MAX_HEADING]


@cache
def _parser() -> "MarkdownIt":
    from markdown_it import MarkdownIt  # A search should not wait for it.

    return MarkdownIt("commonmark").enable("strikethrough")


def section_url(url: str, path: tuple[Heading, ...]) -> str:
    """For a heading without an anchor it has a text fragment, by which a browser finds the heading's words."""
    if not path or path[-1].level == 1:
        return url
    anchor = next((heading.anchor for heading in reversed(path) if heading.anchor), "")
    words = "" if path[-1].anchor else text_fragment(path[-1].text)
    if words and path[-1].number > 1:  # Browsers pass over a directive that they do not know.
        words += f"&n={path[-1].number}"
    if "#" in url:  # A browser hides a text fragment from the page's router.
        return url + words
    safe = "" if anchor.startswith(ROUTE_MARKS) else _SAFE_IN_FRAGMENT  # Lest it pass for a route.
    return f"{url}#{quote(anchor, safe=safe)}{words}"


def has_section_urls(media_type: str, markdown: str) -> bool:
    """A browser opens HTML at a heading, and a PDF at a page. An earlier release stored PDFs without their pages."""
    return media_type == HTML or (media_type == PDF and '<a id="page=' in markdown)


def text_fragment(text: str) -> str:
    return ":~:text=" + quote(text, safe="", errors="replace").replace("-", "%2D")
