"""The evidence for a page's title: its headline, without the name of its site."""

import re
from functools import lru_cache

from topicrawl.pages.blocks import tidy
from topicrawl.pages.classifier.arrays import Floats
from topicrawl.pages.classifier.model import Beliefs
from topicrawl.pages.declarations import Declarations
from topicrawl.pages.document import Document
from topicrawl.pages.labels import LABELS
from topicrawl.pages.layout import Block
from topicrawl.pages.metadata.voting import Ballot
from topicrawl.text.words import paired_words

_MAX_CHARACTERS = 500
_CANDIDATES = 6
_SEPARATOR = re.compile(r"\s+(?:[-–—|·•»«/]|::|--)\s+")
# Beside the model's belief. Set on the training folds, like the least score of a headline.
_AGREEMENT, _H1, _MIN_SCORE = 0.6, 0.15, 0.45


def find_headline(declared: Declarations, blocks: list[Block], chances: Floats) -> int | None:
    """The number of the block that is the headline, if the page shows one."""
    titles = _declared_titles(declared)
    likeliest = [number for number in (-chances).argsort()[:_CANDIDATES].tolist() if chances[number] > 0.01]
    first_h1s = [number for number, block in enumerate(blocks) if block.box.tag == "h1"][:_CANDIDATES]

    def score(number: int) -> float:
        block = blocks[number]
        if not block.has_text or len(block.text) > _MAX_CHARACTERS:
            return 0.0
        return float(chances[number]) + _AGREEMENT * _agreement(block.text, titles) + _H1 * (block.box.tag == "h1")

    best = max(sorted({*likeliest, *first_h1s}), key=score, default=None)
    return best if best is not None and score(best) >= _MIN_SCORE else None


def title_ballot(document: Document, beliefs: Beliefs) -> Ballot:
    declared, ballot = document.declarations, Ballot(least_chance=0)
    titles = _declared_titles(declared)
    for number, block in enumerate(document.layout.blocks):
        if block.label == "title":
            chance, agreement = beliefs.labels[number, LABELS.index("title")], _agreement(block.text, titles)
            ballot.vote(tidy(block.text), headline=1, believed=chance, agreement=agreement, h1=block.box.tag == "h1")
            # A headline may open with a kicker, in an element of its own.
            longest = max(map(tidy, block.parts), key=len)
            if tuple(paired_words(longest)) in [tuple(paired_words(title)) for title in titles.values()]:
                ballot.vote(longest, in_headline=longest != block.text)
    for kind, title in titles.items():
        ballot.vote(title, **{kind: 1})
    return ballot


def _declared_titles(declared: Declarations) -> dict[str, str]:
    titles = {"json_ld": declared.stated_texts("headline"), "card": declared.metas("twitter:title")}
    titles |= {"open_graph": declared.metas("og:title"), "tag": [declared.title]}
    site = [name.casefold() for name in declared.metas("og:site_name", "application-name")]
    return {kind: _without_site(own[0][:_MAX_CHARACTERS], site) for kind, own in titles.items() if own and own[0]}


def _agreement(text: str, titles: dict[str, str]) -> float:
    own, others = _word_set(text), map(_word_set, set(titles.values()))
    return max((len(own & other) / max(1, len(own | other)) for other in others), default=0.5)


@lru_cache(maxsize=100)
def _word_set(text: str) -> frozenset[str]:
    return frozenset(paired_words(text))


def _without_site(title: str, site_names: list[str]) -> str:
    marks = list(_SEPARATOR.finditer(title))
    if not marks:
        return title
    head, tail = title[: marks[0].start()], title[marks[-1].end() :]
    if head.casefold() in site_names:
        return title[marks[0].end() :]
    is_site = tail.casefold() in site_names or "|" in marks[-1][0] or len(tail) < min(30, 2 * marks[-1].start())
    return title[: marks[-1].start()] if is_site else title
