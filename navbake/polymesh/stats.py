"""The counts, areas and bounds that `NavMesh.stats` reports."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from navbake.geometry.components import largest_of_each
from navbake.geometry.up_axis import from_z_up
from navbake.polymesh.data import MeshData
from navbake.polymesh.outline import Outlines, count_jumps
from navbake.polymesh.select import xy_areas
from navbake.polymesh.topology import next_corners, owners
from navbake.settings import Agent, BakeSettings, Point, Up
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


def summed(parts: Sequence[DroppedGround], kept: float) -> tuple[DroppedGround, ...]:
    """One for each cause, of what the parts of a world dropped. `kept` is the area of the whole."""
    areas = {cause: sum(each.area for each in parts if each.cause == cause) for cause in (each.cause for each in parts)}
    return tuple(DroppedGround(cause, area, area > kept) for cause, area in areas.items())


@dataclass(frozen=True)
class Stats:
    """The size of a mesh, and all else that `navbake stats --json` prints. Equality compares only the size."""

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
    island_points: tuple[Point, ...] = field(default=(), kw_only=True, compare=False, repr=False)
    """A point on each island."""
    up: Up = field(default="y", kw_only=True, compare=False, repr=False)
    agent: Agent | None = field(default=None, kw_only=True, compare=False, repr=False)
    settings: BakeSettings | None = field(default=None, kw_only=True, compare=False, repr=False)
    obstacles: tuple[dict[str, Any], ...] = field(default=(), kw_only=True, compare=False, repr=False)
    """Each as a dictionary of its attributes, without its shape. So too `areas` and `links`."""
    areas: tuple[dict[str, Any], ...] = field(default=(), kw_only=True, compare=False, repr=False)
    links: tuple[dict[str, Any], ...] = field(default=(), kw_only=True, compare=False, repr=False)
    drops: int = field(default=0, kw_only=True, compare=False, repr=False)
    """The generated links of this kind. So too `jumps` and `climbs`. `links` lists only those that were added."""
    jumps: int = field(default=0, kw_only=True, compare=False, repr=False)
    climbs: int = field(default=0, kw_only=True, compare=False, repr=False)
    geometry: tuple[dict[str, Any], ...] = field(default=(), kw_only=True, compare=False, repr=False)
    """That of a live mesh."""
    largest_island: float = field(default=0, init=False, compare=False, repr=False)
    smallest_island: float = field(default=0, init=False, compare=False, repr=False)
    largest_island_share: float = field(default=0, init=False, compare=False, repr=False)
    dropped_area: float = field(default=0, init=False, compare=False, repr=False)
    unattached_links: int = field(default=0, init=False, compare=False, repr=False)

    def __post_init__(self) -> None:
        largest = max(self.island_areas, default=0.0)
        vars(self).update(
            largest_island=largest,
            smallest_island=min(self.island_areas, default=0.0),
            largest_island_share=largest / self.area if largest else 0.0,
            dropped_area=sum(dropped.area for dropped in self.dropped),
            unattached_links=sum(not link["attached"] for link in self.links),
        )


def measure(
    data: MeshData,
    islands: Ints,
    up: Up,
    dropped: tuple[DroppedGround, ...],
    agent: Agent | None,
    settings: BakeSettings | None,
) -> Stats:
    made: dict[str, Any] = {"dropped": dropped, "up": up, "agent": agent, "settings": settings}
    if not len(islands):
        return Stats(0, 0, 0, 0, 0.0, (), ((0.0, 0.0, 0.0), (0.0, 0.0, 0.0)), **made)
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
        island_points=tuple(map(tuple, from_z_up(_island_points(data, islands), up).tolist())),
        **made,
    )


def jump_counts(outlines: Outlines) -> dict[str, Any]:
    """The fields of `Stats` that count generated links."""
    return {f"{kind}s": count for kind, count in count_jumps(outlines).items()}


def _island_points(data: MeshData, islands: Ints) -> Floats:
    """The middle of the largest triangle of each."""
    a, b, c = data.detail_triangles.transpose(1, 0, 2)
    sizes = np.linalg.norm(np.cross(b - a, c - a), axis=1)
    largest = largest_of_each(islands[owners(data.detail_start)], sizes)
    return np.asarray(data.detail_triangles[largest].mean(axis=1))


def _perimeters(data: MeshData) -> Floats:
    corners = data.vertices[data.corner_vertex, :2]
    lengths = np.linalg.norm(corners[next_corners(data.corner_start)] - corners, axis=1)
    return np.add.reduceat(lengths, data.corner_start[:-1])
