"""Reads a log of URLs, each with a hash of its content."""

import re
from collections.abc import Callable, Iterator
from pathlib import Path

from topicrawl.errors import InputError
from topicrawl.inputs.url_lists import read_table
from topicrawl.urls.parsing import resolve

_HASH_HEADER = re.compile(r"hash|digest|cluster|checksum|fingerprint|md5|sha", re.IGNORECASE)
_NO_HASH = ("", "-", "na", "n/a", "#n/a", "null", "none", "nan")
_SAMPLE_ROWS = 300


def log_rows(path: Path, warn: Callable[[str], object]) -> Iterator[tuple[str, str, bool]]:
    """Each URL with its hash. Nothing tells which pages are weak."""
    rows = [row for _, row in read_table(path)[1]]
    first = next((n for n, row in enumerate(rows) if any(map(_is_url, row))), None)
    if first is None:
        raise InputError(
            f"{path} is no crawl folder, WARC file or file of rules, and has no line with a URL and a content hash, "
            "such as: https://example.org/a,9f86d081"
        )
    sample = rows[first : first + _SAMPLE_ROWS]
    width = max(map(len, sample))
    url_at = max(range(width), key=lambda n: sum(map(_is_url, (row[n] for row in sample if n < len(row)))))
    named = [n for n, name in enumerate(rows[first - 1] if first else ()) if _HASH_HEADER.search(name) and n != url_at]
    others = [n for n in range(width) if n != url_at and any(row[n] for row in sample if n < len(row))]
    if len(named) != 1 and len(others) != 1:
        raise InputError(f'Cannot tell which column of {path} has the hashes. Give it a header, with that as "hash".')
    hash_at, left_out = named[0] if len(named) == 1 else others[0], 0
    for row in rows[first:]:
        url, digest = (row[n] if n < len(row) else "" for n in (url_at, hash_at))
        if _is_url(url) and digest.lower() not in _NO_HASH:
            yield url, digest, False
        else:
            left_out += 1
    if left_out:
        warn(f"{path}: left out {left_out:,} of {len(rows) - first:,} lines, which lack a URL or a hash.")


def _is_url(text: str) -> bool:
    return text[:4].lower() == "http" and resolve(text) is not None
