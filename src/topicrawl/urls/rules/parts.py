"""A URL as keys and values."""

import re
from dataclasses import dataclass
from urllib.parse import unquote_plus

Facts = dict[str, str]

_TOLD_SEGMENTS = 4
_SEPARATOR = re.compile("[&;]")


@dataclass(frozen=True, slots=True)
class Parts:
    origin: str
    path: tuple[str, ...]
    query: dict[str, str]
    """Decoded, in the order of the names. A name that repeats has its values joined."""
    items: tuple[tuple[str, str], ...]

    @classmethod
    def of(cls, url: str) -> "Parts":
        """`url` is as `resolve` gives it."""
        place, _, query = url.partition("?")
        scheme, _, host, *path = place.split("/")
        pairs: dict[str, str] = {}
        for name, _, value in (part.partition("=") for part in _SEPARATOR.split(query) if part):
            value = unquote_plus(value, errors="surrogateescape")
            pairs[name] = f"{pairs[name]}&{value}" if name in pairs else value
        items = tuple(sorted(pairs.items()))
        return cls(f"{scheme}//{host}", tuple(path), dict(items), items)

    def facts(self) -> Facts:
        """What a rule's context can ask about."""
        found = {f"/{place + 1}": segment for place, segment in enumerate(self.path[:_TOLD_SEGMENTS])}
        found |= {f"?{name}": value for name, value in self.query.items()}
        depth = min(len(self.path), _TOLD_SEGMENTS)
        return found | {"origin": self.origin, "depth": str(depth), "names": " ".join(self.query)}


def without_names(url: str, names: tuple[str, ...]) -> str:
    """The rest of the query keeps its spelling."""
    place, _, query = url.partition("#")[0].partition("?")
    kept = "".join(part for part in re.split("(?=[&;])", query) if part.lstrip("&;").partition("=")[0] not in names)
    return f"{place}?{kept.lstrip('&;')}".removesuffix("?")
