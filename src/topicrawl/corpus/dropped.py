"""What a crawl has left out on a guess, and which of it the user wants back."""

import sqlite3
from dataclasses import dataclass

from topicrawl.errors import InputError
from topicrawl.store.corrections import Correction, Kind, Restorations
from topicrawl.store.guesses import GuessTable
from topicrawl.store.reasons import JUDGED, UNDECIDED, Guess, Reason, guess_of
from topicrawl.store.urls import UrlRecord, UrlTable
from topicrawl.urls.parsing import host_of, parse_typed


@dataclass(frozen=True, slots=True)
class DroppedUrl:
    url: str
    detail: str | None
    target: str | None
    """The page that it is taken for a duplicate of."""


@dataclass(frozen=True, slots=True)
class DroppedGroup:
    """The URLs of one site that were left out on one kind of guess."""

    site: str
    """A host, with any port."""
    cause: Guess
    count: int
    examples: tuple[DroppedUrl, ...]


def dropped_groups(
    db: sqlite3.Connection, site: str | None = None, cause: str | None = None, *, limit: int = -1, examples: int = 3
) -> list[DroppedGroup]:
    table, urls = GuessTable(db), UrlTable(db)

    def example(record: UrlRecord) -> DroppedUrl:
        return DroppedUrl(record.url, record.detail, urls.get(record.target).url if record.target else None)

    return [
        DroppedGroup(host, guess, count, tuple(map(example, urls.with_ids(table.members(host, guess, examples)))))
        for host, guess, count in table.groups(site and host_of(parse_typed(site)), _guess(cause), limit)
    ]


def url_restoration(db: sqlite3.Connection, record: UrlRecord, *, undo: bool) -> Correction:
    """A page that is stored or yet to be fetched may be named too, so that no later guess drops it."""
    record = UrlTable(db).end_of(record, by_redirects_only=True)
    reason = Reason(record.reason)
    is_open = reason in (*JUDGED, Reason.WAITING, Reason.FETCHING, Reason.DUPLICATE)
    if not (undo or is_open or guess_of(reason, record.detail)):
        remedy = "Change that setting, and resume." if reason in UNDECIDED else "`topicrawl explain` tells more."
        raise InputError(f"{record.url} was not dropped on a guess, but is {reason}: {reason.meaning}. {remedy}")
    return Correction(Kind.PAGE_RESTORATION, record.key, "", None if undo else "")


def group_restorations(db: sqlite3.Connection, site: str | None, cause: str | None, *, undo: bool) -> list[Correction]:
    """With no site, of all sites; with no cause, of all causes."""
    host, guess = site and host_of(parse_typed(site)), _guess(cause)
    groups = {(name, kind) for name, kind in Restorations(db).groups if host in (None, name) and guess in (None, kind)}
    if not undo:
        groups |= {(name, kind) for name, kind, _ in GuessTable(db).groups(host, guess)}
    if not groups:
        raise InputError(
            f"No such group was {'restored' if undo else 'dropped'}. `topicrawl dropped` lists the groups."
        )
    return [Correction(Kind.GROUP_RESTORATION, name, kind, None if undo else "") for name, kind in sorted(groups)]


def _guess(cause: str | None) -> Guess | None:
    try:
        return None if cause is None else Guess(str(cause).strip().lower().replace("-", "_").replace(" ", "_"))
    except ValueError:
        raise InputError(f"--cause must be one of {', '.join(Guess)}, not {cause!r}.") from None
