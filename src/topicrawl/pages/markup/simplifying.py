"""Runs the rewrites that a page needs. One search of the tree tells which those are, since most pages need none."""

from selectolax.lexbor import LexborHTMLParser

from topicrawl.pages.markup import code, figures, maths, shadow, tabs

_SIGNS = (
    "template, math, object, text, pre, script[type^=math], [role=tablist], .nav-tabs, [type=radio], div.line, .cm-line"
)
_REWRITES = {
    maths.write_as_tex: {"math", "script"},
    figures.expose_figures: {"object", "text"},
    tabs.label_panels: {"tabs", "input"},
    code.tidy_listings: {"pre", "div"},
}


def simplify(tree: LexborHTMLParser) -> None:
    signs = _signs_in(tree)
    if "template" in signs and shadow.open_shadow_roots(tree):
        signs = _signs_in(tree)
    for rewrite, needs in _REWRITES.items():
        if not needs.isdisjoint(signs):
            rewrite(tree)


def _signs_in(tree: LexborHTMLParser) -> set[str | None]:
    nodes = tree.css(_SIGNS)
    return {"tabs" if node.tag not in ("pre", "text") and tabs.is_strip(node) else node.tag for node in nodes}
