"""Holds one bake with `max_radius` against a bake for each radius: in its paths, its time and its memory.

    python -m benchmarks.radii [--levels FOLDER] [--judge FOLDER]

Without a folder it generates the levels. With the folder of judge.py, it also counts the paths' unsafe points. Times
are CPU time.
"""

import argparse
import gc
import importlib
import sys
import time
import tracemalloc
from dataclasses import asdict, replace
from functools import partial
from pathlib import Path
from types import ModuleType

import numpy as np

import navbake as nb
from benchmarks.levels import generated, in_folder
from benchmarks.questions import cpu_seconds
from benchmarks.town import town

FACTORS, PATHS = (1.3, 2, 3), 1000


def compare(level: nb.Level, agent: nb.Agent, judge: ModuleType | None) -> list[float]:
    """The worst over the radii: of the paths that agree, of their unsafe points, and of the first and later times."""
    mesh, rows = nb.bake(level, agent, max_radius=max(FACTORS) * agent.radius), []
    bake = cpu_seconds(partial(nb.bake, level, agent), 2)
    for radius in np.multiply(FACTORS, agent.radius).tolist():
        own = nb.bake(level, replace(agent, radius=radius))
        ends = np.concatenate([own.random_points(PATHS, island=0), own.random_points(PATHS)]).reshape(-1, 2, 3)
        starts, goals = ends.transpose(1, 0, 2)
        mesh.find_path(starts[0], goals[0])
        first = cpu_seconds(partial(mesh.find_path, starts[0], goals[0], radius=radius), 1)
        ours, theirs = mesh.find_paths(starts, goals, radius=radius), own.find_paths(starts, goals)
        agree = [
            a.status == b.status and (not a.complete or abs(a.plan_length - b.plan_length) <= 0.02 * b.plan_length)
            for a, b in zip(ours, theirs, strict=True)
        ]
        times = [[one_by_one(mesh, ends[: PATHS // 2], each) for each in (radius, None)] for _ in range(7)]
        unsafe = unsafe_share(judge, level, own.agent, ours) if judge else np.nan
        rows.append((1 - np.mean(agree), unsafe, first / bake, np.divide(*np.min(times, axis=0))))
    return np.max(rows, axis=0).tolist()


def one_by_one(mesh: nb.NavMesh, ends: np.ndarray, radius: float | None) -> float:
    started = time.process_time()
    for start, goal in ends:
        mesh.find_path(start, goal, radius=radius)
    return time.process_time() - started


def unsafe_share(judge: ModuleType, level: nb.Level, agent: nb.Agent, paths: nb.Paths) -> float:
    points, triangles = np.concatenate([path.ground_points for path in paths]), level.vertices[level.faces]
    points = np.random.default_rng(0).permutation(points)[:12000]
    if level.up == "z":
        points, triangles = (np.ascontiguousarray(each[..., [0, 2, 1]] * (1, 1, -1)) for each in (points, triangles))
    return float(judge.Judge(triangles, **asdict(agent), samples=10).unsafe(points)[0].mean())


def memory() -> None:
    """With the collector off, so that only what is freed at once counts."""
    mesh, peaks = nb.bake(town(4), max_radius=1.5), []
    start, goal = mesh.random_points(2, island=0, radius=1.5)
    gc.disable()
    tracemalloc.start()
    for count, radius in enumerate(np.random.default_rng(0).uniform(0.5, 1.5, 1000), 1):
        mesh.find_path(start, goal, radius=radius)
        if count in (10, 100, 1000):
            peaks.append(f"{tracemalloc.get_traced_memory()[1] / 2**20:.1f} MiB after {count}")
    print(f"Peak memory by radii: {', '.join(peaks)}")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--levels", type=Path)
    parser.add_argument("--judge")
    options = parser.parse_args()
    sys.path += [options.judge] if options.judge else []
    judge = importlib.import_module("judge") if options.judge else None
    nb.bake(town(1), max_radius=1).find_path((0, 0, 0), (1, 0, 1), radius=1)
    print("| level | paths that agree, % | unsafe points, % | first path, bakes | later paths, plain paths |")
    print("|---" * 5 + "|")
    for name, level, agent in in_folder(options.levels) if options.levels else generated():
        differ, unsafe, first, later = compare(level, agent, judge)
        print(f"| {name} | {100 - 100 * differ:.1f} | {100 * unsafe:.2f} | {first:.2f} | {later:.2f} |", flush=True)
    memory()


if __name__ == "__main__":
    main()
