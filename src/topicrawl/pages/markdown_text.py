"""The plain text of a part of the Markdown that was written for a page. A full parser takes twenty times as long."""

import re
from collections.abc import Iterator

_PREFIX = r"[ >]*(?:(?:- |\d+\. )[ >]*)*"
_FENCED = re.compile(rf"(?ms)^{_PREFIX}(`{{3,}})[^`\n]*\n(.*?)(?:^[ >]*\1$|\Z)")
_ROW = re.compile(rf"(?m)^{_PREFIX}\| (.*) \|$")
_RULE = re.compile(r"---(?: \| ---)*")
_LINE_START = re.compile(r"(?m)^[ >]*(?:- [ >]*)*(?:#{1,6} )?(?:\[![A-Z]+\]$)?")
_INLINE = re.compile(
    r"(?=[`\\\]\[!*~<])(?:(?<!`)(`+)(?!`) ?([^\n]{1,1000}?) ?\1(?!`)|\\([!-/:-@\[-`{-~])"
    r"|\]\([^()\s]*\)|!?\[|\]|\*+|~~|</?(?:sup|sub|del|pre)>)"
)
_LINK = re.compile(r"\[((?:[^][\n]|\\[][]){1,300})\]\([^()\s]*\)")
# What opens an entry: a term in bold or as code, a table's first cell, or a line of one word.
_ENTRY = re.compile(
    rf"(?m)^{_PREFIX}(?:\| (.{{1,300}}?) \||(\*\*.{{1,300}}(?:\*\*|(?=  $))|\[?`[^\n`]{{1,80}}`)|(\S{{2,60}})$)"
)


def text_of(markdown: str) -> str:
    parts = (part if is_code else _unmarked(part) for part, is_code in _parts(markdown))
    return "\n".join(filter(None, map(str.strip, parts)))


def entry_terms(markdown: str) -> list[str]:
    """As plain text. Such a term is often defined by what follows it."""
    prose = (part for part, is_code in _parts(markdown) if not is_code)
    found = ("".join(groups) for part in prose for groups in _ENTRY.findall(part))
    return [_inline_text(term) for term in found if term != "---"]


def linked_characters(markdown: str) -> int:
    return sum(map(len, _LINK.findall(markdown))) if "](" in markdown else 0


def code_characters(markdown: str) -> int:
    return sum(len(part) for part, is_code in _parts(markdown) if is_code)


def _parts(markdown: str) -> Iterator[tuple[str, bool]]:
    done = 0
    for match in _FENCED.finditer(markdown) if "```" in markdown else ():
        yield markdown[done : match.start()], False
        yield match[2], True
        done = match.end()
    yield markdown[done:], False


def _unmarked(markdown: str) -> str:
    if "| " in markdown:
        markdown = _ROW.sub(_row_text, markdown)
    return _inline_text(_LINE_START.sub("", markdown))


def _row_text(row: re.Match[str]) -> str:
    return "" if _RULE.fullmatch(row[1]) else row[1].replace(" | ", " · ").replace("\\|", "|")


def _inline_text(markdown: str) -> str:
    return _INLINE.sub(lambda match: match[2] or match[3] or "", markdown.replace("<br>", " "))
