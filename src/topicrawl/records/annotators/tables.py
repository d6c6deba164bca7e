"""The table annotator: a column is named by the header that stands above it."""

from collections import Counter
from collections.abc import Iterator

from topicrawl.pages.facts import kinds
from topicrawl.pages.facts.names import as_label
from topicrawl.records.alignment.columns import Draft
from topicrawl.records.alignment.units import Splitter
from topicrawl.records.annotators.votes import Setting, Vote
from topicrawl.records.segmentation.cutting import Span
from topicrawl.records.segmentation.tree import Node, text_of

_OF_TABLE, _OF_LOOKALIKE = 0.9, 0.75
_FARTHEST = 80  # Leaves between a header's start and the first record.
_LONGEST = 40


def from_headers(setting: Setting) -> Iterator[Vote]:
    places, leaves = setting.splitter.places, setting.splitter.leaves
    rows = {row: span for span in setting.spans if (row := _row_of(span))}
    header = _header_of(setting.splitter, *next(iter(rows.items()))) if rows else None
    claims: dict[str, list[Draft]] = {}
    for draft in setting.texts:
        names: Counter[str] = Counter()
        for unit in draft.units:
            if cell := next((node for node in unit.leaf.lineage() if node.parent in rows), None):
                own = places.columns(cell)
                above = max(_cells(header), key=lambda other: _overlap(own, places.columns(other)), default=None)
                is_over = above is not None and _overlap(own, places.columns(above)) > 0
                said = text_of(leaves[above.first : above.end]) if above and is_over else ""
                names[said or cell.attributes.get("data-label") or cell.attributes.get("data-title") or ""] += 1
        if names and as_label(name := names.most_common(1)[0][0]):
            claims.setdefault(name, []).append(draft)
    for name, drafts in claims.items():
        # Of several units in one cell, the header speaks of the foremost.
        draft = max(
            drafts, key=lambda own: (round(own.share), own.variety > 0.1, own.kind != kinds.TEXT or own.length > 3)
        )
        yield Vote(draft, as_label(name), _OF_TABLE if next(iter(rows)).tag == "tr" else _OF_LOOKALIKE, f'"{name}"')


def header_labels(splitter: Splitter, spans: list[Span]) -> list[str]:
    """Of the header in the records' own table, without the counts and sorting arrows that change from page to page."""
    row = _row_of(spans[0]) if spans else None
    header = _header_of(splitter, row, spans[0]) if row else None
    cells = _cells(header) if header and spans[0].parent in header.lineage() else []
    texts = (text_of(splitter.leaves[cell.first : cell.end]) for cell in cells)
    return [label for text in texts if (label := as_label("".join(own for own in text if not own.isdigit())))]


def _overlap(one: range, other: range) -> int:
    return min(one.stop, other.stop) - max(one.start, other.start)


def _cells(row: Node | None) -> list[Node]:
    return [child for child in row.children if child.tag[0] != "#"] if row else []


def _row_of(span: Span) -> Node | None:
    """The element whose children are a record's cells."""
    node = span.pieces[0].node
    while node and len(cells := _cells(node)) == 1 and node.tag != "tr":
        node = cells[0]
    return node if node and len(_cells(node)) > 1 else None


def _header_of(splitter: Splitter, row: Node, span: Span) -> Node | None:
    places, leaves = splitter.places, splitter.leaves
    width = places.columns(_cells(row)[-1]).stop
    before = leaves[max(0, span.first - _FARTHEST) : span.first]
    for node in dict.fromkeys(node for leaf in reversed(before) for node in leaf.lineage() if node.end <= span.first):
        if node.tag != row.tag or len(cells := _cells(node)) < (2 if row.tag == "tr" else 3):
            continue
        texts = [text for cell in cells if (text := text_of(leaves[cell.first : cell.end]))]
        is_marked = row.tag == "tr" and node.parent is not None and "thead" in node.path[-10:]
        is_marked |= all(cell.tag == "th" for cell in cells[1:])
        is_plain = all(len(text) <= _LONGEST and not any(map(str.isdigit, text)) for text in texts)
        is_beside = row.tag == "tr" or (node.path == row.path and node.end == span.first)
        is_as_wide = places.columns(cells[-1]).stop == width
        if len(texts) > 1 and (
            (is_marked and (is_as_wide or row.parent in node.lineage())) or (is_plain and is_beside and is_as_wide)
        ):
            return node
    return None
