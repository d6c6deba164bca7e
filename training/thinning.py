"""Makes a second lesson of a page by leaving parts of it out.

The public sets have few short articles, and a model that learns from them alone takes a page's longest text for its
body, be that a disclaimer or a comment.
"""

from dataclasses import replace

import numpy as np

from topicrawl.pages.classifier.views import views_of
from topicrawl.pages.layout import Layout
from topicrawl.pages.training.lessons import Lesson

# Chosen by cross-validation.
_LEAST_SHARE_KEPT, _BOX_DROPOUT, _MAX_BOX_SHARE = 0.05, 0.08, 0.5


def thinned(document, lesson, chance):
    """With only the start and the end of its body, and without some of the boxes around that."""
    is_body = lesson.body > 0.5
    body, stays = is_body.nonzero()[0], np.ones(len(is_body), bool)
    kept = max(3, round(len(body) * _LEAST_SHARE_KEPT ** chance.random()))
    if len(body) > kept:
        first = chance.integers(1 + kept // 2, kept + 1)
        stays[body[first] : body[first + len(body) - kept - 1] + 1] = False
    for box in document.layout.boxes:
        is_small = 1 < box.end - box.first < _MAX_BOX_SHARE * len(stays)
        if is_small and chance.random() < _BOX_DROPOUT and not is_body[box.first : box.end].any():
            stays[box.first : box.end] = False
    if not stays.any():
        return None
    views = views_of(_only(document.layout, stays), document.declarations)
    return Lesson(
        views,
        lesson.body[stays],
        _rescaled(lesson.body_weights, stays),
        lesson.allowed[stays],
        lesson.label_weights[stays],
        lesson.site,
    )


def _rescaled(weights, stays):
    return weights[stays] * np.float32(min(4, (weights.sum() / (weights[stays].sum() + 1e-6)) ** 0.7))


def _only(layout, stays):
    before, boxes = [0, *stays.cumsum().tolist()], {}
    for box in layout.boxes:
        if before[box.first] < before[box.end]:
            place = {"first": before[box.first], "end": before[box.end]}
            boxes[box] = replace(box, parent=boxes.get(box.parent), index=len(boxes), **place)
    numbers = set(stays.nonzero()[0].tolist())
    return Layout(
        list(boxes.values()),
        [replace(block, box=boxes[block.box]) for number, block in enumerate(layout.blocks) if number in numbers],
        [replace(anchor, block=before[anchor.block]) for anchor in layout.anchors if anchor.block in numbers],
        [(before[number], element) for number, element in layout.objects if number in numbers],
    )
