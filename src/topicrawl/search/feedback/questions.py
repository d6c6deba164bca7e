"""Orders columns' uncertain names by the value of perfect information (Jeffery, Franklin and Halevy).

A search that filters by a name is worth the records that it rightly finds. If a column's name is wrong, an answer takes
its records out of the searches for that name and puts them into those for the true one. So asking is worth the chance
that the name is wrong, times the records, times the share of the workload that the two names can be expected to have.
"""

from collections.abc import Mapping
from dataclasses import dataclass
from itertools import islice

from topicrawl.pages.facts import kinds
from topicrawl.pages.facts.values import TYPED
from topicrawl.records.tables import Column
from topicrawl.store.stored_records import RecordList, StoredRecords
from topicrawl.text.words import paired_words

_SURE = 0.95
_SAMPLE, _EXAMPLES = 200, 3


@dataclass(frozen=True, slots=True)
class ColumnQuestion:
    list_number: int
    url: str
    """Of one of the list's pages."""
    column: Column
    examples: tuple[str, ...]
    options: tuple[str, ...]
    """Names that searches have asked for, that the list lacks, and that would suit these values."""
    value: float
    """What an answer can be expected to add to a search, in records."""


def column_questions(
    records: StoredRecords, workload: Mapping[str, int], asked: Mapping[str, str], count: int
) -> list[ColumnQuestion]:
    """`asked` has a value that searches have given for each attribute."""
    lists = records.lists()
    names = asked.keys() | {column.name for own in lists for column in own.columns}
    searches = sum(workload.get(name, 0) + 1 for name in names)

    def questions(found: RecordList) -> list[ColumnQuestion]:
        sample, own = list(islice(records.read(found.number), _SAMPLE)), []
        lacking = sorted(asked.keys() - {column.name for column in found.columns}, key=lambda name: -workload[name])
        for column in found.columns:
            values = [text for record in sample if (text := record.fields[column.name])]
            if values and column.confidence < _SURE and column.type not in (kinds.LINK, kinds.IMAGE):
                options = [name for name in lacking if _suits(asked[name], column, values)]
                # The true name is one of the options, or one that has not been asked for yet.
                demand = workload.get(column.name, 0) + 2 + sum(map(workload.__getitem__, options)) / (len(options) + 1)
                value = (1 - column.confidence) * found.count * len(values) / len(sample) * demand / searches
                examples = tuple(dict.fromkeys(values))[:_EXAMPLES]
                own.append(ColumnQuestion(found.number, found.url, column, examples, (*options[:3],), round(value, 3)))
        return own

    return sorted((question for own in lists for question in questions(own)), key=lambda own: -own.value)[:count]


def _suits(sought: str, column: Column, values: list[str]) -> bool:
    if kinds.kind_of(sought.partition("..")[0]) in TYPED:
        return column.type in TYPED and column.type != kinds.DATE
    return any(set(paired_words(sought)) <= set(paired_words(value)) for value in values)
