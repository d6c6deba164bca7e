"""Writes a folder of Markdown files, and clears it of what the same crawl wrote there before.

Each file's front matter has a stamp: of its crawl, and of its own name and content. So a file that the user has
written, edited or renamed is never taken for ours, and nor is one of another crawl.
"""

import re
import warnings
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from filelock import FileLock, Timeout
from xxhash import xxh3_64_hexdigest

from topicrawl.corpus.writers import Row, to_json
from topicrawl.errors import FolderBusyError, InputWarning
from topicrawl.text.words import paired_words

_MAX_NAME_BYTES = 120
_NAME = re.compile(r".+-(?P<page>[0-9a-f]{16})(?:-\d+)?\.md")
_STAMP = re.compile(rb'^stamp: "(?P<crawl>\w+)-(?P<checksum>\w+)"\n', re.MULTILINE)


def write_markdown(rows: Iterable[Row], folder: Path, crawl: str, *, is_whole: bool) -> int:
    """Returns how many. If the rows are not the whole corpus, only the earlier files of their own pages are stale."""
    folder.mkdir(exist_ok=True)
    written: set[str] = set()
    pages: set[str] = set()
    with _locked(folder):
        for row in rows:
            written.add(_write(row, folder, crawl))
            pages.add(row.get("page_id") or row["id"])
        earlier = (_NAME.fullmatch(path.name) for path in folder.iterdir() if path.name not in written)
        stale = [folder / name[0] for name in earlier if name and (is_whole or name["page"] in pages)]
        _remove(stale, crawl)
    return len(written)


@contextmanager
def _locked(folder: Path) -> Iterator[None]:
    path = folder / ".export.lock"
    try:
        lock = FileLock(path, timeout=0).acquire()
    except Timeout:
        raise FolderBusyError(
            f"Another export is writing to {folder}. Wait for its end, or give another --to."
        ) from None
    with lock:
        try:
            yield
        finally:
            with suppress(OSError):
                path.unlink()


def _write(row: Row, folder: Path, crawl: str) -> str:
    name, content = file_of(row, crawl)
    (folder / name).write_bytes(content)
    return name


def file_of(row: Row, crawl: str) -> tuple[str, bytes]:
    """Its name and content. The id in a name keeps it apart from all others, and from those that Windows reserves."""
    title = "-".join(paired_words(row["title"] or "")).encode()[:_MAX_NAME_BYTES].decode(errors="ignore").strip("-")
    name = f"{title or 'page'}-{row['id']}.md"
    facts = "".join(f"{key}: {to_json(value)}\n" for key, value in row.items() if key not in ("text", "markdown"))
    head, body = f"---\n{facts}".encode(), f"---\n\n{row.get('markdown', row['text']) or ''}\n".encode()
    stamp = f'stamp: "{crawl}-{_checksum(name, head + body)}"\n'
    return name, head + stamp.encode() + body


def _checksum(name: str, content: bytes) -> str:
    return xxh3_64_hexdigest(name.encode(errors="replace") + content)


def _remove(stale: list[Path], crawl: str) -> None:
    left = []
    for path in filter(Path.is_file, stale):
        stamp = _STAMP.search(content := path.read_bytes())
        unstamped = _STAMP.sub(b"", content, count=1)
        if stamp and stamp.groups() == (crawl.encode(), _checksum(path.name, unstamped).encode()):
            path.unlink()
        else:
            left.append(path)
    if left:
        problem = f"{len(left):,} of the folder's files, such as {min(left)}, look exported but are not of this export."
        cause = "They stay, as they were edited, or written by another crawl or an earlier topicrawl."
        warnings.warn(InputWarning(f"{problem} {cause} Delete them if they are stale."), stacklevel=1)
