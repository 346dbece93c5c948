"""Matches the islands of two surfaces by the ground that they share, to find those that split, joined, came or went."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Literal

import numpy as np
import shapely

from navbake.analysis.diff.ground import DiffTolerances, IndexedGround
from navbake.analysis.diff.regions import Region
from navbake.geometry.up_axis import to_z_up
from navbake.jit.records import Records
from navbake.settings import Point
from navbake.support.arrays import Floats

Regions = list[Region]
Matches = set[tuple[int, int]]
_MIN_OVERLAP = 0.01
"""Two islands match if they share this fraction of the smaller one. Less is only an overlap of their edges."""


@dataclass(frozen=True)
class IslandChange:
    kind: Literal["split", "joined", "vanished", "appeared"]
    old: tuple[int, ...]
    new: tuple[int, ...]
    """Island numbers in each surface, largest first."""
    areas: tuple[float, ...]
    """Of the parts that were split off or joined, or of the one island."""
    at: Point
    """On the ground whose loss or gain did it, if that can be told; or else on the smallest part."""


def island_changes(
    old: IndexedGround, new: IndexedGround, shared: Records, lost: Regions, gained: Regions, tolerances: DiffTolerances
) -> list[IslandChange]:
    matches = _match_islands(old, new, shared)
    changes = []
    for island, parts, areas, at in _changed_islands(old, new, matches, lost, tolerances):
        changes.append(IslandChange("split" if parts else "vanished", (island,), parts, areas, at))
    for island, parts, areas, at in _changed_islands(new, old, {(b, a) for a, b in matches}, gained, tolerances):
        changes.append(IslandChange("joined" if parts else "appeared", parts, (island,), areas, at))
    return sorted(changes, key=lambda change: -change.areas[:2][-1])


def _match_islands(old: IndexedGround, new: IndexedGround, shared: Records) -> Matches:
    """The (old, new) pairs of islands that overlap."""
    width = max(len(new.island_areas), 1)
    keys = old.islands[shared["old"]].astype(np.int64) * width + new.islands[shared["new"]]
    keys, index = np.unique(keys, return_inverse=True)
    olds, news = np.divmod(keys, width)
    least = _MIN_OVERLAP * np.minimum(old.island_areas[olds], new.island_areas[news])
    level = np.bincount(index, shared["area"], len(keys)) > least
    # An island that has only moved up or down is still the same island.
    moved = np.bincount(index, shared["floor_area"], len(keys)) > least
    moved &= ~np.isin(olds, olds[level]) & ~np.isin(news, news[level])
    return set(zip(olds[level | moved].tolist(), news[level | moved].tolist(), strict=True))


def _changed_islands(
    own: IndexedGround, other: IndexedGround, matches: Matches, regions: Regions, tolerances: DiffTolerances
) -> Iterator[tuple[int, tuple[int, ...], tuple[float, ...], Point]]:
    """Each island that is not exactly one island of the other ground, with its parts there."""
    parts_of: dict[int, list[int]] = {island: [] for island in np.unique(own.islands).tolist()}
    for island, part in sorted(matches):
        parts_of[island].append(part)
    for island, parts in parts_of.items():
        if not parts and own.island_areas[island] > tolerances.min_width**2:
            yield island, (), (float(own.island_areas[island]),), own.point_on(island)
        elif len(parts) > 1:
            cuts = (_split_point(each, other, parts, tolerances) for each in regions if each.island == island)
            at = min(filter(None, cuts), default=(0, other.point_on(parts[-1])))[1]
            yield island, tuple(parts), tuple(other.island_areas[parts].tolist()), at


def _split_point(
    region: Region, other: IndexedGround, parts: list[int], tolerances: DiffTolerances
) -> tuple[int, Point] | None:
    """If the region touches two of the parts: the smaller of the largest two, and the point between them."""
    triangles: Floats = to_z_up(region.triangles, other.frame.up) - other.frame.origin
    shapes = shapely.polygons(triangles[..., :2])
    own_triangles, beside = other.tree.query(shapes, predicate="dwithin", distance=2 * tolerances.min_width)
    near = other.lows[beside] <= triangles[own_triangles, :, 2].max(axis=1) + tolerances.floor_tolerance
    near &= other.highs[beside] >= triangles[own_triangles, :, 2].min(axis=1) - tolerances.floor_tolerance
    beside = np.unique(beside[near])
    touched = np.intersect1d(other.islands[beside], parts)
    if len(touched) < 2:
        return None
    sides = (shapely.geometrycollections(other.shapes[beside[other.islands[beside] == part]]) for part in touched[:2])
    middle = shapely.centroid(shapely.shortest_line(*sides))
    nearest = np.argmin(shapely.distance(shapes, middle))
    x, y = shapely.get_coordinates(shapely.shortest_line(shapes[nearest], middle))[0]
    return int(touched[1]), other.frame.point(np.array([x, y, triangles[nearest, :, 2].mean()]))
