"""Puts the content of declared shadow roots where a browser shows it."""

import re

from selectolax.lexbor import LexborHTMLParser, LexborNode

from topicrawl.pages.markup.editing import element, remove

_MAX_DEPTH = 8  # Of roots within roots.
_TEMPLATE = re.compile(r"<template\b[^>]*>(.*)</template>", re.DOTALL)


def open_shadow_roots(tree: LexborHTMLParser) -> bool:
    """Returns whether there was any."""
    for depth in range(_MAX_DEPTH):
        templates = tree.css("template[shadowrootmode], template[shadowroot]")
        if not templates:
            return depth > 0
        for template in reversed(templates):  # Slots take copies, so what is inside must be done first.
            _open(template)
    return True


def _open(template: LexborNode) -> None:
    host, content = template.parent, _TEMPLATE.fullmatch(template.html or "")
    remove(template)
    if host is None or content is None:
        return
    root = element(host, "shadow-root")
    root.inner_html = content[1]
    slots = {slot.attrs.get("name") or "": slot for slot in reversed(root.css("slot"))}
    filled = set()
    for child in list(host.iter(include_text=True)):
        name = (child.attrs.get("slot") or "") if child.is_element_node else ""
        if name in slots:
            slots[name].insert_before(child)
            remove(child)
            if child.is_element_node or child.text().strip():
                filled.add(name)
    for name in filled:  # What a slot holds is shown only if nothing fills it.
        remove(slots[name])
    host.insert_child(root)
