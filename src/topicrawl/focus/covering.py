"""Which of a taxonomy's leaves belong to a topic."""

import re

import numpy as np

from topicrawl.focus.taxonomy import Taxonomy
from topicrawl.text.common_words import telling_words
from topicrawl.text.embeddings import Vector
from topicrawl.text.glossary import in_english, language_of_words
from topicrawl.text.words import stem, words

_ALTERNATIVES = re.compile(r"[,;:/&、，；：،]|\b(?:and|or)\b", re.IGNORECASE)
# Set on the tuning topics. A leaf is half covered at this cosine, or at this share of the best one if that is more.
_COVERED, _OF_BEST, _STEEPNESS = 0.62, 0.8, 12.0
_BRANCH_OF_BEST = 1.03
_MIN_COVER = 0.05


def cover_of(taxonomy: Taxonomy, text: str, vectors: Vector) -> Vector:
    """For each leaf, from 0 to 1. `vectors` are the rows that stand for the topic.

    "Health" is close to no one disease, so a topic has all of a branch that it names, or is closer to than to any leaf.
    """
    likeness = (taxonomy.leaf_vectors @ vectors.T).max(axis=1)
    cover = 1 / (1 + np.exp(-_STEEPNESS * (likeness - max(_COVERED, _OF_BEST * likeness.max()))))
    named = [] if re.search("[:：]", text) else [_stems(phrase) for phrase in _ALTERNATIVES.split(text)]
    for node in taxonomy.nodes:
        closeness = float((vectors @ taxonomy.vectors[node.path]).max())
        if closeness > max(_COVERED, _BRANCH_OF_BEST * likeness.max()) or _stems(node.name) in named:
            cover = np.maximum(cover, taxonomy.under(node))
    return np.asarray(np.where(cover < _MIN_COVER, 0, cover), np.float32)


def _stems(text: str) -> set[str]:
    """Of the English words that say the same."""
    language = language_of_words(words(text))
    meanings = [in_english({word: 1.0}, language) or {word: 1.0} for word in telling_words(text)]
    return {stem(max(shares, key=shares.__getitem__)) for shares in meanings}
