"""Bakes scans beside Recast, for a legged and a wheeled robot. It needs g++ and librecast-dev.

python -m benchmarks.scans SCAN... [--up z]
"""

import argparse
import functools
import tempfile
from pathlib import Path

import navbake as nb
from benchmarks.measure import best_seconds
from benchmarks.recast import Recast

AGENTS = {"legged": nb.Agent(0.17, 1.5, 0.2, 45), "wheeled": nb.Agent(0.17, 1.5, 0.03, 10)}
RUNS = 7


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("scans", nargs="+", type=Path)
    parser.add_argument("--up", choices=["y", "z"], default="y")
    options = parser.parse_args()
    print("| scan | triangles | agent | polygons | bake, ms | times Recast's |\n|---|---|---|---|---|---|")
    with tempfile.TemporaryDirectory() as folder:
        recast = Recast(Path(folder))
        for path in options.scans:
            level = nb.load_level(path, options.up)
            for name, agent in AGENTS.items():
                bake = functools.partial(nb.bake, level, agent, roughness=0.03, max_gap=0.12)
                polygons, seconds = bake().stats().polygons, best_seconds(bake, RUNS)
                theirs = recast.run(level, agent, agent.radius / 2, RUNS)
                if theirs is None:
                    raise SystemExit(f"Recast cannot bake {path}.")
                sizes = f"{path.stem} | {len(level.faces):,} | {name} | {polygons} / {theirs['polygons']}"
                times = f"{seconds * 1e3:.0f} / {theirs['seconds'] * 1e3:.0f} | {seconds / theirs['seconds']:.1f}"
                print(f"| {sizes} | {times} |")


if __name__ == "__main__":
    main()
