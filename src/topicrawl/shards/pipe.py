"""A shard's process, as its parent holds it: the controller, or a task on a Dask worker."""

import subprocess
import threading
from collections.abc import Callable
from contextlib import suppress
from queue import SimpleQueue

from topicrawl.models.frames import read_frame, with_length
from topicrawl.models.processes import command_for, process_options


class Pipe:
    """It has a thread for each direction, so that a shard which is busy holds nobody up."""

    def __init__(self, on_frame: Callable[[bytes | None], object]) -> None:
        """`on_frame` is called in another thread, and last with None, when the process has ended."""
        command = command_for("topicrawl.shards.process")
        self._process = subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, **process_options())
        self._outgoing: SimpleQueue[bytes | None] = SimpleQueue()
        self._writing = threading.Thread(target=self._write, daemon=True)
        self._reading = threading.Thread(target=self._read, args=[on_frame], daemon=True)
        self._writing.start()
        self._reading.start()

    def send(self, frame: bytes) -> None:
        self._outgoing.put(frame)

    def close(self) -> None:
        self._process.kill()
        self._reading.join()

    def _write(self) -> None:
        assert self._process.stdin
        with suppress(OSError), self._process.stdin as sink:
            while frame := self._outgoing.get():
                sink.write(with_length(frame))
                sink.flush()

    def _read(self, on_frame: Callable[[bytes | None], object]) -> None:
        assert self._process.stdout
        with suppress(EOFError, OSError), self._process.stdout as source:
            while True:
                on_frame(read_frame(source))
        self._process.kill()
        self._process.wait()
        self._outgoing.put(None)
        self._writing.join()
        on_frame(None)
