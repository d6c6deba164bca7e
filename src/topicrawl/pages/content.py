"""Finds a page's content: the regions of its tree that a model's beliefs speak for."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from topicrawl.pages.classifier.arrays import Floats
from topicrawl.pages.classifier.model import Beliefs
from topicrawl.pages.document import Document
from topicrawl.pages.labels import LABELS
from topicrawl.pages.layout import HEADINGS, Block, Layout
from topicrawl.pages.notes import kind_of_note
from topicrawl.pages.regions import Costs, Flags, best_regions
from topicrawl.pages.selectors import CONTENT, DROP, choices_of

# These belong to the content where they stand in it, but are no part of its text.
_BESIDE_TEXT = [LABELS.index(label) for label in ("caption", "image", "title")]
_SURE = 0.5
_MIN_COPY = 200  # Characters. A manual may well repeat a shorter remark.
_MIN_COPIED_SHARE = 0.1
_MAX_SCRAPS = 0.2  # Their share of the page, and their mean chance.
_WHOLES = frozenset(["ul", "ol", "dl", "figure", "blockquote", "details", "li", "dd"])
# Chosen by cross-validation, on the public sets and the training manuals together.
_JOINING, _LEAVING, _IN_A_WHOLE, _IN_A_TABLE = 0.5, 2.0, 3.0, 1000.0
_INCLUSION = 0.9  # Under 1, since a lost piece harms a corpus more than a stray one.
_SIZE_POWER, _USUAL_SIZE, _MIN_SIZE = 0.5, 100, 20


@dataclass(frozen=True, slots=True)
class Choice:
    is_content: Flags
    is_body: Flags
    """The content without its images and captions."""
    odds: Floats
    """The log odds of each block, by itself, against those at which it would be kept."""


def find_content(document: Document, beliefs: Beliefs, headline: int | None) -> Choice:
    blocks, sizes, costs = document.layout.blocks, document.views.lexical.sizes, _costs(document)
    odds = _evidence(_without_copies(beliefs.body, sizes, blocks), beliefs, sizes)
    if headline is not None:
        odds[headline] = 0
    is_content = _regions(document, odds, costs)
    if not is_content[sizes > 0].any():
        is_content = _likeliest_blocks(odds, beliefs.body, sizes)
    _settle_edges(is_content, blocks, headline)
    _drop_links_outside_main(is_content, document.layout, sizes)
    if headline is not None:
        is_content[headline], odds[headline] = True, np.inf
    is_caption = (beliefs.labels[:, LABELS.index("caption")] > _SURE) & (beliefs.body < _SURE)
    if document.has_selectors:
        _obey_selectors(document, is_content, odds)
    return Choice(is_content, is_content & (sizes > 0) & ~is_caption, odds)


def _regions(document: Document, odds: Floats, costs: Costs) -> Flags:
    weights = ((document.views.lexical.sizes + _MIN_SIZE) / _USUAL_SIZE) ** _SIZE_POWER
    return best_regions(document.views.stylistic.structure, np.asarray(odds * weights), costs)


def _likeliest_blocks(odds: Floats, chances: Floats, sizes: Floats) -> Flags:
    """For a page where no region is worth its cost. Scraps of its menus that the model disbelieves are no content."""
    likeliest = (odds > 0) & (sizes > 0)
    kept = sizes @ likeliest
    are_scraps = kept < _MAX_SCRAPS * sizes.sum() and (sizes * chances) @ likeliest < _MAX_SCRAPS * kept
    return np.zeros_like(likeliest) if are_scraps else likeliest


def _evidence(chances: Floats, beliefs: Beliefs, sizes: Floats) -> Floats:
    """An image or a caption speaks neither for its region nor against it."""
    threshold = _threshold(chances, sizes)
    beside = chances + (1 - chances) * beliefs.labels[:, _BESIDE_TEXT].sum(axis=1)
    counted = np.where((chances >= threshold) & (sizes > 0), chances, np.minimum(threshold, beside))
    return np.asarray(_log_odds(counted) - _log_odds(np.full(1, threshold, np.float32)) + 0.01)


def _threshold(chances: Floats, sizes: Floats) -> float:
    """The chance from which a block adds to the expected F1, which is half of that F1 (Lipton and others, 2014)."""
    order = np.argsort(-chances)
    right = (chances * sizes)[order].cumsum()
    return _INCLUSION * float((right / (sizes[order].cumsum() + right[-1] + 1)).max())


def _log_odds(chances: Floats) -> Floats:
    bounded = np.clip(chances, 1e-3, 1 - 1e-3)
    return np.asarray(np.log(bounded / (1 - bounded)))


def _costs(document: Document) -> Costs:
    """Lists, figures and notes hold together more than other groups do, and tables are never cut."""
    layout, structure = document.layout, document.views.stylistic.structure
    wholes = {
        (box.first, box.end)
        for box in layout.boxes
        if box.end - box.first > 1 and (box.tag in _WHOLES or kind_of_note(box, layout.blocks))
    }
    runs = zip(structure.firsts.tolist(), structure.ends.tolist(), strict=True)
    bonds = _IN_A_WHOLE * np.array([run in wholes for run in runs], np.float32)
    table_ends = np.zeros(len(layout.blocks), np.intp)
    for table in document.tables:
        table_ends[table.first : table.end] = table.end
    bonds[structure.ends <= table_ends[structure.firsts]] = _IN_A_TABLE
    return Costs(_JOINING + bonds, _LEAVING + bonds)


def _without_copies(chances: Floats, sizes: Floats, blocks: Sequence[Block]) -> Floats:
    """Pages carry the same text for wide screens and for narrow ones. A long manual may rightly repeat a paragraph."""
    copies, seen = [], set()
    for number in ((sizes > _MIN_COPY) & (chances > _SURE)).nonzero()[0].tolist():
        block = blocks[number]
        if block.text in seen and block.box.tag in ("p", "div"):
            copies.append(number)
        seen.add(block.text)
    if copies and sizes[copies].sum() >= _MIN_COPIED_SHARE * (sizes @ chances):
        chances = chances.copy()
        chances[copies] = 0
    return chances


def _settle_edges(is_content: Flags, blocks: Sequence[Block], headline: int | None) -> None:
    """A heading or a term goes with what it opens. A button is a control, unless it is the heading of an accordion."""
    first = int(is_content.argmax())
    start = first - 2 if headline is None or headline > first else headline
    for number in reversed(((is_content[1:] > is_content[:-1]).nonzero()[0]).tolist()):
        while number > max(start, -1) and _opens_what_follows(blocks[number]):
            is_content[number] = True
            number -= 1
    for number in is_content.nonzero()[0].tolist():
        box = blocks[number].box
        if box.tag == "button" and box.parent and box.parent.tag not in HEADINGS:
            is_content[number] = blocks[number].text.endswith("?") or "aria-controls" in box.attributes


def _drop_links_outside_main(is_content: Flags, layout: Layout, sizes: Floats) -> None:
    """A menu of one or two links is too small to look like one, but the page has said that it is no content."""
    main = next((box for box in layout.boxes if box.tag == "main"), None)
    if main is None or 2 * (sizes * is_content)[main.first : main.end].sum() < sizes @ is_content:
        return
    for number in is_content.nonzero()[0].tolist():
        block = layout.blocks[number]
        if not main.first <= number < main.end and 2 * block.link_characters > len(block.text):
            is_content[number] = False


def _opens_what_follows(block: Block) -> bool:
    """A heading that is a link is a teaser."""
    return (block.box.tag in HEADINGS or block.box.tag == "dt") and 2 * block.link_characters < len(block.text)


def _obey_selectors(document: Document, is_content: Flags, odds: Floats) -> None:
    choices = choices_of(document.layout)
    is_chosen = np.array([choice == CONTENT for choice in choices])
    is_stated = np.array([choice == DROP for choice in choices]) | is_chosen.any()
    is_content[is_stated] = is_chosen[is_stated]
    odds[is_stated] = np.where(is_chosen[is_stated], np.inf, -np.inf)
