"""Reads the pages in any WARC file, and clusters them as a crawl would."""

from collections.abc import Iterator
from pathlib import Path

from topicrawl.net.messages import Response
from topicrawl.pages.classifier.model import built_in_model
from topicrawl.pages.media_types import may_be_readable
from topicrawl.pipeline.content_clusters import ContentClusters
from topicrawl.pipeline.parsed import ParsedPage
from topicrawl.pipeline.read import read
from topicrawl.pipeline.responses import ReadOptions
from topicrawl.store.imports import warc_responses
from topicrawl.store.observations import Observation
from topicrawl.store.tables import Tables
from topicrawl.store.urls import key_for
from topicrawl.urls.parsing import resolve
from topicrawl.urls.scope import site_of


class WarcClusters:
    def __init__(self, scratch: Tables) -> None:
        self._pages = scratch.pages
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
                self._observations.add(key_for(url), site_of(url), observation)
                yield url, observation.cluster, observation.is_weak
                urls += self._sources.pop(key_for(url), [])

    def _observe(self, response: Response) -> Observation | None:
        if response.location and (target := resolve(response.location, response.url)):
            if not (observation := self._observations.get(key_for(target))):
                self._sources.setdefault(key_for(target), []).append(response.url)
            return observation
        if response.status != 200 or not may_be_readable(response.media_type):
            return None
        parsed = read(built_in_model(), response, ReadOptions("topicrawl"), is_listing=False)
        if not isinstance(parsed, ParsedPage):
            return None
        key, fingerprint = key_for(response.url), parsed.content.fingerprint
        if not (resembling := self._pages.resembling(fingerprint)):
            self._pages.add_fingerprint(fingerprint, key)
        return self._clusters.place(key, parsed, resembling)[0]
