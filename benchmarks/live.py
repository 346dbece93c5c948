"""What a change costs: a platform on a live mesh, obstacles on huge or dense polygons, and overlapping areas.

    python -m benchmarks.live [LEVEL] [--radius R --height H --climb C]

Times are those of the processor, on all threads.
"""

import time
from collections.abc import Callable

import numpy as np

import navbake as nb
from benchmarks.levels import hills
from benchmarks.options import level_and_agent
from benchmarks.town import town

ROUNDS = 60


def milliseconds(work: Callable[[], object]) -> float:
    started = time.process_time()
    work()
    return (time.process_time() - started) * 1e3


def platforms(mesh: nb.NavMesh) -> np.ndarray:
    """Milliseconds to add a platform of 2 by 2 at each of some random spots, and to find a short path past it."""
    spots = mesh.random_points(ROUNDS, seed=0)
    step = np.array([3, 0, 3])

    def build(spot: np.ndarray, start: np.ndarray, goal: np.ndarray) -> None:
        mesh.add_geometry(nb.Box(spot, (1, 0.7, 1)))
        mesh.find_path(start, goal)

    trips = zip(spots, mesh.closest_points(spots - step), mesh.closest_points(spots + step), strict=True)
    return np.array([milliseconds(lambda trip=trip: build(*trip)) for trip in trips])


def obstacles(mesh: nb.NavMesh, count: int) -> float:
    """Milliseconds to add them one by one."""
    crates = [nb.Box(spot, (0.5, 1, 0.5), 30 * row) for row, spot in enumerate(mesh.random_points(count, seed=0))]
    return milliseconds(lambda: list(map(mesh.add_obstacle, crates)))


def overlapping_areas(count: int) -> float:
    """Milliseconds to add cylinders of radius 5 within a square of 16, one by one, and to ask once."""
    mesh, centres = huge_polygon(), np.random.default_rng(0).uniform((12, -1, 12), (28, -1, 28), (count, 3))
    shapes = [nb.Cylinder(centre, 5, 2) for centre in centres]
    mesh.closest_point(centres[0])
    return milliseconds(lambda: ([mesh.add_area(shape, 2) for shape in shapes], mesh.closest_point(centres[0])))


def huge_polygon() -> nb.NavMesh:
    return nb.NavMesh.from_polygons([(0, 0, 0), (0, 0, 500), (500, 0, 500), (500, 0, 0)], [range(4)], nb.Agent())


def main() -> None:
    given, agent = level_and_agent(__doc__)
    platforms(nb.bake(town(2), live=True))
    for name, level in [("the level", given)] if given else [("16 houses", town(4)), ("1,600 houses", town(40))]:
        bake = min(milliseconds(lambda level=level: nb.bake(level, agent, workers=1)) for _ in range(3))
        live = milliseconds(lambda level=level: nb.bake(level, agent, workers=1, live=True))
        times = platforms(nb.bake(level, agent, live=True))
        print(
            f"{name}: a bake {bake:.0f} ms, a live one {live:.0f} ms. A platform: median {np.median(times):.1f} ms, "
            f"{np.median(times) / bake:.1%} of the bake; mean {times.mean():.1f}, worst {times.max():.1f}"
        )
    if given:
        return
    obstacles(huge_polygon(), 50)
    few, many = obstacles(huge_polygon(), 50), obstacles(huge_polygon(), 500)
    print(f"On one huge polygon: 50 obstacles {few:.0f} ms, 500 {many:.0f} ms, {many / few:.1f} times as long")
    few, many = (min(overlapping_areas(count) for _ in range(3)) for count in (10, 100))
    print(f"Overlapping areas: 10 take {few:.0f} ms, 100 take {many:.0f} ms, {many / few:.0f} times as long")
    dense = nb.bake(hills(40, 400), cell_height=1e-4)
    first, later = obstacles(dense, 1), obstacles(dense, 100) / 100
    print(
        f"On {len(dense.triangles()):,} detail triangles: the first obstacle {first:.0f} ms, later ones {later:.1f} ms"
    )


if __name__ == "__main__":
    main()
