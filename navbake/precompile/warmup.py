"""`nb.warmup`."""

from contextlib import closing

from navbake.baker.options import checked_workers
from navbake.jit import lacks_kernels
from navbake.precompile.jobs import JOBS
from navbake.precompile.workers import Workers, cache_fault


def warmup(*, workers: int | None = None) -> None:
    """Loads every kernel into this process, so that no later call waits for the compiler.

    Those that are not in the kernel cache are first compiled into it, by `workers` processes: by default, one a core.
    """
    count = checked_workers(workers)
    others = count - 1 if lacks_kernels() and not cache_fault() else 0
    with closing(Workers(JOBS, others)) as running:
        left = running.finish()
    for job in left:
        job()
