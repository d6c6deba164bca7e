"""A reader: a process that takes responses on standard input and gives readings on standard output.

It ends when its input does, so it never outlives the coordinator. Each message is a pickle after its length, and
the first is the block model.
"""

import faulthandler
import os
import pickle
import sys
from contextlib import suppress

from topicrawl.engine.reading import Unread, read_and_pack, read_records
from topicrawl.pages.classifier.model import model_in
from topicrawl.store.reasons import Reason
from topicrawl.text.embeddings import embed

LENGTH_BYTES = 8
_MOST_MEMORY = 2 << 30
PAGE, RECORDS = "page", "records"


def framed(message: object) -> bytes:
    data = pickle.dumps(message, pickle.HIGHEST_PROTOCOL)
    return len(data).to_bytes(LENGTH_BYTES) + data


def serve() -> None:
    source, sink = sys.stdin.buffer, sys.stdout.buffer
    # A broken install must fail here, and not once for every page.
    model = model_in(pickle.loads(source.read(int.from_bytes(source.read(LENGTH_BYTES)))))
    embed({"ready": 1.0})
    if sys.platform == "linux":  # Elsewhere this limit is missing, or is not kept.
        import resource

        with suppress(ValueError):
            resource.setrlimit(resource.RLIMIT_DATA, (_MOST_MEMORY, _MOST_MEMORY))
    with open(os.devnull, "w") as nowhere:  # noqa: PTH123
        sink.write(framed(None))
        sink.flush()
        while length := source.read(LENGTH_BYTES):
            seconds, job, *arguments = pickle.loads(source.read(int.from_bytes(length)))
            # This watchdog is a C thread, so it also ends a process that is stuck inside the HTML parser.
            faulthandler.dump_traceback_later(seconds, exit=True, file=nowhere)
            try:
                reading: object = read_and_pack(model, *arguments) if job == PAGE else read_records(*arguments)
            except MemoryError:
                reading = Unread(Reason.TOO_LARGE, f"reading it takes more than {_MOST_MEMORY >> 30} GiB of memory")
            except Exception as error:  # noqa: BLE001 - whatever a page sets off must cost that page only.
                reading = Unread(Reason.ERROR, f"could not be read ({error!r:.200})")
            faulthandler.cancel_dump_traceback_later()
            sink.write(framed(reading))
            sink.flush()


if __name__ == "__main__":
    with suppress(OSError, EOFError, pickle.UnpicklingError):  # The coordinator was killed.
        serve()
    os._exit(0)
