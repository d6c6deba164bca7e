"""The title, author and date that a file states, less what its program has filled in by itself."""

import datetime
import re
from contextlib import suppress

from topicrawl.pages.blocks import tidy

_MAX_CHARACTERS = 300
_NO_TITLE = re.compile(
    r"untitled.*|microsoft \w+ - .*|.*\.\w{2,4}|about:blank|(?:document|slide|layout) ?\d*|\W*|unknown title"
    r"|(?:powerpoint )?presentation",
    re.I,
)
_NO_AUTHOR = re.compile(
    r"admin\w*|user\d*|owner|unknown(?: author)?|anonymous|hp|dell|lenovo|pc|(?:windows|microsoft office) user|\W*"
    r"|openpyxl|python-docx|apache poi",
    re.I,
)


def real_title(stated: str) -> str:
    title = tidy(stated)[:_MAX_CHARACTERS]
    return "" if _NO_TITLE.fullmatch(title) else title


def real_author(stated: str) -> str | None:
    author = tidy(stated)[:_MAX_CHARACTERS]
    return None if _NO_AUTHOR.fullmatch(author) else author


def day_of(stamp: str) -> str | None:
    """Of 2026-03-05T10:00, or of a PDF's D:202603051000."""
    with suppress(ValueError):
        return datetime.date.fromisoformat(stamp.removeprefix("D:").replace("-", "")[:8]).isoformat()
    return None
