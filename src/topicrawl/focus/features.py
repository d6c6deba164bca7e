"""What a page or a link is about, in a form that does not depend on the topic."""

import math
import re
from collections import Counter
from collections.abc import Collection, Mapping
from dataclasses import dataclass
from functools import lru_cache
from itertools import repeat
from typing import Protocol

from topicrawl.text.common_words import is_telling, telling_words
from topicrawl.text.embeddings import Vector, embed, unit
from topicrawl.text.glossary import in_english, indic_originals, is_english_word, language_of_words
from topicrawl.text.romanisation import loose_key
from topicrawl.text.words import stem, words
from topicrawl.urls.parsing import readable

_MAX_WORDS = 400  # The rarer words of a long page hardly move its vector.
_TITLE_SHARE = 0.1
_MIN_GLOSS = 0.3  # Of one use of a word, or of its best gloss: a lesser gloss counts for meaning, but matches no word.
_OPENING_CHARACTERS = 600
_CAMEL_HUMP = re.compile(r"(?<=[a-z])(?=[A-Z][a-z])")
_CODE = re.compile(r"\d[a-z]|\d{3}")
_FILLER = frozenset(
    """html htm xhtml php asp aspx jsp cgi index default page id www wiki read click next previous prev continue
    reading link view details पढें आगे""".split()
)


class Text(Protocol):
    @property
    def title(self) -> str: ...
    @property
    def text(self) -> str: ...
    @property
    def language(self) -> str | None: ...
    @property
    def unreadable(self) -> str | None: ...


@dataclass(frozen=True, slots=True)
class Term:
    """A word of a description."""

    word: str
    english: Mapping[str, float]
    """The stems of the English words that it means, where the best has 1."""


@dataclass(frozen=True, slots=True)
class PageFeatures:
    vector: Vector
    """A unit vector, or zeros."""
    stems: Mapping[str, float]
    """How often the stem of each frequent telling word occurs."""
    english: Mapping[str, float]
    """The same for the English words that those mean."""
    title_stems: frozenset[str]
    """Of its title's words, and of what they mean in English."""
    length: int
    """In words."""
    language: str | None = None
    """What its words were stemmed as."""
    opening: str = ""
    """The title and the first words, for a multilingual model."""

    def count(self, term: Term) -> float:
        """Of the word itself, or of words that mean the same."""
        meant = math.fsum(share * self.english.get(name, 0) for name, share in term.english.items())
        return max(meant, self.stems.get(stem(term.word, self.language), 0))

    def is_titled(self, term: Term) -> bool:
        return stem(term.word, self.language) in self.title_stems or not self.title_stems.isdisjoint(term.english)

    def match(self, terms: Collection[Term]) -> float:
        """From 0 to 1. Repeats count less and less, and a long description need not be matched in full."""
        if not terms:
            return 0.0
        half = 1 + self.length / 400  # The count that gives a term half of its weight.
        counts = [self.count(term) + (2 * half if self.is_titled(term) else 0) for term in terms]
        return min(1.0, math.fsum(count / (count + half) for count in counts) / math.pow(len(terms), 0.6))


@dataclass(frozen=True, slots=True)
class NameFeatures:
    weights: Mapping[str, float]
    """Of its words."""
    english: Mapping[str, float]
    """Of the English words that they mean."""
    stems: frozenset[str]
    """Of both."""
    sounds: frozenset[str]
    """The loose keys of its words, under which a romanised word meets its original."""


def terms_of(description: str) -> list[Term]:
    """One for each stem."""
    language, terms = language_of_words(words(description)), {}
    for word in telling_words(description):
        meant = _stemmed(in_english({word: 1.0}, language), "en")
        best = max(meant.values(), default=0.0)
        shares = {name: share / best for name, share in meant.items() if share >= _MIN_GLOSS * best}
        terms[stem(word)] = Term(word, shares if best >= _MIN_GLOSS else {})
    return list(terms.values())


def described(description: str) -> Vector:
    return embed(dict.fromkeys(telling_words(description), 1.0), language_of_words(words(description)))


