"""Reads the pages in any WARC file, and clusters them as a crawl would."""

import sqlite3
import zlib
from collections.abc import Callable, Iterator
from pathlib import Path

from warcio.archiveiterator import ArchiveIterator
from warcio.exceptions import ArchiveLoadFailed

from topicrawl.engine.clusters import Clusters
from topicrawl.engine.reading import MOST_PAGE_BYTES, PageReading, may_be_page, read
from topicrawl.errors import InputError
from topicrawl.net.messages import Response
from topicrawl.pages.classifier.model import built_in_model
from topicrawl.store.observations import Observation, ObservationTable
from topicrawl.store.pages import PageTable
from topicrawl.store.schema import SCHEMA
from topicrawl.store.urls import key_for
from topicrawl.urls.parsing import resolve
from topicrawl.urls.scope import site_of


def is_warc(path: Path) -> bool:
    try:
        with path.open("rb") as file:
            start = file.read(4096)
        return (zlib.decompressobj(31).decompress(start, 5) if start[:2] == b"\x1f\x8b" else start)[:5] == b"WARC/"
    except (OSError, zlib.error):
        return False


class WarcClusters:
    def __init__(self) -> None:
        self._db = sqlite3.connect("")  # A temporary file.
        self._db.executescript(SCHEMA)
        self._pages, self._observations = PageTable(self._db), ObservationTable(self._db)
        self._clusters = Clusters(self._db)
        self._sources: dict[int, list[str]] = {}  # Of redirects whose targets are yet to come.

    def close(self) -> None:
        self._db.close()

    def rows(self, path: Path, warn: Callable[[str], object]) -> Iterator[tuple[str, int, bool]]:
        """Each URL with its cluster, and whether it is weak."""
        for response in _responses(path, warn):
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
        if response.status != 200 or not may_be_page(response.media_type):
            return None
        reading = read(built_in_model(), response, "topicrawl", is_listing=False)
        if not isinstance(reading, PageReading):
            return None
        key, fingerprint = key_for(response.url), reading.content.fingerprint
        if not (resembling := self._pages.resembling(fingerprint)):
            self._pages.add_fingerprint(fingerprint, key)
        return self._clusters.place(key, reading.traits, resembling)[0]


def _responses(path: Path, warn: Callable[[str], object]) -> Iterator[Response]:
    count = 0
    try:
        with path.open("rb") as file:
            for record in ArchiveIterator(file):
                url, head = resolve(record.rec_headers.get_header("WARC-Target-URI") or ""), record.http_headers
                if record.rec_type == "response" and url and head and head.get_statuscode().isdecimal():
                    # The stream is no longer chunked or compressed.
                    headers = [(n.lower(), value) for n, value in head.headers if n.lower() != "content-encoding"]
                    body = record.content_stream().read(MOST_PAGE_BYTES)
                    count += 1
                    yield Response(url, int(head.get_statuscode()), headers, body, False, b"", b"", 0.0, 0.0)
    except (ArchiveLoadFailed, OSError, EOFError, AttributeError, ValueError, zlib.error):
        problem = f"{path} is damaged, or is compressed as a whole. `warcio recompress` can mend it."
        if count < 2:
            raise InputError(problem) from None
        warn(f"{problem} Only its first {count:,} responses were read.")
