"""Where a crawl stands."""

import sqlite3
from dataclasses import dataclass

from topicrawl.config.settings import stored_settings
from topicrawl.corpus.advice import advise, outage_hint, plugin_hint, scan_hint, script_hint, shell_hint, wall_hint
from topicrawl.corpus.dropped import DroppedGroup, dropped_groups
from topicrawl.store.corrections import Marks
from topicrawl.store.reasons import Ending, Reason
from topicrawl.store.reports import Reports
from topicrawl.store.state import CrawlState
from topicrawl.urls.scope import shard_of

_MAX_HOSTS_NAMED = 20
_MAX_GROUPS = 10
_AT_A_LIMIT = (Ending.MAX_PAGES, Ending.MAX_TIME, Ending.DRIED_UP)
_AHEAD = "These counts are the shards'. Their new pages can be searched and exported when the run has ended."
NEW_JUDGE = "This crawl was judged by an earlier topicrawl. All its pages have now been judged anew."


@dataclass(frozen=True, slots=True)
class Status:
    folder: str
    ending: Ending
    """Why the crawl ended, or that it is running."""
    topic: str
    """In words, for people."""
    start_urls: tuple[str, ...]
    fetched: int
    """Page URLs, as counted against `max_pages`."""
    kept: int
    max_pages: int
    """With the pages of refreshes and imports added."""
    seconds: float
    """Over all runs."""
    reasons: dict[Reason, int]
    """How many URLs have each reason."""
    paused_hosts: dict[str, str]
    """What holds up some of the hosts that still have URLs to fetch."""
    advice: str | None
    """If the crawl has ended and kept nothing: what most likely went wrong."""
    kept_by_topic: dict[str, int]
    """If there are several topics."""
    hint: str | None
    """If the judge is new, a site blocks us or had an outage, an extra would help, or the crawl needs its plug-ins."""
    records: int
    """Read from list pages, on topic or not."""
    likely_more: int | None = None
    """If a limit has ended the crawl: about how many more pages as many fetches again would keep."""
    marks: int = 0
    """Pages and prefixes that you have marked."""
    dropped: tuple[DroppedGroup, ...] = ()
    """The ten largest groups of URLs that were left out on a guess."""
    fetched_by_shard: tuple[int, ...] = ()
    """Of a crawl in shards that is not running: the page URLs of each."""

    @property
    def harvest_rate(self) -> float:
        """The share of the fetched pages that were kept."""
        return self.kept / self.fetched if self.fetched else 0.0


def read_status(db: sqlite3.Connection, folder: str, *, is_locked: bool) -> Status:
    state, reports = CrawlState(db), Reports(db)
    settings = stored_settings(db)
    ending = state.ending
    if ending == Ending.RUNNING and not is_locked:
        ending = Ending.KILLED
    tally = reports.tally() if state.shard_tally is None else state.shard_tally
    reasons = {reason: tally[reason] for reason in Reason if tally.get(reason)}
    reasons.pop(Reason.NO_SITEMAP, None)  # No page or site has named those URLs.
    kept, paused = reasons.get(Reason.KEPT, 0), paused_hosts(db)
    topics = [*settings.topics, *settings.nodes]
    needs_advice = ending == Ending.NO_START or (not kept and ending != Ending.RUNNING)
    shown = reasons if state.shard_tally is None else {}  # The URLs that the hints name must be in this database.
    hints = [
        NEW_JUDGE if state.has_new_judge else None,
        outage_hint(state.refresh),
        wall_hint(db, shown, state.refresh),
        shell_hint(db, settings, shown),
        script_hint(db, settings),
        scan_hint(db, shown),
        state.left_out_of_import if ending == Ending.IMPORTED else None,
        plugin_hint(settings),
        None if state.shard_tally is None else _AHEAD,
    ]
    return Status(
        folder=folder,
        ending=ending,
        topic=settings.describe_topic(),
        start_urls=tuple(settings.start_urls),
        fetched=state.spent,
        kept=kept,
        max_pages=settings.max_pages + state.allowance,
        seconds=state.seconds,
        reasons=reasons,
        paused_hosts=paused,
        advice=advise(db, settings, ending, reasons, paused) if needs_advice else None,
        kept_by_topic=dict.fromkeys(topics, 0) | reports.kept_by_topic() if len(topics) > 1 else {},
        hint=" ".join(filter(None, hints)) or None,
        records=reports.count_records(),
        likely_more=state.likely_more if ending in _AT_A_LIMIT else None,
        marks=len((marks := Marks(db)).keys) + len(marks.prefixes),
        dropped=tuple(dropped_groups(db, limit=_MAX_GROUPS)),
        fetched_by_shard=_fetched_by_shard(db, state.shards) if state.shards and state.shard_tally is None else (),
    )


def _fetched_by_shard(db: sqlite3.Connection, count: int) -> tuple[int, ...]:
    fetched = [0] * count
    for host, pages in Reports(db).pages_by_host():
        fetched[shard_of(f"http://{host}/", count)] += pages
    return tuple(fetched)


def paused_hosts(db: sqlite3.Connection, only: str | None = None) -> dict[str, str]:
    rows = Reports(db).paused_hosts(only, _MAX_HOSTS_NAMED)
    return {
        name: problem or f"its Crawl-delay is {delay:g} seconds (to wait that long, use --delay {delay:g})"
        for name, problem, delay in rows
        if problem or delay
    }
