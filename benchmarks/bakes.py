"""The time and memory of bakes beside Recast's, and the time of a tall tower beside a low one. Linux only.

    python -m benchmarks.bakes [FOLDER] [--fine]

It takes generated levels, or those of a folder. Both bake on one thread, in turns, and times are CPU time.
"""

import argparse
import math
import os
import statistics
import sys
import tempfile
from pathlib import Path

import numpy as np

import navbake as nb
from benchmarks.levels import generated, in_folder, tower
from benchmarks.measure import best_seconds, cpu_seconds, in_new_process, peak_mebibytes
from benchmarks.recast import Recast
from benchmarks.town import town
from fixtures.scene import soup_level
from fixtures.shapes import box, plane

TURNS, RUNS = 4, 2
Figures = tuple[float, float]
"""navbake's, and Recast's."""


def times(level: nb.Level, agent: nb.Agent, recast: Recast, **options: float) -> Figures:
    """In seconds. Recast's is NaN if it cannot bake the level as one mesh."""
    ours, theirs = [], []
    for _ in range(TURNS):
        ours.append(cpu_seconds(lambda: nb.bake(level, agent, workers=1, **options), RUNS))  # type: ignore[arg-type]
        theirs.append((recast.run(level, agent, agent.radius / 2, RUNS) or {"seconds": math.nan})["seconds"])
    return min(ours), min(theirs)


def added_mebibytes(level: nb.Level, agent: nb.Agent) -> float:
    """Runs in a process of its own."""
    level = nb.Level(level.vertices, level.faces, level.up)
    steep_step = nb.Level.from_heightmap([[0] * 20 + [0.9] * 20] * 9, 0.8)
    room_in_block = soup_level(np.concatenate([box((0, 9), (0, 9), (0, 9)), plane((1, 8), 5, (1, 8))[:, ::-1]]))
    for small in town(1), steep_step, room_in_block:
        nb.bake(small, nb.Agent(radius=2, climb=1), workers=1)  # Loads the kernels, in one small tile.
    before = peak_mebibytes()
    nb.bake(level, agent, workers=1)
    return peak_mebibytes() - before


def table(rows: dict[str, tuple[Figures, Figures]]) -> str:
    """From each level's seconds and MiB. The mean leaves out what was not measured: a tiny bake adds no memory."""
    lines = ["| level | bake, ms | ratio | peak memory, MiB | ratio |", "|---|---|---|---|---|"]
    ratios = {name: [a / b if a > 0 and b > 0 else math.nan for a, b in row] for name, row in rows.items()}
    for name, ((ours, theirs), memory) in rows.items():
        time = f"{ours * 1e3:.0f} / {theirs * 1e3:.0f} | {ratios[name][0]:.2f}"
        lines.append(f"| {name} | {time} | {memory[0]:.1f} / {memory[1]:.1f} | {ratios[name][1]:.2f} |")
    columns = [[each for each in column if each > 0] for column in zip(*ratios.values(), strict=True)]
    for title, summary in ("geometric mean", statistics.geometric_mean), ("worst", max):
        lines.append(f"| {title} |" + "".join(f" | {summary(each) if each else math.nan:.2f} |" for each in columns))
    return "\n".join(lines)


def _print_others(name: str, level: nb.Level, agent: nb.Agent, recast: Recast) -> None:
    one, every = (best_seconds(lambda n=n: nb.bake(level, agent, workers=n), 7) for n in (1, os.cpu_count()))
    fine = recast.run(level, agent, agent.radius / 8, 1) or {"seconds": math.nan, "mebibytes": math.nan}
    print(f"{name}: all threads take {every / one:.2f} of one's wall time;", end=" ")
    print(f"Recast on fine cells {fine['seconds'] * 1e3:,.0f} ms and {fine['mebibytes']:.0f} MiB")


def _print_towers() -> None:
    levels = tower(20), tower(200)
    turns = [[cpu_seconds(lambda each=each: nb.bake(each, workers=1), RUNS) for each in levels] for _ in range(TURNS)]
    low, tall = map(min, zip(*turns, strict=True))
    print(f"Towers of 20 and 200 floors: {low * 1e3:.0f} and {tall * 1e3:.0f} ms, {tall / low:.1f} times as long")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("folder", nargs="?", type=Path)
    parser.add_argument("--fine", action="store_true", help="also all threads, and Recast on cells of radius / 8")
    options, rows = parser.parse_args(), {}
    with tempfile.TemporaryDirectory() as scratch:
        recast = Recast(Path(scratch))
        for name, level, agent in in_folder(options.folder) if options.folder else generated():
            try:
                seconds = times(level, agent, recast)
            except nb.BakeError as error:  # One prop among the levels must not cost the figures of all the others.
                print(f"{name} is left out: {error}", file=sys.stderr)
                continue
            theirs = recast.run(level, agent, agent.radius / 2, 1) or {"mebibytes": math.nan}
            rows[name] = seconds, (in_new_process(added_mebibytes, level, agent), theirs["mebibytes"])
            if options.fine:
                _print_others(name, level, agent, recast)
    print(f"Each cell is navbake / Recast. Cells are half the radius.\n\n{table(rows)}\n")
    _print_towers()


if __name__ == "__main__":
    main()
