"""Embeds the passages that have no vector yet. What is done is kept, however it ends."""

import sqlite3
import threading
from contextlib import closing
from pathlib import Path

from topicrawl.errors import FolderBusyError
from topicrawl.search.index import Index
from topicrawl.search.indexing import OnProgress
from topicrawl.search.transformers.running import Transformer
from topicrawl.search.transformers.texts import text_for
from topicrawl.search.view import View
from topicrawl.store.embeddings import Embeddings
from topicrawl.store.index_metadata import IndexMetadata
from topicrawl.store.sketches import packed

_BATCH = 128  # About two seconds' work.


def embed_missing(index: Index, embedder: Transformer, on_progress: OnProgress, stop: threading.Event) -> int:
    """Returns the number of all passages. The index is held only to read a batch, so searches go on meanwhile."""
    done, total = index.use(lambda view: Embeddings(view.metadata.db, embedder.identity).counts())
    last = 0

    def next_batch(view: View) -> tuple[Path, dict[int, int], dict[int, str]]:
        digests = Embeddings(view.metadata.db, embedder.identity).missing(last, _BATCH)
        return view.metadata.home, digests, {key: text_for(view, key) for key in digests}

    while not stop.is_set():
        on_progress(done, max(done, total))
        home, digests, texts = index.use(next_batch)
        vectors = {key: packed(embedder.vector(text)) for key, text in texts.items() if not stop.is_set()}
        try:
            with closing(IndexMetadata(home).db) as db:
                embeddings = Embeddings(db, embedder.identity)
                if not texts:
                    embeddings.drop_outdated()
                    break
                embeddings.add(vectors, digests)
        except sqlite3.Error as error:
            raise FolderBusyError(
                f"Cannot store vectors in {home}: {error}. Check the free space, and try again."
            ) from error
        done, last = done + len(vectors), max(texts)
    return max(done, total)
