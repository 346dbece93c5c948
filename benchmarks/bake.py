"""Times a bake and its queries, stage by stage.

    python -m benchmarks.bake [LEVEL] [--blocks N]

Without a level it generates a town of N by N houses, each with a door, a stair and an upper floor.
"""

import argparse
import time
from collections.abc import Callable

import numpy as np

import navbake as nb
from benchmarks.town import town


def best_seconds(work: Callable[[], object]) -> float:
    """The best of three runs, after one to warm up."""
    times = []
    for _ in range(4):
        start = time.perf_counter()
        work()
        times.append(time.perf_counter() - start)
    return min(times[1:])


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("level", nargs="?")
    parser.add_argument("--blocks", type=int, default=10)
    options = parser.parse_args()
    level = nb.load_level(options.level) if options.level else town(options.blocks)

    for label, workers in (("one thread", 1), ("every core", None)):
        print(f"bake, {label}: {best_seconds(lambda workers=workers: nb.bake(level, workers=workers)) * 1e3:.0f} ms")
    mesh = nb.bake(level)
    print(f"{len(level.faces):,} triangles, {mesh.stats().polygons:,} polygons")
    print(", ".join(f"{stage} {seconds * 1e3:.1f} ms" for stage, seconds in mesh.timings.items()))

    middles = mesh.triangles().mean(axis=1)
    middles = middles[mesh.islands_at(middles) == 0]
    starts, goals = middles[np.random.default_rng(0).integers(len(middles), size=(2, 1000))]
    for label, work in (
        ("find_paths", lambda: mesh.find_paths(starts, goals)),
        ("find_path", lambda: list(map(mesh.find_path, starts, goals))),
        ("closest_points", lambda: mesh.closest_points(starts + 0.3)),
    ):
        print(f"{label}: {best_seconds(work) * 1e6 / len(starts):.1f} µs each")


if __name__ == "__main__":
    main()
