"""Finds the stored pages that a new one is a copy of: by fingerprints first, and then by reading both."""

from collections import Counter
from typing import NamedTuple

from topicrawl.config.settings import Dedup
from topicrawl.pages.differences import Likeness, Particulars, compare, title_words
from topicrawl.pages.site_reading import Body, as_site_reads
from topicrawl.store.pages import Candidate, Content, PageTable
from topicrawl.store.templates import Templates
from topicrawl.store.urls import UrlRecord
from topicrawl.urls.parsing import readable
from topicrawl.urls.scope import site_of

_MAX_READ = 5  # Of the likeliest, so that a page costs the same however many share its boilerplate.


class Copy(NamedTuple):
    id: int
    share: float
    """Of the text that is in common. It is 1 only for the very same text."""
    likeness: Likeness
    """Of the new page to this one."""


class Copies:
    def __init__(self, pages: PageTable, templates: Templates, dedup: Dedup) -> None:
        self._pages = pages
        self._templates = templates
        self._dedup = dedup
        self._met: Counter[int] = Counter()  # Pages, by host.

    def of(self, record: UrlRecord, content: Content) -> list[Copy]:
        """The most alike come first."""
        if self._dedup == "none" or not content.text:
            return []
        self._met[record.host or 0] += 1
        candidates = [found for found in self._pages.candidates(content.fingerprint) if found.id != record.id]
        if identical := [Copy(found.id, 1.0, Likeness.SAME) for found in candidates if found.is_identical]:
            return identical[:1]
        if self._dedup == "exact" or not candidates:
            return []
        site, title = site_of(record.url), title_words(content.title)
        likely = [found for found in candidates if site_of(found.url) != site or title_words(found.title) == title]
        copies = [self._compared(record, content, found) for found in likely[:_MAX_READ]]
        return [copy for copy in copies if copy.likeness != Likeness.DISTINCT]

    def _compared(self, record: UrlRecord, content: Content, candidate: Candidate) -> Copy:
        template = self._template_of(record.host or 0) | self._template_of(candidate.host)
        body, stored = Body(content.text, content.markdown, content.pieces), self._pages.body(candidate.id)
        assert stored
        new = Particulars(content.title, body.text, as_site_reads(body, template)[0], readable(record.url))
        old = Particulars(candidate.title, stored.text, as_site_reads(stored, template)[0], readable(candidate.url))
        likeness = compare(new, old, is_one_site=site_of(record.url) == site_of(candidate.url))
        return Copy(candidate.id, min(candidate.share, 0.99), likeness)

    def _template_of(self, host: int) -> frozenset[int]:
        return self._templates.of(host, self._met[host])
