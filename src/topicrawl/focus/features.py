"""What a page or a link is about, in a form that does not depend on the topic."""

import math
import re
from collections import Counter
from collections.abc import Collection
from dataclasses import dataclass
from functools import lru_cache
from itertools import compress, repeat
from typing import Protocol

from topicrawl.focus.lexicon import meaning_of
from topicrawl.text.embeddings import Vector, rows_of, unit
from topicrawl.text.romanisation import loose_key
from topicrawl.text.words import is_telling, stem, words
from topicrawl.urls.parsing import readable

UNDERSTOOD = (None, "en", "hi", "mr", "ne", "sa")
"""To the English embeddings any two German pages look alike, so in other languages a page has no vector."""
_MAX_WORDS = 400  # The rarer words of a long page hardly move its vector.
_TITLE_SHARE = 0.1
_LEXICON_SHARE = 0.08  # Of a Hindi page's telling words, where it is plainly about something that the lexicon has.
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
class PageFeatures:
    vector: Vector
    """A unit vector, shortened if little of the page is understood."""
    stems: dict[str, int]
    """How often the stem of each frequent telling word occurs."""
    title_stems: frozenset[str]
    length: int
    """In words."""
    language: str | None = None
    """What its words were stemmed as."""
    opening: str = ""
    """The title and the first words, for a multilingual model."""
    sounds: frozenset[str] = frozenset()
    """For a page that is judged by its URL: the loose keys of the URL's words."""

    def match(self, stems: Collection[str]) -> float:
        """From 0 to 1. Repeats count less and less, and a long description need not be matched in full."""
        if not stems:
            return 0.0
        half = 1 + self.length / 400  # The count that gives a stem half of its weight.
        counts = [self.stems.get(name, 0) + (2 * half if name in self.title_stems else 0) for name in stems]
        return min(1.0, math.fsum(count / (count + half) for count in counts) / math.pow(len(stems), 0.6))


@dataclass(frozen=True, slots=True)
class NameFeatures:
    weights: dict[str, float]
    """Of its words."""
    stems: frozenset[str]
    sounds: frozenset[str]
    """The loose keys of its words, under which a romanised word meets its original."""


def page_features(title: str, text: str, language: str | None, text_words: list[str] | None = None) -> PageFeatures:
    """A caller that has the text's words may save cutting it again."""
    text_words = text_words or words(text)
    title_words = list(filter(is_telling, words(title)))
    commonest = Counter(text_words).most_common()[: 2 * _MAX_WORDS]  # Sorting all is quicker than a heap.
    counts = dict([item for item in commonest if is_telling(item[0])][:_MAX_WORDS])
    stems: dict[str, int] = {}
    for own, count in zip(map(stem, counts, repeat(language)), counts.values(), strict=True):
        stems[own] = stems.get(own, 0) + count
    weights = {word: count**0.75 for word, count in counts.items()}
    body, translated = meaning_of(weights)
    vector = unit(_TITLE_SHARE * meaning_of(dict.fromkeys(title_words, 1.0))[0] + (1 - _TITLE_SHARE) * body)
    understood = 2 * sum(compress(weights.values(), map(rows_of, weights))) + translated / _LEXICON_SHARE
    vector *= min(1.0, understood / sum(weights.values())) if counts else 1.0
    vector *= language in UNDERSTOOD
    title_stems = frozenset(stem(word, language) for word in title_words)
    return PageFeatures(
        vector, stems, title_stems, len(text_words), language, f"{title}\n{text[:_OPENING_CHARACTERS]}".strip()
    )


def features_of(url: str, page: Text, text_words: list[str] | None = None) -> PageFeatures:
    """A page whose text cannot be read, mostly one in a legacy Indic font, goes by its URL."""
    if not page.unreadable:
        return page_features(page.title, page.text, page.language, text_words)
    name = name_features("", url, may_be_romanised=True)
    vector = meaning_of(name.weights, may_be_romanised=True)[0]
    return PageFeatures(vector, dict.fromkeys(name.stems, 1), name.stems, len(name.stems), sounds=name.sounds)


@lru_cache(maxsize=20_000)
def name_features(anchor: str, url: str, *, may_be_romanised: bool) -> NameFeatures:
    """A link's name is its anchor text and the words of its URL, where the last segment counts most."""
    path, _, query = url.split("/", 3)[3].partition("?")
    folders, _, last = path.rstrip("/").rpartition("/")
    weights = dict.fromkeys(_url_words(folders), 0.3)
    weights.update(dict.fromkeys(_url_words(query), 0.7))
    weights.update(dict.fromkeys(_url_words(last), 1.0))
    for word in dict.fromkeys(filter(_is_meant, words(anchor))):
        weights[word] = weights.get(word, 0) + 0.7
    sounds = frozenset(map(loose_key, weights)) if may_be_romanised else frozenset()
    return NameFeatures(weights, frozenset(map(stem, weights)), sounds)


@lru_cache(maxsize=2000)
def _url_words(part: str) -> tuple[str, ...]:
    found = words(_CAMEL_HUMP.sub(" ", readable(part[:1000])))
    return tuple([word for word in found if _is_meant(word) and (word.isalpha() or not _CODE.search(word))])


def _is_meant(word: str) -> bool:
    return is_telling(word) and word not in _FILLER
