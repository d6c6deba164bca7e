"""All that the user has told a crawl, to be listed and taken back."""

import sqlite3
from dataclasses import dataclass, field

from topicrawl.store.corrections import Kind, Marks, all_corrections
from topicrawl.store.urls import UrlTable, key_for


@dataclass(frozen=True, slots=True)
class MadeMark:
    url: str
    """It ends in * if it is a section's."""
    on_topic: bool


@dataclass(frozen=True, slots=True)
class ChangedColumn:
    list_number: int
    learnt_name: str
    name: str
    """Empty if it is dropped."""


@dataclass(frozen=True, slots=True)
class GivenAttribute:
    url: str
    name: str
    text: str


@dataclass(frozen=True, slots=True)
class RestoredGroup:
    site: str
    cause: str


@dataclass(frozen=True, slots=True)
class Lessons:
    marks: list[MadeMark] = field(default_factory=list)
    columns: list[ChangedColumn] = field(default_factory=list)
    attributes: list[GivenAttribute] = field(default_factory=list)
    restored_urls: list[str] = field(default_factory=list)
    restored_groups: list[RestoredGroup] = field(default_factory=list)


def read_lessons(db: sqlite3.Connection) -> Lessons:
    found, corrections = Lessons(), all_corrections(db)
    records = UrlTable(db).with_keys([one.subject for one in corrections if isinstance(one.subject, int)])
    for kind, subject, name, value in corrections:
        url = records[subject].url if isinstance(subject, int) and subject in records else ""
        if kind == Kind.PREFIX_MARK:
            found.marks.append(MadeMark(f"{subject}*", value == "on"))
        elif kind == Kind.MARK and url:
            found.marks.append(MadeMark(url, value == "on"))
        elif kind == Kind.COLUMN_NAME and value != name:
            found.columns.append(ChangedColumn(int(subject), name, value or ""))
        elif kind == Kind.ANNOTATION and url and value:
            found.attributes.append(GivenAttribute(url, name, value))
        elif kind == Kind.PAGE_RESTORATION and url:
            found.restored_urls.append(url)
        elif kind == Kind.GROUP_RESTORATION:
            found.restored_groups.append(RestoredGroup(str(subject), name))
    found.marks.sort(key=lambda mark: mark.url)
    return found


def mark_of(db: sqlite3.Connection, url: str) -> MadeMark | None:
    """The page's own, or else that of the smallest marked section that it is in."""
    marks = Marks(db)
    if (key := key_for(url)) in marks.keys:
        return MadeMark(url, marks.keys[key])
    return next((MadeMark(f"{prefix}*", on) for prefix, on in marks.prefixes.items() if url.startswith(prefix)), None)
