"""Makes the folder's own database the sum of its shards, and settles the duplicates across them."""

import sqlite3
from contextlib import ExitStack, suppress
from dataclasses import replace

from topicrawl.config.settings import stored_settings
from topicrawl.engine import assembly
from topicrawl.engine.runs import commit_judged
from topicrawl.errors import FolderError
from topicrawl.models.timings import added_up
from topicrawl.pipeline.copies import Copies
from topicrawl.pipeline.dedup import NearDuplicateFilter
from topicrawl.store.folder import Folder
from topicrawl.store.gathering import copy_corrections, copy_shards, pages_alike_across_shards
from topicrawl.store.state import CrawlState, RefreshState
from topicrawl.store.tables import Tables, scratch_tables

# Of `CrawlState`.
_ADDED_UP = ("spent", "allowance")
_THE_SAME_IN_ALL = ("judge", "rendered_as", "link_weights", "examples_applied", "ranked_prefixes", "avoided_sites")


def gather(folder: Folder, db: sqlite3.Connection) -> None:
    """While no shard runs. It is one transaction, which it commits."""
    state = CrawlState(db)
    with ExitStack() as stack:
        shards = [_opened(folder, number, state, stack) for number in range(state.shards)]
        copy_shards(db, shards)
        copy_corrections(db, min(shards, key=lambda shard: CrawlState(shard).last_correction))
        _add_up(state, list(map(CrawlState, shards)))
    tables, settings = Tables(db), stored_settings(db)
    judging = assembly.assemble_judging(folder, tables, settings)
    copies = Copies(tables.pages, tables.templates, settings.dedup)
    dedup = NearDuplicateFilter(tables.urls, tables.pages, tables.removals, tables.restorations, judging.relevance)
    for url_id in pages_alike_across_shards(db, state.shards):
        record, content = tables.urls.get(url_id), tables.pages.content(url_id)
        if content and (better := dedup.give_way(record, copies.of(record, content))):
            judging.states.settle(*better)
    if tables.marks.keys:  # A mark also moves the pages that are like it in other shards.
        judging.rejudging.request_settling()
    state.shard_tally = None
    commit_judged(tables, judging)


def gather_after_kill(folder: Folder) -> None:
    """If the controller was killed before it could. A folder that is in use or read-only stays as it is."""
    with folder.snapshot() as db:
        count = CrawlState(db).shards
    if not any(one.is_locked() for one in (folder, *map(folder.shard, range(count)))):
        with suppress(FolderError), folder.write() as db:
            gather(folder, db)


def _opened(folder: Folder, number: int, state: CrawlState, stack: ExitStack) -> sqlite3.Connection:
    if (shard := folder.shard(number)).has_crawl():
        return stack.enter_context(shard.snapshot())
    check_shards(folder, state)
    return stack.enter_context(scratch_tables()).db  # It was killed before its first commit.


def check_shards(folder: Folder, state: CrawlState) -> None:
    for number, changes in enumerate(state.gathered):
        if changes and not folder.shard(number).has_crawl():
            raise FolderError(
                f"{folder.shard(number).path} is missing. Nothing was changed. Put it back, or crawl anew."
            )


def _add_up(whole: CrawlState, parts: list[CrawlState]) -> None:
    for name in _ADDED_UP:
        setattr(whole, name, sum(getattr(part, name) for part in parts))
    busiest = max(parts, key=lambda part: (part.spent, part.judge))
    for name in _THE_SAME_IN_ALL:
        setattr(whole, name, getattr(busiest, name))
    whole.timings = added_up(*(part.timings for part in parts))
    whole.shares = [sum(shares) for shares in zip(*(part.shares for part in parts if part.shares), strict=True)]
    whole.pinned = {host: kinds for part in parts for host, kinds in part.pinned.items()}
    whole.landings = list(dict.fromkeys(url for part in parts for url in part.landings))
    outlooks = [part.likely_more for part in parts if part.likely_more is not None]
    whole.likely_more = sum(outlooks) if outlooks else None
    if (refresh := whole.refresh) and refresh.is_open:
        refreshes = [part.refresh for part in parts if part.refresh]
        whole.refresh = _refresh_of_all(refresh, refreshes, len(parts))


def _refresh_of_all(whole: RefreshState, parts: list[RefreshState], count: int) -> RefreshState:
    return replace(
        whole,
        is_open=len(parts) < count or any(part.is_open for part in parts),
        checked=sum(part.checked for part in parts),
        failed=sum(part.failed for part in parts),
        left=sum(part.left for part in parts),
        problem=next((part.problem for part in parts if part.problem), None),
        outages=[outage for part in parts for outage in part.outages],
        is_nearly_confirmed=any(part.is_nearly_confirmed for part in parts),
        confirmed=[outage for part in parts for outage in part.confirmed],
        walled=sum(part.walled for part in parts),
        walled_host=next((part.walled_host for part in parts if part.walled_host), None),
    )
