"""Writes changed documents into the three parts of an index."""

import sqlite3
import time

import tantivy

from topicrawl.models.garbage import without_collections
from topicrawl.search.analysis import Analysis, text_digest
from topicrawl.search.documents import Document, changed_documents
from topicrawl.search.fields import ID, PAGE, entry_of, passage_entry_of, text_terms
from topicrawl.search.rows import RowMaker, document_rows
from topicrawl.store.changes import changes_after
from topicrawl.store.folder import one_view
from topicrawl.store.index_metadata import IndexMetadata, TextTerms

_BATCH = 250
_HELD_CHARACTERS = 300_000  # Of the documents whose rows are made at once.


class Writer:
    """Most changes to a page are to its links and its verdict. Then its passages stay, and its text is not read."""

    def __init__(
        self, pages: tantivy.IndexWriter, passages: tantivy.IndexWriter, metadata: IndexMetadata, *, may_reuse: bool
    ) -> None:
        self._pages = pages
        self._passages = passages
        self._metadata = metadata
        self._may_reuse = may_reuse
        self._rows = RowMaker()
        self._documents: list[tuple[int, Document, int]] = []
        self._analyses: list[Analysis] = []
        self._characters = 0

    @without_collections()
    def take_batch(self, db: sqlite3.Connection) -> int:
        """Returns the number of changes."""
        state, started = self._metadata.state, time.thread_time()
        with one_view(db):
            changes = changes_after(db, state.change, _BATCH)
            for number, document in changed_documents(db, list(changes.values())):
                self._replace(number, document)
                if self._characters > _HELD_CHARACTERS:
                    self._write_rows()
        self._write_rows()
        if changes:
            state.change = max(changes)
            state.count = self._metadata.count()
            state.unranked += len(changes)
            state.seconds += time.thread_time() - started
        return len(changes)

    def _replace(self, number: int, document: Document | None) -> None:
        self._pages.delete_documents_by_term(ID, number)
        text = self._metadata.text_terms(number, text_digest(document)) if document and self._may_reuse else None
        if text is None:
            self._passages.delete_documents_by_term(PAGE, number)
            self._metadata.drop(number)
        if document:
            text = text or self._add_text(number, document)
            self._pages.add_document(entry_of(number, document, text))
            self._documents.append((number, document, text.passages))
            self._characters += len(document.markdown)

    def _add_text(self, number: int, document: Document) -> TextTerms:
        self._analyses.append(analysis := Analysis(number, document))
        for part in analysis.passages:
            self._passages.add_document(passage_entry_of(analysis, part))
        self._metadata.put_text_terms(number, text_digest(document), text := text_terms(analysis))
        return text

    def _write_rows(self) -> None:
        rows = self._rows.rows_of(self._analyses)
        self._metadata.put(document_rows(self._documents), rows.passages)
        self._metadata.passage_sketches.add({row.key: row.vector for row in rows.passages if row.key > 0})
        self._metadata.add_words(rows.words)
        self._documents, self._analyses, self._characters = [], [], 0
