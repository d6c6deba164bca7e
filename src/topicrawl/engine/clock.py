"""The engine's only source of time."""

import asyncio
import time
from collections.abc import Callable

Clock = Callable[[], float]
"""Gives seconds since the epoch."""


def steady_clock() -> Clock:
    """It goes by the running event loop, and so does not jump when the system's clock is set."""
    loop = asyncio.get_running_loop()
    offset = time.time() - loop.time()
    return lambda: offset + loop.time()
