"""`Corpus`, a crawl folder opened for reading."""

import os
import sqlite3
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING, Self, TextIO

from topicrawl.corpus.changes import Change, logged_changes, read_changes
from topicrawl.corpus.chunks import Chunk, check_size, chunks_of
from topicrawl.corpus.exports import Format, export
from topicrawl.corpus.outlines import OutlineEntry, outline_of, section_of
from topicrawl.corpus.record_exports import RecordFormat, write_records
from topicrawl.corpus.writers import place_for
from topicrawl.errors import InputError
from topicrawl.models.timings import Stage, added_up
from topicrawl.records.tables import Record
from topicrawl.store.changes import last_page_change
from topicrawl.store.folder import Folder, one_view
from topicrawl.store.index_metadata import indexing_seconds
from topicrawl.store.models import stored_model
from topicrawl.store.state import CrawlState
from topicrawl.store.stored_pages import StoredPage, read_pages
from topicrawl.store.stored_records import RecordList, StoredRecords
from topicrawl.urls.parsing import split_anchor

if TYPE_CHECKING:  # Each command should wait only for what it uses, and all of these take over a second to import.
    from topicrawl.corpus.corrections import Removed
    from topicrawl.corpus.dropped import DroppedGroup
    from topicrawl.corpus.explanation import Explanation
    from topicrawl.corpus.hubs import Hubs
    from topicrawl.corpus.searches import Searches
    from topicrawl.corpus.status import Status
    from topicrawl.corpus.teaching import Teaching
    from topicrawl.pages.classifier.model import BlockModel, ModelChoice
    from topicrawl.pages.page import Page
    from topicrawl.pages.training.adaptation import Adaptation
    from topicrawl.pages.training.scores import BlockScore
    from topicrawl.records.wrapper import Wrapper
    from topicrawl.search.feedback.attributes import AttributeSuggestion
    from topicrawl.search.feedback.history import History
    from topicrawl.search.feedback.questions import ColumnQuestion
    from topicrawl.search.hits import Hits, Passages
    from topicrawl.urls.rules.learner import UrlRules


