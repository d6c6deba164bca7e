"""Where a crawl stands."""

import sqlite3
import time
from dataclasses import dataclass

from topicrawl.corpus.advice import advise, language_hint, shell_hint
from topicrawl.engine.settings import stored_settings
from topicrawl.store.folder import State
from topicrawl.store.reasons import Ending, Reason

_MOST_HOSTS_NAMED = 20
_KEPT_BY_TOPIC = "SELECT topic, count(*) FROM pages CROSS JOIN urls USING (id) WHERE reason = 'kept' GROUP BY topic"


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
    """If the crawl would do better with an extra: which, and why."""
    records: int
    """Read from list pages, on topic or not."""

    @property
    def harvest_rate(self) -> float:
        """The share of the fetched pages that were kept."""
        return self.kept / self.fetched if self.fetched else 0.0


def read_status(db: sqlite3.Connection, folder: str, *, is_locked: bool) -> Status:
    state = State(db)
    settings, ending = stored_settings(db), Ending(state.get("ending"))
    if ending == Ending.RUNNING and not is_locked:
        ending = Ending.KILLED
    tally = dict(db.execute("SELECT reason, count FROM tally"))
    reasons = {reason: tally[reason] for reason in Reason if tally.get(reason)}
    kept, paused = reasons.get(Reason.KEPT, 0), paused_hosts(db)
    topics = [*settings.topics, *settings.nodes]
    needs_advice = ending == Ending.NO_START or (not kept and ending != Ending.RUNNING)
    return Status(
        folder=folder,
        ending=ending,
        topic=settings.describe_topic(),
        start_urls=tuple(settings.start_urls),
        fetched=state.get("spent"),
        kept=kept,
        max_pages=settings.max_pages + state.get("allowance", 0),
        seconds=state.get("seconds", 0.0),
        reasons=reasons,
        paused_hosts=paused,
        advice=advise(db, settings, ending, reasons, paused) if needs_advice else None,
        kept_by_topic=dict.fromkeys(topics, 0) | dict(db.execute(_KEPT_BY_TOPIC)) if len(topics) > 1 else {},
        hint=" ".join(filter(None, [language_hint(db, settings, kept), shell_hint(db, settings, reasons)])) or None,
        records=db.execute("SELECT coalesce(max(id), 0) FROM records").fetchone()[0],
    )


def paused_hosts(db: sqlite3.Connection, only: str | None = None) -> dict[str, str]:
    rows = db.execute(
        """
        SELECT name, problem, crawl_delay FROM hosts
        WHERE (problem IS NOT NULL OR not_before > :soon) AND name = coalesce(:only, name) AND (
            EXISTS (SELECT 1 FROM urls WHERE reason = 'waiting' AND host = hosts.id)
            OR id IN (SELECT host FROM urls WHERE reason = 'fetching') OR :is_refresh
        )
        ORDER BY pages DESC, id LIMIT :most
        """,
        {
            "is_refresh": bool((State(db).get("refresh") or {}).get("left")),
            "soon": time.time() + 60,
            "only": only,
            "most": _MOST_HOSTS_NAMED,
        },
    )
    return {
        name: problem or f"its Crawl-delay is {delay:g} seconds (to wait that long, use --delay {delay:g})"
        for name, problem, delay in rows
        if problem or delay
    }
