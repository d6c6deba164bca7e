"""URL rules in a crawl: learns from what was fetched, skips duplicates, and takes back what a refuted rule skipped."""

from topicrawl.frontier.admission import Admission
from topicrawl.frontier.states import Trigger, UrlStates
from topicrawl.store.corrections import Restorations
from topicrawl.store.observations import Observation, ObservationTable
from topicrawl.store.priorities import Tier
from topicrawl.store.reasons import Guess, Reason
from topicrawl.store.urls import Role, UrlRecord, UrlTable, key_for
from topicrawl.urls.parsing import key_of
from topicrawl.urls.rules.doubts import may_hide_content
from topicrawl.urls.rules.family import Page
from topicrawl.urls.rules.files import packed, unpacked
from topicrawl.urls.rules.parts import Parts
from topicrawl.urls.rules.site import WINDOW, SiteRules
from topicrawl.urls.rules.sites import Sites
from topicrawl.urls.rules.wording import describe
from topicrawl.urls.scope import site_of

_HELD = "its likely twin is being fetched"


class DuplicateUrlFilter:
    """Rules are not stored. A site's are learnt again from its observations when the site first comes up in a run."""

    def __init__(
        self,
        table: ObservationTable,
        urls: UrlTable,
        states: UrlStates,
        admission: Admission,
        restorations: Restorations,
        given: list[Sites],
        *,
        is_on: bool,
        may_put_off: bool,
    ) -> None:
        """A refresh may not put a URL off, since it never comes to the end of the frontier."""
        self._restorations = restorations
        self._may_put_off = may_put_off
        self._table = table
        self._urls = urls
        self._states = states
        self._admission = admission
        self._is_on = is_on
        for sites in given:
            self._table.add_mirrors(sites.mirrors)
            for site, rules in sites.rules.items():
                self._table.give_rules(site, packed(site, rules))
        self._sites = sites_in(self._table)
        self._saved_mirrors = len(self._sites.mirrors)
        self._under_way: dict[int, tuple[int, Page]] = {}  # By twin key.
        self._keys: dict[int, list[int]] = {}  # By URL id.

    def skip(self, record: UrlRecord) -> bool:
        """End a URL that is about to be fetched if it is a known duplicate, or put it last if it is a likely one."""
        if not self._is_on or record.is_listing or record.role != Role.LINK or record.is_counted:
            return False
        if self._restorations.covers(record.url, Guess.SKIPPED):
            return False
        site = site_of(record.url)
        page = _page(record.url)
        found = self._sites.forecast(site, page, is_cautious=True)
        twin = self._urls.find(key_for(found.twin)) if found and found.rules else None
        is_last_already = record.tier == Tier.LIKELY_COPY or not self._may_put_off
        if not (found and twin) or (found.is_doubtful and is_last_already):
            return self._hold(record, page, self._sites.of(site))
        rules = list(map(describe, found.rules))
        self._table.add_skip(record.id, self._sites.home_of(site), rules)
        if found.is_doubtful:
            record.tier = Tier.LIKELY_COPY
            self._states.move(record, Reason.WAITING, f"put last, as a likely duplicate by the rule: {rules[-1]}")
        else:
            self._states.move(record, Reason.SKIPPED, rules[-1], self._urls.end_of(twin).id)
        return True

    def release(self, url_id: int) -> None:
        """A request is over, or was lost in a kill. What was held back for it can now be decided."""
        for key in self._keys.pop(url_id, ()):
            self._under_way.pop(key, None)
        if held := [record for record in self._urls.pointing_at(url_id) if record.detail == _HELD]:
            self._admission.reopen(held, Trigger.RULE)

    def observe(self, record: UrlRecord, observation: Observation) -> None:
        """The URLs that redirect to the page have its content too."""
        site = site_of(record.url)
        if self._is_on:
            page = _page(record.url)
            refuted = self._sites.observe(site, page, observation.cluster, is_weak=observation.is_weak)
            site = self._sites.home_of(site)
            if self._saved_mirrors != len(self._sites.mirrors):
                self._saved_mirrors = len(self._sites.mirrors)
                self._table.add_mirrors(self._sites.mirrors)
            for rule in refuted:
                skipped = self._urls.with_ids(self._table.take_skips(site, describe(rule)))
                self._admission.reopen(skipped, Trigger.RULE)
        self._table.add(record.id, site, observation)
        for source in self._urls.pointing_at(record.id):
            if source.reason == Reason.REDIRECT and not self._table.get(source.id):
                self.observe(source, observation)

    def observe_redirect(self, record: UrlRecord) -> None:
        """If its target has been read already."""
        if record.target and (observation := self._table.get(record.target)):
            self.observe(record, observation)

    def _hold(self, record: UrlRecord, page: Page, rules: SiteRules) -> bool:
        """Twins are often linked side by side, and would both be fetched before either is observed."""
        keys = {key: family for family in rules.families.values() if (key := family.twin_key(page)) is not None}
        for key in keys.keys() & self._under_way.keys():
            url_id, other = self._under_way[key]
            leaf = keys[key].rule_for(page, other)
            if leaf and not may_hide_content(keys[key].change, leaf, page.parts, other.parts):
                self._states.move(record, Reason.SKIPPED, _HELD, url_id)
                return True
        self._keys[record.id] = list(keys)
        self._under_way.update(dict.fromkeys(keys, (record.id, page)))
        return False


def sites_in(table: ObservationTable) -> Sites:
    sites = Sites(lambda site: _recalled(table, site))
    sites.mirrors = table.mirrors()
    return sites


def _recalled(table: ObservationTable, site: str) -> SiteRules:
    rules = unpacked(table.given_rules(site))
    for url, cluster, is_weak in table.latest(site, WINDOW):
        page = _page(url)
        page.cluster, page.is_weak = cluster, is_weak
        rules.observe(page)
    return rules


def _page(url: str) -> Page:
    return Page.at(plain := key_of(url), Parts.of(plain))
