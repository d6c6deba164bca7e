"""Which language a text is in."""

import sys

import regex

from topicrawl.text.languages import code_of

_SAMPLE_CHARACTERS = 1500
_MIN_CHARACTERS = 40
_UNPRINTABLE = regex.compile(r"\p{C}")  # CLD2 refuses text with control characters.


def identify_language(text: str) -> str | None:
    """The ISO 639 code of the text's main language, or None if there is too little to tell."""
    start = max(0, (len(text) - _SAMPLE_CHARACTERS) // 3)
    sample = _UNPRINTABLE.sub(" ", text[start : start + _SAMPLE_CHARACTERS])
    if len(sample) < _MIN_CHARACTERS:
        return None
    if sys.version_info >= (3, 14):  # CLD2 loads a hundred times faster, but has no wheels here.
        import py3langid

        code = str(py3langid.classify(sample)[0])
    else:
        import pycld2

        code = str(pycld2.detect(sample, isPlainText=True)[2][0][1]).partition("-")[0]
    return None if code in ("un", "xx", "zxx") else code_of(code)
