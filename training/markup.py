"""Rules that name the blocks outside a page's body, by tags, class names and patterns.

The public data says what is body, and little more. These rules supply the finer labels that the model is taught.
"""

import re
from collections import defaultdict

from topicrawl.pages.layout import HEADINGS
from topicrawl.text.words import paired_words

LINKS = {"navigation", "related", "supporting_links"}
_LABEL_OF_TAG = {"nav": "navigation", "menu": "navigation", "footer": "footer", "aside": "supporting"}
_LABEL_OF_TAG |= {"figcaption": "caption", "search": "search", "dialog": "other"}
_NAMES = {
    "ad": "ad ads advert adverts advertisement advertising adsense adsbygoogle adslot sponsor sponsors sponsored dfp "
    "werbung anzeige aswift",
    "newsletter": "newsletter subscribe subscription mailchimp",
    "search": "search searchbox searchform searchbar",
    "comment": "comment comments commentlist disqus",
    "related": "related recommended recommendations popular trending",
    "footer": "footer foot contentinfo copyright colophon",
    "navigation": "nav navbar navigation menu menubar breadcrumb breadcrumbs pagination pager toc topnav mainnav",
    "supporting": "sidebar complementary",
    "caption": "caption",
    "other": "share sharing social cookie cookies consent modal popup",
}
_LABEL_OF_NAME = {name: label for label, names in _NAMES.items() for name in names.split()}
_CAMEL_HUMP = re.compile(r"(?<=[a-z])(?=[A-Z])|\d+")
_AD_SIZES = {
    ("728", "90"),
    ("300", "250"),
    ("468", "60"),
    ("160", "600"),
    ("120", "600"),
    ("336", "280"),
    ("300", "600"),
}
_AD_SERVER = re.compile(
    r"doubleclick|googleadservices|googlesyndication|/aclk\b|adclick|adserver|//ads?\.|taboola|outbrain"
)
_PATTERNS = {
    "ad": r"^\W*(advertisement|sponsored( links| content)?|anzeige|werbung|publicit[éàe]|publicidad|विज्ञापन)\W*$",
    "source": r"^\W*((sources?|quellen?|fuente|स्रोत)\s*:|(reuters|ap|afp|dpa|pti|ani|ians)\W*$)",
    "author": r"^((written|posted) )?(by|von) (?-i:[A-ZÄÖÜ]\w+ [A-ZÄÖÜ])",
    "footer": r"all rights reserved|alle rechte vorbehalten|(©|copyright).{0,12}(19|20)\d\d",
}
_WRAPPER_SHARE = 0.4  # A box with more of the body than this is a wrapper, whatever it is called ("has-sidebar").
_SMALL = {"search": 12, "newsletter": 20, "caption": 5, "ad": 30}  # The most blocks that such a box has.


def guess_labels(layout, body):
    """For each block, the labels that it may have if it is not body. `body` says which blocks are."""
    held = [0]
    for block, is_body in zip(layout.blocks, body, strict=True):
        held.append(held[-1] + len(block.text) * is_body)
    inside = [number for number, is_body in enumerate(body) if is_body] or [0]
    zones = [None]
    for box in layout.boxes[1:]:
        outer, label = zones[box.parent.index], _named(box.tag, box.attributes)
        is_wrapper = held[box.end] - held[box.first] > _WRAPPER_SHARE * held[-1]
        if is_wrapper or box.end - box.first > _SMALL.get(label, len(body)):
            label = None
        if label == "footer" and (box.end <= inside[-1] or box.end < 0.8 * len(body)):  # That of a card or a post.
            label = None
        is_finer = label in _SMALL or outer in (None, "supporting") or (label == "footer" and outer != "comment")
        zones.append(label if label and is_finer else outer)
    linked = {anchor.block for anchor in layout.anchors}
    advertising = {anchor.block for anchor in layout.anchors if _is_advertisement(anchor)}
    objects = defaultdict(list)
    for number, element in layout.objects:
        objects[number].append(element)
        if "logo" in f"{element} {layout.blocks[number].opening} {layout.blocks[number].box.attributes}".lower():
            linked.discard(number)
    return [
        {"ad"}
        if number in advertising
        else _labels_of(
            block, objects[number], zones[block.box.index], inside[0] - 3 <= number <= inside[-1], number in linked
        )
        for number, block in enumerate(layout.blocks)
    ]


def _is_advertisement(anchor):
    return "sponsored" in (anchor.attributes.get("rel") or "") or bool(_AD_SERVER.search(anchor.href[:200]))


def _named(tag, attributes):
    get = attributes.get
    # The ids of sections and headings are made from their words: "search-path" is no search form.
    names = f"{get('role') or ''} {get('class') or ''} {'' if tag in HEADINGS or tag == 'section' else get('id') or ''}"
    found = set(map(_LABEL_OF_NAME.get, paired_words(_CAMEL_HUMP.sub(" ", names))))
    if (get("width"), get("height")) in _AD_SIZES and tag in ("iframe", "img"):
        return "ad"
    return next((label for label in _NAMES if label in found), _LABEL_OF_TAG.get(tag))


def _labels_of(block, objects, zone, is_amid_body, has_link):
    for tag, attributes in objects:
        said = " ".join(attributes.get(name) or "" for name in ("type", "name", "id", "placeholder")).lower()
        if tag == "input" and re.search(r"search|such|\b[qs]\b|query", said):
            return {"search"}
        if _named(tag, attributes) == "ad":
            return {"ad"}
    if not block.has_text and zone != "ad" and objects[0][0] == "img":
        if is_amid_body or zone == "caption":
            return {"image"}
        if not has_link:
            return {"site_image"}
    if len(block.text) < 200 and zone != "caption":
        for label, pattern in _PATTERNS.items():
            if re.search(pattern, block.text, re.IGNORECASE) and not (label == "footer" and is_amid_body):
                return {label}
    is_link = block.link_characters > 0.6 * len(block.text) if block.has_text else has_link
    if zone == "supporting" and is_link:
        return {"supporting_links"}
    if zone:
        return {zone}
    if is_link:
        return {"related", "supporting_links"} if len(block.text) > 35 else {"navigation"}
    return (
        {"supporting", "comment", "caption", "related", "footer"}
        if len(block.text) > 100
        else {"other", "footer", *LINKS}
    )
