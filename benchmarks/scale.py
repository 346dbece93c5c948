"""How a bake grows with the world: a town of 2 km, ten times the area or the triangles, edits, and Dask. Linux only.

python -m benchmarks.scale
"""

import importlib.util
import tempfile
import time

import numpy as np

import navbake as nb
from benchmarks.levels import hills
from benchmarks.measure import best_seconds, in_new_process, peak_mebibytes
from benchmarks.shortest import worst_excess
from benchmarks.town import PLOT, town
from fixtures.shapes import box

BLOCKS, TENTH = 100, 32
_SERIAL = ("faces", "stitch", "validate")
_PROVEN = 8
"""The paths that are held against a visibility graph, which takes several seconds for each."""


def large_town() -> None:
    level, tiles = town(BLOCKS), []
    nb.bake(town(1))
    started = time.perf_counter()
    mesh = nb.bake(level, progress=lambda done, total: tiles.append(total))
    seconds, serial = time.perf_counter() - started, sum(mesh.timings[stage] for stage in _SERIAL)
    print(f"{BLOCKS**2:,} houses on {BLOCKS * PLOT:g} m square, {len(level.faces):,} triangles, {len(tiles):,} tiles:")
    per_tile = (seconds - serial) / len(tiles)
    print(f"  {seconds:.1f} s: {serial:.1f} s on one thread, and {per_tile * 1e3:.1f} ms a tile on all")
    print(f"  {len(mesh.polygons):,} polygons; the process peaks at {peak_mebibytes():,.0f} MiB")

    edge, far = np.random.default_rng(0).uniform(1, BLOCKS * PLOT - 1, (2, 20)), BLOCKS * PLOT - 1
    starts, goals = (
        np.stack([np.ones(20), 0 * edge[0], edge[0]], 1),
        np.stack([np.full(20, far), 0 * edge[1], edge[1]], 1),
    )
    print(f"  the first query, which builds the index: {best_seconds(lambda: mesh.closest_point(starts[0]), 1):.1f} s")
    times = [best_seconds(lambda a=a, b=b: mesh.find_path(a, b), 2) for a, b in zip(starts, goals, strict=True)]
    there, back = mesh.find_paths(starts, goals), mesh.find_paths(goals, starts)
    assert there.complete.all()
    assert np.allclose(there.plan_lengths, back.plan_lengths, rtol=1e-9)
    print(f"  20 paths from side to side: median {np.median(times) * 1e3:.1f} ms, longest {max(times) * 1e3:.1f} ms")
    excess = worst_excess(mesh, starts[:_PROVEN], goals[:_PROVEN], there.plan_lengths[:_PROVEN])
    print(f"  the worst excess of the first {_PROVEN} over the shortest on a visibility graph: {excess:.1e} m")
    assert excess < 1e-6


def growth() -> None:
    for what, small, large, factor in [
        ("the area", town(TENTH), town(BLOCKS), (BLOCKS / TENTH) ** 2),
        ("the triangles", hills(200, 316), hills(200, 1000), (1000 / 316) ** 2),
    ]:
        first, second = (
            best_seconds(lambda small=small: nb.bake(small), 3),
            best_seconds(lambda large=large: nb.bake(large), 2),
        )
        print(f"{factor:.1f} times {what}: {first:.2f} s to {second:.2f} s, {second / first:.1f} times as long")


def edit() -> None:
    level, crate = town(TENTH), box((99, 101), (0, 1), (99, 101)).reshape(-1, 3)
    faces = np.concatenate([level.faces, len(level.vertices) + np.arange(len(crate)).reshape(-1, 3)])
    edited = nb.Level(np.concatenate([level.vertices, crate]), faces)
    with tempfile.TemporaryDirectory() as folder:
        for label, each in ("an empty tile cache", level), ("the cache, after adding a crate", edited):
            cache = nb.TileCache(folder)
            seconds = best_seconds(lambda each=each, cache=cache: nb.bake(each, tile_cache=cache), 1)
            print(
                f"{TENTH**2:,} houses with {label}: {seconds:.2f} s, {cache.baked} tiles baked, {cache.reused} reused"
            )


def cluster() -> None:
    from distributed import Client

    level = town(2 * TENTH)
    with Client(n_workers=2, threads_per_worker=1, host="127.0.0.1", dashboard_address=None) as client:
        nb.bake(town(4), executor=client, workers=2)
        remote = best_seconds(lambda: nb.bake(level, executor=client, workers=2), 2)
    local = best_seconds(lambda: nb.bake(level, workers=2), 2)
    print(f"{4 * TENTH**2:,} houses: {remote:.1f} s on two Dask workers on this machine, {local:.1f} s on two threads")


if __name__ == "__main__":
    in_new_process(large_town)
    growth()
    edit()
    if importlib.util.find_spec("distributed"):
        cluster()
