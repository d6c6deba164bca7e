"""Finds the URLs in a list or a table, whatever its separator and its header."""

import codecs
import csv
import io
import re
from collections.abc import Iterator
from pathlib import Path

from topicrawl.errors import InputError
from topicrawl.inputs.text import INVISIBLE, read_text, wide_codec
from topicrawl.pages.decoding import is_binary
from topicrawl.urls.parsing import resolve

URL = re.compile(
    r"https?://[^\s/?#]+(?:[/?#].*)?|(?:[^\s/?#.@:,;|\"'=()]+\.)+[^\W\d_][^\s/?#.@:,;|\"'=()]+\.?(?::\d+)?(?:[/?#]\S*)?",
    re.IGNORECASE,
)
_LOCAL_URL = re.compile(r"""["'\s]*((?:localhost|\d{1,3}(?:\.\d{1,3}){3})(?::\d+)?(?:/[^\s"',;]*)?)(?:["'\s,;]|$)""")
_URL_HEADERS = [  # The plainest name first, as "url" goes before "source url", and that before "page".
    re.compile(name, re.IGNORECASE)
    for name in (
        r"(?:(?:seed|start|target|page) ?)?ur[il]s? ?\d*",
        r"(?!.*(?:source|refer|parent|found|from|image|logo)).*\b(?:ur[il]s?|links?|seeds?|href)\b.*",
        r".*\b(?:ur[il]s?|links?|(?:web)?sites?|address|domains?|(?:home)?pages?)\b.*",
    )
]
_MAX_HEAD_LINES = 5
_RULE = re.compile(r"\s*(?:```\w*|[-|: ]{3,})\s*")  # A Markdown fence, or the line under a table's header.
_BETWEEN_URLS = re.compile(r"[,;|]?\s+(?=https?://)|[,;|](?=https?://)", re.IGNORECASE)
_QUOTED = re.compile(r'\s*"([^"]+)"\s*[\t,;|]')
_SEPARATORS = "\t,;| "
LINE_END = re.compile(r"\r\n|[\r\n]")
SAMPLE_LINES = 300
_CHUNK_BYTES = 1 << 19


def read_table(path: Path) -> tuple[str, list[tuple[int, list[str]]]]:
    """The separator and the numbered rows of a table with URLs beside something else; no rows if it is none."""
    lines = _meant(LINE_END.split(read_text(path)), 1)
    separator = _separator([line for _, line in lines])
    return separator, [(number, _cells(line, separator)) for number, line in lines] if separator else []


def stream_urls(stream: io.BufferedIOBase) -> Iterator[list[tuple[int, str, str | None]]]:
    """Batches of the lines that have arrived: each one's number, its text, and its URL if it has one."""
    chunk = stream.read1(_CHUNK_BYTES)
    if not wide_codec(chunk) and is_binary(chunk):
        raise InputError("The input is not text. Unpack it, or save it as CSV or plain text.")
    decoder = codecs.getincrementaldecoder(wide_codec(chunk) or "utf-8")("replace")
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
    """A list's URLs, and its numbered lines that have none. A header, and a title above it, are not among those."""
    lines = [row for row in _meant(LINE_END.split(read_text(path)), 1) if not _RULE.fullmatch(row[1])]
    start, separator, columns = _header(lines)
    rows = lines[start:]
    separator = separator or _separator([line for _, line in rows], least_share=0.5)
    urls, bad = [], []
    for number, line in rows:
        found = _urls_of_row(line, separator, columns)
        usable = [url for url in found if resolve(url if "://" in url else f"http://{url}")]
        urls += usable
        if not found or usable != found:
            bad.append((number, line))
    return urls, bad


def _header(lines: list[tuple[int, str]]) -> tuple[int, str, list[int]]:
    """How many lines come before the data, the separator, and the columns that are headed as those of URLs."""
    best: tuple[int, str, list[int]] = 0, "", []
    for place, (_, line) in enumerate(lines[:_MAX_HEAD_LINES]):
        separator = next((sign for sign in _SEPARATORS.strip(" ") if sign in line), "")
        cells = [cell.replace("_", " ") for cell in (_cells(line, separator) if separator else [line.strip(' "')])]
        if "://" in line or _urls_of_row(line, separator, []):
            break
        for name in _URL_HEADERS:
            if columns := [column for column, cell in enumerate(cells) if name.fullmatch(cell)]:
                has_urls = [column for column in columns if _has_urls(lines[place + 1 :], separator, column)]
                if name is _URL_HEADERS[0] and separator:  # With an empty column, no other must take its place.
                    has_urls = columns
                best = place + 1, separator, has_urls
                if has_urls:
                    break
    return best


def _has_urls(rows: list[tuple[int, str]], separator: str, column: int) -> bool:
    return bool(separator) and any(_urls_of_row(line, separator, [column]) for _, line in rows[:SAMPLE_LINES])


def _urls_of_row(line: str, separator: str, columns: list[int]) -> list[str]:
    """With no column named, all that have a scheme. A bare host beside them, or after another, may be a mere name."""
    quoted = _QUOTED.match(line)
    cells = _cells(line, separator) if separator else [quoted[1] if quoted else line.strip().strip("\"'<>")]
    if columns:
        cells = [cells[column] for column in columns if column < len(cells)]
    pieces = [piece for cell in cells for piece in _BETWEEN_URLS.split(cell)]
    found = [piece for piece in pieces if URL.fullmatch(piece) or _LOCAL_URL.fullmatch(piece)]
    if len(found) == len(pieces) and (columns or not any("://" in url for url in found)):
        return found
    if found or columns:
        return [url for url in found if "://" in url] or found[:1]
    # The line is not like the others.
    first = _LOCAL_URL.match(line)
    return [first[1]] if first else list(filter(URL.fullmatch, [re.split("[\t,;|]", line)[0].strip(" \"'<>")]))


def _url_in(line: str, separator: str) -> str | None:
    quoted = _QUOTED.match(line)
    cells = _cells(line, separator) if separator else [quoted[1] if quoted else line.strip().strip("\"'<>")]
    return next(filter(URL.fullmatch, cells), None)


def _meant(lines: list[str], first_number: int) -> list[tuple[int, str]]:
    """Without empty rows and comments."""
    numbered = enumerate((line if line.isascii() else line.translate(INVISIBLE) for line in lines), first_number)
    return [
        (n, line) for n, line in numbered if line.strip(f'{_SEPARATORS}"\xa0') and not line.startswith(("#", "sep="))
    ]


def _separator(lines: list[str], least_share: float = 0.0) -> str:
    """The one that most often sets a URL apart from something else; empty if none does."""
    sample = lines[:SAMPLE_LINES]
    counts = {
        separator: sum(len(row := _cells(line, separator)) > 1 and any(map(URL.fullmatch, row)) for line in sample)
        for separator in _SEPARATORS
    }
    best = max(counts, key=counts.__getitem__)
    return best if counts[best] > max(0, least_share * (len(sample) - 1)) else ""


def _cells(line: str, separator: str) -> list[str]:
    if separator == " ":
        return [cell.rstrip(",;").strip('"') for cell in line.split()]
    cells = line.split(separator)
    if '"' in line and len(line) < csv.field_size_limit():
        cells = next(csv.reader([line], delimiter=separator, skipinitialspace=True))
    cells = [cell.strip() for cell in cells]
    while cells and not cells[-1]:
        cells.pop()
    return cells
