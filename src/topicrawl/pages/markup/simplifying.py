"""Runs the rewrites that a page needs. A search of the source for a hint costs far less than one of the tree."""

from collections.abc import Callable

from selectolax.lexbor import LexborHTMLParser

from topicrawl.pages.markup import code, figures, maths, shadow, tabs

_REWRITES: list[tuple[tuple[str, ...], Callable[[LexborHTMLParser], None]]] = [
    (("shadowroot",), shadow.open_shadow_roots),
    (("<math", "math/tex"), maths.write_as_tex),
    (("<text ", "<object"), figures.expose_figures),
    (("tabpanel", "tab-pane", 'type="radio"'), tabs.label_panels),
    (("<pre", "<PRE", '"line"', '"line ', "cm-line"), code.tidy_listings),
]


def simplify(tree: LexborHTMLParser, source: str) -> None:
    for hints, rewrite in _REWRITES:
        if any(hint in source for hint in hints):
            rewrite(tree)
