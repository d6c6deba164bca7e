"""Turns analysed documents into the rows that ranking reads. For many at once that is several times as fast."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, field

import numpy as np

from topicrawl.search.analysis import Analysis, page_zones
from topicrawl.search.documents import Document
from topicrawl.search.lexicon import Lexicon
from topicrawl.search.terms import term_of
from topicrawl.search.zones import tokens_of
from topicrawl.store.index_metadata import DocumentRow, PassageRow
from topicrawl.store.sketches import packed_rows
from topicrawl.text.embeddings import DIMENSIONS, units

# A passage's vector is the sum of the unit vectors of its text and of these.
_OF_LEAD, _OF_TITLE = 0.6, 0.3
_MAX_WORDS = 50_000  # Held in all lexicons, at a kilobyte each.
_PASSAGES_AT_ONCE = 1000
_Languages = tuple[str, str | None]  # What a document is read as, and what it is stemmed as.


@dataclass(slots=True)
class Rows:
    passages: list[PassageRow] = field(default_factory=list)
    words: list[tuple[str, str, bytes]] = field(default_factory=list)
    """Those that may be new to the index, each with its term and its vector."""


class RowMaker:
    def __init__(self) -> None:
        self._lexicons: dict[_Languages, Lexicon] = {}

    def rows_of(self, analyses: Sequence[Analysis]) -> Rows:
        rows = Rows()
        by_languages: dict[_Languages, list[tuple[Analysis, int]]] = defaultdict(list)
        for analysis in analyses:
            places = range(len(analysis.passages))
            by_languages[analysis.language, analysis.document.language] += [(analysis, place) for place in places]
        for languages, passages in by_languages.items():
            for start in range(0, len(passages), _PASSAGES_AT_ONCE):
                self._add_passages(rows, languages, passages[start : start + _PASSAGES_AT_ONCE])
        return rows

    def _add_passages(self, rows: Rows, languages: _Languages, placed: list[tuple[Analysis, int]]) -> None:
        if sum(map(len, self._lexicons.values())) > _MAX_WORDS:
            self._lexicons.clear()
        lexicon = self._lexicons.setdefault(languages, Lexicon(languages[0]))
        parts = [analysis.passages[place] for analysis, place in placed]
        titles = lexicon.vectors_of([analysis.title_words for analysis, _ in placed])
        leads = lexicon.vectors_of([part.lead_words for part in parts])
        texts = lexicon.vectors_of([part.words for part in parts], power=0.5)
        rows.passages += map(
            PassageRow,
            [part.key for part in parts],
            [part.digest for part in parts],
            map(bytes, np.array([part.traits for part in parts], "<f2")),
            packed_rows(units(texts + _OF_LEAD * leads + _OF_TITLE * titles)),
            packed_rows(leads),
            tokens_of([part.zones for part in parts]),
        )
        new, vectors = lexicon.take_new()
        rows.words += zip(new, [term_of(word, languages[1]) for word in new], packed_rows(vectors), strict=True)


def document_rows(found: Sequence[tuple[int, Document, int]]) -> list[DocumentRow]:
    """Each document comes between its number and the count of its passages."""
    stored = np.frombuffer(b"".join(document.vector for _, document, _ in found), "<f2")
    vectors = packed_rows(stored.reshape(-1, DIMENSIONS).astype(np.float32))
    tokens = tokens_of([page_zones(document) for _, document, _ in found])
    return [
        DocumentRow(number, document.key, document.url, passages, vector, row)
        for (number, document, passages), vector, row in zip(found, vectors, tokens, strict=True)
    ]
