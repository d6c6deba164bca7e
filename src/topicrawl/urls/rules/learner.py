"""`UrlRules`: the rules of many sites."""

from collections import defaultdict
from collections.abc import Hashable

from topicrawl.errors import InputError
from topicrawl.urls.parsing import resolve
from topicrawl.urls.rules.family import Page
from topicrawl.urls.rules.parts import Parts
from topicrawl.urls.rules.site import SiteRules
from topicrawl.urls.scope import site_of


class UrlRules:
    """Learns, for each site, which differences between URLs make no difference to the content."""

    def __init__(self) -> None:
        self._sites: dict[str, SiteRules] = defaultdict(SiteRules)

    def observe(self, url: str, cluster: Hashable) -> None:
        """Take in a page that was fetched. Equal clusters mean equal content."""
        site, page = self._read(url)
        page.cluster = cluster
        site.observe(page)

    def duplicate_of(self, url: str) -> str | None:
        """An observed URL with the same content, or None for "fetch it", which is also how rules are tested again."""
        site, page = self._read(url)
        return site.duplicate_of(page)

    def normalize(self, url: str) -> str:
        """The shortest known URL with the same content, or else this one, less the parameters that do not matter."""
        site, page = self._read(url)
        return site.normalize(page)

    def _read(self, url: str) -> tuple[SiteRules, Page]:
        parsed = resolve(url) if isinstance(url, str) else None
        if parsed is None:
            raise InputError(f"{url!r} is not an http or https URL. Give one like https://example.org/docs/.")
        return self._sites[site_of(parsed)], Page.at(url, Parts.of(parsed))
