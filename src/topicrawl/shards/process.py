"""A shard's process. It takes orders on standard input and reports on standard output, each a pickle after its length.

It ends at once, as if killed, when its input ends or falls silent, or when another process has taken its place.
"""

import os
import pickle
import secrets
import sys
import threading
import time
import traceback
from contextlib import suppress
from dataclasses import replace
from typing import BinaryIO

from topicrawl.config.plugins import load_plugins
from topicrawl.engine import runs
from topicrawl.engine.background import Background, Control
from topicrawl.engine.log import logging_to
from topicrawl.engine.session import Run
from topicrawl.errors import CrawlError, FolderBusyError, FolderError, TopicrawlError
from topicrawl.models.frames import framed, read_frame
from topicrawl.models.processes import prepare_process
from topicrawl.shards.member import Member
from topicrawl.shards.messages import SILENCE_SECONDS, Failed, Start
from topicrawl.store.folder import Folder
from topicrawl.version import VERSION

_WATCH_SECONDS = 0.2


class Fence:
    """File locks do not hold across machines. So each owner of a shard writes its name, and watches that it stays."""

    def __init__(self, shard: Folder) -> None:
        self._file = shard.path / "owner"
        self._name = secrets.token_hex(8)
        self.heard_at = time.monotonic()

    def take_over(self, *, is_on_cluster: bool) -> None:
        self._file.parent.mkdir(parents=True, exist_ok=True)
        was_owned = self._file.exists()
        (draft := self._file.with_name(f"owner.{self._name}")).write_text(self._name)
        draft.replace(self._file)
        threading.Thread(target=self._watch, daemon=True).start()
        if was_owned and is_on_cluster:
            time.sleep(5 * _WATCH_SECONDS)

    def check(self) -> None:
        with suppress(OSError):
            if self._file.read_text() == self._name and time.monotonic() < self.heard_at + SILENCE_SECONDS:
                return
        os._exit(1)

    def _watch(self) -> None:
        while True:
            time.sleep(_WATCH_SECONDS)
            self.check()


def _run(start: Start, source: BinaryIO, sink: BinaryIO) -> None:
    def send(message: object) -> None:
        sink.write(framed(message))
        sink.flush()

    def listen() -> None:
        with suppress(EOFError, OSError, RuntimeError):
            while True:
                member.receive(pickle.loads(read_frame(source)))
                fence.heard_at = time.monotonic()
        os._exit(1)

    async def work(control: Control) -> None:
        with logging_to(shard.log, config.secrets.values):
            run = Run(shard, config, control, make_executor=start.make_executor, shard=member)
            terms = start.refresh
            await (runs.run_refresh(run, terms.max_pages, terms.accepts_outages) if terms else runs.run_crawl(run))

    if start.version != VERSION:
        raise CrawlError(f"A worker has topicrawl {VERSION}. Install topicrawl {start.version} on every worker.")
    if not (home := Folder(start.folder)).database.is_file():
        raise FolderError(f"A worker cannot see {start.folder}. Put the folder on storage that all share, at one path.")
    shard = home.shard(start.number)
    fence = Fence(shard)
    member = Member(start.number, start.count, start.config.given["delay"], send, fence.check)
    threading.Thread(target=listen, daemon=True).start()
    fence.take_over(is_on_cluster=start.is_on_cluster)
    config = replace(start.config, plugins=load_plugins(start.plugins, None))
    Background(work).complete()


def serve() -> int:
    prepare_process()
    source, sink = sys.stdin.buffer, os.fdopen(os.dup(1), "wb")
    os.dup2(2, 1)  # What the user's own code prints is no report.
    failure: Exception
    try:
        _run(pickle.loads(read_frame(source)), source, sink)
    except (FolderBusyError, EOFError, BrokenPipeError):  # An earlier owner has yet to end, or the controller has.
        return 1
    except TopicrawlError as error:
        failure = error
    except Exception:  # noqa: BLE001 - the controller raises it.
        failure = RuntimeError(f"In a shard:\n{traceback.format_exc()}")
    else:
        return 0
    with suppress(OSError):
        sink.write(framed(Failed(failure)))
        sink.flush()
    return 1


if __name__ == "__main__":
    os._exit(serve())
