"""How this package starts a module of its own in a process that serves it."""

import os
import subprocess
import sys
from typing import Any


def command_for(module: str) -> list[str]:
    return [sys.executable, "-P", "-m", module]


def process_options() -> dict[str, Any]:
    """One thread for numbers, as the processes already fill the cores. Ctrl-C is for the parent, which ends its own."""
    environment = os.environ | {"PYTHONPATH": os.pathsep.join(filter(None, sys.path)), "OPENBLAS_NUM_THREADS": "1"}
    if sys.platform == "win32":
        return {"env": environment, "creationflags": subprocess.CREATE_NEW_PROCESS_GROUP}
    return {"env": environment, "start_new_session": True}
