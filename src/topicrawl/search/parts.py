"""The three parts of an index on disk, which are opened and written together."""

from contextlib import closing
from dataclasses import dataclass
from pathlib import Path

import tantivy

from topicrawl.search.fields import PASSAGE_SCHEMA, SCHEMA
from topicrawl.store.index_metadata import IndexMetadata

_PASSAGES = "passages"


@dataclass(frozen=True, slots=True)
class Parts:
    pages: tantivy.Index
    passages: tantivy.Index
    metadata: IndexMetadata

    def searchers(self) -> tuple[tantivy.Searcher, tantivy.Searcher]:
        """Of the latest commits."""
        self.pages.reload()
        self.passages.reload()
        return self.pages.searcher(), self.passages.searcher()

    def holds_all(self, searchers: tuple[tantivy.Searcher, tantivy.Searcher]) -> bool:
        counts = [searcher.num_docs for searcher in searchers]
        return counts == [self.metadata.state.count, self.metadata.state.passages]


def create_parts(home: Path, of: list[int | str]) -> None:
    (home / _PASSAGES).mkdir(parents=True)
    tantivy.Index(SCHEMA, str(home))
    tantivy.Index(PASSAGE_SCHEMA, str(home / _PASSAGES))
    with closing((metadata := IndexMetadata(home, is_new=True)).db), metadata.db:
        metadata.state.of = of


def open_parts(home: Path) -> Parts:
    """Raises ValueError if they are damaged, as tantivy does."""
    metadata = IndexMetadata(home)
    try:
        if not metadata.are_files_whole():
            raise ValueError("one of its files has changed")
        pages, passages = tantivy.Index.open(str(home)), tantivy.Index.open(str(home / _PASSAGES))
        for index in pages, passages:
            index.config_reader("Manual")
    except BaseException:
        metadata.db.close()
        raise
    return Parts(pages, passages, metadata)
