"""Tells the rules that could hide other content: those that ignore a version, a language or a folder.

Two versions of a manual may be the same on nineteen pages of twenty, so no number of pairs proves such a rule.
"""

import re

from topicrawl.text.languages import LANGUAGES
from topicrawl.urls.rules.changes import Change
from topicrawl.urls.rules.contexts import Leaf
from topicrawl.urls.rules.parts import Parts

_ENDLESS = 30  # Values. Sites seldom have more versions or languages, and session ids soon do.
_NAME_OF_CHOICE = re.compile(
    r"v|l|hl|lng|rev|oldid|page|tab|.*(?:lang|locale|version|edition|release|revision|region|country|currency).*",
    re.IGNORECASE,
)
_LANGUAGE_OR_REGION = r"[a-z]{2}(?:[-_][a-z]{2,4})?|" + "|".join(language.names[0] for language in LANGUAGES.values())
_VERSION = r"(?:v|ver|version|r)?[-_]?\d{1,4}(?:[._-](?:\d{1,4}|x))*|latest|stable|current|dev|beta|next|old|new"
_CHOICE = re.compile(f"{_LANGUAGE_OR_REGION}|{_VERSION}", re.IGNORECASE)
_SWITCH = frozenset(["", "0", "1"])
_RANDOM = re.compile(r"(?=.*\d)[^\W_]{12,}")
_TOKEN_END = re.compile(r"[./;,=_-]")
_HOST_LABEL_END = re.compile(r"[.-]")


def may_hide_content(change: Change, leaf: Leaf, one: Parts, other: Parts) -> bool:
    """Of a rule that takes two URLs for twins."""
    if change.origin and _is_other_edition(one.origin, other.origin):
        return True
    if change.path not in ("", "case") and _is_other_folder(change, leaf, one.path, other.path):
        return True
    return change.path != "move" and any(_chooses(name, leaf, one, other) for name in change.names)


def _chooses(name: str, leaf: Leaf, one: Parts, other: Parts) -> bool:
    if _NAME_OF_CHOICE.fullmatch(name):
        return True
    values = {one.query.get(name, ""), other.query.get(name, "")}
    return not values <= _SWITCH and not _keeps_changing(leaf, f"?{name}") and any(map(_CHOICE.fullmatch, values))


def _is_other_edition(one: str, other: str) -> bool:
    """As de.example.org and example.de are of example.com."""
    hosts = (origin.partition("//")[2].partition(":")[0] for origin in (one, other))
    labels, others = (set(_HOST_LABEL_END.split(host)) for host in hosts)
    return any(_CHOICE.fullmatch(label) for label in labels ^ others if not label.isdigit())


def _is_other_folder(change: Change, leaf: Leaf, one: tuple[str, ...], other: tuple[str, ...]) -> bool:
    if change.path == "segment" and _keeps_changing(leaf, f"/{change.place + 1}"):
        return False
    folders = (set(one[:-1]) - set(other)) | (set(other[:-1]) - set(one))
    if change.path == "between":
        return bool(_NAME_OF_CHOICE.fullmatch(change.text[1:-1]))
    if change.path in ("segment", "literal") and any(name and not _RANDOM.fullmatch(name) for name in folders):
        return True
    tokens, others = (set(_TOKEN_END.split("/".join(path))) for path in (one, other))
    differing = tokens ^ others
    if change.path not in ("token", "segment"):  # Among the words of a slug, "of" is no language.
        differing &= folders
    return any(map(_CHOICE.fullmatch, differing))


def _keeps_changing(leaf: Leaf, key: str) -> bool:
    return len(leaf.values.get(key, ())) > _ENDLESS
