"""The project's one word tokenizer, with stems."""

import unicodedata
from functools import lru_cache

import regex
import Stemmer

from topicrawl.models.memo import memoised_by
from topicrawl.text.korean import without_particles
from topicrawl.text.languages import LANGUAGES

# Marks are part of a word: `\w` would cut Indic words at every vowel sign and virama.
_WORD = regex.compile(r"[\p{L}\p{N}][\p{L}\p{M}\p{N}]*")
_UNSPACED = r"\u0e00-\u0eff\u1000-\u109f\u1780-\u17ff\u3040-\u30ff\u3400-\u9fff"
_UNSPACED_RUN = regex.compile(rf"[{_UNSPACED}]+")
_BEFORE_HANGUL = regex.compile(r"(?<=[a-z])(?=\p{Hangul})")  # Korean joins its particles to Latin words too.
_MAX_RUN, _MAX_CACHED_CHARACTERS = 1000, 40
# What writers use or leave out as they please: joiners, the nukta, Arabic's vowel marks, and the chandrabindu's moon.
_OPTIONAL = regex.compile("[\u00ad\u200c\u200d\u2060\u093c\u09bc\u0a3c\u0abc\u0b3c\u0640\u064b-\u0652]")
_FOLDED = str.maketrans("ँऩऱऴ", "ंनरळ")
_HALF_NASAL = regex.compile("ङ्(?=[क-घ])|ञ्(?=[च-झ])|ण्(?=[ट-ढ])|न्(?=[क-घच-झट-ढत-धस])|म्(?=[प-भ])")
_DIGIT = regex.compile(r"[^\P{Nd}0-9]")
_ASCII_WORDS = bytes(ord(chr(n).lower()) if chr(n).isalnum() else 32 for n in range(128)) + bytes(range(128, 256))

_SNOWBALL = frozenset(Stemmer.algorithms())
_COMMONEST = {"LATIN": "en", "DEVANAGARI": "hi", "CYRILLIC": "ru", "GREEK": "el", "ARABIC": "ar", "TAMIL": "ta"}

STOP_WORDS = frozenset(
    """
    a about after all also an and any are as at be because been before being between both but by can could did do does
    each for from had has have he her here him his how i if in into is it its may me more most much must my no not of on
    one only or other our out over s she should so some such t than that the their them then there these they this those
    through to too under up us very was we were what when where which while who why will with would you your
    अपना अपनी अपने आप इन इस इसके इसे उन उस एक एवं और कर करता करते करना करने करें का कि किया किसी की कुछ के को कोई गई गए गया
    जब जा जाता जाती जाते जो तक तथा तो था थी थे दिया न नहीं ने पर बहुत बाद भी में यह यहां या ये रहा रही रहे लिए लेकिन वह
    वाले वे सकता सकती सकते सबसे साथ से ही हुआ हुई हुए है हैं हो होता होती होते होने
    आणि এবং અને ਅਤੇ மற்றும் మరియు ಮತ್ತು اور في من и в und der das von mit et les des du une avec pour el los las del
    """.split()
)
"""Stored questions and the fitted weights of metadata rest on just these. `common_words` knows all the others."""


def words(text: str) -> list[str]:
    """The words of a text, case-folded and in one spelling: हिन्दी is हिंदी, ख़तरा is खतरा and २०२४ is 2024.

    Scripts written without spaces are cut by ICU's dictionaries.
    """
    return _cut(text, in_pairs=False)


def paired_words(text: str) -> list[str]:
    """The same, but scripts written without spaces give overlapping pairs of characters.

    Whatever is stored or hashed is made from these, since they do not change with a dictionary.
    """
    return _cut(text, in_pairs=True)


def is_unspaced(word: str) -> bool:
    """Whether it starts in a script that is written without spaces."""
    return bool(_UNSPACED_RUN.match(word))


def has_unspaced(text: str) -> bool:
    return not text.isascii() and bool(_UNSPACED_RUN.search(text))


def fold(text: str) -> str:
    """In the one spelling that words have."""
    text = _OPTIONAL.sub("", unicodedata.normalize("NFKC", text).casefold()).translate(_FOLDED)
    return _DIGIT.sub(lambda digit: str(unicodedata.digit(digit[0], 0)), _HALF_NASAL.sub("ं", text))


def as_written(word: str) -> str:
    """With Thai's and Lao's vowel "am" whole again, which folding takes apart."""
    return word.replace("\u0e4d\u0e32", "\u0e33").replace("\u0ecd\u0eb2", "\u0eb3")


def _cut(text: str, *, in_pairs: bool) -> list[str]:
    if text.isascii():
        return text.encode().translate(_ASCII_WORDS).decode().split()
    found: list[str] = []
    for piece in text.encode(errors="replace").translate(_ASCII_WORDS).decode().split():
        if piece.isascii():
            found.append(piece)
        elif len(piece) < _MAX_CACHED_CHARACTERS:
            found += _words_of_piece(piece, in_pairs)
        else:
            found += _words_of_piece.__wrapped__(piece, in_pairs)
    return found


@lru_cache(maxsize=50_000)
def _words_of_piece(piece: str, in_pairs: bool) -> tuple[str, ...]:
    if in_pairs:
        return tuple(_WORD.findall(_UNSPACED_RUN.sub(_pairs, fold(piece))))
    return tuple(_WORD.findall(_UNSPACED_RUN.sub(_segments, _BEFORE_HANGUL.sub(" ", fold(piece)))))


def _pairs(match: regex.Match[str]) -> str:
    run = match[0]
    return f" {' '.join(run[n : n + 2] for n in range(max(1, len(run) - 1)))} "


def _segments(match: regex.Match[str]) -> str:
    from icu4py.breakers import WordBreaker  # Only these scripts need ICU's libraries.

    run = as_written(match[0])
    # ICU's time grows faster than the length of a run, and real text has punctuation far sooner.
    stretches = (run[start : start + _MAX_RUN] for start in range(0, len(run), _MAX_RUN))
    found = " ".join(word for stretch in stretches for word in WordBreaker(stretch, "en"))
    return f" {unicodedata.normalize('NFKC', found)} "


def script(word: str) -> str:
    """The Unicode name of the script that a word starts in, such as LATIN or DEVANAGARI."""
    return unicodedata.name(word[0], "").partition(" ")[0]


@lru_cache(maxsize=100_000)
def stem(word: str, language: str | None = None) -> str:
    """A word's stem, in Korean and Snowball's languages. With no language in its script, the commonest is taken."""
    own = script(word)
    if own == "HANGUL":
        return without_particles(word)
    known = LANGUAGES.get(language or "")
    if not known or known.script != own:
        known = LANGUAGES.get(_COMMONEST.get(own, ""))
    if not known or known.names[0] not in _SNOWBALL:
        return word
    # A stemmer holds state, and making one takes under a microsecond: none is shared between threads.
    return str(Stemmer.Stemmer(known.names[0], 0).stemWord(word)) or word


stem_in = memoised_by(stem, 50_000)
"""`stem_in(language)` is `stem` for many words of a language."""
