"""Pages that stand in the place of another: "not found" with status 200, and login walls."""

import re

from topicrawl.pages.page import Page

_MAX_WORDS = 100  # A longer page is taken to be about such messages.
_OPENING_CHARACTERS = 200
_TITLE_PIECES = re.compile(r"\s+[-|:\u2013\u2014\u00b7]\s+")
_THING = r"(?:page|article|url|file|document|product|post|topic|content|resource)"
_NOT_FOUND_TITLE = re.compile(
    rf"(?:(?:oops|sorry|error|404|{_THING})\W+)*(?:not found|nothing found)(?:\W+(?:error|404))*\W*"
    r"|error 404|404 error",
    re.IGNORECASE,
)
_NOT_FOUND = re.compile(
    rf"(?:^|[.!,] |\n)(?:the|this|that) (?:requested )?{_THING} (?:(?:that )?you [\w' \u2019]{{1,25}} )?"
    r"(?:(?:could|can|was|is) ?n[o'\u2019]t (?:be )?found|cannot be found|does ?n[o'\u2019]t exist|no longer exists)"
    rf"|we (?:could ?n[o'\u2019]t|can ?not|can['\u2019]t) (?:seem to )?find (?:the|this|that) {_THING}"
    r"|^\W*(?:(?:oops|sorry|404)\W+)*page not found\s*(?:[.!\n]|$)"
    r"|(?:पृष्ठ|पेज|पन्ना) (?:नहीं मिला|नहीं मिल सका|मौजूद नहीं)"
    r"|seite (?:wurde )?nicht gefunden|page (?:introuvable|non trouvée)"
    r"|página (?:no|não) encontrada|pagina non trovata|страница не найдена|页面不存在|ページが見つかりません",
    re.IGNORECASE,
)
_WALL = re.compile(
    r"\b(?:(?:log|sign)(?:ged|ed)?[ -]?in|subscribe|access denied|permission denied|members only|captcha)\b"
    r"|लॉग ?इन|साइन ?इन|सदस्यता",
    re.IGNORECASE,
)


def says_not_found(page: Page, word_count: int) -> bool:
    if word_count > _MAX_WORDS:
        return False
    titles = [*_TITLE_PIECES.split(page.declarations.title[:_OPENING_CHARACTERS]), page.title[:_OPENING_CHARACTERS]]
    return any(map(_NOT_FOUND_TITLE.fullmatch, titles)) or any(
        _NOT_FOUND.search(text[:_OPENING_CHARACTERS]) for text in (page.title, page.text)
    )


def is_wall(page: Page, word_count: int) -> bool:
    """It may err toward yes, which only keeps the page from supporting a URL rule."""
    return word_count <= _MAX_WORDS and (page.declarations.asks_password or bool(_WALL.search(page.text)))
