"""Times `navbake bake` and `navbake stats` as whole processes, beside one that only imports numba and trimesh.

python -m benchmarks.startup [LEVEL] [--wheel FILE]

Without --wheel it times this checkout, which compiles. With it, it times that wheel, from `make wheel`.
"""

import argparse
import os
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

from benchmarks.measure import best_seconds

_RUNS = 7


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("level", nargs="?", default="fixtures/demo.obj")
    parser.add_argument("--wheel", metavar="FILE")
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        cache, mesh, installed = (Path(scratch, name) for name in ("cache", "out.nav", "installed"))
        if options.wheel:
            install = ["-m", "pip", "install", "--quiet", "--no-deps", "--target", installed, options.wheel]
            subprocess.run([sys.executable, *install], check=True)

        def seconds(runs: int, *words: str | Path, empty_cache: bool = False) -> float:
            def run() -> None:
                if empty_cache:
                    shutil.rmtree(cache, ignore_errors=True)
                environment, folder = os.environ | {"NAVBAKE_CACHE_DIR": str(cache)}, options.wheel and installed
                subprocess.run([sys.executable, *words], cwd=folder, env=environment, check=True, capture_output=True)

            return best_seconds(run, runs)

        def show(label: str, taken: float) -> None:
            print(f"{label}: {taken:.2f} s, {taken / imports:.2f} times the imports", flush=True)

        imports = seconds(_RUNS, "-c", "import numba, trimesh")
        print(f"import numba, trimesh: {imports:.2f} s")
        bake = ("-m", "navbake", "bake", Path(options.level).absolute(), "-o", mesh)
        show("navbake bake, on an empty kernel cache", seconds(_RUNS if options.wheel else 1, *bake, empty_cache=True))
        show("navbake bake, again", seconds(_RUNS, *bake))
        show("navbake stats", seconds(_RUNS, "-m", "navbake", "stats", mesh))
        show("navbake warmup, for all other kernels", seconds(1, "-m", "navbake", "warmup"))


if __name__ == "__main__":
    main()
