"""Compares two pages that look alike by what is particular to each: title, figures, fields and passages.

Fingerprints only say how much text two pages share, and twenty products may share all but a price.
"""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence
from enum import Enum, auto
from functools import cached_property
from itertools import groupby

import regex

from topicrawl.pages.volatile import without_volatile
from topicrawl.text.words import paired_words

Words = tuple[str, ...]
_RUN_WORDS = 3
# By judgement: a light edit changes a word here and there, and about a sentence is something else to say.
_PASSAGE_WORDS = 10
_MAX_EDITED_WORDS = 2 * _RUN_WORDS - 1  # That one changed word can leave in no common run.
_MAX_FIELD_WORDS = 3  # Of a label and of its value. With more, the colon is that of a heading.
_IDENTIFIER = regex.compile(r"[a-z][A-Z]|\w_\w")
_CODE = regex.compile(r"\w(?:_\w|::\w|\(\)|\([^\W\d]{2})")
_SIGNS = regex.compile(r"\p{S}|-(?=\d)")
_MIN_WORDS_FOR_EDITS = 50  # Below this, any word is a large part of what a page says.


class Likeness(Enum):
    DISTINCT = auto()
    SAME = auto()
    FULLER = auto()
    """It says all that the other does, and more."""
    POORER = auto()


class Particulars:
    def __init__(self, title: str, text: str, outside_template: str | None = None, url: str = "") -> None:
        """`outside_template` is the text without what its site repeats."""
        self.title = title_words(title)
        self.url = url
        self._text = text
        self._outside_template = text if outside_template is None else outside_template

    @cached_property
    def lines(self) -> dict[str, Words]:
        return _lines(self._text)

    @cached_property
    def particular_lines(self) -> dict[str, Words]:
        return self.lines if self._outside_template == self._text else _lines(self._outside_template)

    @cached_property
    def words(self) -> list[str]:
        return [word for line in self.lines.values() for word in line]

    @cached_property
    def vocabulary(self) -> set[str]:
        return set(self.words)

    @cached_property
    def signs(self) -> list[str]:
        return [sign for line in self.lines for sign in _SIGNS.findall(line)]

    @cached_property
    def runs(self) -> set[Words]:
        return set(_runs(self.words))


def title_words(title: str) -> list[str]:
    """With the signs that tell C from C++ and C#."""
    return [*paired_words(without_volatile(title)), *(sign for sign in title if sign in "+#")]


def compare(one: Particulars, other: Particulars, *, is_one_site: bool) -> Likeness:
    """How `one` stands to `other`.

    A reprint on another site may have a new headline, and some of that site's furniture. Within a site, both differ.
    """
    is_retitled = one.title != other.title
    in_title, in_other = _figures(one.title), _figures(other.title)
    if is_retitled and (is_one_site or (in_title - in_other and in_other - in_title)):
        return Likeness.DISTINCT
    mine, theirs = _Surplus(one, other), _Surplus(other, one)
    if min(len(one.words), len(other.words)) < _MIN_WORDS_FOR_EDITS:
        return (
            Likeness.DISTINCT if is_retitled or (one.words, one.signs) != (other.words, other.signs) else Likeness.SAME
        )
    if mine.contradicts(theirs):
        return Likeness.DISTINCT
    if not (is_one_site or is_retitled):
        return Likeness.SAME
    if all(side.says_more or side.has_new_line or side.has_new_name for side in (mine, theirs)):
        return Likeness.DISTINCT
    if is_one_site and (mine.has_further_entries or theirs.has_further_entries):
        return Likeness.DISTINCT
    return Likeness.FULLER if mine.says_more else Likeness.POORER if theirs.says_more else Likeness.SAME


