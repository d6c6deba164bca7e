"""Fixed pages: one page that is shown whatever a parameter says, as long as the rest of the URL stays as it is.

Sites put the page that a visitor comes from into their links to a login form, a site map or a list of changes. Such
URLs have one content between them, which is too little for the rules of a `Family`. A shop whose first items are all
sold out has that too. So only a value that echoes one from another page's URL counts as evidence.
"""

import re
from collections import OrderedDict
from collections.abc import Callable, Hashable, Iterable, Iterator
from dataclasses import dataclass, field
from typing import NamedTuple

from topicrawl.urls.rules.contexts import Checks
from topicrawl.urls.rules.family import Page

# Set on the crawl logs of five applications. At this many values a parameter is taken to have any.
_ANY_VALUE = 6
_ANY_VALUE_BY_PRECEDENT = 3  # Where the same parameter has had any value for another page at the same path.
_MAX_RULES, _MAX_VALUES = 200, 20_000
_STEM = re.compile(r"[^\W\d]+:|/?[^\W\d]+/")  # A wiki's namespace, or a first folder.
_ADDRESS = re.compile(r"/|https?://")
_NAME_OF_RETURN = re.compile(r"return|redir|^next$|^back|came_?from|^dest|^continue|^goto?$|referr?er", re.IGNORECASE)
_PUNCTUATION = re.compile(r"[\W_]+")


class Place(NamedTuple):
    origin: str
    path: tuple[str, ...]
    names: tuple[str, ...]

    @classmethod
    def of(cls, page: Page) -> "Place":
        return cls(page.parts.origin, page.parts.path, tuple(page.parts.query))


@dataclass(slots=True, eq=False)
class FixedPage:
    place: Place
    twin: Page | None
    """One of its URLs that was fetched. A rule from a file has none until then."""
    first: dict[str, str]
    """The query of the first."""
    values: dict[str, set[str]] = field(default_factory=dict)
    """By parameter, up to as many as make it free."""
    stems: dict[str, set[str]] = field(default_factory=dict)
    free_names: list[str] = field(default_factory=list)
    support: int = 0
    is_refuted: bool = False
    saved: int = 0
    checks: int = 0
    failed_checks: int = 0
    checking: Checks = field(default_factory=Checks)

    @property
    def is_trusted(self) -> bool:
        return not self.is_refuted and bool(self.free_names)

    @property
    def has_held(self) -> bool:
        """One that was never asked, since a more general rule came first, is not worth telling."""
        return bool(self.saved or (self.checks and not self.is_trusted))

    @property
    def is_for_return_address(self) -> bool:
        """Where a form sends the visitor afterwards never chooses what the form shows."""
        return all(any(_is_return(name, value) for value in self.values[name]) for name in self.free_names)

    def required_stems(self, name: str) -> set[str] | None:
        return self.stems[name] if len(self.stems[name]) < _ANY_VALUE else None

    def covers(self, page: Page) -> bool:
        return all(self._allows(name, value) for name, value in page.parts.items)

    def add(self, page: Page) -> None:
        for name, value in page.parts.items:
            for seen, item in (self.values, value), (self.stems, _stem(value)):
                if len(seen.setdefault(name, set())) < _ANY_VALUE:
                    seen[name].add(item)

    def _allows(self, name: str, value: str) -> bool:
        if name not in self.free_names:
            return value in self.values[name]
        stems = self.required_stems(name)
        return stems is None or _stem(value) in stems


