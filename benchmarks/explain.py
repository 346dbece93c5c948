"""Times `explain` on pairs of neighbouring islands, and tests its advice by baking the whole level with it.

    python -m benchmarks.explain [FOLDER] [--pairs N] [--only NAME] [--show]

FOLDER holds levels and a levels.json that gives each its up axis, scale and agent. Without it, a town is generated.
Times are in bakes: the wall-clock time of `explain`, its own bake included, divided by that of a default bake. Each is
the least of a few interleaved runs, so that a busy machine skews neither.
"""

import argparse
import time
from collections import Counter
from collections.abc import Callable
from dataclasses import asdict
from pathlib import Path

import numpy as np
from scipy.spatial import KDTree

import navbake as nb
from benchmarks.levels import in_folder
from benchmarks.town import town
from navbake.support.arrays import Floats

_NEIGHBOUR_DISTANCE = 6
"""In radii: islands that come this close are neighbours."""
_WIDER_THAN_DOORS = nb.Agent(radius=0.85)


def neighbours(mesh: nb.NavMesh, count: int) -> list[Floats]:
    """A point on each of two islands that are near each other, and large enough to matter."""
    assert mesh.agent
    radius, areas = mesh.agent.radius, np.array(mesh.stats().island_areas)
    points = mesh.random_points(int(min(areas.sum() / radius**2, 60_000)))
    islands = mesh.islands_at(points)
    near = islands[KDTree(points).query_pairs(_NEIGHBOUR_DISTANCE * radius, output_type="ndarray")]
    near = near[(near[:, 0] != near[:, 1]) & (areas[near].min(axis=1) > 4 * radius**2)]
    pairs = np.random.default_rng(0).permutation(np.unique(np.sort(near), axis=0))[:count]
    return [points[[np.argmax(islands == island) for island in pair]] for pair in pairs]


def opens(level: nb.Level, agent: nb.Agent, ends: Floats, settings: dict[str, float | bool]) -> bool:
    """Whether a bake with the advised settings joins the ends."""
    body = {key: settings.get(key, value) for key, value in asdict(agent).items()}
    keywords = {key: value for key, value in settings.items() if key not in body}
    return nb.bake(level, nb.Agent(**body), **keywords).reachable(*ends)


def timed(work: Callable[..., object], *arguments: object) -> float:
    started = time.perf_counter()
    work(*arguments)
    return time.perf_counter() - started


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("folder", nargs="?", type=Path)
    parser.add_argument("--pairs", type=int, default=50)
    parser.add_argument("--only", default="", help="the levels whose names hold this")
    parser.add_argument("--show", action="store_true", help="print each explanation")
    parser.add_argument("--runs", type=int, default=3)
    options = parser.parse_args()

    print("| level | pairs | bake, ms | median, bakes | worst, bakes | measured | settings | which open | causes |")
    print("|---" * 9 + "|")
    levels = in_folder(options.folder, options.only) if options.folder else [("town", town(4), _WIDER_THAN_DOORS)]
    for name, level, agent in levels:
        if not (pairs := neighbours(nb.bake(level, agent), options.pairs)):
            continue
        answers = [nb.explain(level, agent, *ends) for ends in pairs]  # Each may be the first to need a kernel.
        runs = np.array(
            [
                [(timed(nb.bake, level, agent), timed(nb.explain, level, agent, *ends)) for ends in pairs]
                for _ in range(options.runs)
            ]
        )
        bakes, seconds = runs.min(axis=0).T
        bake = float(np.median(bakes))
        opened = [opens(level, agent, e, a.settings) for e, a in zip(pairs, answers, strict=True) if a.settings]
        for ends, took, answer in zip(pairs, seconds, answers, strict=True) if options.show else ():
            print(f"{ends.round(2).tolist()} in {took / bake:.1f} bakes: {answer}")
        causes = ", ".join(f"{count} {cause}" for cause, count in Counter(a.cause for a in answers).most_common())
        measured = sum(answer.measured is not None for answer in answers)
        times = f"{bake * 1e3:.0f} | {np.median(seconds) / bake:.1f} | {max(seconds) / bake:.1f}"
        print(
            f"| {name} | {len(pairs)} | {times} | {measured} | {len(opened)} | {sum(opened)} | {causes} |", flush=True
        )


if __name__ == "__main__":
    main()
