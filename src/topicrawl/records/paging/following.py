"""Follows a list from page to page, and to each record's own page. It says what to fetch, and fetches nothing."""

from collections import Counter
from collections.abc import Callable, Generator
from dataclasses import dataclass, field, replace

from topicrawl.errors import CrawlError, InputError
from topicrawl.pages.facts import kinds
from topicrawl.pages.facts.annotations import Annotation
from topicrawl.pages.page import Page
from topicrawl.pages.plain import Sheet
from topicrawl.records.alignment.columns import kind_of_column
from topicrawl.records.files import Rules
from topicrawl.records.pages import Parsed, ResultPage
from topicrawl.records.paging.forms import read_forms, search_url
from topicrawl.records.paging.next_links import next_url
from topicrawl.records.sheets import sheet_records
from topicrawl.records.tables import RESERVED, Column, Records, free_name, identity_of
from topicrawl.records.wrapping import NO_LIST, apply_rules, learn_rules
from topicrawl.urls.parsing import key_of
from topicrawl.urls.scope import site_of

_MAX_LEARNT_FROM = 5  # Pages.
_MIN_DETAIL_SHARE = 0.2  # Of the records' pages, for an attribute to get a column.
_SURENESS = {"markup": 0.9, "table": 0.85, "text": 0.8}


@dataclass(frozen=True, slots=True)
class Fetched:
    url: str
    """After redirects."""
    html: str = ""
    encoding: str = "utf-8"
    problem: str | None = None
    sheets: list[Sheet] = field(default_factory=list)


OnProgress = Callable[[int, int], object]
Guide = Generator[str, Fetched, None]
"""Yields URLs, and is sent what became of each."""


