"""Meshes for the tests of queries and files, made without the baker. Y is up."""

from pathlib import Path

import numpy as np
import shapely

from navbake.navmesh.navmesh import NavMesh
from navbake.settings import Agent

AGENT = Agent(radius=0.3, height=1.8, climb=0.4)


def lifted(plan, height=0.0) -> np.ndarray:
    """Points at a height, from (x, z) pairs."""
    return np.insert(np.asarray(plan, float), 1, height, axis=-1)


def rectangle(x0, z0, x1, z1, y0=0.0, y1=None) -> np.ndarray:
    """A quad that rises along x from y0 to y1."""
    y1 = y0 if y1 is None else y1
    return np.array([(x0, y0, z0), (x0, y0, z1), (x1, y1, z1), (x1, y1, z0)], float)


def mesh_of(polygons, agent=AGENT, up="y") -> NavMesh:
    """A mesh from each polygon's own corners."""
    ends = np.cumsum([len(polygon) for polygon in polygons])
    return NavMesh.from_polygons(np.concatenate(polygons), np.split(np.arange(ends[-1]), ends[:-1]), agent, up)


def ring() -> list[np.ndarray]:
    """A floor of 3 by 3 unit squares without the middle one."""
    return [rectangle(x, z, x + 1, z + 1) for x in range(3) for z in range(3) if (x, z) != (1, 1)]


def spiral(turns=2, sides=12, rise=3.0) -> list[np.ndarray]:
    """A ramp from radius 1 to radius 3 that winds up round the Y axis."""
    steps = np.arange(turns * sides + 1)
    angles = steps % sides * 2 * np.pi / sides
    inner, outer = (lifted(r * np.column_stack([np.cos(angles), np.sin(angles)]), steps * rise / sides) for r in (1, 3))
    return [np.array([inner[i], outer[i], outer[i + 1], inner[i + 1]]) for i in steps[:-1]]


def hills(rng, size=12) -> list[np.ndarray]:
    """Unit squares, each cut in two, at random heights."""
    plan = np.stack(np.meshgrid(np.arange(size + 1), np.arange(size + 1)), axis=-1)
    grid = lifted(plan, rng.uniform(0, 1, plan.shape[:2]))
    cells = [(i, j) for i in range(size) for j in range(size)]
    return [np.array([grid[i, j], grid[i + 1, j + 1], grid[i + k, j + 1 - k]]) for i, j in cells for k in (0, 1)]


def blocks(rng, size=10) -> list[np.ndarray]:
    """Whole-numbered plan polygons, full of corners in a line. No two blocks touch at only a corner."""
    free = rng.random((size, size)) > 0.25
    while (pinches := _pinches(free)).any():
        free[:-1, :-1] |= pinches
        free[1:, :-1] |= pinches
    return merged([shapely.box(x, z, x + 1, z + 1) for x, z in np.argwhere(free)], rng)


def _pinches(free: np.ndarray) -> np.ndarray:
    return (free[:-1, :-1] == free[1:, 1:]) & (free[1:, :-1] == free[:-1, 1:]) & (free[:-1, :-1] != free[1:, :-1])


def boulders(rng, count=9) -> list[np.ndarray]:
    """Plan polygons round obstacles with rounded corners, some of whose edges are very short."""
    rocks = []
    for centre in rng.uniform(0, 20, (count, 2)):
        hull = shapely.MultiPoint(centre + rng.normal(0, 1.5, (4, 2))).convex_hull
        rocks.append(hull.buffer(rng.choice([1e-4, 0.3]), quad_segs=2))
    region = shapely.box(0, 0, 20, 20).segmentize(4).difference(shapely.union_all(rocks))
    return merged(shapely.get_parts(shapely.constrained_delaunay_triangles(region)), rng)


def merged(pieces, rng) -> list[np.ndarray]:
    """Joins neighbours at random while they stay convex, keeping every corner."""
    loops = {i: list(shapely.orient_polygons(piece).exterior.coords[:-1]) for i, piece in enumerate(pieces)}
    owner = {edge: i for i, loop in loops.items() for edge in _edges(loop)}
    edges = list(owner)
    for a, b in (edges[i] for i in rng.permutation(len(edges))):
        one, other = owner.get((a, b)), owner.get((b, a))
        if one is None or other is None:
            continue
        loop = _from(loops[one], b)[:-1] + _from(loops[other], a)[:-1]
        sides = np.roll(loop, -1, axis=0) - loop
        turns = sides[:, 0] * np.roll(sides[:, 1], -1) - sides[:, 1] * np.roll(sides[:, 0], -1)
        if len(set(loop)) == len(loop) and (turns >= 0).all():
            del owner[a, b], owner[b, a], loops[other]
            loops[one] = loop
            owner.update(dict.fromkeys(_edges(loop), one))
    return [np.array(loop) for loop in loops.values()]


def _edges(loop: list) -> list:
    return list(zip(loop, loop[1:] + loop[:1], strict=True))


def _from(loop: list, first) -> list:
    return loop[loop.index(first) :] + loop[: loop.index(first)]


def awkward_points(polygons, rng, count) -> np.ndarray:
    """Points of convex polygons: a third on corners, a third on edges, and a third inside."""
    points = []
    for kind in rng.integers(3, size=count):
        polygon = polygons[rng.integers(len(polygons))]
        a, b = np.roll(polygon, rng.integers(len(polygon)), axis=0)[:2]
        points.append((a, (a + b) / 2, rng.dirichlet(np.ones(len(polygon))) @ polygon)[kind])
    return np.array(points)


def moved(plan, angle, scale=1.0, shift=(0, 0)) -> np.ndarray:
    """Plan points turned, scaled and shifted. Equal points stay equal, which a matrix product does not promise."""
    x, z, cos, sin = plan[..., 0], plan[..., 1], np.cos(angle), np.sin(angle)
    return np.stack([x * cos - z * sin, x * sin + z * cos], axis=-1) * scale + shift


def read_polyanya(path: Path) -> NavMesh:
    rows = [line.split() for line in path.read_text().splitlines()[2:]]
    vertex_count, polygon_count = map(int, rows[0])
    plan = [row[:2] for row in rows[1 : 1 + vertex_count]]
    polygons = [list(map(int, row[1 : 1 + int(row[0])])) for row in rows[1 + vertex_count :][:polygon_count]]
    return NavMesh.from_polygons(lifted(plan), polygons)
