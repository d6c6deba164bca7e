"""Whether one query puts another in other words, and is not merely the next thing that someone asked."""

from rapidfuzz.distance import OSA

from topicrawl.search.meaning import vector_of
from topicrawl.search.queries import parse, without_stop_words
from topicrawl.search.terms import term_of
from topicrawl.text.glossary import is_english_word, language_of_words
from topicrawl.text.romanisation import loose_key

_MIN_COSINE = 0.6  # Doctor and physician have .64, and dengue and malaria .19.
_MIN_FOR_A_SLIP = 4  # Letters.


def is_rewording(earlier: str, later: str) -> bool:
    """Each word of the earlier query is in the later: as it is, spelt right, as a synonym, or in another language."""
    old, new = _words_of(earlier), _words_of(later)
    languages = language_of_words(old), language_of_words(new)
    return (
        bool(old)
        and _marks_of(earlier) <= _marks_of(later)
        and all(any(_is_same(word, other, languages) for other in new) for word in old)
    )


def _marks_of(query: str) -> set[str]:
    """What has no other spelling or synonym: operators, options, C++, and the A of hepatitis A."""
    asked = parse(query)
    signed = {stem for stem in asked.stems if stem.isascii() and not stem.isalnum()}
    return signed | {part.typed for part in asked.parts[1:] if len(part.typed) == 1 and part.typed.isupper()}


def _words_of(query: str) -> list[str]:
    parts = [part for part in parse(query).parts if not (part.name or part.is_excluded)]
    return without_stop_words([word for part in parts for word in part.words])


def _is_same(word: str, other: str, languages: tuple[str, str]) -> bool:
    if term_of(word) == term_of(other):
        return True
    may_be_slip = len(word) >= _MIN_FOR_A_SLIP and word.isalpha() and not is_english_word(word)
    if may_be_slip and (OSA.distance(word, other) <= 1 + len(word) // 7 or loose_key(word) == loose_key(other) != ""):
        return True
    return float(vector_of({word: 1.0}, languages[0]) @ vector_of({other: 1.0}, languages[1])) >= _MIN_COSINE