@dataclass
class Following:
    """What has been found so far can be had from `records` at any moment."""

    query: str | None = None
    search_field: str | None = None
    rules: Rules | None = None
    """The user's wrapper. Without one, it is learnt from the pages."""
    list_number: int | None = None
    pages: list[ResultPage] = field(default_factory=list)
    sheets: list[tuple[str, Records]] = field(default_factory=list)
    """With their names, where the pages are spreadsheets."""
    stop: str | None = None
    details: dict[str, list[Annotation]] = field(default_factory=dict)
    failures: dict[str, str] = field(default_factory=dict)
    """For the records' pages that could not be read."""

    def __post_init__(self) -> None:
        if self.search_field and self.query is None:
            raise InputError("--field says where to type a query. Give one, with --query.")
        if self.rules and self.list_number:
            raise InputError("A wrapper knows which list it reads. Leave out --list or --wrapper.")

    def guide(self, url: str, max_pages: int, *, details: bool, on_progress: OnProgress) -> Guide:
        """It starts from `url` unless it has pages already."""
        if max_pages < 1:
            raise InputError(f"--max-pages must be 1 or more, not {max_pages}.")
        if not self.pages:
            yield from self._follow(url, max_pages, on_progress)
        if details:
            yield from self._visit_details(on_progress)

    def add_document(self, html: str, sheets: list[Sheet], url: str | None) -> None:
        if sheets and (self.rules or self.query):
            raise InputError("A spreadsheet names its own columns, and has no form. Leave out --wrapper and --query.")
        self.pages.append(ResultPage(html, url, self.query))
        self.sheets += [(sheet.name, sheet_records(sheet, url).records) for sheet in sheets]

    def _follow(self, url: str, max_pages: int, on_progress: OnProgress) -> Guide:
        page = _required((yield url))
        if page.sheets:
            self.add_document(page.html, page.sheets, page.url)
            return
        if self.query is not None:
            parsed = Parsed.of(ResultPage(page.html, page.url))
            forms = read_forms(parsed.document)
            url = search_url(forms, page.url, parsed.base or page.url, self.query, self.search_field, page.encoding)
            page = page if key_of(url) == key_of(page.url) else _required((yield url))
        seen, rules = {key_of(url), key_of(page.url)}, self.rules
        known: set[int] = set()
        while True:
            parsed = Parsed.of(given := ResultPage(page.html, page.url, self.query, page.encoding))
            records = apply_rules(rules := rules or learn_rules([parsed], self.list_number), parsed)
            new = set(map(identity_of, records)) - known
            if self.pages and (records.problem or not new):
                self.stop = f"{page.url} has no new records. {records.problem or ''}".strip(" .")
                return
            self.pages.append(given)
            known |= new
            on_progress(len(self.pages), max_pages)
            if (target := self._next(parsed, records, seen, max_pages)) is None:
                return
            if (page := (yield target)).problem:
                self.stop = f"{target} could not be fetched: {page.problem}"
                return
            seen |= {key_of(target), key_of(page.url)}

    def _visit_details(self, on_progress: OnProgress) -> Guide:
        records = self.records()
        if (name := _link_column(records)) is None and records:
            raise InputError(
                "--details follows each record's link, and there is no column of links. "
                "Put it back in the wrapper, or leave --details out."
            )
        links = {key_of(link): link for record in records if name and "://" in (link := record.fields[name])}
        for n, (key, link) in enumerate(links.items()):
            on_progress(n, len(links))
            page = yield link
            if page.problem:
                self.failures[link] = page.problem
            else:
                self.details[key] = Page(page.html, page.url).annotations

    def learnt(self) -> Rules:
        return self.rules or learn_rules([*map(Parsed.of, self.pages[:_MAX_LEARNT_FROM])], self.list_number)

    def records(self) -> Records:
        if self.sheets:
            return self._of_sheets()
        rules = self.learnt()
        found = Records(columns=[placed.column for placed in rules.columns])
        known: set[int] = set()
        for page in self.pages:
            own = apply_rules(rules, Parsed.of(page))
            found += [record for record in own if identity_of(record) not in known]
            known.update(map(identity_of, own))
            if own.problem not in (None, NO_LIST):
                found.problem = found.problem or f"{page.url}: " * bool(page.url and len(self.pages) > 1) + own.problem
        found.problem = found.problem or (None if found else NO_LIST)
        found.stop = self.stop
        return _joined(found, self.details) if self.details else found

    def _of_sheets(self) -> Records:
        """The one that is asked for, or else the longest with all that have the same columns."""
        tables = [records for _, records in self.sheets]
        if self.list_number is not None:
            if not 1 <= self.list_number <= len(tables):
                raise InputError(f"There is no sheet {self.list_number}. Give a number from 1 to {len(tables)}.")
            return tables[self.list_number - 1]
        longest = max(tables, key=len)
        alike = [table for table in tables if table[0].fields.keys() == longest[0].fields.keys()]
        others = f"{len(tables) - len(alike)} of the sheets have other columns, and --lists shows them"
        records = (record for table in alike for record in table)
        return Records(records, longest.columns, stop=others if len(alike) < len(tables) else None)

    def _next(self, page: Parsed, records: Records, seen: set[str], max_pages: int) -> str | None:
        target = next_url(page) if not records.problem else None
        if records.problem:
            self.stop = None
        elif target is None:
            self.stop = "the last page has no link to a next one"
        elif key_of(target) in seen:
            self.stop = "the link to the next page leads back to one that was read"
        elif site_of(target) != site_of(page.url or target):
            self.stop = f"the link to the next page leaves the site, for {target}"
        elif len(self.pages) >= max_pages:
            self.stop = f"it reached --max-pages; the next page is {target}"
        else:
            return target
        return None


def _required(page: Fetched) -> Fetched:
    if page.problem:
        raise CrawlError(f"Cannot read {page.url}: {page.problem}. Check the URL, or save the page and give the file.")
    return page


def _link_column(records: Records) -> str | None:
    """The user may have renamed it."""
    links = [column.name for column in records.columns if column.type == kinds.LINK]
    return "link" if "link" in links else next(iter(links), None)


def _joined(records: Records, details: dict[str, list[Annotation]]) -> Records:
    links = (record.fields[_link_column(records) or ""] for record in records)
    rows = [{own.name: own for own in details.get(key_of(link) if "://" in link else "", ())} for link in links]
    counts = Counter(own.name for annotations in details.values() for own in annotations)
    taken, added = {*RESERVED, *(column.name for column in records.columns)}, {}
    for name in (name for name, count in counts.items() if count >= _MIN_DETAIL_SHARE * len(details)):
        pairs = [(record, row[name]) for record, row in zip(records, rows, strict=True) if name in row]
        if pairs and any(record.fields.get(name) != own.text for record, own in pairs):
            source, kind = pairs[0][1].source, kind_of_column([own.text for _, own in pairs])
            label = free_name(f"page_{name}" if name in taken else name, taken)
            added[name] = Column(label, kind, _SURENESS[source], (f"each record's own page: its {source}",))
    joined = Records(columns=[*records.columns, *added.values()], problem=records.problem, stop=records.stop)
    for record, row in zip(records, rows, strict=True):
        extra = {column.name: row[name].text if name in row else "" for name, column in added.items()}
        joined.append(replace(record, fields=record.fields | extra, columns=joined.columns))
    return joined
