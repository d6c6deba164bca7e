"""Shortens a passage to the room that is left for it."""

import re
from collections.abc import Callable

from topicrawl.pages.chunks import SENTENCE_END, passages_of

_UP_TO_LAST_SENTENCE = re.compile(rf".*(?:\n|{SENTENCE_END})", re.DOTALL)


def excerpt_of(markdown: str, size: int, count_terms: Callable[[str], int]) -> str:
    """The part with the most of the query's terms. It begins where a sentence does, unless that costs a term."""
    if len(markdown) <= size:
        return markdown
    parts = _parts_of(markdown, size)
    return max([*(_from_sentence_start(markdown, part, size) for part in parts), *parts], key=count_terms)


def _parts_of(markdown: str, size: int) -> list[str]:
    return [part.text for part in passages_of(markdown, size)] or [markdown[:size]]


def _from_sentence_start(markdown: str, part: str, size: int) -> str:
    at = markdown.find(part)  # A piece of a table or of code is not found, as it has been given a header or fences.
    before = _UP_TO_LAST_SENTENCE.match(markdown, 0, max(at, 0))
    start = before.end() if before else 0
    return part if at <= start else _parts_of(markdown[start:], size)[0]