class Corpus:
    """It changes no page, and works while a crawl runs. Only searching writes: the index, and the history."""

    def __init__(self, folder: str | os.PathLike[str]) -> None:
        self._folder = Folder(folder)
        self._connections: set[sqlite3.Connection] = set()
        self._searches: Searches | None = None
        with self._folder.snapshot() as db:
            is_behind_shards = CrawlState(db).shard_tally is not None
        if is_behind_shards:
            from topicrawl.shards.gathering import gather_after_kill

            gather_after_kill(self._folder)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def close(self) -> None:
        """Let go of the folder, even if an iterator of pages was not read to its end."""
        while self._connections:
            self._connections.pop().close()
        if self._searches:
            self._searches.close()

    def pages(
        self, *, include_off_topic: bool = False, licenses: str | Sequence[str] = (), respect_opt_outs: bool = False
    ) -> Iterator[StoredPage]:
        """The kept pages, read one at a time.

        `licenses` keeps the pages whose licence URL contains one of these texts, where "any" means any licence.
        `respect_opt_outs` leaves out the pages that opt out of AI training, text mining or archiving.
        """
        wanted = [licenses] if isinstance(licenses, str) else licenses
        with self._snapshot() as db:
            yield from read_pages(
                db, include_off_topic=include_off_topic, licenses=wanted, respect_opt_outs=respect_opt_outs
            )

    def chunks(
        self,
        size: int = 2000,
        *,
        include_off_topic: bool = False,
        licenses: str | Sequence[str] = (),
        respect_opt_outs: bool = False,
    ) -> Iterator[Chunk]:
        """The Markdown of `pages`, cut at its headings into chunks of at most `size` characters."""
        check_size(size)
        pages = self.pages(include_off_topic=include_off_topic, licenses=licenses, respect_opt_outs=respect_opt_outs)
        return (chunk for page in pages for chunk in chunks_of(page, size))

    def page(self, url: str) -> StoredPage:
        """One page that was read, kept or not, by any of its URLs."""
        from topicrawl.corpus.corrections import page_at

        with self._snapshot() as db:
            for page in read_pages(db, include_off_topic=True, only=[page_at(db, url).id]):
                return page
        raise InputError(f"{url} has been removed. `topicrawl remove --undo` brings it back.")

    def search(
        self,
        query: str,
        limit: int = 10,
        *,
        offset: int = 0,
        facets: bool = False,
        client: str | None = None,
        on_progress: Callable[[int, int], object] | None = None,
        use_history: bool = True,
    ) -> "Hits":
        """Any string is a query. With a `client`, which is any name for who is asking, it goes into the `history`.

        If the index has to catch up first, `on_progress` is given the pages done and their total.
        Without `use_history`, clicks and votes have no effect, so the hits tell nothing of what others have asked.
        """
        return self._searching().search(
            query, limit, offset, client, on_progress, facets=facets, use_history=use_history
        )

    def passages(
        self,
        query: str,
        limit: int = 5,
        *,
        size: int | None = None,
        on_progress: Callable[[int, int], object] | None = None,
        use_history: bool = True,
        respect_noarchive: bool = False,
    ) -> "Passages":
        """The sections that answer best, whole or in parts, with at most `size` characters of text together.

        With `respect_noarchive`, none is of a page that asks for no copy of it to be shown.
        """

        def may_give(url: str) -> bool:
            try:
                return not respect_noarchive or "noarchive" not in self.page(url).opt_outs
            except InputError:  # A record's link.
                return True

        return self._searching().passages(query, limit, size, on_progress, may_give, use_history=use_history)

    def index(
        self,
        *,
        models: bool | None = None,
        embedder: str | None = None,
        reranker: str | None = None,
        on_progress: Callable[[int, int], object] | None = None,
    ) -> None:
        """Bring the search index up to date now, and wait until all passages are embedded, if models are in use.

        `models` says whether this crawl's searches use two transformers from now on, which needs the `answers` extra.
        Naming one, on Hugging Face or as a folder, implies it. `on_progress` is given the work done and its total,
        first in pages and then in passages.
        """
        self._searching().update(models, embedder, reranker, on_progress)

    def embedded(self) -> float | None:
        """The share of the passages that are embedded, or None without models. The rest are done in the background."""
        return self._searching().index.use(self._searching().models.share)

    def outline(self, url: str) -> list[OutlineEntry]:
        """The sections of a page, in order."""
        return outline_of(self.page(split_anchor(url)[0]))

    def section(self, section_url: str) -> str:
        """The Markdown of a section with its subsections, by the `section_url` of a hit or of an outline's entry."""
        return section_of(self.page(split_anchor(section_url)[0]), section_url)

    @property
    def history(self) -> "History":
        return self._searching().history

    def suggest_attributes(self, url: str, limit: int = 5) -> list["AttributeSuggestion"]:
        """Attributes that the page lacks and probably has, those that searches ask for first. See `annotate`."""
        return self._searching().suggest_attributes(self.page(url), limit)

    def column_questions(self, limit: int = 10) -> list["ColumnQuestion"]:
        """The columns whose uncertain names it would help searches most to settle, with `name_column`."""
        with self._snapshot() as db:
            return self._searching().column_questions(StoredRecords(db), limit)

    def wrapper(self, list_number: int) -> "Wrapper":
        """The one that read a list, with your corrections."""
        from topicrawl.records.wrapper import Wrapper

        with self._snapshot() as db:
            return Wrapper(StoredRecords(db).rules(list_number))

    def removed(self) -> "Removed":
        """The pages and the sites that `remove` has taken out."""
        from topicrawl.corpus.corrections import removed

        with self._snapshot() as db:
            return removed(db)

    def export(
        self,
        to: str | os.PathLike[str] | TextIO,
        format: Format | None = None,
        *,
        chunk_size: int | None = None,
        include_off_topic: bool = False,
        licenses: str | Sequence[str] = (),
        respect_opt_outs: bool = False,
        changes: bool = False,
        since: int | None = None,
    ) -> int:
        """Write the pages, or with `chunk_size` their chunks of at most so many characters. Returns how many.

        The format is by default as the file's suffix says, else jsonl. With `changes`, only the pages among
        `changes()`, each with a field `change`. With `since`, those among `changes(since=since)`, also with `cursor`.
        In a folder, the file is named pages or chunks. Markdown files take the place of this crawl's earlier ones.
        """
        place = place_for(to, "pages" if chunk_size is None else "chunks", format)
        self._check_output(place)
        wanted = [licenses] if isinstance(licenses, str) else licenses
        with self._snapshot() as db:
            found = logged_changes(db, since) if changes or since is not None else None
            pages = read_pages(
                db,
                include_off_topic=include_off_topic and found is None,
                licenses=wanted,
                respect_opt_outs=respect_opt_outs,
                only=None if found is None else [change.url_id for change in found],
            )
            return export(
                pages, format, place, chunk_size, found, CrawlState(db).identity, has_cursors=since is not None
            )

    def changes(self, *, since: int | None = None, limit: int | None = None) -> list[Change]:
        """How the kept pages differ from those when the latest refresh began, or from those at the cursor `since`.

        Each page comes once, in the order of the latest changes. Start with `since=0`, and go on with the last
        change's `cursor`: no change is then ever missed.
        """
        with self._snapshot() as db:
            return read_changes(db, since, limit)

    def cursor(self) -> int:
        """That of the latest change, for `since`."""
        with self._snapshot() as db:
            return last_page_change(db)

    def timings(self) -> dict[str, float]:
        """The CPU seconds that each stage has taken, over all runs. Their names are for people, and may change."""
        with self._folder.snapshot() as db:
            return added_up(CrawlState(db).timings, {Stage.INDEX: indexing_seconds(self._folder.index)})

    def check(self) -> list[str]:
        """What is wrong with the folder, each with its remedy; nothing if it is sound."""
        from topicrawl.corpus.checking import problems_of

        return problems_of(self._folder)

    def record_lists(self, *, include_off_topic: bool = False) -> list[RecordList]:
        """One for each template of list page that the crawl has met."""
        with self._snapshot() as db:
            return StoredRecords(db).lists(include_off_topic=include_off_topic)

    def records(self, *, list_number: int | None = None, include_off_topic: bool = False) -> Iterator[Record]:
        """The records that are on a kept page or link to one, without repeats, read one at a time."""
        with self._snapshot() as db:
            yield from StoredRecords(db).read(list_number, include_off_topic=include_off_topic)

    def export_records(
        self,
        to: str | os.PathLike[str] | TextIO,
        format: RecordFormat | None = None,
        *,
        list_number: int | None = None,
        include_off_topic: bool = False,
    ) -> int:
        """Write those records, with the columns of all their lists. Returns how many."""
        self._check_output(place_for(to, "records", format))
        with self._snapshot() as db:
            stored = StoredRecords(db)
            lists = [
                own for own in stored.lists(include_off_topic=include_off_topic) if list_number in (None, own.number)
            ]
            records = stored.read(list_number, include_off_topic=include_off_topic)
            return write_records(records, [column for own in lists for column in own.columns], to, format)

    def status(self) -> "Status":
        from topicrawl.corpus.status import read_status

        is_locked = self._folder.is_locked()
        with self._snapshot() as db:
            return read_status(db, str(self._folder.path), is_locked=is_locked)

    def dropped(self, *, site: str | None = None, cause: str | None = None, examples: int = 3) -> list["DroppedGroup"]:
        """What was left out on a guess, by site and cause, the largest group first. `restore` takes it back."""
        from topicrawl.corpus.dropped import dropped_groups

        with self._snapshot() as db:
            return dropped_groups(db, site, cause, examples=examples)

    def explain(self, url: str) -> "Explanation":
        """What became of a URL, and why. Raises InputError if the crawl never met it."""
        from topicrawl.corpus.explanation import explain

        with self._snapshot() as db:
            return explain(db, url)

    def least_certain(self, limit: int = 10) -> list["Explanation"]:
        """The pages in doubt, among others in doubt, which teach most when they are given to `mark`."""
        from topicrawl.corpus.explanation import explain
        from topicrawl.store.reports import Reports

        with self._snapshot() as db:
            return [explain(db, url) for url in Reports(db).least_certain(limit)]

    def hubs(self, limit: int = 10) -> "Hubs":
        """The best hubs, which link to many good pages on the topic, and the best authorities, which hubs link to."""
        from topicrawl.corpus.hubs import best_pages

        with self._snapshot() as db:
            return best_pages(db, limit)

    def url_rules(self) -> "UrlRules":
        """What the crawl has learnt about duplicate URLs."""
        from topicrawl.corpus.url_rules import rules_of_crawl

        with self._snapshot() as db:
            return rules_of_crawl(db)

    def report(self, *, compare: "Corpus | None" = None) -> str:
        """One self-contained HTML page with the crawl's plots, and its overlap with another crawl."""
        from topicrawl.corpus.report import history_of, report

        status, other = self.status(), None
        if compare:
            with compare._snapshot() as db:
                other = history_of(db)
        with self._snapshot() as db:
            return report(db, status, other)

    def extract(self, url: str, *, model: "ModelChoice | None" = None) -> "Page":
        """Read an archived page, blocks and links included, with the crawl's own model unless another is given."""
        with self._teaching(model) as (teaching, chosen):
            return teaching.page(url, chosen)

    def pages_to_label(self, limit: int = 3) -> list[str]:
        """The URLs of pages whose body the block model is least sure of."""
        with self._teaching(None) as (teaching, model):
            return [url for url, _ in teaching.least_sure(model, limit)]

    def sample_blocks(self, to: str | os.PathLike[str], *, limit: int = 3, urls: Sequence[str] = ()) -> int:
        """Write a file of labelled blocks to correct: of `urls`, or of the least certain pages. Returns how many."""
        if limit < 1:
            raise InputError(f"--limit must be 1 or more, not {limit}.")
        with self._teaching(None) as (teaching, model):
            return teaching.sample(model, limit, [urls] if isinstance(urls, str) else urls, Path(to).expanduser())

    def evaluate_blocks(self, labels: str | os.PathLike[str], *, model: "ModelChoice | None" = None) -> "BlockScore":
        """Score a model, by default the crawl's own, on a corrected file."""
        from topicrawl.pages.training.adaptation import evaluate

        with self._teaching(model) as (teaching, chosen):
            return evaluate(chosen, teaching.corrected(Path(labels).expanduser()))

    def adapt_blocks(self, labels: str | os.PathLike[str]) -> "Adaptation":
        """Co-train the crawl's model on a corrected file and the crawl's other pages. `reread` applies the result."""
        from topicrawl.pages.training.adaptation import adapt

        with self._teaching(None) as (teaching, model):
            return adapt(model, teaching.corrected(Path(labels).expanduser()), teaching.draw_pool, teaching.others)

    def _searching(self) -> "Searches":
        from topicrawl.corpus.searches import Searches

        self._searches = self._searches or Searches(self._folder)
        return self._searches

    def _check_output(self, place: Path | TextIO) -> None:
        if isinstance(place, Path) and self._folder.owns(place):
            raise InputError(f"{place} is part of the crawl itself. Give another place as --to.")

    @contextmanager
    def _teaching(self, model: "ModelChoice | None") -> Iterator[tuple["Teaching", "BlockModel"]]:
        from topicrawl.corpus.teaching import Teaching
        from topicrawl.pages.classifier.model import model_file, model_in

        with self._snapshot() as db:
            yield (
                Teaching(self._folder, db),
                model_in(stored_model(db, "blocks") if model is None else model_file(model)),
            )

    @contextmanager
    def _snapshot(self) -> Iterator[sqlite3.Connection]:
        db = self._folder.read()
        self._connections.add(db)
        try:
            with self._folder.errors(), one_view(db):
                yield db
        finally:
            self._connections.discard(db)
            db.close()


def open(folder: str | os.PathLike[str]) -> Corpus:
    """Open a crawl folder for reading."""
    return Corpus(folder)
