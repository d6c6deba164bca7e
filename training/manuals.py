"""Lessons from manuals, whose templates say exactly what is content. The public sets have few such pages.

`manuals.json` names Debian's packages and gives each template as selectors, in the format of the fidelity yardstick.
The selectors are model-written. No site that the yardstick or the benchmarks measure is among them.
"""

import json
import zlib
from pathlib import Path

import numpy as np
from fidelity import sample
from markup import LINKS, guess_labels
from selectolax.lexbor import LexborHTMLParser

from topicrawl.pages.layout import HEADINGS
from topicrawl.pages.metadata.titles import find_headline
from topicrawl.pages.training.lessons import Lesson

CACHE = Path.home() / ".cache/topicrawl-sites"
_PAGES_A_SITE, _MAX_BLOCKS = 24, 500
# A page is whole only if its shortest block is kept, so these weigh more evenly than those of other lessons.
_SIZE_POWER, _EITHER_WEIGHT = 0.3, 0.2


def manual_rows():
    for spec in json.loads(Path(__file__).with_name("manuals.json").read_text()):
        fold = 1 + zlib.crc32(spec["package"].encode()) % 4
        for page in sample(spec, CACHE, _PAGES_A_SITE):
            yield {"set": "manuals", "fold": fold, "spec": spec, "html": _with_zones(page.html, spec)}


def manual_lesson(row, document):
    """None if the page is too long to be worth its time."""
    blocks = document.layout.blocks
    if not 0 < len(blocks) <= _MAX_BLOCKS:
        return None
    zones = [_zone_of(block) for block in blocks]
    guessed = guess_labels(document.layout, [zone == "content" for zone in zones])
    labels = [_labels(block, zone, guess) for block, zone, guess in zip(blocks, zones, guessed, strict=True)]
    headings = [number for number, own in enumerate(labels) if own == {"heading"}]
    chances = np.zeros(len(blocks), np.float32)
    chances[headings[:1]] = 0.3
    headline = find_headline(document.declarations, blocks, chances)
    if headline in headings[:1]:
        labels[headline] = {"title"}
    lesson = Lesson.of(document.views, labels, row["spec"]["package"])
    weights = (document.views.lexical.sizes + 6) ** _SIZE_POWER * lesson.allowed.any(axis=1)
    weights *= np.array([_EITHER_WEIGHT if zone == "either" else 1 for zone in zones])
    lesson.body_weights = (weights / (weights.sum() + 20)).astype(np.float32)
    return lesson


def _with_zones(html, spec):
    tree = LexborHTMLParser(html)
    for zone in "content", "either", "chrome":
        for node in tree.css(spec[zone]) if zone in spec else ():
            node.attrs["data-zone"] = zone
    return tree.html


def _zone_of(block):
    zones = {box.attributes.get("data-zone") for box in block.box.lineage()}
    return next((zone for zone in ("chrome", "either", "content") if zone in zones), "chrome")


def _labels(block, zone, guess):
    if zone == "chrome":
        return guess
    if zone == "either":
        return LINKS if block.link_characters > 0.6 * len(block.text) else set()
    if not block.has_text:
        return {"image"}
    if any(box.tag == "figcaption" for box in block.box.lineage()):
        return {"caption"}
    return {"heading" if block.box.tag in HEADINGS else "main"}
