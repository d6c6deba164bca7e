"""The named values of each database's `state` table, with their types. Each is stored as JSON."""

import json
import sqlite3
from collections.abc import Callable
from dataclasses import asdict, dataclass, field, is_dataclass
from typing import Any, Generic, TypeVar

from topicrawl.store.reasons import Ending

_T = TypeVar("_T")


class State:
    def __init__(self, db: sqlite3.Connection) -> None:
        self.db = db


class Value(Generic[_T]):
    """An attribute of a `State`. Its name is its key in the table, and so part of the format."""

    def __init__(self, default: Any, load: Callable[[Any], _T] = lambda stored: stored) -> None:
        self._default = json.dumps(default)
        self._load = load

    def __set_name__(self, _owner: type, name: str) -> None:
        self._name = name

    def __get__(self, state: State, _owner: type) -> _T:
        row = state.db.execute("SELECT value FROM state WHERE name = ?", [self._name]).fetchone()
        return self._load(json.loads(row[0] if row else self._default))

    def __set__(self, state: State, value: _T) -> None:
        plain = asdict(value) if is_dataclass(value) and not isinstance(value, type) else value
        state.db.execute("INSERT OR REPLACE INTO state VALUES (?, ?)", [self._name, json.dumps(plain)])


@dataclass(slots=True)
class RefreshState:
    """Of the latest refresh."""

    started_at: float
    cursor: int
    """The last change to a page before it began."""
    is_open: bool = True
    """It was interrupted, or is running, so the next one goes on with it."""
    checked: int = 0
    failed: int = 0
    left: int = 0
    problem: str | None = None
    outages: list[str] = field(default_factory=list)
    is_nearly_confirmed: bool = False
    confirmed: list[str] = field(default_factory=list)
    walled: int = 0
    """Of the failed URLs, those that answered with a wall."""
    walled_host: str | None = None


@dataclass(slots=True)
class SweepState:
    """Of a pass over all URLs, which takes many steps."""

    triggers: list[str] = field(default_factory=list)
    after: int = 0
    """The id that it has got to."""
    next_triggers: list[str] = field(default_factory=list)
    """Those that came when it was under way, and get a pass of their own."""


class CrawlState(State):
    identity = Value[str]("")
    settings = Value[dict[str, Any]]({})
    """Empty until a first run has begun."""
    ending = Value[Ending](Ending.RUNNING, Ending)
    was_rolled_back = Value[bool](False)
    """An error ended the last run and undid its last moments, as a kill does."""
    seconds = Value[float](0.0)
    timings = Value[dict[str, float]]({})
    """CPU seconds by `models.timings.Stage`, over all runs."""
    archive = Value[tuple[int, int]]((1, 0), tuple)
    """The file and the offset up to which the archive is committed."""
    logged_up_to = Value[int](0)
    """The last entry of `changes` that `page_changes` has taken in."""

    spent = Value[int](0)
    allowance = Value[int](0)
    """Of the pages spent, those of refreshes and imports, which --max-pages does not count."""
    shares = Value[list[int]]([])
    pinned = Value[dict[str, list[str]]]({})
    landings = Value[list[str]]([])
    """Where start URLs have redirected to."""
    avoided_sites = Value[list[str]]([])
    rendered_as = Value[list[bool | str | None]]([])
    link_weights = Value[list[float]]([])
    sweep_cursor = Value[int](0)
    reconsidering = Value[SweepState]({}, lambda stored: SweepState(**stored))
    refresh = Value[RefreshState | None](None, lambda stored: stored and RefreshState(**stored))
    retakes = Value[list[int]]([])
    """The URLs whose archived responses have yet to be read again."""

    shards = Value[int](0)
    """How many hold the crawl, of which this database is the gathered copy. It is 0 in any other folder."""
    shard_tally = Value[dict[str, int] | None](None)
    """The shards' counts of reasons, while they are ahead of this copy."""
    gathered = Value[list[int]]([])
    """The last entry of each shard's `changes` that this copy has."""
    letters_taken = Value[dict[str, int]]({})
    """In a shard: the number of the last letter from each of the others."""

    taxonomy = Value[list[Any]]([])
    examples = Value[list[Any]]([])
    examples_applied = Value[int | None](None)
    judge = Value[int](0)
    """The version of the built-in judge that the pages' verdicts are from."""
    has_new_judge = Value[bool](False)
    """The latest command has put that in the place of an earlier one."""
    ranked_prefixes = Value[dict[str, bool]]({})
    """The marked prefixes that the waiting links' scores are by."""
    left_out_of_import = Value[str | None](None)
    """What the latest import has skipped, in words."""
    likely_more = Value[int | None](None)
    last_correction = Value[int](0)
    rejudging = Value[SweepState]({}, lambda stored: SweepState(**stored))

    @property
    def min_relevance(self) -> float:
        return float(self.settings["min_relevance"])


class FeedbackState(State):
    history = Value[bool](True)
    cursors = Value[dict[str, int]]({})
    """The last change to a page that each follower of the log has been given."""
    search_models = Value[list[str] | None](None)
    """The embedder and the re-ranker; empty if they are switched off, and None if the user has not said."""


class IndexState(State):
    of = Value[list[int | str]]([])
    """The index's layout and its crawl's identity."""
    change = Value[int](0)
    count = Value[int](0)
    passages = Value[int](0)
    is_in_doubt = Value[bool](False)
    """It is being written, or its writer has died."""
    unranked = Value[int](0)
    seconds = Value[float](0.0)
    """Of CPU time, that it has taken to make."""
