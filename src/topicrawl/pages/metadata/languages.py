"""A page's language."""

import re

from topicrawl.pages.declarations import Declarations
from topicrawl.text.language import identify_language

_LANGUAGE_TAG = re.compile(r"[a-z]{2,3}\b")


def language_of(declared: Declarations, text: str) -> str | None:
    """The text decides, since templates often declare English whatever they hold."""
    tag = _LANGUAGE_TAG.match(declared.language.strip().lower())
    return identify_language(text) or (tag[0] if tag else None)
