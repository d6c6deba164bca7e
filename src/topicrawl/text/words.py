"""The project's one word tokenizer, with stems and stop words."""

import unicodedata
from functools import lru_cache

import regex
import Stemmer

from topicrawl.text.languages import LANGUAGES

# Marks are part of a word: `\w` would cut Indic words at every vowel sign and virama.
_WORD = regex.compile(r"[\p{L}\p{N}][\p{L}\p{M}\p{N}]*")
_UNSPACED = r"\u0e00-\u0eff\u1000-\u109f\u1780-\u17ff\u3040-\u30ff\u3400-\u9fff"
_UNSPACED_RUN = regex.compile(rf"[{_UNSPACED}]+")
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


def words(text: str) -> list[str]:
    """The words of a text, case-folded and in one spelling: हिन्दी is हिंदी, ख़तरा is खतरा and २०२४ is 2024.

    Scripts written without spaces give overlapping pairs of characters.
    """
    if text.isascii():
        return text.encode().translate(_ASCII_WORDS).decode().split()
    found: list[str] = []
    for piece in text.encode(errors="replace").translate(_ASCII_WORDS).decode().split():
        if piece.isascii():
            found.append(piece)
        else:
            found += _words_of_piece(piece) if len(piece) < 40 else _words_of_piece.__wrapped__(piece)
    return found


@lru_cache(maxsize=50_000)
def _words_of_piece(piece: str) -> tuple[str, ...]:
    piece = _OPTIONAL.sub("", unicodedata.normalize("NFKC", piece).casefold()).translate(_FOLDED)
    piece = _DIGIT.sub(lambda digit: str(unicodedata.digit(digit[0], 0)), _HALF_NASAL.sub("ं", piece))
    return tuple(_WORD.findall(_UNSPACED_RUN.sub(_pairs, piece)))


def _pairs(match: regex.Match[str]) -> str:
    run = match[0]
    return f" {' '.join(run[n : n + 2] for n in range(max(1, len(run) - 1)))} "


def script(word: str) -> str:
    """The Unicode name of the script that a word starts in, such as LATIN or DEVANAGARI."""
    return unicodedata.name(word[0], "").partition(" ")[0]


@lru_cache(maxsize=100_000)
def is_telling(word: str) -> bool:
    """Whether a word can say something about a subject: no stop word, number, lone letter or hash."""
    return word not in STOP_WORDS and not word.isdigit() and len(word) < 32 and (len(word) > 1 or not word.isascii())


@lru_cache(maxsize=100_000)
def stem(word: str, language: str | None = None) -> str:
    """A word's stem, where Snowball has one. Without a language in its script, it is taken to be in the commonest."""
    own = script(word)
    known = LANGUAGES.get(language or "")
    if not known or known.script != own:
        known = LANGUAGES.get(_COMMONEST.get(own, ""))
    if not known or known.names[0] not in _SNOWBALL:
        return word
    # A stemmer holds state, and making one takes under a microsecond: none is shared between threads.
    return str(Stemmer.Stemmer(known.names[0], 0).stemWord(word)) or word
