"""Gives the built-in taxonomy's Hindi words the vectors of their nodes, so that Hindi and English meet in one space."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from functools import cache, lru_cache

from topicrawl.focus.outline import Node, built_in_outline
from topicrawl.text.embeddings import Vector, embed, embed_all, is_known, unit, whole_words, zeros
from topicrawl.text.romanisation import loose_key
from topicrawl.text.words import is_telling, script, stem, words

MIN_SOUND = 4
"""Letters of a loose key. Shorter ones meet by chance."""
_MIN_STEM = 3  # The Hindi stemmer cuts deep: सेना becomes से.


def meaning_of(weights: Mapping[str, float], *, may_be_romanised: bool = False) -> tuple[Vector, float]:
    """The unit vector of weighted words, or zeros; and the weight of the words that the lexicon explained."""
    found = {
        word: vector
        for word in weights
        if (may_be_romanised or not word.isascii()) and (vector := translation_of(word)) is not None
    }
    if not found:
        return embed(weights), 0.0
    rest = {word: weight for word, weight in weights.items() if word not in found and is_known(word)}
    translated = unit(sum((weights[word] * vector for word, vector in found.items()), zeros()))
    weight = sum(map(weights.__getitem__, found))
    return unit(weight * translated + sum(rest.values()) * embed(rest)), weight


def meanings_of(bags: Sequence[Mapping[str, float]], *, may_be_romanised: bool) -> Vector:
    """The vector of `meaning_of` for each, in rows."""
    vectors = embed_all(bags)
    for place, bag in enumerate(bags):
        if (may_be_romanised or not "".join(bag).isascii()) and any(translation_of(own) is not None for own in bag):
            vectors[place] = meaning_of(bag, may_be_romanised=may_be_romanised)[0]
    return vectors


def is_understood(word: str) -> bool:
    return is_known(word) or translation_of(word) is not None


@lru_cache(maxsize=100_000)
def translation_of(word: str) -> Vector | None:
    if word.isascii():
        return None if word in whole_words() else _entries().get(loose_key(word))
    if script(word) != "DEVANAGARI":
        return None
    return _entries().get(word, _entries().get(f"{stem(word)}-"))


@cache
def _entries() -> dict[str, Vector]:
    """By word, by stem with a hyphen, and by loose key."""
    homes: dict[str, list[Node]] = defaultdict(list)
    vectors = {}
    for node in built_in_outline():
        english, _, hindi = node.text.partition("|")
        vectors[node.path] = embed(dict.fromkeys(filter(is_telling, words(english)), 1.0))
        for word in words(hindi):
            keys = [word, *[f"{stem(word)}-"] * (len(stem(word)) >= _MIN_STEM)]
            for key in keys + [loose_key(word)] * (len(loose_key(word)) >= MIN_SOUND):
                homes[key].append(node)

    def meaning(nodes: list[Node]) -> Vector:
        deepest = {n.path for n in nodes if not any(n.holds(other.path) and other is not n for other in nodes)}
        return unit(sum((vectors[path] for path in sorted(deepest)), zeros()))

    return {key: meaning(nodes) for key, nodes in homes.items()}
