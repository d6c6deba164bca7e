"""Adapts a model to a crawl from a few corrected pages, if that can be shown to do no harm."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass

from topicrawl.errors import InputError
from topicrawl.pages.classifier.model import BlockModel
from topicrawl.pages.classifier.views import Views
from topicrawl.pages.document import Document
from topicrawl.pages.labelling import label_blocks
from topicrawl.pages.labels import BODY_LABELS
from topicrawl.pages.layout import Block
from topicrawl.pages.training.cotraining import cotrain
from topicrawl.pages.training.lessons import Lesson
from topicrawl.pages.training.scores import BlockScore, score
from topicrawl.pages.training.training import Schedule, train

_MAX_FOLDS = 3
# Short and gentle, so that what the model knew stays. Any name or stem of the corrected pages may be learnt.
_FIRST = Schedule(pages=160, rate=0.002, least_sites=0)
_EACH_ROUND = Schedule(pages=80, rate=0.0005, least_sites=1000)


@dataclass(frozen=True, slots=True)
class CorrectedPage:
    document: Document
    labels: list[str | None]
    """For each block; None where the user did not say."""


@dataclass(frozen=True, slots=True)
class TextChange:
    """What an adapted model does to the text of a page that was not corrected, in characters."""

    url: str
    before: int
    gained: int
    lost: int


@dataclass(frozen=True, slots=True)
class Adaptation:
    before: BlockScore
    after: BlockScore
    """By cross-validation: each page is scored by a model that was adapted without it."""
    model: BlockModel | None
    """None if adapting scored worse."""
    changes: tuple[TextChange, ...] = ()
    """For up to 300 of the crawl's other pages, chosen at random. Those that lose the greatest share come first."""


def evaluate(model: BlockModel, pages: Sequence[CorrectedPage]) -> BlockScore:
    return score(_cases(model, pages))


def adapt(
    model: BlockModel,
    pages: Sequence[CorrectedPage],
    draw_pool: Callable[[], Sequence[Views]],
    others: Callable[[], Iterable[tuple[str, Document]]],
) -> Adaptation:
    if len(pages) < 2:
        raise InputError("Adapting needs at least 2 corrected pages, so that each can test what the others teach.")

    def adapted(examples: Sequence[CorrectedPage]) -> BlockModel:
        lessons = [Lesson.of(page.document.views, [[own] if own else [] for own in page.labels]) for page in examples]
        return cotrain(train(lessons, _FIRST, model), lessons, draw_pool, _EACH_ROUND)

    folds, cases = min(_MAX_FOLDS, len(pages)), []
    for fold in range(folds):
        taught = [page for number, page in enumerate(pages) if number % folds != fold]
        cases += list(_cases(adapted(taught), pages[fold::folds]))
    before, after = evaluate(model, pages), score(cases)
    if after.overall < before.overall:
        return Adaptation(before, after, None)
    final = adapted(pages)
    if evaluate(final, pages).overall < before.overall:
        return Adaptation(before, after, None)
    changes = [_change(url, document, model, final) for url, document in others()]
    changes.sort(key=lambda change: (-change.lost / max(1, change.before), -change.gained))
    return Adaptation(before, after, final, tuple(changes))


def _change(url: str, document: Document, model: BlockModel, adapted: BlockModel) -> TextChange:
    old, new = _body(document, model), _body(document, adapted)
    return TextChange(url, *(sum(len(block.text) for block in blocks) for blocks in (old, new - old, old - new)))


def _body(document: Document, model: BlockModel) -> set[Block]:
    label_blocks(document, model)
    return {block for block in document.layout.blocks if block.label in BODY_LABELS}


def _cases(model: BlockModel, pages: Sequence[CorrectedPage]) -> Iterator[tuple[str, str, int]]:
    for page in pages:
        label_blocks(page.document, model)
        for truth, block in zip(page.labels, page.document.layout.blocks, strict=True):
            if truth:
                yield truth, block.label, len(block.text)
