"""The rules of many sites, under one limit on the pages that they remember."""

from collections import Counter, OrderedDict
from collections.abc import Callable, Hashable

from topicrawl.urls.rules.family import Page
from topicrawl.urls.rules.site import Forecast, Rule, SiteRules

_MAX_PAGES = 50_000
_MIRRORED_PAGES = 3  # Two sites share their rules once they have the same content at so many of the same paths.


class Sites:
    """Over the limit, the site that was used least lately forgets its oldest page. Its rules stay."""

    def __init__(self, make: Callable[[str], SiteRules] = lambda _: SiteRules()) -> None:
        self._make = make
        self.rules: dict[str, SiteRules] = {}
        self.mirrors: dict[str, str] = {}
        """For a site that mirrors another, that one, whose rules it goes by."""
        self._sizes: OrderedDict[str, int] = OrderedDict()
        self._total = 0
        self._forgotten: set[int] = set()
        """Sites that start empty when they come up again. To make them anew would only push out others, in turn."""
        self._first_seen: OrderedDict[int, str] = OrderedDict()
        self._shared: Counter[tuple[str, str]] = Counter()

    def home_of(self, site: str) -> str:
        return self.mirrors.get(site, site)

    def of(self, site: str) -> SiteRules:
        if (site := self.home_of(site)) not in self.rules:
            self.rules[site] = SiteRules() if hash(site) in self._forgotten else self._make(site)
        return self.rules[site]

    def observe(self, site: str, page: Page, cluster: Hashable, *, is_weak: bool) -> list[Rule]:
        page.cluster, page.is_weak = cluster, is_weak
        if not is_weak:
            self._look_for_mirror(self.home_of(site), page)
        refuted = self.of(site).observe(page)
        self._count(self.home_of(site))
        return refuted

    def forecast(self, site: str, page: Page, *, is_cautious: bool = False) -> Forecast | None:
        found = self.of(site).forecast(page, is_cautious=is_cautious)
        self._count(self.home_of(site))
        return found

    def _look_for_mirror(self, site: str, page: Page) -> None:
        key = hash((page.cluster, page.parts.path, page.parts.items))
        other = self.home_of(self._first_seen.setdefault(key, site))
        if len(self._first_seen) > _MAX_PAGES:
            self._first_seen.popitem(last=False)
        if other == site:
            return
        if len(self._shared) > _MAX_PAGES:
            self._shared.clear()
        self._shared[site, other] += 1
        if self._shared[site, other] + self._shared[other, site] >= _MIRRORED_PAGES:
            mirror, home = sorted([site, other], key=lambda own: (len(self.of(own)), -len(own)))
            for own in self.rules.pop(mirror).observed():
                self.of(home).observe(own)
            self._total -= self._sizes.pop(mirror, 0)
            self.mirrors |= {own: home for own, former in [*self.mirrors.items(), (mirror, mirror)] if former == mirror}

    def _count(self, site: str) -> None:
        size = len(self.rules[site])
        self._total += size - self._sizes.pop(site, 0)
        self._sizes[site] = size
        while self._total > _MAX_PAGES:
            oldest, size = next(iter(self._sizes.items()))
            if size:
                self.rules[oldest].forget_oldest()
                self._sizes[oldest], self._total = size - 1, self._total - 1
                continue
            del self._sizes[oldest]
            if not (self.rules[oldest].families or any(rule.is_trusted for rule in self.rules[oldest].fixed_pages)):
                del self.rules[oldest]
                self._forgotten.add(hash(oldest))
