"""Starts a crawl again from nothing. The one before is set aside in the folder `earlier`, and can be brought back."""

import shutil
from pathlib import Path
from typing import Any

from topicrawl.config.settings import Settings
from topicrawl.errors import InputError
from topicrawl.store.folder import Folder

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


def set_aside(folder: Folder) -> None:
    """It takes the place of any that was set aside before."""
    with folder.errors():
        earlier = earlier_of(folder).path
        if earlier.exists():
            shutil.rmtree(earlier)
        _move(folder, earlier)


def swap(folder: Folder) -> None:
    """The present crawl becomes the earlier one."""
    with folder.errors():
        earlier, between = earlier_of(folder), folder.path / "earlier.next"
        _move(folder, between)
        _move(earlier, folder.path)
        shutil.rmtree(earlier.path)
        between.rename(earlier.path)


def _move(folder: Folder, to: Path) -> None:
    """Nothing is overwritten. The database goes first, so that what stays is never taken for a whole crawl."""
    to.mkdir(exist_ok=True)
    names = [
        f"{file.name}{end}" for file in (folder.database, folder.feedback) for end in ("", "-wal", "-shm", "-journal")
    ]
    others = folder.claims, folder.labels, folder.adapted_model, folder.index, folder.archive
    for name in filter(lambda name: (folder.path / name).exists(), [*names, *(path.name for path in others)]):
        if (to / name).exists():
            raise FileExistsError(f"{to / name} is in the way")
        (folder.path / name).rename(to / name)
