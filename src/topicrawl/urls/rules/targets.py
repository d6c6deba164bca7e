"""The URLs that a change could turn a URL into, for when no twin of it has been seen."""

from collections.abc import Iterator
from urllib.parse import quote

from topicrawl.urls.parsing import resolve
from topicrawl.urls.rules.changes import without_between
from topicrawl.urls.rules.family import Family, Page
from topicrawl.urls.rules.moves import moved, spelling
from topicrawl.urls.rules.parts import Parts, without_names


def targets(family: Family, page: Page) -> Iterator[str]:
    """Guesses, for the family's rules to accept or not."""
    change, parts = family.change, page.parts
    query = without_names(page.url, change.names).partition("?")[2]
    if not (change.names or change.path or change.origin):
        query = "&".join(sorted(query.split("&"), key=lambda part: part.partition("=")[0]))
    remainder = change.remainder(parts)
    for path in _paths(family, page):
        for origin in _seen(family, "origin") if change.origin else [parts.origin]:
            url = resolve(f"{origin}{path}{'&' if '?' in path else '?'}{query}" if query else origin + path)
            if url and change.remainder(parts.of(url)) == remainder:
                yield url


def takes_any_value(family: Family, page: Page, target: Page) -> bool:
    """Whether parameters are ignored whatever they say. A session id can then go, though no URL has lacked it."""
    change = family.change
    if change.path or change.origin or not change.names:
        return False
    unseen = "&".join(f"{name}=%00" for name in change.names)
    probe = f"{target.url}{'&' if '?' in target.url else '?'}{unseen}"
    return family.rule_for(page, Page.at(probe, Parts.of(probe))) is not None


def _paths(family: Family, page: Page) -> list[str]:
    change, path = family.change, page.parts.path
    place = change.place
    if change.path == "move":
        text = moved(spelling(page.parts, change.names), change.text, change.end)
        return [quote(text, safe="/?&=%:@,;+!$'()*", errors="surrogateescape")] if text else []
    found = [path]
    if change.path == "literal":
        rest = tuple(segment for segment in path if segment and segment != change.text)
        found = [(*rest, ""), rest]
    elif change.path == "tail":
        found = [(*path[:place], ""), path[:place]]
    elif change.path == "case":
        found = [tuple(map(str.lower, path))]
    elif change.path == "between":
        found = [tuple(without_between(segment, change.text, change.end) for segment in path)]
    elif change.path == "segment":
        found = [(*path[:place], name, *path[place + 1 :]) for name in _seen(family, f"/{place + 1}")]
    return [f"/{'/'.join(own)}" for own in found]


def _seen(family: Family, key: str) -> list[str]:
    """The values that a key has had in the latest pairs, the shortest first. None if they keep changing."""
    latest = [trial.facts for trial in family.latest(20) if trial.is_same]
    values = {facts[own] for facts in latest for own in (key, f"twin {key}") if own in facts}
    return sorted(values, key=lambda value: (len(value), value)) if len(values) < 5 else []
