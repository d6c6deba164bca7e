"""Text nodes that hold several units, or a unit with its label: finds where to split them, and what to strip."""

import re
from collections import Counter
from dataclasses import replace
from itertools import pairwise
from statistics import fmean, median

from topicrawl.pages.facts import kinds
from topicrawl.records.alignment.units import Unit, trimmed
from topicrawl.text.words import STOP_WORDS

_MARKS = (" | ", " · ", " • ", " - ", " – ", " — ", " / ", "; ", " (", ") ", ", ", " ... ")
_REGULAR = 0.8
_LONGEST_COMPOSITE = 110  # In longer text, marks are punctuation, and only a value at either end is split off.
_COUNT = re.compile(r"(?:[^\s\d]{1,20} ){0,2}\d[\d.,]*\w{0,2}%?(?: [^\s\d]{1,20}){0,2}")
_TOKEN = re.compile(r"\d[\d.,:/-]*\w*|[^\W\d_]+\d\S*|[^\s\d]+")


def is_headline(units: list[Unit]) -> bool:
    """Titles are kept whole, however regular their dashes and brackets are."""

    def is_one(unit: Unit) -> bool:
        link = unit.leaf.link
        return bool(link and not link.is_block) or unit.is_heading

    return fmean(map(is_one, units)) > 0.5


def learn_separators(units: list[Unit]) -> list[str]:
    texts = [unit.text for unit in units if unit.kind == kinds.TEXT]
    if len(texts) < max(2, _REGULAR * len(units)) or is_headline(units) or len(set(texts)) < 2:
        return []
    things = [kinds.things_in(text) for text in texts]
    bare = [_masked(text, own) for text, own in zip(texts, things, strict=True)]
    is_short = median(map(len, texts)) <= _LONGEST_COMPOSITE
    separators = []
    for mark in _MARKS if is_short else _MARKS[:3]:
        counts = Counter(text.count(mark) for text in bare)
        usual, holders = counts.most_common(1)[0]
        is_regular = 0 < usual <= (1 if mark == "; " else 8) and holders >= _REGULAR * len(texts)
        is_plain = mark in _MARKS[:3] and counts[0] <= len(texts) / 2
        is_punctuation = mark in (", ", " ... ", " (", ") ") and not all(
            any(map(_is_value, text.split(mark))) for text in texts[:5]
        )
        if (is_regular and not is_punctuation) or is_plain:
            separators.append(mark)
    for kind, holders in Counter(kind for own in things for kind in {thing[2] for thing in own}).items():
        at_edges = sum(any(thing[2] == kind for thing in _at_edges(*pair)) for pair in zip(texts, things, strict=True))
        if (holders if is_short and median(map(len, texts)) < 70 else at_edges) >= _REGULAR * len(texts):
            separators.append(f"<{kind}>" if is_short else f"<{kind} at an end>")
    return separators


def split_unit(unit: Unit, separators: list[str]) -> list[Unit]:
    text, cuts = unit.text, {0, len(unit.text)}
    things = kinds.things_in(text)
    bare = _masked(text, things)
    for mark in separators:
        if not mark.startswith("<"):
            cuts.update(match.start() + 1 for match in re.finditer(re.escape(mark), bare))
    marked = sorted(cuts)
    for start, end, kind in things:
        if f"<{kind}>" in separators or (
            f"<{kind} at an end>" in separators and (start, end, kind) in _at_edges(text, things)
        ):
            before = text[max(cut for cut in marked if cut <= start) : start].split()
            after = text[end : min(cut for cut in marked if cut >= end)].split()
            # A word or two beside a value are its label, as in "Updated on" or "per night".
            if len(before) > 2 or (before and not _is_wording(before)):
                cuts.add(start)
            if len(after) > 2 or (after and not _is_wording(after)):
                cuts.add(end)
    texts = filter(
        None,
        (
            trimmed(trimmed(text[start:end]).removeprefix("/ ").removeprefix("... "))
            for start, end in pairwise(sorted(cuts))
        ),
    )
    return [
        replace(unit, text=own, kind=kinds.kind_of(own), label="" if n else unit.label) for n, own in enumerate(texts)
    ]


def learn_affixes(units: list[Unit]) -> tuple[str, str]:
    """The words that nearly all values start with, and those that they end with, if they read as a label."""
    texts = [unit.text for unit in units if unit.kind == kinds.TEXT]
    if len(texts) < max(2, len(units) / 2) or median(map(len, texts)) > _LONGEST_COMPOSITE:
        return "", ""
    tokens = [_TOKEN.findall(text) for text in texts]
    prefix = " ".join(_shared(tokens))
    suffix = " ".join(reversed(_shared([own[::-1] for own in tokens])))
    for before, after in (prefix, suffix), (prefix, ""), ("", suffix):
        rests = [stripped(text, before, after) for text in texts]
        is_title = is_headline(units) and len(f"{before} {after}".split()) > 2
        if (before or after) and not is_title and fmean(map(_is_bare_value, rests)) >= _REGULAR:
            return before, "" if before else after  # After a label, the last words are a unit of measure.
    if prefix.lower().startswith("by ") or prefix.lower() == "by":
        return prefix[:2], ""
    names_it = prefix.endswith(":") or (prefix.split() or [""])[-1].lower() in STOP_WORDS - {"the", "a", "an"}
    return prefix if names_it and not is_headline(units) and len(set(texts)) > 1 else "", ""


def stripped(text: str, prefix: str, suffix: str) -> str:
    """A plural counts as its singular: "1 review" and "2 reviews" lose the same suffix."""
    if prefix and text.casefold().startswith(prefix.casefold()):
        text = text[len(prefix) :]
    if suffix:
        text = re.sub(rf"(?i){re.escape(suffix.removesuffix('s'))}s?$", "", text)
    return trimmed(text) if prefix or suffix else text


def _shared(tokens: list[list[str]]) -> list[str]:
    shared: list[str] = []
    while len(shared) < 4:
        n = len(shared)
        words = [own[n] for own in tokens if len(own) > n + 1]
        counts = Counter(word.casefold().removesuffix("s") for word in words)
        if not words or max(counts.values()) < _REGULAR * len(tokens):
            break
        word = Counter(words).most_common(1)[0][0]
        if word[0].isdigit() or word.lower() in kinds.CURRENCIES:
            break
        shared.append(word)
    return shared


def _masked(text: str, things: list[tuple[int, int, str]]) -> str:
    for start, end, _ in things:
        text = f"{text[:start]}{'0' * (end - start)}{text[end:]}"
    return text


def _at_edges(text: str, things: list[tuple[int, int, str]]) -> list[tuple[int, int, str]]:
    return [thing for thing in things if thing[0] <= 1 or thing[1] >= len(text) - 1]


def _is_wording(words: list[str]) -> bool:
    return all(
        word.islower() or word.lower() in STOP_WORDS or len(word) == 1 for word in words[1:] or words
    ) and not any(map(str.isdigit, "".join(words)))


def _is_value(text: str) -> bool:
    text = trimmed(text)
    return kinds.kind_of(text) != kinds.TEXT or bool(_COUNT.fullmatch(text))


def _is_bare_value(text: str) -> bool:
    return kinds.kind_of(text) != kinds.TEXT or (len(text) < 8 and text[:1].isdigit() and " " not in text)
