"""Helper threads that last as long as the process.

Qiskit's allocator (mimalloc) takes the thread that loads it for the main one. If that thread ends,
a later one crashes the process. So whatever may be first to load Qiskit runs on a lasting thread.
"""

import os
import threading
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from functools import cache
from typing import TypeVar

Result = TypeVar("Result")

# Threads start only when none is idle, so a job never waits for one.
_MAX_THREADS = 2**16


@cache
def pool() -> ThreadPoolExecutor:
    """This process's pool."""
    return ThreadPoolExecutor(_MAX_THREADS, thread_name_prefix="qbs")


if hasattr(os, "register_at_fork"):
    # A child inherits none of the threads.
    os.register_at_fork(after_in_child=pool.cache_clear)


def on_lasting_thread(load: Callable[[str], Result], name: str) -> Result:
    """Call ``load(name)`` here if this is the main thread, or else on the pool."""
    if threading.current_thread() is threading.main_thread():
        return load(name)
    return pool().submit(load, name).result()
