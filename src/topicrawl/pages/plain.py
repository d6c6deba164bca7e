"""Documents that have no site furniture around them: plain text, PDFs and office files. Each becomes simple HTML."""

import re
from dataclasses import dataclass, field
from html import escape, unescape

from markdown_it import MarkdownIt
from mdit_py_plugins.front_matter import front_matter_plugin

from topicrawl.pages.blocks import tidy
from topicrawl.pages.formats import TEXT
from topicrawl.text.kruti_dev import looks_like_kruti_dev, to_unicode

_LONGEST_TITLE = 200
_TITLES = [re.compile(rf"<{tag}\b[^<>]*>(.{{0,1000}}?)</{tag}>", re.I | re.S) for tag in ("title", "h1")]
_TAG = re.compile(r"<[^<>]*>")
_GAP = re.compile(r"\n[ \t]*+(?:\n[ \t]*+)*\n|\f")
_HEADING = re.compile(r"(#{1,6}) +([^\n]+)|([^\n]{1,200})\n([=~*-])\4{2,}")
_ITEM = re.compile(r"^[ \t]*[-*•] +", re.M)
_WRAPPED_LINE = 45  # Characters. Lines that are all shorter were broken on purpose, as in a poem or an address.


@dataclass(frozen=True, slots=True)
class Sheet:
    """A spreadsheet's table, whose rows are records."""

    name: str
    header: list[str]
    rows: list[list[str]]


@dataclass(frozen=True, slots=True)
class Plain:
    html: str
    media_type: str
    title: str
    author: str | None = None
    date: str | None = None
    note: str | None = None
    """What was left unread."""
    sheets: list[Sheet] = field(default_factory=list)


def plain_html(html: str, media_type: str) -> Plain:
    """Of HTML that is all body. The title heads the Markdown by itself, and is no part of the text."""
    title = next((bare_text(match[1]) for pattern in _TITLES if (match := pattern.search(html))), "")
    return Plain(
        _TITLES[1].sub(lambda h1: "" if bare_text(h1[1]) == title else h1[0], html, count=1), media_type, title
    )


def bare_text(html: str) -> str:
    return tidy(unescape(_TAG.sub("", html)))


def plain_markdown(text: str) -> Plain:
    return plain_html(MarkdownIt().enable(["table", "strikethrough"]).use(front_matter_plugin).render(text), TEXT)


def plain_text(text: str) -> Plain:
    text = text.replace("\r\n", "\n").replace("\r", "\n").strip("\n")
    if looks_like_kruti_dev(text):  # Such a file has no way to name its font.
        (text,) = to_unicode([text])
    paragraphs = [own.rstrip() for own in _GAP.split(text) if own.strip()]
    first = paragraphs[0].strip() if paragraphs else ""
    title = first.partition("\n")[0].strip("# \t")
    title = title if len(title) <= _LONGEST_TITLE else ""
    is_headline = title and len(paragraphs) > 1 and ("\n" not in first or _HEADING.fullmatch(first))
    return Plain("".join(map(_element, paragraphs[bool(is_headline) :])), TEXT, title)


def _element(paragraph: str) -> str:
    lines = paragraph.split("\n")
    if heading := _HEADING.fullmatch(paragraph):
        level = max(2, len(heading[1] or ""))
        return f"<h{level}>{escape(heading[2] or heading[3])}</h{level}>"
    if _ITEM.match(paragraph):
        return f"<ul>{''.join(f'<li>{escape(item)}</li>' for item in _ITEM.split(paragraph)[1:])}</ul>"
    if len(lines) > 1 and all(line.startswith(("    ", "\t")) for line in lines):
        return f"<pre>{escape(paragraph)}</pre>"
    return f"<p>{(' ' if max(map(len, lines)) >= _WRAPPED_LINE else '<br>').join(map(escape, lines))}</p>"
