"""A page's structured data, as the page has it: its JSON-LD, and its microdata in the same shape."""

import json
from typing import Any

from selectolax.lexbor import LexborHTMLParser, LexborNode

from topicrawl.pages.blocks import tidy
from topicrawl.pages.markup.editing import children

Thing = dict[str, Any]
_MAX_CHARACTERS = 500_000  # Of a page's things together, as JSON.
_MAX_DEPTH = 50
_MAX_ITEMS, _MAX_PROPERTIES, _MAX_VALUE = 100, 2000, 5000  # Of microdata.
_VALUE_ATTRIBUTES = {"a": "href", "link": "href", "area": "href", "time": "datetime", "data": "value", "meter": "value"}
_VALUE_ATTRIBUTES |= dict.fromkeys(["img", "audio", "video", "source", "iframe", "embed"], "src")


def structured_data_of(json_ld: list[Thing], tree: LexborHTMLParser, source: str) -> list[Thing]:
    """Those things that any reader of JSON can take, up to a limit."""
    things, room = [], _MAX_CHARACTERS
    for thing in [*json_ld, *(_microdata(tree) if "itemscope" in source else ())]:
        try:
            size = len(json.dumps(thing, ensure_ascii=False, allow_nan=False).encode())
        except (ValueError, RecursionError):
            continue
        if size <= room and _depth_of(thing) <= _MAX_DEPTH:
            things.append(thing)
            room -= size
    return things


def _depth_of(thing: Thing) -> int:
    depth = 0
    level: list[Any] = [thing]
    while level := [
        inner
        for outer in level
        for inner in (outer.values() if isinstance(outer, dict) else outer)
        if isinstance(inner, dict | list)
    ]:
        depth += 1
    return depth


def _microdata(tree: LexborHTMLParser) -> list[Thing]:
    things: list[Thing] = []
    properties = 0
    for root in tree.css("[itemscope]:not([itemprop], [itemscope] *)")[:_MAX_ITEMS]:
        things.append(_item(root))
        waiting = [(child, things[-1]) for child in reversed(children(root))]
        while waiting and properties < _MAX_PROPERTIES:
            node, owner = waiting.pop()
            attributes = node.attributes
            inner = _item(node) if "itemscope" in attributes else None
            for name in (attributes.get("itemprop") or "").split()[:5]:
                _add(owner, name, _value_of(node) if inner is None else inner)
                properties += 1
            if inner is not None and "itemprop" not in attributes:
                things.append(inner)
            waiting += [(child, owner if inner is None else inner) for child in reversed(children(node))]
    return [thing for thing in things if any(not name.startswith("@") for name in thing)]


def _item(node: LexborNode) -> Thing:
    context, _, kind = (node.attrs.get("itemtype") or "").strip().rpartition("/")
    return {name: value for name, value in [("@context", context), ("@type", kind)] if value}


def _value_of(node: LexborNode) -> str:
    stated = node.attrs.get("content") or node.attrs.get(_VALUE_ATTRIBUTES.get(node.tag or "", "content"))
    return tidy((stated or node.text())[:_MAX_VALUE])


def _add(owner: Thing, name: str, value: object) -> None:
    if name not in owner:
        owner[name] = value
    elif isinstance(owner[name], list):
        owner[name].append(value)
    else:
        owner[name] = [owner[name], value]
