"""Whether a URL may enter the frontier, and if not, why. robots.txt is asked later, when the request is due."""

from collections.abc import Callable, Sequence
from typing import Protocol

from topicrawl.config.settings import Settings
from topicrawl.frontier.requests import MAX_HOPS, Rejection
from topicrawl.frontier.traps import Traps
from topicrawl.plugins.calls import Plugin, wrong_result
from topicrawl.store.corrections import Removals, Restorations
from topicrawl.store.reasons import Guess, Reason
from topicrawl.store.urls import Role, Standing, UrlRecord
from topicrawl.urls.patterns import MAX_CHARACTERS, Patterns, trap_in
from topicrawl.urls.scope import Scope

_MAX_DETAIL_CHARACTERS = 300


class UrlFilter(Protocol):
    def reject(self, record: UrlRecord) -> Rejection | None:
        """It is quick, and changes nothing."""


class ScopeFilter:
    def __init__(self, scope: Scope) -> None:
        self._scope = scope

    def reject(self, record: UrlRecord) -> Rejection | None:
        if record.standing == Standing.SITEMAP:
            return None
        # A sitemap at the top of a site also lists the folder that the crawl keeps to.
        is_inside = self._scope.holds_host(record.url) if record.is_listing else self._scope.holds(record.url)
        return None if is_inside else Rejection(Reason.OUT_OF_SCOPE)


class IncludeFilter:
    def __init__(self, patterns: Sequence[str], *, wants_listings: bool) -> None:
        self._patterns = Patterns(patterns)
        self._wants_listings = wants_listings

    def reject(self, record: UrlRecord) -> Rejection | None:
        if record.is_listing:
            return None if self._wants_listings else Rejection(Reason.EXCLUDED, "sitemaps and feeds are off")
        if self._patterns and not self._patterns.match(record.url):
            return Rejection(Reason.EXCLUDED, "it matches no --include")
        return None


class ExcludeFilter:
    def __init__(self, patterns: Sequence[str], removals: Removals) -> None:
        self._patterns = Patterns(patterns)
        self._removals = removals

    def reject(self, record: UrlRecord) -> Rejection | None:
        return self.reject_url(record.url)

    def reject_url(self, url: str) -> Rejection | None:
        if pattern := self._patterns.match(url):
            return Rejection(Reason.EXCLUDED, f"it matches --exclude {pattern}")
        return Rejection(Reason.EXCLUDED, "you removed its site") if self._removals.has_site_of(url) else None


class TrapFilter:
    def __init__(self, traps: Traps, restorations: Restorations) -> None:
        self._restorations = restorations
        self._traps = traps

    def reject(self, record: UrlRecord) -> Rejection | None:
        if record.is_listing and record.hops > MAX_HOPS:
            return Rejection(Reason.TRAP, f"sitemap indexes nested more than {MAX_HOPS} deep")
        trap = trap_in(record.url) or self._traps.refusal(record)
        if not trap or (self._restorations.covers(record.url, Guess.TRAP) and len(record.url) <= MAX_CHARACTERS):
            return None
        return Rejection(Reason.TRAP, trap)


class PathFilter:
    """By the way that leads to a URL."""

    def __init__(self, max_depth: int | None, needs_endorsement: Callable[[], bool]) -> None:
        self._max_depth = max_depth
        self._needs_endorsement = needs_endorsement

    def reject(self, record: UrlRecord) -> Rejection | None:
        # The pages in a listing are a step deeper than it is.
        if self._max_depth is not None and record.depth + record.is_listing > self._max_depth:
            return Rejection(Reason.TOO_DEEP)
        if record.standing == Standing.NOFOLLOW:
            return Rejection(Reason.NOFOLLOW)
        if record.standing == Standing.LINKED and self._needs_endorsement():
            return Rejection(Reason.UNFOCUSED)
        return None


class CustomFilter:
    def __init__(self, plugin: Plugin) -> None:
        self._plugin = plugin

    def reject(self, record: UrlRecord) -> Rejection | None:
        why = self._plugin.call_here(record.as_candidate())
        # True and False are refused, since people mean opposite things by them.
        if not isinstance(why, str | None):
            raise wrong_result(self._plugin.name, "a text that says why not, or None to let the link in", why)
        if not why:
            return None
        text = " ".join(why.encode(errors="replace").decode().split())
        return Rejection(Reason.EXCLUDED, f"your filter: {text[:_MAX_DETAIL_CHARACTERS]}")


class Filters:
    """All of a crawl's, in order. The user's own comes last, and sees only what the others let through."""

    def __init__(
        self,
        settings: Settings,
        scope: Scope,
        traps: Traps,
        removals: Removals,
        restorations: Restorations,
        plugin: Plugin | None,
        has_reached_topic: Callable[[], bool],
    ) -> None:
        """Hard focus goes through other pages only to get from the start to the topic."""
        self._scope = scope
        self._exclude = ExcludeFilter(settings.exclude, removals)
        self._custom = CustomFilter(plugin) if plugin else None
        self.all: list[UrlFilter] = [
            ScopeFilter(scope),
            IncludeFilter(settings.include, wants_listings=settings.sitemaps),
            self._exclude,
            TrapFilter(traps, restorations),
            PathFilter(settings.max_depth, lambda: settings.focus == "hard" and has_reached_topic()),
        ]
        if self._custom:
            self.all.append(self._custom)

    def reject(self, record: UrlRecord) -> Rejection | None:
        """What the user gave passes."""
        if record.role == Role.LINK:
            for url_filter in self.all:
                if rejection := url_filter.reject(record):
                    return rejection
        return None

    def reject_known(self, record: UrlRecord) -> Rejection | None:
        """For a refresh. A URL that was fetched once is left alone only if the user has shut it out since."""
        if rejection := self._exclude.reject(record):
            return rejection
        return self._custom.reject(record) if self._custom and record.role == Role.LINK else None

    def reject_resource(self, url: str) -> Rejection | None:
        """For what a page's scripts ask for. It may lie anywhere on a host that is in scope."""
        return self._exclude.reject_url(url) if self._scope.holds_host(url) else Rejection(Reason.OUT_OF_SCOPE)
