"""Two forms of URL that carry the same values in other places, such as /item/{0}.html and /show?id={0}."""

import re
from functools import lru_cache

from topicrawl.urls.rules.parts import Parts

_MAX_VALUES = 3
_MAX_CHARACTERS = 300  # Bounds the matching, which can take a power of the length.
_NUMBER = re.compile(r"\d+")
_SLOT = re.compile(r"\{(\d)\}")


def spelling(parts: Parts, names: tuple[str, ...]) -> str:
    """The path, with those of the named parameters that the URL has."""
    query = "&".join([f"{name}={parts.query[name]}" for name in names if name in parts.query])
    return f"/{'/'.join(parts.path)}{'?' * bool(query)}{query}"


def forms_of(one: Parts, other: Parts, names: tuple[str, ...]) -> list[list[str]]:
    """Guesses at the source's and the target's form: with a slot for one value that they share, or for all."""
    texts = [spelling(one, names), spelling(other, names)]
    if len(both := "".join(texts)) > _MAX_CHARACTERS or "{" in both or "}" in both or not both.isprintable():
        return []
    unmoved = {mine for mine, theirs in zip(one.path[:-1], other.path[:-1], strict=False) if mine == theirs}
    values = {*one.path, *other.path, *(parts.query.get(name, "") for parts in (one, other) for name in names)}
    ranked = sorted({*values, *_NUMBER.findall(texts[0])} - unmoved - {""}, key=lambda own: (-len(own), own))
    shared = [value for value in ranked if all(_place_of(value, text) >= 0 for text in texts)][:_MAX_VALUES]
    return [_slotted(texts, chosen) for chosen in [[value] for value in shared] + [shared] * (len(shared) > 1)]


def _slotted(texts: list[str], values: list[str]) -> list[str]:
    """A control character stands for each slot until they are numbered, from the left of the source."""
    for mark, value in enumerate(values):
        if min(places := [_place_of(value, text) for text in texts]) >= 0:
            texts = [text[:at] + chr(mark) + text[at + len(value) :] for text, at in zip(texts, places, strict=True)]
    texts = sorted(texts, key=lambda text: (len(text), text), reverse=True)
    slots = {mark: f"{{{n}}}" for n, mark in enumerate(own for own in map(ord, texts[0]) if own < _MAX_VALUES)}
    return [text.translate(slots) for text in texts]


def moved(text: str, source: str, target: str) -> str | None:
    """None if the text does not have the source's form."""
    match = _pattern(source).fullmatch(text) if len(text) <= _MAX_CHARACTERS else None
    return _SLOT.sub(lambda slot: match[int(slot[1]) + 1], target) if match else None


def is_move(source: str, target: str) -> bool:
    slots = _SLOT.findall(source)
    return slots == sorted(_SLOT.findall(target)) == list(map(str, range(min(len(slots), _MAX_VALUES))))


def _place_of(value: str, form: str) -> int:
    """The last place where a value stands by itself, and is no parameter's name."""
    at = form.rfind(value)
    while at > 0:
        after = form[at + len(value) : at + len(value) + 1]
        if not (form[at - 1].isalnum() or after.isalnum() or after == "="):
            return at
        at = form.rfind(value, 0, at + len(value) - 1)
    return -1


@lru_cache(maxsize=1000)
def _pattern(form: str) -> re.Pattern[str]:
    literals = _SLOT.split(form)[::2]
    return re.compile(("([^?&]+)" if len(literals) == 2 else "([^/?&]+)").join(map(re.escape, literals)))
