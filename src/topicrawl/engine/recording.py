"""Has a crawl's list pages read by their templates' wrappers, each learnt once, and stores their records."""

import asyncio
from collections.abc import Awaitable, Callable
from dataclasses import replace
from typing import Any
from weakref import WeakValueDictionary

from topicrawl.engine.reader_process import PAGE, RECORDS
from topicrawl.engine.reading import PageReading, Reading
from topicrawl.net.messages import Response
from topicrawl.records.crawled import Harvest
from topicrawl.records.recognition import ListSign
from topicrawl.store.records import RecordTable
from topicrawl.urls.parsing import host_of

# Tries at learning, successful or not. A template's pages may differ in ways that its key does not show.
_MOST_TRIES_A_TEMPLATE, _MOST_TRIES_A_HOST = 3, 200


class Recorder:
    def __init__(self, table: RecordTable, ask: Callable[[tuple[object, ...]], Awaitable[Any]], agent: str) -> None:
        """`ask` gives a job to a reader."""
        self._table, self._ask, self._agent = table, ask, agent
        self._learning: WeakValueDictionary[tuple[str, str], asyncio.Lock] = WeakValueDictionary()

    async def read(self, response: Response, *, is_listing: bool) -> Reading:
        """As a reader does, with the records of a list page."""
        reading: Reading = await self._ask((PAGE, response, self._agent, is_listing))
        if (
            not isinstance(reading, PageReading)
            or not (sign := reading.list_sign)
            or not reading.content.rights.may_keep
        ):
            return reading
        key = host_of(response.url), sign.template
        known = self._table.wrappers(*key)
        found = await self._harvest(response, sign, known, may_learn=False) if known else None
        if found is None:
            async with self._learning.setdefault(key, asyncio.Lock()):
                of_template, of_host = self._table.tries(*key)
                may_learn = of_template < _MOST_TRIES_A_TEMPLATE and of_host < _MOST_TRIES_A_HOST
                newer = self._table.wrappers(*key)[len(known) :]
                if may_learn or newer:
                    found = await self._harvest(response, sign, newer, may_learn=may_learn)
                if may_learn and not (found and found.wrapper in newer):
                    self._table.add_try(*key, found.wrapper if found else None)
        return replace(reading, harvest=found)

    async def _harvest(
        self, response: Response, sign: ListSign, wrappers: list[str], *, may_learn: bool
    ) -> Harvest | None:
        """A failure here costs the page only its records."""
        found = await self._ask((RECORDS, response, sign, wrappers, may_learn))
        return found if isinstance(found, Harvest) else None
