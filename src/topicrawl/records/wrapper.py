"""`Wrapper`, which is learnt from a site's result pages and reads its others, and `extract_records`."""

import os
import warnings
from collections.abc import Iterable
from statistics import fmean

from topicrawl.errors import InputError, WrapperWarning
from topicrawl.models.files import read_model, write_model
from topicrawl.models.garbage import without_collections
from topicrawl.records.annotators.votes import Setting
from topicrawl.records.columns import draft_columns
from topicrawl.records.cutting import Pattern, Span, find_spans, fitted
from topicrawl.records.files import Placed, Rules, from_json, to_json
from topicrawl.records.forms import read_forms
from topicrawl.records.lists import FoundList
from topicrawl.records.naming import name_columns
from topicrawl.records.pages import Parsed, ResultPage
from topicrawl.records.pieces import Pieces
from topicrawl.records.tables import Column, Record, Records
from topicrawl.records.template import learn_template
from topicrawl.records.tree import build_tree, text_of
from topicrawl.records.units import Splitter
from topicrawl.records.values import has_month_first

NO_LIST = "The page has no list of records."
_MOST_LEARNT_FROM = 150  # Records of a page, spread evenly.
_ALWAYS, _MOST_LOST = 0.9, 0.3  # It no longer fits when this share of the columns that were always filled are not.


class Wrapper:
    """Knows where a site's records are, how they divide, and what their columns are called."""

    def __init__(self, rules: Rules) -> None:
        self._rules = rules

    @classmethod
    def learn(cls, pages: Iterable[ResultPage], *, list_number: int | None = None) -> "Wrapper":
        """From pages of one template. `list_number` picks another of the first page's lists, counting from 1."""
        given = [pages] if isinstance(pages, ResultPage | str | bytes) else list(pages)
        if not given:
            raise InputError("A wrapper is learnt from pages. Give at least one ResultPage.")
        with without_collections():
            return cls(learn_rules([Parsed.of(page) for page in given], list_number))

    @classmethod
    def load(cls, path: str | os.PathLike[str]) -> "Wrapper":
        return cls(from_json(read_model(path, "wrapper"), str(path)))

    def save(self, path: str | os.PathLike[str]) -> None:
        """As JSON, in which columns can be renamed, reordered and removed."""
        write_model(path, to_json(self._rules).encode(), "wrapper")

    @property
    def columns(self) -> tuple[Column, ...]:
        return tuple(placed.column for placed in self._rules.columns)

    def apply(self, html: str | bytes, url: str | None = None) -> Records:
        """If the page has changed so that the wrapper does not fit, `problem` says so, as does a `WrapperWarning`."""
        with without_collections():
            records = apply_rules(self._rules, Parsed.of(ResultPage(html, url)))
        if records.problem not in (None, NO_LIST):
            warnings.warn(WrapperWarning(records.problem), stacklevel=2)
        return records


def extract_records(
    html: str | bytes, url: str | None = None, query: str | None = None, *, list_number: int | None = None
) -> Records:
    """The records of a page's main list, or of another, counting from 1. If it has none, `problem` says so."""
    with without_collections():
        page = Parsed.of(ResultPage(html, url, query))
        found = choose_list(page, list_number)
        return (
            _read(learn_rules([page], list_number), page, page.pieces, found.spans)
            if found
            else Records(problem=NO_LIST)
        )


def choose_list(page: Parsed, number: int | None) -> FoundList | None:
    if number is None:
        return next((found for found in page.lists if found.is_content), None)
    if not 1 <= number <= len(page.lists):
        raise InputError(
            f"The page has {len(page.lists)} lists, menus included, so there is no list {number}. Give a lower number."
        )
    return page.lists[number - 1]


def learn_rules(pages: list[Parsed], list_number: int | None = None) -> Rules:
    """Where no page has a list, they are rules that find nothing."""
    first, found = next(((page, own) for page in pages if (own := choose_list(page, list_number))), (None, None))
    if first is None or found is None:
        return Rules.empty()
    located = [(first, found.spans)]
    located += [
        (page, spans) for page in pages if page is not first and (spans := find_spans(found.pattern, page.pieces))
    ]
    splitters = [Splitter(page.pieces.tree.leaves) for page, _ in located]
    sample = [
        (splitter, span)
        for splitter, (_, spans) in zip(splitters, located, strict=True)
        for span in spans[:: 1 + len(spans) // _MOST_LEARNT_FROM]
    ]
    template, rows = learn_template(sample)
    drafts = draft_columns(rows, first.resolve)
    names = name_columns(Setting(drafts, splitters[0], found.spans, read_forms(first.document), first.url, first.query))
    columns = [
        Placed(
            Column(
                name.label,
                draft.kind,
                name.confidence,
                name.evidence,
                draft.kind == "date" and has_month_first(draft.values, first.language),
            ),
            draft.source,
            round(draft.share, 2),
            draft.values[0][:80],
        )
        for draft, name in names.items()
    ]
    return Rules(columns, fitted(found.pattern, [span for _, span in sample]), template)


def apply_rules(rules: Rules, page: Parsed) -> Records:
    pieces = Pieces(build_tree(page.document, only=rules.pattern.path))
    spans = find_spans(rules.pattern, pieces) if rules.pattern.shares else []
    records = _checked(rules, _read(rules, page, pieces, spans))
    if records.problem and (moved := _moved_spans(rules.pattern, page.pieces)):
        elsewhere = _checked(rules, _read(rules, page, page.pieces, moved))
        records = records if elsewhere.problem else elsewhere
    if not records and choose_list(page, None) is None:
        records.problem = NO_LIST
    return records


def _moved_spans(pattern: Pattern, pieces: Pieces) -> list[Span]:
    """The same records under another path, as when the site has put a banner or a box around them."""
    tag = pattern.path.rpartition("/")[2]
    paths = [path for path in pieces.tree.levels if path != pattern.path and path.rpartition("/")[2] == tag]
    options = (find_spans(pattern.moved_to(path), pieces) for path in paths if pattern.shares)
    return max(options, key=lambda spans: sum(span.characters for span in spans), default=[])


def _read(rules: Rules, page: Parsed, pieces: Pieces, spans: list[Span]) -> Records:
    leaves = pieces.tree.leaves
    splitter, columns = Splitter(leaves), tuple(placed.column for placed in rules.columns)
    records = Records(columns=columns)
    for span in spans:
        row = rules.template.row(splitter, span)
        fields = {placed.column.name: placed.source.read(row, page.resolve) for placed in rules.columns}
        records.append(Record(text_of(leaves[span.first : span.end]), fields, page.url, columns))
    return records


def _checked(rules: Rules, records: Records) -> Records:
    remedy = "If the site has changed, learn a new wrapper."
    expected = [placed.column.name for placed in rules.columns if placed.share >= _ALWAYS]
    if not records:
        records.problem = f"The wrapper does not fit: it finds none of its records on the page. {remedy}"
    elif lost := [name for name in expected if fmean(bool(record.fields[name]) for record in records) < 0.3]:
        if len(lost) >= _MOST_LOST * len(expected):
            records.problem = f"The wrapper does not fit: it finds no {', '.join(lost)} in most records. {remedy}"
    return records
