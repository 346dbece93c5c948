"""Times navbake's queries beside Detour's, on the same triangles and in one run. Linux only.

    python -m benchmarks.versus [FOLDER]

It takes generated levels, or those of a folder. The results are Markdown tables.
"""

import argparse
import math
import os
import statistics
import sys
import tempfile
from pathlib import Path

import numpy as np

import navbake as nb
from benchmarks.levels import generated, in_folder
from benchmarks.measure import best_seconds, cpu_seconds, in_new_process
from benchmarks.recast import Recast
from navbake.polymesh.search.alt_tables import build_landmark_table
from navbake.polymesh.search.corner_graph import build_corner_graph
from navbake.polymesh.search.lazy_table import LazyTable
from navbake.surface.backend import backend_of

PAIRS, RUNS = 4000, 7
Row = dict[str, float]

TABLES = {
    "Path, µs": (1e6, "Detour", ["one call", "batch, one thread", "batch, all threads", "Detour"]),
    "Closest point, µs": (1e6, "Detour", ["batch, one thread", "batch, all threads", "Detour"]),
}
"""By title: the factor of its unit, the column that the ratios are to, and the columns."""
PATH, CLOSEST = TABLES
BUILDS = {"Corner graph": build_corner_graph, "Landmarks": build_landmark_table}


def ours(level: nb.Level, agent: nb.Agent, pairs: np.ndarray, joined: np.ndarray, cores: int) -> Row:
    """Runs in a process of its own. navbake uses as many threads as that process has cores."""
    os.sched_setaffinity(0, sorted(os.sched_getaffinity(0))[:cores])
    mesh = nb.bake(level, agent)
    starts, goals, points = pairs[joined, 0], pairs[joined, 1], pairs.reshape(-1, 3)
    seconds = cpu_seconds if cores == 1 else best_seconds  # Detour is timed by CPU too.
    return {
        PATH: seconds(lambda: mesh.find_paths(starts, goals), RUNS) / len(starts),
        "one call": seconds(lambda: list(map(mesh.find_path, starts, goals)), 3) / len(starts),
        CLOSEST: seconds(lambda: mesh.closest_points(points), RUNS) / len(points),
    }


def build_cost(mesh: nb.NavMesh, title: str) -> Row:
    """The one pause that builds a table for searches, and the memory that it keeps."""
    base, built = backend_of(mesh).search_context().base, LazyTable(())
    built.count_excess(math.inf, base, BUILDS[title])
    seconds = best_seconds(lambda: LazyTable(()).count_excess(math.inf, base, BUILDS[title]), RUNS)
    return {"corners": len(base.edges), "seconds": seconds, "bytes": sum(each.nbytes for each in built.table)}


def compare(level: nb.Level, agent: nb.Agent, recast: Recast) -> dict[str, Row] | None:
    """A row of each table. Paths are timed on pairs that both can join."""
    mesh = nb.bake(level, agent)
    pairs = mesh.random_points(20 * PAIRS).reshape(-1, 2, 3)
    pairs = pairs[mesh.islands_at(pairs[:, 0]) == mesh.islands_at(pairs[:, 1])][:PAIRS]
    peer = recast.run(level, agent, agent.radius / 2, RUNS, pairs)
    if not (peer and peer["joined"]):
        return None
    one, every = (in_new_process(ours, level, agent, pairs, peer["joined"], cores) for cores in (1, os.cpu_count()))
    values = {
        PATH: [one["one call"], one[PATH], every[PATH], peer["paths"] / len(peer["joined"])],
        CLOSEST: [one[CLOSEST], every[CLOSEST], peer["closest"] / (2 * len(pairs))],
    }
    rows = {title: dict(zip(TABLES[title][2], row, strict=True)) for title, row in values.items()}
    return rows | {title: build_cost(mesh, title) for title in BUILDS}


def table(title: str, rows: dict[str, Row]) -> str:
    factor, peer, columns = TABLES[title]
    lines = [[title, *columns], ["---"] * (1 + len(columns))]
    lines += [[name, *(_figure(row[column] * factor) for column in columns)] for name, row in rows.items()]
    ratios = [[row[column] / row[peer] for row in rows.values()] for column in columns]
    means = [f"{statistics.geometric_mean(each):.2f}" if each else "" for each in ratios]
    lines.append([f"geometric mean, to {peer}", *means])
    return _markdown(lines)


def build_table(title: str, rows: dict[str, Row]) -> str:
    lines = [[title, "corners", "ms", "µs a corner", "KiB", "bytes a corner"], ["---"] * 6]
    for name, row in rows.items():
        corners, seconds, size = row["corners"], row["seconds"], row["bytes"]
        figures = seconds * 1e3, seconds * 1e6 / corners, size / 1024, size / corners
        lines.append([name, f"{corners:,}", *(map(_figure, figures) if size else ["none"] * len(figures))])
    return _markdown(lines)


def _markdown(lines: list[list[str]]) -> str:
    return "\n".join(f"| {' | '.join(line)} |" for line in lines)


def _figure(value: float) -> str:
    return f"{value:,.{0 if value >= 20 else 1 if value >= 2 else 2}f}"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("folder", nargs="?", type=Path)
    folder, results = parser.parse_args().folder, {}
    with tempfile.TemporaryDirectory() as scratch:
        recast = Recast(Path(scratch))
        for name, level, agent in in_folder(folder) if folder else generated():
            print(f"{name}: {len(level.faces):,} triangles", file=sys.stderr)
            try:
                rows = compare(level, agent, recast)
            except nb.BakeError as error:  # One prop among the levels must not cost the figures of all the others.
                print(f"  left out: {error}", file=sys.stderr)
                continue
            if rows:
                results[name] = rows
            else:
                print("  left out: Recast cannot bake it as one mesh, or finds no path on it", file=sys.stderr)
    print(f"All threads: {len(os.sched_getaffinity(0))}. Cells are half the radius.")
    for title in TABLES:
        print(f"\n{table(title, {name: rows[title] for name, rows in results.items()})}")
    for title in BUILDS:
        print(f"\n{build_table(title, {name: rows[title] for name, rows in results.items()})}")


if __name__ == "__main__":
    main()
