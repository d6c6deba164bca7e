"""English words as they sound in India. People type "school" for स्कूल, which spelt letter by letter is "skul"."""

import re
from functools import lru_cache

_C = "[bcdfgjklmnpqrstvwxz]"
_SILENT_E = f"(?={_C}(?:e[sd]?|e(?:ly|ment|less|ful))$)"


def _rules(*pairs: tuple[str, str]) -> list[tuple[re.Pattern[str], str]]:
    return [(re.compile(pattern), to) for pattern, to in pairs]


# The regular part of English spelling, in order. A capital is a sound that later rules must leave alone.
_USUAL = _rules(
    ("^[kg](?=n)|^p(?=[sn])|^w(?=r)|(?<=m)[bn]$|(?<=[aeiou])h(?![aeiouy])", ""),
    ("ign(?=s?$)", "AIn"),
    ("igh", "AI"),
    ("(?<=[aeiou])gh", ""),
    ("a(?=[ts]ion)", "E"),
    ("(?:ss?|[tc])i(?=[ao])", "sh"),
    ("ture", "CHAr"),
    ("t?ch(?=[rln])|(?<=^s)ch|ck", "k"),
    ("t?ch", "CH"),
    ("s?c(?=[eiy])", "s"),
    ("c", "k"),
    ("gu(?=[ei])", "G"),
    ("que$", "k"),
    ("qu", "kv"),
    ("x", "ks"),
    ("wh", "vh"),
    ("d?g(?=[eiy])", "j"),
    (f"^e?u(?={_C}[aeiou])|^eu|(?<=[bcfhkmnp])(?:ew|ue$|u(?={_C}[aeiou]))", "YU"),
    (f"(?<![aeiou])[iy]{_SILENT_E}|i(?=[nl]d$)", "AI"),
    (f"(?<![aeiou])a{_SILENT_E}|a[iy]|ei", "E"),
    (f"(?<![aeiou])u{_SILENT_E}|oo|ew|ue$|ui", "U"),
    ("e[ea]|ie|e?y$", "I"),
    (f"(?<={_C})y", "i"),
    ("oa|ow$|a[uw]", "O"),
    (f"[eiu](?=r(?:{_C}|$))|o(?=[nr]s?$)(?<=...o)|u(?={_C})", "a"),
    (f"(?<=..{_C})e(?=s?$)", ""),
)
# The spelling does not say whether these hold: virus and silver, bank and park, chemical and church, house and soup.
# So too python, and the ending of typhoid and thyroid.
_OTHER = _rules(
    (f"^({_C}*)[iy](?=(?:{_C}|[pt]h)[aeiouy])", r"\1AI"),
    ("(?<=..)oi(?=ds?$)", "AI"),
    (f"^({_C}+)i(?=[aeo])", r"\1AY"),
    (f"^({_C}*)a(?={_C})(?!r{_C})", r"\1AI"),
    ("ch", "k"),
    ("o[uw]", "AU"),
    ("gue$", "GU"),
    ("g(?=[ei])", "G"),
)


@lru_cache(maxsize=10_000)
def hearings(word: str) -> tuple[str, ...]:
    """The word as it is, and as `romanise` would spell it if it were an English word in Devanagari."""
    return tuple(dict.fromkeys([word, _said(word, _USUAL), _said(word, _OTHER + _USUAL)]))


def _said(word: str, rules: list[tuple[re.Pattern[str], str]]) -> str:
    said = word
    for pattern, to in rules:
        said = pattern.sub(to, said)
    return re.sub(r"(.)\1", r"\1", said.lower()).replace("w", "v") or word
