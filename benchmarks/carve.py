"""Times a carve, a path past it and the undo, on worlds of growing size.

    python -m benchmarks.carve [LEVEL] [--radius R --height H --climb C]

Without a level it generates towns. The trips are short, so that only the changes could grow with the world.
"""

import time

import numpy as np

import navbake as nb
from benchmarks.options import level_and_agent
from benchmarks.town import town

ROUNDS = 500


def round_trips(mesh: nb.NavMesh) -> np.ndarray:
    """Milliseconds for each round. The first change, which copies the mesh's arrays, is left out."""
    generator = np.random.default_rng(0)
    spots = mesh.random_points(ROUNDS + 1, seed=0)
    steps = generator.uniform(-3, 3, spots.shape) * (1, 0, 1)
    starts, goals = mesh.closest_points(spots - steps), mesh.closest_points(spots + steps)
    times = []
    for spot, start, goal in zip(spots, starts, goals, strict=True):
        crate = nb.Box(spot, (0.5, 1, 0.5), generator.uniform(0, 90))
        started = time.perf_counter()
        obstacle = mesh.add_obstacle(crate)
        mesh.find_path(start, goal)
        obstacle.remove()
        times.append(time.perf_counter() - started)
    return np.array(times[1:]) * 1e3


def main() -> None:
    given, agent = level_and_agent(__doc__)
    for level in [given] if given else map(town, (4, 13, 40)):
        mesh = nb.bake(level, agent)
        times = round_trips(mesh)
        print(
            f"{mesh.stats().polygons:7,} polygons: mean {times.mean():.2f} ms, median {np.median(times):.2f} ms, "
            f"worst {times.max():.2f} ms"
        )


if __name__ == "__main__":
    main()