class _Surplus:
    """What a page has and another lacks."""

    def __init__(self, page: Particulars, other: Particulars) -> None:
        self._page = page
        self._other = other
        self._lines = {line: found for line, found in page.lines.items() if line not in other.lines}

    def contradicts(self, theirs: "_Surplus") -> bool:
        """Whether each has a value that the other lacks, between the same words or after the same label."""
        mine, others = _values(self._lines), _values(theirs._lines)
        return any(mine[key] - others[key] and others[key] - mine[key] for key in mine.keys() & others.keys())

    @cached_property
    def has_new_name(self) -> bool:
        """Entries from one mould differ in a name: a word that recurs, is in the title or URL, or is an identifier."""
        known = self._other.vocabulary
        new = Counter(word for line in self._particular for word in line if word not in known)
        identifiers = [token for line in self._lines for token in line.split() if _IDENTIFIER.search(token)]
        names = {*self._page.title, *paired_words(" ".join([self._page.url, *identifiers]))}
        return any(count > 1 or word in names for word, count in new.items())

    @cached_property
    def has_further_entries(self) -> bool:
        """A list of a class's members, or of all names in a manual, is no fuller copy of a shorter list."""
        known = self._other.vocabulary
        code = (token for line in self._lines for token in line.split() if _CODE.search(token) and "/" not in token)
        return any(not known.issuperset(paired_words(token)) for token in code)

    @cached_property
    def says_more(self) -> bool:
        found = [word for line in self._particular for word in line]
        has_figure = bool(_figures(found) - self._other.vocabulary)
        are_new = _are_new(found, self._other.runs)
        longest = max((len(list(run)) for is_new, run in groupby(are_new) if is_new), default=0)
        return has_figure or longest >= _PASSAGE_WORDS

    @cached_property
    def has_new_line(self) -> bool:
        """One that no edit of a word or two would give, however short it is."""
        known = self._other.vocabulary

        def is_new(line: Words) -> bool:
            is_rewritten = sum(_are_new(line, self._other.runs)) > max(_MAX_EDITED_WORDS, len(line) / 2)
            return is_rewritten or 2 * sum(word not in known for word in line) > len(line)

        return any(map(is_new, self._particular))

    @cached_property
    def _particular(self) -> list[Words]:
        return [found for line, found in self._page.particular_lines.items() if line not in self._other.lines]


def _are_new(some_words: Sequence[str], known: set[Words]) -> list[bool]:
    """For each, whether it is in none of the known runs."""
    are_new = [True] * len(some_words)
    for start, run in enumerate(_runs(some_words)):
        if run in known:
            are_new[start : start + _RUN_WORDS] = [False] * _RUN_WORDS
    return are_new


def _lines(text: str) -> dict[str, Words]:
    return {line: tuple(paired_words(line)) for line in without_volatile(text).split("\n") if line}


def _runs(some_words: Sequence[str]) -> Iterator[Words]:
    return zip(*(some_words[offset:] for offset in range(_RUN_WORDS)), strict=False)


def _is_figure(word: str) -> bool:
    """A number, or an identifier with a digit."""
    return not word.isalpha() and any(map(str.isdigit, word))


def _figures(some_words: Iterable[str]) -> set[str]:
    return set(filter(_is_figure, some_words))


def _values(lines: dict[str, Words]) -> dict[Words, set[Words]]:
    """By the two words around each row of figures, and by the label of each short "label: value" line or table row."""
    values: defaultdict[Words, set[Words]] = defaultdict(set)
    for line, found in lines.items():
        groups = [(is_figure, tuple(group)) for is_figure, group in groupby(["", *found, ""], _is_figure)]
        for (_, before), (is_figure, figures), (_, after) in zip(groups, groups[1:], groups[2:], strict=False):
            if is_figure:
                values[before[-1], after[0]].add(figures)
        label, _, value = line.replace(":", "\t").partition("\t")
        parts = paired_words(label), paired_words(value)
        if value and ("\t" in line or max(map(len, parts)) <= _MAX_FIELD_WORDS):
            values[(label,)].add((*parts[1], *_SIGNS.findall(value)))
    return values
