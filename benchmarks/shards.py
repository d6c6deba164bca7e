"""One engine beside shards on a local Dask cluster, with the replayed results of coordinator.py. Linux only.

The results' links lead to any of 1,000 hosts, so far more of them cross between shards than on a real web.

  one_s, shards_s, ratio   pages a second by the clock, after a warm-up and before the pages are gathered
  apart_ratio              the control: that ratio for as many unrelated crawls at once, the most that the cores give
  shard_ms                 CPU time a page in the shards, after the warm-up
  mb                       the memory of the largest shard, without mapped files
  bytes                    letters and lessons between the shards, for each page
  gather_ms                wall time a page for gathering them at the end
  db_kb, gathered_kb       disk a page in the shards' databases, and in the folder's own
  archive_kb               the same for the archive
"""

import asyncio
import json
import os
import re
import tempfile
import time
from concurrent.futures import ProcessPoolExecutor
from contextlib import suppress
from functools import partial
from importlib import import_module
from multiprocessing import get_context
from pathlib import Path

from common import megabytes, parser, verdict
from coordinator import ORDER, WARM_UP, Replay, results
from distributed import LocalCluster

from topicrawl.config.run_config import make_run_config
from topicrawl.engine.background import Control
from topicrawl.engine.log import logging_to
from topicrawl.engine.session import Run
from topicrawl.executor.local import LocalExecutor
from topicrawl.models.processes import prepare_process
from topicrawl.shards.runs import run_crawl
from topicrawl.store.folder import Folder


class TimedReplay(Replay):
    """It leaves its figures beside its spool."""

    def __init__(self, spool: Path) -> None:
        super().__init__(spool)
        self._figures, self._moments = spool.with_suffix(".json"), []

    async def read(self, job):
        self._moments += [time.time()] * (job.response.status == 200)
        return await super().read(job)

    async def close(self) -> None:
        await super().close()
        self._figures.write_text(json.dumps([self._moments, self.times, megabytes(os.getpid())]))


def executor_for(spools: list[Path], _config: object) -> LocalExecutor:
    """Each engine takes a spool that no other has."""
    for spool in spools:
        with suppress(FileExistsError):
            spool.with_suffix(".taken").touch(exist_ok=False)
            return LocalExecutor(replay := TimedReplay(spool), replay)
    raise SystemExit("a shard has died")


def measure(home: Path, data: Path, pages: int, engines: int, **options: object) -> dict[str, float]:
    home.mkdir()
    spools, folder = [home / f"{n}.results" for n in range(engines)], Folder(home / "crawl")
    results(data, pages * 3 // 2, *spools)  # The shards do not share the budget evenly.
    config = make_run_config(
        {"urls": [f"http://h{n}.invalid/" for n in range(50)], "max_pages": pages, **ORDER, **options}
    )
    make_executor = partial(import_module("shards").executor_for, spools)  # By a name that a shard can import.
    folder.path.mkdir()
    with logging_to(folder.log, list):
        asyncio.run(run_crawl(Run(folder, config, Control(), make_executor=make_executor)))
    ended_at = time.time()
    moments, times, memory = zip(*(json.loads(spool.with_suffix(".json").read_text()) for spool in spools), strict=True)
    timed, skipped = sorted(moment for own in moments for moment in own)[WARM_UP:], WARM_UP // engines
    carried = re.search(r"after (\d+) bytes", folder.log.read_text())

    def kilobytes(pattern: str) -> float:
        return sum(file.stat().st_size for file in folder.path.glob(pattern)) / 1000 / pages

    return {
        "pages_s": len(timed) / (timed[-1] - timed[0]),
        "shard_ms": 1000 * sum(own[-1] - own[skipped] for own in times) / len(timed),
        "mb": max(memory),
        "bytes": int(carried[1]) / pages if carried else 0,
        "gather_ms": 1000 * (ended_at - timed[-1]) / pages,
        "db_kb": kilobytes("shards/*/crawl.db"),
        "gathered_kb": kilobytes("crawl.db"),
        "archive_kb": kilobytes("shards/*/archive/*"),
    }


def pages_a_second(home: Path, data: Path, pages: int, count: int) -> float:
    """Of so many unrelated crawls at once, each in a new process."""
    with ProcessPoolExecutor(count, get_context("spawn"), prepare_process) as pool:
        runs = [pool.submit(measure, home / f"{count}-{n}", data, pages, 1) for n in range(count)]
        return sum(run.result()["pages_s"] for run in runs)


def main() -> None:
    arguments = parser(__doc__, "pages")
    arguments.add_argument("--shards", type=int, default=2)
    arguments.add_argument("--pages", type=int, default=5000)
    args = arguments.parse_args()
    os.environ["PYTHONPATH"] = str(Path(__file__).resolve().parent)
    with tempfile.TemporaryDirectory() as scratch:
        one, apart = (pages_a_second(Path(scratch), args.data, args.pages, count) for count in (1, args.shards))
        with LocalCluster(n_workers=args.shards, threads_per_worker=1, dashboard_address="127.0.0.1:0") as cluster:
            many = measure(
                Path(scratch, "many"), args.data, args.pages, args.shards, shards=args.shards, cluster=cluster
            )
    together = many.pop("pages_s")
    verdict(
        {"one_s": one, "shards_s": together, "ratio": together / one, "apart_ratio": apart / one, **many}, args.want
    )


if __name__ == "__main__":
    main()
