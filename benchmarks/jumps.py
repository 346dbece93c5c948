"""Times bakes, paths and changes with generated links, beside the same without.

    python -m benchmarks.jumps [FOLDER] [--only NAME]

Without a folder of levels it generates some. Times are CPU times, the best of several. "excess" is the most by which
a path costs more than a flow field gives, which is found by another algorithm.
"""

import argparse
import time
from collections.abc import Callable
from functools import partial
from pathlib import Path

import numpy as np

import navbake as nb
from benchmarks.levels import generated, in_folder
from navbake.support.arrays import Floats

JUMPS = nb.Jumps(drop=4.0, gap=2.5, rise=1.2)
PAIRS, RUNS = 3000, 5
WARM_RUNS = 20
"""Batches before those that are timed, so that both meshes have built their tables."""


def best_times(*works: Callable[[], object]) -> Floats:
    """They take turns, so that a busy machine slows all alike."""
    times = np.empty((RUNS, len(works)))
    for run, index in np.ndindex(times.shape):
        started = time.process_time()
        works[index]()
        times[run, index] = time.process_time() - started
    return np.asarray(times.min(axis=0))


def worst_excess(mesh: nb.NavMesh, starts: Floats, goals: Floats) -> float:
    return float(
        max(
            (mesh.find_paths(starts, goal).costs / mesh.flow_field(goal).costs(starts)).max(initial=1) for goal in goals
        )
        - 1
    )


def far_from_links(mesh: nb.NavMesh, points: Floats) -> Floats:
    """The 40 points that are farthest from any link."""
    along = np.linspace(0, 1, 9)[:, None, None]
    sides = np.concatenate([link.segments for link in mesh.links.all()] or [np.full((1, 2, 3), 1e9)])
    places = (sides[:, 0] + along * (sides[:, 1] - sides[:, 0])).reshape(-1, 3)
    return points[np.argsort([-np.linalg.norm(places - point, axis=1).min() for point in points])[:40]]


def place_crates(mesh: nb.NavMesh, spots: Floats) -> None:
    for spot in spots:
        mesh.add_obstacle(nb.Box(spot, (0.4, 0.8, 0.4), 20)).remove()


def measure(level: nb.Level, agent: nb.Agent) -> str:
    bakes = [partial(nb.bake, level, agent, jumps=jumps, workers=1) for jumps in (None, JUMPS)]
    plain, jumping = meshes = [bake() for bake in bakes]
    starts, goals = plain.random_points(8 * PAIRS, seed=0).reshape(2, -1, 3)
    joined = np.flatnonzero(plain.islands_at(starts) == plain.islands_at(goals))[:PAIRS]
    starts, goals = starts[joined], goals[joined]
    for mesh in meshes * WARM_RUNS:
        mesh.find_paths(starts, goals)
    spots = far_from_links(jumping, starts[:400])
    figures = {
        "bake ms": 1e3 * best_times(*bakes),
        "path us": 1e6 / len(starts) * best_times(*(partial(mesh.find_paths, starts, goals) for mesh in meshes)),
        "change ms": 1e3 / 2 / len(spots) * best_times(*(partial(place_crates, mesh, spots) for mesh in meshes)),
    }
    words = [
        f"{name} {with_links:.3g} ({with_links / without:.2f}x)" for name, (without, with_links) in figures.items()
    ]
    excess = worst_excess(jumping, starts[5:305], goals[:5])
    return f"{len(jumping.links.all()):5} links, {', '.join(words)}, excess {excess:.2%}"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("folder", nargs="?", type=Path)
    parser.add_argument("--only", default="")
    options = parser.parse_args()
    for name, level, agent in in_folder(options.folder, options.only) if options.folder else generated():
        if options.only in name:
            print(f"{name:22}", measure(level, agent), flush=True)


if __name__ == "__main__":
    main()
