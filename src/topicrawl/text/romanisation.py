"""Indic scripts in Latin letters, as people write them in URLs, and a key under which spellings of a word meet."""

import re
import unicodedata
from dataclasses import dataclass
from functools import lru_cache

# The Unicode blocks from Devanagari to Malayalam share one layout, so all are read as Devanagari.
_RUN = re.compile("[\u0900-\u0963\u0966-\u0d7f\u200c\u200d]+")
_DEVANAGARI, _ORIYA, _TAMIL, _MALAYALAM = 0x0900, 0x0B00, 0x0B80, 0x0D00
_IRREGULAR = str.maketrans(
    {"\u200c": "", "\u200d": "", "ৎ": "ত্", "ৰ": "র", "ৱ": "ব", "ੰ": "ਂ", "ੱ": "", "ੜ": "ਰ", "ୟ": "ଯ"}
    | {"ൺ": "ണ്", "ൻ": "ന്", "ർ": "ര്", "ൽ": "ല്", "ൾ": "ള്", "ൿ": "ക്"}
)


def _table(letters: str, sounds: str) -> dict[str, str]:
    return dict(zip(letters, sounds.split(), strict=True))


_CONSONANTS = _table(
    "कखगघङचछजझञटठडढणतथदधनपफबभमयरलळवशषसह",
    "k kh g gh n ch chh j jh n t th d dh n t th d dh n p f b bh m y r l l v sh sh s h",
)
_WITH_NUKTA = {"j": "z", "ळ": "zh"}
_VOWEL_SOUNDS = "a i i u u ri e e e ai o o o au"
_SIGNS, _VOWELS = _table("ािीुूृॅॆेैॉॊोौ", _VOWEL_SOUNDS), _table("आइईउऊऋऍऎएऐऑऒओऔ", _VOWEL_SOUNDS)
_VOWELS |= {"अ": "a", "आ": "aa", "ॐ": "om"}
_CLUSTERS = [(re.compile(pattern), to) for pattern, to in [("^swr", "sr"), ("chchh", "cch"), ("chch", "cch")]]


@dataclass(slots=True)
class _Syllable:
    consonant: str
    vowel: str
    is_inherent: bool = False
    coda: str = ""


def romanise(text: str) -> str:
    """Text in other scripts stays as it is."""
    return _RUN.sub(lambda run: _word(run[0][:100]), text)


@lru_cache(maxsize=50_000)
def _word(word: str) -> str:
    block = ord(word[0]) & ~0x7F
    word = unicodedata.normalize("NFD", unicodedata.normalize("NFC", word).translate(_IRREGULAR))
    if block != _DEVANAGARI:  # Two-part vowel signs must be whole.
        word = "".join(chr(_DEVANAGARI + ord(letter) % 0x80) for letter in unicodedata.normalize("NFC", word))
    syllables = _syllables(unicodedata.normalize("NFD", word).replace("ज्ञ", "ग्य"))
    if block < _ORIYA:
        _drop_silent_vowels(syllables)
    spelt = ""
    for syllable, following in zip(syllables, [*syllables[1:], _Syllable("", "")], strict=False):
        is_labial = following.consonant[:1] in ("p", "b", "m") or (block >= _TAMIL and not following.consonant)
        after_s = syllable.consonant == "v" and spelt.endswith(("s", "sh", "d", "dh"))
        spelt += "w" if after_s else syllable.consonant
        spelt += syllable.vowel + ("m" if syllable.coda == "n" and is_labial else syllable.coda)
    for pattern, to in _CLUSTERS:
        spelt = pattern.sub(to, spelt)
    return spelt


def _syllables(word: str) -> list[_Syllable]:
    syllables: list[_Syllable] = []
    for letter in word:
        last = syllables[-1] if syllables else _Syllable("", "")
        if letter in _CONSONANTS:
            syllables.append(_Syllable(_CONSONANTS[letter], "a", is_inherent=True))
        elif letter in _VOWELS or letter.isdecimal():
            last.is_inherent = False
            syllables.append(_Syllable("", _VOWELS.get(letter) or str(int(letter))))
        elif letter in _SIGNS or letter == "्":
            last.vowel, last.is_inherent = _SIGNS.get(letter, ""), False
        elif letter in "ंँः":
            last.coda, last.is_inherent = "h" if letter == "ः" else "n", False
        elif letter == "़":
            last.consonant = _WITH_NUKTA.get(last.consonant, last.consonant)
    return syllables


def _drop_silent_vowels(syllables: list[_Syllable]) -> None:
    """In the north the inherent vowel is silent at a word's end, and between open syllables, from the right."""
    if len(syllables) > 1 and (last := syllables[-1]).is_inherent:
        ends_cluster = not syllables[-2].vowel and last.consonant in ("y", "r", "v")
        last.vowel = "a" if ends_cluster or (last.consonant == "y" and syllables[-2].vowel == "i") else ""
    for place in range(len(syllables) - 2, 0, -1):
        before, own, after = syllables[place - 1 : place + 2]
        if own.is_inherent and before.vowel and not before.coda and after.consonant and after.vowel:
            own.vowel = ""


_LOOSE = [
    (re.compile(pattern), to)
    for pattern, to in [
        ("ph", "f"),
        ("x", "ks"),
        ("c(?![hc])|q", "k"),
        ("w", "v"),
        ("z", "j"),
        ("(?<=[bcdgjkst])h+", ""),
        ("m(?=[pb])", "n"),
        ("ee|ii|(?<=[^aeiou])(?:ya?|aya)$", "i"),
        ("oo|uu", "u"),
        ("a[iy](?![aeiou])|ei", "e"),
        ("au|ou", "o"),
        ("(?<=[aeiou])y(?=[aeiou])", ""),
        ("(?<=.)a", ""),
        (r"(.)\1+", r"\1"),
    ]
]


@lru_cache(maxsize=100_000)
def loose_key(word: str) -> str:
    """The same for स्वास्थ्य, swasthya, svaasthy and swasthaya. Other words meet too, most of all short ones."""
    key = romanise(word).lower()
    for pattern, to in _LOOSE:
        key = pattern.sub(to, key)
    return key
