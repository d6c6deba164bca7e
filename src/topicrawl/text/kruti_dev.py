"""Converts text typed in Kruti Dev or DevLys, which share the Remington typewriter's layout, to Unicode.

These fonts draw Devanagari shapes for Latin characters, in the order in which the shapes stand on paper.
"""

import re
import unicodedata
from functools import lru_cache

from topicrawl.text.embeddings import whole_words

_REPH = "\ue000"  # Stands for र् until it has been moved before its syllable.
# Each character, and then what it draws. A half letter and the stem ा make a full one.
_SHAPES = f"""
    v अ  b इ  m उ  Å ऊ  Ã ई  _ ऋ  , ए  k ा  f ि  h ी  q ु  w ू  ` ृ  s े  S ै  W ॅ  ‚ ॉ  a ं  ¡ ँ  % ः  ~ ्  + ़  $ +
    d क  x ग  Ä घ  ³ ङ  p च  N छ  t ज  > झ  ¥ ञ  V ट  B ठ  M ड  < ढ  r त  n द  u न  i प  Q फ  c ब  e म  ; य  j र
    y ल  G ळ  o व  l स  g ह  D क्  [ ख्  X ग्  ? घ्  P च्  T ज्  ÷ झ्  Ö झ्  . ण्  R त्  F थ्  / ध्  è ध्  Ë ध्  U न्
    I प्  ¶ फ्  C ब्  H भ्  E म्  ¸ य्  Õ य्  Y ल्  O व्  ' श्  Ü श्  " ष्  L स्  º ह्  “ श्  ” श्  ‘ ष्  ’ ष्
    {{ क्ष्  = त्र  « त्र्  K ज्ञ  J श्र  Ù त्त्  Ø क्र  æ द्र  ç प्र  Á प्र  Ý फ्र  í द्द  Ì द्द  | द्य  }} द्व  ) द्ध
    ê ट्ट  Í ट्ट  ë ट्ठ  Î ट्ठ  ì ड्ड  Ï ड्ड  ï ड्ढ  Ô ड्ढ  é न्न  ™ न्न्  à ह्न  á ह्य  â हृ  ã ह्म  ä क्त  ô क्क
    – दृ  — कृ  Ñ कृ  # रु  : रू  z ्र  ª ्र  î ्य  Z {_REPH}  ± {_REPH}ं  Ê ी{_REPH}  È ीं  ® ैं  Ç िं  Æ ि{_REPH}
    É ि{_REPH}ं  · ऽ  Œ ॰  ñ ॰  A ।  ] ,  - .  & -  @ /  \\ ?  ( ;  ¼ (  ½ )  ¿ {{  À }}  ¾ =  ^ ‘  * ’  Þ “  ß ”
    å ०  ƒ १  „ २  … ३  † ४  ‡ ५  ˆ ६  ‰ ७  Š ८  ‹ ९
""".split()
_TABLE = str.maketrans(dict(zip(_SHAPES[::2], _SHAPES[1::2], strict=True)))
_AS_TYPED = str.maketrans("‘’“”", "''\"\"")
_CLUSTER, _SIGNS = "(?:[क-ह]़?्)*[क-ह]़?", "ा-ौ"
_REPAIRS = [
    (re.compile(pattern), to)
    for pattern, to in [
        ("़्", "़्"),
        ("्ा", ""),
        ("्+", "्"),
        (f"इ{_REPH}", "ई"),
        (f"(ि{_REPH}?ं?)({_CLUSTER})", r"\2\1"),
        (f"([{_SIGNS}ंँ]+)(़|्र)", r"\2\1"),
        (f"({_CLUSTER}[{_SIGNS}ंँ]*){_REPH}+", r"र्\1"),
        (f"([ंँ])([{_SIGNS}])", r"\2\1"),
        (f"([{_SIGNS}ं])\\1+", r"\1"),
        ("ाे", "ो"),
        ("ाै", "ौ"),
        ("ाॅ", "ॉ"),
        ("ॉं", "ाँ"),
        ("ॅं", "ँ"),
        ("अा", "आ"),
        ("अो", "ओ"),
        ("अौ", "औ"),
        ("अॉ", "ऑ"),
        ("एे", "ऐ"),
        ("(?<![\u0900-\u0963])ः", ":"),
    ]
]
# A sign with no letter to sit on, a half letter with nothing to join, or one that joins nothing in Hindi.
_MALFORMED = re.compile(f"(?<![क-ह़])[{_SIGNS}्]|(?<![\u0900-\u0963])[ंँ]|{_REPH}|्[अ-औ]|।[\u0900-\u0963]|ळ")
_HALF_AT_END = re.compile(r"[DXPTRFUICHEYOL](?![A-Za-z+~;<>=\[{?./'\"|}):#\x80-\uffff])")
_LATIN_WORD = re.compile(r"\W*([A-Za-z]+)(?:[-&/@'’]?[A-Za-z0-9]++)*\W*", re.ASCII)
_ACRONYM = re.compile("(?=.*[DXPTRFUICHEYOL])[A-Z]{3,}")
_ADDRESS = re.compile(r"\W*(?:https?://|www\.|[\w.]+@[\w-]+\.(?:com|org|net|in|gov|nic|edu)\b)")
_COMMONEST = frozenset("ds dh dk dks gS gSA gSa gSaA esa ls vkSj ij fd us Hkh fy, ;g ugha ,d ,oa rFkk".split())
_MIN_COMMON_SHARE, _MIN_COMMON = 0.08, 4  # In Hindi prose they are a quarter of the words.


