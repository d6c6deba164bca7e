"""Reads a crawl's pages anew from its archive, with no fetching."""

import asyncio
import sqlite3
import threading
from collections.abc import Callable
from itertools import islice

from topicrawl.engine.correcting import take_corrections
from topicrawl.engine.keeping import Keeper
from topicrawl.engine.reader_pool import ReaderPool
from topicrawl.engine.reading import PageReading, Unread
from topicrawl.engine.recording import Recorder
from topicrawl.engine.settings import settle, stored_settings
from topicrawl.engine.verdicts import Verdicts
from topicrawl.store.archive import read_archived
from topicrawl.store.fetches import FetchTable
from topicrawl.store.folder import Folder
from topicrawl.store.models import store_model, stored_model
from topicrawl.store.pages import PageTable
from topicrawl.store.reasons import Reason
from topicrawl.store.records import RecordTable
from topicrawl.store.urls import UrlTable

_BATCH = 32


async def reread(
    folder: Folder,
    choose_model: Callable[[bytes | None], bytes | None],
    on_progress: Callable[[int, int], object] | None,
    stop: threading.Event,
) -> None:
    """All in one transaction, so that a stop or a kill leaves the crawl as it was."""
    with folder.write() as db:
        store_model(db, "blocks", choose_model(stored_model(db, "blocks")))
        settings = settle(stored_settings(db), {})
        readers = ReaderPool(settings.workers, stored_model(db, "blocks"))
        try:
            await _read_all(folder, db, readers, on_progress, stop)
        finally:
            await readers.close()
        if not stop.is_set():
            db.execute("COMMIT")


async def _read_all(
    folder: Folder,
    db: sqlite3.Connection,
    readers: ReaderPool,
    on_progress: Callable[[int, int], object] | None,
    stop: threading.Event,
) -> None:
    urls, pages, records = UrlTable(db), PageTable(db), RecordTable(db)
    verdicts = Verdicts(db, settings := stored_settings(db), urls)
    keeper, places, done = Keeper(urls, pages, verdicts), FetchTable(db).archived(), 0
    for url_id in places:
        pages.forget(url_id)
        records.forget(url_id)
    recorder = Recorder(records, readers.ask, settings.agent)
    remaining = iter(places.items())
    while not stop.is_set() and (batch := dict(islice(remaining, _BATCH))):
        responses = [read_archived(folder.archive, place) for place in batch.values()]
        readings = await asyncio.gather(*(recorder.read(response, is_listing=False) for response in responses))
        for url_id, reading in zip(batch, readings, strict=True):
            entry = urls.get(url_id)
            if isinstance(reading, PageReading):
                judgement = verdicts.judge(entry, reading.features)
                resembling = pages.resembling(reading.content.fingerprint) if reading.content.text else {}
                keeper.take(entry, reading, judgement, resembling)
                records.add(entry, reading.harvest, judgement.relevance)
            else:
                urls.finish(
                    entry, *((reading.reason, reading.detail) if isinstance(reading, Unread) else (Reason.EMPTY, None))
                )
        done += len(batch)
        if on_progress:
            on_progress(done, len(places))
    take_corrections(folder, db, verdicts)
    urls.save_tally()
