"""Times a grid's queries, flow field and placement checks, each against a baseline.

    python -m benchmarks.grid [MAP] [--pairs N]

MAP is a Moving AI map, such as aurora.map. Its routes come from MAP.scen if there is one. Without a map it generates
caves of the same size. Times are CPU times, on one thread.
"""

import argparse
import math
import time
from collections.abc import Callable, Iterable
from pathlib import Path
from typing import Any

import numpy as np
import shapely
from scipy.ndimage import gaussian_filter
from scipy.sparse import csr_array
from scipy.sparse.csgraph import dijkstra

import navbake as nb
from benchmarks.moving_ai import read_map, read_scenarios

AGENTS, FIELDS, DIJKSTRAS, ROUTES, BLOCKERS = 10_000, 8, 30, 4, 200


def caves() -> np.ndarray:
    noise = np.random.default_rng(0).normal(size=(2, 768, 1024))
    heights = gaussian_filter(noise[0], 12) + 0.05 * gaussian_filter(noise[1], 2)
    return heights < np.quantile(heights, 0.65)


def graph_of(walkable: np.ndarray) -> csr_array:
    """The eight moves between the open cells, with no corner cutting. Cells are numbered among the open ones."""
    padded, edges = np.pad(walkable, 1), []
    numbers, (y, x) = np.cumsum(padded).reshape(padded.shape) - 1, np.nonzero(padded)
    for dy, dx in set(np.ndindex(3, 3)) - {(1, 1)}:
        free = padded[y + dy - 1, x + dx - 1] & padded[y, x + dx - 1] & padded[y + dy - 1, x]
        length = np.full(free.sum(), math.hypot(dx - 1, dy - 1))
        edges.append((length, numbers[y, x][free], numbers[y + dy - 1, x + dx - 1][free]))
    lengths, sources, targets = map(np.concatenate, zip(*edges, strict=True))
    return csr_array((lengths, (sources.astype(np.int32), targets.astype(np.int32))), shape=(len(x),) * 2)


def mean_time(work: Callable[[Any], object], items: Iterable[Any]) -> float:
    listed, started = list(items), time.process_time()
    for item in listed:
        work(item)
    return (time.process_time() - started) / len(listed)


def spaced(rows: np.ndarray, count: int) -> np.ndarray:
    return rows[np.linspace(0, len(rows) - 1, min(count, len(rows))).astype(int)]


def time_queries(grid: nb.NavGrid, ends: np.ndarray) -> float:
    walkable = np.array(grid.walkable)
    graph, numbers = graph_of(walkable), np.cumsum(walkable).reshape(walkable.shape) - 1
    whole = mean_time(lambda pair: dijkstra(graph, indices=numbers[grid.cell_at(pair[0])]), spaced(ends, DIJKSTRAS))
    print(f"scipy's Dijkstra: {whole * 1e3:.1f} ms")
    times = {}
    for method, pairs in (("astar", ends), ("smooth", ends), ("theta", spaced(ends, DIJKSTRAS))):
        grid.find_path(*ends[0], method=method)
        times[method] = mean_time(lambda pair, method=method: grid.find_path(*pair, method=method), pairs)
        print(f"find_path, {method}: {times[method] * 1e3:.2f} ms, 1/{whole / times[method]:.1f} of Dijkstra")
    return times["smooth"]


def time_field(grid: nb.NavGrid, ends: np.ndarray, search: float) -> None:
    agents = grid.random_points(AGENTS)
    grid.flow_field(ends[0, 1]).read(agents[:1])
    field = mean_time(lambda pair: grid.flow_field(pair[1]).read(agents), spaced(ends, FIELDS))
    print(f"a field, built and read for {AGENTS:,} agents: {field * 1e3:.1f} ms, {field / search:.1f} searches")


def time_placement(grid: nb.NavGrid, ends: np.ndarray) -> None:
    """The full check is that of a blocker on a route: it is put in, every route is tried, and it is taken out."""
    pairs = spaced(ends[len(ends) // 2 :], ROUTES)
    routes = [nb.Route(*pair) for pair in pairs]
    paths = shapely.MultiLineString([grid.find_path(*pair).points for pair in pairs])
    points = grid.random_points(10 * BLOCKERS)[:, ::2].round()
    aside = points[shapely.distance(paths, shapely.points(points)) > 3][:BLOCKERS]
    on_route = shapely.get_coordinates(paths.interpolate(np.linspace(0.02, 0.98, BLOCKERS), normalized=True)).round()
    misses, hits = ([nb.Box(point, (0.5, 0.5)) for point in each] for each in (aside, on_route))
    grid.can_place(hits[0], routes)
    full = mean_time(lambda shape: grid.can_place(shape, routes), hits)
    print(f"the full check of {len(routes)} routes: {full * 1e3:.2f} ms")
    for place in (grid.can_place, grid.try_place):
        verdicts: list[nb.Verdict] = []
        quick = mean_time(lambda shape, place=place, verdicts=verdicts: verdicts.append(place(shape, routes)), misses)
        assert all(verdicts)
        print(f"{place.__name__}, missing them: {quick * 1e3:.3f} ms, 1/{full / quick:.0f} of the full check")
    later = mean_time(lambda pair: grid.reachable(*pair), pairs[:1])
    print(f"the next query, which works out the cells under all {len(misses)}: {later * 1e3:.2f} ms")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("map", nargs="?", type=Path)
    parser.add_argument("--pairs", type=int, default=3000, help="at most this many, spread over the scenarios")
    options = parser.parse_args()
    grid = nb.NavGrid(read_map(options.map) if options.map else caves())
    if options.map and Path(f"{options.map}.scen").exists():
        ends = np.stack(read_scenarios(Path(f"{options.map}.scen"))[:2], axis=1)
    else:
        points = grid.random_points(2000)[:, ::2].round()
        points = points[grid.islands_at(points) == 0]
        ends = points[: len(points) // 2 * 2].reshape(-1, 2, 2)
    ends = spaced(ends, options.pairs)
    print(f"{grid}, {grid.stats().polygons:,} open cells, {len(ends):,} pairs")
    time_field(grid, ends, time_queries(grid, ends))
    time_placement(grid, ends)


if __name__ == "__main__":
    main()
