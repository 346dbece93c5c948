"""Bakes the tiles that no cache holds, the slowest first, on threads or on any executor."""

import contextlib
import threading
from collections import deque
from collections.abc import Callable, Generator, Iterable, Iterator
from concurrent.futures import CancelledError, Executor, Future, ThreadPoolExecutor
from queue import SimpleQueue
from typing import NamedTuple, TypeVar

from navbake.baker.tile import BakedTile, TileInput, bake_tile, baker_version
from navbake.baker.tiling.cache import TileCache, files_of, tile_key
from navbake.baker.tiling.split import LevelTiles
from navbake.errors import BakeError, NavbakeError
from navbake.support.progress import progress_bar

Progress = Callable[[int, int], object]
"""Called with the tiles done and the tiles in all."""
Job = TypeVar("Job")
Result = TypeVar("Result")

_BATCH_WORK = 80_000
"""Work per task, in faces: 0.2 s or more, which hides a scheduler's overhead, and under Dask's 10 MB a task."""
_BATCHES_PER_WORKER = 4
"""Fewer would leave workers idle at the end."""
MAX_WAITING_FACES = 1 << 20
"""Each waiting tile holds a copy of its faces. This many take 100 MB, and keep a large cluster busy."""
_kernels_ready = threading.Event()


class Execution(NamedTuple):
    """The keywords of `bake` that say where it runs, and leave the mesh as it is."""

    workers: int = 1
    executor: Executor | None = None
    cache: TileCache | None = None
    progress: Progress | bool | None = None


def run_tiles(tiles: LevelTiles, execution: Execution) -> list[BakedTile]:
    """The results are in the order of the tiles, whichever was done first."""
    workers, executor, cache, progress = execution
    with reporter(progress, "tiles") as report:
        return _run(tiles, workers, executor, cache, report)


def reporter(progress: Progress | bool | None, unit: str) -> contextlib.AbstractContextManager[Progress | None]:
    return progress_bar(unit) if progress is True else contextlib.nullcontext(progress or None)


def _run(
    tiles: LevelTiles, workers: int, executor: Executor | None, cache: TileCache | None, progress: Progress | None
) -> list[BakedTile]:
    baked: dict[int, BakedTile] = {}
    keys: dict[int, str] = {}

    def finish(index: int, result: BakedTile) -> None:
        baked[index] = result
        if progress:
            progress(len(baked), len(tiles))

    missing = tiles.heaviest_first()
    if cache is not None:
        for index in missing:
            keys[index] = tile_key(tiles[index])
            kept = files_of(cache).read(keys[index])
            if kept is not None:
                cache.reused += 1
                finish(index, kept)
        missing = [index for index in missing if index not in baked]
    with contextlib.closing(_results(tiles, missing, workers, executor)) as results:
        for index, result in results:
            if cache is not None:
                cache.baked += 1
                files_of(cache).write(keys[index], result)
            finish(index, result)
    return [baked[index] for index in range(len(tiles))]


def _results(
    tiles: LevelTiles, indices: list[int], workers: int, executor: Executor | None
) -> Generator[tuple[int, BakedTile], None, None]:
    if executor is not None:
        yield from _on_executor(tiles, indices, workers, executor)
        return
    # The first tile compiles the kernels. Only on this thread can Ctrl-C interrupt that.
    alone = len(indices) if min(workers, len(indices)) <= 1 else 0 if _kernels_ready.is_set() else 1
    for index in indices[:alone]:
        yield index, bake_tile(tiles[index])
    if alone:
        _kernels_ready.set()
    if indices[alone:]:
        yield from _on_threads(tiles, indices[alone:], workers)


