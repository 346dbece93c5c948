"""Bakes scans beside Recast, on one thread, for a legged and a wheeled robot. It needs g++ and librecast-dev.

python -m benchmarks.scans SCAN... [--up z]
"""

import argparse
import tempfile
from pathlib import Path

import navbake as nb
from benchmarks.bakes import times
from benchmarks.recast import Recast

AGENTS = {"legged": nb.Agent(0.17, 1.5, 0.2, 45), "wheeled": nb.Agent(0.17, 1.5, 0.03, 10)}
ROUGHNESS, MAX_GAP = 0.03, 0.12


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
                polygons = nb.bake(level, agent, roughness=ROUGHNESS, max_gap=MAX_GAP).stats().polygons
                peer = recast.run(level, agent, agent.radius / 2, 1)
                if peer is None:
                    raise SystemExit(f"Recast cannot bake {path}.")
                ours, theirs = times(level, agent, recast, roughness=ROUGHNESS, max_gap=MAX_GAP)
                sizes = f"{path.stem} | {len(level.faces):,} | {name} | {polygons} / {peer['polygons']}"
                print(f"| {sizes} | {ours * 1e3:.0f} / {theirs * 1e3:.1f} | {ours / theirs:.1f} |", flush=True)


if __name__ == "__main__":
    main()
