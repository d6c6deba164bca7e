"""Reads the pages in any WARC file, and clusters them as a crawl would."""

import sqlite3
from collections.abc import Iterator
from pathlib import Path

from topicrawl.engine.reading import PageReading, read
from topicrawl.engine.sameness import Clusters
from topicrawl.net.media import may_be_readable
from topicrawl.net.messages import Response
from topicrawl.pages.classifier.model import built_in_model
from topicrawl.store.observations import Observation, ObservationTable
from topicrawl.store.pages import PageTable
from topicrawl.store.schema import SCHEMA
from topicrawl.store.sources import warc_responses
from topicrawl.store.urls import key_for
from topicrawl.urls.parsing import resolve
from topicrawl.urls.scope import site_of


class WarcClusters:
    def __init__(self) -> None:
        self._db = sqlite3.connect("")  # A temporary file.
        self._db.executescript(SCHEMA)
        self._pages, self._observations = PageTable(self._db), ObservationTable(self._db)
        self._clusters = Clusters(self._db)
        self._sources: dict[int, list[str]] = {}  # Of redirects whose targets are yet to come.

    def close(self) -> None:
        self._db.close()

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
        reading = read(built_in_model(), response, "topicrawl", is_listing=False)
        if not isinstance(reading, PageReading):
            return None
        key, fingerprint = key_for(response.url), reading.content.fingerprint
        if not (resembling := self._pages.resembling(fingerprint)):
            self._pages.add_fingerprint(fingerprint, key)
        return self._clusters.place(key, reading.traits, resembling)[0]
