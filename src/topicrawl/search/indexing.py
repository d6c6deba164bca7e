"""Brings an index up to date with its crawl. The caller holds the index's lock."""

import sqlite3
import threading
import time
from collections.abc import Callable
from contextlib import closing

import tantivy

from topicrawl.models.garbage import without_collections
from topicrawl.search.analysis import Analysis
from topicrawl.search.documents import changed_documents
from topicrawl.search.fields import ID, PAGE, entry_of, passage_entry_of
from topicrawl.search.parts import Parts
from topicrawl.search.rows import RowMaker
from topicrawl.store.changes import changes_after, count_changes_after
from topicrawl.store.folder import Folder, one_view
from topicrawl.store.index_metadata import IndexMetadata

OnProgress = Callable[[int, int], object]
_BATCH, _BATCHES_A_COMMIT = 250, 80
_WRITER_BYTES = 30_000_000  # For each of the two. More only raises the peak of memory.
_HELD_CHARACTERS = 300_000  # Of the documents whose rows are made at once.
_MAX_RANKED = 100_000
_RANKED_ANEW = 0.1  # Authority is worked out again when this share of the documents has changed.


def catch_up(folder: Folder, parts: Parts, on_progress: OnProgress | None, stop: threading.Event) -> None:
    """The metadata commits after tantivy. If we die between the two, the same changes are made again, to no harm."""
    metadata = parts.metadata
    with folder.errors(), closing(folder.read()) as db:
        done, total = 0, count_changes_after(db, metadata.state.change)
        while done < total and not stop.is_set():
            with (
                metadata.db,
                parts.pages.writer(_WRITER_BYTES, 1) as pages,
                parts.passages.writer(_WRITER_BYTES, 1) as passages,
            ):
                writer = _Writer(pages, passages, metadata)
                for _ in range(_BATCHES_A_COMMIT):
                    done += writer.take_batch(db) or total
                    if on_progress:
                        on_progress(min(done, total), total)
                    if done >= total or stop.is_set():
                        break
                metadata.compact_sketches()
            with metadata.db:
                metadata.note_files()
        if not stop.is_set() and metadata.state.unranked > _RANKED_ANEW * metadata.state.count:
            _rank(db, metadata)


class _Writer:
    def __init__(self, pages: tantivy.IndexWriter, passages: tantivy.IndexWriter, metadata: IndexMetadata) -> None:
        self._pages, self._passages, self._metadata = pages, passages, metadata
        self._rows = RowMaker()

    @without_collections()
    def take_batch(self, db: sqlite3.Connection) -> int:
        state = self._metadata.state
        held: list[Analysis] = []
        characters = 0
        started = time.thread_time()
        with one_view(db):
            changes = changes_after(db, state.change, _BATCH)
            for number, document in changed_documents(db, list(changes.values())):
                self._pages.delete_documents_by_term(ID, number)
                self._passages.delete_documents_by_term(PAGE, number)
                self._metadata.drop(number)
                if document is not None:
                    held.append(Analysis(number, document))
                    characters += len(document.markdown)
                if characters > _HELD_CHARACTERS:
                    self._add(held)
                    held, characters = [], 0
        self._add(held)
        if changes:
            state.change = max(changes)
            state.count = self._metadata.count()
            state.unranked += len(changes)
            state.seconds += time.thread_time() - started
        return len(changes)

    def _add(self, analyses: list[Analysis]) -> None:
        if not analyses:
            return
        for analysis in analyses:
            self._pages.add_document(entry_of(analysis))
            for part in analysis.passages:
                self._passages.add_document(passage_entry_of(analysis, part))
        rows = self._rows.rows_of(analyses)
        self._metadata.put(rows.documents, rows.passages)
        self._metadata.passage_sketches.add({row.key: row.vector for row in rows.passages if row.key > 0})
        self._metadata.add_words(rows.words)


def _rank(db: sqlite3.Connection, metadata: IndexMetadata) -> None:
    from topicrawl.focus.distiller import distil  # It brings SciPy, which a search should not wait for.
    from topicrawl.store.graph import read_graph

    with one_view(db), metadata.db:
        graph = read_graph(db, 2 * _MAX_RANKED)
        scores = zip(graph.ids.tolist(), distil(graph)[1].tolist(), strict=True)
        metadata.set_authorities(pair for pair in scores if pair[1])
        metadata.state.unranked = 0
