"""Counts the body sweep's false alarms (collisions of the baked agent itself), and times the sweep and the diff.

    python -m benchmarks.checks [FOLDER] [--routes N]

FOLDER holds levels and their levels.json; by default, the public ones beside the checkout. Without it, a town is
generated. The diff is against a bake for a radius a fifth larger, which moves every edge.
"""

import argparse
import time
from dataclasses import replace
from pathlib import Path

import navbake as nb
from benchmarks.levels import in_folder
from benchmarks.town import town
from navbake.checking.sweep.body import Body
from navbake.checking.sweep.sweeper import Sweeper

LEVELS = Path(__file__).resolve().parents[2] / "shared" / "data" / "levels"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("folder", nargs="?", type=Path, default=LEVELS if LEVELS.is_dir() else None)
    parser.add_argument("--routes", type=int, default=200)
    options = parser.parse_args()
    print(f"{'level':22}{'routes':>8}{'length':>9}{'alarms':>8}{'ms a route':>12}{'diff, s':>9}")
    for name, level, agent in in_folder(options.folder) if options.folder else [("town", town(4), nb.Agent())]:
        mesh, wider = nb.bake(level, agent), nb.bake(level, replace(agent, radius=1.2 * agent.radius))
        starts = mesh.random_points(options.routes)
        paths = [mesh.find_path(start, mesh.random_points(1, seed, start)[0]) for seed, start in enumerate(starts)]
        length = sum(path.length for path in paths)
        nb.diff(mesh, mesh)  # Loads the kernels before the timing.

        started, sweeper = time.process_time(), Sweeper(level, agent)
        alarms = sum(bool(sweeper.collisions(path, Body(agent.radius, agent.height, agent.climb))) for path in paths)
        swept = time.process_time()
        nb.diff(mesh, wider)
        each, compared = 1e3 * (swept - started) / len(paths), time.process_time() - swept
        print(f"{name:22}{len(paths):8}{length:9.0f}{alarms:8}{each:12.1f}{compared:9.2f}", flush=True)


if __name__ == "__main__":
    main()
