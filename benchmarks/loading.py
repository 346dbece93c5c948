"""Times the reading of large OBJ files, beside trimesh: `python benchmarks/loading.py`. Linux and macOS.

Each reading runs in a new process. Times are the least CPU seconds of the runs, without imports; memory is the
peak of the whole process. The exit status is 1 if a target is missed.
"""

import argparse
import math
import resource
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from pathlib import Path

STYLES = ("plain", "textured", "quads")
MAX_FRACTION_OF_TRIMESH, MAX_MEBIBYTES, MAX_GROWTH = 0.5, 400, 12


def terrain_lines(triangles: int, style: str) -> Iterator[str]:
    """Rolling ground. All but the plain style have texture coordinates and normals, as an editor writes them."""
    side = math.ceil(math.sqrt(triangles / 2)) + 1
    for index in range(side * side):
        x, z = divmod(index, side)
        yield f"v {x * 0.37:.6f} {math.sin(x / 9) * math.cos(z / 7):.6f} {z * 0.37:.6f}\n"
        if style != "plain":
            yield f"vt {x / side:.6f} {z / side:.6f}\nvn {math.sin(x) / 9:.4f} 0.9900 {math.sin(z) / 9:.4f}\n"
    corner = "{0}" if style == "plain" else "{0}/{0}/{0}"
    for x in range(side - 1):
        for first in range(x * side + 1, (x + 1) * side):
            a, b, c, d = map(corner.format, (first, first + 1, first + side + 1, first + side))
            yield f"f {a} {b} {c} {d}\n" if style == "quads" else f"f {a} {b} {c}\nf {a} {c} {d}\n"


def read_once(reader: str, path: str) -> None:
    if reader == "navbake":
        from navbake import load_level as load
    else:
        import trimesh

        def load(path: str) -> trimesh.Trimesh:
            return trimesh.load_mesh(path, process=False, skip_materials=True)

    started = time.process_time()
    triangles = len(load(path).faces)
    seconds = time.process_time() - started
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / (2**20 if sys.platform == "darwin" else 2**10)
    print(seconds, peak, triangles)


def measure(reader: str, path: Path, runs: int) -> tuple[float, float, int]:
    command = [sys.executable, __file__, "--read", reader, str(path)]
    results = [subprocess.run(command, stdout=subprocess.PIPE, check=True).stdout.split() for _ in range(runs)]
    seconds, peaks, triangles = zip(*results, strict=True)
    return min(map(float, seconds)), max(map(float, peaks)), int(triangles[0])


def compare(style: str, folder: Path, runs: int) -> bool:
    small, large = folder / "small.obj", folder / "large.obj"
    for path, triangles in (small, 100_000), (large, 1_000_000):
        with path.open("w") as file:
            file.writelines(terrain_lines(triangles, style))
    seconds, peak, triangles = measure("navbake", large, runs)
    growth = seconds / measure("navbake", small, runs)[0]
    peer_seconds, peer_peak, peer_triangles = measure("trimesh", large, runs)
    assert triangles == peer_triangles
    print(
        f"| {style}, {large.stat().st_size / 2**20:.0f} MiB | {seconds:.2f} s, {peak:.0f} MiB "
        f"| {peer_seconds:.2f} s, {peer_peak:.0f} MiB | {seconds / peer_seconds:.2f} | {growth:.1f} |",
        flush=True,
    )
    return seconds <= MAX_FRACTION_OF_TRIMESH * peer_seconds and peak < MAX_MEBIBYTES and growth <= MAX_GROWTH


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--runs", type=int, default=3)
    parser.add_argument("--read", nargs=2, help=argparse.SUPPRESS)
    options = parser.parse_args()
    if options.read:
        read_once(*options.read)
        return 0
    print("| a million triangles | navbake | trimesh | share of trimesh's time | time over that of a tenth |")
    print("|---|---|---|---|---|")
    with tempfile.TemporaryDirectory() as folder:
        met = [compare(style, Path(folder), options.runs) for style in STYLES]
    return 0 if all(met) else 1


if __name__ == "__main__":
    sys.exit(main())
