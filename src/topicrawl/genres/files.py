"""Reads lists of URLs, labelled or not, and lists of words, as people and spreadsheets save them."""

import codecs
import csv
import gzip
import io
import lzma
import re
import unicodedata
import zlib
from collections import Counter
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from pathlib import Path

from topicrawl.errors import InputError
from topicrawl.pages.decoding import decode, is_binary
from topicrawl.urls.parsing import resolve

_URL = re.compile(
    r"https?://[^\s/?#]+(?:[/?#].*)?|(?:[^\s/?#.@:,;|\"'=()]+\.)+[^\W\d_][^\s/?#.@:,;|\"'=()]+\.?(?::\d+)?(?:[/?#]\S*)?",
    re.IGNORECASE,
)
_LOCAL_URL = re.compile(r"""["'\s]*((?:localhost|\d{1,3}(?:\.\d{1,3}){3})(?::\d+)?(?:/[^\s"',;]*)?)(?:["'\s,;]|$)""")
_URL_HEADER = re.compile(
    r"^[^/]*\b(?:urls?|links?|seeds?|(?:web)?sites?|address|domains?|pages?)\b[^/]*$", re.IGNORECASE
)
_QUOTED = re.compile(r'\s*"([^"]+)"\s*[\t,;|]')
_SEPARATORS = "\t,;| "
_LINE_END = re.compile(r"\r\n|[\r\n]")
_LABEL_HEADER = re.compile(r"(?:label|class|genre|categor|topic|section|tag)", re.IGNORECASE)
_INVISIBLE = dict.fromkeys(map(ord, "\ufeff\u200b\u200e\u200f\x1a"))
_UNPACK: dict[str, Callable[[bytes], bytes]] = {".gz": gzip.decompress, ".xz": lzma.decompress}
_SAMPLE_LINES = 300
_CHUNK_BYTES = 1 << 19


@dataclass(slots=True)
class Labelled:
    urls: list[str] = field(default_factory=list)
    labels: list[str] = field(default_factory=list)
    problems: list[str] = field(default_factory=list)
    """One for each line that was left out."""


def read_text(path: Path) -> str:
    try:
        content = path.expanduser().read_bytes()
        content = _UNPACK[path.suffix](content) if path.suffix in _UNPACK else content
    except (OSError, EOFError, zlib.error, lzma.LZMAError) as error:
        raise InputError(f"Cannot read {path}: {getattr(error, 'strerror', None) or error}. Check the path.") from None
    if codec := _wide_codec(content):
        return content.decode(codec, "replace").translate(_INVISIBLE)
    if is_binary(content):
        raise InputError(f"{path} is not a text file. Unpack it, or save it as CSV or plain text.")
    return decode(content, may_declare=False).translate(_INVISIBLE)


def read_words(path: Path) -> list[str]:
    """Entries are set apart by lines, tabs, commas or semicolons; in a file of one line, also by spaces."""
    lines = [line for line in _LINE_END.split(read_text(path)) if line.strip() and not line.lstrip().startswith("#")]
    entries = [entry.strip().strip('"') for line in lines for entry in re.split("[\t,;|]", line) if entry.strip()]
    if not entries:
        raise InputError(f"{path} has no words. Give a file with one on each line.")
    return entries[0].split() if len(entries) == 1 else entries


def read_table(path: Path) -> tuple[str, list[tuple[int, list[str]]]]:
    """The separator and the numbered rows of a table with URLs beside something else; no rows if it is none."""
    lines = _meant(_LINE_END.split(read_text(path)), 1)
    separator = _separator([line for _, line in lines])
    return separator, [(number, _cells(line, separator)) for number, line in lines] if separator else []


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


def stream_urls(stream: io.BufferedIOBase) -> Iterator[list[tuple[int, str, str | None]]]:
    """Batches of the lines that have arrived: each one's number, its text, and its URL if it has one."""
    chunk = stream.read1(_CHUNK_BYTES)
    if not _wide_codec(chunk) and is_binary(chunk):
        raise InputError("The input is not text. Unpack it, or save it as CSV or plain text.")
    decoder = codecs.getincrementaldecoder(_wide_codec(chunk) or "utf-8")("replace")
    lines_of, rest, number, separator = io.IncrementalNewlineDecoder(decoder, translate=True), "", 0, None
    while True:
        *lines, rest = (rest + lines_of.decode(chunk, final=not chunk) + ("" if chunk else "\n")).split("\n")
        numbered = _meant(lines, number + 1)
        number += len(lines)
        if separator is None and numbered:
            separator = _separator([line for _, line in numbered], least_share=0.8)
        yield [(n, line, _url_in(line, separator or "")) for n, line in numbered]
        if not chunk:
            return
        chunk = stream.read1(_CHUNK_BYTES)


