"""How this package starts a module of its own in a process that serves it."""

import atexit
import gc
import io
import os
import subprocess
import sys
from contextlib import suppress
from typing import Any

_WANTED_FILE_LIMIT = 10_000
_OBJECTS_A_COLLECTION = 20_000  # At the usual 700, a crawl spends about 4% of its time on looking for cycles.
_OBJECTS_AT_START = 200_000  # Imports make about as many, and all of them last.


def command_for(module: str) -> list[str]:
    return [sys.executable, "-P", "-m", module]


def process_options() -> dict[str, Any]:
    """One thread for numbers, as the processes already fill the cores. Ctrl-C is for the parent, which ends its own."""
    environment = os.environ | {"PYTHONPATH": os.pathsep.join(filter(None, sys.path)), "OPENBLAS_NUM_THREADS": "1"}
    if sys.platform == "win32":
        return {"env": environment, "creationflags": subprocess.CREATE_NEW_PROCESS_GROUP}
    return {"env": environment, "start_new_session": True}


def prepare_process() -> None:
    """For one that is all ours: the command's, or a shard's."""
    for name in "OPENBLAS_NUM_THREADS", "OMP_NUM_THREADS":  # Our products are small, and idle threads spin.
        os.environ.setdefault(name, "1")
    gc.set_threshold(_OBJECTS_AT_START)
    gc.callbacks.append(_end_start_up)
    atexit.register(gc.freeze)  # Or Python would search all that is loaded for cycles, only to end.
    for stream in sys.stdout, sys.stderr:
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(encoding="utf-8", errors="replace")
    if sys.platform != "win32":  # macOS starts with 256 open files, too few for many hosts at once.
        import resource

        soft, hard = resource.getrlimit(resource.RLIMIT_NOFILE)
        if 0 <= soft < _WANTED_FILE_LIMIT:
            with suppress(ValueError, OSError):
                wanted = _WANTED_FILE_LIMIT if hard < 0 else min(hard, _WANTED_FILE_LIMIT)
                resource.setrlimit(resource.RLIMIT_NOFILE, (wanted, hard))


def _end_start_up(*_: object) -> None:
    gc.set_threshold(_OBJECTS_A_COLLECTION)
    gc.callbacks.remove(_end_start_up)
