"""Learns the rules of a wrapper from parsed pages, applies them, and checks that they still fit."""

from statistics import fmean

from topicrawl.errors import InputError
from topicrawl.pages.facts import kinds
from topicrawl.pages.facts.values import has_month_first
from topicrawl.records.alignment.columns import draft_columns
from topicrawl.records.alignment.template import Template, learn_template
from topicrawl.records.alignment.units import Splitter
from topicrawl.records.annotators.naming import name_columns
from topicrawl.records.annotators.tables import header_labels
from topicrawl.records.annotators.votes import Setting
from topicrawl.records.files import Placed, Rules
from topicrawl.records.pages import Parsed
from topicrawl.records.paging.forms import read_forms
from topicrawl.records.segmentation.cutting import Pattern, Span, find_spans, fitted
from topicrawl.records.segmentation.lists import FoundList
from topicrawl.records.segmentation.pieces import Pieces
from topicrawl.records.segmentation.tree import build_tree, text_of
from topicrawl.records.tables import Column, Record, Records

NO_LIST = "The page has no list of records."
_MAX_LEARNT_FROM = 150  # Records of a page, spread evenly.
_ALWAYS, _RARELY = 0.9, 0.3
_MAX_LOST = 0.3  # It no longer fits when this share of the columns that were always filled are rarely so.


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
    if not (learnt := learn_setting(pages, list_number)):
        return Rules.empty()
    setting, pattern, template = learnt
    columns = []
    for draft, name in name_columns(setting).items():
        month_first = draft.kind == kinds.DATE and has_month_first(draft.values, pages[0].language)
        column = Column(name.label, draft.kind, name.confidence, name.evidence, month_first)
        columns.append(Placed(column, draft.source, round(draft.share, 2), draft.values[0][:80]))
    return Rules(columns, pattern, template, header_labels(setting.splitter, setting.spans))


def learn_setting(pages: list[Parsed], list_number: int | None) -> tuple[Setting, Pattern, Template] | None:
    """All but the columns' names."""
    first, found = next(((page, own) for page in pages if (own := choose_list(page, list_number))), (None, None))
    if first is None or found is None:
        return None
    splitter = Splitter(first.pieces.tree.leaves)
    located = [(splitter, found.spans)]
    located += [
        (Splitter(own.pieces.tree.leaves), find_spans(found.pattern, own.pieces)) for own in pages if own is not first
    ]
    sample = [(own, span) for own, spans in located for span in spans[:: 1 + len(spans) // _MAX_LEARNT_FROM]]
    template, rows = learn_template(sample)
    forms = read_forms(first.document)
    setting = Setting(draft_columns(rows, first.resolve), splitter, found.spans, forms, first.url, first.query)
    return setting, fitted(found.pattern, [span for _, span in sample]), template


def apply_rules(rules: Rules, page: Parsed) -> Records:
    records = read_in_place(rules, page)
    if records.problem and (moved := _moved_spans(rules.pattern, page.pieces)):
        elsewhere = _checked(rules, page, page.pieces, moved)
        records = records if elsewhere.problem else elsewhere
    if not records and choose_list(page, None) is None:
        records.problem = NO_LIST
    return records


def read_in_place(rules: Rules, page: Parsed) -> Records:
    """Only the part of the page where the rules expect records is looked at, which is what makes a wrapper fast."""
    pieces = Pieces(build_tree(page.document, only=rules.pattern.path))
    return _checked(rules, page, pieces, find_spans(rules.pattern, pieces) if rules.pattern.shares else [])


def _moved_spans(pattern: Pattern, pieces: Pieces) -> list[Span]:
    """The same records under another path, as when the site has put a banner or a box around them."""
    tag = pattern.path.rpartition("/")[2]
    paths = [path for path in pieces.tree.levels if path != pattern.path and path.rpartition("/")[2] == tag]
    options = (find_spans(pattern.moved_to(path), pieces) for path in paths if pattern.shares)
    return max(options, key=lambda spans: sum(span.characters for span in spans), default=[])


def read_spans(rules: Rules, page: Parsed, pieces: Pieces, spans: list[Span]) -> Records:
    leaves = pieces.tree.leaves
    splitter, columns = Splitter(leaves), tuple(placed.column for placed in rules.columns)
    records = Records(columns=columns)
    for span in spans:
        row = rules.template.row(splitter, span)
        fields = {placed.column.name: placed.source.read(row, page.resolve) for placed in rules.columns}
        records.append(Record(text_of(leaves[span.first : span.end]), fields, page.url, columns))
    return records


def _checked(rules: Rules, page: Parsed, pieces: Pieces, spans: list[Span]) -> Records:
    records = read_spans(rules, page, pieces, spans)
    header = header_labels(Splitter(pieces.tree.leaves), spans) if rules.header else []
    if sign := _sign_of_change(rules, records, header):
        records.problem = f"The wrapper does not fit: {sign}. If the site has changed, learn a new wrapper."
    return records


def _sign_of_change(rules: Rules, records: Records, header: list[str]) -> str | None:
    if not records:
        return "it finds none of its records on the page"
    if header and header != rules.header:
        return f"the table's headers were {', '.join(rules.header)} and are now {', '.join(header)}"
    expected = [placed.column for placed in rules.columns if placed.share >= _ALWAYS]
    lost = [column.name for column in expected if fmean(bool(own.fields[column.name]) for own in records) < _RARELY]
    if lost and len(lost) >= _MAX_LOST * len(expected):
        return f"it finds no {', '.join(lost)} in most records"
    for column in (column for column in expected if column.type in (kinds.MONEY, kinds.DATE)):
        values = [value for record in records if (value := record.fields[column.name])]
        if (
            len(values) > 2
            and fmean(any(map(str.isdigit, own)) or kinds.kind_of(own) == column.type for own in values) < _RARELY
        ):
            return f"{column.name} holds {values[0][:40]!r}, which is no {column.type}"
    return None