class FixedPages:
    def __init__(self, latest: Callable[[], Iterable[Page]], given: Iterable[FixedPage] = ()) -> None:
        """`latest` gives the site's latest observed pages."""
        self._latest = latest
        self._rules: dict[Place, list[FixedPage]] = {}
        self._count = 0
        self._values: OrderedDict[int, Hashable] = OrderedDict()  # With the content of the first URL that had each.
        for rule in given:
            self._add(rule)

    def __iter__(self) -> Iterator[FixedPage]:
        return (rule for rules in self._rules.values() for rule in rules)

    def rule_for(self, page: Page) -> FixedPage | None:
        found = [rule for rule in self._at(page) if rule.is_trusted and rule.covers(page)]
        return found[0] if len(found) == 1 else None

    def wants_check(self, rule: FixedPage) -> bool:
        """The rules of one path that free the same parameters speak for each other, unless one has failed."""
        alike = [other for other in self._rules[rule.place] if other.free_names == rule.free_names]
        if any(other.is_refuted for other in alike):
            return rule.checking.is_due(rule.support)
        return rule.checking.is_due(sum(other.support for other in alike), is_unconditional=True)

    def observe(self, page: Page, mates: Iterable[Page]) -> list[FixedPage]:
        """`mates` are earlier URLs with its content. Returns the rules that it refutes."""
        refuted, home = [], None
        for rule in self._at(page):
            is_foretold = rule.is_trusted and rule.covers(page)
            if is_foretold and rule.twin is None:
                rule.twin = page
            elif is_foretold:
                rule.checks += 1
            if rule.twin and rule.twin.cluster == page.cluster:
                home = rule
            elif is_foretold:
                rule.is_refuted = True
                rule.failed_checks += 1
                refuted.append(rule)
        if page.parts.items and (home := home or self._begin(page, mates)) and not home.is_refuted:
            self._support(home, page)
        self._remember_values(page)
        return refuted

    def _at(self, page: Page) -> list[FixedPage]:
        return self._rules.get(Place.of(page), []) if self._rules and page.parts.items else []

    def _begin(self, page: Page, mates: Iterable[Page]) -> FixedPage | None:
        place = Place.of(page)
        twin = next((mate for mate in mates if Place.of(mate) == place), None)
        if twin is None or not self._is_evidence(page, twin):
            return None
        rule = FixedPage(place, twin, twin.parts.query)
        rule.add(twin)
        self._add(rule)
        return rule

    def _support(self, rule: FixedPage, page: Page) -> None:
        assert rule.twin
        was_foretold = rule.is_trusted and rule.covers(page)
        rule.add(page)
        rule.support += self._is_evidence(page, rule.twin)
        for name, values in rule.values.items():
            if name not in rule.free_names and self._is_enough(min(len(values), rule.support + 1), name, rule.place):
                rule.free_names.append(name)
                was_foretold = False
        if rule.is_trusted and not was_foretold:  # It reaches further now, perhaps to pages that differ.
            others = (other for other in self._latest() if other.cluster != page.cluster)
            rule.is_refuted = any(Place.of(other) == rule.place and rule.covers(other) for other in others)

    def _is_enough(self, values: int, name: str, place: Place) -> bool:
        if values < _ANY_VALUE_BY_PRECEDENT or values >= _ANY_VALUE:
            return values >= _ANY_VALUE
        precedents = [rule for rule in self._rules[place] if name in rule.free_names]
        return bool(precedents) and all(rule.is_trusted for rule in precedents)

    def _is_evidence(self, page: Page, twin: Page) -> bool:
        """A weak page, such as a login form, may stand in the place of many. Then only a return address counts."""
        differing = page.parts.query.items() - twin.parts.query.items()
        if any(_is_return(name, value) for name, value in differing):
            return True
        is_echo = any(self._values.get(_key(value), page.cluster) != page.cluster for _, value in differing)
        return is_echo and not page.is_weak

    def _remember_values(self, page: Page) -> None:
        for value in page.parts.path[-1], *page.parts.query.values():
            self._values.setdefault(_key(value), page.cluster)
        while len(self._values) > _MAX_VALUES:
            self._values.popitem(last=False)

    def _add(self, rule: FixedPage) -> None:
        if self._count >= _MAX_RULES:
            kept = sorted(self, key=lambda old: (old.saved, old.support))[_MAX_RULES // 2 :]
            self._rules, self._count = {}, 0
            for old in kept:
                self._add(old)
        self._rules.setdefault(rule.place, []).append(rule)
        self._count += 1


def _is_return(name: str, value: str) -> bool:
    return bool(_NAME_OF_RETURN.search(name)) or (name in ("from", "ref") and bool(_ADDRESS.match(value)))


def _stem(value: str) -> str:
    return match[0] if (match := _STEM.match(value)) else ""


def _key(value: str) -> int:
    return hash(_PUNCTUATION.sub("", value).lower())
