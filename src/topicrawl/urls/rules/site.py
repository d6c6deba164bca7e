"""Learns one site's rules from a window of its latest pages, so that memory and time for a URL stay flat."""

from collections import Counter, OrderedDict
from collections.abc import Hashable
from dataclasses import replace
from itertools import islice

from topicrawl.urls.rules.changes import Change, changes_between
from topicrawl.urls.rules.contexts import Leaf
from topicrawl.urls.rules.family import Family, Page
from topicrawl.urls.rules.parts import without_names

_WINDOW = 20_000
_MOST_FAMILIES, _PROPOSALS, _MOST_PROPOSED = 24, 3, 2000
_REPLAYED = 1000  # A new family learns from so many pages that came before it.
_MATES = 4


class SiteRules:
    def __init__(self) -> None:
        self._pages: OrderedDict[str, Page] = OrderedDict()
        self._clusters: dict[Hashable, list[Page]] = {}
        self._families: dict[Change, Family] = {}
        self._proposed: Counter[Change] = Counter()

    def observe(self, page: Page) -> None:
        if page.url in self._pages:
            self._forget(page.url)
        mates = self._clusters.setdefault(page.cluster, [])
        for change in dict.fromkeys(own for mate in mates for own in changes_between(page.parts, mate.parts)):
            self._propose(change)
        mates.append(page)
        if len(mates) > _MATES:  # The first ones stay, as they tend to be the plainest.
            del mates[_MATES // 2]
        self._add(page)
        for family in self._families.values():
            family.regrow()

    def duplicate_of(self, page: Page) -> str | None:
        if (known := self._pages.get(page.url)) and not known.twin:
            return known.url
        found = self._best_twin(page)
        if found is None or found[1].wants_check():
            return None
        family, _, other = found
        family.uses += 1
        page.twin, page.cluster = other.twin or other.url, other.cluster
        if not known:  # It leads on to URLs that differ from it in another way.
            self._add(page)
        return page.twin

    def normalize(self, page: Page) -> str:
        known = self._pages.get(page.url)
        found = None if known and not known.twin else self._best_twin(page)
        if same := found[2] if found else known if known and not known.twin else None:
            page = min(self._clusters.get(same.cluster, [same]), key=lambda mate: (len(mate.url), mate.url))
        return self._stripped(page)

    def _stripped(self, page: Page) -> str:
        for change, family in self._families.items():
            if change.names and not change.path and not change.origin and set(change.names) <= set(page.parts.query):
                url = without_names(page.url, change.names)
                query = {name: value for name, value in page.parts.query.items() if name not in change.names}
                if family.rule_for(page, target := Page.at(url, replace(page.parts, query=query))):
                    return self._stripped(target)
        return page.url

    def _best_twin(self, page: Page) -> tuple[Family, Leaf, Page] | None:
        """None also if the rules disagree."""
        found = [(family, *twin) for family in self._families.values() for twin in family.twins_of(page)]
        is_agreed = len({other.cluster for _, _, other in found}) == 1
        return max(found, key=lambda own: own[1].support) if is_agreed else None

    def _propose(self, change: Change) -> None:
        if change in self._families:
            return
        if len(self._proposed) > _MOST_PROPOSED:
            self._proposed = Counter(dict(self._proposed.most_common(_MOST_PROPOSED // 10)))
        self._proposed[change] += 1
        is_full = len(self._families) >= _MOST_FAMILIES
        if self._proposed[change] < _PROPOSALS * (10 if is_full else 1):
            return
        del self._proposed[change]
        if is_full:
            del self._families[min(self._families, key=lambda own: self._families[own].uses)]
        family = self._families[change] = Family(change)
        for page in list(islice(reversed(self._pages.values()), _REPLAYED))[::-1]:
            family.add(page)

    def _add(self, page: Page) -> None:
        self._pages[page.url] = page
        for family in self._families.values():
            family.add(page)
        if len(self._pages) > _WINDOW:
            self._forget(next(iter(self._pages)))

    def _forget(self, url: str) -> None:
        page = self._pages.pop(url)
        for family in self._families.values():
            family.forget(page)
        if mates := [mate for mate in self._clusters.pop(page.cluster, ()) if mate is not page]:
            self._clusters[page.cluster] = mates
