"""Where in its record a node is, as a path of tags with class names and table columns."""

from topicrawl.records.segmentation.tree import Node

CELLS = ("td", "th")
_WIDEST_SPAN = 1000  # HTML's own limit.
_MAX_COLUMNS = 200  # Further right, cells that span rows are not followed, so that the work stays linear.


class Places:
    def __init__(self) -> None:
        self._places: dict[tuple[Node, Node], str] = {}
        self._columns: dict[Node, range] = {}

    def of(self, node: Node | None, top: Node) -> str:
        """Such as "/tr/td[2]/a.title". `top` is the element that holds the record."""
        if node is None or node is top:
            return ""
        if (place := self._places.get((node, top))) is None:
            step = f"td[{self.columns(node).start}]" if node.tag in CELLS and node.parent is not top else node.tag
            name = node.attributes.get("itemprop") or (
                node.name if node.parent and node.name != node.parent.name else ""
            )
            own = f".{name.replace('/', '-')}" if name and (node.parent is not top or not node.is_block) else ""
            place = self._places[node, top] = f"{self.of(node.parent, top)}/{step}{own}"
        return place

    def columns(self, cell: Node) -> range:
        """The columns that a cell covers, allowing for cells that span columns and rows."""
        if cell not in self._columns and (row := cell.parent):
            covered: dict[int, int] = {}  # For a column, the first row in which it is free again.
            for n, own in enumerate(row.parent.children if row.parent and row.tag == "tr" else [row]):
                column = 0
                for child in (child for child in own.children if child.tag[0] != "#"):
                    while covered.get(column, 0) > n:
                        column += 1
                    self._columns[child] = columns = range(column, column + _span(child, "colspan"))
                    if (rows := _span(child, "rowspan")) > 1 and columns.stop <= _MAX_COLUMNS:
                        covered.update(dict.fromkeys(columns, n + rows))
                    column = columns.stop
        return self._columns.get(cell, range(1))


def _span(cell: Node, name: str) -> int:
    said = (cell.attributes.get(name) or "").strip()
    return max(1, min(int(said), _WIDEST_SPAN)) if said.isdecimal() and len(said) < 9 else 1
