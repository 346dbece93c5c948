"""Shares the rows of a batch query between threads."""

import os
import threading
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor

_CHUNKS_PER_THREAD = 4
_LARGEST_CHUNK = 32
"""In units of the smallest. Ctrl-C is heard only between chunks."""


def in_chunks(count: int, smallest: int, worker: Callable[[slice], None]) -> None:
    """Calls the worker on every slice of `count` rows. `smallest` is the fewest rows worth a thread."""
    threads = max(1, min(usable_cores(), count // smallest))
    size = min(max(smallest, -(-count // (threads * _CHUNKS_PER_THREAD))), _LARGEST_CHUNK * smallest)
    starts, stopped = iter(range(0, count, size)), threading.Event()
    lock = threading.Lock()

    def work() -> None:
        while not stopped.is_set():
            with lock:
                start = next(starts, None)
            if start is None:
                return
            worker(slice(start, start + size))

    if threads == 1:
        return work()
    # A pool that outlived the call would be dead in a forked child.
    with ThreadPoolExecutor(threads - 1, "navbake") as pool:
        others = [pool.submit(work) for _ in range(threads - 1)]
        try:
            work()
        except BaseException:
            stopped.set()
            raise
        for other in others:
            other.result()


def usable_cores() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
