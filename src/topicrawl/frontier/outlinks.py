"""Brings the links of judged pages into the frontier. Scoring costs far less for several pages at once."""

from collections.abc import Sequence
from typing import NamedTuple

from topicrawl.focus.link_scorer import LinkScorer
from topicrawl.frontier.admission import Admission
from topicrawl.frontier.exchange import Exchange
from topicrawl.frontier.politeness import Hosts
from topicrawl.models.garbage import without_collections
from topicrawl.models.timings import Stage, timed
from topicrawl.pipeline.outcome import Links
from topicrawl.pipeline.parsed import Outlink
from topicrawl.store.anchors import AnchorTable
from topicrawl.store.reasons import UNDECIDED
from topicrawl.store.templates import Templates
from topicrawl.store.urls import Standing, UrlRecord, UrlTable

_MAX_HELD_LINKS = 5000


class _HeldPage(NamedTuple):
    key: int
    found: Links
    outlinks: Sequence[Outlink]
    was_read_before: bool


class OutlinkBuffer:
    """Links are held until `flush`, which must come before a commit."""

    def __init__(
        self,
        urls: UrlTable,
        anchors: AnchorTable,
        templates: Templates,
        hosts: Hosts,
        admission: Admission,
        scorer: LinkScorer,
        exchange: Exchange,
    ) -> None:
        self._urls = urls
        self._anchors = anchors
        self._templates = templates
        self._hosts = hosts
        self._admission = admission
        self._scorer = scorer
        self._exchange = exchange
        self._held: list[_HeldPage] = []

    @property
    def held_pages(self) -> int:
        return len(self._held)

    def add(self, source: UrlRecord, found: Links, *, was_read_before: bool) -> None:
        host = self._hosts.of(source.url)
        template = self._templates.of(host.id, host.pages) if found.parent else frozenset()
        outlinks = [link._replace(label="navigation") if link.block in template else link for link in found.links]
        self._hold(_HeldPage(source.key, found, self._exchange.send_links(source, found, outlinks), was_read_before))
        self._admission.add_invalid(source, found.unusable)

    def add_from_shard(self, source: UrlRecord, found: Links) -> None:
        """A link that the page has had before does not count again."""
        self._hold(_HeldPage(source.key, found, found.links, was_read_before=True))

    def _hold(self, page: _HeldPage) -> None:
        self._held.append(page)
        if sum(len(page.outlinks) for page in self._held) > _MAX_HELD_LINKS:
            self.flush()

    def flush(self) -> None:
        if self._held:
            self._take_held()

    @timed(Stage.LINKS)
    @without_collections()
    def _take_held(self) -> None:
        held, self._held = self._held, []
        keys = {link.key for page in held for link in page.outlinks} | {page.key for page in held}
        known = self._urls.with_keys(list(keys))
        changed: dict[int, UrlRecord] = {}
        closer = {record.id: record for page in held for record in self._take(page, known, changed)}
        self._admission.save(list(changed.values()))
        self._admission.pass_depth_on(list(closer.values()))

    def _take(self, page: _HeldPage, known: dict[int, UrlRecord], changed: dict[int, UrlRecord]) -> list[UrlRecord]:
        """Adds to `known`, by key, and to `changed`, by id. Returns the records that have moved closer to the start."""
        source = known[page.key]
        standing = page.found.standing
        is_followed = standing != Standing.NOFOLLOW
        seen_before = set(self._urls.links_of(source.id)) if page.was_read_before else set()
        targets, closer, sightings = [], [], []
        for link in page.outlinks:
            depth = source.depth if link.is_listing else source.depth + 1
            if (record := known.get(link.key)) is None:
                record = self._urls.new(link.key, link.url, is_listing=link.is_listing, depth=depth, parent=source.id)
                record.hops = source.hops + 1 if link.is_listing and source.is_listing else 0
                record.pages_since_new = source.pages_since_new
                known[link.key] = record
            elif record is source:
                continue
            elif is_followed:
                self._anchors.add(record, link.anchor, link.label)
            targets.append(record.id)
            if is_followed and record.move_closer(depth, source.id):
                closer.append(record)
                changed[record.id] = record
            if record.reason in UNDECIDED:
                is_in_index = link.is_listing and source.standing == Standing.SITEMAP
                record.standing = max(record.standing, Standing.SITEMAP if is_in_index else standing)
                record.pages_since_new = min(record.pages_since_new, source.pages_since_new)
                changed[record.id] = record
                if record.id not in seen_before:
                    sightings.append((record, link))
        self._scorer.add_sightings(sightings, page.found.parent)
        if is_followed:
            self._urls.set_links(source.id, targets)
        return closer
