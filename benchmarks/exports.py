"""Times each export, in CPU milliseconds a polygon: `python -m benchmarks.exports [FOLDER]`.

The exit status is 1 if a format takes more than the target over all the levels together.
"""

import argparse
import sys
import tempfile
import time
import warnings
from pathlib import Path

import numpy as np

import navbake as nb
from benchmarks import levels

FORMATS = "navmesh", "tres", "tscn", "glb", "obj", "json"
TARGET = 0.1


def milliseconds(mesh: nb.NavMesh, path: Path, runs: int) -> float:
    times = []
    for _ in range(runs):
        started = time.process_time()
        mesh.export(path)
        times.append(time.process_time() - started)
    return 1000 * min(times)


def print_row(name: str, row: np.ndarray) -> None:
    """A row has the polygons, the detail triangles, and the time of each format."""
    times = " | ".join(f"{each:.3f}" for each in row[2:] / row[0])
    print(f"| {name} | {row[0]:,.0f} | {row[1]:,.0f} | {times} |")


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", nargs="?", type=Path, help="of levels; by default generated ones")
    parser.add_argument("--runs", type=int, default=5)
    options = parser.parse_args()
    warnings.simplefilter("ignore", nb.NavbakeWarning)
    print(f"| level | polygons | detail triangles | {' | '.join(FORMATS)} |\n{'|---' * (3 + len(FORMATS))}|")
    total = np.zeros(2 + len(FORMATS))
    with tempfile.TemporaryDirectory() as scratch:
        for name, level, agent in levels.in_folder(options.folder) if options.folder else levels.generated():
            mesh = nb.bake(level, agent)
            times = [milliseconds(mesh, Path(scratch, f"mesh.{suffix}"), options.runs) for suffix in FORMATS]
            row = np.array([len(mesh.polygons), len(mesh.triangles()), *times])
            print_row(name, row)
            total += row
    print_row("all", total)
    return int(total[2:].max() / total[0] > TARGET)


if __name__ == "__main__":
    sys.exit(main())
