"""Times `navbake bake` and `navbake stats` as whole processes, beside one that only imports numba and trimesh.

python -m benchmarks.startup [LEVEL]
"""

import argparse
import os
import subprocess
import sys
import tempfile

from benchmarks.measure import best_seconds


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("level", nargs="?", default="fixtures/demo.obj")
    level = parser.parse_args().level
    with tempfile.TemporaryDirectory() as scratch:

        def seconds(runs: int, *words: str) -> float:
            command, environment = [sys.executable, *words], os.environ | {"NAVBAKE_CACHE_DIR": scratch}
            return best_seconds(lambda: subprocess.run(command, env=environment, check=True, capture_output=True), runs)

        imports, bake = (
            seconds(7, "-c", "import numba, trimesh"),
            ("-m", "navbake", "bake", level, "-o", f"{scratch}/o.nav"),
        )
        print(f"import numba, trimesh: {imports:.2f} s")
        for label, runs in ("on an empty kernel cache", 1), ("on a full one", 7):
            taken = seconds(runs, *bake)
            print(f"navbake bake, {label}: {taken:.2f} s, {taken / imports:.1f} times as long")
        taken = seconds(7, "-m", "navbake", "stats", f"{scratch}/o.nav")
        print(f"navbake stats: {taken:.2f} s, {taken / imports:.2f} times as long")
        print(f"navbake warmup, for all other kernels: {seconds(1, '-m', 'navbake', 'warmup'):.0f} s")


if __name__ == "__main__":
    main()
