"""Finds text in legacy Indic fonts by its font declarations, converts what it can, and says what stays unreadable."""

import re
from collections import Counter
from collections.abc import Iterator
from contextlib import suppress

from selectolax.lexbor import LexborHTMLParser, LexborNode, SelectolaxError

from topicrawl.text.kruti_dev import looks_like_kruti_dev, to_unicode

_CONVERTIBLE = r"(?<![a-z])kru?ti[ _-]?dev|devlys|(?<![a-z])k010"
_OTHERS = (
    r"chanakya|shusha|shivaji ?0|shree[ _-]?(?:dev|lipi|guj|tam|tel|kan)|(?:dv|dvb|dvw|ml|bn|gj|tl|kn)-tt|akruti"
    r"|ht ?chanakya|4c ?gandhi|aps-?[dc]|bamini|anmol ?lipi|gurbani ?akhar|sutonny ?mj|eenadu|webdunia|amar ?ujala"
)
_LEGACY = re.compile(rf"(?:(?P<convertible>{_CONVERTIBLE})|(?:{_OTHERS})(?![\w -]*uni))", re.IGNORECASE)
_NAMED = re.compile(rb"font(?:-family)?[\s:][^{}<>]{0,80}")
_RULE = re.compile(r"([^{}]*+)\{([^{}]*+)\}|[^{}]*+[{}]?")
_FAMILY = re.compile(r"font-family\s*:\s*([^;,!]+)|\bfont\s*:[^;,]*?\d(?:p[xt]|r?em|%)\S*\s+([^;,!]+)", re.IGNORECASE)
_COMMENT = re.compile(r"/\*.*?(?:\*/|\Z)|<!--|-->", re.DOTALL)
_UNSHOWN = ("script", "style", "template")
_INLINE = frozenset("a b big em font i o:p small span strong u".split())
_MAX_RULES = 500
_LOST = re.compile("[\ufffd\ue000-\uf8ff]")


def is_legacy_font(name: str) -> bool:
    return _LEGACY.search(name) is not None


def may_have_legacy_fonts(html: bytes) -> bool:
    """A quick look, which spares nearly all pages the walk."""
    html = html.lower()
    if b"kruti" in html or b"devlys" in html:
        return True
    return _LEGACY.search(b" ".join(set(_NAMED.findall(html))).decode("latin-1")) is not None


def convert_legacy_fonts(tree: LexborHTMLParser) -> Counter[str]:
    """Rewrite Kruti Dev and DevLys text in the tree. Returns the number of characters in each other legacy font."""
    nodes: list[LexborNode] = []
    texts: list[str] = []
    others: Counter[str] = Counter()
    is_joined = False
    for node, font in _runs(tree):
        text = (node.text_content or "") if node.is_text_node else ""
        legacy = _LEGACY.search(font) if text else None
        if legacy and legacy["convertible"]:
            # Editors cut words apart with tags, and a sign may belong to a letter in the next piece.
            rest = re.match(r"\S*", text) if is_joined else None
            if rest:
                texts[-1], text = texts[-1] + rest[0], text[rest.end() :]
            if text:
                nodes.append(node)
                texts.append(text)
            else:
                node.replace_with("")
            is_joined = not texts[-1][-1].isspace()
        else:
            is_joined = False
            if legacy and not re.search("[\u0900-\u0d7f]", text):
                others[font] += len(text.strip())
    for node, text in zip(nodes, to_unicode(texts), strict=True):
        node.replace_with(text)
    return others


def why_unreadable(text: str, others: Counter[str]) -> str | None:
    """None if most of a page's body can be read."""
    sample = text[:3000]
    if text and 2 * others.total() > len(text):
        return f"it is in the legacy font {others.most_common(1)[0][0][:40]}"
    if looks_like_kruti_dev(sample):
        return "it seems to be in Kruti Dev, but declares no such font"
    return "its characters are lost or private" if 4 * len(_LOST.findall(sample)) > len(sample) else None


def _runs(tree: LexborHTMLParser) -> Iterator[tuple[LexborNode, str]]:
    """Each text node with its font, and between them each element that ends a word."""
    styled, aliases = _style_sheets(tree)
    pending = [(tree.root, "")] if tree.root else []
    while pending:
        node, font = pending.pop()
        if node.is_text_node or node.tag not in _INLINE:
            yield node, font
        if node.is_element_node and node.tag not in (*_UNSHOWN, "head"):
            own = _family(node.attrs.get("style") or "") or styled.get(node.mem_id) or _named_by(node)
            font = aliases.get(own.lower(), own) if own and own != "inherit" else font
            pending += [(child, font) for child in reversed(list(node.iter(include_text=True)))]


def _named_by(node: LexborNode) -> str:
    """A class with a font's name stands for a rule in a style sheet that was not fetched."""
    named = _LEGACY.search(node.attrs.get("class") or "")
    return (named and named["convertible"]) or _unquoted((node.attrs.get("face") or "").partition(",")[0])


def _style_sheets(tree: LexborHTMLParser) -> tuple[dict[int, str], dict[str, str]]:
    """The font that the page's own rules give each element, and the legacy fonts behind names of its own."""
    rules, aliases = [], {}
    styled: dict[int, str] = {}
    sheet = _COMMENT.sub(" ", " ".join(node.text() for node in tree.css("style")))
    for selectors, body in _RULE.findall(sheet):
        if not (font := _family(body)):
            continue
        if "@font-face" not in selectors:
            rules += [(selector, font) for selector in selectors.rpartition(";")[2].split(",")]
        elif legacy := _LEGACY.search(body):
            aliases[font.lower()] = legacy[0]
    for selector, font in sorted(rules[:_MAX_RULES], key=lambda rule: (rule[0].count("#"), rule[0].count("."))):
        with suppress(SelectolaxError):
            styled |= {node.mem_id: font for node in tree.css(selector.strip())}
    return styled, aliases


def _family(declarations: str) -> str:
    """The first choice of the last declaration."""
    found = _FAMILY.findall(declarations[:2000])
    return _unquoted("".join(found[-1])) if found else ""


def _unquoted(name: str) -> str:
    return " ".join(name.replace('"', "").replace("'", "").split())
