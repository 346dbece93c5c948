"""Stage 5: runs the tiles on a pool, and gives back their results in order."""

import contextlib
import itertools
import threading
from collections import deque
from collections.abc import Callable, Generator, Iterator
from concurrent.futures import Executor, ThreadPoolExecutor

from navbake.baker.tile import BakedTile, bake_tile
from navbake.baker.tiles import Tile, Tiling

Progress = Callable[[int, int], object]
"""Called with the tiles done and the tiles in all."""

_WAITING_PER_WORKER = 8
_kernels_ready = threading.Event()


def bake_tiles(tiling: Tiling, workers: int, executor: Executor | None, progress: Progress | None) -> list[BakedTile]:
    baked: list[BakedTile] = []
    with contextlib.closing(_results(iter(tiling), min(workers, len(tiling)), executor)) as results:
        for result in results:
            baked.append(result)
            if progress:
                progress(len(baked), len(tiling))
    return baked


def _results(tiles: Iterator[Tile], workers: int, executor: Executor | None) -> Generator[BakedTile, None, None]:
    if executor is not None:
        yield from _pooled(tiles, executor, workers)
        return
    # The first tile compiles the kernels. Only on this thread can Ctrl-C interrupt that.
    if not _kernels_ready.is_set():
        yield from map(bake_tile, itertools.islice(tiles, 1))
        _kernels_ready.set()
    if workers <= 1:
        yield from map(bake_tile, tiles)
        return
    with ThreadPoolExecutor(workers, "navbake") as pool:
        yield from _pooled(tiles, pool, workers)


def _pooled(tiles: Iterator[Tile], executor: Executor, workers: int) -> Iterator[BakedTile]:
    """Keeps only a few tiles waiting, since each holds a copy of its faces."""
    waiting = deque(executor.submit(bake_tile, tile) for tile in itertools.islice(tiles, _WAITING_PER_WORKER * workers))
    try:
        while waiting:
            yield waiting.popleft().result()
            waiting.extend(executor.submit(bake_tile, tile) for tile in itertools.islice(tiles, 1))
    finally:
        for future in waiting:
            future.cancel()
