"""Ten simulated minutes of errands, beside DetourCrowd on the exported mesh.

    python -m benchmarks.soak [FOLDER] [--only NAME] [--minutes 10] [--rate 30] [--seed 0]

It takes generated levels with passages for one, or the levels of a folder. The largest island gets an agent for each
8 m², and at most 200. Each is sent to a new random goal when it arrives, and both crowds get the same goals.
In both, an agent arrives within its radius of its goal.
The exit status is 1 if a level misses a target.
"""

import argparse
import sys
import tempfile
from pathlib import Path
from typing import NamedTuple

import numpy as np

import navbake as nb
from benchmarks.levels import in_folder, with_one_lane
from benchmarks.recast import DetourCrowd

SPEED, AREA_EACH, MOST_AGENTS, GOALS_EACH = 4.0, 8.0, 200, 400
STARVED_AFTER, MOST_STARVED, LEAST_KEPT = 120.0, 0.01, 0.8
BAKES: dict[str, dict] = {"": {}, ", jumps": {"jumps": nb.Jumps(drop=4.0, gap=2.5, rise=1.2)}}
"""The keywords of each bake of a level, by what is added to its name. One that adds no link is left out."""


class Soak(NamedTuple):
    by_minute: np.ndarray
    """The arrivals in each."""
    longest_errands: np.ndarray
    """For each agent, the most seconds that it went without arriving."""

    @property
    def kept(self) -> float:
        return self.by_minute[-1] / max(self.by_minute[0], 1)

    @property
    def starved(self) -> float:
        return float(np.mean(self.longest_errands >= STARVED_AFTER))

    def keeps_moving(self) -> bool:
        return self.kept >= LEAST_KEPT and self.starved <= MOST_STARVED


def errands_on(mesh: nb.NavMesh, seed: int = 0, count: int | None = None) -> np.ndarray:
    """(agents, 1 + goals, 3): starts that do not overlap, and goals, all on the largest island."""
    points = mesh.random_points(4 * MOST_AGENTS * GOALS_EACH, seed)
    on_island = points[mesh.islands_at(points) == 0]
    count = count or int(np.clip(mesh.stats().area * len(on_island) / len(points) / AREA_EACH, 1, MOST_AGENTS))
    starts = on_island[:1]
    for point in on_island:
        if len(starts) < count and np.linalg.norm(starts - point, axis=1).min() > 2 * mesh.agent.radius:
            starts = np.vstack([starts, point])
    goals = np.random.default_rng(seed).choice(on_island, (count, GOALS_EACH))
    return np.concatenate([starts[:, None], goals], axis=1)


def run_errands(crowd: nb.Crowd, errands: np.ndarray, steps: int, dt: float, each_step=None) -> np.ndarray:
    """The step and the agent of each arrival. The crowd's agents are at their starts."""
    done, arrivals = np.ones(len(errands), int), []
    crowd.set_targets(crowd.ids, errands[:, 1])
    for step in range(steps):
        crowd.step(dt)
        if len(arrived := np.flatnonzero(crowd.arrived)):
            done[arrived] += 1
            crowd.set_targets(arrived, errands[arrived, done[arrived] % errands.shape[1]])
            arrivals += [(step, agent) for agent in arrived]
        if each_step:
            each_step(crowd)
    return np.array(arrivals, int).reshape(-1, 2)


def summary(arrivals: np.ndarray, agents: int, minutes: int, dt: float) -> Soak:
    times = (arrivals[:, 0] + 0.5) * dt
    longest = [np.diff([0, *times[arrivals[:, 1] == agent], 60 * minutes]).max() for agent in range(agents)]
    return Soak(np.bincount((times // 60).astype(int), minlength=minutes), np.array(longest))


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("folder", nargs="?", type=Path)
    parser.add_argument("--only", default="")
    for name, default in (("minutes", 10), ("rate", 30), ("seed", 0)):
        parser.add_argument(f"--{name}", type=int, default=default)
    options = parser.parse_args()
    steps, dt, has_missed = 60 * options.minutes * options.rate, 1 / options.rate, False
    levels = in_folder(options.folder, options.only) if options.folder else with_one_lane()
    print("| level | agents | arrivals | DetourCrowd's | last minute to first | starved | longest errand, s |")
    print("|---" * 7 + "|")
    with tempfile.TemporaryDirectory() as folder:
        peer = DetourCrowd(Path(folder))
        for name, level, agent in (each for each in levels if options.only in each[0]):
            for suffix, keywords in BAKES.items():
                mesh = nb.bake(level, agent, **keywords)
                if keywords and not mesh.links.all():
                    continue
                errands, crowd = errands_on(mesh, options.seed), nb.Crowd(mesh)
                crowd.add(errands[:, 0], max_speed=SPEED, arrival_radius=agent.radius)
                ours = summary(run_errands(crowd, errands, steps, dt), len(errands), options.minutes, dt)
                total, theirs = ours.by_minute.sum(), len(peer.run(mesh, errands, SPEED, steps, dt))
                is_good = ours.keeps_moving() and total >= theirs
                figures = f"{ours.kept:.0%} | {ours.starved:.1%} | {ours.longest_errands.max():.0f}"
                label, has_missed = name + suffix + ("" if is_good else " (missed)"), has_missed or not is_good
                print(f"| {label} | {len(errands)} | {total:,} | {theirs:,} | {figures} |", flush=True)
    return int(has_missed)


if __name__ == "__main__":
    sys.exit(main())
