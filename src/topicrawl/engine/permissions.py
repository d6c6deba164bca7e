"""What each origin's robots.txt allows, as far as that is known."""

from collections import OrderedDict

from topicrawl.engine.admission import Refusal
from topicrawl.net.robots import RobotsRules
from topicrawl.store.reasons import Reason
from topicrawl.store.sites import SiteTables
from topicrawl.urls.parsing import host_of, origin_of

_LIFETIME = 86_400.0  # RFC 9309 2.4.
_REFUSAL_SECONDS = 600.0
_MOST_IN_MEMORY = 5000


class Permissions:
    def __init__(self, sites: SiteTables, agent: str) -> None:
        self._sites = sites
        self._agent = agent
        self._known: OrderedDict[str, tuple[RobotsRules | Refusal, float]] = OrderedDict()  # With the time of expiry.

    def of(self, url: str, now: float) -> RobotsRules | Refusal | None:
        """The rules of the URL's origin, or a refusal of all of it, or None if robots.txt must be fetched first."""
        origin = origin_of(url)
        if origin not in self._known and (stored := self._sites.robots(origin)):
            self._remember(origin, RobotsRules(stored[0], self._agent), stored[1] + _LIFETIME)
        known = self._known.get(origin)
        return known[0] if known and now < known[1] else None

    def learn(self, url: str, text: str, now: float) -> RobotsRules:
        rules = RobotsRules(text, self._agent)
        self._sites.set_robots(origin_of(url), text, now)
        self._remember(origin_of(url), rules, now + _LIFETIME)
        return rules

    def refuse(self, url: str, reason: Reason, detail: str, now: float) -> None:
        self._remember(origin_of(url), (reason, detail), now + _REFUSAL_SECONDS)

    def only_other_scheme_works(self, url: str, now: float) -> bool:
        other = "http" if url.startswith("https:") else "https"
        return not self._sites.robots(origin_of(url)) and isinstance(
            self.of(f"{other}://{host_of(url)}/", now), RobotsRules
        )

    def _remember(self, origin: str, known: RobotsRules | Refusal, expiry: float) -> None:
        self._known[origin] = known, expiry
        if len(self._known) > _MOST_IN_MEMORY:
            self._known.popitem(last=False)
