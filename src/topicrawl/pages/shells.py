"""Tells a page that is only a shell for its scripts."""

import re
from enum import IntEnum

from topicrawl.pages.page import Page

_FEW_WORDS, _SOME_WORDS, _FEW_LINKS = 25, 80, 5
_SCRIPT = re.compile(r"""<script\b(?![^>]{0,200}type=["']?(?:application/(?:ld\+)?json|text/template))""", re.I)
_EMPTY_ROOT = re.compile(
    r"""<(?:(?:div|main|section)\b[^<>]{0,200}\bid=["']?(?:root|app|__next|__nuxt|___gatsby|main|content)\b|main|app-root)"""
    r"[^<>]{0,200}>\s*</",
    re.I,
)
_PLACEHOLDER = re.compile(
    r"javascript|\bloading\b|please wait|लोड हो|जावास्क्रिप्ट|chargement|wird geladen|cargando", re.I
)


class Emptiness(IntEnum):
    FULL = 0
    THIN = 1
    """It has scripts and little text. On a site of shells, it is probably one."""
    SHELL = 2


def emptiness_of(page: Page, html: str, word_count: int) -> Emptiness:
    if word_count > _SOME_WORDS or not _SCRIPT.search(html):
        return Emptiness.FULL
    is_bare = not word_count and len(page.links) < _FEW_LINKS
    is_waiting = word_count <= _FEW_WORDS and (_EMPTY_ROOT.search(html) or _PLACEHOLDER.search(page.text))
    return Emptiness.SHELL if is_bare or is_waiting else Emptiness.THIN
