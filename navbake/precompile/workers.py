"""Runs jobs in other processes, for the kernels that they leave in the cache. numba compiles on one core a process."""

import contextlib
import importlib
import os
import subprocess
import sys
import tempfile
from collections.abc import Callable, Iterator, Sequence
from pathlib import Path

from navbake.jit import cache_folder

Job = Callable[[], None]
"""A function at the top level of its module."""

_SCRIPT = "import sys; sys.path.insert(0, sys.argv[1]); from navbake.precompile.workers import work; work(sys.argv[2:])"


class Workers:
    """Processes that take jobs from one queue: a pipe, which holds a byte for each job.

    They share nothing else with this process but the cache. If one fails, its kernels are compiled when they are used.
    """

    def __init__(self, jobs: Sequence[Job], count: int) -> None:
        self._jobs, self._processes = jobs, list[subprocess.Popen[bytes]]()
        self._queue, write_end = os.pipe()
        os.write(write_end, bytes(range(len(jobs))))
        os.close(write_end)
        names, quiet = [f"{job.__module__}:{job.__name__}" for job in jobs], subprocess.DEVNULL
        command = [sys.executable, "-P", "-c", _SCRIPT, str(Path(__file__).parents[2]), *names]
        with contextlib.suppress(OSError):
            for _ in range(min(count, len(jobs))):
                self._processes.append(subprocess.Popen(command, stdin=self._queue, stdout=quiet, stderr=quiet))

    def finish(self) -> list[Job]:
        """Runs jobs in this process too, until all are done. Returns those that it left to the others."""
        left = list(self._jobs)
        for index in _taken_from(self._queue):
            self._jobs[index]()
            left.remove(self._jobs[index])
        for process in self._processes:
            process.wait()
        return left

    def close(self) -> None:
        for process in self._processes:
            process.kill()
            process.wait()
        os.close(self._queue)


def work(names: Sequence[str]) -> None:
    """The whole of a worker, whose standard input is the queue."""
    for index in _taken_from(0):
        module, function = names[index].split(":")
        getattr(importlib.import_module(module), function)()


def cache_fault() -> OSError | None:
    """Why the cache cannot be written. Workers are then of no use."""
    try:
        cache_folder().mkdir(parents=True, exist_ok=True)
        tempfile.TemporaryFile(dir=cache_folder()).close()
    except OSError as error:
        return error
    return None


def _taken_from(queue: int) -> Iterator[int]:
    while taken := os.read(queue, 1):
        yield taken[0]
