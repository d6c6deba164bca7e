"""A corpus's search: its index, joined with what its history has taught."""

from collections.abc import Callable

from topicrawl.errors import InputError
from topicrawl.search.feedback.attributes import AttributeSuggestion, suggest_attributes
from topicrawl.search.feedback.clicks import evidence_for
from topicrawl.search.feedback.history import History, is_history_on, record_search
from topicrawl.search.feedback.questions import ColumnQuestion, column_questions
from topicrawl.search.feedback.sessions import asked_values, continued_search
from topicrawl.search.hits import Hits, Passages
from topicrawl.search.index import Index
from topicrawl.search.indexing import OnProgress
from topicrawl.search.queries import Asked, parse
from topicrawl.search.ranking import Feedback
from topicrawl.search.searching import MIN_SIZE, Search
from topicrawl.search.transformers.choice import choose
from topicrawl.search.transformers.models import SearchModels
from topicrawl.search.view import View
from topicrawl.store.feedback import open_feedback
from topicrawl.store.folder import Folder
from topicrawl.store.search_log import SearchLog
from topicrawl.store.stored_pages import StoredPage
from topicrawl.store.stored_records import StoredRecords


class Searches:
    def __init__(self, folder: Folder) -> None:
        self._folder = folder
        self.index, self.history = Index(folder), History(folder, self._url_of)
        self.models = SearchModels(folder, self.index)

    def close(self) -> None:
        self.models.close()
        self.index.close()

    def search(
        self,
        query: str,
        limit: int,
        offset: int,
        client: str | None,
        on_progress: OnProgress | None,
        *,
        facets: bool,
        use_history: bool,
    ) -> Hits:
        if min(limit, offset) < 0:
            raise InputError(f"A search's limit and offset must be 0 or more, not {limit} and {offset}.")
        asked = parse(query)
        feedback, click_boosts, workload = self._learnt(asked, client, offset) if use_history else (Feedback(), {}, {})

        def work(view: View) -> Hits:
            return Search(view, asked, feedback, self.models.consult).hits(offset, limit, workload if facets else None)

        hits = self.index.use(work, on_progress)
        if client is not None:
            hits.search_id = record_search(self._folder, client, asked, hits, min(offset, hits.total), click_boosts)
        return hits

    def passages(
        self,
        query: str,
        limit: int,
        size: int | None,
        on_progress: OnProgress | None,
        may_give: Callable[[str], bool],
        *,
        use_history: bool,
    ) -> Passages:
        if limit < 0 or (size is not None and size < MIN_SIZE):
            raise InputError(f"Passages need a limit of 0 or more, and a size of {MIN_SIZE} characters or more.")
        asked = parse(query)
        feedback = self._learnt(asked, None, 0)[0] if use_history else Feedback()

        def work(view: View) -> Passages:
            return Search(view, asked, feedback, self.models.consult).passages(limit, size, may_give)

        return self.index.use(work, on_progress)

    def update(
        self, models: bool | None, embedder: str | None, reranker: str | None, on_progress: OnProgress | None
    ) -> None:
        if models is False and (embedder or reranker):
            raise InputError("A model is named, and models are switched off. Leave out one or the other.")
        if models is not None or embedder or reranker:
            choose(self._folder, models is not False, embedder, reranker)
        self.index.use(lambda _: None, on_progress)
        self.models.embed_all(on_progress)

    def _learnt(
        self, asked: Asked, client: str | None, offset: int
    ) -> tuple[Feedback, dict[str, float], dict[str, int]]:
        """Also the part of the boosts that clicks gave, and how often each attribute was asked for."""
        with open_feedback(self._folder) as db:
            if not is_history_on(db):
                return Feedback(), {}, {}
            log = SearchLog(db)
            evidence, workload = evidence_for(log, asked.stems), log.workload()
            same = None if client is None else continued_search(log, client, asked, offset)
        clicks = same.boosts if same else {key: found.click_boost for key, found in evidence.items()}
        boosts = {key: clicks.get(key, 0.0) + found.vote_boost for key, found in evidence.items()}
        known = [key for key, found in evidence.items() if found.is_known_answer and (key in clicks or found.votes)]
        return Feedback(boosts, frozenset(known)), clicks, workload

    def suggest_attributes(self, page: StoredPage, count: int) -> list[AttributeSuggestion]:
        workload, _ = self._demand()
        return self.index.use(lambda view: suggest_attributes(view, page, workload, count))

    def column_questions(self, records: StoredRecords, count: int) -> list[ColumnQuestion]:
        return column_questions(records, *self._demand(), count)

    def _demand(self) -> tuple[dict[str, int], dict[str, str]]:
        with open_feedback(self._folder) as db:
            return (SearchLog(db).workload(), asked_values(SearchLog(db))) if is_history_on(db) else ({}, {})

    def _url_of(self, typed: str) -> str:
        """A hit's key. A record's link need not be a page of the crawl."""
        typed = typed.encode(errors="replace").decode()
        rows = self.index.use(lambda view: view.metadata.documents(view.metadata.keys_by_number([typed])))
        if rows:
            return rows[0].key
        from topicrawl.corpus.corrections import page_at  # A search should not wait for all that it brings.

        with self._folder.snapshot() as db:
            return page_at(db, typed).url
