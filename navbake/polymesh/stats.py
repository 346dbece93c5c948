"""The counts, areas and bounds that `NavMesh.stats` reports."""

from dataclasses import dataclass, field

import numpy as np

from navbake.geometry.up_axis import from_z_up
from navbake.polymesh.data import MeshData
from navbake.polymesh.select import xy_areas
from navbake.polymesh.topology import next_corners
from navbake.settings import Point, Up
from navbake.support.arrays import Floats, Ints

_SLIVER_RATIO = 400


@dataclass(frozen=True)
class DroppedGround:
    """Ground that a bake left out on purpose."""

    cause: str
    """The keyword of `bake` that dropped it: "solids", "min_island_area" or "seeds"."""
    area: float
    """In plan. Inside solids it is that of the floor, to the nearest cell and with no erosion."""
    is_most: bool
    """It is most of the level's ground."""
    names: tuple[str, ...] = ()
    """Of the solids that held the most, as far as they have names."""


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
    slivers: int = field(default=0, kw_only=True)
    """Polygons so thin that the square of their perimeter is over 400 times their area: a strip of about 100 to 1."""
    dropped: tuple[DroppedGround, ...] = field(default=(), kw_only=True, compare=False, repr=False)
    """What the bake left out, by cause."""


def measure(data: MeshData, islands: Ints, up: Up, dropped: tuple[DroppedGround, ...] = ()) -> Stats:
    if not len(islands):
        return Stats(0, 0, 0, 0, 0.0, (), ((0.0, 0.0, 0.0), (0.0, 0.0, 0.0)), dropped=dropped)
    polygon_areas = xy_areas(data)
    areas = np.bincount(islands, polygon_areas)
    points = data.detail_triangles.reshape(-1, 3)
    box = np.array([[points[:, axis].min(), points[:, axis].max()] for axis in range(3)]).T
    low, high = np.sort(from_z_up(box, up), axis=0).tolist()
    return Stats(
        polygons=len(islands),
        vertices=len(data.vertices),
        triangles=len(data.detail_triangles),
        islands=len(areas),
        area=float(areas.sum()),
        island_areas=tuple(areas.tolist()),
        bounds=(tuple(low), tuple(high)),
        slivers=int((_perimeters(data) ** 2 > _SLIVER_RATIO * polygon_areas).sum()),
        dropped=dropped,
    )


def _perimeters(data: MeshData) -> Floats:
    corners = data.vertices[data.corner_vertex, :2]
    lengths = np.linalg.norm(corners[next_corners(data.corner_start)] - corners, axis=1)
    return np.add.reduceat(lengths, data.corner_start[:-1])
