"""Pairwise rules: what must be left out of two duplicates' URLs to make them the same."""

import re
from typing import Literal, NamedTuple

from topicrawl.urls.rules.parts import Parts

_DELIMITER = re.compile(r"([-_.,;:=~+!()@])")
_MOST_NAMES = 4


class Change(NamedTuple):
    """Two URLs with the same remainder are a pair. With nothing left out, they differ in order or escapes only."""

    origin: bool = False
    names: tuple[str, ...] = ()
    """Of the query."""
    path: Literal["", "segment", "token", "tail", "literal", "case"] = ""
    """The segment at `place`, one `token` of that, all from there on, those that are `text`, or letter case."""
    place: int = 0
    token: int = 0
    text: str = ""

    def remainder(self, parts: Parts) -> int:
        query = [item for item in parts.query.items() if item[0] not in self.names]
        return hash((self.origin or parts.origin, self._path(parts.path) if self.path else parts.path, *query))

    def is_needed(self, one: Parts, other: Parts) -> bool:
        """Whether a pair differs in all that is left out. If not, it belongs to a smaller change."""
        if (self.path and one.path == other.path) or (self.origin and one.origin == other.origin):
            return False
        return all(one.query.get(name) != other.query.get(name) for name in self.names)

    def _path(self, path: tuple[str, ...]) -> tuple[str, ...]:
        if self.path == "tail":
            return path[: self.place]
        if self.path == "literal":
            return tuple([segment for segment in path if segment and segment != self.text])
        if self.path == "case":
            return tuple(map(str.lower, path))
        if self.place >= len(path):
            return path
        rest, pieces = list(path), _DELIMITER.split(path[self.place]) if self.path == "token" else [""]
        pieces[self.token % len(pieces)] = "/"
        rest[self.place] = "".join(pieces)
        return tuple(rest)


def changes_between(one: Parts, other: Parts) -> list[Change]:
    """Those that two duplicates suggest; none if they differ in too much."""
    names = tuple(sorted({name for name, _ in one.query.items() ^ other.query.items()}))
    if len(names) > _MOST_NAMES:
        return []
    change = Change(one.origin != other.origin, names)
    if one.path == other.path:
        return [change]
    found = _path_changes(change, *sorted([one.path, other.path], key=len))
    return [own for own in found if own.remainder(one) == own.remainder(other)]


def _path_changes(change: Change, short: tuple[str, ...], long: tuple[str, ...]) -> list[Change]:
    if list(map(str.lower, short)) == list(map(str.lower, long)):
        return [change._replace(path="case")]
    place = next(n for n, segment in enumerate(long) if short[n : n + 1] != (segment,))
    found = [change._replace(path="literal", text=max(set(long) - set(short), default=""))]
    if len(short) == len(long):
        found.append(change._replace(path="segment", place=place))
        pieces, others = _DELIMITER.split(long[place]), _DELIMITER.split(short[place])
        if len(pieces) == len(others) > 1:
            token = next(n for n, piece in enumerate(pieces) if piece != others[n])
            # A token near the end is counted from there, as names before it vary in length.
            token -= len(pieces) * (2 * token >= len(pieces))
            found.append(change._replace(path="token", place=-1 if place == len(long) - 1 else place, token=token))
    if place and short[-1] != long[-1]:
        found.append(change._replace(path="tail", place=place))
    return found