def urls_in(path: Path) -> tuple[list[str], list[tuple[int, str]]]:
    """A list's URLs, and its numbered lines that have none. A header is not among those."""
    lines = _meant(_LINE_END.split(read_text(path)), 1)
    has_header = bool(lines and _URL_HEADER.search(lines[0][1]))
    heading = [own for own in _SEPARATORS.strip(" ") if has_header and own in lines[0][1]]
    separator = heading[0] if heading else _separator([line for _, line in lines], least_share=0.5)
    found = [(number, line, _url_in(line, separator) or _first_url(line)) for number, line in lines]
    found = [
        (number, line, url if url and resolve(url if "://" in url else f"http://{url}") else None)
        for number, line, url in found
    ]
    bad = [(n, line) for n, line, url in found if not url and not (has_header and n == lines[0][0])]
    return [url for _, _, url in found if url], bad


def _first_url(line: str) -> str | None:
    """Of a line that is not like the others."""
    local = _LOCAL_URL.match(line)
    return local[1] if local else _url_in(re.split("[\t,;|]", line)[0], "")


def _url_in(line: str, separator: str) -> str | None:
    quoted = _QUOTED.match(line)
    cells = _cells(line, separator) if separator else [quoted[1] if quoted else line.strip().strip("\"'<>")]
    return next(filter(_URL.fullmatch, cells), None)


def _add_file(found: Labelled, path: Path) -> None:
    separator, rows = read_table(path)
    if not rows:
        raise InputError(f"{path} has no line with a URL and a label, such as: https://example.org/flu,health")
    usable = [row for _, row in rows if len(row) > 1 and any(map(_URL.fullmatch, row))]
    width = Counter(map(len, usable)).most_common(1)[0][0]
    columns = list(zip(*(row for row in usable if len(row) == width), strict=True))
    at = max(range(width), key=lambda n: sum(map(bool, map(_URL.fullmatch, columns[n][:_SAMPLE_LINES]))))
    first = next(place for place, (_, row) in enumerate(rows) if any(map(_URL.fullmatch, row)))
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
        if _URL.fullmatch(url) and label:
            found.urls.append(url)
            found.labels.append(" ".join(label.split()))
        else:
            problem = "has no label" if _URL.fullmatch(url) else "is not a URL"
            found.problems.append(f"{path}, line {number}: {url[:80]!r} {problem}")


def _label_column(path: Path, columns: list[tuple[str, ...]], url_at: int, header: list[str]) -> int:
    others = [n for n, column in enumerate(columns) if n != url_at and any(column)]
    named = [n for n in others if header and _LABEL_HEADER.match(header[n])]
    repeating = [n for n in others if 1 < len(set(columns[n])) < len(columns[n])]
    for candidates in named, others, repeating:
        if len(candidates) == 1:
            return candidates[0]
    raise InputError(f'Cannot tell which column of {path} has the labels. Give it a header, with that one as "label".')


def _meant(lines: list[str], first_number: int) -> list[tuple[int, str]]:
    """Without empty rows and comments."""
    numbered = enumerate((line if line.isascii() else line.translate(_INVISIBLE) for line in lines), first_number)
    return [
        (n, line) for n, line in numbered if line.strip(f'{_SEPARATORS}"\xa0') and not line.startswith(("#", "sep="))
    ]


def _separator(lines: list[str], least_share: float = 0.0) -> str:
    """The one that most often sets a URL apart from something else; empty if none does."""
    sample = lines[:_SAMPLE_LINES]
    counts = {
        separator: sum(len(row := _cells(line, separator)) > 1 and any(map(_URL.fullmatch, row)) for line in sample)
        for separator in _SEPARATORS
    }
    best = max(counts, key=counts.__getitem__)
    return best if counts[best] > max(0, least_share * (len(sample) - 1)) else ""


def _cells(line: str, separator: str) -> list[str]:
    if separator == " ":
        return [cell.strip('"') for cell in line.split()]
    cells = line.split(separator)
    if '"' in line and len(line) < csv.field_size_limit():
        cells = next(csv.reader([line], delimiter=separator, skipinitialspace=True))
    cells = [cell.strip() for cell in cells]
    while cells and not cells[-1]:
        cells.pop()
    return cells


def _wide_codec(start: bytes) -> str | None:
    if start.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)):
        return "utf-16"
    for codec, high in ("utf-16-le", start[1:200:2]), ("utf-16-be", start[:200:2]):
        if high and high.count(0) > 0.8 * len(high) and start[:200].count(0) == high.count(0):
            return codec
    return None
