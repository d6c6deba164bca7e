"""Brings the links of judged pages into the frontier. Scoring costs far less for several pages at once."""

import sqlite3
from collections.abc import Sequence
from typing import NamedTuple

from topicrawl.engine.frontier import Frontier
from topicrawl.engine.reading import FoundLink
from topicrawl.focus.evidence import Parent
from topicrawl.focus.links import LinkScorer
from topicrawl.models.garbage import without_collections
from topicrawl.store.anchors import add_anchor
from topicrawl.store.reasons import UNDECIDED
from topicrawl.store.urls import Entry, Standing, UrlTable

_MOST_HELD_LINKS = 5000


class _Source(NamedTuple):
    key: int
    links: Sequence[FoundLink]
    standing: Standing
    parent: Parent | None


class Linking:
    """Links are held until `flush`, which must come before a commit."""

    def __init__(self, db: sqlite3.Connection, urls: UrlTable, frontier: Frontier, scorer: LinkScorer) -> None:
        self._db, self._urls, self._frontier, self._scorer = db, urls, frontier, scorer
        self._held: list[_Source] = []

    @property
    def held_pages(self) -> int:
        return len(self._held)

    def add(self, source: Entry, links: Sequence[FoundLink], standing: Standing, parent: Parent | None) -> None:
        """`parent` is None for a listing, which says nothing of its links."""
        self._held.append(_Source(source.key, links, standing, parent))
        if sum(len(own.links) for own in self._held) > _MOST_HELD_LINKS:
            self.flush()

    @without_collections()
    def flush(self) -> None:
        if not self._held:
            return
        held, self._held = self._held, []
        known = self._urls.with_keys([*{link.key for own in held for link in own.links}, *(own.key for own in held)])
        changed: dict[int, Entry] = {}
        closer = {entry.id: entry for own in held for entry in self._take(own, known, changed)}
        self._frontier.save(list(changed.values()))
        self._frontier.pass_depth_on(list(closer.values()))

    def _take(self, page: _Source, known: dict[int, Entry], changed: dict[int, Entry]) -> list[Entry]:
        """Adds to `known`, by key, and to `changed`, by id. Returns the entries that have moved closer to the start."""
        source, is_followed = known[page.key], page.standing != Standing.NOFOLLOW
        targets, closer, sightings = [], [], []
        seen_before = set(self._urls.links_of(source.id)) if self._frontier.is_outside_budget else ()
        for link in page.links:
            depth = source.depth + (not link.is_listing)
            if (entry := known.get(link.key)) is None:
                entry = self._urls.new(link.key, link.url, is_listing=link.is_listing, depth=depth, parent=source.id)
                entry.hops = source.hops + 1 if link.is_listing and source.is_listing else 0
                entry.drought, known[link.key] = source.drought, entry
            elif entry is source:
                continue
            elif is_followed:
                add_anchor(self._db, entry, link.anchor, link.label)
            targets.append(entry.id)
            if is_followed and entry.move_closer(depth, source.id):
                closer.append(entry)
                changed[entry.id] = entry
            if entry.reason in UNDECIDED:
                entry.standing, entry.drought = max(entry.standing, page.standing), min(entry.drought, source.drought)
                sightings += [] if entry.id in seen_before else [(entry, link)]
                changed[entry.id] = entry
        self._scorer.add_sightings(sightings, page.parent)
        if is_followed:
            self._urls.set_links(source.id, targets)
        return closer
