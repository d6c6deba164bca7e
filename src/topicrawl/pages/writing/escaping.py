"""Keeps a page's text from being read as Markdown or HTML."""

import re

from topicrawl.pages.blocks import tidy

# An underscore inside a word is none, nor is a lone ampersand. Starting with a plain set makes the search quick.
_INLINE_SYNTAX = re.compile(r"[\\`*\[\]<~_&](?!(?<=[^\W_]_)[^\W_])(?!(?<=&)(?!#?\w+;))")
_LINE_SYNTAX = re.compile(r"^(?:\d+(?=[.)](?:\s|$))|(?=[#>+=|:-]))", re.MULTILINE)
_UNSAFE_IN_TARGET = re.compile(r"[()\\|`<>\s\x00-\x1f\x7f]")
_ENTITY = re.compile(r"&(?=#?\w+;)")
_BACKTICKS = re.compile("`+")
# The lengths are bounded so that text full of opening signs takes linear time. Single dollars are as Pandoc has them.
_TEX = re.compile(
    r"\\\((?P<inline>.{1,2000}?)\\\)|\\\[(?P<displayed>.{1,5000}?)\\\]|\$\$(?P<dollars>[^$]{1,5000})\$\$"
    r"|(?P<environment>\\begin\{([a-z]{1,20}\*?)\}.{1,5000}?\\end\{\5\})|\$(?P<dollar>(?!\s)[^$]{1,500}(?<!\s))\$(?!\d)",
    re.DOTALL,
)
# TeX ignores a space, and with it these open no tag, entity or link.
_LIVE_IN_TEX = re.compile(r"<(?=\S)|&(?=#?\w+;)|\](?=[(\[:])")


def escape(text: str) -> str:
    return _INLINE_SYNTAX.sub(r"\\\g<0>", text)


def escape_around_tex(text: str) -> str:
    """TeX is left as it is, between dollar signs."""
    pieces, done = [], 0
    for match in _TEX.finditer(text) if "$" in text or "\\" in text else ():
        kind = next(name for name, tex in match.groupdict().items() if tex)
        sign = "$" if kind in ("inline", "dollar") else "$$"
        pieces += [escape(text[done : match.start()]), formula(f"{sign}{match[kind].strip()}{sign}")]
        done = match.end()
    return "".join(pieces) + escape(text[done:])


def formula(tex: str) -> str:
    """`tex` has its dollar signs. It is put on one line, without the comments that would then swallow the rest."""
    if "%" in tex:
        tex = re.sub(r"(?<!\\)%.*\n", " ", tex)
    return _LIVE_IN_TEX.sub(r"\g<0> ", tex).replace("`", "'")


def escape_line_starts(text: str) -> str:
    """Also makes the line breaks hard ones."""
    if "\n" in text or _LINE_SYNTAX.match(text):  # Looking for the starts of lines is slow.
        return _LINE_SYNTAX.sub(r"\g<0>\\", text).replace("\n", "  \n")
    return text


def link_target(url: str) -> str:
    return _ENTITY.sub("&amp;", _UNSAFE_IN_TARGET.sub(_percent_escape, url))


def _percent_escape(match: re.Match[str]) -> str:
    return "".join(f"%{byte:02X}" for byte in match[0].encode())


def fence_for(code: str, shortest: int) -> str:
    if "`" not in code:
        return "`" * shortest
    return "`" * max(shortest, max(map(len, _BACKTICKS.findall(code)), default=0) + 1)


def code_span(code: str) -> str:
    if "`" not in code and code.isprintable():
        return f"`{code}`"
    if "`" not in (code := tidy(code)):
        return f"`{code}`" if code else " "
    fence = fence_for(code, 1)
    return f"{fence} {code} {fence}"
