"""The patterns that a URL belongs to, by which a trap's pages are counted together."""

import re
from typing import NamedTuple

from topicrawl.urls.parsing import host_of, key_of, path_of

_NUMBER = re.compile(r"%[0-9A-F]{2}|(?P<number>[0-9a-f]{8,}|\d+)")
_NAME = re.compile(r"(?:^|[&;])([^=&;]+)")
_MAX_NAMES = 2  # Facets combine without end, so longer lists of names all count as one.
_DEEPEST = 6
_DATE = re.compile(
    r"(?:year|yr|\by|date|month|day|cal[a-z]*|events?|agenda)[=/_-](\d{4})(?:[-/]?(\d\d?)(?:[-/]?(\d\d?))?)?(?!\d)"
    r"|(?<!\d)(\d{4})-(\d\d)(?!\d)",
    re.IGNORECASE,
)
_YEARS_AHEAD = 5


class Shapes(NamedTuple):
    own: str
    """The path with * for each number, and the names of the parameters."""
    wider: tuple[str, ...]
    """All paths under its first folder, and all of its depth."""


def shapes_of(url: str) -> Shapes:
    url = key_of(url)
    host, query = host_of(url), url.partition("?")[2]
    path = _NUMBER.sub(lambda match: "*" if match["number"] else match[0], path_of(url))
    names = sorted({_NUMBER.sub("*", name) for name in _NAME.findall(query)})
    own = f"{host}{path}" + ("" if not names else "?..." if len(names) > _MAX_NAMES else f"?{'&'.join(names)}")
    segments = path.split("/")[1:]
    depth = f"{host}{'/...' * min(len(segments), _DEEPEST)}"
    return Shapes(own, (f"{host}/{segments[0]}/**", depth) if len(segments) > 1 else (depth,))


def is_calendar_step(url: str, parent: str, this_year: int) -> bool:
    """Whether a link leads from one date to another, years ahead."""
    match = _DATE.search(url)
    if not match or int(match[1] or match[4]) <= this_year + _YEARS_AHEAD:
        return False
    return _without_page_numbers(url) != _without_page_numbers(parent) and shapes_of(url).own == shapes_of(parent).own


def _without_page_numbers(url: str) -> str:
    return re.sub(r"(?:page|p|id|start|offset)[=/]\d+", "", url)
