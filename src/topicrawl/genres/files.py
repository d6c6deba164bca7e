"""Reads files of labelled URLs, and lists of words."""

import re
import unicodedata
from collections import Counter
from dataclasses import dataclass, field
from pathlib import Path

from topicrawl.errors import InputError
from topicrawl.inputs.text import read_text
from topicrawl.inputs.url_lists import LINE_END, SAMPLE_LINES, URL, read_table

_LABEL_HEADER = re.compile(r"(?:label|class|genre|categor|topic|section|tag)", re.IGNORECASE)


@dataclass(slots=True)
class Labelled:
    urls: list[str] = field(default_factory=list)
    labels: list[str] = field(default_factory=list)
    problems: list[str] = field(default_factory=list)
    """One for each line that was left out."""


def read_words(path: Path) -> list[str]:
    """Entries are set apart by lines, tabs, commas or semicolons; in a file of one line, also by spaces."""
    lines = [line for line in LINE_END.split(read_text(path)) if line.strip() and not line.lstrip().startswith("#")]
    entries = [entry.strip().strip('"') for line in lines for entry in re.split("[\t,;|]", line) if entry.strip()]
    if not entries:
        raise InputError(f"{path} has no words. Give a file with one on each line.")
    return entries[0].split() if len(entries) == 1 else entries


def read_labelled(paths: list[Path]) -> Labelled:
    found = Labelled()
    for path in paths:
        _add_file(found, path)
    counts, commonest = Counter(found.labels), {}
    keys = {label: unicodedata.normalize("NFKC", label).casefold().rstrip(".\0") for label in counts}
    for label, _ in reversed(counts.most_common()):
        commonest[keys[label]] = label
    found.labels = [commonest[keys[label]] for label in found.labels]
    return found


def _add_file(found: Labelled, path: Path) -> None:
    separator, rows = read_table(path)
    if not rows:
        raise InputError(f"{path} has no line with a URL and a label, such as: https://example.org/flu,health")
    usable = [row for _, row in rows if len(row) > 1 and any(map(URL.fullmatch, row))]
    width = Counter(map(len, usable)).most_common(1)[0][0]
    columns = list(zip(*(row for row in usable if len(row) == width), strict=True))
    at = max(range(width), key=lambda n: sum(map(bool, map(URL.fullmatch, columns[n][:SAMPLE_LINES]))))
    first = next(place for place, (_, row) in enumerate(rows) if any(map(URL.fullmatch, row)))
    header = rows[first - 1][1] if first and len(rows[first - 1][1]) == width else []
    label_at = _label_column(path, columns, at, header)
    if header and header[label_at] in columns[label_at]:  # It is a bad first row.
        header = []
    rows = [(number, row) for number, row in rows if row != header]
    for number, row in rows:
        if extra := max(0, len(row) - width):  # The separator is in the URL, or with spaces in the label, unquoted.
            start = label_at if separator == " " else at
            row[start : start + extra + 1] = [separator.join(row[start : start + extra + 1])]
        url, label = (row[n] if n < len(row) else "" for n in (at, label_at))
        if URL.fullmatch(url) and label:
            found.urls.append(url)
            found.labels.append(" ".join(label.split()))
        else:
            problem = "has no label" if URL.fullmatch(url) else "is not a URL"
            found.problems.append(f"{path}, line {number}: {url[:80]!r} {problem}")


def _label_column(path: Path, columns: list[tuple[str, ...]], url_at: int, header: list[str]) -> int:
    others = [n for n, column in enumerate(columns) if n != url_at and any(column)]
    named = [n for n in others if header and _LABEL_HEADER.match(header[n])]
    repeating = [n for n in others if 1 < len(set(columns[n])) < len(columns[n])]
    for candidates in named, others, repeating:
        if len(candidates) == 1:
            return candidates[0]
    raise InputError(f'Cannot tell which column of {path} has the labels. Give it a header, with that one as "label".')
