"""Tells the pages that stand in the place of another with status 200: walls, and "not found".

A small network decides from what a short page means, so no language has a list of phrases. `training/stand_ins.py`
makes its weights.
"""

import math
import re
from collections.abc import Mapping
from enum import StrEnum
from functools import cache, lru_cache
from itertools import pairwise
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

import numpy as np
from xxhash import xxh3_64_intdigest

from topicrawl.models.softmax import softmax
from topicrawl.pages.labels import BODY_LABELS
from topicrawl.pages.layout import Block
from topicrawl.text.embeddings import Vector, embed, unit, zeros
from topicrawl.text.glossary import in_english, language_of_words
from topicrawl.text.words import paired_words, stem, words

if TYPE_CHECKING:  # A search needs only the kinds, and should not wait for the block model.
    from topicrawl.pages.page import Page

WEIGHTS = Path(__file__).with_name("stand_ins.npz")
MAX_WORDS = 250
"""A longer page is taken to be about such things."""
_HASHED = 2**13
_MIN_SHARE = 0.15  # Of a foreign word, for one of its glosses to count.
_FEW_WORDS = 8  # With no more in its body, the block model may have taken a page's message for furniture.
_OPENING_WORDS = 15
# Chances. Of the training's left-out stand-ins, about one in twenty is below the first. Of its left-out real pages
# that were written to be mistaken for them, one in fifty is sure.
DOUBTFUL, LIKELY, SURE, _NEARLY_ONE = 0.05, 0.5, 0.9, 0.9999
_MIN_SHARE_OF_WORDS = 0.75
_REFERENCE = 5  # Characters of a number that may be new with each request.
_ADDRESS = re.compile(r"/[!-~]*")
_MARKUP = [
    re.compile(pattern, re.IGNORECASE)
    for pattern in (
        r"<(?:div|iframe|script|img|form|input)\b[^<>]{0,300}(?:captcha|turnstile|challenge)",
        r"<form\b",
        r"<button\b|type=.?submit",
        r"<script\b",
        r"<(?:pre|code)\b",
        r"<(?:table|dl)\b",
        r"<h[23]\b",
        r"<article\b",
    )
]
_DIRECTORY = re.compile("(?:Index of|Directory listing for) /")  # As servers title the list of a folder's files.


class Kind(StrEnum):
    CHALLENGE = "a bot check or a block"
    LOGIN = "a login or a paywall"
    CONSENT = "a notice about cookies or consent"
    NOT_FOUND = "not found"


class StandIn(NamedTuple):
    kind: Kind
    chance: float
    """By the page alone. It is 1 once a crawl has taken it for one."""
    message: int
    """A hash of what it says, apart from its reference numbers and its own URL."""


def stand_in_of(page: "Page", html: str, word_count: int) -> StandIn | None:
    if word_count > MAX_WORDS or page.unreadable or not (blocks := message_of(page, word_count)):
        return None
    if _DIRECTORY.match(page.declarations.title):
        return None
    chances = chances_of(features_of(page, html, blocks), _weights())
    if (chance := 1 - float(chances[0])) < DOUBTFUL:
        return None
    body = without_addresses(" ".join(block.text for block in blocks).replace(page.title, " "))
    found = paired_words(body)
    said = list(filter(str.isalpha, found))
    # A stand-in is a message. Tables and figures are data, of which the network has seen little.
    is_data = "\t" in page.text or len(said) < _MIN_SHARE_OF_WORDS * len(found)
    if is_data and chance < SURE:
        return None
    kind = list(Kind)[int(chances[1:].argmax())]
    # A paywall may bear each article's title. The entries of a list of errors may differ in nothing but
    # theirs, or in a figure.
    if kind == Kind.NOT_FOUND or chance < LIKELY or not said:
        said = paired_words(without_addresses(page.title)) + [
            word for word in found if len(word) < _REFERENCE or word.isalpha()
        ]
    return StandIn(kind, min(chance, _NEARLY_ONE), xxh3_64_intdigest(" ".join(said).encode()))


def without_addresses(text: str) -> str:
    """A stand-in may repeat the URL that was asked for."""
    return _ADDRESS.sub(" ", text)


def message_of(page: "Page", word_count: int) -> list[Block]:
    """The blocks that would hold it."""
    if word_count > _FEW_WORDS:
        return [block for block in page.blocks if block.label in (*BODY_LABELS, "title")]
    unlinked = [block for block in page.blocks if 2 * block.link_characters < len(block.text)]
    return unlinked if sum(len(block.text.split()) for block in unlinked) <= MAX_WORDS else []


def features_of(page: "Page", html: str, blocks: list[Block]) -> Vector:
    """What its parts mean, its words themselves, and its markup and size."""
    found = words(" ".join(block.text for block in blocks))
    heading = words(f"{page.title} {page.declarations.title}")
    language = page.language or language_of_words(found)
    english = in_english(dict.fromkeys([*heading, *found], 1.0), language)
    parts = heading, found[:_OPENING_WORDS], found[len(found) // 2 :], found
    meanings = [embed(dict.fromkeys(part, 1.0), language) for part in parts]
    # One telling word is lost in a mean, and shows in the extremes of each dimension.
    vectors = np.stack([zeros(), *(_meaning_of(word) for word, share in english.items() if share >= _MIN_SHARE)])
    facts = [page.declarations.asks_password, *(bool(pattern.search(html)) for pattern in _MARKUP)]
    sizes = [math.log1p(len(found)) / 3, math.log1p(sum(block.link_characters > 0 for block in blocks)) / 3]
    extremes = vectors.max(axis=0), vectors.min(axis=0)
    return np.concatenate([*meanings, *extremes, _hashed(found, english), facts, sizes], dtype=np.float32)


@lru_cache(maxsize=5000)
def _meaning_of(english_word: str) -> Vector:
    return embed({english_word: 1.0}, "en")


def _hashed(found: list[str], english: Mapping[str, float]) -> Vector:
    """Stems and pairs of words, with the small words that address a visitor, which the glossary leaves out."""
    terms = {stem(word): min(1.0, share) ** 0.5 for word, share in english.items()}
    terms |= dict.fromkeys(map(stem, found), 1.0) | dict.fromkeys(map(" ".join, pairwise(found)), 0.5)
    hashed = np.zeros(_HASHED, np.float32)
    for term, weight in terms.items():
        hashed[xxh3_64_intdigest(term.encode()) % _HASHED] += weight
    return 2 * unit(hashed)


def chances_of(features: Vector, weights: Mapping[str, Vector]) -> Vector:
    """Of a real page, and of each `Kind`."""
    hidden = np.maximum(features @ weights["hidden"] + weights["hidden_bias"], 0)
    return np.asarray(softmax(hidden @ weights["output"] + weights["output_bias"]))


@cache
def _weights() -> dict[str, Vector]:
    with np.load(WEIGHTS) as arrays:
        return {name: array.astype(np.float32) for name, array in arrays.items()}
