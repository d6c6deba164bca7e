"""Reads the pages in any WARC file, and clusters them as a crawl would."""

from collections.abc import Iterator
from pathlib import Path
from zlib import crc32

from topicrawl.focus.topic import Judgement
from topicrawl.net.messages import Response
from topicrawl.pages.classifier.model import built_in_model
from topicrawl.pages.media_types import may_be_readable
from topicrawl.pipeline.content_clusters import ContentClusters
from topicrawl.pipeline.copies import Copies
from topicrawl.pipeline.parsed import ParsedPage
from topicrawl.pipeline.read import read
from topicrawl.pipeline.responses import ReadOptions
from topicrawl.store.foreign_warcs import warc_responses
from topicrawl.store.observations import Observation
from topicrawl.store.tables import Tables
from topicrawl.store.urls import UrlRecord, key_for
from topicrawl.urls.parsing import host_of, resolve
from topicrawl.urls.scope import site_of


class WarcClusters:
    def __init__(self, scratch: Tables) -> None:
        self._urls = scratch.urls
        self._pages = scratch.pages
        self._copies = Copies(scratch.pages, scratch.templates, "near")
        self._observations = scratch.observations
        self._clusters = ContentClusters(scratch.observations, scratch.seen)
        self._sources: dict[int, list[str]] = {}  # Of redirects whose targets are yet to come.

    def rows(self, path: Path) -> Iterator[tuple[str, int, bool]]:
        """Each URL with its cluster, and whether it is weak."""
        for response in warc_responses(path):
            observation = self._observe(response)
            urls = [response.url] if observation else []
            while observation and urls:
                url = urls.pop()
                self._observations.add(self._record_for(url).id, site_of(url), observation)
                yield url, observation.cluster, observation.is_weak
                urls += self._sources.pop(key_for(url), [])

    def _observe(self, response: Response) -> Observation | None:
        if response.location and (target := resolve(response.location, response.url)):
            if not (observation := self._observations.get(self._record_for(target).id)):
                self._sources.setdefault(key_for(target), []).append(response.url)
            return observation
        if response.status != 200 or not may_be_readable(response.media_type):
            return None
        parsed = read(built_in_model(), response, ReadOptions("topicrawl"), is_listing=False)
        if not isinstance(parsed, ParsedPage):
            return None
        record = self._record_for(response.url)
        self._pages.forget(record.id)
        if not (copies := self._copies.of(record, parsed.content)):
            self._pages.add(record, parsed.content, Judgement(1.0), parsed.features.vector)
        return self._clusters.place(record.id, parsed, copies)[0]

    def _record_for(self, url: str) -> UrlRecord:
        if not (record := self._urls.find(key_for(url))):
            record = self._urls.new(key_for(url), url, is_listing=False, depth=0, parent=None)
            record.host = crc32(host_of(url).encode())
            self._urls.save([record])
        return record
