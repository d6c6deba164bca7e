"""Keeps NumPy to one thread for a while. Our products are so small that more threads would only spin."""

from collections.abc import Iterator
from contextlib import contextmanager
from functools import cache
from typing import Any

from threadpoolctl import ThreadpoolController


@contextmanager
def one_thread() -> Iterator[None]:
    # The controller's own `limit` first gathers a report on each library, which takes longer than a small page.
    wide = [(pool, threads) for pool in _pools() if (threads := pool.get_num_threads() or 1) > 1]
    for pool, _ in wide:
        pool.set_num_threads(1)
    try:
        yield
    finally:
        for pool, threads in wide:
            pool.set_num_threads(threads)


@cache
def _pools() -> list[Any]:
    return list(ThreadpoolController().select(user_api="blas").lib_controllers)
