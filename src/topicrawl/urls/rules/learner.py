"""`UrlRules`: the rules of many sites."""

import os
from collections.abc import Hashable

from topicrawl.errors import InputError
from topicrawl.models.files import write_model
from topicrawl.urls.parsing import resolve
from topicrawl.urls.rules.family import Page
from topicrawl.urls.rules.files import read_rules, to_json
from topicrawl.urls.rules.parts import Parts
from topicrawl.urls.rules.sites import Sites
from topicrawl.urls.rules.wording import UrlRule, rules_of
from topicrawl.urls.scope import site_of


class UrlRules:
    """Learns, for each site, which differences between URLs make no difference to the content."""

    def __init__(self) -> None:
        self._sites = Sites()
        self._asked: tuple[str, Page] | None = None

    def observe(self, url: str, cluster: Hashable, *, is_weak: bool = False) -> None:
        """Take in a page that was fetched. Equal clusters mean equal content.

        A weak page, such as a login form, can refute a rule but not support one.
        """
        asked, self._asked = self._asked, None
        self._sites.observe(*(asked if asked and asked[1].url == url else _read(url)), cluster, is_weak=is_weak)

    def duplicate_of(self, url: str) -> str | None:
        """An observed URL with the same content, or None for "fetch it", which is also how rules are tested again."""
        asked = _read(url)
        found = self._sites.forecast(*asked)
        self._asked = None if found else asked
        return found.twin if found else None

    def normalize(self, url: str) -> str:
        """The shortest known URL with the same content, or else the plainest that the rules make of this one."""
        site, page = _read(url)
        return rules.normalize(page) if (rules := self._sites.rules.get(self._sites.home_of(site))) is not None else url

    def rules(self) -> list[UrlRule]:
        """Those that hold or have held, by site, with the most useful first."""
        found = (rule for site, rules in self._sites.rules.items() for rule in rules_of(site, rules))
        return sorted(found, key=lambda rule: (rule.site, -rule.saved, -rule.support))

    def save(self, path: str | os.PathLike[str]) -> None:
        """Write the rules as JSON, without the observed pages."""
        write_model(path, to_json(self._sites), "rules")

    @classmethod
    def load(cls, path: str | os.PathLike[str]) -> "UrlRules":
        return rules_for(read_rules(path))


def rules_for(sites: Sites) -> UrlRules:
    rules = UrlRules()
    rules._sites = sites
    return rules


def _read(url: str) -> tuple[str, Page]:
    parsed = resolve(url) if isinstance(url, str) else None
    if parsed is None:
        raise InputError(f"{url!r} is not an http or https URL. Give one like https://example.org/docs/.")
    return site_of(parsed), Page.at(url, Parts.of(parsed))
