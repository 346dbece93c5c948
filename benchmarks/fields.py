"""Holds flow fields against searches: their time, and their costs.

    python -m benchmarks.fields

It takes the aurora map and mesh from ../shared if they are there, and generates the rest.
"""

import time
from collections.abc import Callable, Iterator
from pathlib import Path

import numpy as np

import navbake as nb
from benchmarks.town import town
from tests.meshes import read_polyanya
from tests.polymesh.flow_field.following import scatter

AGENTS, SEARCHES, GOALS = 10_000, 100, 5
PATHS = Path(__file__).resolve().parents[2] / "shared" / "data" / "paths"


def surfaces() -> Iterator[tuple[str, nb.NavMesh | nb.NavGrid]]:
    if PATHS.is_dir():
        yield "aurora.map", nb.load_grid(PATHS / "aurora.map")
        yield "aurora, as a mesh", read_polyanya(PATHS / "aurora-merged.mesh")
    rng = np.random.default_rng(0)
    yield "a grid of blocks", nb.NavGrid(np.kron(rng.random((64, 64)) > 0.25, np.ones((8, 8), bool)))
    mesh = nb.bake(town(6))
    yield "a town", mesh
    scatter(mesh, rng, 4, obstacles=10, areas=25, links=5)
    yield "with areas and links", mesh


def measure(surface: nb.NavMesh | nb.NavGrid, goal: np.ndarray) -> list[float]:
    """Seconds to build, to read and to search, and the least and greatest ratio of the field's cost to a path's."""

    def timed(work: Callable[[], object]) -> tuple[object, float]:
        started = time.thread_time()
        return work(), time.thread_time() - started

    agents = surface.random_points(AGENTS, reachable_from=goal)
    field, building = timed(lambda: surface.flow_field(goal))
    costs, reading = timed(lambda: field.costs(agents))
    paths, searching = timed(lambda: [surface.find_path(start, goal) for start in agents[:SEARCHES]])
    ratios = [cost / path.cost for cost, path in zip(costs, paths, strict=False) if path.complete]
    return [building, reading, searching, min(ratios), max(ratios)]


def main() -> None:
    print(f"Medians over {GOALS} goals, in CPU time on one thread.")
    for name, surface in surfaces():
        spots = surface.random_points(20 * GOALS, seed=1)
        goals = spots[surface.islands_at(spots) == 0][: GOALS + 1]
        rows = np.array([measure(surface, goal) for goal in goals])[1:]  # The first loads the kernels.
        building, reading, searching = np.median(rows[:, :3], axis=0)
        print(
            f"{name:22} build {1e3 * building:6.1f} ms, read {1e6 * reading / AGENTS:.2f} us a point; both for "
            f"{AGENTS:,} agents take {SEARCHES * (building + reading) / searching:.1f} searches; "
            f"costs are {rows[:, 3].min():.4f} to {rows[:, 4].max():.4f} of find_path's"
        )


if __name__ == "__main__":
    main()
