"""Small changes to a tree."""

from collections.abc import Iterator
from itertools import islice

from selectolax.lexbor import LexborNode


def element(beside: LexborNode, tag: str, text: str = "", **attributes: str) -> LexborNode:
    """A new element for the tree that `beside` is in."""
    node = beside.parser.create_node(tag)
    for name, value in attributes.items():
        node.attrs[name] = value
    if text:
        node.insert_child(text)
    return node


def replace(node: LexborNode, new: LexborNode) -> None:
    node.insert_before(new)
    remove(node)


def remove(node: LexborNode) -> None:
    """Only unlinks it, so that nodes in it which a search has already found stay safe to read."""
    node.decompose(recursive=False)


def ancestors(node: LexborNode, limit: int) -> Iterator[LexborNode]:
    """The nearest few, from the inside out."""

    def upwards(inner: LexborNode) -> Iterator[LexborNode]:
        while (outer := inner.parent) is not None and outer.is_element_node:
            yield (inner := outer)

    return islice(upwards(node), limit)


def children(node: LexborNode) -> list[LexborNode]:
    return [child for child in node.iter() if child.is_element_node]


def classes(node: LexborNode) -> str:
    return node.attrs.get("class") or ""
