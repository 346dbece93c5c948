"""Statistics of a mesh or a grid, beyond those in its `Stats`."""

import numpy as np

from navbake.geometry.vectors_numpy import normals_of
from navbake.grid.navgrid import NavGrid
from navbake.navmesh.navmesh import NavMesh
from navbake.support.arrays import Floats


def statistics(surface: NavMesh | NavGrid) -> dict[str, float]:
    """Every statistic that a check can bound, by name."""
    stats, links = surface.stats(), surface.links.all()
    largest = max(stats.island_areas, default=0.0)
    return {
        **{name: getattr(stats, name) for name in ("polygons", "vertices", "triangles", "area", "islands", "slivers")},
        "largest_island": largest,
        "smallest_island": min(stats.island_areas, default=0.0),
        "largest_island_share": largest / stats.area if largest else 0.0,
        "dropped_area": sum(dropped.area for dropped in stats.dropped),
        "obstacles": len(surface.obstacles.all()),
        "areas": len(surface.areas.all()),
        "links": len(links),
        "unattached_links": sum(not link.attached for link in links),
    }


def island_points(surface: NavMesh | NavGrid) -> Floats:
    """(islands, 3): a point on each, in the middle of its largest triangle."""
    triangles = triangles_of(surface)
    sizes = np.linalg.norm(normals_of(triangles), axis=1)
    points = triangles.mean(axis=1)[np.argsort(-sizes, kind="stable")]
    islands, firsts = np.unique(surface.islands_at(points), return_index=True)
    found = np.full((surface.stats().islands, 3), np.nan)
    found[islands[islands >= 0]] = points[firsts[islands >= 0]]
    return found


def triangles_of(surface: NavMesh | NavGrid) -> Floats:
    """(n, 3, 3), facing up. A grid has two for each run of open cells along a row."""
    if isinstance(surface, NavMesh):
        return surface.triangles()
    ends = np.argwhere(np.diff(np.isfinite(surface.prices()), axis=1, prepend=False, append=False))
    tops, bottoms = (surface.center_of(np.add(ends, (side, -0.5))).reshape(-1, 2, 3) for side in (-0.5, 0.5))
    triangles = np.concatenate([tops, bottoms], axis=1)[:, [(0, 1, 3), (0, 3, 2)]].reshape(-1, 3, 3)
    return triangles if surface.up == "z" else triangles[:, ::-1]
