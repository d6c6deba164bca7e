"""Archives a URL's latest response, and takes back what its earlier one said."""

from topicrawl.pipeline.parsed import Document, Parsed, ParsedPage
from topicrawl.store.archive import Archive
from topicrawl.store.fetches import FetchTable
from topicrawl.store.pages import PageTable
from topicrawl.store.reasons import READ, Reason
from topicrawl.store.records import RecordTable
from topicrawl.store.urls import UrlRecord, UrlTable
from topicrawl.store.warc import exchange_records


class Versions:
    def __init__(
        self, archive: Archive | None, urls: UrlTable, fetches: FetchTable, pages: PageTable, records: RecordTable
    ) -> None:
        """A second reading has no `archive` to write to."""
        self._archive = archive
        self._urls = urls
        self._fetches = fetches
        self._pages = pages
        self._records = records

    def archive(self, record: UrlRecord, document: Document) -> None:
        """The URL must get its reason before the next commit, or its response would be stored twice."""
        assert self._archive
        packed = document.packed or (document.parsed.packed if isinstance(document.parsed, ParsedPage) else b"")
        position = self._archive.append(packed or exchange_records(document.response))
        self._fetches.add(record.id, document.response, position)

    def forget(self, url_id: int) -> None:
        self._records.forget(url_id)
        self._pages.forget(url_id)

    def supersede(self, record: UrlRecord, parsed: Parsed | None) -> tuple[bool, list[int]]:
        """Returns whether that leaves it without a page, and the ids of the duplicates that have lost their text."""
        if record.reason not in READ:
            return False, []
        old = self._pages.version(record.id)
        self.forget(record.id)
        new = (
            (parsed.content.fingerprint.content_hash, parsed.content.title) if isinstance(parsed, ParsedPage) else None
        )
        is_hidden = isinstance(parsed, ParsedPage) and not parsed.content.rights.may_keep
        if old == new and not is_hidden:
            return False, []
        if old:
            self._fetches.note_change(record.id)
        orphans = [alias.id for alias in self._urls.pointing_at(record.id) if alias.reason == Reason.DUPLICATE]
        for url_id in orphans:
            self._fetches.forget_validators(url_id)
        return new is None, orphans
