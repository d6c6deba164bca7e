"""Moves the label of each tab to its panel, since in text the panels stand one after another."""

from collections.abc import Iterator

from selectolax.lexbor import LexborHTMLParser, LexborNode

from topicrawl.pages.markup.editing import ancestors, children, element, remove

_TAB = "[role=tab], [data-toggle=tab], [data-bs-toggle=tab]"
_PANEL = "[role=tabpanel], .tab-pane"
_MAX_STRIPS = 200
_REACH = 3  # Levels above the tabs within which their panels are.


def label_panels(tree: LexborHTMLParser) -> None:
    # From the last, as a panel may hold further tabs.
    for tabs, panels in reversed([*_by_role(tree), *_by_radio_buttons(tree)]):
        for tab, panel in zip(tabs, panels, strict=True):
            if (first := panel.first_child) is not None and (text := tab.text().strip()):
                label = element(panel, "p")
                label.insert_child(element(panel, "b", text))
                first.insert_before(label)
                if (tab.attrs.get("href") or "#").startswith("#"):
                    remove(tab)


def _by_role(tree: LexborHTMLParser) -> Iterator[tuple[list[LexborNode], list[LexborNode]]]:
    for strip in tree.css("[role=tablist], .nav-tabs:not([role=tablist])")[:_MAX_STRIPS]:
        tabs = _outermost(strip.css(_TAB))
        for outer in ancestors(strip, _REACH):
            if (first := outer.css_first(_PANEL)) is not None and first.parent is not None:
                panels = [panel for panel in children(first.parent) if _is_panel(panel)]
                if len(panels) == len(tabs):
                    yield tabs, panels
                break


def _by_radio_buttons(tree: LexborHTMLParser) -> Iterator[tuple[list[LexborNode], list[LexborNode]]]:
    """Tabs without scripts: hidden radio buttons, a row of their labels, and as many panels."""
    for holder in tree.css("input[type=radio] + div:has(> label) + div")[:_MAX_STRIPS]:
        strip = holder.prev
        while strip is not None and not strip.is_element_node:
            strip = strip.prev
        tabs = [tab for tab in children(strip) if tab.tag == "label"] if strip else []
        if len(panels := children(holder)) == len(tabs):
            yield tabs, panels


def is_strip(node: LexborNode) -> bool:
    return node.attrs.get("role") == "tablist" or "nav-tabs" in (node.attrs.get("class") or "")


def _is_panel(node: LexborNode) -> bool:
    return node.attrs.get("role") == "tabpanel" or "tab-pane" in (node.attrs.get("class") or "")


def _outermost(nodes: list[LexborNode]) -> list[LexborNode]:
    distinct = {node.mem_id: node for node in nodes}
    return [node for node in distinct.values() if node.parent is None or node.parent.mem_id not in distinct]
