"""Chooses a page's title, author, date and language from what it declares and what it shows."""

import datetime
import html
import re
from contextlib import suppress

from topicrawl.pages.blocks import Block, tidy
from topicrawl.pages.declarations import Declarations
from topicrawl.text.language import identify_language

_ISO_DATE = re.compile(r"(?<!\d)((?:19|20)\d\d)[-/.]?(\d\d)[-/.]?(\d\d)")
_LANGUAGE_TAG = re.compile(r"[a-z]{2,3}\b")
_BY = re.compile(r"^(?:written\s+|posted\s+)?(?:by|von|author:|लेखक:?)\s+", re.IGNORECASE)
_DATE_NAMES = "article:published_time datepublished date dc.date dc.date.issued dcterms.created pubdate".split()
_MOST_TITLE_CHARACTERS = 500
_MOST_AUTHOR_CHARACTERS = 80


def title_of(declared: Declarations, blocks: list[Block]) -> str:
    titles = [*(block.text for block in blocks if block.label == "title"), *declared.metas("og:title"), declared.title]
    return tidy(titles[0])[:_MOST_TITLE_CHARACTERS]


def author_of(declared: Declarations, blocks: list[Block]) -> str | None:
    stated = [value.get("name") if isinstance(value, dict) else value for value in declared.stated("author")]
    names = [tidy(html.unescape(name)).encode(errors="replace").decode() for name in stated if isinstance(name, str)]
    others = [
        *declared.metas("author", "article:author", "dc.creator"),
        *(b.text for b in blocks if b.label == "author"),
    ]
    names = list(filter(_is_name, names)) or [_BY.sub("", tidy(name)) for name in others if _is_name(name)][:1]
    return "; ".join(dict.fromkeys(names)) or None


def _is_name(text: str) -> bool:
    return 0 < len(text) <= _MOST_AUTHOR_CHARACTERS and "://" not in text


def date_of(declared: Declarations) -> str | None:
    """The day of publication, as YYYY-MM-DD."""
    for value in (*declared.stated("datePublished"), *declared.metas(*_DATE_NAMES), *declared.times[:1]):
        if match := _ISO_DATE.search(str(value)):
            with suppress(ValueError):
                return datetime.date(*map(int, match.groups())).isoformat()
    return None


def language_of(declared: Declarations, text: str) -> str | None:
    """The text decides, since templates often declare English whatever they hold."""
    tag = _LANGUAGE_TAG.match(declared.language.strip().lower())
    return identify_language(text) or (tag[0] if tag else None)
