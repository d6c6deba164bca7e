"""Recognises the notes, tips and warnings that are set off from a text."""

import re
from collections.abc import Sequence
from functools import lru_cache

from topicrawl.pages.layout import Block, Box

# The five kinds that GitHub's Markdown has, by the words that pages use for them.
_KINDS = {"note": "note", "info": "note", "tip": "tip", "hint": "tip", "important": "important"}
_KINDS |= {"attention": "important", "warning": "warning", "warn": "warning", "caution": "caution", "danger": "caution"}
_IS_NOTE = re.compile(
    r"admonition|(?:^|\s)(?:note|tip|warning|caution|important|danger|attention|callout|alert|sidebar)(?:\s|$)"
    rf"|(?:alert|callout|notice|box|block|aside|hint|message)[-_]*(?:{'|'.join(_KINDS)})\b"
)
_WORD = re.compile("[a-z]+")
_TAGS = frozenset(["div", "aside", "section", "p", "table", "dl", "blockquote", "details"])
_MAX_BLOCKS = 40
_MAX_NAMES = 200  # Characters.


def kind_of_note(box: Box, blocks: Sequence[Block]) -> str | None:
    """One of GitHub's kinds, if the box is a note."""
    if not box.attributes or box.tag not in _TAGS:
        return None
    kind = _kind_named((box.attributes.get("class") or "")[:_MAX_NAMES], box.attributes.get("role") == "note")
    # A page may be a "note" as a whole.
    if kind is None or box.end - box.first > _MAX_BLOCKS or any(b.box.tag == "h1" for b in blocks[box.first : box.end]):
        return None
    return kind


@lru_cache(maxsize=5000)
def _kind_named(classes: str, has_role: bool) -> str | None:
    names = classes.lower()
    if not _IS_NOTE.search(names) and (not has_role or "footnote" in names):
        return None
    return next((_KINDS[word] for word in _WORD.findall(names) if word in _KINDS), "note")
