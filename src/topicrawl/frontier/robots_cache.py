"""What each origin's robots.txt allows, as far as that is known."""

from collections import OrderedDict

from topicrawl.frontier.requests import Rejection
from topicrawl.net.robots import RobotsRules
from topicrawl.store.sites import SiteTables
from topicrawl.urls.parsing import host_of, origin_of

LIFETIME = 86_400.0  # RFC 9309 2.4.
_REJECTION_SECONDS = 600.0
_MAX_IN_MEMORY = 5000


class RobotsCache:
    def __init__(self, sites: SiteTables, agent: str) -> None:
        self._sites = sites
        self._agent = agent
        self._known: OrderedDict[str, tuple[RobotsRules | Rejection, float]] = OrderedDict()  # With the time of expiry.

    def of(self, url: str, now: float) -> RobotsRules | Rejection | None:
        """The rules of the URL's origin, or a rejection of all of it, or None if robots.txt must be fetched first."""
        known = self._lookup(origin_of(url))
        return known[0] if known and now < known[1] else None

    def forbids(self, url: str, now: float) -> bool:
        rules = self.of(url, now)
        return isinstance(rules, RobotsRules) and not rules.allow(url)

    def learn(self, url: str, text: str, now: float) -> tuple[RobotsRules, bool]:
        """And whether they take the place of other rules."""
        origin = origin_of(url)
        stored = self._sites.robots(origin)
        rules = RobotsRules(text, self._agent)
        self._sites.set_robots(origin, text, now)
        self._remember(origin, rules, now + LIFETIME)
        return rules, stored is not None and stored[0] != text

    def reject_origin(self, url: str, rejection: Rejection, now: float) -> None:
        self._remember(origin_of(url), rejection, now + _REJECTION_SECONDS)

    def crawl_delay(self, url: str) -> float:
        """http and https have a file each, but are one server: the longer delay holds for both."""
        stored = (self._sites.robots(f"{scheme}://{host_of(url)}") for scheme in ("http", "https"))
        return max((RobotsRules(found[0], self._agent).crawl_delay for found in stored if found), default=0.0)

    def only_other_scheme_works(self, url: str, now: float) -> bool:
        other = "http" if url.startswith("https:") else "https"
        has_ever_worked = self._sites.robots(origin_of(url)) is not None
        return not has_ever_worked and isinstance(self.of(f"{other}://{host_of(url)}/", now), RobotsRules)

    def _lookup(self, origin: str) -> tuple[RobotsRules | Rejection, float] | None:
        if origin in self._known:
            self._known.move_to_end(origin)
        elif stored := self._sites.robots(origin):
            self._remember(origin, RobotsRules(stored[0], self._agent), stored[1] + LIFETIME)
        return self._known.get(origin)

    def _remember(self, origin: str, known: RobotsRules | Rejection, expiry: float) -> None:
        self._known[origin] = known, expiry
        if len(self._known) > _MAX_IN_MEMORY:
            self._known.popitem(last=False)
