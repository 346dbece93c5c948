"""Times one `find_path` across the largest island, with links, bans and area costs.

    python -m benchmarks.routes [LEVEL] [--radius R --height H --climb C]

Without a level it generates a town.
"""

import time
from typing import Any

import numpy as np

import navbake as nb
from benchmarks.options import level_and_agent
from benchmarks.town import town

PAIRS = 200


def report(label: str, mesh: nb.NavMesh, ends: np.ndarray, **terms: Any) -> None:
    times = []
    for start, goal in [ends[0], *ends]:
        started = time.perf_counter()
        mesh.find_path(start, goal, **terms)
        times.append(time.perf_counter() - started)
    median, slow = np.percentile(times[1:], [50, 95]) * 1e3
    print(f"{label:32} median {median:.3f} ms, 95th percentile {slow:.3f} ms")


def main() -> None:
    level, agent = level_and_agent(__doc__)
    mesh = nb.bake(level or town(4), agent)
    spots = mesh.random_points(20 * PAIRS)
    spots = spots[mesh.islands_at(spots) == 0]
    ends, others = spots[: 2 * PAIRS].reshape(-1, 2, 3), spots[-50:]
    report("plain", mesh, ends)

    links = [mesh.add_link(start, end, cost=0.5) for start, end in others[:40].reshape(-1, 2, 3)]
    report("20 links at cost 0.5", mesh, ends)
    for link in links:
        link.remove()

    names = [f"area {index}" for index in range(10)]
    for name, spot in zip(names, others[40:], strict=True):
        mesh.add_area(nb.Box(spot, (3, 1, 2), 30), cost=4, name=name)
    report("10 areas, avoided", mesh, ends, avoid=names)
    report("10 areas at cost 4", mesh, ends)
    report("the same, with 3 at cost 0.5", mesh, ends, costs=dict.fromkeys(names[:3], 0.5))


if __name__ == "__main__":
    main()
