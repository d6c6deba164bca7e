"""Long work runs as topicrawl's own commands, in processes apart from the server, one job at a time."""

import json
import subprocess
import tempfile
import threading
from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from typing import Any, Literal

from topicrawl.config.run_config import make_run_config
from topicrawl.config.settings import Settings
from topicrawl.errors import FolderBusyError, InputError
from topicrawl.models.processes import command_for, process_options
from topicrawl.store.changes import last_page_change
from topicrawl.store.folder import Folder
from topicrawl.urls.parsing import parse_typed

Kind = Literal["crawl", "refresh", "restoration", "adaptation", "settings", "table"]
FETCHING: tuple[Kind, ...] = ("crawl", "refresh", "restoration")
"""These are stopped as a crawl is, by a file."""
_FLAG_OF = {"counter_examples": "counter_example", "headers": "header"}
_LOOK_SECONDS = 0.1
_KEPT_BYTES = 4000


@dataclass(frozen=True, slots=True)
class Job:
    kind: Kind
    is_running: bool = True
    error: str | None = None
    result: str = ""
    """What its commands have printed as their results."""
    cursor: int = 0
    """That of the latest change to a page before it began."""


class Jobs:
    def __init__(self, folder: Folder) -> None:
        self._folder = folder
        self.latest: Job | None = None
        self._stopping = threading.Event()
        self._thread: threading.Thread | None = None

    def is_running(self, kind: Kind | None = None) -> bool:
        return bool(self.latest and self.latest.is_running and kind in (None, self.latest.kind))

    def start_crawl(self, options: Mapping[str, Any], stored: Settings | None) -> None:
        """`options` are named as in Python."""
        self.start("crawl", self.check_crawl(options, stored))

    def check_crawl(self, options: Mapping[str, Any], stored: Settings | None) -> list[str]:
        """Returns its command. So a mistake is told at once, and not by the crawl's process."""
        given = {name: value for name, value in options.items() if value not in (None, [])}
        urls, examples = (list(map(parse_typed, given.pop(name, []))) for name in ("urls", "examples"))
        make_run_config(given | {"urls": urls, "examples": examples}).merge_for_fetching(stored)
        flags = [
            _flag(name, value)
            for name, values in (given | {"example": examples}).items()
            for value in (values if isinstance(values, list) else [values])
        ]
        return ["crawl", f"--out={self._folder.path}", *flags, *urls]

    def start(self, kind: Kind, *commands: Sequence[object]) -> None:
        """Each command runs if the one before it has succeeded."""
        self._begin(kind, [[*command_for("topicrawl"), *map(str, words)] for words in commands])

    def start_task(self, kind: Kind, arguments: Mapping[str, Any]) -> None:
        """One of `hosting.tasks`."""
        self._begin(
            kind, [[*command_for("topicrawl.hosting.tasks"), kind, str(self._folder.path), json.dumps(arguments)]]
        )

    def check_idle(self) -> None:
        if self.latest and self.latest.is_running and self.latest.kind not in FETCHING:
            raise FolderBusyError("Other work is under way. Wait for that to end.")
        if self.is_running() or self._folder.is_locked():
            raise FolderBusyError("The crawl is running. Stop it first.")

    def _begin(self, kind: Kind, commands: list[list[str]]) -> None:
        if any("\0" in word for words in commands for word in words):
            raise InputError("A setting holds a null character. Take it out.")
        self.check_idle()
        self._stopping.clear()
        self.latest = Job(kind)
        if self._folder.has_crawl():
            with self._folder.snapshot() as db:
                self.latest = Job(kind, cursor=last_page_change(db))
        self._thread = threading.Thread(target=self._work, args=[self.latest, commands], daemon=True)
        self._thread.start()

    def stop_crawl(self) -> bool:
        """Also one that was started elsewhere. False if none is running."""
        if any(map(self.is_running, (*FETCHING, "table"))):
            self._stopping.set()
        elif self._folder.is_locked() and not self.is_running():
            with self._folder.errors():
                self._folder.stop_request.touch()
        else:
            return False
        return True

    def close(self) -> None:
        self._stopping.set()
        if self._thread:
            self._thread.join()

    def _work(self, job: Job, commands: list[list[str]]) -> None:
        try:
            for words in commands:
                result, error = self._run(job.kind, words)
                job = replace(job, result=job.result + result, error=error)
                if error or self._stopping.is_set():
                    break
        except (OSError, ValueError) as error:
            job = replace(job, error=f"The work could not be started: {error}.")
        finally:
            self.latest = replace(job, is_running=False)

    def _run(self, kind: Kind, command: list[str]) -> tuple[str, str | None]:
        with tempfile.TemporaryFile() as results, tempfile.TemporaryFile() as messages:
            with subprocess.Popen(
                command, stdin=subprocess.DEVNULL, stdout=results, stderr=messages, **process_options()
            ) as process:
                while process.poll() is None:
                    if self._stopping.is_set():
                        self._ask_to_stop(kind, process)
                    with suppress(subprocess.TimeoutExpired):
                        process.wait(_LOOK_SECONDS)
            texts = []
            for file in results, messages:
                file.seek(max(0, file.tell() - _KEPT_BYTES))
                texts.append(file.read().decode(errors="replace"))
        if self._stopping.is_set():
            self._folder.stop_request.unlink(missing_ok=True)
            return texts[0], None if kind in FETCHING else "It was stopped, and nothing was changed."
        if process.returncode:
            _, found, message = f"\n{texts[1]}".rpartition("\nError: ")
            return texts[0], message.strip() if found else f"The work ended with the code {process.returncode}."
        return texts[0], None

    def _ask_to_stop(self, kind: Kind, process: subprocess.Popen[bytes]) -> None:
        """Again and again, as a crawl that is only starting throws older requests away."""
        if kind not in FETCHING:
            process.terminate()
            return
        with suppress(OSError):
            self._folder.stop_request.touch()


def _flag(name: str, value: object) -> str:
    name = _FLAG_OF.get(name, name).replace("_", "-")
    return f"--{name}" if value is True else f"--no-{name}" if value is False else f"--{name}={value}"
