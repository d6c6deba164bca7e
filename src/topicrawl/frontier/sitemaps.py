"""Brings a host's sitemaps into the frontier: those that its robots.txt names, or else the one at the usual place."""

from topicrawl.frontier.admission import Admission
from topicrawl.frontier.exchange import Exchange
from topicrawl.frontier.filters import Filters
from topicrawl.frontier.robots_gate import RobotsNews
from topicrawl.frontier.states import Trigger, UrlStates
from topicrawl.pipeline.parsed import Parsed, ParsedListing, Redirect
from topicrawl.store.reasons import Reason
from topicrawl.store.urls import Standing, UrlRecord, UrlTable, key_for
from topicrawl.urls.scope import Scope

_USUAL_PATH = "/sitemap.xml"


class Sitemaps:
    def __init__(
        self,
        urls: UrlTable,
        states: UrlStates,
        scope: Scope,
        filters: Filters,
        admission: Admission,
        exchange: Exchange,
    ) -> None:
        self._exchange = exchange
        self._urls = urls
        self._states = states
        self._scope = scope
        self._filters = filters
        self._admission = admission

    def take(self, news: RobotsNews, depth: int) -> None:
        is_in_scope = self._scope.holds_host(f"{news.origin}/")
        for url in news.sitemaps:
            add = self._exchange.send_sitemap if self._exchange.is_foreign(url) else self.add
            add(url, depth, Standing.SITEMAP if is_in_scope else Standing.ENDORSED)
        usual = news.origin + _USUAL_PATH
        is_wanted = not news.sitemaps and not self._exchange.is_foreign(usual)
        if is_wanted and not self._urls.with_keys([key_for(usual), key_for(usual, is_listing=True)]):
            record = self._admission.record_for(usual, depth, is_listing=True)
            record.standing = Standing.GUESSED
            if not self._filters.reject(record):
                self._admission.save([record])

    def add(self, url: str, depth: int, standing: int) -> None:
        record = self._admission.record_for(url, depth, is_listing=True)
        record.standing = max(record.standing, standing)
        self._admission.save([record])
        self._admission.reopen([record], Trigger.NAMED)

    def take_wrong_guess(self, record: UrlRecord, parsed: Parsed | None) -> bool:
        """Whether it was one, which is no error of the site's. With None, its request was refused or given up."""
        if record.standing != Standing.GUESSED or (isinstance(parsed, Redirect) and "sitemap" in parsed.url.lower()):
            return False
        if isinstance(parsed, ParsedListing):
            record.standing = Standing.ENDORSED
            return False
        self._states.move(record, Reason.NO_SITEMAP)
        return True
