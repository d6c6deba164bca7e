"""Replaces each formula by its TeX, with all the copies of it that a page has for drawing it."""

from selectolax.lexbor import LexborHTMLParser, LexborNode

from topicrawl.pages.layout import FORMULA_TAG
from topicrawl.pages.markup.editing import ancestors, classes, element, remove, replace
from topicrawl.pages.markup.mathml import tex_of

_RENDERERS = ("MathJax", "mathjax", "katex", "arithmatex", 'class="math')
# The elements in which KaTeX, MathJax and MediaWiki keep a formula together with its drawn copy.
_WRAPPERS = frozenset(["katex", "katex-display", "MathJax", "MathJax_Display", "mwe-math-element"])
_DRAWN = '[class^=MathJax]:has(~ script[type^="math/tex"])'
_REACH = 4


def may_have_tex(source: str) -> bool:
    """Whether a script draws the TeX in the page's text. Elsewhere, dollar signs and backslashes are only text."""
    return any(name in source for name in _RENDERERS)


def write_as_tex(tree: LexborHTMLParser) -> None:
    if scripts := tree.css('script[type^="math/tex"]'):
        for drawn in tree.css(_DRAWN):
            remove(drawn)
        for script in scripts:
            _put(script, script.text(), "display" in (script.attrs["type"] or ""))
    for formula in tree.css("math"):
        wrappers = [node for node in ancestors(formula, _REACH) if _is_wrapper(node)]
        _put(wrappers[-1] if wrappers else formula, _source_of(formula), formula.attrs.get("display") == "block")


def _is_wrapper(node: LexborNode) -> bool:
    return node.tag == "mjx-container" or not _WRAPPERS.isdisjoint(classes(node).split())


def _source_of(formula: LexborNode) -> str:
    annotation = formula.css_first("annotation[encoding*=tex i]:not([encoding^=text i])")
    return annotation.text() if annotation else formula.attrs.get("alttext") or tex_of(formula)


def _put(node: LexborNode, tex: str, is_displayed: bool) -> None:
    if node.parent is not None and (tex := tex.strip()):
        sign = "$$" if is_displayed else "$"
        replace(node, element(node, FORMULA_TAG, f"{sign}{tex}{sign}"))
