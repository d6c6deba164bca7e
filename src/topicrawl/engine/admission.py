"""Whether a URL may enter the frontier, and if not, why."""

from collections.abc import Iterable

from topicrawl.engine.settings import Settings
from topicrawl.engine.traps import Traps
from topicrawl.store.corrections import Removals
from topicrawl.store.reasons import Reason
from topicrawl.store.urls import Entry, Role, Standing
from topicrawl.urls.patterns import Patterns, trap_in
from topicrawl.urls.scope import Scope

MOST_HOPS = 10

Refusal = tuple[Reason, str | None]


class Admission:
    def __init__(self, settings: Settings, landings: Iterable[str], traps: Traps, removals: Removals) -> None:
        """`landings` are where start URLs have redirected to."""
        self._settings, self._traps, self._removals = settings, traps, removals
        self.scope = Scope(settings.scope, [*settings.start_urls, *landings])
        self._include, self._exclude = Patterns(settings.include), Patterns(settings.exclude)

    def refusal(self, entry: Entry) -> Refusal | None:
        if entry.role != Role.LINK:
            return None
        if refusal := self._listing_refusal(entry) if entry.is_listing else self._page_refusal(entry):
            return refusal
        if pattern := self._exclude.match(entry.url):
            return Reason.EXCLUDED, f"it matches --exclude {pattern}"
        if self._removals.has_site_of(entry.url):
            return Reason.EXCLUDED, "you removed its site"
        if trap := trap_in(entry.url) or self._traps.refusal(entry):
            return Reason.TRAP, trap
        # The pages in a listing are a step deeper than it is.
        if self._settings.max_depth is not None and entry.depth + entry.is_listing > self._settings.max_depth:
            return Reason.TOO_DEEP, None
        if entry.standing == Standing.NOFOLLOW:
            return Reason.NOFOLLOW, None
        if self._settings.focus == "hard" and entry.standing < Standing.ENDORSED:
            return Reason.UNFOCUSED, None
        return None

    def resource_refusal(self, url: str) -> str | None:
        """For what a page's scripts ask for. It may lie anywhere on a host that is in scope."""
        if not self.scope.holds_host(url):
            return Reason.OUT_OF_SCOPE.meaning
        return Reason.EXCLUDED.meaning if self.is_shut_out(url) else None

    def is_shut_out(self, url: str) -> bool:
        return bool(self._exclude.match(url)) or self._removals.has_site_of(url)

    def _page_refusal(self, entry: Entry) -> Refusal | None:
        if not self.scope.holds(entry.url):
            return Reason.OUT_OF_SCOPE, None
        if self._include and not self._include.match(entry.url):
            return Reason.EXCLUDED, "it matches no --include"
        return None

    def _listing_refusal(self, entry: Entry) -> Refusal | None:
        """A sitemap at the top of a site also lists the folder that the crawl keeps to."""
        if not self.scope.holds_host(entry.url):
            return Reason.OUT_OF_SCOPE, None
        if not self._settings.sitemaps:
            return Reason.EXCLUDED, "sitemaps and feeds are off"
        if entry.hops > MOST_HOPS:
            return Reason.TRAP, f"sitemap indexes nested more than {MOST_HOPS} deep"
        return None
