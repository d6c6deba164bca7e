"""A spreadsheet's rows as records. Its header names the columns, so nothing has to be learnt."""

from dataclasses import replace

from topicrawl.pages.facts import kinds
from topicrawl.pages.facts.names import as_label
from topicrawl.pages.facts.values import has_month_first
from topicrawl.pages.plain import Sheet
from topicrawl.records.alignment.columns import Source, kind_of_column
from topicrawl.records.alignment.slots import Shape, Slot
from topicrawl.records.alignment.template import Template
from topicrawl.records.alignment.units import Grammar
from topicrawl.records.crawled import PageRecords
from topicrawl.records.files import Placed, Rules, to_json
from topicrawl.records.tables import RESERVED, Column, Record, Records, free_name

_SAMPLED_ROWS = 200


def sheet_records(sheet: Sheet, url: str | None) -> PageRecords:
    """Sheets with the same columns have the same wrapper, and so are one list in a crawl."""
    columns: list[Column] = []
    for number, said in enumerate(sheet.header):
        values = [row[number] for row in sheet.rows[:: 1 + len(sheet.rows) // _SAMPLED_ROWS] if row[number]]
        kind = kind_of_column(values) if values else kinds.TEXT
        label = as_label(said, None)
        name = free_name(label or kind, {*RESERVED, *(column.name for column in columns)})
        evidence = (f'its header says "{said[:80]}"',) if label else ()
        month_first = kind == kinds.DATE and has_month_first(values, "")
        columns.append(Column(name, kind, 1.0 if label else 0.0, evidence, month_first))
    records = Records(columns=columns)
    for row in sheet.rows:
        fields = {column.name: text for column, text in zip(columns, row, strict=True)}
        records.append(Record(" ".join(filter(None, row)), fields, url, records.columns))
    placed = [Placed(column, Source(number), 1.0, "") for number, column in enumerate(columns)]
    slots = [Slot([Shape("td", "", column.type, "", 0, " ")]) for column in columns]
    rules = replace(Rules.empty(), columns=placed, template=Template(Grammar(), [], slots))
    return PageRecords(records, to_json(rules))
