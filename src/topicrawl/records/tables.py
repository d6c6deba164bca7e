"""Records with named columns, as they are given out."""

from collections.abc import Iterable
from dataclasses import dataclass, field

from xxhash import xxh3_64_intdigest

from topicrawl.pages.facts.values import Value, value_of
from topicrawl.urls.parsing import key_of

SOURCE_URL = "source_url"
RESERVED = (SOURCE_URL,)

RANK = "rank"


@dataclass(frozen=True, slots=True)
class Column:
    name: str
    type: str
    """One of text, number, money, date, time, rating, percent, size, phone, email, url, link and image."""
    confidence: float
    """That the name is right. It is 0 where no annotator had one."""
    evidence: tuple[str, ...]
    month_first: bool = False
    """Whether 01/02/2026 is in January."""


@dataclass(frozen=True)
class Record:
    text: str
    fields: dict[str, str]
    """Each column's value as the page has it, or "" where this record has none."""
    url: str | None
    """Of the page that it is on."""
    columns: tuple[Column, ...] = field(repr=False, compare=False)

    @property
    def values(self) -> dict[str, Value]:
        """As `fields`, with numbers, `Money` and dates in place of their text, and None for what is missing."""
        return {
            column.name: value_of(self.fields[column.name], column.type, month_first=column.month_first)
            for column in self.columns
        }


class Records(list[Record]):
    """The records of one list."""

    def __init__(
        self,
        records: Iterable[Record] = (),
        columns: Iterable[Column] = (),
        problem: str | None = None,
        stop: str | None = None,
    ) -> None:
        super().__init__(records)
        self.columns = tuple(columns)
        self.problem = problem
        """Why there are no records, or why they cannot be trusted."""
        self.stop = stop
        """If next pages were followed: why no more were."""


def identity_of(record: Record, site: str = "") -> int:
    """The same for a record on another page or in another order, where its rank and its snippet may differ."""
    fields = record.fields
    if fields.get("title") and (link := fields.get("link")):
        said = [
            fields["title"],
            key_of(link) if "://" in link else link,
            fields.get("price", ""),
            fields.get("date", ""),
        ]
    else:
        said = [record.text.replace(fields.get(RANK, ""), "", 1), fields.get("link", "")]
    return xxh3_64_intdigest("\0".join([site, *said]).encode(errors="replace")) - 2**63


def free_name(label: str, taken: set[str]) -> str:
    name = next(own for n in range(1, len(taken) + 2) if (own := f"{label}_{n}" if n > 1 else label) not in taken)
    taken.add(name)
    return name
