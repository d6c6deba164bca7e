"""Turns what the user says into corrections, after checking it against the crawl."""

import re
import sqlite3
from collections.abc import Iterable, Mapping
from dataclasses import dataclass

from topicrawl.config.settings import stored_settings
from topicrawl.corpus.explanation import find_record
from topicrawl.errors import InputError
from topicrawl.pages.blocks import tidy
from topicrawl.pages.facts.names import as_label
from topicrawl.records.tables import RESERVED
from topicrawl.store.corrections import Correction, Kind, Marks, Removals
from topicrawl.store.hosts import HostTable
from topicrawl.store.reasons import JUDGED, Reason
from topicrawl.store.stored_records import StoredRecords
from topicrawl.store.urls import UrlRecord, UrlTable
from topicrawl.urls.parsing import host_of, parse_typed

_LONGEST_ANNOTATION = 300
_FOLDER_INDEX = re.compile(r"([^?]*/)(?:index\.\w+)?")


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
    """A URL that ends in * stands for all that start like it."""
    found: dict[int | str, str | None] = {}
    for verdict, typed in [(verdict, url) for verdict, own in said.items() for url in own]:
        subject = _prefix(db, typed) if typed.endswith("*") else page_at(db, typed).key
        if found.setdefault(subject, verdict) != verdict:
            raise InputError(f"{typed} is marked in two ways. Leave one out.")
    if found:
        check_teachable(db)
    return [
        Correction(Kind.PREFIX_MARK if isinstance(subject, str) else Kind.MARK, subject, "", verdict)
        for subject, verdict in found.items()
    ]


def check_teachable(db: sqlite3.Connection) -> None:
    settings = stored_settings(db)
    if "judge" in settings.plugins:
        raise InputError(
            "Your own judge decides what this crawl keeps, and marks cannot teach it. Take a page out with "
            "`topicrawl remove`, or change the judge and apply it with `topicrawl reread`."
        )
    if not settings.has_topic:
        raise InputError("This crawl has no topic to mark pages for. Give it one: topicrawl rejudge DIR --topic ...")


def without_marks(db: sqlite3.Connection) -> list[Correction]:
    made = Marks(db)
    return [
        *(Correction(Kind.MARK, key, "", None) for key in made.keys),
        *(Correction(Kind.PREFIX_MARK, prefix, "", None) for prefix in made.prefixes),
    ]


def with_sections(db: sqlite3.Connection, said: Mapping[str | None, list[str]]) -> dict[str | None, list[str]]:
    return {verdict: [url for hub in hubs for url in _section_of(db, hub)] for verdict, hubs in said.items()}


def _section_of(db: sqlite3.Connection, typed: str) -> list[str]:
    """A table of contents and its pages: its folder if it is that folder's index, or else what it lists."""
    if typed.endswith("*"):
        return [typed]
    urls = UrlTable(db)
    hub = urls.end_of(find_record(urls, typed))
    if folder := _FOLDER_INDEX.fullmatch(hub.url):
        return [f"{folder[1]}*"]

    def linked(record: UrlRecord) -> dict[int, UrlRecord]:
        return {end.id: end for end in map(urls.end_of, urls.with_ids(urls.links_of(record.id)))}

    listed = linked(hub)
    theirs = {page.id: linked(page).keys() for page in listed.values() if page.reason in JUDGED and page.id != hub.id}
    members = {url_id for url_id, links in theirs.items() if hub.id in links}
    # The pages above it list far more than its own, and the one before it knows none of them.
    above = {url_id for url_id in members if urls.get(url_id).depth < hub.depth and len(theirs[url_id]) > len(listed)}
    members -= above
    members = {url_id for url_id in members if theirs[url_id] & members - {url_id}} or members
    if not members:
        raise InputError(
            f"{typed} lists no page that was read and links back to it. Give a section's table of contents, or the "
            "start of its URLs with a * at the end."
        )
    return [*([hub.url] if hub.reason in JUDGED else []), *(listed[url_id].url for url_id in sorted(members))]


def _prefix(db: sqlite3.Connection, typed: str) -> str:
    prefix = parse_typed(typed.removesuffix("*"))
    if not UrlTable(db).has_any_under(prefix):
        raise InputError(f"No URL of the crawl starts with {prefix}. Check the spelling, and http or https.")
    return prefix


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
    label = "" if name is None else _label(name, is_whole=True)
    if label in RESERVED or (label in learnt and label != column):
        raise InputError(f"List {number} has a column {label} already. Give another name, or rename that one first.")
    return Correction(Kind.COLUMN_NAME, number, learnt.get(column, column), label)


def annotation(db: sqlite3.Connection, url: str, name: str, text: str) -> Correction:
    if len(text := tidy(text.encode(errors="replace").decode())) > _LONGEST_ANNOTATION:
        raise InputError(f"An annotation has at most {_LONGEST_ANNOTATION} characters. Shorten it.")
    return Correction(Kind.ANNOTATION, page_at(db, url).key, _label(name), text)


def _label(name: str, *, is_whole: bool = False) -> str:
    if label := as_label(name, None) if is_whole else as_label(name):
        return label
    raise InputError(f"{name!r} is no name. Give one of letters or digits, such as price.")
