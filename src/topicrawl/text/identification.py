"""Which languages a text is in. Stretches from all over it are identified one by one."""

import re
from collections import Counter
from functools import cache
from typing import Any

from topicrawl.text.glossary import is_english_word, language_of_words
from topicrawl.text.languages import code_of
from topicrawl.text.words import paired_words, script

_MIN_BYTES = 40
_STRETCH_CHARACTERS, _MAX_STRETCHES = 300, 10
_MIN_SHARE = 0.15  # Of a text, for a further language to be named.
# These make up about a quarter of English prose, and at most a twentieth of any other language's.
_ENGLISH = frozenset("the and of to that with is are this from which it be you for not by or can has have".split())
_MIN_ENGLISH_SHARE = 0.1
_MIN_OTHER_SCRIPT = 0.2  # Of the words. Technical text in any language is full of English names.
_SWITCH = 25.0  # In log odds: a stretch is often a little more like a close relative of its text's language.
# Each of these scripts is all but one language's own, and the model lacks that language or errs on short texts.
_OF_SCRIPT = {"MYANMAR": "my", "HANGUL": "ko", "HIRAGANA": "ja", "KATAKANA": "ja", "THAANA": "dv"}
_NOT_PROSE = re.compile(r"^[ >]*```.*?(?:^[ >]*```|\Z)|`[^`\n]*`|\]\([^)\s]*\)", re.MULTILINE | re.DOTALL)


def identify_language(text: str) -> str | None:
    """The ISO 639 code of the text's main language, or None if there is too little to tell.

    Lists and code count as English, but only where there is no prose.
    """
    stretches = _stretches(text)
    if found := _of_prose(stretches, None):
        return found[0]
    return "en" if any(map(is_english_word, paired_words(" ".join(stretches)))) else None


def language_of_part(markdown: str, page_language: str | None) -> str | None:
    """Of a chunk, which has its page's language unless its prose shows another."""
    return next(iter(_of_prose(_stretches(_NOT_PROSE.sub(" ", markdown)), page_language)), page_language)


def all_languages(text: str, main: str | None) -> tuple[str, ...]:
    """The main language, and then the others that a good part of the text is in."""
    return tuple(dict.fromkeys([main, *_of_prose(_stretches(text), main)])) if main else ()


def _stretches(text: str) -> list[str]:
    count = min(_MAX_STRETCHES, len(text) // _STRETCH_CHARACTERS)
    if count < 2:
        return [text] if len(text.strip().encode(errors="replace")) >= _MIN_BYTES else []
    starts = [number * len(text) // count for number in range(count)]
    return [text[start : start + _STRETCH_CHARACTERS] for start in starts]


def _of_prose(stretches: list[str], likely: str | None) -> list[str]:
    """The languages of those stretches that are prose, the most used first."""
    known: list[tuple[str, str]] = []
    unsure: list[tuple[dict[str, float], str]] = []
    for stretch in stretches:
        found = [word for word in paired_words(stretch) if word[0].isalpha()]
        others = [word for word in found if not word.isascii() and script(word) != "LATIN"]
        if len(others) > _MIN_OTHER_SCRIPT * len(found):
            if language := _by_script(others):
                known.append((language, stretch))
            else:
                unsure.append((_log_odds(re.sub("[A-Za-z]+", "", stretch)), stretch))
        elif sum(word in _ENGLISH for word in found) > _MIN_ENGLISH_SHARE * len(found):
            known.append(("en", stretch))
        elif language_of_words(found) != "en":
            unsure.append((_log_odds(stretch), stretch))
    if unsure:
        usual = likely or max(unsure[0][0], key=lambda code: sum(odds[code] for odds, _ in unsure))
        for odds, stretch in unsure:
            best = max(odds, key=odds.__getitem__)
            known.append((usual if usual in odds and odds[best] - odds[usual] < _SWITCH else best, stretch))
    counts = Counter(language for language, _ in known)
    sizes: Counter[str] = Counter()  # In bytes, which favours a page's own script over the English that it quotes.
    for language, stretch in known:
        sizes[language] += len(stretch.encode(errors="replace"))
    return [language for language, _ in sizes.most_common() if counts[language] >= _MIN_SHARE * len(known)]


def _by_script(found: list[str]) -> str | None:
    shown = Counter(_OF_SCRIPT[name] for name in map(script, found) if name in _OF_SCRIPT)
    return next((code for code, count in shown.most_common(1) if count > _MIN_OTHER_SCRIPT * len(found)), None)


def _log_odds(text: str) -> dict[str, float]:
    """For each language. The model's varieties of Norwegian have one code, for which the likelier stands."""
    return {_code_of(name): float(odds) for name, odds in reversed(_model().rank(text.encode(errors="replace")))}


@cache
def _code_of(name: str) -> str:
    return code_of(name) or name


@cache
def _model() -> Any:
    from py3langid.langid import MODEL_FILE, LanguageIdentifier  # Only text that is not English needs it.

    return LanguageIdentifier.from_pickled_model(MODEL_FILE)
