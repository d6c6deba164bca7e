"""Starts a crawl again from nothing. The one before is set aside in the folder `earlier`, and can be brought back."""

import json
import shutil
from contextlib import suppress
from pathlib import Path
from typing import Any

from topicrawl.config.settings import Settings
from topicrawl.corpus.writers import write_text
from topicrawl.errors import FolderError, InputError
from topicrawl.store.folder import Folder

_JOURNAL = "moves.json"
_AS_STORED = """urls examples counter_examples multilingual min_relevance content drop min_harvest max_pages max_depth
    max_time max_pages_per_host scope include exclude focus sitemaps url_rules dedup delay user_agent allow_private
    workers timeout patience render proxy headers cookies ca_file""".split()


def earlier_of(folder: Folder) -> Folder:
    return Folder(folder.path / "earlier")


def restart_options(settings: Settings) -> dict[str, Any]:
    """Those that make a new crawl like this one."""
    has_files = len(settings.examples + settings.counter_examples) > len(
        settings.example_urls + settings.counter_example_urls
    )
    if has_files or settings.taxonomy or settings.plugins or settings.secrets or settings.sites or settings.is_imported:
        raise InputError(
            "This crawl rests on files, code or passwords that the app does not have, so it cannot start it again."
        )
    options = {name: getattr(settings, name) for name in _AS_STORED}
    options |= {"topic": settings.topics, "not_topic": settings.not_topics, "node": settings.nodes}
    return options | {"language": settings.languages, "suggested": settings.discovered}


def set_aside(folder: Folder, *, is_empty: bool) -> None:
    """It takes the place of any that was set aside before, unless it has no page: a failed try must cost nothing."""
    earlier = earlier_of(folder)
    with folder.errors():
        if is_empty and earlier.has_crawl():
            _delete(folder)
            return
        _delete(earlier)
        _carry_out(folder, _moves(folder, folder.path, earlier.path))


def swap(folder: Folder) -> None:
    """The present crawl becomes the earlier one."""
    earlier, between = earlier_of(folder), Folder(folder.path / "earlier.next")
    with folder.errors():
        if _parts_of(between):
            raise FolderError(f"{between.path} is in the way. Move it elsewhere.")
        moves = _moves(folder, folder.path, between.path) + _moves(earlier, earlier.path, folder.path)
        _carry_out(folder, moves + _moves(folder, between.path, earlier.path))


def finish_moves(folder: Folder) -> None:
    """Those that a kill or an error has cut short. The journal loses each move once it is made."""
    with folder.errors():
        if not (journal := folder.path / _JOURNAL).is_file():
            return
        moves = json.loads(journal.read_bytes())["moves"]
        while moves:
            source, target = (folder.path / name for name in moves.pop(0))
            if source.exists():
                target.parent.mkdir(exist_ok=True)
                source.rename(target)
            _write_journal(folder, moves)
        journal.unlink()
        with suppress(OSError):
            (folder.path / "earlier.next").rmdir()


def _carry_out(folder: Folder, moves: list[tuple[Path, Path]]) -> None:
    _write_journal(folder, [[path.relative_to(folder.path).as_posix() for path in move] for move in moves])
    finish_moves(folder)


def _write_journal(folder: Folder, moves: list[list[str]]) -> None:
    write_text(folder.path / _JOURNAL, json.dumps({"topicrawl_moves": 1, "moves": moves}))


def _moves(like: Folder, source: Path, target: Path) -> list[tuple[Path, Path]]:
    return [(source / part.name, target / part.name) for part in _parts_of(like)]


def _parts_of(folder: Folder) -> list[Path]:
    """Only what topicrawl has written for the crawl. The user's own files stay where they are."""
    ends = "", "-wal", "-shm", "-journal"
    databases = [Path(f"{file}{end}") for file in (folder.database, folder.feedback) for end in ends]
    others = folder.claims, folder.labels, folder.adapted_model, folder.index, folder.archive, folder.shards
    return [path for path in [*databases, *others] if path.exists()]


def _delete(folder: Folder) -> None:
    for part in reversed(_parts_of(folder)):
        if part.is_dir():
            shutil.rmtree(part)
        else:
            part.unlink()
