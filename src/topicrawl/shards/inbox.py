"""Takes other shards' letters into the frontier. `frontier.exchange` writes them."""

import json
from collections.abc import Callable
from typing import Any

from topicrawl.engine.membership import Engine
from topicrawl.focus.link_features import LinkFeatures, Parent
from topicrawl.pipeline.outcome import Links
from topicrawl.pipeline.parsed import Outlink
from topicrawl.store.outbox import Letter
from topicrawl.store.urls import Standing, UrlRecord


class Inbox:
    """The number of a sender's last letter is committed with its effects, so each counts once."""

    def __init__(self, engine: Engine) -> None:
        self._parts = engine.parts
        self._guard = engine.guard
        self._state = engine.tables.state
        self.taken = {int(sender): number for sender, number in self._state.letters_taken.items()}
        self.heard_of: set[str] = set()
        """The start hosts and landings that others have told of."""

    def take(self, letters: list[tuple[int, Letter]]) -> None:
        readers: dict[str, Callable[..., None]] = {
            "links": self._links,
            "redirect": self._redirect,
            "bearings": self._bearings,
        }
        readers["sitemap"] = self._parts.sitemaps.add
        for sender, letter in letters:
            if letter.number > self.taken.get(sender, 0):
                kind, *content = json.loads(letter.text)
                readers[kind](*content)
                self.taken[sender] = letter.number
        self._state.letters_taken = {str(sender): number for sender, number in self.taken.items()}

    def _links(self, source: list[Any], standing: int, parent: list[Any] | None, links: list[list[Any]]) -> None:
        found = Links(list(map(Outlink._make, links)), Standing(standing), Parent(*parent) if parent else None)
        self._parts.outlinks.add_from_shard(record := self._stand_in_for(source), found)
        if found.parent:
            self._parts.rescoring.note_parent_elsewhere(record, found.parent.relevance)

    def _redirect(self, source: list[Any], features: list[Any], url: str) -> None:
        record = self._stand_in_for(source)
        record.features = LinkFeatures(*features)
        self._parts.redirects.follow_from_shard(record, url)

    def _bearings(self, pinned: dict[str, list[str]], landings: list[str]) -> None:
        self.heard_of.update(pinned, landings)
        self._guard.pin(pinned)
        for url in landings:
            self._parts.landings.add(url)

    def _stand_in_for(self, source: list[Any]) -> UrlRecord:
        """The row by which a link here has its parent."""
        url, is_listing, *rest = source
        record = self._parts.admission.record_for(url, 0, is_listing=is_listing)
        record.depth, record.role, record.standing, record.hops, record.pages_since_new = rest
        self._parts.admission.save([record])
        return record
