"""The folder's WARC files. They hold exactly what the database has committed, once `Archive` has been opened."""

import os
import time
import warnings
import zlib
from collections.abc import Generator
from contextlib import closing, suppress
from pathlib import Path
from typing import NamedTuple

from topicrawl.errors import FolderError, InputWarning
from topicrawl.net.messages import Response
from topicrawl.store.warc import info_record, response_in

FILE_BYTES = 1_000_000_000  # The size that the WARC standard suggests.
_FILES_A_SHARD = 100_000


class Position(NamedTuple):
    file: int
    offset: int


class Archive:
    def __init__(self, folder: Path, committed: Position, software: str) -> None:
        """Cut the archive back to its committed length; if some of that is lost, to its last whole record."""
        self._folder = folder
        self._software = software
        self._held: list[bytes] = []
        folder.mkdir(exist_ok=True)
        self._path(committed.file + 1).unlink(missing_ok=True)
        path = self._path(committed.file)
        if committed.offset and not path.exists():  # It may only have been moved, so its name and its places are kept.
            warnings.warn(
                InputWarning(f"{path} is missing. A new file is begun; put the old one back if you can."), stacklevel=1
            )
            self.end = Position(committed.file + 1, 0)
            return
        size = path.stat().st_size if path.exists() else 0
        length = committed.offset if size >= committed.offset else _whole_length(path) if size else 0
        if length < size:
            os.truncate(path, length)
        self.end = Position(committed.file, length)

    def append(self, records: bytes) -> Position:
        """Hold records until `sync`, and say where they will be."""
        if self.end.offset >= FILE_BYTES and not self._held:
            self.end = Position(self.end.file + 1, 0)
        if self.end.offset == 0:
            self._hold(info_record(self._path(self.end.file).name, self._software, time.time()))
        return self._hold(records)

    def sync(self) -> None:
        if self._held:
            with self._path(self.end.file).open("ab") as file:
                file.write(b"".join(self._held))
                file.flush()
                os.fsync(file.fileno())
            self._held.clear()

    def read(self, position: Position) -> Response:
        self.sync()
        return read_archived(self._folder, position)

    def _hold(self, records: bytes) -> Position:
        start, self.end = self.end, Position(self.end.file, self.end.offset + len(records))
        self._held.append(records)
        return start

    def _path(self, number: int) -> Path:
        return self._folder / archive_name(number)


def archive_name(number: int) -> str:
    return f"{number:05}.warc.gz"


def file_of_shard(shard: int, number: int) -> int:
    """What a gathered copy calls a file of one of its shards."""
    return (shard + 1) * _FILES_A_SHARD + number


def archive_path(folder: Path, number: int) -> Path:
    shard, number = divmod(number, _FILES_A_SHARD)
    return (folder.with_name("shards") / str(shard - 1) / folder.name if shard else folder) / archive_name(number)


def archive_label(number: int) -> str:
    """Its name; or if it is a shard's, its path from the crawl's folder."""
    return archive_name(number) if number < _FILES_A_SHARD else archive_path(Path("archive"), number).as_posix()


def read_archived(folder: Path, position: Position) -> Response:
    path = archive_path(folder, position.file)
    with suppress(FileNotFoundError), closing(records_in(path, position.offset)) as records:
        if response := response_in(record for record, _ in records):
            return response
    raise FolderError(f"{path} is missing, or damaged at byte {position.offset}. Restore it, or crawl anew.")


def records_in(path: Path, offset: int = 0) -> Generator[tuple[bytes, int], None, None]:
    """Each whole record, unzipped, with the offset of its end, up to the first that is cut or damaged."""
    record, inflater = bytearray(), zlib.decompressobj(31)
    with path.open("rb") as file, suppress(zlib.error):
        file.seek(offset)
        while chunk := file.read(16_384):
            record += inflater.decompress(chunk)
            if inflater.eof:
                yield bytes(record), file.seek(-len(inflater.unused_data), os.SEEK_CUR)
                record, inflater = bytearray(), zlib.decompressobj(31)


def _whole_length(path: Path) -> int:
    return max((end for _, end in records_in(path)), default=0)
