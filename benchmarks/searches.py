"""Times paths under area costs and along the ground, and `path.length`. All on one thread; Linux only.

    python -m benchmarks.searches FOLDER

FOLDER holds zdm2.glb. Each figure is a ratio of two CPU times in one run.
"""

import argparse
import os
from collections.abc import Iterator
from pathlib import Path

import numpy as np

import navbake as nb
from benchmarks.levels import hills, in_folder
from benchmarks.measure import cpu_seconds
from benchmarks.town import town
from fixtures.scene import soup_level
from fixtures.shapes import helix, strip

Row = tuple[str, float, float]
"""What is timed, its seconds, and those that it is held against."""


def joined_pairs(mesh: nb.NavMesh, count: int) -> np.ndarray:
    """(2, count, 3): starts, and goals that can be walked to."""
    pairs = mesh.random_points(40 * count, 1).reshape(-1, 2, 3)
    return pairs[mesh.islands_at(pairs[:, 0]) == mesh.islands_at(pairs[:, 1])][:count].transpose(1, 0, 2).copy()


def path_seconds(mesh: nb.NavMesh, pairs: np.ndarray, runs: int = 5, **keywords: str) -> float:
    return cpu_seconds(lambda: mesh.find_paths(*pairs, **keywords), runs) / pairs.shape[1]


def add_cylinders(mesh: nb.NavMesh, costs: list[float]) -> None:
    with mesh.changes():
        for centre, cost in zip(mesh.random_points(len(costs), 2), costs, strict=True):
            mesh.add_area(nb.Cylinder(centre - (0, 0.5, 0), 2, 2), cost)


def on_a_map(level: nb.Level, agent: nb.Agent) -> Iterator[Row]:
    pairs = joined_pairs(mesh := nb.bake(level, agent), 1000)
    plain = path_seconds(mesh, pairs, 20)  # So many runs earn a corner graph.
    yield '`metric="ground"`, to plain paths', path_seconds(mesh, pairs[:, :200], 3, metric="ground"), plain
    for title, costs in (("Ten cylinders at cost 4", [4] * 10), ("Three of them at 0.5", [0.5] * 3 + [4] * 7)):
        add_cylinders(mesh := nb.bake(level, agent), costs)
        yield f"{title}, to plain paths", path_seconds(mesh, pairs), plain


def many_areas() -> Iterator[Row]:
    level = town(12)
    for title, costs in (("cost 4", [4]), ("costs 0.5 and 4", [0.5, 4])):
        first, later = [], []
        for count in (1000, 100):
            pairs = joined_pairs(mesh := nb.bake(level), 256)
            add_cylinders(mesh, costs * (count // len(costs)))
            first.append(path_seconds(mesh, pairs[:, :12], 2))
            mesh.find_paths(*pairs)  # A long batch earns landmarks, if they pay.
            later.append(path_seconds(mesh, pairs[:, :12], 2))
        yield f"A path among 1,000 areas of {title} in a town, to 100", *first
        yield "The same after a batch of 256", *later


def tower_length() -> Iterator[Row]:
    times = []
    for floors in (200, 20):
        turns = np.linspace(0, floors, 16 * floors + 1)
        inner, outer = (helix(radius, 2 * np.pi * turns, 3 * turns) for radius in (2, 6))
        mesh = nb.bake(soup_level(strip(inner, outer)))
        paths = mesh.find_paths((inner[1] + outer[1]) / 2, [(inner[-2] + outer[-2]) / 2])
        assert paths.complete.all()
        times.append(cpu_seconds(lambda: paths[0].length, 20))  # noqa: B023
    yield "`path.length` up a tower of 200 floors, to 20", *times


def on_hills() -> Iterator[Row]:
    level = hills(150, 150)
    bake, pairs = cpu_seconds(lambda: nb.bake(level), 2), joined_pairs(mesh := nb.bake(level), 30)
    yield (
        "The first field along the ground of hills, to their bake",
        cpu_seconds(lambda: mesh.flow_field(pairs[0, 0], metric="ground"), 1),
        bake,
    )
    yield "A later path there, to a plain one", path_seconds(mesh, pairs, 2, metric="ground"), path_seconds(mesh, pairs)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("folder", type=Path)
    _, level, agent = next(in_folder(parser.parse_args().folder, "zdm2"))
    os.sched_setaffinity(0, [min(os.sched_getaffinity(0))])
    print("| | ms | ratio |\n|---|---|---|")
    for rows in (on_a_map(level, agent), many_areas(), tower_length(), on_hills()):
        for title, seconds, against in rows:
            print(f"| {title} | {1e3 * seconds:.3g} | {seconds / against:.1f} |", flush=True)


if __name__ == "__main__":
    main()
