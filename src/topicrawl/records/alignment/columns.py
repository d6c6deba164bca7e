"""Chooses which cells of a template become columns, as text, links or images, and reads their values."""

from collections import Counter
from collections.abc import Callable
from dataclasses import dataclass
from statistics import fmean

from topicrawl.pages.facts import kinds
from topicrawl.records.alignment.composites import learn_affixes, stripped
from topicrawl.records.alignment.slots import Row
from topicrawl.records.alignment.units import Unit
from topicrawl.records.segmentation.tree import NOTE

Resolve = Callable[[str], str | None]
_MIN_SHARE = 0.08  # A slot that one record fills, and that is under this share of them, is an accident.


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
    rows: list[int]

    def mostly(self, holds: Callable[[Unit], object]) -> bool:
        return fmean(bool(holds(unit)) for unit in self.units) > 0.6

    @property
    def is_constant(self) -> bool:
        return len(set(self.values)) == 1

    @property
    def variety(self) -> float:
        return len(set(self.values)) / len(self.values)

    @property
    def length(self) -> float:
        return fmean(map(len, self.values))


def draft_columns(rows: list[Row], resolve: Resolve) -> list[Draft]:
    drafts: list[Draft] = []
    for cell in range(len(rows[0])):
        filled = [(n, unit) for n, row in enumerate(rows) if (unit := row[cell])]
        if not filled or len(filled) == 1 < _MIN_SHARE * len(rows):
            continue
        units = [unit for _, unit in filled]
        is_image = units[0].kind == kinds.IMAGE
        own = Source(cell, kinds.IMAGE) if is_image else Source(cell, kinds.TEXT, *learn_affixes(units))
        for source in own, Source(cell, kinds.LINK):
            if values := {n: value for n, _ in filled if (value := source.read(rows[n], resolve))}:
                kind = kind_of_column([*values.values()]) if source.take == kinds.TEXT else source.take
                held = [unit for n, unit in filled if n in values]
                drafts.append(Draft(source, held, [*values.values()], len(values) / len(rows), kind, [*values]))
    return _without_repeats([draft for draft in drafts if not _is_furniture(draft)])


def kind_of_column(values: list[str]) -> str:
    kind, count = Counter(map(kinds.kind_of, values)).most_common(1)[0]
    return kind if count >= 0.6 * len(values) else kinds.TEXT


def _is_furniture(draft: Draft) -> bool:
    """Whether it is a button, an icon or a label rather than a value."""
    if draft.source.take != kinds.TEXT:
        return len(set(draft.values)) <= (1 if len(draft.values) < 8 else 2) and draft.share * len(draft.values) > 0.5
    if draft.kind == kinds.URL and (draft.units[0].leaf.tag == NOTE or (draft.is_constant and len(draft.values) > 3)):
        return True
    if draft.kind != kinds.TEXT or draft.units[0].label:
        return False
    if draft.mostly(_is_in_button) and (draft.variety < 0.5 or not draft.units[0].is_heading):
        return True
    link = draft.units[0].leaf.link
    leads_on = len({unit.href for unit in draft.units}) > 1 or draft.units[0].href.startswith(("#", "javascript:"))
    return draft.is_constant and ((leads_on and not (link and link.is_block)) or draft.values[0].endswith(":"))


def _is_in_button(unit: Unit) -> bool:
    return any(node.tag == "button" and node.end - node.first < 5 for node in unit.leaf.lineage()[:4])


def _without_repeats(drafts: list[Draft]) -> list[Draft]:
    """A card often links to its page from both the picture and the title, and repeats things for screen readers."""
    said = {
        draft: {(n, "".join(own.split())) for n, own in zip(draft.rows, draft.values, strict=True)} for draft in drafts
    }
    texts = {draft.source.cell: draft for draft in drafts if draft.source.take == kinds.TEXT}

    def worth(draft: Draft) -> tuple[float, float]:
        text = texts.get(draft.source.cell)
        return round(draft.share, 1), min(text.length, 30) * text.variety if text and text.kind == kinds.TEXT else 0

    kept: list[Draft] = []
    for draft in sorted(drafts, key=worth, reverse=True):
        is_cell = draft.source.take == kinds.TEXT and "/td[" in draft.units[0].place
        rivals = (
            [] if is_cell or draft.kind == kinds.NUMBER else [k for k in kept if k.source.take == draft.source.take]
        )
        if not any(said[draft] <= said[rival] for rival in rivals):
            kept.append(draft)
    return [draft for draft in drafts if draft in kept]
