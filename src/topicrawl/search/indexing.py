"""Brings an index up to date with its crawl. The caller holds the index's lock."""

import sqlite3
import threading
from collections.abc import Callable
from contextlib import closing

from topicrawl.search.parts import Parts
from topicrawl.store.changes import count_changes_after
from topicrawl.store.folder import Folder, one_view
from topicrawl.store.index_metadata import IndexMetadata

OnProgress = Callable[[int, int], object]
_BATCHES_A_COMMIT = 80
_WRITER_BYTES = 30_000_000  # For each of the two. More only raises the peak of memory.
_MAX_RANKED = 100_000
_RANKED_ANEW = 0.1  # Authority is worked out again when this share of the documents has changed.


def catch_up(folder: Folder, parts: Parts, on_progress: OnProgress | None, stop: threading.Event) -> None:
    """The metadata commits after tantivy. If we die between the two, the same changes are made again, to no harm."""
    from topicrawl.search.writing import Writer  # A search with nothing to index should not wait for it.

    metadata = parts.metadata
    was_cut_short = metadata.begin_writing()
    with folder.errors(), closing(folder.read()) as db:
        done, total = 0, count_changes_after(db, metadata.state.change)
        while done < total and not stop.is_set():
            with (
                metadata.db,
                parts.pages.writer(_WRITER_BYTES, 1) as pages,
                parts.passages.writer(_WRITER_BYTES, 1) as passages,
            ):
                writer = Writer(pages, passages, metadata, may_reuse=not was_cut_short)
                for _ in range(_BATCHES_A_COMMIT):
                    done += writer.take_batch(db) or total
                    if on_progress:
                        on_progress(min(done, total), total)
                    if done >= total or stop.is_set():
                        break
                metadata.compact_sketches()
            with metadata.db:
                metadata.note_files()
        with metadata.db:
            metadata.state.is_in_doubt = was_cut_short and done < total
        if not stop.is_set() and metadata.state.unranked > _RANKED_ANEW * metadata.state.count:
            _rank(db, metadata)


def _rank(db: sqlite3.Connection, metadata: IndexMetadata) -> None:
    from topicrawl.focus.distiller import distil  # It brings SciPy, which a search should not wait for.
    from topicrawl.store.graph import read_graph

    with one_view(db), metadata.db:
        graph = read_graph(db, 2 * _MAX_RANKED)
        scores = zip(graph.ids.tolist(), distil(graph)[1].tolist(), strict=True)
        metadata.set_authorities(pair for pair in scores if pair[1])
        metadata.state.unranked = 0
