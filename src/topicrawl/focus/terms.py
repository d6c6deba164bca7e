"""The words of a description, and what it leaves out."""

import re
from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np

from topicrawl.focus.features import MIN_GLOSS, stemmed
from topicrawl.text.common_words import telling_words
from topicrawl.text.embeddings import Vector, embed, nearest_words, summed, unit
from topicrawl.text.glossary import in_english, is_english_word, language_of_words
from topicrawl.text.words import stem, words

_MAX_TERMS = 16
_WEIGHT_OF_UNKNOWN = 15.0  # A word that the glossary lacks is a rare one, and this is about the weight of those.
_MIN_PART, _MAX_ROOT = 4, 8  # In letters.
_RELATED_WORDS, _MIN_RELATED = 30, 0.35
_PLURAL_ACRONYM = re.compile(r"(?<=[A-Z]{2})s\b")
_EXCEPT = re.compile(
    r"""[\s,;(]+(?:but\s+(?:not|no)|(?<!try\s)except(?:\s+for)?(?!\s+(?:block|clause|statement))|excluding|other\s+than|pero\s+no|excepto|mais\s+pas|sauf
    |aber\s+(?:nicht|keine?)|außer|но\s+не|кроме|mas\s+não|exceto)\s+|\s*[,;(]\s*not\s+(?!only|just)""",
    re.IGNORECASE | re.VERBOSE,
)


@dataclass(frozen=True, slots=True)
class Term:
    word: str
    english: Mapping[str, float]
    """The stems of the English words that it means, where the best has 1."""
    related: Mapping[str, float]
    """The stems of other words of like meaning, with their cosines."""
    weight: float
    """How much it says in general text: the length of its vector."""

    def is_part(self, other: str) -> bool:
        """Whether that stem is a compound with this term in it, or a part of this one: "asyncio" and "async"."""
        roots = [stem(self.word)[:_MAX_ROOT], *(name for name, share in self.english.items() if share == 1)]
        is_longer = any(len(root) >= _MIN_PART and root in other for root in roots)
        return is_longer or (len(other) > _MIN_PART and other in self.word)

    def is_among(self, stems: frozenset[str], language: str | None = None) -> bool:
        return stem(self.word, language) in stems or not stems.isdisjoint(self.english)


def terms_of(description: str) -> list[Term]:
    """One for each stem."""
    language = language_of_words(words(description))
    distinct = {stem(word): word for word in _words_of(description, language)}
    return [term_of(word, language) for word in list(distinct.values())[:_MAX_TERMS]]


def term_of(word: str, language: str | None) -> Term:
    meant = stemmed(in_english({word: 1.0}, language), "en")
    best = max(meant.values(), default=0.0)
    english = {name: share / best for name, share in meant.items() if share >= MIN_GLOSS * best and best >= MIN_GLOSS}
    vector = summed({word: 1.0}, language)
    near = reversed(nearest_words(unit(vector), _RELATED_WORDS).items())
    related = {stem(other): cosine for other, cosine in near if cosine >= _MIN_RELATED and stem(other) not in english}
    weight = float(np.linalg.norm(vector))
    return Term(word, english, related, weight if english else max(weight, _WEIGHT_OF_UNKNOWN))


def meaning_of(description: str) -> Vector:
    """Its words are taken in the singular: to the embeddings, "firewalls" is more about walls than "firewall" is."""
    language = language_of_words(words(description))
    return embed(dict.fromkeys(_words_of(description, language), 1.0), language)


def split_exclusions(description: str) -> tuple[str, list[str]]:
    """What is wanted, and all that is not, of a topic such as "firewalls but not VPN"."""
    wanted, *unwanted = (part.strip(" )") for part in _EXCEPT.split(description))
    return (wanted, list(filter(words, unwanted))) if words(wanted) else (description, [])


def _words_of(description: str, language: str) -> list[str]:
    found = telling_words(_PLURAL_ACRONYM.sub("", description))
    return [_singular(word) if language == "en" else word for word in found]


def _singular(word: str) -> str:
    for ending, bare in ("ies", "y"), ("s", ""), ("es", ""):
        singular = word.removesuffix(ending) + bare
        is_plural = word.endswith(ending) and not word.endswith("ics") and stem(singular) == stem(word)
        if is_plural and is_english_word(singular):
            return singular
    return word
