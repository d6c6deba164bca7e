"""Which words say nothing of a subject, in any language."""

from functools import cache, lru_cache

from topicrawl.models.memo import memoised_by
from topicrawl.text.glossary import is_read_as_english, language_of_words, means_a_stop_word
from topicrawl.text.words import STOP_WORDS, fold, script, words

_MAX_LETTERS = 31
# The glossary is one for all languages, in which short words in Latin letters clash: "os" and "war" are common in
# Portuguese and German only. Stopwords ISO has a list for each language, but among its longer words are telling ones.
_MAX_LISTED_LETTERS = 4


@lru_cache(maxsize=200_000)
def is_telling(word: str, language: str = "en") -> bool:
    """Whether a word of a text in that language is no common word, number, lone letter or hash."""
    if word in STOP_WORDS or word.isdigit() or len(word) > _MAX_LETTERS:
        return False
    if len(word) == 1 and script(word) not in ("CJK", "HANGUL"):
        return False
    return not is_common(word, language)


is_telling_in = memoised_by(is_telling, 50_000)
"""`is_telling_in(language)` is `is_telling` for many words of a language."""


def is_common(word: str, language: str) -> bool:
    if word in STOP_WORDS or is_read_as_english(word, language):
        return word in STOP_WORDS
    if len(word) <= _MAX_LISTED_LETTERS and script(word) == "LATIN" and (listed := _listed(language)):
        return word in listed
    return means_a_stop_word(word)


def telling_words(text: str) -> list[str]:
    """A description's words. One that is all common words or numbers, such as "IT" or "1984", is taken as it is."""
    found = words(text)
    language = language_of_words(found)
    return [word for word in found if is_telling(word, language)] or found


@cache
def _listed(language: str) -> frozenset[str]:
    import stopwordsiso  # It reads all of its lists as it is imported.

    return frozenset(map(fold, stopwordsiso.stopwords(language)))
