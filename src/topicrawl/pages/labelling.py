"""From a model's beliefs to one label for each block."""

import numpy as np
from numpy.typing import NDArray

from topicrawl.pages.classifier.arrays import Floats
from topicrawl.pages.classifier.model import Beliefs, BlockModel
from topicrawl.pages.classifier.network import OUTPUTS
from topicrawl.pages.document import Document
from topicrawl.pages.labels import BODY_LABELS, LABELS
from topicrawl.pages.metadata.titles import find_headline
from topicrawl.text.scanning import Indices

_SURE = 0.5


def label_blocks(document: Document, model: BlockModel) -> Beliefs:
    blocks = document.layout.blocks
    if not blocks:
        return Beliefs.of(np.zeros((0, OUTPUTS), np.float32))
    beliefs = model.believe(document.views)
    for block, place in zip(blocks, choose_labels(beliefs, document.views.lexical.sizes).tolist(), strict=True):
        block.label = LABELS[place]
    # A page has one headline. Some gold counts it as body, so it is sought whatever the model says of that.
    headline = find_headline(document.declarations, blocks, beliefs.labels[:, LABELS.index("title")])
    for number, block in enumerate(blocks):
        if block.label == "title" or number == headline:
            block.label = "title" if number == headline else "other"
    return beliefs


def choose_labels(beliefs: Beliefs, sizes: Floats) -> Indices:
    """Places in `LABELS`."""
    split = len(BODY_LABELS)
    inside, outside = beliefs.labels[:, :split].argmax(axis=1), split + beliefs.labels[:, split:].argmax(axis=1)
    return np.where(_body(beliefs.body, sizes), inside, outside)


def _body(chances: Floats, sizes: Floats) -> NDArray[np.bool_]:
    """The likeliest blocks, as many as give the best expected F1. The less sure a page is, the lower that reaches."""
    order = np.argsort(-chances)
    right = (chances * sizes)[order].cumsum()
    best = (right / (sizes[order].cumsum() + right[-1] + 1)).argmax()
    return np.asarray((chances >= min(_SURE, chances[order[best]])) & (sizes > 0))
