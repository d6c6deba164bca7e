"""Marks the query's words in a text, which is escaped."""

from collections.abc import Iterable

from markupsafe import Markup


def highlighted(text: str, spans: Iterable[tuple[int, int]]) -> Markup:
    parts, at = [], 0
    for start, end in spans:
        parts.append(Markup("{}<mark>{}</mark>").format(text[at:start], text[start:end]))
        at = end
    return Markup().join([*parts, text[at:]])
