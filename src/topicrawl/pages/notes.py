"""Recognises the notes, tips and warnings that are set off from a text."""

import re
from collections.abc import Sequence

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


def kind_of_note(box: Box, blocks: Sequence[Block]) -> str | None:
    """One of GitHub's kinds, if the box is a note."""
    if box.tag not in _TAGS or box.end - box.first > _MAX_BLOCKS:
        return None
    names = (box.attributes.get("class") or "").lower()
    if not _IS_NOTE.search(names) and (box.attributes.get("role") != "note" or "footnote" in names):
        return None
    if any(block.box.tag == "h1" for block in blocks[box.first : box.end]):  # A page may be a "note" as a whole.
        return None
    return next((_KINDS[word] for word in _WORD.findall(names) if word in _KINDS), "note")
