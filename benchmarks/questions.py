"""Times local questions in a small and a large world, rays and slides beside Detour, and matrices beside paths.

    python -m benchmarks.questions [local | rays | matrix | shapes] [--levels FOLDER]

Without a folder it generates the levels. All times are CPU time, summed over the threads.
"""

import argparse
import math
import tempfile
import tracemalloc
from collections.abc import Callable
from functools import partial
from pathlib import Path

import numpy as np

import navbake as nb
from benchmarks.levels import Named, generated, in_folder
from benchmarks.measure import cpu_seconds
from benchmarks.recast import Recast
from benchmarks.town import PLOT, town

RAYS, SIDE = 2000, 200
LOCAL: dict[str, Callable[[nb.Surface, np.ndarray], object]] = {
    "flow_field": lambda surface, at: surface.flow_field(at, max_cost=10).costs(at),
    "random_points": lambda surface, at: surface.random_points(10, near=at, within=10),
    "flee": lambda surface, at: surface.flee(at, at + np.array([0, 0, 2]), 8),
    "boundary_edges": lambda surface, at: surface.boundary_edges(at, 10),
}


def peak_kibibytes(work: Callable[[], object]) -> float:
    tracemalloc.start()
    work()
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    return peak / 1024


def local() -> None:
    """The same places in towns of 4 by 4 and of 40 by 40 houses, and on grids of 160 and of 1,600 cells a side."""
    places = [np.array([x * PLOT, 0, z * PLOT + along]) for x in (1, 2, 3) for z in (1, 2) for along in (0, 10)]
    cells = np.ones((40, 40), bool)
    cells[10:30, 10:30] = False
    worlds: dict[str, list[nb.Surface]] = {
        "mesh": [nb.bake(town(blocks)) for blocks in (4, 40)],
        "grid": [nb.NavGrid(np.tile(cells, (blocks, blocks)), 0.5) for blocks in (4, 40)],
    }
    for kind, surfaces in worlds.items():
        for name, query in LOCAL.items():
            works = [lambda each=each, query=query: [type(query(each, at)) for at in places] for each in surfaces]
            small, large = (cpu_seconds(work, 9) / len(places) for work in works)
            memory = " and ".join(f"{peak_kibibytes(work):.0f}" for work in works)
            print(f"{kind} {name:15} {1e3 * small:6.3f} ms; {large / small:.2f}x at 100 times the size; {memory} KiB")


def rays(levels: list[Named]) -> None:
    with tempfile.TemporaryDirectory() as folder:
        recast = Recast(Path(folder))
        for name, level, agent in levels:
            mesh, ratios = nb.bake(level, agent), []
            starts, angles = mesh.random_points(RAYS), np.random.default_rng(0).uniform(0, 2 * np.pi, RAYS)
            headings = np.insert(np.column_stack([np.cos(angles), np.sin(angles)]), "xyz".index(mesh.up), 0, axis=1)
            for query, length in (("rays", 10), ("slides", 0.25)):
                ends, batch = starts + length * headings, mesh.raycasts if query == "rays" else mesh.slides
                ours = theirs = math.inf
                for _ in range(3):  # In turns, since the machine's speed wanders.
                    run = recast.run(level, agent, mesh.settings.cell_size, 5, np.stack([starts, ends], axis=1))
                    theirs = min(theirs, run[query] if run else math.inf)
                    ours = min(ours, cpu_seconds(partial(batch, starts, ends)))
                if theirs < math.inf:
                    ratios.append(f"{query} of {length} {1e6 * ours / RAYS:.2f} us, {ours / theirs:.2f} of Detour's")
            print(f"{name:20} {'; '.join(ratios)}", flush=True)


def matrix(levels: list[Named]) -> None:
    for name, level, agent in levels:
        mesh = nb.bake(level, agent)
        starts, goals = mesh.random_points(2 * SIDE, island=0).reshape(2, SIDE, 3)
        ends = starts.repeat(SIDE, axis=0), np.tile(goals, (SIDE, 1))
        difference = np.abs(mesh.distances(starts, goals).ravel() - mesh.find_paths(*ends).costs).max()
        ours = cpu_seconds(lambda mesh=mesh, starts=starts, goals=goals: mesh.distances(starts, goals), 2)
        batch = cpu_seconds(lambda mesh=mesh, ends=ends: mesh.find_paths(*ends), 1)
        print(
            f"{name:20} {1e3 * ours:5.0f} ms, {ours / batch:.2f} of the batch's; they differ by {difference:.1g}",
            flush=True,
        )


def shapes(levels: list[Named]) -> None:
    """A margin of 0.5, and a turn radius of 1."""
    for name, level, agent in levels:
        mesh = nb.bake(level, agent)
        ends = mesh.random_points(100, island=0).reshape(2, -1, 3)
        paths = mesh.find_paths(*ends)
        margin = cpu_seconds(lambda mesh=mesh, ends=ends: mesh.find_paths(*ends, margin=0.5), 2) / len(paths)
        smoothed = cpu_seconds(lambda paths=paths: [path.smoothed() for path in paths], 2) / len(paths)
        print(f"{name:20} margin {1e3 * margin:.1f} ms, smoothed {1e3 * smoothed:.1f} ms", flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("part", nargs="?", choices=["local", "rays", "matrix", "shapes"])
    parser.add_argument("--levels", type=Path)
    options = parser.parse_args()
    if options.part in (None, "local"):
        local()
    for part in (rays, matrix, shapes):
        if options.part in (None, part.__name__):
            part(list(in_folder(options.levels) if options.levels else generated()))


if __name__ == "__main__":
    main()
