"""Makes an ordinary folder of a crawl in shards."""

import shutil
import sqlite3
import tempfile
from contextlib import closing
from pathlib import Path

from topicrawl.errors import InputError
from topicrawl.shards.gathering import gather
from topicrawl.store.archive import Position, archive_name, file_of_shard
from topicrawl.store.folder import Folder
from topicrawl.store.gathering import renumber_archive
from topicrawl.store.outbox import Outbox
from topicrawl.store.state import CrawlState


def merge(folder: Folder, out: Folder) -> None:
    """The new folder comes whole or not at all, and the shards stay as they are."""
    if out.path.exists() and (out.path.is_file() or any(out.path.iterdir())):
        raise InputError(f"{out.path} is there already. Give a new folder as --out.")
    with folder.write() as db:
        if not (state := CrawlState(db)).shards:
            raise InputError(f"{folder.path} is an ordinary folder already. To have another, copy it.")
        if state.shard_tally is not None:
            gather(folder, db)
        shards = list(map(folder.shard, range(state.shards)))
        ends = _ends_of_archives(shards)
        with out.errors():
            out.path.parent.mkdir(parents=True, exist_ok=True)
            with tempfile.TemporaryDirectory(prefix=f".{out.path.name}-", dir=out.path.parent) as scratch:
                _write(folder, shards, ends, Folder(Path(scratch, "crawl")))
                if out.path.exists():
                    out.path.rmdir()
                Path(scratch, "crawl").rename(out.path)


def _ends_of_archives(shards: list[Folder]) -> list[Position]:
    """Refuses while a letter is on its way, as its links would be lost."""
    ends, written, taken = [], [], []
    for shard in shards:
        with shard.snapshot() as db:
            ends.append(Position(*CrawlState(db).archive))
            written.append(Outbox(db).last_numbers())
            taken.append(CrawlState(db).letters_taken)
    for sender, last_numbers in enumerate(written):
        if any(number > taken[shard].get(str(sender), 0) for shard, number in last_numbers.items()):
            raise InputError(
                "The crawl was killed with links on their way between its shards. Nothing was changed. "
                "Let them arrive with `topicrawl resume DIR --max-time 1`, and merge again."
            )
    return ends


def _write(folder: Folder, shards: list[Folder], ends: list[Position], out: Folder) -> None:
    out.archive.mkdir(parents=True)
    numbers: dict[int, int] = {}
    end = Position(1, 0)
    for shard_number, (shard, last) in enumerate(zip(shards, ends, strict=True)):
        for number in range(1, last.file + (last.offset > 0)):
            numbers[file_of_shard(shard_number, number)] = new = len(numbers) + 1
            copy = shutil.copyfile(shard.archive / archive_name(number), out.archive / archive_name(new))
            with copy.open("ab") as file:
                end = Position(new, file.truncate(last.offset) if number == last.file else file.tell())
    for path in folder.feedback, folder.labels, folder.adapted_model:
        if path.exists():
            shutil.copyfile(path, out.path / path.name)
    with closing(folder.read()) as source, closing(sqlite3.connect(out.database)) as db:
        source.backup(db)
        with db:
            renumber_archive(db, numbers)
            state = CrawlState(db)
            state.archive, state.shards, state.gathered = end, 0, []