def _on_threads(tiles: LevelTiles, indices: list[int], workers: int) -> Iterator[tuple[int, BakedTile]]:
    """This thread is one of the workers. Were it to wait instead, two new ones could start out on the same core."""

    def work(index: int) -> tuple[int, BakedTile]:
        return index, bake_tile(tiles[index])

    pool = ThreadPoolExecutor(workers - 1, "navbake")
    try:
        taken: deque[Future[tuple[int, BakedTile]]] = deque()
        for index, future in [(index, pool.submit(work, index)) for index in indices]:
            if future.cancel():
                yield work(index)
            else:
                taken.append(future)
            while taken and taken[0].done():
                yield taken.popleft().result()
        yield from (future.result() for future in taken)
    finally:
        pool.shutdown(cancel_futures=True)


def _on_executor(
    tiles: LevelTiles, indices: list[int], workers: int, executor: Executor
) -> Iterator[tuple[int, BakedTile]]:
    batches = list(_batches(tiles, indices, workers))
    jobs = (([tiles[index] for index in batch], sum(map(tiles.face_count, batch))) for batch in batches)
    with contextlib.closing(run_jobs(_bake_batch, jobs, workers, executor)) as results:
        for number, baked in results:
            yield from zip(batches[number], baked, strict=True)


def run_jobs(
    work: Callable[[Job], Result], jobs: Iterable[tuple[Job, int]], workers: int, executor: Executor | None
) -> Generator[tuple[int, Result], None, None]:
    """Yields each job's number and result as it ends. A job comes with its faces, and is made only when it is due.

    Without an executor they run on threads, but the first on this one, where Ctrl-C can stop its compile.
    """
    queue = enumerate(jobs)
    if executor is not None:
        yield from _submitted(work, queue, workers, executor)
        return
    for number, (job, _) in queue:
        yield number, work(job)
        if workers > 1:
            break
    with ThreadPoolExecutor(workers, "navbake") as pool:
        yield from _submitted(work, queue, workers, pool)


def _submitted(
    work: Callable[[Job], Result], queue: Iterator[tuple[int, tuple[Job, int]]], workers: int, executor: Executor
) -> Iterator[tuple[int, Result]]:
    waiting: dict[Future[Result], tuple[int, int]] = {}
    done: SimpleQueue[Future[Result]] = SimpleQueue()  # `wait` misses what a shutdown cancels.
    faces = 0
    try:
        while True:
            while (faces < MAX_WAITING_FACES or len(waiting) < 2 * workers) and (due := next(queue, None)):
                number, (job, count) = due
                with _executor_errors_wrapped():
                    future = executor.submit(_on_worker, work, job, baker_version())
                    future.add_done_callback(done.put)
                waiting[future], faces = (number, count), faces + count
            if not waiting:
                return
            future = done.get()
            number, count = waiting.pop(future)
            faces -= count
            with _executor_errors_wrapped():
                result = future.result()
            yield number, result
    finally:
        for future in waiting:
            future.cancel()


@contextlib.contextmanager
def _executor_errors_wrapped() -> Iterator[None]:
    try:
        yield
    except (NavbakeError, MemoryError):
        raise
    except CancelledError as error:
        raise BakeError("The executor cancelled a tile. Keep it running until the bake is done.") from error
    except Exception as error:
        raise BakeError(
            f"The executor failed on a tile ({type(error).__name__}: {error}). "
            "Check that it still runs, and that its workers have navbake installed. A Dask scheduler needs it too."
        ) from error


def _batches(tiles: LevelTiles, indices: list[int], workers: int) -> Iterator[list[int]]:
    wanted = min(_BATCH_WORK, sum(map(tiles.work, indices)) / (_BATCHES_PER_WORKER * workers))
    batch, work = [], 0
    for index in indices:
        batch.append(index)
        work += tiles.work(index)
        if work >= wanted or index == indices[-1]:
            yield batch
            batch, work = [], 0


def _on_worker(work: Callable[[Job], Result], job: Job, version: str) -> Result:
    if version != baker_version():
        raise BakeError("A worker has another version of navbake than this process. Install the same one on all.")
    return work(job)


def _bake_batch(tiles: list[TileInput]) -> list[BakedTile]:
    return [bake_tile(tile) for tile in tiles]
