"""The figures that a page reports, apart from those that any endless series makes up: dates and page numbers."""

import re
from itertools import islice, pairwise
from zlib import crc32

from topicrawl.urls.parsing import path_of

_SAMPLE, _MAX_LINES, _MAX_LINE_CHARACTERS = 24, 200, 1000
_DIGIT = re.compile(r"\d")
_NUMBER = re.compile(r"\d{1,18}(?:[.,]\d{1,18})*")
_YEAR = r"(?:1[5-9]|2\d)\d\d"
# A word stands for the month, so that this holds in any language.
_DATE = re.compile(
    rf"\b(?:\d{{4}}[-/年] ?\d\d?(?:[-/月] ?\d\d?)?|\d\d?[-/.]\d\d?[-/.]\d{{2,4}}|\d\d?:\d\d(?::\d\d)?"
    rf"|(?:\d\d?[^\s\d]{{0,2}} (?:[^\s\d]{{1,12}} ){{0,3}})?{_YEAR})(?![.,]?\d)"
)
_PAGE_SIZES = (1, 5, 10, 12, 15, 20, 24, 25, 30, 50, 100)
_WEEK = 7


def readings_in(text: str, url: str) -> list[int]:
    """Hashes of a sample of the lines with such figures: the lowest, which are the same on all pages with them."""
    echoes = _echoes_of(url)
    hashes = set()
    for line in islice(filter(_DIGIT.search, text.split("\n")), _MAX_LINES):
        undated = _DATE.sub("", line[:_MAX_LINE_CHARACTERS])
        figures = [figure for figure in _NUMBER.findall(undated) if figure.replace(",", "").lstrip("0") not in echoes]
        if figures and not _count_up(figures):
            label = _NUMBER.sub("", undated).split()[:1] if "\t" in line else []
            hashes.add(crc32(" ".join([*label, *figures]).encode()))
    return sorted(hashes)[:_SAMPLE]


def _echoes_of(url: str) -> set[str]:
    """What a page can work out from the numbers in its URL: its neighbours, and which results it would show."""
    numbers = list(map(int, re.findall(r"\d{1,18}", f"{path_of(url)}?{url.partition('?')[2]}")))[-3:]
    near = {number + step for number in numbers for step in (-1, 0, 1)}
    offsets = {number + size + step for number in numbers for size in _PAGE_SIZES for step in (-1, 0)}
    firsts = {number * size + step for number in near for size in _PAGE_SIZES for step in (0, 1)}
    return set(map(str, near | offsets | firsts))


def _count_up(figures: list[str]) -> bool:
    """As the days in a calendar's row and the numbers of a list's pages do."""
    if len(figures) < _WEEK // 2 or not all(map(str.isdigit, figures)):
        return False
    return all(int(after) in (int(before) + 1, 1) for before, after in pairwise(figures))
