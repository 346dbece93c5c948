"""Bakes a town in chunks from many files, and streams a walk across it. Linux only.

    python -m benchmarks.chunks [--kilometres 8] [--folder FOLDER]

The town of 8 km needs 2.5 GB of disk. With a folder, its files are kept for the next run.
"""

import argparse
import itertools
import tempfile
import time
from pathlib import Path

import numpy as np
import trimesh

import navbake as nb
from benchmarks.measure import in_new_process, peak_mebibytes
from benchmarks.town import PLOT, town

BLOCKS, CHUNK_SIZE = 10, 256
"""Houses along the side of one file; and metres."""


def write_town(folder: Path, side: int) -> list[Path]:
    """`side` by `side` files, each with the same houses."""
    level = town(BLOCKS)
    district, files = trimesh.Trimesh(level.vertices, level.faces), []
    for x, z in itertools.product(range(side), repeat=2):
        files.append(folder / f"district_{x}_{z}.glb")
        if not files[-1].exists():
            scene = trimesh.Scene()
            scene.add_geometry(
                district, transform=trimesh.transformations.translation_matrix(np.array([x, 0, z]) * BLOCKS * PLOT)
            )
            scene.export(files[-1])
    return files


def bake(files: list[Path], world: Path) -> None:
    nb.bake(town(1))
    for old in world.glob("*"):
        old.unlink()
    started, own = time.process_time(), time.thread_time()
    chunks = nb.bake_chunks(files, None, world, CHUNK_SIZE)
    seconds, own = time.process_time() - started, time.thread_time() - own
    size = sum(chunk.stat().st_size for chunk in chunks) / 2**20
    print(f"{len(files):,} files gave {len(chunks):,} chunks, {size:,.0f} MiB; peak memory {peak_mebibytes():,.0f} MiB")
    print(f"  {seconds:,.0f} s of processor time, {own:.1f} s of it on the calling thread")


def walk(folder: Path, metres: float) -> None:
    """From corner to corner, by a path to the next crossroads at a time."""
    world, length, longest = nb.load(folder, stream=True), 0.0, 0.0
    for start, goal in itertools.pairwise(np.outer(np.arange(PLOT, metres, PLOT), (1, 0, 1))):
        started = time.process_time()
        world.keep_loaded(start, 200)
        longest = max(longest, time.process_time() - started) if length else 0.0
        path = world.find_path(start, goal)
        assert path.complete
        length += path.length
    print(
        f"A walk of {length:,.0f} m peaks at {peak_mebibytes():,.0f} MiB; its slowest keep_loaded takes {longest:.2f} s"
    )


def loads(folder: Path, metres: float) -> None:
    """The same chunks, one by one, beside few others and beside many."""
    centres = [
        (x, 0, z) for x, z in itertools.product(np.arange(CHUNK_SIZE / 2, metres - CHUNK_SIZE, CHUNK_SIZE), repeat=2)
    ]
    for others in (centres[-1:], centres[:6:-1][:400]):
        world, times = nb.load(folder, stream=True), []
        world.keep_loaded(others, 0)
        for count in range(1, 6):
            started = time.process_time()
            world.keep_loaded(others + centres[:count], 0)
            world.find_path(centres[count - 1], np.add(centres[count - 1], (20, 0, 0)))
            times.append(time.process_time() - started)
        print(f"Loading a chunk beside {len(others)}, and a path on it: median {np.median(times) * 1e3:.0f} ms")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--kilometres", type=float, default=8)
    parser.add_argument("--folder", type=Path)
    options = parser.parse_args()
    side = round(options.kilometres * 1000 / (BLOCKS * PLOT))
    with tempfile.TemporaryDirectory() as temporary:
        folder = options.folder or Path(temporary)
        folder.mkdir(exist_ok=True)
        in_new_process(bake, write_town(folder, side), folder / "world")
        in_new_process(walk, folder / "world", side * BLOCKS * PLOT)
        in_new_process(loads, folder / "world", side * BLOCKS * PLOT)


if __name__ == "__main__":
    main()
