"""The time and size of each kind of picture, for a large town and a large grid. `python -m benchmarks.pictures`."""

import argparse
import tempfile
import time
from pathlib import Path

import numpy as np

import navbake as nb
from benchmarks.town import town


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--blocks", type=int, default=50, help="houses along a side of the town")
    level, generator = town(parser.parse_args().blocks), np.random.default_rng(0)
    mesh = nb.bake(level, nb.Agent(0.3, 1.8, 0.4))
    grid = nb.NavGrid(generator.random((1024, 1024)) > 0.3, costs=generator.uniform(1, 9, (1024, 1024)))
    subjects = [
        (f"town, {mesh.stats().triangles:,} triangles on {len(level.faces):,}", mesh, level),
        ("grid, 1024 by 1024 cells of noise", grid, None),
    ]
    with tempfile.TemporaryDirectory() as folder:
        for name, surface, beneath in subjects:
            surface.stats()  # Its kernels load now.
            for suffix in ("png", "svg", "html"):
                file, started = Path(folder, f"picture.{suffix}"), time.process_time()
                nb.draw(surface, file, level=beneath)
                seconds, megabytes = time.process_time() - started, file.stat().st_size / 1e6
                print(f"{name:<42} {suffix:<5} {seconds:6.2f} CPU s {megabytes:6.1f} MB")


if __name__ == "__main__":
    main()
