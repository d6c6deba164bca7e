"""Pairwise rules: what must be left out of two duplicates' URLs, or moved, to make them the same."""

import re
from typing import Literal, NamedTuple

from topicrawl.urls.rules.moves import forms_of, moved, spelling
from topicrawl.urls.rules.parts import Parts

Kind = Literal["", "segment", "token", "between", "tail", "literal", "case", "move"]

_DELIMITER = re.compile(r"([-_.,;:=~+!()@])")
# What may be a site's own delimiter, before and after a value: ";sid=" and ".", or "QQsZ" and "QQ".
_OPENING = re.compile(r"[-_.,;:~!(@][A-Za-z_]{1,16}[-_=:(]|[A-Z]{2}[a-z]{1,12}[A-Z]")
_CLOSING = re.compile(r"[-_.,;:=~+!()@]|[A-Z]{2}|$")
_MAX_NAMES = 4


class Change(NamedTuple):
    """Two URLs with the same remainder are a pair. With nothing left out, they differ in order or escapes only."""

    origin: bool = False
    names: tuple[str, ...] = ()
    """Of the query."""
    path: Kind = ""
    """The segment at `place`, one `token` of that, all from there on, the segments that are `text`, letter case, or
    what lies between the delimiters `text` and `end`. A move is from the form `text` to the form `end`."""
    place: int = 0
    token: int = 0
    text: str = ""
    end: str = ""

    def remainder(self, parts: Parts) -> int:
        query, names = parts.items, self.names
        if names and not parts.query.keys().isdisjoint(names):
            query = tuple([item for item in query if item[0] not in names])
        return hash((self.origin or parts.origin, self._path(parts) if self.path else parts.path, query))

    def is_needed(self, one: Parts, other: Parts) -> bool:
        """Whether a pair differs in all that is left out. If not, it belongs to a smaller change."""
        if (self.path and one.path == other.path) or (self.origin and one.origin == other.origin):
            return False
        return all(one.query.get(name) != other.query.get(name) for name in self.names)

    def _path(self, parts: Parts) -> tuple[str, ...] | str:
        path = parts.path
        if self.path == "tail":
            return path[: self.place]
        if self.path == "literal":
            return tuple([segment for segment in path if segment and segment != self.text])
        if self.path == "case":
            return "/".join(path).lower()
        if self.path == "between":
            return tuple([without_between(own, self.text, self.end) if self.text in own else own for own in path])
        if self.path == "move":
            return moved(text := spelling(parts, self.names), self.text, self.end) or text
        if self.place >= len(path):
            return path
        rest, pieces = list(path), _DELIMITER.split(path[self.place]) if self.path == "token" else [""]
        pieces[self.token % len(pieces)] = "/"
        rest[self.place] = "".join(pieces)
        return tuple(rest)


def changes_between(one: Parts, other: Parts) -> list[Change]:
    """Those that two duplicates suggest; none if they differ in too much."""
    names = tuple(sorted({name for name, _ in one.query.items() ^ other.query.items()}))
    if len(names) > _MAX_NAMES:
        return []
    change = Change(one.origin != other.origin, names)
    if one.path == other.path:
        return [change]
    found = _path_changes(change, *sorted([one.path, other.path], key=len))
    if any((name in one.query) != (name in other.query) for name in names) or _is_reshaped(one.path, other.path):
        found += [change._replace(path="move", text=text, end=end) for text, end in forms_of(one, other, names)]
    return [own for own in found if own.remainder(one) == own.remainder(other)]


def _is_reshaped(one: tuple[str, ...], other: tuple[str, ...]) -> bool:
    """Whether they differ in more than one folder's name."""
    return one[-1] != other[-1] or len(set(one) ^ set(other)) not in (1, 2)


def _path_changes(change: Change, short: tuple[str, ...], long: tuple[str, ...]) -> list[Change]:
    if list(map(str.lower, short)) == list(map(str.lower, long)):
        return [change._replace(path="case")]
    place = next(n for n, segment in enumerate(long) if short[n : n + 1] != (segment,))
    found = [change._replace(path="literal", text=max(set(long) - set(short), default=""))]
    if len(short) == len(long):
        found.append(change._replace(path="segment", place=place))
        found += _deep_changes(change, short[place], long[place], -1 if place == len(long) - 1 else place)
    if place and short[-1] != long[-1]:
        found.append(change._replace(path="tail", place=place))
    return found


def _deep_changes(change: Change, one: str, other: str, place: int) -> list[Change]:
    """Within a segment. A delimiter becomes the site's own when pairs from several clusters suggest it."""
    one, other = sorted([one, other], key=len)
    start = next((n for n, letter in enumerate(one) if letter != other[n]), len(one))
    if openings := [match for match in _OPENING.finditer(other) if match.start() <= start]:
        closing = _CLOSING.search(other, max(start, openings[-1].end()))
        text, end = openings[-1][0], closing[0] if closing else ""
        found = [change._replace(path="between", text=text, end=end)] * (
            without_between(one, text, end) == without_between(other, text, end)
        )
    else:
        found = []
    pieces, others = _DELIMITER.split(other), _DELIMITER.split(one)
    if len(pieces) == len(others) > 1:
        token = next(n for n, piece in enumerate(pieces) if piece != others[n])
        # A token near the end is counted from there, as names before it vary in length.
        token -= len(pieces) * (2 * token >= len(pieces))
        found.append(change._replace(path="token", place=place, token=token))
    return found


def without_between(segment: str, opening: str, closing: str) -> str:
    before, _, rest = segment.partition(opening)
    return before + ("".join(rest.partition(closing)[1:]) if closing else "")
