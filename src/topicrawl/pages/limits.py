"""Tells markup that is too much to read, before the parser spends time on it."""

import re

# Far beyond real pages. The parser's time for a tag grows with the square of its attributes.
_MAX_TAGS, _MAX_ATTRIBUTES = 1_000_000, 5000
_SCRIPT = re.compile(r"<script\b.*?(?:</script|\Z)", re.IGNORECASE | re.DOTALL)
_CROWDED = re.compile(
    rf"""[a-zA-Z][^\s>]*+(?:\s++[^\s>=]++(?:=(?:"[^"]*+"|'[^']*+'|[^\s>]*+))?+){{{_MAX_ATTRIBUTES}}}"""
)


def excess_in(html: str) -> str | None:
    """Scripts are cut out only to clear a page that looks guilty, as that takes longer than the look."""
    return _excess_in(html) and _excess_in(_SCRIPT.sub("", html))


def _excess_in(html: str) -> str | None:
    if html.count("<") > _MAX_TAGS:
        return f"it has more than {_MAX_TAGS:,} tags"
    if any(_CROWDED.match(piece) for piece in html.split("<")[1:] if len(piece) > 2 * _MAX_ATTRIBUTES):
        return f"one of its tags has {_MAX_ATTRIBUTES:,} attributes or more"
    return None
