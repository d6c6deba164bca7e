"""Records, their columns and a page's lists, on the terminal."""

import shutil
from collections.abc import Iterable
from itertools import groupby
from statistics import fmean

from rich.cells import cell_len, set_cell_size

from topicrawl.cli.terminal import say, show
from topicrawl.pages.facts import kinds
from topicrawl.pages.facts.values import TYPED
from topicrawl.records.pages import Parsed, ResultPage
from topicrawl.records.segmentation.tree import text_of
from topicrawl.records.tables import Column, Record
from topicrawl.store.stored_records import RecordList

_GAP, _NARROWEST, _WIDEST = 2, 18, 200
_UNCUT = (*TYPED, kinds.LINK, kinds.IMAGE)
_MAX_LISTS = 15


def show_records(records: Iterable[Record]) -> None:
    for n, (columns, group) in enumerate(groupby(records, key=lambda record: record.columns)):
        own = list(group)
        shown = _fitting(own, columns)
        rows = [[column.name for column in shown], *([record.fields[c.name] for c in shown] for record in own)]
        show("\n" * bool(n) + _laid_out(rows, [column.type in _UNCUT for column in shown]))
        if hidden := ", ".join(column.name for column in columns if column not in shown):
            say(f"No room for {hidden}. --to FILE writes all columns.")


def show_columns(columns: Iterable[Column]) -> None:
    for column in columns:
        order = f", {'month' if column.month_first else 'day'} first" * (column.type == kinds.DATE)
        say(f"{column.name} ({column.type}{order}), confidence {column.confidence:.2f}")
        for evidence in column.evidence or ["no annotator has a name for it"]:
            say(f"    {evidence}")


def show_page_lists(page: ResultPage) -> None:
    parsed = Parsed.of(page)
    leaves, rows = parsed.pieces.tree.leaves, [["list", "records", "kind", "first record"]]
    for number, found in enumerate(parsed.lists[:_MAX_LISTS], 1):
        kind = "other" if not found.is_content else "main" if number == 1 else "content"
        rows.append(
            [str(number), str(len(found.spans)), kind, text_of(leaves[found.spans[0].first : found.spans[0].end])]
        )
    _show_lists(rows) if parsed.lists else say("The page has no list of any kind.")


def show_crawl_lists(lists: list[RecordList]) -> None:
    rows = [[str(own.number), str(own.count), own.url, ", ".join(c.name for c in own.columns)] for own in lists]
    _show_lists([["list", "records", "page", "columns"], *rows])


def _show_lists(rows: list[list[str]]) -> None:
    show(_laid_out(rows, [False] * len(rows[0])))
    say("Take one with --list N.")


def _fitting(records: list[Record], columns: tuple[Column, ...]) -> list[Column]:
    """The columns that say most, as far as there is room. A URL or a figure is of no use unless it is whole."""

    def worth(column: Column) -> float:
        filled = fmean(bool(record.fields[column.name]) for record in records)
        is_address = column.type in (kinds.LINK, kinds.IMAGE)
        return filled * (0.3 + column.confidence + (column.name == "title")) - is_address * (
            3 - (column.name == "link")
        )

    room = shutil.get_terminal_size((160, 24)).columns + _GAP
    shown: set[Column] = set()
    for column in sorted(columns, key=worth, reverse=True):
        width = max(cell_len(text) for text in (column.name, *(record.fields[column.name] for record in records)))
        if column.type not in _UNCUT:
            width = min(width, 2 * _NARROWEST if column.name == "title" else _NARROWEST)
        if not shown or width + _GAP <= room:
            shown.add(column)
            room -= width + _GAP
    return [column for column in columns if column in shown]


def _laid_out(rows: list[list[str]], is_fixed: list[bool]) -> str:
    widths = [min(_WIDEST, max(map(cell_len, column))) for column in zip(*rows, strict=True)]
    room = shutil.get_terminal_size((160, 24)).columns - _GAP * (len(widths) - 1)
    while sum(widths) > room and max(widths) > 4:
        widths[max(range(len(widths)), key=lambda n: (not is_fixed[n] and widths[n] > 4, widths[n]))] -= 1
    lines = [
        (" " * _GAP).join(
            set_cell_size(text, width) if cell_len(text) <= width else f"{set_cell_size(text, width - 1)}…"
            for text, width in zip(row, widths, strict=True)
        )
        for row in [rows[0], ["─" * width for width in widths], *rows[1:]]
    ]
    return "\n".join(line.rstrip() for line in lines)
