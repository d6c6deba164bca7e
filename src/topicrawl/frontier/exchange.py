"""A shard's side of the crawl: which URLs are its own, and the letters in which it passes on the others."""

import json
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import astuple

from topicrawl.pipeline.outcome import Links
from topicrawl.pipeline.parsed import Outlink
from topicrawl.store.outbox import Outbox
from topicrawl.store.urls import UrlRecord
from topicrawl.urls.scope import shard_of


class Exchange:
    """`shards.inbox` reads the letters. An ordinary crawl is the only shard of one, and writes none."""

    def __init__(self, outbox: Outbox, number: int = 0, count: int = 1) -> None:
        self._outbox = outbox
        self._number = number
        self.count = count
        self.written = 0
        """Letters, in this run."""

    def is_foreign(self, url: str) -> bool:
        return self.count > 1 and shard_of(url, self.count) != self._number

    def send_links(self, source: UrlRecord, found: Links, links: Sequence[Outlink]) -> Sequence[Outlink]:
        """Returns those that stay."""
        if self.count == 1:
            return links
        by_shard = defaultdict(list)
        for link in links:
            by_shard[shard_of(link.url, self.count)].append(link)
        staying = by_shard.pop(self._number, [])
        parent = found.parent and astuple(found.parent)
        for shard, leaving in by_shard.items():
            self._write(shard, "links", _described(source), found.standing, parent, leaving)
        return staying

    def send_redirect(self, source: UrlRecord, url: str) -> None:
        self._write(shard_of(url, self.count), "redirect", _described(source), astuple(source.features), url)

    def send_sitemap(self, url: str, depth: int, standing: int) -> None:
        self._write(shard_of(url, self.count), "sitemap", url, depth, standing)

    def send_bearings(self, pinned: dict[str, list[str]], landings: list[str]) -> None:
        """What the start URLs have turned out to be, which draws the scope and the address guard of all."""
        for shard in set(range(self.count)) - {self._number}:
            self._write(shard, "bearings", pinned, landings)

    def _write(self, shard: int, *content: object) -> None:
        self._outbox.add(shard, json.dumps(content, separators=(",", ":")))
        self.written += 1


def _described(source: UrlRecord) -> tuple[object, ...]:
    return (
        source.url,
        source.is_listing,
        source.depth,
        source.role,
        source.standing,
        source.hops,
        source.pages_since_new,
    )
