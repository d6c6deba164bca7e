"""What is known of each language: its code, names, script and Snowball stemmer."""

import re
from dataclasses import dataclass

from topicrawl.errors import InputError
from topicrawl.text.romanisation import romanise


@dataclass(frozen=True, slots=True)
class Language:
    code: str
    script: str
    """As `words.script` names it; empty if unknown."""
    names: tuple[str, ...]
    """In lower case: first in English, which is also what Snowball calls it."""


_LISTED = """
    ar ARABIC arabic العربية, as BENGALI assamese অসমীয়া, bg CYRILLIC bulgarian български, bn BENGALI bengali bangla বাংলা,
    ca LATIN catalan català, cs LATIN czech čeština, da LATIN danish dansk, de LATIN german deutsch,
    el GREEK greek ελληνικά, en LATIN english, eo LATIN esperanto, es LATIN spanish español, et LATIN estonian eesti,
    eu LATIN basque euskara, fa ARABIC persian فارسی, fi LATIN finnish suomi, fr LATIN french français,
    ga LATIN irish gaeilge, gu GUJARATI gujarati ગુજરાતી, he HEBREW hebrew עברית, hi DEVANAGARI hindi हिंदी,
    hr LATIN croatian hrvatski, hu LATIN hungarian magyar, hy ARMENIAN armenian հայերեն, id LATIN indonesian,
    it LATIN italian italiano, ja CJK japanese 日本語, kn KANNADA kannada ಕನ್ನಡ, ko HANGUL korean 한국어,
    lt LATIN lithuanian lietuvių, ml MALAYALAM malayalam മലയാളം, mr DEVANAGARI marathi मराठी, ms LATIN malay melayu,
    ne DEVANAGARI nepali नेपाली, nl LATIN dutch nederlands, no LATIN norwegian norsk, or ORIYA odia oriya ଓଡ଼ିଆ,
    pa GURMUKHI punjabi ਪੰਜਾਬੀ, pl LATIN polish polski, pt LATIN portuguese português, ro LATIN romanian română,
    ru CYRILLIC russian русский, sa DEVANAGARI sanskrit संस्कृतम्, si SINHALA sinhala සිංහල, sk LATIN slovak slovenčina,
    sr CYRILLIC serbian српски, sv LATIN swedish svenska, sw LATIN swahili kiswahili, ta TAMIL tamil தமிழ்,
    te TELUGU telugu తెలుగు, th THAI thai ไทย, tr LATIN turkish türkçe, uk CYRILLIC ukrainian українська,
    ur ARABIC urdu اردو, vi LATIN vietnamese, yi HEBREW yiddish, zh CJK chinese 中文
"""
LANGUAGES = {code: Language(code, script, tuple(names)) for code, script, *names in map(str.split, _LISTED.split(","))}
_NAMED = {name: language.code for language in LANGUAGES.values() for name in language.names} | {"हिन्दी": "hi"}
_TAG = re.compile(r"([a-z]{2,3})(?:[-_][a-z0-9]+)*")
_OTHER_CODES = {"iw": "he", "jw": "jv", "nb": "no", "nn": "no", "hin": "hi", "eng": "en"}


def code_of(name: str) -> str | None:
    """The ISO 639 code that a name such as "Hindi" or a tag such as "hi-IN" stands for."""
    name = name.strip().lower()
    tag = _TAG.fullmatch(name)
    return _NAMED.get(name) or (_OTHER_CODES.get(tag[1], tag[1]) if tag else None)


def parse_language(typed: str) -> str:
    if code := code_of(typed):
        return code
    raise InputError(f"{typed!r} is no language that topicrawl knows by name. Give its ISO 639 code, such as hi or en.")


def is_indic(code: str | None) -> bool:
    """Whether it is written in a script that URLs have in Latin letters, by the rules of `romanisation`."""
    return code in LANGUAGES and any(romanise(name) != name for name in LANGUAGES[code].names)
