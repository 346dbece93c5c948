"""Splits the rows of a batch between threads."""

import os
import threading
from collections.abc import Callable
from concurrent.futures import CancelledError, ThreadPoolExecutor
from contextvars import ContextVar

_CHUNKS_PER_THREAD = 4
_MAX_CHUNK_FACTOR = 32
"""The largest chunk, as a multiple of `min_rows`. A worker whose rows may be slow calls `stop_if_interrupted`."""

_stopped: ContextVar[threading.Event | None] = ContextVar("stopped", default=None)


def stop_if_interrupted() -> None:
    """Only the main thread sees Ctrl-C. This raises in another thread of `in_chunks`, once its caller has given up."""
    if (stopped := _stopped.get()) and stopped.is_set():
        raise CancelledError


def in_chunks(count: int, min_rows: int, worker: Callable[[slice], None]) -> None:
    """Calls `worker` on slices that cover `count` rows. `min_rows` is the fewest rows that are worth a thread."""
    threads = max(1, min(usable_cores(), count // min_rows))
    size = min(max(min_rows, -(-count // (threads * _CHUNKS_PER_THREAD))), _MAX_CHUNK_FACTOR * min_rows)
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
    # A new pool for each call: the threads of a lasting one would be missing in a forked child.
    with ThreadPoolExecutor(threads - 1, "navbake", _stopped.set, (stopped,)) as pool:
        try:
            others = [pool.submit(work) for _ in range(threads - 1)]
            work()
            for other in others:
                other.result()
        finally:
            stopped.set()


def usable_cores() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
