"""A reader: a process that takes jobs on standard input and gives their results on standard output.

It ends when its input does, so it never outlives the coordinator. The first message is its `ReaderConfig`.
"""

import faulthandler
import gc
import os
import pickle
import sys
import time
import traceback
from contextlib import suppress
from functools import partial

from topicrawl.executor.jobs import ReaderConfig, ReadJob
from topicrawl.models import long_jobs
from topicrawl.models.frames import framed, read_frame
from topicrawl.models.processes import prepare_process
from topicrawl.models.timings import Stage, take_timings, timed
from topicrawl.pages.classifier.model import BlockModel, model_in
from topicrawl.pipeline.parsed import Parsed, ReadFailure
from topicrawl.pipeline.read import read_and_pack
from topicrawl.pipeline.records import RecordsJob, read_records
from topicrawl.pipeline.responses import ReadOptions
from topicrawl.records.crawled import PageRecords
from topicrawl.store.reasons import Reason
from topicrawl.text.embeddings import embed

_MAX_MEMORY = 2 << 30


def run_job(job: ReadJob | RecordsJob, model: BlockModel, options: ReadOptions) -> Parsed | PageRecords | None:
    try:
        if isinstance(job, RecordsJob):
            with timed(Stage.RECORDS):
                return read_records(job)
        return read_and_pack(model, job.response, options, job.expected.is_listing)
    except MemoryError:
        return ReadFailure(Reason.TOO_LARGE, f"reading it takes more than {_MAX_MEMORY >> 30} GiB of memory")
    except Exception as error:  # noqa: BLE001 - whatever a page sets off must cost that page only.
        return ReadFailure(Reason.ERROR, f"could not be read ({error!r:.200})", traceback.format_exc())


def serve() -> None:
    prepare_process()
    source, sink = sys.stdin.buffer, sys.stdout.buffer
    config: ReaderConfig = pickle.loads(read_frame(source))
    # A broken install must fail here, and not once for every page.
    model = model_in(config.model)
    embed({"ready": 1.0})
    if sys.platform == "linux":  # Elsewhere this limit is missing, or is not kept.
        import resource

        with suppress(ValueError):
            resource.setrlimit(resource.RLIMIT_DATA, (_MAX_MEMORY, _MAX_MEMORY))
    with open(os.devnull, "w") as nowhere:  # noqa: PTH123
        gc.freeze()  # What is loaded lasts, and need not be searched for cycles again and again.
        sink.write(framed((None, {Stage.START: time.process_time()})))
        take_timings()
        sink.flush()
        while True:
            seconds, job = pickle.loads(read_frame(source))
            # This watchdog is a C thread, so it also ends a process that is stuck inside the HTML parser.
            start_watch = partial(faulthandler.dump_traceback_later, seconds, exit=True, file=nowhere)
            long_jobs.listeners[:] = [start_watch]
            start_watch()
            result = run_job(job, model, config.options)
            faulthandler.cancel_dump_traceback_later()
            sink.write(framed((result, take_timings())))
            sink.flush()


if __name__ == "__main__":
    with suppress(OSError, EOFError, pickle.UnpicklingError), timed(Stage.MESSAGES):  # The coordinator has ended.
        serve()
    os._exit(0)
