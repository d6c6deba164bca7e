"""A crawl's archived pages as material for the block model: to correct, to score it on, and to co-train it with."""

import random
import sqlite3
from collections.abc import Iterator, Sequence
from pathlib import Path

import numpy as np

from topicrawl.config.settings import stored_settings
from topicrawl.corpus.explanation import find_record
from topicrawl.errors import FolderError, InputError
from topicrawl.pages.classifier.model import BlockModel
from topicrawl.pages.classifier.views import Views
from topicrawl.pages.decoding import decode
from topicrawl.pages.document import Document
from topicrawl.pages.formats import HTML, UnreadableError
from topicrawl.pages.labelling import label_blocks
from topicrawl.pages.layout import Block
from topicrawl.pages.media_types import SNIFFED_BYTES, kind_of
from topicrawl.pages.page import Page
from topicrawl.pages.training.adaptation import CorrectedPage
from topicrawl.pages.training.corrections import Corrections, corrections_of, read_corrections, write_corrections
from topicrawl.pipeline.read import page_of
from topicrawl.pipeline.readers import html_of
from topicrawl.store.archive import Position, read_archived
from topicrawl.store.fetches import FetchTable
from topicrawl.store.folder import Folder
from topicrawl.store.reasons import Reason
from topicrawl.store.urls import UrlTable

_CONSIDERED_PAGES, _POOL_PAGES, _COMPARED_PAGES = 100, 12, 300
_MAX_BLOCKS = 300  # Nobody corrects a longer page.
_MAX_POOL_BLOCKS = 2000


def corrections_in(path: Path) -> list[Corrections]:
    try:
        text = decode(path.read_bytes(), may_declare=False)
    except OSError as error:
        raise InputError(f"Cannot read the labels {path}: {error.strerror}. Check the path.") from None
    return read_corrections(text, str(path))


class Teaching:
    def __init__(self, folder: Folder, db: sqlite3.Connection) -> None:
        self._folder, self._urls = folder, UrlTable(db)
        self._places = FetchTable(db).archived()
        self._selectors = stored_settings(db).selectors
        self._chance = random.Random(0)

    def page(self, url: str, model: BlockModel) -> Page:
        response = read_archived(self._folder.archive, self._places[self._id_of(url)])
        try:
            return page_of(response, model, self._selectors.of(response.url))
        except UnreadableError as error:
            raise InputError(f"{response.url} is {error}. Give a page that has text.") from None

    def least_sure(self, model: BlockModel, count: int, urls: Sequence[str] = ()) -> list[tuple[str, list[Block]]]:
        """The URLs and labelled blocks of the given pages, or else of those whose body the model is least sure of."""
        ids = list(dict.fromkeys(map(self._id_of, urls))) or self._draw(_CONSIDERED_PAGES)
        pages = []
        for url_id in ids:
            document = self._document(self._places[url_id])
            if blocks := document.layout.blocks:
                body, sizes = label_blocks(document, model).beliefs.body, document.views.lexical.sizes
                doubt = float(np.minimum(body, 1 - body) @ sizes / (body @ sizes + 200))
                pages.append((len(blocks) > _MAX_BLOCKS, -doubt, self._urls.get(url_id).url, blocks))
        return [page[2:] for page in (pages if urls else sorted(pages, key=lambda page: page[:3])[:count])]

    def sample(self, model: BlockModel, count: int, urls: Sequence[str], to: Path) -> int:
        """Returns how many pages were written."""
        chosen = [corrections_of(url, ((b.label, b) for b in own)) for url, own in self.least_sure(model, count, urls)]
        if not chosen:
            raise InputError(f"{self._folder.path} has no page to correct. Crawl some first.")
        try:
            with to.open("x", encoding="utf-8") as file:
                file.write(write_corrections(chosen))
        except FileExistsError:
            raise InputError(f"{to} exists, and may hold your corrections. Give another name as --to.") from None
        except OSError as error:
            raise FolderError(f"Cannot write {to}: {error.strerror}. Give another place as --to.") from error
        return len(chosen)

    def corrected(self, path: Path) -> list[CorrectedPage]:
        """These pages then leave the pool, so that no model is scored on a page that it was taught with."""
        pages = []
        for corrections in corrections_in(path):
            document = self._document(self._places.pop(self._id_of(corrections.url)))
            pages.append(CorrectedPage(document, corrections.labels_for(document.layout.blocks)))
        return pages

    def draw_pool(self) -> list[Views]:
        documents = [self._document(self._places[url_id]) for url_id in self._draw(_POOL_PAGES)]
        return [document.views for document in documents if 0 < len(document.layout.blocks) <= _MAX_POOL_BLOCKS]

    def others(self) -> Iterator[tuple[str, Document]]:
        """Pages that have not been corrected, with their URLs."""
        for url_id in self._draw(_COMPARED_PAGES):
            yield self._urls.get(url_id).url, self._document(self._places[url_id])

    def _draw(self, count: int) -> list[int]:
        """Distinct pages, at random."""
        ids = self._chance.sample(list(self._places), min(3 * count, len(self._places)))
        return [url_id for url_id in ids if self._urls.get(url_id).reason != Reason.DUPLICATE][:count]

    def _id_of(self, url: str) -> int:
        entry = self._urls.end_of(find_record(self._urls, url), by_redirects_only=True)
        if entry.id not in self._places:
            raise InputError(f"The archive has no page for {entry.url}. `topicrawl explain` tells what became of it.")
        return entry.id

    def _document(self, place: Position) -> Document:
        """A PDF or a text file has no blocks for the model to tell apart."""
        response = read_archived(self._folder.archive, place)
        kind = response.read_as or kind_of(response.media_type, response.content(SNIFFED_BYTES))
        return Document(html_of(response) if kind == HTML else "", self._selectors.of(response.url))
