"""Takes out of a text what changes from one request to the next: clocks, counters and session ids."""

import re

import regex

from topicrawl.text.glossary import in_english, language_of_words
from topicrawl.text.words import words

# A page may say when it was made, how long that took and for whom. A timetable or a list of checksums has more.
_MAX_OF_A_KIND = 3
_CLOCK = re.compile(r"\d(?:\d{3}-\d\d-\d\d[T ]\d)?(?:\d?:\d\d:\d\d(?:\.\d+)?|\d{0,3}\.\d{1,9} ?(?:ms|s|sec|seconds)\b)")
_RANDOM = re.compile(r"\b(?:[0-9a-fA-F]{8}(?:-[0-9a-fA-F]{4}){3}-[0-9a-fA-F]{12}|[^\W_]{16,})\b")
_MIN_CAPITALS = 24  # A shorter token in capitals may be the number of a part or of a chassis.
_FIGURE = re.compile(r"\w*\d[\w.,:/-]*")
_DIGIT = re.compile(r"\d")
_SENTENCE_END = re.compile(r"((?<=[.!?।])\s+|\s[|·•]\s)")
# Counters stand in short sentences before or after the content, and near one of these words in any language.
_EDGE_LINES, _MAX_CHARACTERS, _MAX_WORDS, _NEAR_WORDS = 4, 100, 12, 2
_COUNTER_WORDS = "viewed viewing visitor ago".split()
# A clinic may have served 120 patients. These count only in a bare label, or beside a time or the word "page".
_LOOSE_WORDS = """views visits visited hits reads likes shares online generated rendered served cached printed retrieved
    accessed queries aufrufe 阅读 浏览""".split()
_MAX_LABEL_WORDS = 3
_TIME = re.compile(r"\d:\d\d")
_COUNTER_PHRASES = re.compile(
    r"\b(?:(?:(?:request|trace|ray) id|session|token)(?: id)? \w{6}|(?:current|server|local) time|time (?:now|is)\b"
    r"|read \w+(?: \w+)? times|visitors (?:today|so far|since))|^visitors [\d ]+$"
)
_MIN_SHARE_OF_MEANING = 0.15  # Of a foreign word, that falls to those English ones.
_PRICE = regex.compile(r"\p{Sc}")


def without_volatile(text: str) -> str:
    """The same string if there is nothing to take out."""
    if not _DIGIT.search(text):
        return text
    if len(_CLOCK.findall(text)) <= _MAX_OF_A_KIND:
        text = _CLOCK.sub("", text)
    lines = text.split("\n")
    filled = [number for number, line in enumerate(lines) if line]
    for number in {*filled[:_EDGE_LINES], *filled[-_EDGE_LINES:]}:
        if _DIGIT.search(line := lines[number]):
            lines[number] = _without_counters(line)
    return "\n".join(lines)


def _without_counters(line: str) -> str:
    if line.count("\t") > 1:  # A row of a table.
        return line
    if len(tokens := list(filter(_is_random, _RANDOM.findall(line)))) <= _MAX_OF_A_KIND:
        for token in tokens:
            line = line.replace(token, "")
    sentences = _SENTENCE_END.split(line)
    for number in range(len(sentences)) if len(line) <= 2 * _MAX_CHARACTERS else {0, len(sentences) - 1}:
        if _is_counter(sentences[number]):
            sentences[number] = _FIGURE.sub("", sentences[number])
    return "".join(sentences)


def _is_random(token: str) -> bool:
    is_mixed = token.isascii() and not (token.isalpha() or token.isdigit())
    return is_mixed and (len(token) >= _MIN_CAPITALS or not token.isupper())


def _is_counter(sentence: str) -> bool:
    if len(sentence) > _MAX_CHARACTERS or not _DIGIT.search(sentence) or len(found := words(sentence)) > _MAX_WORDS:
        return False
    places = [place for place, word in enumerate(found) if word[0].isdigit()]
    near = [word for place in places for word in found[max(0, place - _NEAR_WORDS) : place + _NEAR_WORDS + 1]]
    language = language_of_words(found)
    # As in "this page was opened 12 times", which languages say in too many ways to list.
    is_of_page = (
        len(places) == 1 and 1 < places[0] < len(found) - 1 and _any_means(found[:2], ["page", "pages"], language)
    )
    is_label = len(found) - len(places) <= _MAX_LABEL_WORDS or "page" in found or _TIME.search(sentence)
    wanted = _COUNTER_WORDS + _LOOSE_WORDS if is_label else _COUNTER_WORDS
    is_counted = is_of_page or _any_means(near, wanted, language) or _COUNTER_PHRASES.search(" ".join(found))
    return bool(is_counted) and not _PRICE.search(sentence)


def _any_means(some_words: list[str], wanted: list[str], language: str) -> bool:
    english = {**in_english(dict.fromkeys(some_words, 1.0), language), **dict.fromkeys(some_words, 1.0)}
    return sum(english.get(word, 0.0) for word in wanted) >= _MIN_SHARE_OF_MEANING
