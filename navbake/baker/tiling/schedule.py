"""Stage 5: runs the tiles that no cache holds, on threads or on any executor."""

import contextlib
import threading
from collections import deque
from collections.abc import Callable, Generator, Iterator
from concurrent.futures import CancelledError, Executor, Future, ThreadPoolExecutor
from queue import SimpleQueue

from navbake.baker.tile import BakedTile, bake_tile, baker_version
from navbake.baker.tiling.cache import TileCache
from navbake.baker.tiling.split import Tile, Tiling
from navbake.errors import BakeError, NavbakeError

Progress = Callable[[int, int], object]
"""Called with the tiles done and the tiles in all."""

_BATCH_WORK = 80_000
"""A fifth of a second or more, beside which a scheduler's milliseconds do not show, and under Dask's 10 MB a task."""
_BATCHES_PER_WORKER = 4
"""Fewer would leave workers idle at the end."""
_MOST_WAITING_FACES = 1 << 20
"""Each waiting tile holds a copy of its faces. This many take 100 MB, and keep a large cluster busy."""
_kernels_ready = threading.Event()


def bake_tiles(
    tiling: Tiling, workers: int, executor: Executor | None, cache: TileCache | None, progress: Progress | None
) -> list[BakedTile]:
    """The results are in the order of the tiles, whichever was done first."""
    baked: dict[int, BakedTile] = {}
    keys: dict[int, str] = {}

    def note(index: int, result: BakedTile) -> None:
        baked[index] = result
        if progress:
            progress(len(baked), len(tiling))

    missing = tiling.heaviest_first()
    if cache is not None:
        for index in missing:
            keys[index], kept = cache._find(tiling[index])
            if kept is not None:
                note(index, kept)
        missing = [index for index in missing if index not in baked]
    with contextlib.closing(_results(tiling, missing, workers, executor)) as results:
        for index, result in results:
            if cache is not None:
                cache._keep(keys[index], result)
            note(index, result)
    return [baked[index] for index in range(len(tiling))]


def _results(
    tiling: Tiling, indices: list[int], workers: int, executor: Executor | None
) -> Generator[tuple[int, BakedTile], None, None]:
    if executor is not None:
        yield from _on_executor(tiling, indices, workers, executor)
        return
    # The first tile compiles the kernels. Only on this thread can Ctrl-C interrupt that.
    alone = len(indices) if min(workers, len(indices)) <= 1 else 0 if _kernels_ready.is_set() else 1
    for index in indices[:alone]:
        yield index, bake_tile(tiling[index])
        _kernels_ready.set()
    if indices[alone:]:
        yield from _on_threads(tiling, indices[alone:], workers)


def _on_threads(tiling: Tiling, indices: list[int], workers: int) -> Iterator[tuple[int, BakedTile]]:
    """This thread is one of the workers. Were it to wait instead, two new ones could start out on the same core."""

    def work(index: int) -> tuple[int, BakedTile]:
        return index, bake_tile(tiling[index])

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
    tiling: Tiling, indices: list[int], workers: int, executor: Executor
) -> Iterator[tuple[int, BakedTile]]:
    batches = list(_batches(tiling, indices, workers))[::-1]
    waiting: dict[Future[list[BakedTile]], list[int]] = {}
    done: SimpleQueue[Future[list[BakedTile]]] = SimpleQueue()  # `wait` misses what a shutdown cancels.
    faces = 0
    try:
        while batches or waiting:
            while batches and (faces < _MOST_WAITING_FACES or len(waiting) < 2 * workers):
                batch = batches.pop()
                tiles = [tiling[index] for index in batch]
                with _executor_blamed():
                    future = executor.submit(_bake_batch, tiles, baker_version())
                    future.add_done_callback(done.put)
                waiting[future] = batch
                faces += sum(map(tiling.face_count, batch))
            future = done.get()
            batch = waiting.pop(future)
            faces -= sum(map(tiling.face_count, batch))
            with _executor_blamed():
                results = future.result()
            yield from zip(batch, results, strict=True)
    finally:
        for future in waiting:
            future.cancel()


@contextlib.contextmanager
def _executor_blamed() -> Iterator[None]:
    try:
        yield
    except (NavbakeError, MemoryError):
        raise
    except CancelledError as error:
        raise BakeError("The executor cancelled a tile. Keep it running until the bake is done.") from error
    except Exception as error:
        raise BakeError(
            f"The executor failed on a tile ({type(error).__name__}: {error}). "
            "Check that it still runs, and that its workers have navbake installed."
        ) from error


def _batches(tiling: Tiling, indices: list[int], workers: int) -> Iterator[list[int]]:
    wanted = min(_BATCH_WORK, sum(map(tiling.work, indices)) / (_BATCHES_PER_WORKER * workers))
    batch, work = [], 0
    for index in indices:
        batch.append(index)
        work += tiling.work(index)
        if work >= wanted or index == indices[-1]:
            yield batch
            batch, work = [], 0


def _bake_batch(tiles: list[Tile], version: str) -> list[BakedTile]:
    if version != baker_version():
        raise BakeError("A worker has another version of navbake than this process. Install the same one on all.")
    return [bake_tile(tile) for tile in tiles]
