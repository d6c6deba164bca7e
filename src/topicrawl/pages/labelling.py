"""From a model's beliefs to one label for each block."""

import re
from typing import NamedTuple

import numpy as np

from topicrawl.pages.classifier.arrays import Floats
from topicrawl.pages.classifier.model import Beliefs, BlockModel
from topicrawl.pages.classifier.network import OUTPUTS
from topicrawl.pages.content import find_content
from topicrawl.pages.document import Document
from topicrawl.pages.labels import BODY_LABELS, LABELS
from topicrawl.pages.layout import HEADINGS, Box, Layout
from topicrawl.pages.metadata.titles import find_headline
from topicrawl.text.scanning import Indices

# Blocks and boxes outside the body that say what they are. The training data has too few of these.
_STATED = re.compile(
    r"(?P<ad>(?:advertisement|sponsored(?: links?| content| by .*)?|anzeige|werbung"
    r"|publicit[éà]|publicidad|विज्ञापन)(?::|$))"
    r"|(?P<source>(?:source|quelle|fuente|स्रोत) ?:|\(?(?:reuters|afp|dpa|pti|ani|ians)\)?$)",
    re.IGNORECASE,
)
_AD_NAMES = frozenset("ad ads advert advertisement advertising ad-slot ad-container ad-wrapper ad-unit".split())
_MAX_AD_BLOCKS = 10
_LINKS = np.array([LABELS.index(label) for label in ("navigation", "related", "supporting_links")])


class Labelling(NamedTuple):
    beliefs: Beliefs
    odds: Floats
    """For each block, the log odds of its being content."""


_NO_LABELLING = Labelling(Beliefs.of(np.zeros((0, OUTPUTS), np.float32)), np.zeros(0, np.float32))


def label_blocks(document: Document, model: BlockModel) -> Labelling:
    return apply_beliefs(document, model.believe(document.views)) if document.layout.blocks else _NO_LABELLING


def apply_beliefs(document: Document, beliefs: Beliefs) -> Labelling:
    blocks = document.layout.blocks
    # A page has one headline. Some gold counts it as body, so it is sought whatever the model says of that.
    headline = find_headline(document.declarations, blocks, beliefs.labels[:, LABELS.index("title")])
    choice = find_content(document, beliefs, headline)
    inside = beliefs.labels[:, : len(BODY_LABELS)].argmax(axis=1)
    outside = _outside_labels(beliefs)
    for box in _advertisements(document.layout):
        outside[box.first : box.end] = LABELS.index("ad")
    places = np.where(choice.is_body, inside, outside).tolist()
    for block, place, is_kept in zip(blocks, places, choice.is_content.tolist(), strict=True):
        stated = _STATED.match(block.text) if place >= len(BODY_LABELS) and len(block.text) < 100 else None
        label = (stated and stated.lastgroup) or LABELS[place]
        block.label, block.is_content = "other" if label == "title" else label, is_kept
    if headline is not None:
        blocks[headline].label = "title"
    return Labelling(beliefs, choice.odds)


def label_plain(document: Document) -> Labelling:
    """A PDF or a text file is all body, and needs no model."""
    for block in document.layout.blocks:
        block.label = "title" if block.box.tag == "h1" else "heading" if block.box.tag in HEADINGS else "main"
        block.is_content = True
    return _NO_LABELLING


def _advertisements(layout: Layout) -> list[Box]:
    return [
        box
        for box in layout.boxes
        if (names := box.attributes.get("class"))
        and "ad" in names
        and box.end - box.first <= _MAX_AD_BLOCKS
        and not _AD_NAMES.isdisjoint(names.split())
    ]


def _outside_labels(beliefs: Beliefs) -> Indices:
    """For each block, the place in `LABELS` of its label if it is not body."""
    split, links = len(BODY_LABELS), beliefs.labels[:, _LINKS]
    others = beliefs.labels[:, split:]
    # The kinds of link list share one chance between them, which must not let a less likely label win.
    is_links = links.sum(axis=1) > others.max(axis=1)
    return np.asarray(np.where(is_links, _LINKS[links.argmax(axis=1)], split + others.argmax(axis=1)))
