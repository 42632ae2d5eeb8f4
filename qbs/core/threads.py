"""Serial kernels on a pool of threads that lasts for one call, which is safe across forks."""

import os
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from contextvars import ContextVar
from typing import TypeVar

from .errors import whole_number
from .progress import progress

Result = TypeVar("Result")

# Operations in one chunk: a few milliseconds, long against the cost of starting a thread.
_CHUNK_COST = 1e7

_threads: ContextVar[int | None] = ContextVar("threads", default=None)


def thread_count() -> int:
    """The threads that qbs uses: as set by ``use_threads``, else QBS_THREADS, else all cores."""
    if count := _threads.get():
        return count
    if setting := os.environ.get("QBS_THREADS"):
        return whole_number("QBS_THREADS", int(setting) if setting.isdecimal() else setting, 1)
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


@contextmanager
def use_threads(count: int) -> Iterator[None]:
    """Run the enclosed qbs calls on ``count`` threads. Results do not depend on the count."""
    token = _threads.set(whole_number("threads", count, 1))
    try:
        yield
    finally:
        _threads.reset(token)


def map_chunks(
    work: Callable[[int, int], Result], items: int, cost: float, label: str
) -> list[Result]:
    """Call ``work(start, stop)`` on consecutive ranges of items, and list the results in order.

    ``cost`` is about the number of arithmetic operations for one item. It alone sets the ranges,
    so that the number of threads changes no result. There is always at least one range.
    """
    chunks = min(items, round(items * cost / _CHUNK_COST))
    if chunks <= 1:
        return [work(0, items)]
    chunks = min(items, chunks + chunks % 2, 2**14)
    ranges = [(items * i // chunks, items * (i + 1) // chunks) for i in range(chunks)]

    def serially(span: tuple[int, int]) -> Result:
        with use_threads(1):
            return work(*span)

    threads = thread_count()
    pool = ThreadPoolExecutor(threads)
    results = []
    try:
        with progress(label, chunks) as advance:
            for result in (pool.map if threads > 1 else map)(serially, ranges):
                results.append(result)
                advance(1)
    finally:
        pool.shutdown(cancel_futures=True)
    return results
