"""From a model's beliefs to one label for each block."""

import re
from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from topicrawl.pages.classifier.arrays import Floats
from topicrawl.pages.classifier.lexical import LexicalView
from topicrawl.pages.classifier.model import Beliefs, BlockModel
from topicrawl.pages.classifier.network import OUTPUTS
from topicrawl.pages.document import Document
from topicrawl.pages.labels import BODY_LABELS, LABELS
from topicrawl.pages.layout import HEADINGS, Block
from topicrawl.pages.metadata.titles import find_headline
from topicrawl.pages.scraps import headers, inner_sections, plain_siblings
from topicrawl.text.scanning import Indices

# Blocks outside the body that say what they are. The training data has too few of these.
_STATED = re.compile(
    r"(?P<ad>(?:advertisement|sponsored(?: links?| content| by .*)?|anzeige|werbung"
    r"|publicit[éà]|publicidad|विज्ञापन)(?::|$))"
    r"|(?P<source>(?:source|quelle|fuente|स्रोत) ?:|\(?(?:reuters|afp|dpa|pti|ani|ians)\)?$)",
    re.IGNORECASE,
)
_BYLINE = [LABELS.index(label) for label in ("title", "author", "date")]
_SURE = 0.5
_MIN_COPY = 200  # Characters. A manual may well repeat a shorter remark.
_LINKS = np.array([LABELS.index(label) for label in ("navigation", "related", "supporting_links")])


def label_blocks(document: Document, model: BlockModel) -> Beliefs:
    blocks = document.layout.blocks
    if not blocks:
        return Beliefs.of(np.zeros((0, OUTPUTS), np.float32))
    beliefs = model.believe(document.views)
    for block, place in zip(blocks, choose_labels(beliefs, document.views.lexical, blocks).tolist(), strict=True):
        stated = _STATED.match(block.text) if place >= len(BODY_LABELS) and len(block.text) < 100 else None
        block.label = (stated and stated.lastgroup) or LABELS[place]
    # A page has one headline. Some gold counts it as body, so it is sought whatever the model says of that.
    headline = find_headline(document.declarations, blocks, beliefs.labels[:, LABELS.index("title")])
    for number, block in enumerate(blocks):
        if block.label == "title" or number == headline:
            block.label = "title" if number == headline else "other"
    return beliefs


def label_plain(document: Document) -> Beliefs:
    """A PDF or a text file is all body, and needs no model."""
    for block in document.layout.blocks:
        block.label = "title" if block.box.tag == "h1" else "heading" if block.box.tag in HEADINGS else "main"
    return Beliefs.of(np.zeros((0, OUTPUTS), np.float32))


def choose_labels(beliefs: Beliefs, lexical: LexicalView, blocks: Sequence[Block]) -> Indices:
    """Places in `LABELS`."""
    split, links = len(BODY_LABELS), beliefs.labels[:, _LINKS]
    inside, others = beliefs.labels[:, :split].argmax(axis=1), beliefs.labels[:, split:]
    # The kinds of link list share one chance between them, which must not let a less likely label win.
    outside = np.where(
        links.sum(axis=1) > others.max(axis=1), _LINKS[links.argmax(axis=1)], split + others.argmax(axis=1)
    )
    is_body = _body(_without_copies(beliefs.body, lexical, blocks), lexical.sizes)
    bylines = beliefs.labels[:, _BYLINE].sum(axis=1)
    for rule in plain_siblings, inner_sections, headers:
        is_body[rule(is_body, lexical, blocks, bylines < _SURE)] = True
    return np.asarray(np.where(is_body, inside, outside))


def _without_copies(chances: Floats, lexical: LexicalView, blocks: Sequence[Block]) -> Floats:
    """Pages carry the same paragraph for wide screens and for narrow ones. Code and definitions may rightly repeat."""
    chances, seen = chances.copy(), set()
    for number in ((lexical.sizes > _MIN_COPY) & (chances > _SURE)).nonzero()[0].tolist():
        block = blocks[number]
        if block.text in seen and block.box.tag in ("p", "div"):
            chances[number] = 0
        seen.add(block.text)
    return chances


def _body(chances: Floats, sizes: Floats) -> NDArray[np.bool_]:
    """The likeliest blocks, as many as give the best expected F1. The less sure a page is, the lower that reaches."""
    order = np.argsort(-chances)
    right = (chances * sizes)[order].cumsum()
    best = (right / (sizes[order].cumsum() + right[-1] + 1)).argmax()
    return np.asarray((chances >= min(_SURE, chances[order[best]])) & (sizes > 0))
