"""Turns what the user says into corrections, after checking it against the crawl."""

import sqlite3
from collections.abc import Iterable, Mapping
from dataclasses import dataclass

from topicrawl.config.settings import stored_settings
from topicrawl.corpus.explanation import find_record
from topicrawl.errors import InputError
from topicrawl.pages.blocks import tidy
from topicrawl.pages.facts.names import as_label
from topicrawl.records.annotators.naming import RESERVED
from topicrawl.store.corrections import Correction, Kind, Removals
from topicrawl.store.hosts import HostTable
from topicrawl.store.reasons import JUDGED, Reason
from topicrawl.store.stored_records import StoredRecords
from topicrawl.store.urls import UrlRecord, UrlTable
from topicrawl.urls.parsing import host_of, parse_typed

_LONGEST_ANNOTATION = 300


@dataclass(frozen=True, slots=True)
class Removed:
    pages: list[str]
    sites: list[str]


def page_at(db: sqlite3.Connection, typed: str) -> UrlRecord:
    """An alias stands for its page."""
    urls = UrlTable(db)
    entry = urls.end_of(find_record(urls, typed))
    if entry.reason not in JUDGED:
        raise InputError(f"{typed} is no page of the crawl: {Reason(entry.reason).meaning}. Give one that was read.")
    return entry


def marks(db: sqlite3.Connection, said: Mapping[str | None, Iterable[str]]) -> list[Correction]:
    found: dict[int, str | None] = {}
    for verdict, typed in [(verdict, url) for verdict, own in said.items() for url in own]:
        if found.setdefault(page_at(db, typed).key, verdict) != verdict:
            raise InputError(f"{typed} is marked in two ways. Leave one out.")
    settings = stored_settings(db)
    if found and "judge" in settings.plugins:
        raise InputError(
            "Your own judge decides what this crawl keeps, and marks cannot teach it. Take a page out with "
            "`topicrawl remove`, or change the judge and apply it with `topicrawl reread`."
        )
    if found and not settings.has_topic:
        raise InputError("This crawl has no topic to retrain. Start one with a --topic or an --example.")
    return [Correction(Kind.MARK, key, "", verdict) for key, verdict in found.items()]


def removals(db: sqlite3.Connection, pages: list[str], sites: list[str], *, undo: bool) -> list[Correction]:
    value = None if undo else ""
    found = [Correction(Kind.PAGE_REMOVAL, page_at(db, url).key, "", value) for url in pages]
    for site in (host_of(parse_typed(typed)).removeprefix("www.") for typed in sites):
        if not HostTable(db).has_site(site):
            raise InputError(f"The crawl has no site {site}. Give a page's URL, or its host with any port.")
        found.append(Correction(Kind.SITE_REMOVAL, site, "", value))
    return found


def removed(db: sqlite3.Connection) -> Removed:
    own = Removals(db)
    return Removed(sorted(entry.url for entry in UrlTable(db).with_keys(list(own.keys)).values()), sorted(own.sites))


def column_name(db: sqlite3.Connection, number: int, column: str, name: str | None) -> Correction:
    records = StoredRecords(db)
    learnt = {own.name: first for first, own in records.columns(number).items()}
    # One that was dropped is known by the name that it was learnt with.
    dropped = {own.column.name for own in records.learnt(number).columns} - {*learnt.values()}
    if column not in learnt and column not in dropped:
        raise InputError(f"List {number} has no column {column!r}. It has: {', '.join(learnt)}.")
    label = "" if name is None else _label(name)
    if label in RESERVED or (label in learnt and label != column):
        raise InputError(f"List {number} has a column {label} already. Give another name, or rename that one first.")
    return Correction(Kind.COLUMN_NAME, number, learnt.get(column, column), label)


def annotation(db: sqlite3.Connection, url: str, name: str, text: str) -> Correction:
    if len(text := tidy(text.encode(errors="replace").decode())) > _LONGEST_ANNOTATION:
        raise InputError(f"An annotation has at most {_LONGEST_ANNOTATION} characters. Shorten it.")
    return Correction(Kind.ANNOTATION, page_at(db, url).key, _label(name), text)


def _label(name: str) -> str:
    if label := as_label(name):
        return label
    raise InputError(f"{name!r} is no name. Give one of letters or digits, such as price.")
