"""A corpus's search: its index, joined with what its history has taught."""

from topicrawl.corpus.corrections import page_at
from topicrawl.errors import InputError
from topicrawl.search.feedback.attributes import AttributeSuggestion, suggest_attributes
from topicrawl.search.feedback.clicks import boosts_for
from topicrawl.search.feedback.history import History, is_history_on, record_search
from topicrawl.search.feedback.questions import ColumnQuestion, column_questions
from topicrawl.search.feedback.sessions import asked_values
from topicrawl.search.hits import Hits
from topicrawl.search.index import Index
from topicrawl.search.indexing import OnProgress
from topicrawl.search.queries import parse
from topicrawl.search.searching import search
from topicrawl.store.feedback import open_feedback
from topicrawl.store.folder import Folder
from topicrawl.store.search_log import SearchLog
from topicrawl.store.stored_pages import StoredPage
from topicrawl.store.stored_records import StoredRecords


class Searches:
    def __init__(self, folder: Folder) -> None:
        self._folder = folder
        self.index, self.history = Index(folder), History(folder, self._url_of)

    def search(
        self, query: str, limit: int, offset: int, client: str | None, on_progress: OnProgress | None, *, facets: bool
    ) -> Hits:
        if min(limit, offset) < 0:
            raise InputError(f"A search's limit and offset must be 0 or more, not {limit} and {offset}.")
        asked = parse(query)
        with open_feedback(self._folder) as db:
            boosts, workload = (
                (boosts_for(SearchLog(db), asked.stems), SearchLog(db).workload()) if is_history_on(db) else ({}, {})
            )
        hits = self.index.use(
            lambda view: search(view, asked, offset, limit, boosts, workload if facets else None), on_progress
        )
        if client is not None:
            hits.search_id = record_search(self._folder, client, asked, hits, min(offset, hits.total))
        return hits

    def suggest_attributes(self, page: StoredPage, count: int) -> list[AttributeSuggestion]:
        workload, _ = self._demand()
        return self.index.use(lambda view: suggest_attributes(view, page, workload, count))

    def column_questions(self, records: StoredRecords, count: int) -> list[ColumnQuestion]:
        return column_questions(records, *self._demand(), count)

    def _demand(self) -> tuple[dict[str, int], dict[str, str]]:
        with open_feedback(self._folder) as db:
            return (SearchLog(db).workload(), asked_values(SearchLog(db))) if is_history_on(db) else ({}, {})

    def _url_of(self, typed: str) -> str:
        """As hits have it. A record's link need not be a page of the crawl."""
        typed = typed.encode(errors="replace").decode()
        if self.index.use(lambda view: view.metadata.numbers_of([typed])):
            return typed
        with self._folder.snapshot() as db:
            return page_at(db, typed).url