def looks_like_kruti_dev(text: str) -> bool:
    pieces = text[:3000].split()
    common = _COMMONEST.intersection(pieces)
    return len(common) >= _MIN_COMMON and sum(map(common.__contains__, pieces)) >= _MIN_COMMON_SHARE * len(pieces)


def to_unicode(texts: list[str]) -> list[str]:
    """The texts of one page. English words among them are left alone, where they can be told from Hindi."""
    # The font draws ष for ’ and श for ”, but a word processor curls the keys ' (श) and " (ष). श is far commoner.
    whole = "".join(texts)
    if sum(map(whole.count, "‘’")) > sum(map(whole.count, "“”")):
        texts = [text.translate(_AS_TYPED) for text in texts]
    return list(map(_convert, texts))


def _convert(text: str) -> str:
    pieces = re.split(r"(\s+)", text)
    readings = [_read(piece) if len(piece) < 100 else (piece, True) for piece in pieces[::2]]
    is_english = [verdict for _, verdict in readings]
    for order in range(1, len(readings)), range(len(readings) - 2, -1, -1):
        for place in order:
            if is_english[place] is None and is_english[place - order.step]:
                is_english[place] = True
    for place, (hindi, _) in enumerate(readings):
        if not is_english[place]:
            pieces[2 * place] = hindi
    return "".join(pieces)


@lru_cache(maxsize=20_000)
def _read(piece: str) -> tuple[str, bool | None]:
    """A piece as Hindi, and whether it is English: None if it could be either, so that its neighbours decide."""
    if _ADDRESS.match(piece):
        return piece, True
    hindi = unicodedata.normalize("NFC", piece).translate(_TABLE)
    for pattern, to in _REPAIRS:
        hindi = pattern.sub(to, hindi)
    is_english: bool | None = False
    if piece not in _COMMONEST and (word := _LATIN_WORD.fullmatch(piece.strip("¼½¿À^*Þß"))) and word[0].isascii():
        is_known = word[1].lower() in whole_words() and word[1][1:] == word[1][1:].lower()
        is_malformed = _MALFORMED.search(hindi) or _HALF_AT_END.search(piece) or _ACRONYM.fullmatch(word[1])
        is_english = True if is_malformed or (is_known and len(word[1]) > 5) else None if is_known else False
    return unicodedata.normalize("NFC", hindi.replace(_REPH, "र्")), is_english
