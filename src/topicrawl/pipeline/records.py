"""Has a crawl's list pages read by their templates' wrappers, each learnt once."""

import asyncio
import warnings
from collections.abc import Awaitable, Callable
from dataclasses import dataclass, replace
from weakref import WeakValueDictionary

from topicrawl.errors import InputWarning
from topicrawl.net.messages import Response
from topicrawl.pipeline.parsed import ParsedPage, ReadFailure
from topicrawl.pipeline.readers import html_of
from topicrawl.records.crawled import PageRecords, page_records
from topicrawl.records.segmentation.recognition import ListSign
from topicrawl.store.records import RecordTable
from topicrawl.urls.parsing import host_of

# Tries at learning, successful or not. A template's pages may differ in ways that its key does not show.
_MAX_TRIES_A_TEMPLATE = 3
_MAX_TRIES_A_HOST = 200

RecordsResult = PageRecords | ReadFailure | None
"""None for a page that is no list after all."""


@dataclass(frozen=True, slots=True)
class RecordsJob:
    response: Response
    sign: ListSign
    wrappers: list[str]
    may_learn: bool


def read_records(job: RecordsJob) -> PageRecords | None:
    """In a reader."""
    return page_records(html_of(job.response), job.response.url, job.sign, job.wrappers, may_learn=job.may_learn)


class RecordStage:
    def __init__(self, table: RecordTable, run: Callable[[RecordsJob], Awaitable[RecordsResult]]) -> None:
        self._table = table
        self._run = run
        self._learning: WeakValueDictionary[tuple[str, str], asyncio.Lock] = WeakValueDictionary()

    async def with_records(self, response: Response, page: ParsedPage) -> ParsedPage:
        if not (sign := page.list_sign) or not page.content.rights.may_keep:
            return page
        key = host_of(response.url), sign.template
        known = self._table.wrappers(*key)
        found = await self._run(RecordsJob(response, sign, known, may_learn=False)) if known else None
        if found is None:
            async with self._learning.setdefault(key, asyncio.Lock()):
                of_template, of_host = self._table.tries(*key)
                may_learn = of_template < _MAX_TRIES_A_TEMPLATE and of_host < _MAX_TRIES_A_HOST
                newer = self._table.wrappers(*key)[len(known) :]
                if may_learn or newer:
                    found = await self._run(RecordsJob(response, sign, newer, may_learn))
                if may_learn and not isinstance(found, ReadFailure) and not (found and found.wrapper in newer):
                    self._table.add_try(*key, found.wrapper if found else None)
        if isinstance(found, ReadFailure):
            return _without_records(response.url, page, found)
        return replace(page, records=[found] if found else [])


def _without_records(url: str, page: ParsedPage, failure: ReadFailure) -> ParsedPage:
    note = f"its list gave no records, as {failure.detail}"
    advice = "Its text is whole. `topicrawl records` with that URL has no time limit."
    warnings.warn(InputWarning(f"{url}: {note}. {advice}"), stacklevel=1)
    return replace(page, note="; ".join(filter(None, [page.note, note])))
