"""The controller's line to one life of a shard: a process here, or one under a long task on a Dask worker."""

import asyncio
import contextvars
import secrets
import threading
from collections.abc import Callable
from contextlib import suppress
from queue import Empty, SimpleQueue
from typing import Any, Protocol

from topicrawl.errors import CrawlError
from topicrawl.shards.messages import HEARTBEAT_SECONDS, SILENCE_SECONDS
from topicrawl.shards.pipe import Pipe

OnFrame = Callable[[bytes | None], object]
"""It is called in the controller's loop, and last with None, when that life is surely over."""
_THREAD_SECONDS = 5.0  # That a task waits for a thread, and so calls for a larger cluster, before others make room.
_MAKE_ROOM = b"room"


class Line(Protocol):
    error: Exception | None
    """Why it has ended, if no other would fare better."""

    def send(self, frame: bytes) -> None: ...

    async def close(self) -> None:
        """It ends the shard as a kill would."""


class LocalLine:
    def __init__(self, on_frame: OnFrame) -> None:
        loop, context = asyncio.get_running_loop(), contextvars.copy_context()  # It says what folder to log to.
        self.error: Exception | None = None
        self._pipe = Pipe(lambda frame: loop.call_soon_threadsafe(on_frame, frame, context=context))

    def send(self, frame: bytes) -> None:
        self._pipe.send(frame)

    async def close(self) -> None:
        await asyncio.to_thread(self._pipe.close)


class DaskLine:
    """Two of Dask's queues carry batches of frames. As the shard is a task, Dask sees the cluster as busy."""

    def __init__(self, client: Any, patience: float, all_lines: set["DaskLine"], on_frame: OnFrame) -> None:
        self._client = client
        self._patience = patience
        self._all_lines = all_lines
        self._outgoing: asyncio.Queue[bytes] = asyncio.Queue()
        self._has_started = asyncio.Event()
        self.error: Exception | None = None
        self._life = asyncio.create_task(self._live(on_frame))

    def send(self, frame: bytes) -> None:
        self._outgoing.put_nowait(frame)

    async def close(self) -> None:
        self._life.cancel()
        await asyncio.wait([self._life])

    async def _live(self, on_frame: OnFrame) -> None:
        from distributed import Queue

        name, queues = f"topicrawl-shard-{secrets.token_hex(8)}", []
        tasks: list[asyncio.Task[Any]] = []
        self._all_lines.add(self)
        try:
            orders, reports = queues = [await Queue(f"{name}-{way}", client=self._client) for way in ("in", "out")]
            future = self._client.submit(relay, name, key=name, pure=False)
            tasks.append(sending := asyncio.create_task(self._pass_on(orders)))
            # It is asked for only once, since the scheduler logs an error for each wait that times out.
            tasks.append(first_batch := asyncio.create_task(_batch(reports, self._patience + 2 * _THREAD_SECONDS)))
            await self._await_start(first_batch, future)
            if not await self._listen(reports, on_frame):
                sending.cancel()
                await asyncio.sleep(SILENCE_SECONDS)  # It may be only cut off, and still at work.
        except CrawlError as error:
            self.error = error
        except (OSError, RuntimeError):
            self.error = CrawlError("The Dask scheduler has gone. Start it again, and resume: nothing is lost.")
        finally:
            self._all_lines.discard(self)
            for task in tasks:
                task.cancel()
            await asyncio.gather(*tasks, return_exceptions=True)
            for queue in queues:
                queue.close()
            on_frame(None)

    async def _await_start(self, first_batch: "asyncio.Task[list[bytes | None]]", future: Any) -> None:
        while not (await asyncio.wait([first_batch], timeout=_THREAD_SECONDS))[0]:
            if future.status == "error":
                cause = await future.exception()
                raise CrawlError(f"A worker cannot run a shard: {cause}. Install this topicrawl on every worker.")
            for line in self._all_lines:
                line.send(_MAKE_ROOM)
        if not first_batch.result():
            raise CrawlError(f"The cluster has had no worker for {self._patience:g} seconds. Start some, and resume.")
        self._has_started.set()

    async def _listen(self, reports: Any, on_frame: OnFrame) -> bool:
        """Returns whether the shard is known to have ended."""
        while batch := await _batch(reports, SILENCE_SECONDS):
            for frame in batch:
                if frame is None:
                    return True
                if frame:
                    on_frame(frame)
        return False

    async def _pass_on(self, orders: Any) -> None:
        await self._has_started.wait()
        while True:
            batch = [await self._outgoing.get()]
            batch += [self._outgoing.get_nowait() for _ in range(self._outgoing.qsize())]
            await orders.put(batch)


async def _batch(queue: Any, seconds: float) -> list[bytes | None]:
    with suppress(TimeoutError):
        return list(await queue.get(timeout=seconds))
    return []


def relay(name: str) -> None:
    """The task. If Dask runs it again for a worker that has died, it does nothing: the controller starts a new one."""
    from distributed import Queue, get_client, secede

    def pass_orders_on() -> None:
        with suppress(TimeoutError, OSError, RuntimeError, KeyError):
            while not is_over.is_set():
                for frame in orders.get(timeout=SILENCE_SECONDS):
                    if frame == _MAKE_ROOM:
                        is_crowded.set()
                    else:
                        pipe.send(frame)
        pipe.close()

    client = get_client()
    if client.get_metadata(name, None):
        return
    client.set_metadata(name, True)
    orders, reports = Queue(f"{name}-in", client=client), Queue(f"{name}-out", client=client)
    frames: SimpleQueue[bytes | None] = SimpleQueue()
    is_over, is_crowded, has_seceded = threading.Event(), threading.Event(), False
    pipe = Pipe(frames.put)
    threading.Thread(target=pass_orders_on, daemon=True).start()
    try:
        batch: list[bytes | None] = [b""]  # An empty frame says that the worker is alive.
        while None not in batch:
            reports.put(batch)
            if is_crowded.is_set() and not has_seceded:
                secede()
                has_seceded = True
            batch = [b""]
            with suppress(Empty):
                batch.append(frames.get(timeout=HEARTBEAT_SECONDS))
                batch += [frames.get() for _ in range(frames.qsize())]
        is_over.set()
        orders.put([])  # Which ends the thread's wait.
        reports.put(batch)
    finally:
        is_over.set()
        pipe.close()
