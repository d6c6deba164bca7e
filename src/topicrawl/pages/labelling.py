"""Gives every block its label, by rules on tags, class names, link density and where the prose is."""

import re
from functools import lru_cache
from itertools import accumulate

from topicrawl.pages.blocks import HEADINGS, Block, Box, Layout
from topicrawl.text.words import words

BODY_LABELS = frozenset(["main", "heading"])

_LABEL_OF_TAG = {
    "nav": "navigation",
    "menu": "navigation",
    "footer": "footer",
    "aside": "supporting",
    "figcaption": "caption",
    "search": "search",
    **dict.fromkeys(["button", "dialog", "noscript", "iframe"], "other"),
}
_NAMES = {
    "navigation": "nav navbar navigation menu menubar breadcrumb breadcrumbs pagination pager toc docnav navheader "
    "navfooter banner masthead topbar toolbar",
    "footer": "footer contentinfo copyright colophon",
    "ad": "ad ads advert advertisement advertising adsense sponsor sponsored promo",
    "comment": "comment comments commentlist disqus respond",
    "related": "related recommended popular trending",
    "supporting": "sidebar complementary",
    "newsletter": "newsletter subscribe signup",
    "search": "search searchbox searchform",
    "author": "author byline",
    "date": "date dateline timestamp published",
    "caption": "caption credit",
    "other": "share sharing social cookie cookies consent modal popup tags skip",
}
_LABEL_OF_NAME = {name: label for label, names in _NAMES.items() for name in names.split()}
_CAMEL_HUMP = re.compile(r"(?<=[a-z])(?=[A-Z])")

# A box with more of the page's prose than this is a wrapper, whatever it is called ("layout has-sidebar").
_WRAPPER_SHARE = 0.6
# The body is the smallest box that has this share of the prose.
_BODY_SHARE = 0.85
_MOSTLY_LINKS = 0.7


def label_blocks(layout: Layout, title: str) -> None:
    blocks = layout.blocks
    zones = _zones(layout)
    free = [zones[block.box.index] is None for block in blocks]
    body = _body(layout, [_prose(block) if is_free else 0 for block, is_free in zip(blocks, free, strict=True)])
    inside = [block for n, block in enumerate(blocks) if free[n] and body.first <= n < body.end]
    for block in blocks:
        block.label = zones[block.box.index] or ("navigation" if block.link_share > _MOSTLY_LINKS else "other")
    # On an index or a listing the links are the content.
    links_are_content = sum(map(_prose, inside)) < 0.2 * sum(len(block.text) for block in inside)
    for n, block in enumerate(inside):
        if block.box.tag in HEADINGS:
            block.label = "heading"
        elif links_are_content or not _in_link_list(inside, n):
            block.label = "main"
    _label_title(blocks[: body.end], title)


def _prose(block: Block) -> float:
    """Unlinked characters, with short scraps counting less."""
    unlinked = max(0, len(block.text) - block.link_characters)
    return unlinked * min(1.0, unlinked / 60)


def _zones(layout: Layout) -> list[str | None]:
    """For each box, the label that its own markup or an ancestor's gives it."""
    before = [0.0, *accumulate(map(_prose, layout.blocks))]
    zones: list[str | None] = []
    for box in layout.boxes:
        zone = zones[box.parent.index] if box.parent else None
        if zone is None and box.first < box.end and (named := _named_label(box)):
            is_wrapper = before[box.end] - before[box.first] > _WRAPPER_SHARE * before[-1]
            is_certain = box.tag in ("nav", "footer", "iframe") or (named == "comment" and before[box.first] > 500)
            zone = named if is_certain or not is_wrapper else None
        zones.append(zone)
    return zones


def _named_label(box: Box) -> str | None:
    if box.hidden:
        return "other"
    if box.tag in _LABEL_OF_TAG:
        return _LABEL_OF_TAG[box.tag]
    get = box.attributes.get
    if not box.attributes or box.tag in ("main", "article", "pre"):
        return None
    # The ids of sections and headings are made from their words: "search-path" is no search form.
    is_slug = box.tag not in ("div", "ul", "form", "td") or "sect" in (get("class") or "")
    return _label_of_names(f"{get('role') or ''} {get('class') or ''} {'' if is_slug else get('id') or ''}"[:300])


@lru_cache(maxsize=20_000)
def _label_of_names(names: str) -> str | None:
    return next(filter(None, map(_LABEL_OF_NAME.get, words(_CAMEL_HUMP.sub(" ", names)))), None)


def _body(layout: Layout, prose: list[float]) -> Box:
    before = [0.0, *accumulate(prose)]
    body = layout.boxes[0]
    for box in layout.boxes:
        held = before[box.end] - before[box.first]
        if (box.tag in ("main", "article") or box.attributes.get("role") == "main") and held > 0.6 * before[-1]:
            return box
        is_container = box.tag in ("div", "section", "td", "center", "form") and box.end - box.first > 2
        if is_container and held > _BODY_SHARE * before[-1]:
            body = box
    return body


def _in_link_list(blocks: list[Block], n: int) -> bool:
    """Whether a block is links and little else, in a run of such blocks or at an edge of the body."""
    if blocks[n].link_share <= _MOSTLY_LINKS or blocks[n].box.tag in ("pre", "td", "th", "dt"):
        return False
    return n in (0, len(blocks) - 1) or any(blocks[near].link_share > _MOSTLY_LINKS for near in (n - 1, n + 1))


def _label_title(blocks: list[Block], title: str) -> None:
    """The headline is the longest heading that the declared title repeats, or else the body's opening h1."""
    declared = f" {' '.join(words(title))} "
    headings = [block for block in blocks if block.box.tag in HEADINGS and block.label in ("heading", "other")][:20]
    echoes = [block for block in headings if f" {' '.join(words(block.text))} " in declared]
    first = [block for block in headings if block.box.tag == "h1" and block.label == "heading"]
    if headline := max(echoes, key=lambda b: (b.label == "heading", len(b.text)), default=first[0] if first else None):
        headline.label = "title"
