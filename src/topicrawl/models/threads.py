"""Keeps NumPy to one thread for a while. Our products are so small that more threads would only spin."""

import sys
from collections.abc import Iterator
from contextlib import contextmanager
from functools import lru_cache
from typing import Any

from threadpoolctl import ThreadpoolController


@contextmanager
def one_thread() -> Iterator[None]:
    # The controller's own `limit` first gathers a report on each library, which takes longer than a small page.
    pools = _pools("scipy.linalg" in sys.modules)
    wide = [(pool, threads) for pool in pools if (threads := pool.get_num_threads() or 1) > 1]
    for pool, _ in wide:
        pool.set_num_threads(1)
    try:
        yield
    finally:
        for pool, threads in wide:
            pool.set_num_threads(threads)


@lru_cache(maxsize=1)
def _pools(_has_scipy: bool) -> list[Any]:
    """SciPy brings a library of its own, and is imported late, so they are then looked for again."""
    return list(ThreadpoolController().select(user_api="blas").lib_controllers)
