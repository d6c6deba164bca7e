"""A list's template: how its records fall into units, and those into a row of cells."""

from dataclasses import dataclass
from functools import cached_property

from topicrawl.records.alignment.composites import learn_separators, split_unit
from topicrawl.records.alignment.grammar import Sample, learn_grammar
from topicrawl.records.alignment.slots import Row, Slot, align, common_words, learn_slots
from topicrawl.records.alignment.units import Grammar, Splitter, Unit
from topicrawl.records.segmentation.cutting import Span


@dataclass(frozen=True)
class Template:
    grammar: Grammar
    words: list[str]
    """Those that units often start or end with."""
    slots: list[Slot]

    @cached_property
    def _words(self) -> frozenset[str]:
        return frozenset(self.words)

    @property
    def width(self) -> int:
        return sum(len(slot.parts) or 1 for slot in self.slots)

    def row(self, splitter: Splitter, span: Span) -> Row:
        """One cell for each slot, or for each part of a slot that is split."""
        return self.row_of(splitter.units(span, self.grammar))

    def row_of(self, units: list[Unit]) -> Row:
        row: Row = []
        for slot, unit in zip(self.slots, align(units, self.slots, self._words), strict=True):
            if slot.parts:
                row += align(split_unit(unit, slot.separators) if unit else [], slot.parts, self._words)
            else:
                row.append(unit)
        return row


def learn_template(sample: Sample) -> tuple[Template, list[Row]]:
    grammar = learn_grammar(sample)
    records = [splitter.units(span, grammar) for splitter, span in sample]
    words = frozenset(common_words(records))
    slots = learn_slots(records, words)
    rows = [align(units, slots, words) for units in records]
    for slot, column in zip(slots, zip(*rows, strict=True), strict=True):
        if (units := [unit for unit in column if unit]) and (separators := learn_separators(units)):
            parts = [split_unit(unit, separators) for unit in units]
            if sum(len(own) > 1 for own in parts) >= len(parts) / 2:
                slot.separators, slot.parts = separators, learn_slots(parts, words)
    template = Template(grammar, sorted(words), slots)
    return template, list(map(template.row_of, records))
