"""What a page or a link is about, in a form that does not depend on the topic."""

import re
from collections import Counter
from collections.abc import Mapping
from dataclasses import dataclass, replace
from functools import lru_cache
from itertools import islice
from typing import Protocol

from topicrawl.models.memo import memoised
from topicrawl.text.common_words import is_telling, is_telling_in, telling_words
from topicrawl.text.embeddings import Vector, embed, unit
from topicrawl.text.glossary import in_english, indic_originals, is_english_word, language_of_words
from topicrawl.text.languages import is_indic
from topicrawl.text.romanisation import loose_key
from topicrawl.text.words import stem_in, words
from topicrawl.urls.parsing import readable

_MAX_WORDS = 400  # The rarer words of a long page hardly move its vector.
_TITLE_SHARE = 0.1
_URL_SHARE = 0.5  # Beside the title.
MIN_GLOSS = 0.3  # Of one use of a word, or of its best gloss: a lesser gloss counts for meaning, but matches no word.
_OPENING_CHARACTERS = 600
_CAMEL_HUMP = re.compile(r"(?<=[a-z])(?=[A-Z][a-z])")
_ANCHOR = re.compile(r"(?<!!)\[([^][\n]{1,300})\]\(")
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
    def markdown(self) -> str: ...
    @property
    def language(self) -> str | None: ...
    @property
    def unreadable(self) -> str | None: ...


@dataclass(frozen=True, slots=True)
class PageFeatures:
    vector: Vector
    """A unit vector, or zeros."""
    stems: Mapping[str, float]
    """How often the stem of each frequent telling word occurs."""
    english: Mapping[str, float]
    """The same for the English words that those mean."""
    length: int
    """In words."""
    language: str | None
    """What its words were stemmed as."""
    opening: str
    """The title and the first words, for a multilingual model."""
    name_vector: Vector
    """Of its title and its URL."""
    title_stems: frozenset[str]
    """Like the next two, of its words and of what they mean in English."""
    opening_stems: frozenset[str]
    url_stems: frozenset[str] = frozenset()
    link_density: float = 0.0
    """The share of its text that is in links."""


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


def described(description: str) -> Vector:
    return embed(dict.fromkeys(telling_words(description), 1.0), language_of_words(words(description)))


def page_vector(title: str, text: str, language: str | None) -> Vector:
    """That of `page_features`."""
    read_as, title_words, counts = _telling_words(title, words(text), language)
    return _vector_of(embed(title_words, read_as), counts, read_as)


def page_features(title: str, text: str, language: str | None, text_words: list[str] | None = None) -> PageFeatures:
    """A caller that has the text's words may save cutting it again."""
    text_words = text_words or words(text)
    read_as, title_words, counts = _telling_words(title, text_words, language)
    title_vector = embed(title_words, read_as)
    vector = _vector_of(title_vector, counts, read_as)
    stems, meant = stemmed(counts, language), in_english(counts, read_as)
    english = stems if meant is counts else stemmed(_matchable(meant), "en")
    start = text[:_OPENING_CHARACTERS]
    opening_words = dict.fromkeys(filter(is_telling_in(read_as), words(start)), 1.0)
    title_stems, opening_stems = (
        frozenset([*stemmed(some, language), *stemmed(_matchable(in_english(some, read_as)), "en")])
        for some in (title_words, opening_words)
    )
    opening = f"{title}\n{start}".strip()
    return PageFeatures(
        vector, stems, english, len(text_words), language, opening, title_vector, title_stems, opening_stems
    )


def _telling_words(
    title: str, text_words: list[str], language: str | None
) -> tuple[str, dict[str, float], dict[str, int]]:
    """The language that they are read as, those of the title, and the counts of the commonest of the text."""
    counts = Counter(text_words)
    commonest = sorted(counts, key=counts.__getitem__, reverse=True)[: 2 * _MAX_WORDS]
    read_as = language or language_of_words([*words(title), *commonest])
    is_wanted = is_telling_in(read_as)
    title_words = dict.fromkeys(filter(is_wanted, words(title)), 1.0)
    return read_as, title_words, {word: counts[word] for word in islice(filter(is_wanted, commonest), _MAX_WORDS)}


def _vector_of(title_vector: Vector, counts: Mapping[str, int], read_as: str) -> Vector:
    body = embed({word: count**0.75 for word, count in counts.items()}, read_as)
    return unit(_TITLE_SHARE * title_vector + (1 - _TITLE_SHARE) * body)


def features_of(url: str, page: Text, text_words: list[str] | None = None) -> PageFeatures:
    """A page whose text cannot be read, mostly one in a legacy Indic font, goes by its URL."""
    name = name_features("", url, may_be_romanised=bool(page.unreadable) or is_indic(page.language))
    if page.unreadable:
        return page_features(" ".join(name.weights), " ".join(name.weights), None)
    features = page_features(page.title, page.text, page.language, text_words)
    return replace(
        features,
        name_vector=unit(features.name_vector + _URL_SHARE * embed(name.english, "en")),
        url_stems=name.stems,
        link_density=min(1.0, sum(map(len, _ANCHOR.findall(page.markdown))) / (len(page.text) or 1)),
    )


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
    weights = {word: weights[word] for word in filter(is_telling_in(language), weights)}
    english = in_english(weights, language)
    return NameFeatures(weights, english, frozenset(map(stem_in(None), [*weights, *_matchable(english)])), sounds)


def _with_originals(weights: Mapping[str, float]) -> dict[str, float]:
    """With the Indic words that romanised ones stand for in their place."""
    found: dict[str, float] = {}
    for word, weight in weights.items():
        originals = (word.isascii() and not is_english_word(word) and indic_originals(word)) or [word]
        for original in originals:
            found[original] = found.get(original, 0.0) + weight / len(originals)
    return found


def stemmed(weights: Mapping[str, float], language: str | None) -> dict[str, float]:
    stems: dict[str, float] = {}
    for name, weight in zip(map(stem_in(language), weights), weights.values(), strict=True):
        stems[name] = stems.get(name, 0) + weight
    return stems


def _matchable(english: Mapping[str, float]) -> dict[str, float]:
    return {word: weight for word, weight in english.items() if weight >= MIN_GLOSS}


@lru_cache(maxsize=2000)
def _url_words(part: str) -> tuple[str, ...]:
    found = words(_CAMEL_HUMP.sub(" ", readable(part[:1000])))
    return tuple([word for word in found if _is_meant(word) and (word.isalpha() or not _CODE.search(word))])


@memoised(50_000)
def _is_meant(word: str) -> bool:
    return is_telling(word) and word not in _FILLER
