"""The project's one word tokenizer, with stems and stop words."""

import unicodedata
from functools import lru_cache

import regex
import Stemmer

# Marks are part of a word: `\w` would cut Indic words at every vowel sign and virama.
_WORD = regex.compile(r"[\p{L}\p{N}][\p{L}\p{M}\p{N}]*")
_UNSPACED = r"\u0e00-\u0eff\u1000-\u109f\u1780-\u17ff\u3040-\u30ff\u3400-\u9fff"
_UNSPACED_RUN = regex.compile(rf"[{_UNSPACED}]+")
_INVISIBLE = regex.compile("[\u00ad\u200c\u200d\u2060]")
_ASCII_WORDS = bytes(ord(chr(n).lower()) if n < 128 and chr(n).isalnum() else 32 for n in range(256))

_STEMMER_OF_SCRIPT = {
    "LATIN": "english",
    "DEVANAGARI": "hindi",
    "CYRILLIC": "russian",
    "GREEK": "greek",
    "ARABIC": "arabic",
    "TAMIL": "tamil",
}

STOP_WORDS = frozenset(
    """
    a about after all also an and any are as at be because been before being between both but by can could did do does
    each for from had has have he her here him his how i if in into is it its may me more most much must my no not of on
    one only or other our out over s she should so some such t than that the their them then there these they this those
    through to too under up us very was we were what when where which while who why will with would you your
    अपना अपनी अपने आप इन इस इसके इसे उन उस एक एवं और कर करता करते करना करने करें का कि किया किसी की कुछ के को कोई गई गए गया
    जब जा जाता जाती जाते जो तक तथा तो था थी थे दिया न नहीं ने पर बहुत बाद भी में यह यहाँ या ये रहा रही रहे लिए लेकिन वह
    वाले वे सकता सकती सकते सबसे साथ से ही हुआ हुई हुए है हैं हो होता होती होते होने
    """.split()
)


def words(text: str) -> list[str]:
    """The case-folded words of a text. Scripts written without spaces give overlapping pairs of characters."""
    if text.isascii():
        return text.encode().translate(_ASCII_WORDS).decode().split()
    found: list[str] = []
    for piece in text.split():
        if piece.isascii():
            found += piece.encode().translate(_ASCII_WORDS).decode().split()
        else:
            found += _words_of_piece(piece) if len(piece) < 40 else _words_of_piece.__wrapped__(piece)
    return found


@lru_cache(maxsize=50_000)
def _words_of_piece(piece: str) -> tuple[str, ...]:
    piece = _INVISIBLE.sub("", unicodedata.normalize("NFKC", piece).casefold())
    return tuple(_WORD.findall(_UNSPACED_RUN.sub(_pairs, piece)))


def _pairs(match: regex.Match[str]) -> str:
    run = match[0]
    return f" {' '.join(run[n : n + 2] for n in range(max(1, len(run) - 1)))} "


def script(word: str) -> str:
    """The Unicode name of the script that a word starts in, such as LATIN or DEVANAGARI."""
    return unicodedata.name(word[0], "").partition(" ")[0]


def is_telling(word: str) -> bool:
    """Whether a word can say something about a subject: no stop word, number, lone letter or hash."""
    return word not in STOP_WORDS and not word.isdigit() and len(word) < 32 and (len(word) > 1 or not word.isascii())


@lru_cache(maxsize=100_000)
def stem(word: str) -> str:
    """A word's stem by the commonest language of its script, so that it needs no context."""
    language = _STEMMER_OF_SCRIPT.get(script(word))
    # A stemmer holds state, and making one takes under a microsecond: none is shared between threads.
    return str(Stemmer.Stemmer(language, 0).stemWord(word)) if language else word
