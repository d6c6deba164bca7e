"""Has a crawl's list pages read by their templates' wrappers, each learnt once, and stores their records."""

import asyncio
from dataclasses import replace
from weakref import WeakValueDictionary

from topicrawl.engine.readers import Readers
from topicrawl.engine.reading import PageReading, Reading
from topicrawl.net.messages import Response
from topicrawl.store.records import RecordTable
from topicrawl.urls.parsing import host_of

# Tries at learning, successful or not. A template's pages may differ in ways that its key does not show.
_MOST_TRIES_A_TEMPLATE, _MOST_TRIES_A_HOST = 3, 200


class Recorder:
    def __init__(self, table: RecordTable, readers: Readers) -> None:
        self._table, self._readers = table, readers
        self._learning: WeakValueDictionary[tuple[str, str], asyncio.Lock] = WeakValueDictionary()

    async def read(self, response: Response, *, is_listing: bool) -> Reading:
        """As a reader does, with the records of a list page."""
        reading = await self._readers.read(response, is_listing=is_listing)
        if (
            not isinstance(reading, PageReading)
            or not (sign := reading.list_sign)
            or not reading.content.rights.may_keep
        ):
            return reading
        key = host_of(response.url), sign.template
        known = self._table.wrappers(*key)
        found = await self._readers.harvest(response, sign, known, may_learn=False) if known else None
        if found is None:
            async with self._learning.setdefault(key, asyncio.Lock()):
                of_template, of_host = self._table.tries(*key)
                may_learn = of_template < _MOST_TRIES_A_TEMPLATE and of_host < _MOST_TRIES_A_HOST
                newer = self._table.wrappers(*key)[len(known) :]
                if may_learn or newer:
                    found = await self._readers.harvest(response, sign, newer, may_learn=may_learn)
                if may_learn and not (found and found.wrapper in newer):
                    self._table.add_try(*key, found.wrapper if found else None)
        return replace(reading, harvest=found)
