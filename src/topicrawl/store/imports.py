"""Finds what other tools have fetched, in the files and folders that the user gives."""

import os
from collections.abc import Collection, Iterator
from itertools import chain
from pathlib import Path

from topicrawl.errors import InputError
from topicrawl.net.messages import Response
from topicrawl.store.foreign_warcs import WarcReader, is_archive
from topicrawl.store.left_out import LeftOut
from topicrawl.store.saved_pages import saved_page

_PARTS_SUFFIX = "_files"


def responses_in(
    sources: list[Path], base_url: str | None, out: Path, custom_types: Collection[str], left_out: LeftOut
) -> Iterator[Response]:
    """`out` is the crawl's own folder, which may lie among the sources. Raises InputError if they hold nothing."""
    remedy = "Give WARC or WACZ files with responses in them (not WET or WAT), or a folder of pages and documents."
    if missing := [source for source in sources if not source.exists()]:
        raise InputError(f"There is no {missing[0]}. {remedy}")
    if inside := [source for source in sources if source.resolve().is_relative_to((out / "archive").resolve())]:
        raise InputError(f"{inside[0]} is this crawl's own archive. Give a new folder as --out, or use `reread`.")
    found = _responses(sources, base_url, out, custom_types, left_out)
    if (first := next(found, None)) is None:
        lack = f"There is no page in {', '.join(map(str, sources[:3])) or 'the sources'}."
        raise InputError(" ".join(filter(None, [lack, left_out.describe(), remedy])))
    return chain([first], found)


def _responses(
    sources: list[Path], base_url: str | None, out: Path, custom_types: Collection[str], left_out: LeftOut
) -> Iterator[Response]:
    archives = WarcReader(custom_types, left_out)
    for source in sources:
        home = source if source.is_dir() else source.parent
        for path in filter(Path.is_file, _files(source, out, left_out)):
            if is_archive(path):
                yield from archives.responses(path)
            elif response := saved_page(path, home, base_url, custom_types):
                yield response
            else:
                left_out.add(path.suffix.partition("?")[0].lower()[:10] or "no suffix")
    yield from archives.revisits()


def _files(source: Path, out: Path, left_out: LeftOut) -> Iterator[Path]:
    if not source.is_dir():
        yield source
    for parent, folders, names in os.walk(source):
        # A browser saves a page's frames and pictures beside it, in a folder that is named after it.
        parts = {Path(name).stem + _PARTS_SUFFIX for name in names}.intersection(folders)
        for name in parts:
            left_out.add("parts of saved pages", sum(len(inner) for _, _, inner in os.walk(Path(parent, name))))
        meant = [name for name in folders if not name.startswith((".", "__MACOSX")) and name not in parts]
        folders[:] = sorted(name for name in meant if Path(parent, name).resolve() != out.resolve())
        yield from (Path(parent, name) for name in sorted(names) if not name.startswith(".") and name != "robots.txt")
