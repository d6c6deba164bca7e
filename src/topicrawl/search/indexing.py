"""Brings an index up to date with its crawl. The caller holds the index's lock."""

import sqlite3
import threading
from collections.abc import Callable
from contextlib import closing

import tantivy

from topicrawl.search.documents import changed_documents
from topicrawl.search.fields import ID, entry_of
from topicrawl.store.changes import changes_after, count_changes_after
from topicrawl.store.folder import Folder, one_view
from topicrawl.store.index_metadata import IndexMetadata

OnProgress = Callable[[int, int], object]
_BATCH, _BATCHES_A_COMMIT = 250, 80
_WRITER_BYTES = 100_000_000
_MAX_RANKED = 100_000
_RANKED_ANEW = 0.1  # Authority is worked out again when this share of the documents has changed.


def catch_up(
    folder: Folder, index: tantivy.Index, metadata: IndexMetadata, on_progress: OnProgress | None, stop: threading.Event
) -> None:
    """The metadata commits after tantivy. If we die between the two, the same changes are made again, to no harm."""
    with folder.errors(), closing(folder.read()) as db:
        done, total = 0, count_changes_after(db, metadata.state.change)
        while done < total and not stop.is_set():
            with metadata.db, index.writer(_WRITER_BYTES, 1) as writer:
                for _ in range(_BATCHES_A_COMMIT):
                    done += _take_batch(db, writer, metadata) or total
                    if on_progress:
                        on_progress(min(done, total), total)
                    if done >= total or stop.is_set():
                        break
            with metadata.db:
                metadata.note_files()
        if not stop.is_set() and metadata.state.unranked > _RANKED_ANEW * metadata.state.count:
            _rank(db, metadata)


def _take_batch(db: sqlite3.Connection, writer: tantivy.IndexWriter, metadata: IndexMetadata) -> int:
    state = metadata.state
    with one_view(db):
        changes = changes_after(db, state.change, _BATCH)
        for number, document in changed_documents(db, list(changes.values())):
            writer.delete_documents_by_term(ID, number)
            if document is None:
                metadata.drop(number)
                continue
            writer.add_document(entry_of(number, document))
            metadata.put(number, document.url, document.vector)
    if changes:
        state.change = max(changes)
        state.count = metadata.count()
        state.unranked += len(changes)
    return len(changes)


def _rank(db: sqlite3.Connection, metadata: IndexMetadata) -> None:
    from topicrawl.focus.distiller import distil  # It brings SciPy, which a search should not wait for.
    from topicrawl.store.graph import read_graph

    with one_view(db), metadata.db:
        graph = read_graph(db, 2 * _MAX_RANKED)
        scores = zip(graph.ids.tolist(), distil(graph)[1].tolist(), strict=True)
        metadata.set_authorities(pair for pair in scores if pair[1])
        metadata.state.unranked = 0
