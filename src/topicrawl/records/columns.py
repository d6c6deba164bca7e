"""Chooses which cells of a template become columns, as text, links or images, and reads their values."""

from collections import Counter
from collections.abc import Callable
from dataclasses import dataclass
from statistics import fmean

from topicrawl.records import kinds
from topicrawl.records.alignment import Row
from topicrawl.records.composites import learn_affixes, stripped
from topicrawl.records.units import Unit

Resolve = Callable[[str], str | None]
_LEAST_SHARE = 0.08  # A slot that fewer records fill is an accident, once there are enough of them to tell.


@dataclass(frozen=True, slots=True)
class Source:
    """Where in a row a column's values are."""

    cell: int
    take: str = kinds.TEXT
    """The cell's text, or the URL of its link or image."""
    prefix: str = ""
    suffix: str = ""

    def read(self, row: Row, resolve: Resolve) -> str:
        if (unit := row[self.cell]) is None:
            return ""
        if self.take == kinds.TEXT:
            return stripped(unit.text, self.prefix, self.suffix)
        reference = unit.href if self.take == kinds.LINK else unit.text
        return (resolve(reference) or "") if reference and not reference.startswith("#") else ""


@dataclass(slots=True, eq=False)
class Draft:
    """A column that has no name yet. `units` and `values` leave out the records that lack it."""

    source: Source
    units: list[Unit]
    values: list[str]
    share: float
    kind: str
    before: list[Unit]
    """The units that come just before its own."""

    def mostly(self, holds: Callable[[Unit], object]) -> bool:
        return fmean(bool(holds(unit)) for unit in self.units) > 0.6

    @property
    def variety(self) -> float:
        return len(set(self.values)) / len(self.values)

    @property
    def length(self) -> float:
        return fmean(map(len, self.values))


def draft_columns(rows: list[Row], resolve: Resolve) -> list[Draft]:
    drafts: list[Draft] = []
    for cell in range(len(rows[0])):
        filled = [(row, unit) for row in rows if (unit := row[cell])]
        if len(filled) < max(1, _LEAST_SHARE * len(rows) if len(filled) < 2 else 1):
            continue
        units = [unit for _, unit in filled]
        before = [last for row, _ in filled if (last := next(filter(None, reversed(row[:cell])), None))]
        is_image = units[0].kind == kinds.IMAGE
        own = Source(cell, kinds.IMAGE) if is_image else Source(cell, kinds.TEXT, *learn_affixes(units))
        for source in own, Source(cell, kinds.LINK):
            pairs = [(unit, value) for row, unit in filled if (value := source.read(row, resolve))]
            if pairs:
                values = [value for _, value in pairs]
                kind = _kind_of(values) if source.take == kinds.TEXT else source.take
                drafts.append(Draft(source, [unit for unit, _ in pairs], values, len(pairs) / len(rows), kind, before))
    return _without_repeats([draft for draft in drafts if not _is_furniture(draft)], rows, resolve)


def _kind_of(values: list[str]) -> str:
    kind, count = Counter(map(kinds.kind_of, values)).most_common(1)[0]
    return kind if count >= 0.6 * len(values) else kinds.TEXT


def _is_furniture(draft: Draft) -> bool:
    """Whether it is the same in all records, and is a button, an icon or a label rather than a value."""
    if draft.source.take != kinds.TEXT:
        return len(set(draft.values)) <= (1 if len(draft.values) < 8 else 2) and draft.share * len(draft.values) > 0.5
    if len(set(draft.values)) > 1 or draft.kind != kinds.TEXT or draft.units[0].label:
        return False
    leads_on = len({unit.href for unit in draft.units}) > 1 or draft.units[0].href.startswith(("#", "javascript:"))
    is_button = draft.mostly(lambda unit: any(node.tag in ("button", "label") for node in unit.leaf.lineage()[:4]))
    link = draft.units[0].leaf.link
    return is_button or (leads_on and not (link and link.is_block)) or draft.values[0].endswith(":")


def _without_repeats(drafts: list[Draft], rows: list[Row], resolve: Resolve) -> list[Draft]:
    """A card often links to its page from both the picture and the title, and repeats the title for screen readers."""
    read = {draft: [draft.source.read(row, resolve) for row in rows] for draft in drafts}
    texts = {draft.source.cell: draft for draft in drafts if draft.source.take == kinds.TEXT}

    def worth(draft: Draft) -> tuple[float, float]:
        text = texts.get(draft.source.cell)
        return round(draft.share, 1), min(text.length, 30) * text.variety if text and text.kind == kinds.TEXT else 0

    kept: list[Draft] = []
    for draft in sorted(drafts, key=worth, reverse=True):
        may_go = draft.kind != kinds.NUMBER and not (draft.source.take == kinds.TEXT and "/td[" in draft.units[0].place)
        if not (
            may_go
            and any(
                all(own in ("", other) for own, other in zip(read[draft], read[k], strict=True))
                and k.source.take == draft.source.take
                for k in kept
            )
        ):
            kept.append(draft)
    return [draft for draft in drafts if draft in kept]
