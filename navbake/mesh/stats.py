"""A mesh in a few figures."""

from dataclasses import dataclass

import numpy as np

from navbake.arrays import Ints
from navbake.geometry.frame import to_level
from navbake.mesh.data import MeshData
from navbake.mesh.select import plan_areas
from navbake.settings import Point, Up


@dataclass(frozen=True)
class Stats:
    """The size of a mesh."""

    polygons: int
    vertices: int
    triangles: int
    """Ground triangles, as `NavMesh.triangles` gives them."""
    islands: int
    area: float
    """In plan, with every floor counted."""
    island_areas: tuple[float, ...]
    """The area of each island, largest first."""
    bounds: tuple[Point, Point]
    """Lowest and highest corner of the box round the ground, in the level's own frame."""


def measure(data: MeshData, islands: Ints, up: Up) -> Stats:
    if not len(islands):
        return Stats(0, 0, 0, 0, 0.0, (), ((0.0, 0.0, 0.0), (0.0, 0.0, 0.0)))
    areas = np.bincount(islands, plan_areas(data))
    points = data.ground.reshape(-1, 3)
    box = np.array([[points[:, axis].min(), points[:, axis].max()] for axis in range(3)]).T
    low, high = np.sort(to_level(box, up), axis=0).tolist()
    return Stats(
        polygons=len(islands),
        vertices=len(data.vertices),
        triangles=len(data.ground),
        islands=len(areas),
        area=float(areas.sum()),
        island_areas=tuple(areas.tolist()),
        bounds=(tuple(low), tuple(high)),
    )
