"""What a page or a link is about, in a form that does not depend on the topic."""

import re
from collections import Counter
from dataclasses import dataclass
from functools import lru_cache

from topicrawl.text.embeddings import Vector, embed, is_known, unit
from topicrawl.text.romanisation import loose_key
from topicrawl.text.words import is_telling, stem, words
from topicrawl.urls.parsing import readable

_MOST_WORDS = 400  # The rarer words of a long page hardly move its vector.
_TITLE_SHARE = 0.35
_CAMEL_HUMP = re.compile(r"(?<=[a-z])(?=[A-Z][a-z])")
_URL_FILLER = frozenset("html htm xhtml php asp aspx jsp cgi index default page id www".split())


@dataclass(frozen=True, slots=True)
class PageFeatures:
    vector: Vector
    """A unit vector, shortened if the embeddings know little of the page's script."""
    stems: dict[str, int]
    """How often the stem of each frequent telling word occurs."""
    title_stems: frozenset[str]
    length: int
    """In words."""
    language: str | None = None
    """What its words were stemmed as."""
    sounds: frozenset[str] = frozenset()
    """For a page that is judged by its URL: the loose keys of the URL's words."""


@dataclass(frozen=True, slots=True)
class NameFeatures:
    vector: Vector
    stems: frozenset[str]
    sounds: frozenset[str]
    """The loose keys of its words, under which a romanised word meets its original."""


def page_features(title: str, text_words: list[str], language: str | None) -> PageFeatures:
    title_words = list(filter(is_telling, words(title)))
    counts = dict(
        [item for item in Counter(text_words).most_common(2 * _MOST_WORDS) if is_telling(item[0])][:_MOST_WORDS]
    )
    stems: Counter[str] = Counter()
    for word, count in counts.items():
        stems[stem(word, language)] += count
    body = embed({word: count**0.75 for word, count in counts.items()})
    vector = unit(_TITLE_SHARE * embed(dict.fromkeys(title_words, 1.0)) + (1 - _TITLE_SHARE) * body)
    known = sum(count for word, count in counts.items() if is_known(word))
    vector *= min(1.0, 2 * known / max(1, stems.total())) if counts else 1.0
    return PageFeatures(
        vector, dict(stems), frozenset(stem(w, language) for w in title_words), len(text_words), language
    )


def url_features(url: str) -> PageFeatures:
    """For a page whose text cannot be read."""
    name = name_features("", url)
    return PageFeatures(name.vector, dict.fromkeys(name.stems, 1), name.stems, len(name.stems), None, name.sounds)


@lru_cache(maxsize=20_000)
def name_features(anchor: str, url: str) -> NameFeatures:
    """A link's name is its anchor text and the words of its URL, where the last segment counts most."""
    path, _, query = url.split("/", 3)[3].partition("?")
    folders, _, last = path.rstrip("/").rpartition("/")
    weights: dict[str, float] = {}
    for text, weight in (folders, 0.3), (query, 0.7), (last, 1.0):
        in_url = words(_CAMEL_HUMP.sub(" ", readable(text[:1000])))
        weights.update((word, weight) for word in in_url if is_telling(word) and word not in _URL_FILLER)
    for word in set(filter(is_telling, words(anchor))):
        weights[word] = weights.get(word, 0) + 0.7
    return NameFeatures(embed(weights), frozenset(map(stem, weights)), frozenset(map(loose_key, weights)))
