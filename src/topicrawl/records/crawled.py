"""The records of a page in a crawl: by a wrapper of its template if one fits, else by a new one."""

from dataclasses import dataclass
from functools import lru_cache

from topicrawl.models.garbage import without_collections
from topicrawl.records.files import Rules, from_json, to_json
from topicrawl.records.pages import Parsed, ResultPage
from topicrawl.records.segmentation.recognition import MIN_RECORDS, ListSign
from topicrawl.records.tables import Records
from topicrawl.records.wrapping import choose_list, learn_rules, read_in_place

_MIN_SHARE = 0.6  # Of the text that gave the sign. A list with less is another one.
_FEW_COLUMNS, _MAX_COLUMNS, _MIN_FILLED = 10, 35, 0.6  # Set on Debian's manuals and the labelled list pages.


@dataclass(frozen=True, slots=True)
class PageRecords:
    records: Records
    wrapper: str
    """As in a wrapper's file."""


def page_records(html: str, url: str, sign: ListSign, wrappers: list[str], *, may_learn: bool) -> PageRecords | None:
    """None if it is no list page after all."""
    with without_collections():
        page = Parsed.of(ResultPage(html, url))
        for wrapper in wrappers:
            if not (records := read_in_place(_rules(wrapper), page)).problem:
                return PageRecords(records, wrapper)
        found = choose_list(page, None) if may_learn else None
        if not found or len(found.spans) < MIN_RECORDS:
            return None
        if sum(span.characters for span in found.spans) < _MIN_SHARE * sign.characters:
            return None
        rules = learn_rules([page])
        records = read_in_place(rules, page)
        if records.problem or not rules.columns or _is_prose(records):
            return None
        return PageRecords(records, to_json(rules))


def _is_prose(records: Records) -> bool:
    """The entries of a manual are alike in their markup only. Cut at it, they make many columns that few fill."""
    columns = len(records.columns)
    filled = sum(bool(text) for record in records for text in record.fields.values())
    return columns > _MAX_COLUMNS or (columns > _FEW_COLUMNS and filled < _MIN_FILLED * columns * len(records))


@lru_cache(maxsize=200)
def _rules(wrapper: str) -> Rules:
    return from_json(wrapper, "A crawl's wrapper")
