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
_URL_HEADER = re.compile(
    r"^[^/]*\b(?:urls?|links?|seeds?|(?:web)?sites?|address|domains?|pages?)\b[^/]*$", re.IGNORECASE
)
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
    """A list's URLs, and its numbered lines that have none. A header is not among those."""
    lines = _meant(LINE_END.split(read_text(path)), 1)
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
        return [cell.strip('"') for cell in line.split()]
    cells = line.split(separator)
    if '"' in line and len(line) < csv.field_size_limit():
        cells = next(csv.reader([line], delimiter=separator, skipinitialspace=True))
    cells = [cell.strip() for cell in cells]
    while cells and not cells[-1]:
        cells.pop()
    return cells