def page_features(title: str, text: str, language: str | None, text_words: list[str] | None = None) -> PageFeatures:
    """A caller that has the text's words may save cutting it again."""
    text_words = text_words or words(text)
    commonest = Counter(text_words).most_common()[: 2 * _MAX_WORDS]  # Sorting all is quicker than a heap.
    read_as = language or language_of_words([*words(title), *dict(commonest)])
    counts = dict([item for item in commonest if is_telling(item[0], read_as)][:_MAX_WORDS])
    title_words = {word: 1.0 for word in words(title) if is_telling(word, read_as)}
    body = embed({word: count**0.75 for word, count in counts.items()}, read_as)
    vector = unit(_TITLE_SHARE * embed(title_words, read_as) + (1 - _TITLE_SHARE) * body)
    stems, meant = _stemmed(counts, language), in_english(counts, read_as)
    english = stems if meant is counts else _stemmed(_matchable(meant), "en")
    title_stems = {*_stemmed(title_words, language), *_stemmed(_matchable(in_english(title_words, read_as)), "en")}
    opening = f"{title}\n{text[:_OPENING_CHARACTERS]}".strip()
    return PageFeatures(vector, stems, english, frozenset(title_stems), len(text_words), language, opening)


def features_of(url: str, page: Text, text_words: list[str] | None = None) -> PageFeatures:
    """A page whose text cannot be read, mostly one in a legacy Indic font, goes by its URL."""
    if not page.unreadable:
        return page_features(page.title, page.text, page.language, text_words)
    name = name_features("", url, may_be_romanised=True)
    stems = dict.fromkeys(name.stems, 1)
    return PageFeatures(embed(name.english, "en"), stems, stems, name.stems, len(name.weights))


@lru_cache(maxsize=20_000)
def name_features(anchor: str, url: str, *, may_be_romanised: bool) -> NameFeatures:
    """A link's name is its anchor text and the words of its URL, where the last segment counts most."""
    path, _, query = url.split("/", 3)[3].partition("?")
    folders, _, last = path.rstrip("/").rpartition("/")
    weights = dict.fromkeys(_url_words(folders), 0.3)
    weights.update(dict.fromkeys(_url_words(query), 0.7))
    weights.update(dict.fromkeys(_url_words(last), 1.0))
    anchor_words = dict.fromkeys(filter(_is_meant, words(anchor)))
    for word in anchor_words:
        weights[word] = weights.get(word, 0) + 0.7
    sounds = frozenset(map(loose_key, weights)) if may_be_romanised else frozenset()
    if may_be_romanised:
        weights = _with_originals(weights)
    # A translated site often keeps its English URLs, so the anchor has the first say.
    language = language_of_words(anchor_words)
    language = language_of_words(weights) if language == "en" else language
    weights = {word: weight for word, weight in weights.items() if is_telling(word, language)}
    english = in_english(weights, language)
    return NameFeatures(weights, english, frozenset(map(stem, [*weights, *_matchable(english)])), sounds)


def _with_originals(weights: Mapping[str, float]) -> dict[str, float]:
    """With the Indic words that romanised ones stand for in their place."""
    found: dict[str, float] = {}
    for word, weight in weights.items():
        originals = (word.isascii() and not is_english_word(word) and indic_originals(word)) or [word]
        for original in originals:
            found[original] = found.get(original, 0.0) + weight / len(originals)
    return found


def _stemmed(weights: Mapping[str, float], language: str | None) -> dict[str, float]:
    stems: dict[str, float] = {}
    for name, weight in zip(map(stem, weights, repeat(language)), weights.values(), strict=True):
        stems[name] = stems.get(name, 0) + weight
    return stems


def _matchable(english: Mapping[str, float]) -> dict[str, float]:
    return {word: weight for word, weight in english.items() if weight >= _MIN_GLOSS}


@lru_cache(maxsize=2000)
def _url_words(part: str) -> tuple[str, ...]:
    found = words(_CAMEL_HUMP.sub(" ", readable(part[:1000])))
    return tuple([word for word in found if _is_meant(word) and (word.isalpha() or not _CODE.search(word))])


def _is_meant(word: str) -> bool:
    return is_telling(word) and word not in _FILLER
