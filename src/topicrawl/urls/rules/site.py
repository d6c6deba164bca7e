"""Learns one site's rules from a window of its latest pages, so that memory and time for a URL stay flat."""

from collections import OrderedDict, deque
from collections.abc import Hashable, Iterable
from itertools import islice
from typing import NamedTuple

from topicrawl.urls.rules.changes import Change, changes_between
from topicrawl.urls.rules.contexts import Leaf
from topicrawl.urls.rules.doubts import may_hide_content
from topicrawl.urls.rules.family import Family, Page
from topicrawl.urls.rules.fixed_pages import FixedPage, FixedPages
from topicrawl.urls.rules.parts import Parts
from topicrawl.urls.rules.targets import takes_any_value, targets

WINDOW = 20_000
_MAX_FAMILIES, _PROPOSALS, _MAX_PROPOSED = 24, 3, 2000
_REPLAYED = 1000  # A new family learns from so many pages that came before it.
_MATES = 4


Rule = Change | FixedPage


class Forecast(NamedTuple):
    twin: str
    """An observed URL with the same content."""
    rules: tuple[Rule, ...]
    """Those that lead from the twin to the URL."""
    is_doubtful: bool = False
    """Whether the last of them could hide other content."""


class SiteRules:
    def __init__(self, families: Iterable[Family] = (), fixed_pages: Iterable[FixedPage] = ()) -> None:
        self.fixed_pages = FixedPages(self._latest_observed, fixed_pages)
        self.families = {family.change: family for family in families}
        self._pages: OrderedDict[str, Page] = OrderedDict()
        self._clusters: dict[Hashable, list[Page]] = {}
        self._proposed: dict[Change, set[Hashable]] = {}
        self._dropped: deque[Change] = deque(maxlen=_MAX_PROPOSED)

    def __len__(self) -> int:
        return len(self._pages)

    def observe(self, page: Page) -> list[Rule]:
        """Returns the rules that it refutes in some context. What those have skipped is no longer to be trusted."""
        if page.url in self._pages:
            self._forget(page.url)
        mates = self._clusters.setdefault(page.cluster, [])
        if not page.is_weak:
            for change in dict.fromkeys(own for mate in mates for own in changes_between(page.parts, mate.parts)):
                self._propose(change, page.cluster)
        failed = self.fixed_pages.observe(page, mates)
        mates.append(page)
        if len(mates) > _MATES:  # The first ones stay, as they tend to be the plainest.
            del mates[_MATES // 2]
        refuted = self._add(page)
        for change in refuted:
            family = self.families[change]
            for own in [own for own in self._pages.values() if change in own.changes]:
                if own.changes[-1] != change or not any(family.twins_of(own)):
                    self._forget(own.url)
        return [*refuted, *failed]

    def forecast(self, page: Page, *, is_cautious: bool = False) -> Forecast | None:
        """None for "fetch it". A cautious caller fetches a doubtful twin all the same, so nothing is built on that."""
        if (known := self._pages.get(page.url)) and not known.twin:
            return Forecast(known.url, ())
        if (found := self._best_twin(page, is_cautious=is_cautious)) is None:
            return self._forecast_fixed(page)
        family, leaf, other = found
        if leaf.wants_check():
            return None
        twin = other.twin or other.url
        changes = (*(change for change in other.changes if change != family.change), family.change)
        if is_cautious and may_hide_content(family.change, leaf, page.parts, other.parts):
            return Forecast(twin, changes, is_doubtful=True)
        family.saved += 1
        page.twin, page.cluster, page.is_weak, page.changes = twin, other.cluster, other.is_weak, changes
        if not known:  # It leads on to URLs that differ from it in another way.
            self._add(page)
        return Forecast(twin, changes)

    def normalize(self, page: Page) -> str:
        known = self._pages.get(page.url)
        found = None if known and not known.twin else self._best_twin(page)
        if (same := found[2] if found else known if known and not known.twin else None) and not same.is_weak:
            page = min(self._clusters.get(same.cluster, [same]), key=lambda mate: (len(mate.url), mate.url))
        elif (fixed := self.fixed_pages.rule_for(page)) and fixed.twin and fixed.is_for_return_address:
            page = fixed.twin
        return self._plainest(page)

    def observed(self) -> list[Page]:
        return [page for page in self._pages.values() if not page.twin]

    def forget_oldest(self) -> None:
        self._forget(next(iter(self._pages)))

    def _latest_observed(self) -> Iterable[Page]:
        return (page for page in islice(reversed(self._pages.values()), _REPLAYED) if not page.twin)

    def _plainest(self, page: Page) -> str:
        """Each step gives a shorter URL, or an equally long one that sorts first."""
        for family in self.families.values():
            for url in targets(family, page):
                if (len(url), url) >= (len(page.url), page.url):
                    continue
                target = Page.at(url, Parts.of(url))
                if family.rule_for(page, target) or takes_any_value(family, page, target):
                    return self._plainest(target)
        return page.url

    def _best_twin(self, page: Page, *, is_cautious: bool = False) -> tuple[Family, Leaf, Page] | None:
        """None also if the rules disagree."""
        found = [(family, *twin) for family in self.families.values() for twin in family.twins_of(page)]
        if len({other.cluster for _, _, other in found}) != 1:
            return None
        if is_cautious:
            found = [
                (family, leaf, other)
                for family, leaf, other in found
                if not may_hide_content(family.change, leaf, page.parts, other.parts)
            ] or found
        return max(found, key=lambda twin: twin[1].support)

    def _forecast_fixed(self, page: Page) -> Forecast | None:
        rule = self.fixed_pages.rule_for(page)
        if rule is None or rule.twin is None or self.fixed_pages.wants_check(rule):
            return None
        rule.saved += 1
        return Forecast(rule.twin.url, (rule,), is_doubtful=not rule.is_for_return_address)

    def _propose(self, change: Change, cluster: Hashable) -> None:
        if change in self.families:
            return
        if len(self._proposed) > _MAX_PROPOSED:
            best = sorted(self._proposed.items(), key=lambda item: -len(item[1]))
            self._proposed = dict(best[: _MAX_PROPOSED // 10])
        (clusters := self._proposed.setdefault(change, set())).add(cluster)
        is_full = len(self.families) >= _MAX_FAMILIES
        # Paths suggest changes without end, and must not keep out a parameter that is tried for the first time.
        is_favoured = not change.path and len(change.names) == 1 and change not in self._dropped
        if len(clusters) < _PROPOSALS * (10 if is_full and not is_favoured else 1):
            return
        del self._proposed[change]
        if is_full:
            del self.families[least := min(self.families, key=lambda known: self.families[known].saved)]
            self._dropped.append(least)
        family = self.families[change] = Family(change)
        for page in list(islice(reversed(self._pages.values()), _REPLAYED))[::-1]:
            family.add(page)

    def _add(self, page: Page) -> list[Change]:
        self._pages[page.url] = page
        refuted = [change for change, family in self.families.items() if family.add(page)]
        if len(self._pages) > WINDOW:
            self.forget_oldest()
        return refuted

    def _forget(self, url: str) -> None:
        page = self._pages.pop(url)
        for family in self.families.values():
            family.forget(page)
        if mates := [mate for mate in self._clusters.pop(page.cluster, ()) if mate is not page]:
            self._clusters[page.cluster] = mates
